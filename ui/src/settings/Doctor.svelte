<script lang="ts">
  import { dispatch } from '../lib/bridge';
  import type { Check, Verdict } from '../lib/protocol';
  import { counted } from '../lib/words';
  import Callout from '../parts/Callout.svelte';
  import Intro from '../parts/Intro.svelte';
  import Spinner from '../parts/Spinner.svelte';
  import { Task } from '../state/remote.svelte';

  const MARKS: Record<Verdict, [words: string, look: string]> = {
    ok: ['Works', 'good'],
    failed: ['Failed', 'bad'],
    skipped: ['Not tested', ''],
  };
  const task = new Task();
  let checks = $state.raw<Check[]>([]);
  const failed = $derived(checks.filter(({ verdict }) => verdict === 'failed').length);

  function run() {
    checks = [];
    void task.run(async () => void (checks = await dispatch('RunDoctor', {})));
  }
</script>

<Intro title="Doctor">
  Tries everything for real. A test window fills the screen for a moment, so keep your hands off the
  mouse and keyboard. It also speaks, notifies, and asks your model for one word.
</Intro>
<div class="row">
  <button class="button primary large" disabled={task.busy} onclick={run}>Run the checks</button>
  <span class="row grow hint" role="status">
    {#if task.busy}
      <Spinner />Testing…
    {:else if checks.length}
      {failed ? `${counted(failed, 'check')} failed.` : 'No check failed.'}
    {/if}
  </span>
</div>
{#if task.error}<Callout title="The checks did not run" text={task.error} />{/if}
{#if checks.length}
  <ul class="panel divided" aria-label="Checks">
    {#each checks as { name, verdict, detail } (name)}
      <li data-verdict={verdict}>
        <div class="row">
          <strong class="grow">{name}</strong>
          <span class="badge {MARKS[verdict][1]}">{MARKS[verdict][0]}</span>
        </div>
        <p class={['verbatim', verdict !== 'failed' && 'hint']}>{detail}</p>
      </li>
    {/each}
  </ul>
{/if}

<style>
  li {
    padding: 8px 12px;
  }
</style>
