<script lang="ts">
  import type { Snippet } from 'svelte';
  import Modal from './Modal.svelte';

  interface Props {
    title: string;
    about?: string;
    /** In pixels, where the window has room. */
    width: number;
    /** The words of the button that submits it. */
    action: string;
    disabled?: boolean;
    onsubmit: () => unknown;
    onclose: () => void;
    children: Snippet;
  }

  let { title, about, width, action, disabled, onsubmit, onclose, children }: Props = $props();
</script>

<Modal label={title} {onclose}>
  <form style:width="{width}px" onsubmit={(event) => (event.preventDefault(), onsubmit())}>
    <div>
      <h2 class="heading">{title}</h2>
      {#if about}<p>{about}</p>{/if}
    </div>
    {@render children()}
    <div class="row">
      <button class="button large" type="button" onclick={onclose}>Cancel</button>
      <button class="button large primary" {disabled}>{action}</button>
    </div>
  </form>
</Modal>

<style>
  form {
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    gap: 12px;
    max-width: 100%;
    padding: 20px;
  }

  .row {
    flex-wrap: wrap;
    justify-content: end;
  }
</style>
