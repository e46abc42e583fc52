<script lang="ts">
  import { untrack } from 'svelte';
  import { dispatch } from '../lib/bridge';
  import type { RoutineInfo } from '../lib/protocol';
  import { shortPath } from '../lib/words';
  import Callout from '../parts/Callout.svelte';
  import { useApp } from '../state/app.svelte';
  import { Task } from '../state/remote.svelte';

  let { routine, done }: { routine: RoutineInfo; done: () => void } = $props();
  const app = useApp();
  const task = new Task();
  const was = untrack(() => routine.text);
  let text = $state(was);

  const save = () => dispatch('EditRoutine', { name: routine.name, text, was }).then(done);

  /** Escape leaves the page, which would lose the edit. */
  function onkeydown(event: KeyboardEvent) {
    if (event.key === 'Escape' && text !== was) event.preventDefault();
  }
</script>

<form class="stack" onsubmit={task.submit(save)}>
  <textarea
    class="field code"
    aria-label="The routine's file"
    rows="22"
    spellcheck="false"
    bind:value={text}
    {onkeydown}
    {@attach (field) => field.focus({ preventScroll: true })}></textarea>
  {#if task.error}<Callout title="It was not saved" text={task.error} />{/if}
  <div class="row">
    <span class="hint grow clip" title={routine.file}>{shortPath(routine.file, app.home)}</span>
    <button class="button" type="button" onclick={done}>Cancel</button>
    <button class="button primary" disabled={task.busy}>Save</button>
  </div>
</form>
