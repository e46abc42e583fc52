<!-- Sentences with their changes marked, under the places where they stand. -->
<script lang="ts">
  import { markedPieces } from '../lib/diff';
  import { visible } from '../lib/words';
  import Capped from '../parts/Capped.svelte';
  import Scroller from '../parts/Scroller.svelte';

  let { text }: { text: string } = $props();
  const lines = $derived(text.split('\n').filter((line) => line.trim()));
</script>

<Scroller label="Changes">
  <Capped items={lines} noun="line">
    {#snippet children(shown)}
      {#each shown as line, index (index)}
        {#if line.startsWith('\t')}
          <p dir="auto">
            {#each markedPieces(visible(line.slice(1))) as [tag, words], place (place)}
              <svelte:element this={tag}>{words}</svelte:element>
            {/each}
          </p>
        {:else}
          <p class="hint">{visible(line)}</p>
        {/if}
      {/each}
    {/snippet}
  </Capped>
</Scroller>

<style>
  p {
    margin: 0 12px 8px;
    overflow-wrap: anywhere;
  }

  .hint {
    margin-block: 8px 2px;
  }

  p :global(ins) {
    background: var(--good-wash);
    color: var(--good);
  }

  p :global(del) {
    background: var(--bad-wash);
    color: var(--bad);
  }
</style>
