<!-- One step's values, each in a field of its own. -->
<script lang="ts">
  import { ArrowDown, ArrowUp } from 'lucide';
  import { untrack } from 'svelte';
  import { dispatch } from '../lib/bridge';
  import type { RoutineInfo, StepChange, StepInfo } from '../lib/protocol';
  import Callout from '../parts/Callout.svelte';
  import DeleteButton from '../parts/DeleteButton.svelte';
  import IconButton from '../parts/IconButton.svelte';
  import { Task } from '../state/remote.svelte';

  interface Props {
    routine: RoutineInfo;
    step: StepInfo;
    done: () => void;
  }

  let { routine, step, done }: Props = $props();
  const { name, text: was, params } = untrack(() => routine);
  const { number, parts } = untrack(() => step);
  const open = params.filter((param) => !param.secret);
  const task = new Task();
  const values = $state(Object.fromEntries(parts.map(({ key, value }) => [key, value])));
  let latest = $state<HTMLTextAreaElement>();

  const make = (change: StepChange) =>
    task.run(() => dispatch('EditStep', { name, step: number, change, was }).then(done));

  function insert(param: string) {
    latest?.setRangeText(`{{ ${param} }}`, latest.selectionStart, latest.selectionEnd, 'end');
    latest?.dispatchEvent(new Event('input'));
    latest?.focus();
  }

  /** Escape would leave the page. */
  function onkeydown(event: KeyboardEvent) {
    if (event.key !== 'Escape') return;
    event.preventDefault();
    done();
  }
</script>

<form
  class="stack"
  aria-label="Step {number}"
  onsubmit={(event) => (event.preventDefault(), make({ type: 'set', values }))}
  {@attach (form) => form.querySelector<HTMLElement>('textarea, button')?.focus()}
>
  {#each parts as { key, label, value } (key)}
    <label class="labelled">
      {label}
      <textarea
        class="field"
        dir="auto"
        rows={Math.min(value.split('\n').length + Math.floor(value.length / 90), 10)}
        spellcheck="false"
        bind:value={values[key]}
        onfocus={(event) => (latest = event.currentTarget)}
        {onkeydown}></textarea>
    </label>
  {/each}
  {#if parts.length && open.length}
    <div class="row wraps">
      <span class="hint">Put in what each run is given:</span>
      {#each open as param (param.name)}
        <button class="button small" type="button" onclick={() => insert(param.name)}>
          {param.name}
        </button>
      {/each}
    </div>
  {/if}
  {#if task.error}<Callout title="It was not changed" text={task.error} />{/if}
  <div class="row">
    {#if parts.length}<button class="button primary" disabled={task.busy}>Save step</button>{/if}
    <button class="button" type="button" onclick={done}>Cancel</button>
    <span class="grow"></span>
    <IconButton
      icon={ArrowUp}
      label="Move up"
      title="Move up"
      onclick={() => make({ type: 'move_up' })}
    />
    <IconButton
      icon={ArrowDown}
      label="Move down"
      title="Move down"
      onclick={() => make({ type: 'move_down' })}
    />
    <DeleteButton what="step {number}" onconfirm={() => make({ type: 'remove' })} />
  </div>
</form>

<style>
  form {
    gap: 10px;
    padding-block: 8px 4px;
  }

  textarea {
    min-height: 0;
    resize: vertical;
  }

  .wraps {
    flex-wrap: wrap;
  }
</style>
