<script lang="ts">
  import { PanelLeft, SquarePen, X } from 'lucide';
  import ChatButtons from '../chat/ChatButtons.svelte';
  import { shortcut } from '../lib/words';
  import { useApp } from '../state/app.svelte';
  import IconButton from './IconButton.svelte';

  interface Props {
    title: string;
    sidebarShown: boolean;
    toggleSidebar: () => void;
  }

  let { title, sidebarShown, toggleSidebar }: Props = $props();
  const app = useApp();
  const waiting = $derived(
    app.chats.listed.find(
      ({ id, state }) => state === 'waiting' && (app.page !== 'chat' || id !== app.current?.id),
    ),
  );
</script>

<header class="row">
  <IconButton
    icon={PanelLeft}
    label="Sidebar"
    aria-expanded={sidebarShown}
    title="Sidebar ({shortcut('B')})"
    onclick={toggleSidebar}
  />
  <h1 class="clip grow"><bdi>{title}</bdi></h1>
  {#if waiting}
    <button class="badge warn" onclick={() => app.open(waiting.id)}>
      A chat is waiting for you
    </button>
  {:else if app.routines.waiting && app.page !== 'routines'}
    <button class="badge warn" onclick={() => app.showRoutine()}>
      A routine is waiting for you
    </button>
  {/if}
  {#if app.page === 'chat' && app.info}<ChatButtons info={app.info} />{/if}
  {#if app.page !== 'chat'}
    <IconButton
      icon={X}
      label="Back to chat"
      title="Back to chat (Esc)"
      onclick={() => app.show('chat')}
    />
  {:else if !sidebarShown}
    <IconButton icon={SquarePen} label="New chat" onclick={() => app.newChat()} />
  {/if}
</header>

<style>
  header {
    flex: none;
    gap: 6px;
    height: var(--bar);
    padding-inline: 10px;
    border-bottom: 1px solid var(--line);
  }

  h1 {
    font-weight: 550;
  }
</style>
