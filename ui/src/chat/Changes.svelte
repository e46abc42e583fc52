<script lang="ts">
  import { TriangleAlert } from 'lucide';
  import { byDestination } from '../files/grouping';
  import type { TurnChanges } from '../lib/protocol';
  import { counted } from '../lib/words';
  import Capped from '../parts/Capped.svelte';
  import Icon from '../parts/Icon.svelte';
  import type { Conversation } from '../state/conversation.svelte';
  import ChangedFile from './ChangedFile.svelte';
  import LineCounts from './LineCounts.svelte';
  import MovedFiles from './MovedFiles.svelte';
  import RevertButtons from './RevertButtons.svelte';
  import RevertReport from './RevertReport.svelte';

  interface Props {
    conversation: Conversation;
    changes: TurnChanges;
    what?: string;
  }

  let { conversation, changes, what = 'this turn' }: Props = $props();
  const { turn, files, left_out } = $derived(changes);
  const folders = $derived(files.filter((file) => file.is_folder).length);
  const extent = $derived(
    [
      ...(files.length > folders ? [counted(files.length - folders, 'file')] : []),
      ...(folders ? [counted(folders, 'folder')] : []),
    ].join(' and '),
  );
  const scope = $derived(conversation.reverted?.scope);
</script>

<div class="panel divided" role="group" aria-label="Changed files">
  <div class="row head">
    <strong>
      {files.length ? `${extent} changed` : 'No changes to undo'}
    </strong>
    <LineCounts {files} />
    <span class="grow"></span>
    <RevertButtons {conversation} {files} scope={{ scope: 'turn', turn }} {what} />
  </div>
  {#if files.length}
    <div class="files">
      <Capped items={byDestination(files)} noun="change" first={8}>
        {#snippet children(shown)}
          {#each shown as one, index (`${index} ${'folder' in one ? one.folder : one.path}`)}
            {#if 'folder' in one}
              <MovedFiles {conversation} {turn} {...one} />
            {:else}
              <ChangedFile {conversation} {turn} file={one} alone={files.length === 1} />
            {/if}
          {/each}
        {/snippet}
      </Capped>
    </div>
  {/if}
  {#if left_out.length}
    <div class="left-out hint">
      <span class="warn"><Icon of={TriangleAlert} size={13} /></span>
      <div>
        <strong>Not covered by undo</strong>
        {#each left_out as words, index (index)}<p class="verbatim">{words}</p>{/each}
      </div>
    </div>
  {/if}
</div>
{#if scope?.turn === turn && scope.scope !== 'since'}
  <RevertReport {conversation} />
{/if}

<style>
  .head {
    flex-wrap: wrap;
    min-height: 38px;
    padding: 7px 7px 7px 12px;
    background: var(--sunken);
  }

  .files {
    padding-block: 3px;
  }

  .left-out {
    display: flex;
    gap: 8px;
    padding: 8px 12px;
  }

  .left-out .warn {
    padding-top: 2px;
  }

  .left-out strong {
    color: var(--ink-soft);
  }
</style>
