<!-- Before an undo: which of the files that may be the user's own are to stay as they are. -->
<script lang="ts">
  import { SvelteSet } from 'svelte/reactivity';
  import type { FileChange } from '../lib/protocol';
  import { changeInWords, counted, shortPath } from '../lib/words';
  import Capped from '../parts/Capped.svelte';
  import Modal from '../parts/Modal.svelte';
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

<Modal label="Did you change any of these yourself?" {onclose}>
  {#snippet children(close)}
    <form
      onsubmit={(event) => {
        event.preventDefault();
        onundo([...keep]);
        close();
      }}
    >
      <h2>Did you change any of these yourself?</h2>
      <p class="hint">
        They changed while a command ran, and Deskhand could not see who changed them. Tick any that
        should stay as they are now.
      </p>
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
      <div class="row">
        <span class="grow"></span>
        <button type="button" class="button" onclick={close}>Cancel</button>
        <button class="button primary">
          {kept ? `Keep ${counted(kept, 'file')}, undo the rest` : 'Undo all'}
        </button>
      </div>
    </form>
  {/snippet}
</Modal>

<style>
  form {
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    gap: 12px;
    width: min(520px, 100vw - 34px);
    padding: 18px;
  }

  h2 {
    font-size: 15px;
    font-weight: 600;
  }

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
