<!-- The values and choices that have no source. The routine runs once each is settled. -->
<script lang="ts">
  import { dispatch } from '../lib/bridge';
  import type { RoutineInfo, Settlement } from '../lib/protocol';
  import { visible } from '../lib/words';
  import Callout from '../parts/Callout.svelte';
  import { useApp } from '../state/app.svelte';
  import { Task } from '../state/remote.svelte';

  let { routine }: { routine: RoutineInfo } = $props();
  const app = useApp();
  const task = new Task();
  const WAYS: [Settlement, string][] = [
    ['same', 'Always the same'],
    ['ask', 'Ask me'],
    ['assistant', 'Let the assistant decide'],
  ];

  const settle = (number: number, how: Settlement) =>
    task.run(async () => {
      await dispatch('SettleRoutine', { name: routine.name, number, how, was: routine.text });
      await app.routines.load();
    });

  async function rewrite() {
    const { name, about } = routine;
    await app.newChat();
    app.draft = `${about}\n\nThen write this job as the routine “${name}”, in place of the one that has this name.`;
  }
</script>

<section class="stack" aria-label="To settle">
  <Callout
    tone="warn"
    title="It needs your word before it can run"
    text="The chat does not show where these came from, so next time they may be wrong."
  >
    {#snippet actions()}
      <button class="button" onclick={rewrite}>Rewrite it in a chat</button>
    {/snippet}
  </Callout>
  <ul class="panel divided">
    {#each routine.unsettled as { number, step, why } (`${step} ${why}`)}
      <li class="stack entry">
        <p dir="auto"><strong>Step {step}.</strong> {visible(why)}</p>
        <div class="row ways" role="group" aria-label="Settle point {number}">
          {#each WAYS as [how, words] (how)}
            <button class="button" disabled={task.busy} onclick={() => settle(number, how)}>
              {words}
            </button>
          {/each}
        </div>
      </li>
    {/each}
  </ul>
  {#if task.error}<Callout title="It was not settled" text={task.error} />{/if}
</section>

<style>
  section,
  li {
    gap: 8px;
    overflow-wrap: anywhere;
  }

  .ways {
    flex-wrap: wrap;
  }
</style>
