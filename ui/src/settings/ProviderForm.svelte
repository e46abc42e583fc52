<script lang="ts">
  import { onMount } from 'svelte';
  import { dispatch } from '../lib/bridge';
  import type { ModelChoice, ProviderInfo } from '../lib/protocol';
  import { counted } from '../lib/words';
  import Callout from '../parts/Callout.svelte';
  import Spinner from '../parts/Spinner.svelte';
  import { useApp } from '../state/app.svelte';
  import { Task } from '../state/remote.svelte';
  import ModelList from './ModelList.svelte';

  let { provider, chosen }: { provider: ProviderInfo; chosen: ModelChoice | null } = $props();
  const app = useApp();
  const id = $props.id();
  const connecting = new Task();
  const changing = new Task();
  const savedAddress = $derived(provider.base_url);
  let address = $derived(savedAddress);
  let key = $state('');
  let models = $state.raw<string[]>();
  const inUse = $derived(chosen?.provider === provider.id ? chosen.model : undefined);

  const SERVERS = {
    'llama.cpp': 'http://127.0.0.1:8080/v1',
    'LM Studio': 'http://127.0.0.1:1234/v1',
    vLLM: 'http://127.0.0.1:8000/v1',
  };

  const keyPlace = $derived.by(() => {
    const variable = provider.key_variable;
    if (provider.key === 'keychain') return 'A key is kept in the system keychain.';
    if (provider.key === 'environment')
      return `Using the key in ${variable}. One entered here goes to the system keychain.`;
    return `Kept in the system keychain${variable && `, or else read from ${variable}`}.`;
  });

  // Only the provider in use is contacted unasked.
  onMount(() => {
    if (inUse) void connecting.run(list);
  });

  async function list() {
    models = await dispatch('ListModels', { provider: provider.id });
  }

  async function save() {
    if (address.trim() === provider.base_url && !key.trim()) return;
    const fields = { provider: provider.id, base_url: address.trim(), key: key.trim() || null };
    app.settings.set(await dispatch('SaveProvider', fields));
    address = provider.base_url;
    key = '';
  }

  async function connect() {
    models = undefined;
    await save();
    const found = await dispatch('ListModels', { provider: provider.id });
    models = found;
    if (!chosen && found.length === 1 && found[0]) await choose(found[0]);
  }

  async function choose(model: string) {
    await save();
    app.settings.set(await dispatch('ChooseModel', { model: { provider: provider.id, model } }));
  }

  async function forget() {
    app.settings.set(await dispatch('ForgetKey', { provider: provider.id }));
    models = undefined;
  }
</script>

<form class="panel stack" onsubmit={connecting.submit(connect)}>
  <div class="setting">
    <label for="{id}-address">Address</label>
    <input
      class="field"
      id="{id}-address"
      spellcheck="false"
      autocomplete="off"
      placeholder={savedAddress}
      bind:value={address}
    />
    {#if provider.id === 'compatible'}
      <div class="row servers hint">
        Fill in for
        {#each Object.entries(SERVERS) as [name, url] (name)}
          <button class="button small" type="button" onclick={() => (address = url)}>{name}</button>
        {/each}
      </div>
    {/if}
  </div>
  <div class="setting">
    <label for="{id}-key">API key</label>
    <div class="row">
      <input
        class="field"
        id="{id}-key"
        type="password"
        autocomplete="off"
        aria-describedby="{id}-place"
        placeholder={provider.key !== 'missing'
          ? 'Leave empty to keep the key'
          : provider.needs_key
            ? 'Paste your key'
            : 'Only if the server needs one'}
        bind:value={key}
      />
      {#if provider.key === 'keychain'}
        <button class="button large" type="button" onclick={() => changing.run(forget)}>
          Forget key
        </button>
      {/if}
    </div>
    <p class="hint" id="{id}-place">{keyPlace}</p>
  </div>
  {#if connecting.error}<Callout title="Could not connect" text={connecting.error} />{/if}
  <div class="row">
    <button class={['button large', !models && 'primary']} disabled={!address.trim()}>
      Connect
    </button>
    <span class="row hint" role="status">
      {#if connecting.busy}
        <Spinner />Connecting…
      {:else if models}
        <span class="good">Connected. It offers {counted(models.length, 'model')}.</span>
      {/if}
    </span>
  </div>
</form>

{#if models || inUse || connecting.error}
  <ModelList
    models={models ?? []}
    {inUse}
    onchoose={(model) => changing.run(() => choose(model))}
  />
{/if}
{#if changing.error}<Callout title="That was not saved" text={changing.error} />{/if}

<style>
  form {
    padding: 14px;
  }

  .setting {
    display: grid;
    gap: 5px;
  }

  label {
    font-weight: 550;
  }

  .servers {
    flex-wrap: wrap;
    gap: 5px;
    margin-top: 2px;
  }
</style>
