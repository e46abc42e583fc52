<script lang="ts">
  import { Check, Pencil, TriangleAlert } from 'lucide';
  import type { RoutineInfo, StepInfo } from '../lib/protocol';
  import Icon from '../parts/Icon.svelte';
  import IconButton from '../parts/IconButton.svelte';
  import Sentence from './Sentence.svelte';
  import StepForm from './StepForm.svelte';

  interface Props {
    steps: StepInfo[];
    current?: string | null;
    /** With it the steps can be changed. */
    routine?: RoutineInfo;
  }

  let { steps, current, routine }: Props = $props();
  let editing = $state<string>();
  let list = $state<HTMLElement>();

  function done() {
    list?.querySelector<HTMLElement>(`[aria-label="Change step ${editing}"]`)?.focus();
    editing = undefined;
  }
</script>

<ol class="panel divided" aria-label="Steps" bind:this={list}>
  {#each steps as step (step.number)}
    {const { number, words, check, note, by_model } = $derived(step)}
    <li aria-current={number === current && 'step'} style:--depth={number.split('.').length - 1}>
      <span class="number">{number}</span>
      <div class="grow">
        <p><Sentence {words} /></p>
        {#if check}<p class="hint aside">
            <Icon of={Check} size={12} /><span>Checks that <Sentence words={check} /></span>
          </p>{/if}
        {#if note}<p class="warn aside">
            <Icon of={TriangleAlert} size={12} /><span>{note}</span>
          </p>{/if}
        {#if routine && editing === number}<StepForm {routine} {step} {done} />{/if}
      </div>
      {#if by_model}<span class="badge">Uses the model</span>{/if}
      {#if routine}
        <IconButton
          icon={Pencil}
          small
          label="Change step {number}"
          title="Change this step"
          onclick={() => (editing = editing === number ? undefined : number)}
        />
      {/if}
    </li>
  {/each}
</ol>

<style>
  ol {
    flex: none;
    margin: 0;
    padding: 0;
    list-style: none;
  }

  li {
    display: flex;
    align-items: baseline;
    gap: 10px;
    padding: 7px 12px;
    padding-inline-start: calc(12px + var(--depth) * 26px);
    overflow-wrap: anywhere;
  }

  [aria-current='step'] {
    background: var(--accent-wash);
  }

  .number {
    flex: none;
    min-width: 16px;
    color: var(--ink-faint);
    font-variant-numeric: tabular-nums;
  }

  .aside {
    display: flex;
    align-items: baseline;
    gap: 5px;
    font-size: var(--text-sm);

    & :global(svg) {
      translate: 0 2px;
    }
  }
</style>
