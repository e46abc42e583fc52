<!-- A field above the `Command.Item`s that its user finds for it. -->
<script lang="ts">
  import { Command } from 'bits-ui';
  import { Search } from 'lucide';
  import { tick, type Snippet } from 'svelte';
  import { isComposing } from '../lib/keys';
  import Icon from './Icon.svelte';

  interface Props {
    label: string;
    query: string;
    empty: boolean;
    children: Snippet;
  }

  let { label, query = $bindable(), empty, children }: Props = $props();
  const id = $props.id();

  /** These belong to the text, and bits-ui would take them for the list. */
  function onkeydown(event: KeyboardEvent) {
    if (isComposing(event) || event.key === 'Home' || event.key === 'End') event.stopPropagation();
  }
</script>

<!-- Vim's keys would take Ctrl+K and Ctrl+N. -->
<Command.Root {label} shouldFilter={false} vimBindings={false} loop>
  {#snippet child({ props })}
    <div {...props} class="search" role={undefined}>
      <div class="row query">
        <Icon of={Search} />
        <Command.Input value={query} placeholder={label} dir="auto" {onkeydown}>
          {#snippet child({ props })}
            <input
              {...props}
              class="grow"
              aria-expanded={!empty}
              aria-controls={id}
              bind:value={query}
              {@attach (field) => void tick().then(() => field.focus({ preventScroll: true }))}
            />
          {/snippet}
        </Command.Input>
      </div>
      <Command.List {id} aria-label="Results" hidden={empty}>
        <Command.Viewport>{@render children()}</Command.Viewport>
      </Command.List>
    </div>
  {/snippet}
</Command.Root>

<style>
  .search {
    display: flex;
    flex-direction: column;
    min-height: 0;
    outline: none;
  }

  .query {
    padding-inline: calc(var(--inset, 4px) + 8px);
    border-bottom: 1px solid var(--line);
    color: var(--ink-faint);
  }

  input {
    height: calc(var(--control) * 1.4);
    text-overflow: ellipsis;
    outline: none;
    color: var(--ink);
  }

  .search > :global([role='listbox']) {
    padding: var(--inset, 4px);
    overflow-y: auto;
    scroll-padding: var(--inset, 4px);
  }
</style>
