<script lang="ts">
  import { ArrowLeft, Folder, Play } from 'lucide';
  import { dispatch } from '../lib/bridge';
  import type { RoutineInfo } from '../lib/protocol';
  import { shortPath } from '../lib/words';
  import Callout from '../parts/Callout.svelte';
  import DeleteButton from '../parts/DeleteButton.svelte';
  import Icon from '../parts/Icon.svelte';
  import IconButton from '../parts/IconButton.svelte';
  import { useApp } from '../state/app.svelte';
  import { attempt } from '../state/notices.svelte';
  import { Task } from '../state/remote.svelte';
  import Batch from './Batch.svelte';
  import Editor from './Editor.svelte';
  import History from './History.svelte';
  import LatestRun from './LatestRun.svelte';
  import ParamFields from './ParamFields.svelte';
  import Preview from './Preview.svelte';
  import Rights from './Rights.svelte';
  import Schedules from './Schedules.svelte';
  import Steps from './Steps.svelte';
  import Unsettled from './Unsettled.svelte';
  import { isNew, isUnderWay } from './words';

  let { routine }: { routine: RoutineInfo } = $props();
  const app = useApp();
  const { name, last_run } = $derived(routine);
  const busy = $derived(isUnderWay(last_run));
  const starting = new Task();
  let values = $state<Record<string, string>>({});
  let editing = $state(false);

  /** The values that the preview is of. */
  let previewed = $state.raw<Record<string, string>>();

  async function run(params: Record<string, string>) {
    previewed = undefined;
    await dispatch('RunRoutine', { name, params });
  }

  async function submit(event: SubmitEvent) {
    event.preventDefault();
    if (isNew(routine) || event.submitter?.hasAttribute('data-preview')) previewed = { ...values };
    else await starting.run(() => run(values));
  }
</script>

<div class="row">
  <IconButton
    icon={ArrowLeft}
    label="All routines"
    title="All routines"
    onclick={() => (app.routines.chosen = undefined)}
  />
  <h2 class="heading grow clip">{name}</h2>
  <button
    class="button quiet place"
    title="Works in {routine.workspace}. Click to choose another folder."
    onclick={() => attempt(dispatch('PickRoutineWorkspace', { name }))}
  >
    <Icon of={Folder} size={14} /><span class="clip">{shortPath(routine.workspace, app.home)}</span>
  </button>
  <DeleteButton
    what="the routine {name}"
    onconfirm={() => attempt(dispatch('DeleteRoutine', { name }))}
  />
</div>
{#if routine.about}<p class="about" dir="auto">{routine.about}</p>{/if}

{#if routine.problem}
  <Callout title="It cannot run" text={routine.problem} />
{:else if routine.unsettled.length}
  <Unsettled {routine} />
{:else}
  <form class="stack" onsubmit={submit} oninput={() => (previewed = undefined)}>
    <ParamFields params={routine.params} bind:values />
    <div class="row">
      <button class="button large primary" disabled={busy || starting.busy}>
        <Icon of={Play} size={13} />{isNew(routine) ? 'Preview and run…' : 'Run'}
      </button>
      {#if !isNew(routine)}<button class="button large" data-preview disabled={busy}>
          Preview
        </button>{/if}
      <span class="hint">
        {routine.needs_model ? 'One of its steps uses your model.' : 'It needs no model.'}
      </span>
    </div>
    {#if starting.error}<Callout title="It did not start" text={starting.error} />{/if}
  </form>
  {#if previewed}
    {const params = $derived(previewed)}
    {#key params}
      <Preview {name} {params}>
        <button
          class="button primary"
          disabled={busy}
          onclick={() => starting.run(() => run(params))}
        >
          Run now
        </button>
        <button class="button" onclick={() => (previewed = undefined)}>Not now</button>
      </Preview>
    {/key}
  {/if}
{/if}
{#if last_run}<LatestRun run={last_run} />{/if}

<div class="row section">
  <h3 class="grow">Steps</h3>
  {#if !editing}
    <button class="button quiet" onclick={() => (editing = true)}>Edit the file</button>
  {/if}
</div>
{#if editing}
  <Editor {routine} done={() => (editing = false)} />
{:else if routine.steps.length}
  <Steps
    {routine}
    steps={routine.steps}
    current={last_run?.status === 'done' ? undefined : last_run?.step}
  />
{/if}

{#if !routine.problem}
  <Rights {routine} />
  {#if routine.params.length && !routine.unsettled.length}<Batch {routine} {busy} />{/if}
{/if}
<Schedules {routine} />
<History {name} />

<style>
  .about {
    margin-top: -8px;
    color: var(--ink-soft);
    overflow-wrap: anywhere;
  }

  .place {
    flex: 0 1 auto;
    min-width: 0;
  }
</style>
