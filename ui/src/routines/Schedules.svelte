<!-- One routine's schedules, or all of them. -->
<script lang="ts">
  import { Pause, Pencil, Play } from 'lucide';
  import { dispatch } from '../lib/bridge';
  import type { RoutineInfo, ScheduleInfo } from '../lib/protocol';
  import DeleteButton from '../parts/DeleteButton.svelte';
  import IconButton from '../parts/IconButton.svelte';
  import Loaded from '../parts/Loaded.svelte';
  import { useApp } from '../state/app.svelte';
  import { attempt } from '../state/notices.svelte';
  import ScheduleForm from './ScheduleForm.svelte';
  import Status from './Status.svelte';
  import { coming, valuesOf } from './words';

  let { routine }: { routine?: RoutineInfo } = $props();
  const app = useApp();
  /** The id of the schedule in the form, or `null` for a new one. */
  let editing = $state<number | null>();
  let adding = $state<HTMLElement>();

  function done() {
    editing = undefined;
    adding?.focus();
  }

  function toggle({ id, routine, params, prompt, cron, paused }: ScheduleInfo) {
    void attempt(
      dispatch('SaveSchedule', {
        id,
        schedule: { routine, params, prompt, cron, paused: !paused },
      }),
    );
  }
</script>

<div class="row section">
  <h3 class="grow">Schedules</h3>
  <button class="button" bind:this={adding} onclick={() => (editing = null)}>
    {routine ? 'Add a schedule' : 'Schedule a prompt'}
  </button>
</div>
{#if editing === null}<div class="panel"><ScheduleForm {routine} {done} /></div>{/if}
<Loaded remote={app.routines.schedules} what="the schedules">
  {#snippet children(all)}
    {const shown = $derived(all.filter((one) => !routine || one.routine === routine.name))}
    {#if shown.length}
      <ul class="panel divided" aria-label="Schedules">
        {#each shown as one (one.id)}
          {const { id, times, paused, last_run } = $derived(one)}
          {const title = $derived(routine ? times.words : one.routine || one.prompt)}
          {#if editing === id}
            <li>
              <ScheduleForm
                routine={app.routines.list.value?.find(({ name }) => name === one.routine)}
                known={one}
                {done}
              />
            </li>
          {:else}
            <li class="row entry">
              <div class="grow words">
                <strong class="clip" dir="auto">{title}</strong>
                <span class="hint">
                  {[
                    !routine && times.words.replace(/\.$/, ''),
                    paused ? 'Paused' : times.next[0] && `Next: ${coming(times.next[0])}`,
                    valuesOf(one.params),
                  ]
                    .filter(Boolean)
                    .join(' · ')}
                </span>
                {#if !routine && last_run?.text && last_run.status !== 'done'}<span class="hint">
                    {last_run.text}
                  </span>{/if}
              </div>
              {#if last_run && !routine}
                <Status of={last_run.status} />
                {#if last_run.status === 'waiting' && !one.routine}
                  <button
                    class="button small"
                    onclick={() => attempt(dispatch('AnswerRun', { chat: last_run.chat }))}
                  >
                    Answer
                  </button>
                {/if}
                {#if one.routine}
                  <button class="button small" onclick={() => (app.routines.chosen = one.routine)}>
                    Show
                  </button>
                {:else if last_run.chat}
                  <button class="button small" onclick={() => app.open(last_run.chat)}>
                    Open chat
                  </button>
                {/if}
              {/if}
              <IconButton
                icon={paused ? Play : Pause}
                size={14}
                label="{paused ? 'Resume' : 'Pause'}: {title}"
                title={paused ? 'Resume' : 'Pause'}
                onclick={() => toggle(one)}
              />
              <IconButton
                icon={Pencil}
                size={14}
                label="Edit: {title}"
                title="Edit"
                onclick={() => (editing = id)}
              />
              <DeleteButton
                what={title}
                onconfirm={() => attempt(dispatch('DeleteSchedule', { id }))}
              />
            </li>
          {/if}
        {/each}
      </ul>
    {/if}
  {/snippet}
</Loaded>
<p class="hint">
  They run while Deskhand is open or in the tray. A time that is missed is made up once.
</p>

<style>
  .entry {
    flex-wrap: wrap;
  }

  .words {
    display: grid;
    flex-basis: 180px;
  }
</style>
