<script lang="ts">
  import { Search, X } from 'lucide';
  import { storeActions } from '../chat/actions';
  import { groupBy } from '../lib/group';
  import { inView } from '../lib/in-view';
  import { isComposing, rove } from '../lib/keys';
  import { period } from '../lib/time';
  import Icon from '../parts/Icon.svelte';
  import IconButton from '../parts/IconButton.svelte';
  import Loading from '../parts/Loading.svelte';
  import MenuButton from '../parts/MenuButton.svelte';
  import { useApp } from '../state/app.svelte';
  import { toasts } from '../state/toasts.svelte';
  import ChatRow from './ChatRow.svelte';
  import Hits from './Hits.svelte';

  const app = useApp();
  const { chats, search } = app;
  let focused = $state<string>();
  let field = $state<HTMLInputElement>();
  let root = $state<HTMLElement>();
  const searching = $derived(search.query.trim() !== '');
  const shown = $derived(chats.listed);
  const groups = $derived(
    groupBy(shown, (chat) => (chat.pinned ? 'Pinned' : period(chat.updated_at))),
  );
  /** The one row that Tab reaches. The arrow keys reach the others. */
  const tabStop = $derived(
    (shown.find(({ id }) => id === (focused ?? app.current?.id)) ?? shown[0])?.id,
  );

  $effect(() => {
    if (!search.wanted) return;
    // After the sidebar has taken the focus for itself.
    queueMicrotask(() => field?.focus());
    field?.select();
    search.wanted = false;
  });

  async function inField(event: KeyboardEvent) {
    if (isComposing(event)) return;
    if (event.key === 'Escape') {
      event.preventDefault();
      if (search.query) search.query = '';
      else app.show(app.page);
    } else if (event.key === 'ArrowDown' || (event.key === 'Enter' && searching)) {
      event.preventDefault();
      if (event.key === 'Enter') await search.run();
      root?.querySelector<HTMLElement>('.open')?.[event.key === 'Enter' ? 'click' : 'focus']();
    }
  }

  function inList(event: KeyboardEvent & { currentTarget: HTMLElement }) {
    if (event.key === 'z' && (event.ctrlKey || event.metaKey)) toasts.undoLatest();
    else if (event.key === 'Escape' && searching) {
      event.preventDefault();
      field?.focus();
    } else rove(event, '.open');
  }
</script>

<div class="row find">
  <div class="row grow box" role="search">
    <Icon of={Search} size={14} />
    <input
      class="grow"
      aria-label="Search chats"
      placeholder="Search chats"
      dir="auto"
      autocomplete="off"
      spellcheck="false"
      bind:this={field}
      bind:value={search.query}
      onkeydown={inField}
    />
    {#if search.query}
      <IconButton
        icon={X}
        small
        label="Clear the search"
        onclick={() => {
          search.query = '';
          field?.focus();
        }}
      />
    {/if}
  </div>
  <MenuButton label="Import and backup" items={() => storeActions(app)} />
</div>

<!-- svelte-ignore a11y_no_noninteractive_element_interactions -->
<div class="list" role="group" aria-label="Chats" bind:this={root} onkeydown={inList}>
  {#if searching}
    <Hits />
  {:else}
    {#each groups as [heading, group] (heading)}
      <h2>{heading}</h2>
      <ul>
        {#each group as chat (chat.id)}
          <ChatRow
            {chat}
            tabindex={chat.id === tabStop ? 0 : -1}
            onfocus={() => (focused = chat.id)}
          />
        {/each}
      </ul>
    {/each}
    {#if chats.listing.error}
      <p class="hint bad verbatim">
        {chats.listing.error === app.startError
          ? 'The chats could not be loaded.'
          : chats.listing.error}
      </p>
    {:else if !chats.listing.value}
      <Loading label="Loading the chats…" />
    {:else if chats.hasOlder}
      <button class="button quiet" onclick={chats.showOlder} {@attach inView(chats.showOlder)}>
        Show older chats
      </button>
    {:else if shown.length === 0}
      <p class="hint">Your chats will be listed here.</p>
    {/if}
  {/if}
</div>

<style>
  .find {
    flex: none;
    gap: 2px;
    margin-top: 1px;
    padding-inline: 8px;
  }

  .box {
    gap: 10px;
    height: 30px;
    padding-inline: 9px 3px;
    border-radius: var(--radius-sm);
    color: var(--ink-soft);
  }

  .box:hover {
    background: var(--hover);
  }

  .box:has(input:focus) {
    outline: 2px solid var(--accent);
    outline-offset: -1px;
    background: var(--canvas);
  }

  input {
    height: 100%;
    outline: none;
    color: var(--ink);
  }

  .list {
    position: relative;
    flex: 1;
    min-height: 0;
    padding: 0 8px 8px;
    overflow-y: auto;
  }

  h2 {
    padding: 14px 9px 4px;
    color: var(--ink-faint);
    font-size: var(--text-xs);
    font-weight: 500;
  }

  p {
    padding: 14px 9px;
  }
</style>
