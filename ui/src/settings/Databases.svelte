<script lang="ts">
  import { Database } from 'lucide';
  import { onMount } from 'svelte';
  import { dispatch } from '../lib/bridge';
  import { visible } from '../lib/words';
  import Blank from '../parts/Blank.svelte';
  import Callout from '../parts/Callout.svelte';
  import DeleteButton from '../parts/DeleteButton.svelte';
  import Field from '../parts/Field.svelte';
  import Intro from '../parts/Intro.svelte';
  import Loaded from '../parts/Loaded.svelte';
  import { Remote, Task } from '../state/remote.svelte';

  const PASSWORDS: Record<string, string> = {
    keychain: 'Password in the keychain',
    environment: 'Password in the environment',
    none: 'No password',
  };
  const databases = new Remote(() => dispatch('ListDatabases', {}));
  const task = new Task();
  const blank = () => ({ name: '', url: '', password: '' });
  let form = $state(blank());
  let first = $state<HTMLElement>();

  onMount(() => void databases.load());

  async function add() {
    databases.set(await dispatch('AddDatabase', { ...form, name: form.name.trim() }));
    form = blank();
  }

  async function remove(name: string) {
    databases.set(await dispatch('RemoveDatabase', { name }));
    first?.focus();
  }
</script>

<svelte:window onfocus={databases.load} />

<Intro title="Databases">
  Servers that Deskhand can query by name. SQLite, CSV and spreadsheet files need no entry.
</Intro>
<Loaded remote={databases} what="the connections">
  {#snippet children(list)}
    <ul class="panel divided" aria-label="Connections">
      {#each list as { name, server, password } (name)}
        <li class="row entry">
          <div class="grow">
            <strong>{visible(name)}</strong>
            <p class="hint">{visible(server)} · {PASSWORDS[password]}</p>
          </div>
          <DeleteButton what={name} verb="Remove" onconfirm={() => task.run(() => remove(name))} />
        </li>
      {:else}
        <li>
          <Blank
            icon={Database}
            title="No connections yet"
            text="Add a PostgreSQL, MySQL or MariaDB server below."
          />
        </li>
      {/each}
    </ul>
  {/snippet}
</Loaded>
<form class="panel" aria-label="New connection" onsubmit={task.submit(add)}>
  <label class="labelled">
    Name
    <input class="field" placeholder="shop" bind:this={first} bind:value={form.name} />
  </label>
  <label class="labelled address">
    Address
    <input
      class="field"
      placeholder="postgres://clerk@db.example.com/shop"
      spellcheck="false"
      bind:value={form.url}
    />
  </label>
  <Field
    label="Password"
    type="password"
    placeholder="Kept in the system keychain"
    autocomplete="off"
    bind:value={form.password}
  />
  <button
    class="button primary large"
    disabled={task.busy || !form.name.trim() || !form.url.trim()}
  >
    Add connection
  </button>
</form>
{#if task.error}<Callout title="That did not work" text={task.error} />{/if}

<style>
  form {
    display: flex;
    flex-wrap: wrap;
    align-items: end;
    gap: 12px;
    padding: 14px;
  }

  .address {
    flex: 3 1 320px;
  }
</style>
