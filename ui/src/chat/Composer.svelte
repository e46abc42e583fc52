<script lang="ts">
  import { ArrowUp, Folder, Plus } from 'lucide';
  import { tick } from 'svelte';
  import DeskSwitch from '../desk/DeskSwitch.svelte';
  import { isComposing } from '../lib/keys';
  import { asksTheUser } from '../lib/tools.svelte';
  import { runningCalls } from '../lib/transcript';
  import { baseName, messageOf, shortPath } from '../lib/words';
  import Callout from '../parts/Callout.svelte';
  import Icon from '../parts/Icon.svelte';
  import MenuButton from '../parts/MenuButton.svelte';
  import { useApp } from '../state/app.svelte';
  import { attachActions } from './actions';
  import AgentMenu from './AgentMenu.svelte';
  import ModelMenu from './ModelMenu.svelte';
  import { PRESETS } from './presets';
  import RadioMenu from './RadioMenu.svelte';
  import Staged from './Staged.svelte';
  import { Suggesting, type Suggestion } from './suggesting.svelte';
  import Suggestions from './Suggestions.svelte';

  let { onsend }: { onsend: () => void } = $props();
  const app = useApp();
  const id = $props.id();
  const suggesting = new Suggesting(app);
  const busy = $derived(app.running);
  const attachments = $derived(app.current?.attachments);
  const ready = $derived.by(() => {
    if (app.state === 'elsewhere' || attachments?.pending) return false;
    return attachments?.all.length ? !busy : app.draft.trim() !== '';
  });
  const settings = $derived(app.settings.value);
  let field = $state<HTMLTextAreaElement>();
  let sending = false;
  /** Why the last message was not sent, which holds only for the chat that it was meant for. */
  let failure = $state<{ chat?: string; text: string }>();
  const placeholder = $derived.by(() => {
    if (app.current?.turns.length && !busy) return 'Reply to Deskhand';
    if (!busy) return 'Ask Deskhand to do something. @ for files, / for commands';
    const asks = runningCalls(app.current?.turns.at(-1)).some(asksTheUser);
    return asks ? 'Your answer' : 'Tell Deskhand something for its next step';
  });

  $effect(() => {
    void app.focusRequests;
    field?.focus();
  });

  $effect(() => {
    void app.current;
    suggesting.close();
  });

  /** An Enter this soon after a dialog, in ms, was meant for that or for the next one. */
  const AFTER_DIALOG = 1000;
  let dialogAt = -Infinity;
  $effect(() => {
    if (app.state === 'waiting') return () => (dialogAt = performance.now());
  });

  async function send() {
    if (sending || !ready) return;
    suggesting.close();
    const chat = app.current?.id;
    sending = true;
    failure = undefined;
    field?.focus();
    onsend();
    try {
      await app.send();
    } catch (error) {
      failure = { chat: chat ?? app.current?.id, text: messageOf(error) };
    } finally {
      sending = false;
    }
  }

  function look() {
    if (field) suggesting.look(field.value, field.selectionEnd);
  }

  /** Through the field's own editing where there is any, so that Ctrl+Z takes it back. */
  async function replace(start: number, end: number, text: string) {
    field?.focus();
    field?.setSelectionRange(start, end);
    if (document.execCommand?.(text ? 'insertText' : 'delete', false, text)) return;
    app.draft = app.draft.slice(0, start) + text + app.draft.slice(end);
    await tick();
    field?.setSelectionRange(start + text.length, start + text.length);
  }

  function choose({ insert = '', run }: Suggestion) {
    if (!suggesting.trigger) return;
    const { start, query } = suggesting.trigger;
    suggesting.close();
    void replace(start, start + 1 + query.length, insert);
    run?.();
  }

  async function enter() {
    const chosen = suggesting.trigger && (await suggesting.chosen());
    if (chosen) choose(chosen);
    else await send();
  }

  function onkeydown(event: KeyboardEvent) {
    const { key, shiftKey, repeat } = event;
    if (shiftKey || isComposing(event)) return;
    if (key === 'Enter') {
      // A repeat may be the tail of a key held down in a native dialog.
      if (!repeat && performance.now() - dialogAt > AFTER_DIALOG) void enter();
    } else if (key === 'Escape' && suggesting.trigger) suggesting.dismiss();
    else if (!suggesting.items.length) return;
    else if (key === 'Tab') void suggesting.chosen().then((item) => item && choose(item));
    else if (key === 'ArrowDown' || key === 'ArrowUp') suggesting.move(key === 'ArrowUp' ? -1 : 1);
    else return;
    event.preventDefault();
  }

  /** Text stays text, even where a spreadsheet offers a picture of its cells beside it. */
  async function onpaste(event: ClipboardEvent) {
    const text = event.clipboardData?.getData('text/plain') ?? '';
    const hasFiles = event.clipboardData?.types.includes('text/uri-list') && !/^https?:/.test(text);
    if (!attachments || (text && !hasFiles)) return;
    event.preventDefault();
    const attached = await attachments.add({ from: 'clipboard' });
    if (!attached && text && field) await replace(field.selectionStart, field.selectionEnd, text);
  }
