<script lang="ts">
  import { FileText, Folder } from 'lucide';
  import FileButtons from '../files/FileButtons.svelte';
  import { dispatch } from '../lib/bridge';
  import type { FileChange } from '../lib/protocol';
  import { tools } from '../lib/tools.svelte';
  import { allCalls, field } from '../lib/transcript';
  import { baseName, changeInWords, shortPath } from '../lib/words';
  import Chevron from '../parts/Chevron.svelte';
  import Clipped from '../parts/Clipped.svelte';
  import Icon from '../parts/Icon.svelte';
  import Loaded from '../parts/Loaded.svelte';
  import { useApp } from '../state/app.svelte';
  import type { Conversation } from '../state/conversation.svelte';
  import { Remote } from '../state/remote.svelte';
  import DiffView from '../views/DiffView.svelte';
  import EditsView from '../views/EditsView.svelte';
  import TableView from '../views/TableView.svelte';
  import LineCounts from './LineCounts.svelte';
  import RevertButtons from './RevertButtons.svelte';

  interface Props {
    conversation: Conversation;
    turn: number;
    file: FileChange;
    /** It stands under its folder. */
    byName?: boolean;
    /** It is the turn's only change, so its cells or sentences show from the start. */
    alone?: boolean;
  }

  let { conversation, turn, file, byName = false, alone = false }: Props = $props();
  const app = useApp();
  const chat = $derived(conversation.id);
  const short = (path: string) => shortPath(path, app.home, app.info?.workspace);
  const name = $derived((byName ? baseName : short)(file.path) + (file.is_folder ? '/' : ''));
  const diff = new Remote(() => dispatch('ReadChange', { chat, turn, path: file.path }));
  const kind = $derived(changeInWords(file, short));

  /** A workbook or a document has no lines to compare, but the calls that changed it say what they did. */
  const views = $derived.by(() => {
    if (file.lines || file.change.kind !== 'modified') return [];
    const items = conversation.shown.find(({ number }) => number === turn)?.items ?? [];
    return allCalls(items).flatMap(({ tool, finished }) => {
      const { data = null, view } = finished?.outcome ?? {};
      const changesIt = !tools.get(tool)?.read_only && field(data, 'path') === file.path;
      return changesIt && view ? [view] : [];
    });
  });
  /** Of a new picture, say, there is nothing to tell but what it shows. */
  const previews = $derived(!file.lines && !file.undone && /created|moved/.test(file.change.kind));
  let chosen = $state<boolean>();
  const open = $derived(!previews && (chosen ?? (alone && views.length > 0 && !file.undone)));

  function choose() {
    if (previews) return app.showFile(chat, file.path);
    chosen = !open;
    if (chosen && !views.length) void diff.load();
  }
</script>

<div class="row changed">
  <button
    class="row grow"
    aria-expanded={previews ? undefined : open}
    title="{name}: {kind}"
    onclick={choose}
  >
    {#if previews}
      <span class="icon"><Icon of={file.is_folder ? Folder : FileText} size={13} /></span>
    {:else}
      <Chevron {open} />
    {/if}
    <span class={['name', { undone: file.undone }]}><Clipped text={name} /></span>
    <span class="hint clip">{kind}</span>
    {#if file.undone}<span class="badge">Undone</span>{:else}<LineCounts files={[file]} />{/if}
  </button>
  {#key file.undone}<FileButtons {chat} path={file.path} />{/key}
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
  <div class="panel divided">
    {#each views as view, index (index)}
      {#if view.type === 'table'}
        <TableView headers={view.headers} rows={view.rows} />
      {:else if view.type === 'edits'}
        <EditsView text={view.text} />
      {/if}
    {:else}
      <Loaded remote={diff} what="the changes">
        {#snippet children(text)}<DiffView diff={text} />{/snippet}
      </Loaded>
    {/each}
  </div>
{/if}

<style>
  .icon {
    color: var(--ink-faint);
  }

  .name {
    min-width: 0;
  }

  .undone {
    color: var(--ink-faint);
    text-decoration: line-through;
  }

  .panel {
    --view-height: 260px;
    margin: 2px 8px 6px;
    border-radius: var(--radius-sm);
  }
</style>
