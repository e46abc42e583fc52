<!-- One run for each row of a table. -->
<script lang="ts">
  import { untrack } from 'svelte';
  import { dispatch } from '../lib/bridge';
  import type { RoutineInfo } from '../lib/protocol';
  import { baseName, counted } from '../lib/words';
  import Callout from '../parts/Callout.svelte';
  import Capped from '../parts/Capped.svelte';
  import { useApp } from '../state/app.svelte';
  import { Remote, Task } from '../state/remote.svelte';
  import Preview from './Preview.svelte';
  import Status from './Status.svelte';
  import { isNew, valuesOf } from './words';

  let { routine, busy }: { routine: RoutineInfo; busy: boolean } = $props();
  const { routines } = useApp();
  const { name } = $derived(routine);
  const batch = new Remote(() => dispatch('OpenBatch', { name, pick: false }));
  const task = new Task();
  const rows = $derived(batch.value?.rows ?? []);
  const done = $derived(rows.filter((row) => row.status === 'done').length);
  const doubtful = $derived(rows.filter((row) => row.in_doubt));
  const others = $derived(rows.filter((row) => !row.in_doubt));
  const left = $derived(others.length - done);

  $effect(() => {
    void routines.changes;
    untrack(batch.load);
  });

  const pick = () =>
    task.run(async () => batch.set(await dispatch('OpenBatch', { name, pick: true })));
  let previewing = $state(false);

  function run(again: number[]) {
    previewing = false;
    return task.run(() => dispatch('RunBatch', { name, again }));
  }
</script>

<div class="row section">
  <h3 class="grow">A run for each row</h3>
  <button class="button" disabled={busy} onclick={pick}>Choose a CSV file…</button>
</div>
{#if task.error || batch.error}<Callout
    title="The table cannot be used"
    text={task.error || batch.error}
  />{/if}
{#if batch.value && !batch.error}
  <div class="panel divided" role="group" aria-label="Rows">
    <div class="row entry head">
      <strong class="clip" title={batch.value.file}>{baseName(batch.value.file)}</strong>
      <progress class="grow" aria-label="Rows done" value={done} max={rows.length || 1}></progress>
      <span class="hint">{done} of {rows.length} done</span>
      {#if left}
        <button
          class="button primary"
          disabled={busy}
          onclick={() => (isNew(routine) ? (previewing = true) : run([]))}
        >
          Run {counted(left, 'row')}
        </button>
      {:else if done && !doubtful.length}
        <button class="button" disabled={busy} onclick={() => run(rows.map((row) => row.number))}>
          Run all again
        </button>
      {/if}
    </div>
    {#each batch.value.notes as note, at (at)}<p class="entry hint">{note}</p>{/each}
    <!-- Those in doubt come first, or a long table would hide them. -->
    <Capped items={[...doubtful, ...others]} noun="row" first={8}>
      {#snippet children(shown)}
        {#each shown as { number, params, status, in_doubt, is_repeat, text } (number)}
          <div class="row entry line" title={text}>
            <span class="hint number">{number}</span>
            <span class="grow clip" dir="auto">{valuesOf(params)}</span>
            {#if in_doubt}
              <span class="badge warn">
                {is_repeat ? 'Was in an earlier table' : 'May have been sent'}
              </span>
              <button
                class="button small"
                aria-label="Run row {number} again"
                disabled={busy}
                onclick={() => run([number])}
              >
                Run again
              </button>
            {:else if status}<Status of={status} />{/if}
          </div>
        {/each}
      {/snippet}
    </Capped>
  </div>
  {#if previewing}
    <Preview {name} table>
      <button class="button primary" disabled={busy} onclick={() => run([])}>Run now</button>
      <button class="button" onclick={() => (previewing = false)}>Not now</button>
    </Preview>
  {/if}
{:else}
  <p class="hint">
    Give the file a column for {routine.params
      .filter((param) => !param.secret)
      .map((param) => param.name)
      .join(', ') || 'each parameter'}.
  </p>
{/if}

<style>
  .head {
    flex-wrap: wrap;
    gap: 10px;
  }

  .line {
    gap: 8px;
    border-top: 1px solid var(--line);
  }

  .number {
    min-width: 18px;
  }

  progress {
    min-width: 60px;
    height: 6px;
  }
</style>
