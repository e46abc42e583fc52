<!-- What a run said. Advice on the routine's file is one click further. -->
<script lang="ts">
  import type { RunInfo } from '../lib/protocol';
  import { withoutCode } from './words';

  let { run }: { run: RunInfo } = $props();
  const { plain, code } = $derived(
    run.status === 'halted' && run.step ? withoutCode(run.text) : { plain: run.text, code: '' },
  );
</script>

<p class="verbatim">{plain}</p>
{#if code}
  <details>
    <summary class="hint">Details</summary>
    <p class="verbatim">{code}</p>
  </details>
{/if}

<style>
  p {
    color: var(--ink-soft);
  }
</style>
