<!-- The files that went into one folder. -->
<script lang="ts">
  import FileButtons from '../files/FileButtons.svelte';
  import type { FileChange } from '../lib/protocol';
  import { counted, shortPath } from '../lib/words';
  import Capped from '../parts/Capped.svelte';
  import Chevron from '../parts/Chevron.svelte';
  import Clipped from '../parts/Clipped.svelte';
  import { useApp } from '../state/app.svelte';
  import type { Conversation } from '../state/conversation.svelte';
  import ChangedFile from './ChangedFile.svelte';

  interface Props {
    conversation: Conversation;
    turn: number;
    folder: string;
    files: FileChange[];
  }

  let { conversation, turn, folder, files }: Props = $props();
  const app = useApp();
  const undone = $derived(files.every((file) => file.undone));
  let open = $state(false);
</script>

<div class="row changed">
  <button class="row grow" aria-expanded={open} onclick={() => (open = !open)}>
    <Chevron {open} />
    <Clipped text="{shortPath(folder, app.home, app.info?.workspace)}/" />
    <span class="hint clip">{counted(files.length, 'file')} moved here</span>
    {#if undone}<span class="badge">Undone</span>{/if}
  </button>
  {#key undone}<FileButtons chat={conversation.id} path={folder} />{/key}
</div>
{#if open}
  <div class="inside">
    <Capped items={files} noun="file" first={20}>
      {#snippet children(shown)}
        {#each shown as file, index (`${index} ${file.path}`)}
          <ChangedFile {conversation} {turn} {file} byName />
        {/each}
      {/snippet}
    </Capped>
  </div>
{/if}

<style>
  .inside {
    padding-inline-start: 20px;
  }
</style>
