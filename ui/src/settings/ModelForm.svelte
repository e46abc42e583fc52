<script lang="ts">
  import type { SettingsInfo } from '../lib/protocol';
  import ProviderForm from './ProviderForm.svelte';

  let { settings }: { settings: SettingsInfo } = $props();
  let picked = $state<string>();
  const provider = $derived.by(() => {
    const { providers, model } = settings;
    return (
      providers.find(({ id }) => id === (picked ?? model?.provider)) ??
      providers.find(({ key }) => key !== 'missing') ??
      providers[0]
    );
  });
</script>

<div class="providers" role="radiogroup" aria-label="Provider">
  {#each settings.providers as { id, name, about } (id)}
    <label class={['panel', { checked: id === provider?.id }]}>
      <span class="row">
        <strong>{name}</strong>
        {#if id === settings.model?.provider}<span class="badge good">In use</span>{/if}
        <input
          type="radio"
          name="provider"
          aria-label={name}
          checked={id === provider?.id}
          onchange={() => (picked = id)}
        />
      </span>
      <span class="hint">{about}</span>
    </label>
  {/each}
</div>

{#if provider}
  {#key provider.id}
    <!-- Pinned on first use: saving or forgetting a key must not switch the form to another. -->
    <div class="stack" onfocusin={() => (picked = provider.id)}>
      <ProviderForm {provider} chosen={settings.model} />
    </div>
  {/key}
{/if}

<style>
  .providers {
    display: grid;
    grid-template-columns: repeat(auto-fit, minmax(170px, 1fr));
    gap: 8px;
  }

  label {
    display: grid;
    align-content: start;
    gap: 3px;
    padding: 11px 12px;
  }

  /* The catch-all, which has more to say. */
  label:last-child {
    grid-column: 1 / -1;
  }

  label:hover {
    background: var(--hover);
  }

  label.checked {
    border-color: var(--accent);
    background: var(--accent-wash);
  }

  input {
    flex: none;
    width: 15px;
    height: 15px;
    margin-inline-start: auto;
    border: 1px solid var(--ink-faint);
    border-radius: 50%;
    outline-offset: 2px;
    appearance: none;
  }

  input:checked {
    border: 4.5px solid var(--accent);
  }
</style>
