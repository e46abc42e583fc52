<script lang="ts">
  import { ChevronRight, Repeat } from 'lucide';
  import { onMount } from 'svelte';
  import Blank from '../parts/Blank.svelte';
  import Icon from '../parts/Icon.svelte';
  import Intro from '../parts/Intro.svelte';
  import Loaded from '../parts/Loaded.svelte';
  import { useApp } from '../state/app.svelte';
  import RoutineView from './RoutineView.svelte';
  import Schedules from './Schedules.svelte';
  import Status from './Status.svelte';
  import { past } from './words';

  const { routines } = useApp();
  const chosen = $derived(routines.list.value?.find(({ name }) => name === routines.chosen));
  let page = $state<HTMLElement>();

  onMount(routines.load);
  $effect(() => {
    void routines.chosen;
    page?.focus();
  });
</script>

<svelte:window onfocus={routines.load} />

<div class="page" role="region" aria-label="Routines" tabindex="-1" bind:this={page}>
  <div class="column stack">
    {#if chosen}
      {#key chosen.name}<RoutineView routine={chosen} />{/key}
    {:else}
      <Intro title="Your routines">
        Jobs that you did once in a chat. They run again by themselves, and stop when something is
        not as it was.
      </Intro>
      <Loaded remote={routines.list} what="the routines">
        {#snippet children(list)}
          <ul class="panel divided" aria-label="Your routines">
            {#each list as { name, about, problem, unsettled, last_run } (name)}
              <li>
                <button class="row entry" onclick={() => (routines.chosen = name)}>
                  <span class="grow words">
                    <strong class="clip">{name}</strong>
                    <span class="hint clip" dir="auto">{about}</span>
                  </span>
                  {#if problem}
                    <span class="badge bad">Has a mistake</span>
                  {:else if unsettled.length}
                    <span class="badge warn">Needs your word</span>
                  {:else if last_run}
                    <span class="hint">{past(last_run.started_at)}</span>
                    <Status of={last_run.status} />
                  {/if}
                  <Icon of={ChevronRight} size={14} />
                </button>
              </li>
            {:else}
              <li>
                <Blank
                  icon={Repeat}
                  title="No routines yet"
                  text="Do a job in a chat, then choose “Save as routine” in that chat’s menu."
                />
              </li>
            {/each}
          </ul>
        {/snippet}
      </Loaded>
      <Schedules />
    {/if}
  </div>
</div>

<style>
  .column :global(.section) {
    margin-block: 12px -4px;
  }

  button {
    gap: 10px;
  }

  .words {
    display: grid;
  }
</style>
