<!-- A page or list with nothing to show, and why. -->
<script lang="ts">
  import type { IconNode } from 'lucide';
  import Icon from './Icon.svelte';

  let { icon, title, text }: { icon: IconNode; title: string; text: string } = $props();
</script>

<div class="blank">
  <span><Icon of={icon} size={18} /></span>
  <strong>{title}</strong>
  <p class="hint">{text}</p>
</div>

<style>
  .blank {
    display: grid;
    justify-items: center;
    gap: 3px;
    padding: 36px 20px;
    text-align: center;
  }

  span {
    margin-bottom: 8px;
    padding: 9px;
    border-radius: var(--radius);
    background: var(--selected);
    color: var(--ink-soft);
  }

  p {
    max-width: 340px;
  }
</style>
