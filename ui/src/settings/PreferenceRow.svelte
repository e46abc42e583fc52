<script lang="ts">
  import { Check, RotateCcw } from 'lucide';
  import { dispatch } from '../lib/bridge';
  import { isComposing } from '../lib/keys';
  import type { Preference } from '../lib/protocol';
  import { shortPath } from '../lib/words';
  import Icon from '../parts/Icon.svelte';
  import IconButton from '../parts/IconButton.svelte';
  import Select from '../parts/Select.svelte';
  import { useShell } from '../shell/shell.svelte';
  import { useApp } from '../state/app.svelte';
  import { Task } from '../state/remote.svelte';

  let { preference }: { preference: Preference } = $props();
  const id = $props.id();
  const [app, shell] = [useApp(), useShell()];
  const { key, title, about, control, value, usual } = $derived(preference);
  const saving = new Task();
  let row: HTMLElement;
  let saved = $state(false);
  /** Follows the file, but runs ahead of it while it is typed or saved. */
  let shown = $derived(value ?? '');
  const problem = $derived(saving.error || preference.problem);
  const isTyped = $derived(control.type === 'text' || control.type === 'number');

  async function save(text: string) {
    if (saving.busy) return;
    [shown, saved] = [text, false];
    await saving.run(() => shell.change(dispatch('SetPreference', { key, text: text || null })));
    saved = !saving.error;
    // What was typed stays, to be mended.
    if (saved || !isTyped) shown = value ?? '';
  }

  function reset() {
    row.querySelector<HTMLElement>('.control :is(input, select, button)')?.focus();
    void save('');
  }

  function onkeydown(event: KeyboardEvent) {
    if (isComposing(event) || shown === (value ?? '')) return;
    if (event.key === 'Enter') void save(shown);
    else if (event.key === 'Escape') [shown, saving.error] = [value ?? '', ''];
    else return;
    event.preventDefault();
  }

  /** Leaving for another window, such as its own dialog, does not end the typing. */
  function onblur() {
    if (document.hasFocus() && shown !== (value ?? '') && !saving.error) void save(shown);
  }
</script>

<li data-key={key} bind:this={row}>
  <div class="words">
    <label class="title" for={id}>{title}</label>
    {#if about}<p class="hint" id="{id}-about">{about}</p>{/if}
  </div>
  <div class="row end">
    <span class="row good" role="status">
      {#if saved && isTyped}<Icon of={Check} size={14} /><span class="unseen">Saved</span>{/if}
    </span>
    {#if value !== null && control.type !== 'switch'}
      <IconButton
        icon={RotateCcw}
        size={13}
        label="Reset: {title}"
        title="Back to: {usual}"
        onclick={reset}
      />
    {/if}
    <div class="control {control.type}">
      {#if control.type === 'switch'}
        {const on = $derived((shown || usual) === 'true')}
        <button
          role="switch"
          aria-checked={on}
          aria-label={title}
          {id}
          aria-describedby="{id}-about"
          onclick={() => save(String(!on))}
        ></button>
      {:else if control.type === 'choice'}
        {const named = $derived(control.options.some(([option]) => option === usual))}
        <Select
          label={title}
          options={named ? control.options : [['', usual], ...control.options]}
          bind:value={() => shown || (named ? usual : ''), (text) => void save(text)}
        />
      {:else if control.type === 'folder'}
        {const folder = $derived(value ? shortPath(value, app.home) : usual)}
        <button
          class="button large"
          aria-label="{title}: {folder}"
          title="Choose another folder"
          onclick={() => saving.run(() => shell.change(dispatch('PickUsualWorkspace', {})))}
        >
          <span class="clip">{folder}</span>
        </button>
      {:else}
        <input
          class="field"
          {id}
          aria-describedby={problem ? `${id}-problem` : about ? `${id}-about` : undefined}
          aria-invalid={!!problem}
          placeholder={usual}
          inputmode={control.type === 'number' ? 'decimal' : 'text'}
          autocomplete="off"
          spellcheck="false"
          bind:value={shown}
          oninput={() => ([saved, saving.error] = [false, ''])}
          {onkeydown}
          {onblur}
        />
      {/if}
    </div>
  </div>
  {#if problem}<p class="bad verbatim problem" id="{id}-problem" role="alert">{problem}</p>{/if}
</li>

<style>
  li {
    display: flex;
    flex-wrap: wrap;
    align-items: center;
    gap: 6px 14px;
    min-height: 52px;
    padding: 9px 12px 9px 14px;
  }

  .words {
    flex: 1 1 190px;
    min-width: 0;
  }

  .title {
    font-weight: 550;
  }

  .end {
    gap: 4px;
    max-width: 100%;
  }

  [role='status']:empty {
    position: absolute;
  }

  .control {
    min-width: 0;
  }

  .text {
    width: 250px;
  }

  .number {
    width: 160px;
  }

  .folder button {
    max-width: 220px;
  }

  input {
    text-overflow: ellipsis;
  }

  [aria-invalid='true'] {
    border-color: var(--bad);
  }

  .problem {
    flex-basis: 100%;
    font-size: var(--text-sm);
  }

  [role='switch'] {
    display: flex;
    width: 36px;
    padding: 3px;
    border-radius: 11px;
    outline-offset: 2px;
    background: var(--ink-faint);
  }

  [role='switch']::before {
    content: '';
    width: 15px;
    height: 15px;
    border-radius: 50%;
    background: var(--canvas);
    transition: margin 120ms;
  }

  [aria-checked='true'] {
    background: var(--accent);
  }

  [aria-checked='true']::before {
    margin-inline-start: 15px;
  }
</style>
