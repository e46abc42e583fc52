<script lang="ts">
  import { KeyRound, Server } from 'lucide';
  import { onMount } from 'svelte';
  import { dispatch } from '../lib/bridge';
  import type { FoundServer, SettingsInfo } from '../lib/protocol';
  import { counted } from '../lib/words';
  import Callout from '../parts/Callout.svelte';
  import Icon from '../parts/Icon.svelte';
  import { useApp } from '../state/app.svelte';
  import { Remote, Task } from '../state/remote.svelte';
  import ModelList from './ModelList.svelte';

  /** A key's provider has no models yet: it is not contacted unasked. */
  type Offer = Omit<FoundServer, 'models'> & { about: string; models?: string[] };

  let { settings }: { settings: SettingsInfo } = $props();
  const app = useApp();
  const servers = new Remote(() => dispatch('FindServers', {}));
  const using = new Task();
  let opened = $state.raw<{ offer: Offer; models: string[] }>();

  const isSaved = ({ provider, base_url }: Offer) =>
    settings.providers.some((saved) => saved.id === provider && saved.base_url === base_url);

  const offers = $derived.by(() => {
    const running = (servers.value ?? []).map((server): Offer => {
      const models = server.models.length
        ? counted(server.models.length, 'model')
        : 'no models yet';
      return { ...server, about: `Running at ${server.base_url}, with ${models}` };
    });
    const keys = settings.providers
      .filter(({ key, needs_key }) => needs_key && key === 'environment' && !settings.model)
      .map(({ id, name, base_url, key_variable }): Offer => {
        return { provider: id, name, base_url, about: `A key is in ${key_variable}` };
      });
    const inUse = (offer: Offer) => offer.provider === settings.model?.provider && isSaved(offer);
    return [...running, ...keys].filter((offer) => !inUse(offer));
  });

  onMount(() => void servers.load());

  async function open(offer: Offer) {
    opened = undefined;
    const models = offer.models ?? (await dispatch('ListModels', { provider: offer.provider }));
    if (models.length === 1 && models[0]) await choose(offer, models[0]);
    else opened = { offer, models };
  }

  async function choose(offer: Offer, model: string) {
    const { provider, base_url } = offer;
    if (!isSaved(offer)) await dispatch('SaveProvider', { provider, base_url, key: null });
    app.settings.set(await dispatch('ChooseModel', { model: { provider, model } }));
    opened = undefined;
  }
</script>

<!-- The user may have left to start a server. -->
<svelte:window onfocus={servers.load} />

{#if offers.length}
  <h2 class="heading">Found on this computer</h2>
  <ul class="panel divided">
    {#each offers as offer (offer.provider + offer.about)}
      <li class="row">
        <Icon of={offer.models ? Server : KeyRound} size={16} />
        <span class="words grow">
          <strong>{offer.name}</strong>
          <span class="hint clip">{offer.about}</span>
        </span>
        <button
          class="button"
          aria-label="Use {offer.name}"
          disabled={using.busy || offer.models?.length === 0}
          onclick={() => using.run(() => open(offer))}
        >
          Use
        </button>
      </li>
    {/each}
  </ul>
{/if}
{#if opened}
  {const { offer, models } = $derived(opened)}
  {#key offer}
    <ModelList {models} onchoose={(model) => using.run(() => choose(offer, model))} />
  {/key}
{/if}
{#if using.error}<Callout title="Could not connect" text={using.error} />{/if}
{#if servers.error}
  <Callout title="Could not look for model servers" text={servers.error} retry={servers.load} />
{/if}

<style>
  li {
    gap: 12px;
    padding: 10px 12px;
  }

  .words {
    display: grid;
  }
</style>
