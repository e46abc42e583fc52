<script lang="ts">
  import { Command } from 'bits-ui';
  import { ChevronRight, MessageSquare, SearchX, Settings2, type IconNode } from 'lucide';
  import { onMount, tick } from 'svelte';
  import { matching } from '../lib/matching';
  import { counted } from '../lib/words';
  import Blank from '../parts/Blank.svelte';
  import Icon from '../parts/Icon.svelte';
  import Modal from '../parts/Modal.svelte';
  import SearchList from '../parts/SearchList.svelte';
  import { TABS } from '../settings/tabs';
  import { useApp } from '../state/app.svelte';
  import { Search as ChatSearch } from '../state/search.svelte';
  import { ACTIONS } from './actions';
  import Keys from './Keys.svelte';
  import { useShell } from './shell.svelte';

  interface Item {
    icon: IconNode;
    title: string;
    /** What kind of thing it is. */
    kind: string;
    /** It is found by these words too. */
    more?: string;
    keys?: string;
    run: () => unknown;
  }

  const [app, shell] = [useApp(), useShell()];
  const [RECENT_CHATS, MOST] = [4, 40];
  let query = $state('');

  // Only a gesture outside the page may call up the quick window, which is given the clipboard.
  const commands = ACTIONS.filter(
    ({ id, menu }) => menu !== 'Edit' && id !== 'palette' && id !== 'quick-ask',
  ).map(({ id, title, keys }): Item => {
    return { icon: ChevronRight, title, kind: '', keys, run: () => shell.run(id) };
  });
  const pages = TABS.map(({ name, icon, about }): Item => {
    return {
      icon,
      title: name,
      kind: 'Settings',
      more: about,
      run: () => shell.openSettings(name),
    };
  });
  const preferences = $derived(
    (shell.preferences.value ?? []).map(({ title, section, about, key }): Item => {
      const run = () => shell.openSettings(shell.tab, key);
      return { icon: Settings2, title, kind: section, more: `${about} ${key}`, run };
    }),
  );
  // Only the newest chats are listed, so the older ones are searched for.
  const older = new ChatSearch();
  const chats = $derived(
    [
      ...app.chats.listed,
      ...(older.hits ?? []).map(({ info }) => info).filter(({ id }) => !app.chats.get(id)),
    ].map(({ id, title }): Item => {
      return { icon: MessageSquare, title, kind: 'Chat', run: () => app.open(id) };
    }),
  );
  const items = $derived(
    query.trim()
      ? matching(query, [...commands, ...pages, ...preferences, ...chats], (item) => [
          item.title,
          `${item.kind} ${item.more ?? ''}`,
        ]).slice(0, MOST)
      : [...chats.slice(0, RECENT_CHATS), ...commands, ...pages],
  );

  onMount(() => void shell.preferences.load());

  /** After the palette has given the focus back, so that the item can move it on. */
  async function choose({ run }: Item) {
    shell.overlay = undefined;
    await tick();
    run();
  }
</script>

<Modal label="Command palette" onclose={() => (shell.overlay = undefined)}>
  <div class="palette">
    <SearchList
      label="Find a command, a setting or a chat"
      empty={!items.length}
      bind:query={() => query, (typed) => (query = older.query = typed)}
    >
      {#each items as item, index (index)}
        <Command.Item class="row item" value={String(index)} onSelect={() => choose(item)}>
          <span class="soft"><Icon of={item.icon} /></span>
          <span class="clip grow"><bdi>{item.title}</bdi></span>
          {#if item.keys}
            <Keys keys={item.keys} />
          {:else}
            <span class="soft clip">{item.kind}</span>
          {/if}
        </Command.Item>
      {/each}
    </SearchList>
    {#if !items.length}
      <Blank icon={SearchX} title="Nothing matches" text="Try other words, or fewer." />
    {/if}
    <span class="unseen" role="status">{counted(items.length, 'result')}</span>
  </div>
</Modal>

<style>
  /* From the top, so that the field stays where it is as the list shrinks. */
  :global(dialog:has(> .palette)) {
    margin-top: 12vh;
  }

  .palette {
    --control: 34px;
    --inset: 8px;
    display: flex;
    flex-direction: column;
    width: min(560px, 100vw - 34px);
    max-height: min(440px, 80vh);
  }

  .palette :global(input) {
    font-size: var(--text-body);
  }

  .soft {
    max-width: 40%;
    color: var(--ink-soft);
    font-size: var(--text-xs);
  }
</style>
