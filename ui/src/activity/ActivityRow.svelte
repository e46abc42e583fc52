<script lang="ts">
  import { Undo2 } from 'lucide';
  import type { Activity } from '../lib/protocol';
  import { clock } from '../lib/time';
  import { allowedBy, visible } from '../lib/words';
  import Icon from '../parts/Icon.svelte';
  import Spinner from '../parts/Spinner.svelte';
  import StatusMark from '../parts/StatusMark.svelte';
  import { toolIcon } from '../parts/tool-icon';
  import { useApp } from '../state/app.svelte';

  let { action }: { action: Activity } = $props();
  const app = useApp();
  const routine = $derived(/^Routine (.+)/.exec(action.chat_title)?.[1]);
</script>

<li>
  <span class="hint icon" title={action.tool}>
    {#if action.status}<Icon of={action.tool ? toolIcon(action.tool) : Undo2} />{:else}<Spinner
      />{/if}
  </span>
  <div class="grow">
    <p>{visible(action.summary)} <StatusMark status={action.status ?? 'running'} /></p>
    {#if action.tool}<p class="hint">{allowedBy(action.allowed_by)}</p>{/if}
  </div>
  <div class="when hint">
    <time datetime={new Date(action.at).toISOString()}>{clock(action.at)}</time>
    {#if action.in_conversation}
      <button
        class="clip"
        aria-label="Open chat: {action.chat_title}"
        onclick={() => app.open(action.chat, action.turn)}
      >
        {action.chat_title}
      </button>
    {:else if routine}
      <button
        class="clip"
        aria-label="Open routine: {routine}"
        onclick={() => app.showRoutine(routine)}
      >
        {action.chat_title}
      </button>
    {:else}
      <span class="clip" title={visible(action.chat_title)}>Outside a chat</span>
    {/if}
  </div>
</li>

<style>
  li {
    position: relative;
    display: flex;
    gap: 10px;
    padding: 8px 12px;
    overflow-wrap: anywhere;
  }

  .icon {
    padding-top: 2px;
  }

  .when {
    display: flex;
    flex-direction: column;
    align-items: flex-end;
    max-width: 30%;
    font-variant-numeric: tabular-nums;
  }

  .when > * {
    max-width: 100%;
    white-space: nowrap;
  }

  button:hover {
    color: var(--accent);
    text-decoration: underline;
  }
</style>
