<!-- One file in the side panel. -->
<script lang="ts">
  import { EyeOff, FileText, Folder } from 'lucide';
  import { untrack } from 'svelte';
  import { dispatch } from '../lib/bridge';
  import { baseName, shortPath, visible } from '../lib/words';
  import Markdown from '../markdown/Markdown.svelte';
  import Blank from '../parts/Blank.svelte';
  import Icon from '../parts/Icon.svelte';
  import Loaded from '../parts/Loaded.svelte';
  import Modal from '../parts/Modal.svelte';
  import Scroller from '../parts/Scroller.svelte';
  import { useApp } from '../state/app.svelte';
  import type { Conversation } from '../state/conversation.svelte';
  import { Remote } from '../state/remote.svelte';
  import TableView from '../views/TableView.svelte';
  import TextView from '../views/TextView.svelte';

  let { conversation, path }: { conversation: Conversation; path: string } = $props();
  const app = useApp();
  const chat = $derived(conversation.id);
  const name = $derived(baseName(path));
  const preview = new Remote(() => dispatch('PreviewFile', { chat, path }));
  const file = $derived(preview.error ? undefined : preview.value?.file);
  let sheet = $state(0);
  let enlarged = $state.raw<{ src: string; alt: string }>();

  // A later turn or an undo may change it.
  const changes = $derived(
    JSON.stringify(
      conversation.changes.value?.flatMap(({ files }) =>
        files.filter((changed) => changed.path.startsWith(path)),
      ),
    ),
  );
  $effect(() => {
    void changes;
    untrack(preview.load);
  });
</script>

<div class="row head">
  <div class="grow">
    <h2 class="verbatim">{name}</h2>
    <p class="hint verbatim">{shortPath(path.replace(/[/\\][^/\\]*$/, ''), app.home)}</p>
  </div>
  {#if file}
    <div class="row">
      {#if file.opens}
        <button class="button primary" onclick={() => app.openFile(chat, path, false)}>Open</button>
      {/if}
      <button class="button" onclick={() => app.openFile(chat, path, true)}>Show in folder</button>
    </div>
  {/if}
</div>
<Loaded remote={preview} what="the preview">
  {#snippet children({ content, is_part })}
    {#if content.type === 'pictures'}
      {#each content.urls as src, index (index)}
        {const alt = $derived(content.urls.length > 1 ? `Page ${index + 1} of ${name}` : name)}
        <button class="picture" title="Enlarge" onclick={() => (enlarged = { src, alt })}>
          <img {src} {alt} />
        </button>
      {/each}
    {:else if content.type === 'sheets'}
      {const shown = $derived(content.sheets[sheet] ?? content.sheets[0])}
      {#if content.sheets.length > 1}
        <div class="row sheets" role="group" aria-label="Sheets">
          {#each content.sheets as one, index (index)}
            <button
              class="button quiet small"
              aria-pressed={one === shown}
              onclick={() => (sheet = index)}
            >
              {visible(one.name)}
            </button>
          {/each}
        </div>
      {/if}
      {#if shown}
        {#key shown}
          <div class="panel cells"><TableView headers={shown.headers} rows={shown.rows} /></div>
        {/key}
      {/if}
    {:else if content.type === 'prose'}
      <div class="panel prose"><Markdown text={content.markdown} /></div>
    {:else if content.type === 'text'}
      <div class="panel"><TextView text={content.text} label={name} /></div>
    {:else if content.type === 'folder'}
      <ul class="panel divided" aria-label="In {name}">
        {#each content.names as entry (entry)}
          {const own = $derived(entry.replace(/\/$/, ''))}
          {const between = $derived(path.includes('/') ? '/' : '\\')}
          <li>
            <button class="row entry" onclick={() => app.showFile(chat, path + between + own)}>
              <Icon of={own === entry ? FileText : Folder} />{visible(own)}
            </button>
          </li>
        {:else}
          <li class="hint entry">It is empty.</li>
        {/each}
      </ul>
    {:else}
      <Blank icon={EyeOff} title="No preview" text={content.why} />
    {/if}
    {#if is_part}<p class="hint">The preview ends here. Open it to see whatever follows.</p>{/if}
  {/snippet}
</Loaded>
{#if enlarged}
  <Modal label={enlarged.alt} onclose={() => (enlarged = undefined)}>
    {#snippet bar()}<span class="grow clip">{name}</span>{/snippet}
    <div class="large">
      <Scroller label="Picture"><img src={enlarged?.src} alt={enlarged?.alt} /></Scroller>
    </div>
  </Modal>
{/if}

<style>
  .head {
    flex-wrap: wrap;
    gap: 6px;
  }

  .head > .grow {
    flex-basis: 120px;
  }

  .picture {
    flex: none;
    align-self: center;
    max-width: 100%;
    cursor: zoom-in;
  }

  .large {
    --view-height: calc(100vh - 72px);
  }

  img {
    display: block;
    max-width: 100%;
    border: 1px solid var(--line);
    background: white;
  }

  .sheets {
    flex-wrap: wrap;
    gap: 2px;
  }

  .button[aria-pressed='true'] {
    background: var(--selected);
    color: var(--ink);
  }

  .panel {
    --view-height: calc(100vh - 220px);
  }

  .cells :global(td) {
    max-width: 280px;
    overflow: hidden;
    text-overflow: ellipsis;
    white-space: nowrap;
  }

  .prose {
    padding: 14px 16px;
  }

  button.entry {
    gap: 8px;
  }
</style>
