<script lang="ts">
  import { parseDiff } from '../lib/diff';
  import { visible } from '../lib/words';
  import Capped from '../parts/Capped.svelte';
  import Scroller from '../parts/Scroller.svelte';

  let { diff }: { diff: string } = $props();

  // The line that opened this view already names a single file.
  const lines = $derived.by(() => {
    const all = parseDiff(diff);
    const several = all.filter((line) => line.kind === 'file').length > 1;
    const shown = all.filter((line) => several || line.kind !== 'file');
    // Each line has its numbers, so a hunk's header need only mark a gap.
    return shown.filter(
      ({ kind }, at) => kind !== 'hunk' || (shown[at - 1]?.kind ?? 'file') !== 'file',
    );
  });
</script>

<Scroller label="Diff" dir="ltr">
  <Capped items={lines} noun="line">
    {#snippet children(shown)}
      {#each shown as { kind, text, before, after }, index (index)}
        <div class="line {kind}">
          {#if before !== undefined || after !== undefined}
            <span class="number" data-text={before}></span>
            <span class="number" data-text={after}></span>
          {/if}
          <svelte:element
            this={kind === 'added' ? 'ins' : kind === 'removed' ? 'del' : 'span'}
            class="text verbatim"
          >
            {kind === 'hunk' ? '⋯' : visible(text)}
          </svelte:element>
        </div>
      {:else}
        <div class="line remark">No difference.</div>
      {/each}
    {/snippet}
  </Capped>
</Scroller>

<style>
  .line {
    display: flex;
    font: var(--text-code) / 20px var(--mono);
    tab-size: 4;
  }

  /* Numbers and signs are generated content, so that a selection copies only the text. */
  .number::before {
    content: attr(data-text);
    display: block;
    width: 36px;
    color: var(--ink-faint);
    font-size: 11px;
    text-align: end;
  }

  .text {
    flex: 1;
    min-width: 0;
    text-decoration: none;
  }

  .number + .text {
    position: relative;
    padding-inline: 28px 12px;
  }

  .text::before {
    position: absolute;
    left: 12px;
  }

  .added {
    background: var(--good-wash);
  }

  .added .text::before {
    content: '+';
    color: var(--good);
  }

  .removed {
    background: var(--bad-wash);
  }

  .removed .text::before {
    content: '−';
    color: var(--bad);
  }

  .hunk,
  .file {
    padding: 2px 12px;
    background: var(--sunken);
  }

  .hunk {
    color: var(--ink-faint);
    font-size: 11px;
  }

  .file {
    font-weight: 600;
  }

  .remark {
    padding: 6px 12px;
    color: var(--ink-faint);
    font: var(--text-sm) var(--font);
  }
</style>
