<script lang="ts">
  import { X } from 'lucide';
  import IconButton from '../parts/IconButton.svelte';
  import Modal from '../parts/Modal.svelte';
  import { ACTIONS } from './actions';
  import Keys from './Keys.svelte';
  import { useShell } from './shell.svelte';

  const shell = useShell();
  const close = () => (shell.overlay = undefined);
  const shortcuts = $derived(
    [
      { title: 'Quick ask, from any app', keys: shell.status.value?.quick_key },
      { title: 'Send', keys: 'Enter' },
      { title: 'New line', keys: 'Shift+Enter' },
      { title: 'Stop, or go back to the chat', keys: 'Esc' },
      ...ACTIONS,
      { title: 'Open the menu bar', keys: 'F10' },
    ].flatMap(({ title, keys }) => (keys ? [{ title, keys }] : [])),
  );
</script>

<Modal label="Keyboard shortcuts" onclose={close}>
  <div class="sheet">
    <div class="row">
      <h2 class="heading grow">Keyboard shortcuts</h2>
      <IconButton icon={X} label="Close" onclick={close} />
    </div>
    <dl>
      {#each shortcuts as { title, keys } (title)}
        <div class="row">
          <dt class="grow">{title}</dt>
          <dd><Keys {keys} /></dd>
        </div>
      {/each}
    </dl>
  </div>
</Modal>

<style>
  .sheet {
    width: min(720px, 100vw - 48px);
    padding: 14px 20px 16px;
  }

  dl {
    margin: 8px 0 0;
    columns: 280px;
    column-gap: 36px;
  }

  dl > div {
    padding-block: 5px;
    break-inside: avoid;
  }

  dd {
    margin: 0;
  }
</style>
