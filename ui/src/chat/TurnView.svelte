<script lang="ts">
  import { RefreshCw } from 'lucide';
  import { mentionsIn, provideMentions } from '../files/mentions';
  import { inBrief, inFull } from '../lib/spending';
  import type { Item, Turn } from '../lib/transcript';
  import { baseName } from '../lib/words';
  import CopyButton from '../parts/CopyButton.svelte';
  import IconButton from '../parts/IconButton.svelte';
  import { useApp } from '../state/app.svelte';
  import type { Conversation } from '../state/conversation.svelte';
  import Changes from './Changes.svelte';
  import EndingNotice from './EndingNotice.svelte';
  import Items from './Items.svelte';
  import Note from './Note.svelte';
  import ReadAloud from './ReadAloud.svelte';
  import Sources from './Sources.svelte';
  import Steered from './Steered.svelte';
  import UserMessage from './UserMessage.svelte';

  interface Props {
    conversation: Conversation;
    turn: Turn;
    last: boolean;
    /** A search has led here. */
    marked: boolean;
  }

  let { conversation, turn, last, marked }: Props = $props();
  const app = useApp();
  const live = $derived(conversation.live);
  const over = $derived(!last || turn.ending !== undefined);
  const changes = $derived(conversation.changes.value?.find((one) => one.turn === turn.number));

  const changed = $derived(conversation.changes.value?.flatMap(({ files }) => files) ?? []);
  const mentions = $derived(mentionsIn(conversation.id, turn.items, changed));
  provideMentions(() => mentions);

  const items = $derived.by((): Item[] => {
    if (over || !(live.text || live.reasoning)) return turn.items;
    const { text, reasoning } = live;
    return [...turn.items, { kind: 'reply', key: turn.nextReply, text, reasoning }];
  });

  const answer = $derived(
    turn.items
      .flatMap((item) => (item.kind === 'reply' && item.text ? [item.text] : []))
      .join('\n\n'),
  );
</script>

<div class={['turn', { marked }]} data-turn={turn.number}>
  {#if turn.message !== undefined}
    <UserMessage
      {conversation}
      turn={turn.number}
      text={turn.message}
      attachments={turn.attachments ?? []}
    />
  {/if}
  <Items chat={conversation.id} {items} {live} {over} />
  {#if !over}
    {#each live.queued as text, index (index)}<Steered {text} queued />{/each}
  {/if}
  {#if over}<Sources items={turn.items} />{/if}
  {#if over && (answer || turn.spent.input)}
    <div class={['row after', { last }]}>
      {#if answer}<CopyButton text={answer} label="Copy reply" /><ReadAloud text={answer} />{/if}
      <IconButton
        icon={RefreshCw}
        small
        label="Answer again"
        title="Answer again. This answer is kept as another version."
        disabled={app.state !== 'idle'}
        onclick={() => conversation.regenerate(turn.number)}
      />
      {#if turn.model && turn.spent.input}
        <span
          class="spent hint clip"
          title="{turn.model}: {inBrief(turn.spent)}. {inFull(turn.spent)}"
        >
          {baseName(turn.model)}
        </span>
      {/if}
    </div>
  {/if}
  {#if over && changes && (changes.files.length || changes.left_out.length)}
    <Changes {conversation} {changes} />
  {/if}
  {#if turn.ending}
    <EndingNotice ending={turn.ending} {last} />
  {/if}
  {#each turn.afterwards as text, index (index)}
    <Note {text} />
  {/each}
</div>

<style>
  .turn {
    display: flex;
    flex-direction: column;
    gap: 10px;
  }

  .marked {
    border-radius: 1px;
    background: var(--accent-wash);
    box-shadow: 0 0 0 9px var(--accent-wash);
  }

  /* A run of calls reads as one list. */
  .turn > :global(:is([data-tool], [data-run]):not([hidden]) + [data-tool]),
  .turn > :global(:is([data-tool], [data-run]):not([hidden]) + [hidden] + [data-tool]) {
    margin-top: -9px;
  }

  .after {
    gap: 0;
    min-height: 24px;
    margin: -8px -5px -4px;
    opacity: 0;
  }

  .spent {
    padding-inline: 5px;
    font-size: var(--text-xs);
  }

  .turn:hover .after,
  .after:is(.last, :focus-within),
  .after:has(:global([aria-pressed='true'])) {
    opacity: 1;
  }
</style>
