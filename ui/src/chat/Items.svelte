<script lang="ts">
  import { ListChecks } from 'lucide';
  import { SvelteSet } from 'svelte/reactivity';
  import { folded, isBookkeeping, summaryOf, type Row } from '../lib/folding';
  import type { Item } from '../lib/transcript';
  import { counted, visible } from '../lib/words';
  import Chevron from '../parts/Chevron.svelte';
  import Clipped from '../parts/Clipped.svelte';
  import Icon from '../parts/Icon.svelte';
  import type { LiveTurn } from '../state/live.svelte';
  import AsideLine from './AsideLine.svelte';
  import CallCard from './CallCard.svelte';
  import Note from './Note.svelte';
  import Reply from './Reply.svelte';
  import Steered from './Steered.svelte';

  interface Props {
    chat: string;
    items: Item[];
    live: LiveTurn;
    over: boolean;
    /** They are a script's or a sub-agent's, whose card is their fold. */
    inner?: boolean;
  }

  let { chat, items, live, over, inner = false }: Props = $props();
  const rows: Row[] = $derived(inner ? items.map((item) => ({ item })) : folded(items, over));
  const opened = new SvelteSet<string>();
</script>

<!-- One flat list, so that a card keeps its element, and the focus, when its run is folded. -->
{#each rows as { item, run } (item.key)}
  {const away = $derived(run !== undefined && !opened.has(run))}
  {#if item.kind === 'run'}
    {const open = $derived(opened.has(item.key))}
    <div data-run>
      <button
        class="row step"
        aria-expanded={open}
        onclick={() => (open ? opened.delete(item.key) : opened.add(item.key))}
      >
        <Icon of={ListChecks} />
        <Clipped text="{counted(item.calls.length, 'step')} · {visible(summaryOf(item))}" />
        <Chevron {open} />
      </button>
    </div>
  {:else if item.kind === 'call'}
    <CallCard {chat} call={item} {live} {over} away={away || isBookkeeping(item)} inRun={!!run} />
  {:else if item.kind === 'reply'}
    {#if !away}<Reply text={item.text} reasoning={item.reasoning} />{/if}
  {:else if item.kind === 'aside'}
    <AsideLine aside={item} />
  {:else if item.kind === 'steered'}
    <Steered text={item.text} />
  {:else}
    <Note text={item.text} />
  {/if}
{/each}
