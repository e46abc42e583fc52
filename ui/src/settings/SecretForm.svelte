<!-- A secret goes into the keychain, and never comes back to the page. -->
<script lang="ts">
  import { dispatch } from '../lib/bridge';
  import Callout from '../parts/Callout.svelte';
  import Field from '../parts/Field.svelte';
  import { Task } from '../state/remote.svelte';

  /** Without a `name`, the user types one. */
  let { name: fixed, label }: { name?: string; label: string } = $props();
  const task = new Task();
  let typed = $state('');
  let secret = $state('');
  const name = $derived(fixed ?? typed.trim());

  async function save() {
    await dispatch('SaveSecret', { name, secret: secret.trim() });
    secret = '';
  }

  async function forget() {
    await dispatch('ForgetSecret', { name });
    secret = '';
  }
</script>

<form class="panel" onsubmit={task.submit(save, 'It is in the keychain.')}>
  <div class="row">
    {#if !fixed}
      <Field label="Name" autocomplete="off" spellcheck="false" bind:value={typed} />
    {/if}
    <Field {label} type="password" autocomplete="off" bind:value={secret} />
    <button class="button large" disabled={task.busy || !name || !secret.trim()}>Save</button>
    <button
      class="button large quiet"
      type="button"
      disabled={task.busy || !name}
      onclick={() => task.run(forget, 'It is forgotten.')}
    >
      Forget
    </button>
  </div>
  <p class="hint" role="status">
    {task.done || 'It is kept in the system keychain, and never shown.'}
  </p>
  {#if task.error}<Callout title="That did not work" text={task.error} />{/if}
</form>

<style>
  form {
    display: grid;
    gap: 6px;
    padding: 10px 12px 10px 14px;
  }

  .row {
    flex-wrap: wrap;
    align-items: end;
  }
</style>
