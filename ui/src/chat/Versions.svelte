<!-- Steps through the versions of a turn. -->
<script lang="ts">
  import { ChevronLeft, ChevronRight } from 'lucide';
  import IconButton from '../parts/IconButton.svelte';
  import { useApp } from '../state/app.svelte';
  import type { Conversation } from '../state/conversation.svelte';

  let { conversation, turn }: { conversation: Conversation; turn: number } = $props();
  const app = useApp();
  const all = $derived(conversation.versions.get(turn) ?? []);
  const at = $derived(all.indexOf(turn));
</script>

{#snippet step(by: -1 | 1)}
  {const other = $derived(all[at + by])}
  <IconButton
    icon={by < 0 ? ChevronLeft : ChevronRight}
    small
    size={14}
    label={by < 0 ? 'Previous version' : 'Next version'}
    disabled={other === undefined || app.state !== 'idle'}
    onclick={() => other && conversation.showVersion(other)}
  />
{/snippet}

{#if all.length}
  <div
    class="row hint"
    role="group"
    aria-label="Version {at + 1} of {all.length}"
    tabindex="-1"
    data-versions
  >
    {@render step(-1)}{at + 1} / {all.length}{@render step(1)}
  </div>
{/if}

<style>
  div {
    gap: 1px;
    border-radius: var(--radius-sm);
    font-size: var(--text-xs);
    font-variant-numeric: tabular-nums;
  }
</style>
