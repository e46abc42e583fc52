<!-- The focus stays in the composer, which passes on its keys. -->
<script lang="ts">
  import { visible } from '../lib/words';
  import Icon from '../parts/Icon.svelte';
  import Loading from '../parts/Loading.svelte';
  import type { Suggesting, Suggestion } from './suggesting.svelte';

  interface Props {
    id: string;
    suggesting: Suggesting;
    choose: (item: Suggestion) => void;
  }

  let { id, suggesting, choose }: Props = $props();
  const { groups, items, trigger } = $derived(suggesting);
  const failed = $derived(groups?.filter((group) => group.error) ?? []);

  $effect(() => {
    void items;
    document.getElementById(`${id}-${suggesting.active}`)?.scrollIntoView({ block: 'nearest' });
  });
</script>

<div class="popup">
  {#if items.length}
    <div {id} role="listbox" aria-label="Suggestions">
      {#each groups?.filter((group) => group.items.length) ?? [] as group (group.heading)}
        <div role="group" aria-label={group.heading}>
          <div class="hint group-heading" aria-hidden="true">{group.heading}</div>
          {#each group.items as item (item)}
            {const index = $derived(items.indexOf(item))}
            <button
              id="{id}-{index}"
              class="row item"
              role="option"
              tabindex="-1"
              aria-selected={index === suggesting.active}
              onmousedown={(event) => event.preventDefault()}
              onmousemove={() => (suggesting.active = index)}
              onclick={() => choose(item)}
            >
              <Icon of={item.icon} size={14} />
              <bdi class="clip name">{trigger?.mark === '/' ? '/' : ''}{visible(item.name)}</bdi>
              <span class="hint clip grow">{visible(item.about)}</span>
            </button>
          {/each}
        </div>
      {/each}
    </div>
  {:else if !groups}
    <Loading label="Looking…" />
  {:else if !failed.length}
    <p class="hint" role="status">
      {trigger?.mark === '@' ? 'No file in the workspace has that name.' : 'Nothing has that name.'}
    </p>
  {/if}
  {#each failed as { heading, error } (heading)}
    <p class="hint bad" role="alert">{heading}: {error}</p>
  {/each}
</div>

<style>
  .popup {
    position: absolute;
    z-index: 2;
    inset: auto 0 calc(100% + 6px);
    max-height: min(300px, 40vh);
    padding: 4px;
    overflow-y: auto;
    scroll-padding-block: 28px 4px;
  }

  p {
    padding: 6px 8px;
  }

  button {
    color: var(--ink-soft);
  }

  .name {
    color: var(--ink);
  }
</style>
