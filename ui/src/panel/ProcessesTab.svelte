<script lang="ts">
  import { SquareTerminal } from 'lucide';
  import { dispatch } from '../lib/bridge';
  import { visible } from '../lib/words';
  import Blank from '../parts/Blank.svelte';
  import Loaded from '../parts/Loaded.svelte';
  import type { Conversation } from '../state/conversation.svelte';
  import { attempt } from '../state/notices.svelte';
  import TerminalView from '../views/TerminalView.svelte';

  let { conversation }: { conversation: Conversation } = $props();

  async function end(id: string) {
    await attempt(dispatch('EndProcess', { chat: conversation.id, id }));
    await conversation.processes.load();
  }
</script>

<Loaded remote={conversation.processes} what="the processes">
  {#snippet children(processes)}
    {#each processes.toReversed() as { id, name, command, running, status, output } (id)}
      {const label = $derived(visible(name ?? command))}
      <div class="panel divided" role="group" aria-label={label}>
        <div class="row head">
          <strong class="clip grow" title={visible(command)}>{label}</strong>
          <span class={['badge', running && 'good']}>{status}</span>
          {#if running}
            <button class="button small" aria-label="End {label}" onclick={() => end(id)}>
              End
            </button>
          {/if}
        </div>
        <TerminalView {output} />
      </div>
    {:else}
      <Blank
        icon={SquareTerminal}
        title="Nothing is running"
        text="Servers and other commands that this chat starts in the background show here."
      />
    {/each}
  {/snippet}
</Loaded>

<style>
  .panel {
    --view-height: 180px;
  }

  .head {
    min-height: 38px;
    padding: 7px 7px 7px 12px;
  }
</style>
