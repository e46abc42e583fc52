<script lang="ts">
  import { onMount } from 'svelte';
  import ChatPage from './chat/ChatPage.svelte';
  import { askShell, onShellEvent } from './lib/bridge';
  import Overlays from './chat/Overlays.svelte';
  import { later, popups } from './later/later.svelte';
  import { isComposing } from './lib/keys';
  import Notices from './parts/Notices.svelte';
  import TitleBar from './parts/TitleBar.svelte';
  import { actionFor } from './shell/actions';
  import { provideShell, Shell } from './shell/shell.svelte';
  import Shortcuts from './shell/Shortcuts.svelte';
  import Sidebar from './sidebar/Sidebar.svelte';
  import { App, provideApp } from './state/app.svelte';

  const app = provideApp(new App());
  const shell = provideShell(new Shell(app));
  const { toggleSidebar } = shell;
  const covered = $derived(shell.narrow.current && app.drawerOpen);
  const sidebarShown = $derived(shell.sidebarShown);
  const viewed = $derived((app.page === 'chat' && app.current?.id) || null);
  const titles = $derived({
    chat: app.info?.title || 'New chat',
    routines: 'Routines',
    activity: 'Activity',
    settings: 'Settings',
  });

  onShellEvent(shell.hear);
  onMount(() => void app.start().then(shell.status.load));
  // Once the start is over, and before a first message or menu needs them.
  onMount(() => void setTimeout(() => later.load().then(() => popups.load()), 1500));
  $effect(() => void askShell({ request: 'viewing', chat: viewed }));

  function escape() {
    if (covered) toggleSidebar();
    else if (app.page !== 'chat') app.show('chat');
    else if (app.state !== 'idle') void app.control('Stop');
  }

  function onkeydown(event: KeyboardEvent) {
    // A repeat may be the tail of the Escape that closed a native dialog.
    if (event.defaultPrevented || event.repeat || isComposing(event)) return;
    const action = actionFor(event);
    const inDialog = document.querySelector('dialog[open]');
    if (!action && (inDialog || event.key !== 'Escape')) return;
    event.preventDefault();
    if (!action) escape();
    else if (!inDialog || shell.overlay) shell.run(action.id);
  }

  const hasSelection = () => getSelection()?.isCollapsed === false;

  function onfocus() {
    void app.refresh();
    void shell.status.load();
    if (document.activeElement === document.body && !hasSelection()) app.focusComposer();
  }

  /** The webview's own menu is for text. Elsewhere it would offer "Back" and "Reload". */
  function oncontextmenu(event: MouseEvent) {
    const editable = event.target instanceof Element && event.target.matches('input, textarea');
    if (!editable && !hasSelection()) event.preventDefault();
  }
</script>

<svelte:window {onkeydown} {onfocus} {oncontextmenu} />

<div class="window">
  {#if covered}
    <button class="scrim" aria-label="Close sidebar" onclick={toggleSidebar}></button>
  {/if}
  {#if sidebarShown}
    <Sidebar floating={covered} />
  {/if}
  <main inert={covered}>
    <TitleBar title={titles[app.page]} {sidebarShown} {toggleSidebar} />
    {#if app.page === 'chat'}
      <ChatPage />
    {:else if app.page === 'routines'}
      {#await import('./routines/RoutinesPage.svelte') then { default: RoutinesPage }}
        <RoutinesPage />
      {/await}
    {:else if app.page === 'activity'}
      {#if later.parts}<later.parts.ActivityPage />{/if}
    {:else if later.parts}
      <later.parts.SettingsPage />
    {/if}
  </main>
  <Overlays />
  <Notices />
  {#if shell.overlay === 'palette'}
    {#if popups.parts}<popups.parts.Palette />{/if}
  {:else if shell.overlay === 'shortcuts'}
    <Shortcuts />
  {/if}
</div>

<style>
  .window {
    display: flex;
    height: 100%;
  }

  main {
    display: flex;
    flex: 1;
    flex-direction: column;
    min-width: 0;
  }

  .scrim {
    position: fixed;
    z-index: 3;
    inset: 0;
    width: 100%;
    background: var(--scrim);
  }
</style>
