<!--
  The platform's dialog, not bits-ui's: it makes the page behind it inert, so the composer cannot
  take the focus when a turn moves on, and it lies above any clipping without a portal.
-->
<script lang="ts">
  import { X } from 'lucide';
  import type { Snippet } from 'svelte';
  import { returnFocus } from '../lib/keys';
  import IconButton from './IconButton.svelte';

  interface Props {
    label: string;
    /** Must take the dialog off the page. */
    onclose: () => void;
    /** Stands at the top, beside a button that closes it. */
    bar?: Snippet;
    children: Snippet;
  }

  let { label, onclose, bar, children }: Props = $props();

  function show(dialog: HTMLDialogElement) {
    const opener = document.activeElement;
    dialog.showModal();
    return () => returnFocus(opener);
  }
</script>

<dialog
  class="popup"
  aria-label={label}
  {onclose}
  onclick={(event) => event.target === event.currentTarget && onclose()}
  {@attach show}
>
  {#if bar}
    <div class="panel-bar">
      {@render bar()}
      <IconButton icon={X} label="Close" autofocus onclick={onclose} />
    </div>
  {/if}
  {@render children()}
</dialog>

<style>
  dialog {
    max-width: calc(100vw - 32px);
    max-height: calc(100vh - 32px);
    padding: 0;
    border-radius: var(--radius-lg);
    color: var(--ink);
  }

  dialog::backdrop {
    background: var(--scrim);
  }
</style>
