<script lang="ts">
  import { dispatch } from '../lib/bridge';
  import type { FileChange } from '../lib/protocol';
  import { changeInWords, shortPath } from '../lib/words';
  import Chevron from '../parts/Chevron.svelte';
  import Loaded from '../parts/Loaded.svelte';
  import { useApp } from '../state/app.svelte';
  import type { Conversation } from '../state/conversation.svelte';
  import { Remote } from '../state/remote.svelte';
  import DiffView from '../views/DiffView.svelte';
  import LineCounts from './LineCounts.svelte';
  import RevertButtons from './RevertButtons.svelte';

  let { conversation, turn, file }: { conversation: Conversation; turn: number; file: FileChange } =
    $props();
  const app = useApp();
  const short = (path: string) => shortPath(path, app.home, app.info?.workspace);
  const name = $derived(short(file.path) + (file.is_folder ? '/' : ''));
  const diff = new Remote(() =>
    dispatch('ReadChange', { chat: conversation.id, turn, path: file.path }),
  );
  const kind = $derived(changeInWords(file, short));
  let open = $state(false);

  function toggle() {
    open = !open;
    if (open) void diff.load();
  }
</script>

<div class="row file">
  <button class="row grow toggle" aria-expanded={open} title="{name}: {kind}" onclick={toggle}>
    <Chevron {open} />
    <span class={['clip', { undone: file.undone }]}>{name}</span>
    <span class="hint clip kind">{kind}</span>
    {#if file.undone}<span class="badge">Undone</span>{:else}<LineCounts files={[file]} />{/if}
  </button>
  <RevertButtons
    {conversation}
    files={[file]}
    scope={{ scope: 'file', turn, path: file.path }}
    what={name}
    brief
    quiet
  />
</div>
{#if open}
  <div class="panel">
    <Loaded remote={diff} what="the diff">
      {#snippet children(text)}<DiffView diff={text} />{/snippet}
    </Loaded>
  </div>
{/if}

<style>
  .file {
    padding-inline-end: 7px;
  }

  .file:hover {
    background: var(--hover);
  }

  .toggle {
    height: 30px;
    padding-inline-start: 12px;
    outline-offset: -2px;
  }

  .kind {
    flex-shrink: 9999;
  }

  .undone {
    color: var(--ink-faint);
    text-decoration: line-through;
  }

  .panel {
    margin: 2px 8px 6px;
    border-radius: var(--radius-sm);
  }
</style>
