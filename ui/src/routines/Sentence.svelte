<!-- A step's words, with each expression set apart. -->
<script lang="ts">
  import { visible } from '../lib/words';
  import { inWords } from './words';

  let { words }: { words: string } = $props();
  const parts = $derived(visible(words).split(/\{\{ ?(.*?) ?\}\}/));
</script>

{#each parts as part, at (at)}{#if at % 2}<code title={part}>
      {inWords(part)}
    </code>{:else}{part}{/if}{/each}

<style>
  code {
    padding: 1px 4px;
    border-radius: 4px;
    background: var(--selected);
    color: var(--ink);
    font: var(--text-code) var(--mono);
  }
</style>
