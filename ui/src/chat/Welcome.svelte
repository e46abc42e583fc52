<script lang="ts">
  import { Calculator, FilePen, FileSearch, FolderInput, FolderSearch, Table } from 'lucide';
  import { onMount } from 'svelte';
  import MyFolders from '../files/MyFolders.svelte';
  import type { FolderKind } from '../lib/protocol';
  import { shortPath } from '../lib/words';
  import Icon from '../parts/Icon.svelte';
  import Greeting from '../parts/Greeting.svelte';
  import { useApp } from '../state/app.svelte';
  import { attempt } from '../state/notices.svelte';
  import { PRESETS } from './presets';

  const app = useApp();
  /** Each takes one call of a tool that every model is shown, and no network or pictures. */
  const SIMPLE = [
    { icon: FilePen, text: 'Write a packing list for a weekend trip to packing.md' },
    { icon: Calculator, text: 'Work out what 5,000 grows to in 12 years at 4%' },
    { icon: Table, text: 'Start a monthly household budget in budget.csv' },
    { icon: FolderSearch, text: 'Tell me what is in my Downloads folder' },
  ];

  const JOBS: Record<FolderKind, (folder: string) => (typeof SIMPLE)[number]> = {
    documents: (folder) => ({ icon: FileSearch, text: `Sum up the newest document in ${folder}` }),
    downloads: (folder) => ({ icon: FolderInput, text: `Sort ${folder} into folders by kind` }),
    desktop: (folder) => ({
      icon: FolderSearch,
      text: `Tell me what in ${folder} I could clear away`,
    }),
  };
  const examples = $derived.by(() => {
    const readable = app.myFolders.value?.filter((folder) => folder.readable) ?? [];
    const jobs = readable.map(({ kind, path }) => JOBS[kind](shortPath(path, app.home)));
    return [...jobs, ...SIMPLE].slice(0, SIMPLE.length);
  });

  const DECLINED = 'my-folders-declined';
  let declined = $state(localStorage.getItem(DECLINED) !== null);

  function decline() {
    localStorage.setItem(DECLINED, '');
    declined = true;
    app.focusComposer();
  }

  onMount(() => void app.myFolders.load());

  /** Words of the user's own are never sent by a click on something else. */
  function use(text: string) {
    const own = app.draft.trim() && app.draft;
    app.draft = own ? `${own}\n${text}` : text;
    app.focusComposer();
    if (!own) void attempt(app.send());
  }
</script>

<div class="page">
  {#if app.info && app.settings.value}
    <div class="column">
      <Greeting title="What shall we get done?" text={PRESETS[app.info.preset].about} />
      <ul aria-label="Examples">
        {#each examples as { icon, text } (text)}
          <li><button class="row" onclick={() => use(text)}><Icon of={icon} />{text}</button></li>
        {/each}
      </ul>
      {#if !declined}
        <div class="offer">
          <MyFolders onanswer={() => app.focusComposer()}>
            <button class="button quiet" onclick={decline}>No, thanks</button>
          </MyFolders>
        </div>
      {/if}
    </div>
  {/if}
</div>

<style>
  .page {
    display: flex;
    padding-block: 16px;
  }

  .column {
    --column: 440px;
    margin-block: auto;
  }

  ul {
    display: grid;
    gap: 6px;
    margin-top: 22px;
  }

  .offer:not(:empty) {
    margin-top: 14px;
  }

  li button {
    gap: 10px;
    width: 100%;
    padding: 8px 12px;
    border: 1px solid var(--line);
    border-radius: var(--radius);
    color: var(--ink-soft);
  }

  li button:hover {
    background: var(--hover);
    color: var(--ink);
  }
</style>
