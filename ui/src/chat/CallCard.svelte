<script lang="ts">
  import { tools } from '../lib/tools.svelte';
  import { statusOf, type Call } from '../lib/transcript';
  import { counted, toolWords, visible } from '../lib/words';
  import Chevron from '../parts/Chevron.svelte';
  import Clipped from '../parts/Clipped.svelte';
  import Icon from '../parts/Icon.svelte';
  import Spinner from '../parts/Spinner.svelte';
  import StatusMark from '../parts/StatusMark.svelte';
  import { toolIcon } from '../parts/tool-icon';
  import type { LiveTurn } from '../state/live.svelte';
  import Picture from '../views/Picture.svelte';
  import CallDetails from './CallDetails.svelte';
  import Items from './Items.svelte';

  interface Props {
    chat: string;
    call: Call;
    live: LiveTurn;
    over: boolean;
    /** It is folded away, unless the user has opened it. */
    away: boolean;
    inRun: boolean;
  }

  let { chat, call, live, over, away, inRun }: Props = $props();
  const outcome = $derived(call.finished?.outcome);
  const asked = $derived(live.asked.get(call.id));
  const status = $derived(statusOf(call, { asked: asked !== undefined, over }));
  const output = $derived(status === 'running' ? live.terminal.get(call.id) : undefined);
  const progress = $derived(status === 'running' && live.progress.get(call.id));
  const said = $derived(outcome?.summary || asked || call.started?.summary || call.tool);
  const summary = $derived(visible(said === call.tool ? toolWords(said) : said));
  const reason = $derived(status === 'failed' && !outcome?.view && outcome?.text.slice(0, 300));
  const isChart = $derived(tools.get(call.tool)?.icon === 'chart');

  /** A script can make a thousand calls, so only the latest are drawn until the user asks. */
  const LATEST = 12;
  let drawn = $state(LATEST);
  const earlier = $derived(Math.max(call.inside.length - drawn, 0));

  // A command opens when it first prints, and stays so, unless the user has chosen.
  let chosen = $state<boolean>();
  let printed = $state(false);
  const open = $derived(chosen ?? printed);
  $effect.pre(() => {
    if (output) printed = true;
  });
</script>

<div data-tool={call.tool} data-status={status} hidden={away && !chosen} class={{ inRun }}>
  <button class="row step" aria-expanded={open} onclick={() => (chosen = !open)}>
    <span class="icon">
      {#if status === 'running'}<Spinner />{:else}<Icon of={toolIcon(call.tool)} />{/if}
    </span>
    {#if open}<span class="verbatim">{summary}</span>{:else}<Clipped text={summary} />{/if}
    <StatusMark {status} />
    <Chevron {open} />
  </button>
  {#if progress}<p class="hint clip below">{progress}</p>{/if}
  {#if reason && !open}<p class="hint clip below">{reason}</p>{/if}
  {#if open}
    <div class="below"><CallDetails {chat} {call} {status} {output} /></div>
  {/if}
  {#if call.inside.length}
    <div class="inside" role="group" aria-label="Inside: {summary}">
      {#if earlier}
        <button class="hint" onclick={() => (drawn += 100)}>
          Show {counted(Math.min(earlier, 100), 'earlier step')}
        </button>
      {/if}
      <Items
        {chat}
        inner
        items={call.inside.slice(earlier)}
        {live}
        over={over || outcome !== undefined}
      />
    </div>
  {:else if outcome?.images.length}
    <div class="below pictures">
      {#each outcome.images as image, index (index)}<Picture
          {image}
          label={summary}
          large={isChart}
        />{/each}
    </div>
  {/if}
</div>

<style>
  .inRun {
    margin-inline-start: 23px;
  }

  .icon {
    color: var(--ink-faint);
  }

  [data-status='waiting'] .icon {
    color: var(--warn);
  }

  .below {
    margin-block: 2px 8px;
    margin-inline-start: 23px;
  }

  p.below {
    margin-block: -3px 4px;
  }

  .inside {
    --text-body: var(--text-ui);
    display: flex;
    flex-direction: column;
    margin-block: 0 6px;
    margin-inline-start: 7px;
    padding-inline-start: 15px;
    border-inline-start: 1px solid var(--line-strong);
    color: var(--ink-soft);
  }

  .inside > button {
    align-self: start;
    padding-block: 4px;
  }

  .inside > :global(:not([data-tool], button)) {
    margin-block: 3px;
  }

  .pictures {
    display: flex;
    flex-wrap: wrap;
    align-items: flex-start;
    gap: 8px;
  }
</style>
