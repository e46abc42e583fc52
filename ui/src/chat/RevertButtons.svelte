<!-- Undo while any of the files is still changed, and Redo while any is undone. -->
<script lang="ts">
  import { Redo2, Undo2 } from 'lucide';
  import type { FileChange, UndoScope } from '../lib/protocol';
  import Icon from '../parts/Icon.svelte';
  import { useApp } from '../state/app.svelte';
  import type { Conversation, Direction } from '../state/conversation.svelte';
  import KeepFiles from './KeepFiles.svelte';

  interface Props {
    conversation: Conversation;
    files: FileChange[];
    scope: UndoScope;
    /** Completes the name: "Undo this turn". */
    what: string;
    /** Leaves `what` off the screen, where the row already says it. */
    brief?: boolean;
    quiet?: boolean;
  }

  let { conversation, files, scope, what, brief = false, quiet = false }: Props = $props();
  const app = useApp();
  const busy = $derived(app.state !== 'idle');
  const directions = $derived(
    (['Redo', 'Undo'] satisfies Direction[]).filter((direction) =>
      files.some((file) => file.undone === (direction === 'Redo')),
    ),
  );
  const unsure = $derived([
    ...new Map(
      files.filter((file) => file.may_be_yours && !file.undone).map((file) => [file.path, file]),
    ).values(),
  ]);
  let asking = $state(false);

  function revert(direction: Direction) {
    asking = direction === 'Undo' && scope.scope !== 'file' && unsure.length > 0;
    if (!asking) void conversation.revert(direction, scope);
  }
</script>

<!-- Keyed by position, so that the button keeps the focus when Undo becomes Redo. -->
{#each directions as direction, index (index)}
  <button
    class={['button small', { quiet }]}
    aria-label="{direction} {what}"
    aria-disabled={conversation.reverting}
    title={busy ? 'Wait for Deskhand to finish, or stop it' : undefined}
    disabled={busy}
    onclick={() => revert(direction)}
  >
    <Icon of={direction === 'Undo' ? Undo2 : Redo2} size={13} />{brief
      ? direction
      : `${direction} ${what}`}
  </button>
{/each}
{#if asking}
  <KeepFiles
    files={unsure}
    onundo={(keep) => conversation.revert('Undo', scope, keep)}
    onclose={() => (asking = false)}
  />
{/if}
