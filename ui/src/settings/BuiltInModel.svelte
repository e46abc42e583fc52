<script lang="ts">
  import { dispatch } from '../lib/bridge';
  import type { LocalModel } from '../lib/protocol';
  import { counted, size } from '../lib/words';
  import Callout from '../parts/Callout.svelte';
  import { useApp } from '../state/app.svelte';
  import { attempt } from '../state/notices.svelte';

  interface Props {
    model: LocalModel;
    inUse: boolean;
    /** There is no model yet, so the recommended one is the screen's main action. */
    offered: boolean;
  }

  let { model, inUse, offered }: Props = $props();
  const { builtIn } = useApp();
  const { name, title, file, bytes, memory } = $derived(model);
  const working = $derived(builtIn.awaited.has(name) || file.state === 'checking');
  let removing = $state(false);

  const action = $derived.by(() => {
    if (file.state === 'downloading') return 'Pause';
    if (file.state === 'ready') return inUse ? undefined : 'Use';
    return file.state === 'paused' ? 'Resume' : 'Download';
  });

  const facts = $derived.by(() => {
    if (file.state === 'checking') return 'Verifying the checksum…';
    if ('done' in file) {
      const done = size(file.done) + (bytes ? ` of ${size(bytes)}` : '');
      if (file.state === 'paused') return `Paused at ${done}`;
      return done + (file.seconds_left === null ? '' : ` · ${left(file.seconds_left)} left`);
    }
    const download = `${size(bytes ?? 0)} ${file.state === 'ready' ? 'on disk' : 'download'}`;
    return download + (memory ? ` · needs ${size(memory)} of memory` : '');
  });

  function left(seconds: number): string {
    return seconds < 60 ? 'under a minute' : counted(Math.round(seconds / 60), 'minute');
  }

  function act() {
    if (action === 'Pause') void attempt(dispatch('PauseDownload', { name }));
    else if (!working) void builtIn.use(name);
  }

  async function remove() {
    if (removing) await attempt(builtIn.remove(name));
    removing = !removing;
  }
</script>

<div class="model" role="group" aria-label={title}>
  <div class="row">
    <strong class="clip">{title}</strong>
    {#if inUse}
      <span class="badge good">In use</span>
    {:else if !model.fits}
      <span class="badge warn">Needs more free memory</span>
    {:else if model.recommended}
      <span class="badge">Suits this computer</span>
    {/if}
    <span class="row actions">
      {#if (file.state === 'ready' || file.state === 'paused') && !working}
        <button
          class={['button', removing ? 'danger' : 'quiet']}
          onclick={remove}
          onblur={() => (removing = false)}
        >
          {removing ? 'Delete the file' : 'Remove'}
        </button>
      {/if}
      {#if action}
        <!-- One button for every step, so that the focus stays on it. -->
        <button
          class={['button', { primary: offered && model.recommended && !working }]}
          aria-label="{action} {title}"
          aria-disabled={working && action !== 'Pause'}
          onclick={act}
        >
          {action}
        </button>
      {/if}
    </span>
  </div>
  <p>{model.about}</p>
  {#if bytes && ('done' in file || file.state === 'checking')}
    <progress
      aria-label="Download of {title}"
      max={bytes}
      value={'done' in file ? file.done : bytes}
    ></progress>
  {/if}
  <p class="hint">{facts}</p>
  {#if builtIn.failures.has(name)}
    <Callout title="The download failed" text={builtIn.failures.get(name)} />
  {/if}
</div>

<style>
  .model {
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    gap: 4px;
    padding: 9px 12px 11px;
    font-variant-numeric: tabular-nums;
  }

  .model > .row {
    flex-wrap: wrap;
    row-gap: 2px;
  }

  p:not(.hint) {
    color: var(--ink-soft);
    overflow-wrap: anywhere;
  }

  .actions {
    min-height: var(--control);
    margin-inline-start: auto;
  }

  [aria-disabled='true'] {
    opacity: 0.5;
  }

  progress {
    width: 100%;
    height: 5px;
    margin-block: 4px 1px;
  }
</style>
