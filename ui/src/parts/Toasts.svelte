<script lang="ts">
  import { X } from 'lucide';
  import type { Attachment } from 'svelte/attachments';
  import { toasts, type Toast } from '../state/toasts.svelte';
  import IconButton from './IconButton.svelte';

  const SECONDS = 6;
  const SECONDS_TO_UNDO = 20;

  /** Time counts only while the user is not at it. */
  const expiring =
    (toast: Toast): Attachment =>
    (element) => {
      let left = toast.undo ? SECONDS_TO_UNDO : SECONDS;
      const timer = setInterval(() => {
        if (!element.matches(':hover, :focus-within') && --left <= 0) toasts.close(toast, 'settle');
      }, 1000);
      return () => clearInterval(timer);
    };
</script>

<div class="toasts" aria-live="polite">
  {#each toasts.all as toast (toast)}
    <div class="row popup toast" {@attach expiring(toast)}>
      <span class="grow verbatim">{toast.text}</span>
      {#if toast.undo}
        <button class="button small" onclick={() => toasts.close(toast, 'undo')}>Undo</button>
      {/if}
      <IconButton icon={X} small label="Dismiss" onclick={() => toasts.close(toast, 'settle')} />
    </div>
  {/each}
</div>

<style>
  .toasts {
    position: fixed;
    z-index: 5;
    top: calc(var(--bar) + 10px);
    left: 50%;
    display: grid;
    gap: 6px;
    width: max-content;
    max-width: min(460px, 100vw - 24px);
    translate: -50%;
  }

  .toast {
    padding: 6px 6px 6px 12px;
  }
</style>
