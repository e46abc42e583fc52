<!-- A step's words, with each value that a run works out set apart. -->
<script lang="ts">
  import { visible } from '../lib/words';

  let { words }: { words: string } = $props();
  const parts = $derived(words.split(/⟨(.*?)⟩/).map(visible));
</script>

{#each parts as part, at (at)}{#if at % 2}<var>{part}</var>{:else}{part}{/if}{/each}

<style>
  var {
    padding: 1px 4px;
    border-radius: 4px;
    background: var(--selected);
    color: var(--ink);
    font-style: normal;
    box-decoration-break: clone;
  }
</style>
