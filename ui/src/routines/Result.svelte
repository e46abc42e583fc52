<!-- What a run that has ended did, and the files to undo. -->
<script lang="ts">
  import { onMount, untrack } from 'svelte';
  import Changes from '../chat/Changes.svelte';
  import type { RunInfo } from '../lib/protocol';
  import { visible } from '../lib/words';
  import Capped from '../parts/Capped.svelte';
  import Loaded from '../parts/Loaded.svelte';
  import { useApp } from '../state/app.svelte';
  import { Conversation } from '../state/conversation.svelte';

  let { run }: { run: RunInfo } = $props();
  const app = useApp();
  const conversation = untrack(() => new Conversation(run.chat, app.chats));

  onMount(conversation.changes.load);
</script>

{#if run.did.length}
  <div>
    <Capped items={run.did} noun="change" first={6}>
      {#snippet children(shown)}
        <ul aria-label="What it did">
          {#each shown as words, at (at)}<li dir="auto">{visible(words)}</li>{/each}
        </ul>
      {/snippet}
    </Capped>
  </div>
{/if}
<Loaded remote={conversation.changes} what="the changed files">
  {#snippet children(turns)}
    {#each turns.filter(({ turn }) => turn === run.turn) as changes (changes.turn)}
      <Changes {conversation} {changes} what="this run" />
    {:else}
      {#if run.did.length}<p class="hint">It changed no files, so there is nothing to undo.</p>{/if}
    {/each}
  {/snippet}
</Loaded>

<style>
  ul {
    margin: 0;
    padding-inline-start: 18px;
    list-style: disc;
  }
</style>
