<script lang="ts">
  import { ListChecks } from 'lucide';
  import Todos from '../chat/Todos.svelte';
  import Preview from '../files/Preview.svelte';
  import { rove } from '../lib/keys';
  import { tasksOf } from '../lib/transcript';
  import Blank from '../parts/Blank.svelte';
  import { useApp } from '../state/app.svelte';
  import type { Conversation } from '../state/conversation.svelte';
  import type { Tab } from '../state/panel.svelte';
  import FilesTab from './FilesTab.svelte';
  import LiveView from './LiveView.svelte';
  import ProcessesTab from './ProcessesTab.svelte';

  let { conversation, tab }: { conversation: Conversation; tab: Tab } = $props();
  const app = useApp();
  const id = $props.id();
  const NAMES: Record<Tab, string> = {
    browser: 'Browser',
    desk: 'Desk',
    preview: 'Preview',
    tasks: 'Tasks',
    files: 'Files',
    processes: 'Processes',
  };
  const chat = $derived(conversation.id);
  const previewed = $derived(app.panel.previewed(chat));
  const held = $derived(app.panel.held(chat));
  const browser = $derived(app.browsers.status(chat));
  const live = $derived(tab === 'browser' || tab === 'desk');
  const mine = $derived(live && (tab === 'desk' ? app.desks.status(chat) : browser).taken_over);
  const { todos, done } = $derived(tasksOf(conversation.turns));
  const files = $derived(conversation.changes.value?.flatMap((turn) => turn.files) ?? []);
  const counts: Partial<Record<Tab, number>> = $derived({
    tasks: todos.length - done,
    files: new Set(files.filter((file) => !file.undone).map((file) => file.path)).size,
    processes: conversation.processes.value?.filter((process) => process.running).length,
  });

  $effect(() => {
    void app.callEvents;
    void conversation.processes.load();
  });

  // Nothing tells of a process's output, or of its end.
  $effect(() => {
    if (!counts.processes) return;
    const timer = setInterval(() => document.hidden || conversation.processes.load(), 1000);
    return () => clearInterval(timer);
  });
</script>

<aside
  aria-label={tab === 'desk' ? 'Own desk' : NAMES[tab]}
  class={{ live, mine, wide: tab === 'preview' }}
>
  <div
    class="row tabs"
    role="tablist"
    aria-label="Side panel"
    tabindex="-1"
    onkeydown={(event) => rove(event, ':enabled', ['ArrowLeft', 'ArrowRight'])?.click()}
  >
    {#each app.panel.tabs(chat) as one (one)}
      <button
        id="{id}-{one}"
        class="button quiet"
        role="tab"
        aria-selected={one === tab}
        aria-controls={id}
        tabindex={one === tab ? 0 : -1}
        disabled={held && held !== one}
        onclick={() => app.panel.show(one)}
      >
        {NAMES[one]}{#if counts[one]}<span class="hint">{counts[one]}</span>{/if}
      </button>
    {/each}
  </div>
  <div {id} class="body" role="tabpanel" aria-labelledby="{id}-{tab}" tabindex="0">
    {#if tab === 'browser'}
      <LiveView {chat} of="Browser" {mine} request={browser.request} />
    {:else if tab === 'desk'}
      <LiveView {chat} of="Desk" {mine} />
    {:else if tab === 'preview' && previewed}
      {#key previewed}<Preview {conversation} path={previewed} />{/key}
    {:else if tab === 'files'}
      <FilesTab {conversation} />
    {:else if tab === 'processes'}
      <ProcessesTab {conversation} />
    {:else if todos.length}
      <div class="panel tasks">
        <p class="panel-bar">{done} of {todos.length} tasks done</p>
        <Todos {todos} />
      </div>
    {:else}
      <Blank
        icon={ListChecks}
        title="No tasks"
        text="On a longer job, Deskhand keeps its plan here."
      />
    {/if}
  </div>
</aside>

<style>
  aside {
    display: flex;
    flex: 0 0 min(360px, 42%);
    flex-direction: column;
    min-width: 0;
    min-height: 0;
    border-inline-start: 1px solid var(--line);
    background: var(--sunken);

    @media (max-width: 900px) {
      flex-basis: 40%;
      border-bottom: 1px solid var(--line);
      border-inline-start: none;
    }
  }

  aside:is(.live, .wide) {
    flex-basis: 44%;
  }

  aside.mine {
    flex-basis: 62%;
  }

  .tabs {
    flex: none;
    gap: 2px;
    padding: 8px 12px;
    overflow-x: auto;
  }

  .button[aria-selected='true'] {
    background: var(--selected);
    color: var(--ink);
  }

  .body {
    position: relative;
    display: flex;
    flex: 1;
    flex-direction: column;
    gap: 8px;
    min-height: 0;
    padding: 0 12px 12px;
    overflow-y: auto;
    outline-offset: -2px;
  }

  .body > :global(.panel) {
    flex: none;
    background: var(--canvas);
  }
</style>
