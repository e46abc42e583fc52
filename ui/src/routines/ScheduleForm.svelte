<script lang="ts">
  import { untrack } from 'svelte';
  import { dispatch } from '../lib/bridge';
  import type { RoutineInfo, ScheduleInfo } from '../lib/protocol';
  import Callout from '../parts/Callout.svelte';
  import Select from '../parts/Select.svelte';
  import { Remote, Task } from '../state/remote.svelte';
  import ParamFields from './ParamFields.svelte';
  import { cronOf, pickedFrom, type Every } from './picker';
  import Preview from './Preview.svelte';
  import { coming } from './words';

  interface Props {
    /** Without one it schedules a prompt. */
    routine?: RoutineInfo;
    known?: ScheduleInfo;
    done: () => void;
  }

  let { routine, known, done }: Props = $props();
  const EVERY: [Every, string][] = [
    ['hour', 'Every hour'],
    ['day', 'Every day'],
    ['weekday', 'Every weekday'],
    ['week', 'Every week'],
    ['month', 'Every month'],
    ['custom', 'By a cron expression'],
  ];
  const WEEKDAYS = 'Monday Tuesday Wednesday Thursday Friday Saturday Sunday'
    .split(' ')
    .map((day, at): [string, string] => [String((at + 1) % 7), `on ${day}`]);
  const DAYS = Array.from({ length: 28 }, (_, at): [string, string] => [
    `${at + 1}`,
    `on day ${at + 1}`,
  ]);

  const first = untrack(() => known);
  const task = new Task();
  let picked = $state(pickedFrom(first?.cron ?? '0 9 * * *'));
  let params = $state({ ...first?.params });
  let prompt = $state(first?.prompt ?? '');
  const cron = $derived(cronOf(picked));
  const times = new Remote(() => dispatch('NextTimes', { cron }));

  $effect(() => void times.load());

  /** A routine is not set to run unwatched before its user has seen what it would do. */
  let isPreviewed = $state(false);
  const needsPreview = $derived(routine && !known && !isPreviewed);

  async function save() {
    if (needsPreview) return void (isPreviewed = true);
    const schedule = {
      routine: routine?.name ?? '',
      params,
      prompt,
      cron,
      paused: known?.paused ?? false,
    };
    await dispatch('SaveSchedule', { id: known?.id ?? null, schedule });
    done();
  }
</script>

<form
  class="stack"
  aria-label="Schedule"
  onsubmit={task.submit(save)}
  {@attach (form) => form.querySelector<HTMLElement>('textarea, select')?.focus()}
>
  {#if !routine}
    <label class="labelled">
      What should the assistant do?
      <textarea class="field" name="prompt" rows="2" dir="auto" required bind:value={prompt}
      ></textarea>
    </label>
  {/if}
  <div class="row when">
    <Select label="How often" options={EVERY} bind:value={picked.every} />
    {#if picked.every === 'week'}
      <Select label="Day of the week" options={WEEKDAYS} bind:value={picked.weekday} />
    {:else if picked.every === 'month'}
      <Select
        label="Day of the month"
        options={[...DAYS, ['L', 'on the last day']]}
        bind:value={picked.day}
      />
    {/if}
    {#if picked.every === 'custom'}
      <input
        class="field grow"
        aria-label="Cron expression"
        spellcheck="false"
        required
        bind:value={picked.custom}
      />
    {:else if picked.every !== 'hour'}
      <span>at</span>
      <input class="field time" type="time" aria-label="Time" required bind:value={picked.time} />
    {/if}
  </div>
  <p class={times.error ? 'bad' : 'hint'} role="status">
    {times.error || (times.value && `Next: ${times.value.next.map(coming).join(' · ')}`)}
  </p>
  {#if routine}<ParamFields
      params={routine.params.filter((param) => !param.secret)}
      bind:values={params}
    />{/if}
  {#if task.error}<Callout title="It was not scheduled" text={task.error} />{/if}
  {#if routine && isPreviewed}
    <Preview name={routine.name} {params}>{@render buttons()}</Preview>
  {:else}
    <div class="row">{@render buttons()}</div>
  {/if}
</form>

{#snippet buttons()}
  <button class="button primary" disabled={Boolean(times.error) || task.busy}>
    {needsPreview ? 'Preview and schedule…' : 'Save schedule'}
  </button>
  <button class="button" type="button" onclick={done}>Cancel</button>
{/snippet}

<style>
  form {
    gap: 10px;
    padding: 14px;
  }

  .when {
    flex-wrap: wrap;
  }

  .time {
    width: 120px;
  }
</style>
