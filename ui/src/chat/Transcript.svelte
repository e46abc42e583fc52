<script lang="ts">
  import { ArrowDown } from 'lucide';
  import { flushSync, untrack } from 'svelte';
  import { Follow } from '../lib/follow.svelte';
  import Callout from '../parts/Callout.svelte';
  import Icon from '../parts/Icon.svelte';
  import type { Conversation } from '../state/conversation.svelte';
  import { Task } from '../state/remote.svelte';
  import TurnView from './TurnView.svelte';

  let { conversation }: { conversation: Conversation } = $props();

  /** More is read once the user is this near, in pixels, to an edge of what is drawn. */
  const NEAR = 800;
  const follow = new Follow();
  const reading = new Task();
  let scroller = $state<HTMLElement>();
  let marked = $state<number>();
  const latest = $derived(conversation.turns.at(-1)?.number);
  const branched = $derived(latest !== undefined && conversation.versions.has(latest));

  $effect(() => {
    void latest;
    untrack(() => follow.following && !conversation.gap && conversation.toEnd());
  });

  // A new version of a turn is watched as a new message is.
  $effect(() => {
    if (branched && untrack(() => !conversation.turns.at(-1)?.ending)) untrack(toEnd);
  });

  $effect(() => {
    const { target } = conversation;
    const turn = scroller?.querySelector<HTMLElement>(`[data-turn="${target?.turn}"]`);
    if (!target || !turn) return;
    conversation.target = undefined;
    marked = target.marked ? target.turn : undefined;
    follow.leaveFor(turn.offsetTop - 24);
    if (!target.marked)
      turn.querySelector<HTMLElement>('[data-versions]')?.focus({ preventScroll: true });
  });

  export function toEnd() {
    marked = undefined;
    conversation.toEnd();
    follow.toEnd();
  }

  /** WebKit does not keep the scroll position when what lies above it changes. */
  function holdingStill(change: () => void) {
    const turns = [...(scroller?.querySelectorAll<HTMLElement>('[data-turn]') ?? [])];
    const top = scroller?.scrollTop ?? 0;
    const anchor = turns.findLast((turn) => turn.offsetTop <= top) ?? turns[0];
    const offset = top - (anchor?.offsetTop ?? 0);
    flushSync(change);
    if (anchor?.isConnected) follow.leaveFor(anchor.offsetTop + offset);
  }

  const more = (side: 'earlier' | 'later') =>
    reading.run(async () => holdingStill(await conversation.more(side)));

  function onscroll() {
    if (!scroller || reading.error) return;
    const { scrollTop, scrollHeight, clientHeight } = scroller;
    const below = scrollHeight - scrollTop - clientHeight;
    if (conversation.gap && below < NEAR) void more('later');
    else if (conversation.earlier && scrollTop < NEAR && below > 2) void more('earlier');
  }
</script>

{#snippet edge(side: 'earlier' | 'later')}
  {#if reading.error}
    <Callout title="Could not read on" text={reading.error} retry={() => more(side)} />
  {:else}
    <button class="button quiet edge" onclick={() => more(side)}>Show {side} messages</button>
  {/if}
{/snippet}

<div class="transcript">
  <!-- svelte-ignore a11y_no_noninteractive_tabindex -->
  <div
    class="scroller"
    role="region"
    aria-label="Conversation"
    tabindex="0"
    bind:this={scroller}
    {@attach follow.attach}
    {onscroll}
  >
    <div class="column">
      {#if conversation.earlier}{@render edge('earlier')}{/if}
      {#each conversation.shown as turn (turn.number)}
        <TurnView
          {conversation}
          {turn}
          last={turn.number === latest}
          marked={turn.number === marked}
        />
      {/each}
      {#if conversation.gap}{@render edge('later')}{/if}
      {#if conversation.changes.error}
        <Callout
          title="Could not list the changed files"
          text={conversation.changes.error}
          retry={conversation.changes.load}
        />
      {/if}
    </div>
  </div>
  {#if follow.behind || conversation.gap}
    <button
      class="button square latest"
      aria-label="Jump to latest"
      title="Jump to latest"
      onclick={toEnd}
    >
      <Icon of={ArrowDown} />
    </button>
  {/if}
</div>

<style>
  .transcript {
    position: relative;
    flex: 1;
    min-height: 0;
  }

  .transcript::after {
    content: '';
    position: absolute;
    inset: auto 10px 0 0;
    height: 10px;
    background: linear-gradient(transparent, var(--canvas));
    pointer-events: none;
  }

  .scroller {
    position: relative;
    height: 100%;
    /* As wide as the scroll bar, so that the column lines up with the composer. */
    padding-inline-start: 10px;
    overflow: hidden scroll;
    overflow-anchor: none;
    outline-offset: -2px;
  }

  .column {
    display: flex;
    flex-direction: column;
    gap: 14px;
    padding-block: 24px 12px;
  }

  .edge {
    align-self: center;
  }

  .latest {
    position: absolute;
    bottom: 8px;
    left: calc(50% - var(--control) / 2);
    border-radius: 50%;
    box-shadow: var(--shadow);
  }
</style>
