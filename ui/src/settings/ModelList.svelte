<script lang="ts">
  import { Check } from 'lucide';
  import { rove } from '../lib/keys';
  import Icon from '../parts/Icon.svelte';
  import { useApp } from '../state/app.svelte';

  interface Props {
    models: string[];
    inUse?: string;
    onchoose: (model: string) => void;
  }

  let { models, inUse, onchoose }: Props = $props();
  const app = useApp();
  let typed = $state('');
  const name = $derived(typed.trim());
  const all = $derived([
    ...new Set(inUse && !models.includes(inUse) ? [inUse, ...models] : models),
  ]);
  const matches = $derived(all.filter((model) => model.toLowerCase().includes(name.toLowerCase())));

  function onsubmit(event: SubmitEvent) {
    event.preventDefault();
    if (name) onchoose(matches.length === 1 && matches[0] ? matches[0] : name);
  }

  /** On the first screen, choosing is the one step left. */
  function lead(form: HTMLElement) {
    if (app.page !== 'chat' || models.length === 0) return;
    form.querySelector('input')?.focus();
    form.scrollIntoView({ block: 'nearest' });
  }
</script>

<!-- svelte-ignore a11y_no_noninteractive_element_interactions -->
<form
  class="panel"
  aria-label="Choose a model"
  {onsubmit}
  onkeydown={(event) => event.key.startsWith('Arrow') && rove(event, 'input, button')}
  {@attach lead}
>
  <label>
    <strong>Model</strong>
    <input
      class="field"
      aria-label="Model name"
      placeholder={models.length ? 'Choose below, or type a name' : 'Type a model’s name'}
      spellcheck="false"
      autocomplete="off"
      bind:value={typed}
    />
  </label>
  <ul>
    {#each matches as model (model)}
      <li>
        <button
          class="row"
          type="button"
          aria-pressed={model === inUse}
          tabindex={model === matches[0] ? 0 : -1}
          onclick={() => onchoose(model)}
        >
          <span class="clip grow">{model}</span>
          {#if model === inUse}<Icon of={Check} />{/if}
        </button>
      </li>
    {/each}
    {#if name && !all.includes(name)}
      <li>
        <button class="row" type="button" onclick={() => onchoose(name)}>
          <span class="clip">Use “{name}”</span>
        </button>
      </li>
    {/if}
  </ul>
</form>

<style>
  form {
    scroll-margin: 24px;
  }

  label {
    display: grid;
    gap: 5px;
    padding: 14px 14px 6px;
  }

  ul {
    max-height: 220px;
    padding: 0 14px 10px;
    overflow-y: auto;
  }

  button {
    width: 100%;
    height: 30px;
    padding-inline: 10px;
    border-radius: var(--radius-sm);
  }

  button:hover {
    background: var(--hover);
  }

  button[aria-pressed='true'] {
    background: var(--accent-wash);
    color: var(--accent);
    font-weight: 550;
  }
</style>
