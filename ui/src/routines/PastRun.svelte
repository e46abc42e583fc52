<!-- A line of the history, which opens to why it stopped and to the files that it changed. -->
<script lang="ts">
  import { untrack } from 'svelte';
  import Changes from '../chat/Changes.svelte';
  import type { RunInfo } from '../lib/protocol';
  import Chevron from '../parts/Chevron.svelte';
  import Loaded from '../parts/Loaded.svelte';
  import { useApp } from '../state/app.svelte';
  import { Conversation } from '../state/conversation.svelte';
  import Picture from '../views/Picture.svelte';
  import Sentence from './Sentence.svelte';
  import Status from './Status.svelte';
  import { past, valuesOf } from './words';

  let { run }: { run: RunInfo } = $props();
  const app = useApp();
  const conversation = untrack(() => new Conversation(run.chat, app.chats));
  const hasEnded = $derived(run.chat !== '' && run.ended_at !== null);
  const how = $derived(run.schedule === null ? run.row && `row ${run.row}` : 'scheduled');
  let open = $state(false);

  $effect(() => {
    if (open && hasEnded) untrack(conversation.changes.load);
  });
</script>

<div>
  <button class="row entry" aria-expanded={open} onclick={() => (open = !open)}>
    <Chevron {open} />
    <span class="time">{past(run.started_at)}</span>
    <span class="hint grow clip" dir="auto">
      {[how, valuesOf(run.params)].filter(Boolean).join(' · ')}
    </span>
    <Status of={run.status} />
  </button>
  {#if open}
    <div class="stack details">
      {#if run.step && run.status !== 'done'}<p>
          <strong>Step {run.step}:</strong>
          <Sentence words={run.step_words} />
        </p>{/if}
      {#if run.text}<p class="verbatim">{run.text}</p>{/if}
      {#if run.picture}<Picture image={run.picture} label="What showed when it stopped" />{/if}
      {#if hasEnded}
        <Loaded remote={conversation.changes} what="the changed files">
          {#snippet children(turns)}
            {#each turns.filter(({ turn }) => turn === run.turn) as changes (changes.turn)}
              <Changes {conversation} {changes} what="this run" />
            {:else}
              <p class="hint">There are no changed files to undo.</p>
            {/each}
          {/snippet}
        </Loaded>
      {/if}
    </div>
  {/if}
</div>

<style>
  button {
    gap: 8px;
  }

  .time {
    flex: none;
    font-variant-numeric: tabular-nums;
  }

  .details {
    gap: 8px;
    padding: 0 14px 12px;
    overflow-wrap: anywhere;
  }
</style>
