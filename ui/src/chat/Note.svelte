<script lang="ts">
  import { Info } from 'lucide';
  import Icon from '../parts/Icon.svelte';

  let { text }: { text: string } = $props();
  let open = $state(false);
</script>

<button class="hint" aria-expanded={open} onclick={() => (open = !open)}>
  <span class="icon"><Icon of={Info} size={14} /></span>
  <span class={open ? 'verbatim' : 'clip'}>{text}</span>
</button>

<style>
  button {
    display: flex;
    gap: 9px;
    border-radius: 3px;
  }

  .icon {
    padding-top: 2px;
  }
</style>
