<script lang="ts">
  import { SquareTerminal } from 'lucide';
  import { chatActions } from '../chat/actions';
  import type { ChatInfo } from '../lib/protocol';
  import { STATES } from '../lib/words';
  import Icon from '../parts/Icon.svelte';
  import MenuButton from '../parts/MenuButton.svelte';
  import Spinner from '../parts/Spinner.svelte';
  import { useApp } from '../state/app.svelte';
  import { attempt } from '../state/notices.svelte';

  let { chat, tabindex, onfocus }: { chat: ChatInfo; tabindex: number; onfocus: () => void } =
    $props();
  const app = useApp();
  const current = $derived(app.page === 'chat' && chat.id === app.current?.id);
  let menu = $state<MenuButton>();

  function onkeydown(event: KeyboardEvent & { currentTarget: HTMLElement }) {
    const { key, repeat, currentTarget: row } = event;
    // WebKit aims this key's context menu at the row's corner, which is rounded away.
    if (key === 'ContextMenu') menu?.open(event);
    if (key === 'F2') app.renaming = chat;
    if (key !== 'Delete' || repeat) return;
    const rows = [...(row.closest('[role=group]')?.querySelectorAll<HTMLElement>('.open') ?? [])];
    (rows[rows.indexOf(row) + 1] ?? rows[rows.indexOf(row) - 1])?.focus();
    void attempt(app.delete(chat));
  }
</script>

<li class={{ current }}>
  <button
    class="row grow open"
    aria-current={current && 'page'}
    title={chat.title}
    {tabindex}
    onclick={() => app.open(chat.id)}
    oncontextmenu={(event) => menu?.open(event)}
    {onfocus}
    {onkeydown}
  >
    <bdi class="clip grow">{chat.title}</bdi>
    {#if chat.state === 'waiting'}
      <span class="badge warn">Waiting</span>
    {:else if chat.state === 'paused'}
      <span class="badge">{STATES.paused}</span>
    {:else if chat.state !== 'idle'}
      {#if chat.state === 'elsewhere'}<Icon of={SquareTerminal} size={13} />{/if}
      <Spinner /><span class="unseen">{STATES[chat.state]}</span>
    {/if}
  </button>
  <div class="more">
    <MenuButton
      label="Actions for {chat.title}"
      {tabindex}
      items={() => chatActions(app, chat)}
      bind:this={menu}
    />
  </div>
</li>

<style>
  li {
    position: relative;
    display: flex;
    margin-bottom: 1px;
    border-radius: var(--radius-sm);
    color: var(--ink-soft);
  }

  li:hover {
    background: var(--hover);
  }

  li.current {
    background: var(--selected);
    color: var(--ink);
  }

  .open {
    height: 30px;
    padding-inline: 9px;
    border-radius: inherit;
  }

  .clip {
    text-align: left;
  }

  .more {
    position: absolute;
    inset: 1px 1px auto auto;
  }

  li:is(:hover, :focus-within, :has(:global([aria-expanded='true']))) .open {
    padding-inline-end: 32px;
  }

  li:not(:hover, :focus-within) .more > :global([aria-expanded='false']) {
    opacity: 0;
  }
</style>