</script>

{#if failure && failure.chat === app.current?.id}
  <Callout title="Your message was not sent" text={failure.text} retry={send} />
{/if}

{#if attachments?.problems.length}
  <Callout title="Not attached" text={attachments.problems.join('\n')}>
    {#snippet actions()}
      <button class="button" onclick={() => (attachments.problems = [])}>Dismiss</button>
    {/snippet}
  </Callout>
{/if}

<div class="composer">
  {#if suggesting.trigger}<Suggestions {id} {suggesting} {choose} />{/if}
  {#if app.current}<Staged conversation={app.current} />{/if}
  <!-- The unseen copy gives the field its height without measuring on each key. -->
  <div class="text">
    <div class="copy" aria-hidden="true" data-text={app.draft.slice(0, 4000)}></div>
    <textarea
      aria-label="Message"
      {placeholder}
      rows="1"
      dir="auto"
      bind:this={field}
      bind:value={app.draft}
      aria-autocomplete="list"
      aria-controls={suggesting.items.length ? id : undefined}
      aria-activedescendant={suggesting.items.length ? `${id}-${suggesting.active}` : undefined}
      oninput={() => {
        dialogAt = -Infinity;
        look();
      }}
      onkeyup={() => suggesting.trigger && look()}
      onclick={() => suggesting.trigger && look()}
      onblur={() => suggesting.close()}
      {onpaste}
      {onkeydown}></textarea>
  </div>
  <div class="row controls">
    {#if app.info}
      {const workspace = $derived(shortPath(app.info.workspace, app.home))}
      <MenuButton label="Attach" icon={Plus} items={() => attachActions(app)} />
      <button
        class="button quiet shrinks"
        aria-label="Workspace: {workspace}"
        title="Works in {workspace}. Click to choose another folder."
        onclick={() => app.pickWorkspace()}
      >
        <Icon of={Folder} size={14} /><span class="clip">{baseName(app.info.workspace)}</span>
      </button>
      <RadioMenu
        what="Preset"
        options={PRESETS}
        value={app.info.preset}
        onchoose={(preset) => app.setPreset(preset)}
      />
      <AgentMenu agent={app.info.agent} />
      <DeskSwitch chat={app.info.id} />
    {/if}
    <span class="grow"></span>
    {#if settings?.model}<ModelMenu {settings} inUse={settings.model} />{/if}
    {#if busy}
      <button
        class="button"
        aria-label="Stop"
        aria-keyshortcuts="Escape"
        onclick={() => app.control('Stop')}
      >
        <span class="stop"></span>Stop<kbd></kbd>
      </button>
    {/if}
    {#if !busy || ready}
      <button
        class="button primary square"
        aria-label="Send"
        title="Send (Enter). Shift+Enter starts a new line."
        disabled={!ready}
        onclick={send}
      >
        <Icon of={ArrowUp} size={16} />
      </button>
    {/if}
  </div>
</div>

<style>
  .composer {
    position: relative;
    container-type: inline-size;
    border: 1px solid var(--line-strong);
    border-radius: var(--radius-lg);
    background: var(--raised);
    box-shadow: var(--shadow);
  }

  .composer:has(textarea:focus) {
    border-color: var(--accent-line);
    box-shadow: 0 0 0 3px var(--accent-wash);
  }

  .text {
    position: relative;
  }

  .copy,
  textarea {
    padding: 12px 14px 4px;
    font-size: var(--text-body);
    line-height: 22px;
    overflow-wrap: anywhere;
    white-space: pre-wrap;
  }

  .copy {
    min-height: 46px;
    max-height: 36vh;
    overflow: hidden;
    visibility: hidden;
  }

  .copy::before {
    content: attr(data-text) ' ';
  }

  textarea {
    position: absolute;
    inset: 0;
    width: 100%;
    height: 100%;
    outline: none;
    resize: none;
  }

  textarea::placeholder {
    overflow: hidden;
    text-overflow: ellipsis;
    white-space: nowrap;
  }

  .controls {
    gap: 2px;
    height: 40px;
    padding: 4px 8px 8px 7px;
  }

  .shrinks {
    flex: initial;
    min-width: 30px;
    max-width: 200px;
  }

  .stop {
    width: 9px;
    height: 9px;
    border-radius: 2px;
    background: currentcolor;
  }

  kbd::before {
    content: 'Esc';
    color: var(--ink-faint);
    font: var(--text-xs) var(--font);
  }

  /* A word cut to one letter says less than its icon. */
  @container (max-width: 480px) {
    kbd,
    .shrinks .clip {
      display: none;
    }
  }

  /* WebKit measures a container without regard to zoom. */
  @media (max-width: 500px) {
    kbd,
    .shrinks .clip {
      display: none;
    }
  }
</style>
