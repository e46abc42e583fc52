<script lang="ts">
  import { Check, X } from 'lucide';
  import { counted, shortPath } from '../lib/words';
  import Callout from '../parts/Callout.svelte';
  import Capped from '../parts/Capped.svelte';
  import IconButton from '../parts/IconButton.svelte';
  import { useApp } from '../state/app.svelte';
  import type { Conversation } from '../state/conversation.svelte';

  let { conversation }: { conversation: Conversation } = $props();
  const app = useApp();
</script>

{#if conversation.reverted}
  {const { direction, report } = $derived(conversation.reverted)}
  {const kept = $derived(report.kept.length)}
  {const done = $derived(
    report.restored.length
      ? `${direction === 'Undo' ? 'Restored' : 'Redid the changes to'} ${counted(report.restored.length, 'file')}`
      : 'Nothing was changed',
  )}
  <Callout
    tone={kept ? 'warn' : 'plain'}
    icon={kept ? undefined : Check}
    title={kept
      ? `${done}. Kept ${counted(kept, 'file')} as ${kept === 1 ? 'it is' : 'they are'}:`
      : `${done}.`}
  >
    <Capped items={report.kept} noun="file" first={8}>
      {#snippet children(files)}
        {#each files as { path, reason }, index (index)}
          <p class="verbatim">
            <code>{shortPath(path, app.home, app.info?.workspace)}</code>: {reason}
          </p>
        {/each}
      {/snippet}
    </Capped>
    {#snippet actions()}
      <IconButton
        icon={X}
        size={13}
        label="Dismiss report"
        style="--control: 19px"
        onclick={() => (conversation.reverted = undefined)}
      />
    {/snippet}
  </Callout>
{/if}
