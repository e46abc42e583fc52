<!-- Before an undo: which of the files that may be the user's own are to stay as they are. -->
<script lang="ts">
  import { SvelteSet } from 'svelte/reactivity';
  import type { FileChange } from '../lib/protocol';
  import { changeInWords, counted, shortPath } from '../lib/words';
  import Capped from '../parts/Capped.svelte';
  import FormDialog from '../parts/FormDialog.svelte';
  import { useApp } from '../state/app.svelte';

  interface Props {
    files: FileChange[];
    onundo: (keep: string[]) => void;
    onclose: () => void;
  }

  let { files, onundo, onclose }: Props = $props();
  const app = useApp();
  const short = (path: string) => shortPath(path, app.home, app.info?.workspace);
  const keep = new SvelteSet<string>();
  const isInKeptFolder = (path: string) =>
    [...keep].some((folder) => path.startsWith(folder) && /[/\\]/.test(path[folder.length] ?? ''));
  const kept = $derived(files.filter(({ path }) => keep.has(path) || isInKeptFolder(path)).length);
</script>

<FormDialog
  title="Did you change any of these yourself?"
  about="They changed while a command ran, and Deskhand could not see who changed them. Tick any that should stay as they are now."
  width={520}
  action={kept ? `Keep ${counted(kept, 'file')}, undo the rest` : 'Undo all'}
  onsubmit={() => (onundo([...keep]), onclose())}
  {onclose}
>
  <div class="panel files">
    <Capped items={files} noun="file" first={100}>
      {#snippet children(shown)}
        {#each shown as file, index (index)}
          {const { path, is_folder } = $derived(file)}
          <label class="row">
            <input
              type="checkbox"
              checked={keep.has(path) || isInKeptFolder(path)}
              disabled={isInKeptFolder(path)}
              onchange={() => keep.delete(path) || keep.add(path)}
            />
            <span class="clip" title={path}>{short(path)}{is_folder ? '/' : ''}</span>
            <span class="hint clip kind">{changeInWords(file, short)}</span>
          </label>
        {/each}
      {/snippet}
    </Capped>
  </div>
</FormDialog>

<style>
  .files {
    max-height: 45vh;
    padding-block: 3px;
    overflow-y: auto;
  }

  label {
    height: 30px;
    padding-inline: 12px;
  }

  input {
    accent-color: var(--accent);
  }

  label:hover {
    background: var(--hover);
  }

  .kind {
    flex-shrink: 9999;
  }
</style>
