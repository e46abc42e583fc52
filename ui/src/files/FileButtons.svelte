<!-- Nothing, if the file is no longer there. -->
<script lang="ts">
  import { Eye, FolderOpen } from 'lucide';
  import { baseName } from '../lib/words';
  import IconButton from '../parts/IconButton.svelte';
  import { useApp } from '../state/app.svelte';
  import { located } from './located.svelte';

  let { chat, path }: { chat: string; path: string } = $props();
  const app = useApp();
  const found = located(() => ({ chat, paths: [path] }));
</script>

{#if found.file}
  {const file = $derived(found.file)}
  {const name = $derived(baseName(file.path))}
  <div class="row">
    {#if file.opens}
      <button
        class="button quiet small"
        aria-label="Open {name}"
        onclick={() => app.openFile(chat, file.path, false)}
      >
        Open
      </button>
    {/if}
    {#if app.hasPanel}
      <IconButton
        icon={Eye}
        small
        label="Preview {name}"
        title="Preview"
        onclick={() => app.showFile(chat, file.path)}
      />
    {/if}
    <IconButton
      icon={FolderOpen}
      small
      label="Show {name} in its folder"
      title="Show in folder"
      onclick={() => app.openFile(chat, file.path, true)}
    />
  </div>
{/if}

<style>
  div {
    flex: none;
    gap: 0;
  }
</style>
