<!-- A line of the history, which opens to why it stopped and to the files that it changed. -->
<script lang="ts">
  import type { RunInfo } from '../lib/protocol';
  import Chevron from '../parts/Chevron.svelte';
  import Picture from '../views/Picture.svelte';
  import Reason from './Reason.svelte';
  import Result from './Result.svelte';
  import Sentence from './Sentence.svelte';
  import Status from './Status.svelte';
  import { past, saidBy, valuesOf } from './words';

  let { run }: { run: RunInfo } = $props();
  const hasEnded = $derived(run.chat !== '' && run.ended_at !== null);
  const how = $derived(run.schedule === null ? run.row && `row ${run.row}` : 'scheduled');
  let open = $state(false);
</script>

<div>
  <button class="row entry" aria-expanded={open} onclick={() => (open = !open)}>
    <Chevron {open} />
    <span class="time">{past(run.started_at)}</span>
    <span class="hint grow clip" dir="auto">
      {[how, valuesOf(run.params)].filter(Boolean).join(' · ')}
    </span>
    <Status of={run.status} />
  </button>
  {#if open}
    <div class="stack details">
      {#if run.step && run.status !== 'done'}<p>
          <strong>Step {run.step}:</strong>
          <Sentence words={run.step_words} />
        </p>{/if}
      {#if saidBy(run)}<Reason {run} />{/if}
      {#if run.picture}<Picture image={run.picture} label="What showed when it stopped" />{/if}
      {#if hasEnded}<Result {run} />{/if}
    </div>
  {/if}
</div>

<style>
  button {
    gap: 8px;
  }

  .time {
    flex: none;
    font-variant-numeric: tabular-nums;
  }

  .details {
    gap: 8px;
    padding: 0 14px 12px;
    overflow-wrap: anywhere;
  }
</style>
