<!-- The quick-ask window: one question, and then its chat. -->
<script lang="ts">
  import { ArrowUp, Clipboard, SquareArrowOutUpRight, X } from 'lucide';
  import { onMount } from 'svelte';
  import ChatPage from '../chat/ChatPage.svelte';
  import Overlays from '../chat/Overlays.svelte';
  import { askShell, dispatch, onShellEvent } from '../lib/bridge';
  import { isComposing } from '../lib/keys';
  import { counted, visible } from '../lib/words';
  import Icon from '../parts/Icon.svelte';
  import IconButton from '../parts/IconButton.svelte';
  import Logo from '../parts/Logo.svelte';
  import Notices from '../parts/Notices.svelte';
  import { App, provideApp } from '../state/app.svelte';
  import { Task } from '../state/remote.svelte';
  import Keys from './Keys.svelte';

  const app = provideApp(new App());
  app.isQuick = true;
  const sending = new Task();
  let field = $state<HTMLTextAreaElement>();
  let text = $state('');
  let clipboard = $state('');
  let added = $state(false);
  let chat = $state<string>();
  const model = $derived(app.settings.value?.model);
  const problem = $derived(
    sending.error || app.settings.error || (model === null ? 'No model is set up yet.' : ''),
  );

  const close = () => askShell({ request: 'close' });
  const handOver = () => askShell({ request: 'hand_over', chat: chat ?? null });

  onShellEvent((event) => {
    if (event.event !== 'summoned' && event.event !== 'clipboard') return;
    clipboard = event.event === 'clipboard' && event.text.trim() ? event.text : '';
    if (event.event === 'clipboard') return;
    [chat, added, sending.error] = [undefined, false, ''];
    field?.select();
    void app.settings.load();
  });

  onMount(() => void app.start());

  $effect(() => field?.focus());
  $effect(() => void askShell({ request: 'viewing', chat: chat ?? null }));
  // The other pages are the main window's.
  $effect(() => {
    if (app.page === 'chat') return;
    app.show('chat');
    void handOver();
  });

  async function send() {
    if (!text.trim()) return;
    const info = await dispatch('QuickAsk', { text, clipboard: added ? clipboard : null });
    await Promise.all([app.open(info.id), askShell({ request: 'grow' })]);
    [chat, text, clipboard] = [info.id, '', ''];
  }

  function typed(event: KeyboardEvent) {
    if (event.shiftKey || isComposing(event)) return;
    if (event.key === 'Enter') void sending.run(send);
    else if (event.key === 'Tab' && clipboard && !added) added = true;
    else if (event.key === 'Backspace' && added && !text) added = false;
    else return;
    event.preventDefault();
  }

  function onkeydown(event: KeyboardEvent) {
    // A repeat may be the tail of the Escape that closed a native dialog.
    if (event.defaultPrevented || event.repeat || isComposing(event)) return;
    if (event.key === 'Escape') void (chat && app.state !== 'idle' ? app.control('Stop') : close());
    else if (event.ctrlKey || event.metaKey) {
      if (event.key === 'w') void close();
      else if (event.key === 'o') void handOver();
      else return;
      // On macOS the main window's menu would take the key too.
      event.preventDefault();
    }
  }
</script>

<!-- An answer stays while the user works elsewhere, or answers its dialog. -->
<svelte:window {onkeydown} onblur={() => !chat && !sending.busy && close()} />

<main>
  {#if chat}
    <header class="row">
      <Logo size={20} />
      <h1 class="clip grow"><bdi>{app.info?.title}</bdi></h1>
      <button class="button quiet" title="Ctrl+O" onclick={handOver}>
        <Icon of={SquareArrowOutUpRight} size={14} />Open in Deskhand
      </button>
      <IconButton icon={X} label="Close" title="Ctrl+W" onclick={close} />
    </header>
    <ChatPage />
  {:else}
    <h1 class="unseen">Quick ask</h1>
    <div class="question">
      <Logo size={26} />
      <textarea
        class="grow"
        aria-label="Quick question"
        placeholder="Ask Deskhand anything"
        dir="auto"
        bind:this={field}
        bind:value={text}
        onkeydown={typed}></textarea>
      <button
        class="button primary square"
        aria-label="Send"
        title="Send (Enter)"
        disabled={!text.trim() || sending.busy}
        onclick={() => sending.run(send)}
      >
        <Icon of={ArrowUp} size={16} />
      </button>
    </div>
    <footer class="row">
      {#if problem}
        <span class="bad clip grow" role="alert" title={problem}>{problem}</span>
        <button class="button small" onclick={handOver}>Open Deskhand</button>
      {:else}
        <span class="row grow" role="status">
          <!-- Its text shows only once it is added, as it may be a password. -->
          {#if clipboard}
            <button
              class={['button small copied', { quiet: !added }]}
              aria-pressed={added}
              onclick={() => ((added = !added), field?.focus())}
            >
              <Icon of={Clipboard} size={13} />
              {#if added}
                <bdi class="clip">{visible(clipboard.slice(0, 200).replace(/\s+/g, ' '))}</bdi>
                <Icon of={X} size={13} />
              {:else}
                <span class="clip">
                  Add the clipboard, {counted(clipboard.length, 'character')}
                </span>
                <Keys keys="Tab" />
              {/if}
            </button>
          {/if}
        </span>
        {#if model}<span class="hint clip model">To {model.provider}/{model.model}</span>{/if}
      {/if}
    </footer>
  {/if}
</main>
{#if chat}<Overlays />{/if}
<Notices />

<style>
  main {
    display: flex;
    flex-direction: column;
    height: 100%;
    border: 1px solid var(--accent-line);
  }

  header,
  footer {
    flex: none;
    height: 40px;
    padding-inline: 12px 10px;
  }

  header {
    border-bottom: 1px solid var(--line);
  }

  footer {
    border-top: 1px solid var(--line);
    background: var(--sunken);
  }

  .question {
    display: flex;
    flex: 1;
    gap: 12px;
    min-height: 0;
    padding: 14px 12px 8px 14px;
  }

  textarea {
    padding-top: 2px;
    outline: none;
    font-size: var(--text-title);
    resize: none;
  }

  .copied {
    flex: initial;
    min-width: 0;
  }

  .model {
    max-width: 40%;
  }
</style>
