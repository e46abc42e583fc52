<script lang="ts">
  import { Command, Popover } from 'bits-ui';
  import { Check, Settings } from 'lucide';
  import { onMount } from 'svelte';
  import { dispatch } from '../lib/bridge';
  import type { ModelChoice, SettingsInfo } from '../lib/protocol';
  import { visible } from '../lib/words';
  import Icon from '../parts/Icon.svelte';
  import type { Popup } from '../parts/MenuButton.svelte';
  import SearchList from '../parts/SearchList.svelte';
  import Spinner from '../parts/Spinner.svelte';
  import { useApp } from '../state/app.svelte';
  import type { Choices } from '../state/choices.svelte';
  import { attempt } from '../state/notices.svelte';

  interface Props {
    settings: SettingsInfo;
    inUse: ModelChoice;
    choices: Choices;
    popup: Popup;
    close: (then?: () => void) => void;
  }

  let { settings, inUse, choices, popup, close }: Props = $props();
  const app = useApp();
  let typed = $state('');

  const groups = $derived.by(() => {
    const words = typed.toLowerCase().split(/\s+/);
    return [...choices.offers]
      .map(([provider, offer]) => {
        const own = provider === inUse.provider ? [inUse.model] : [];
        const matches = [...new Set([...own, ...(offer.models ?? [])])].filter((model) =>
          words.every((word) => `${offer.name} ${model}`.toLowerCase().includes(word)),
        );
        return { ...offer, provider, matches, first: own.length };
      })
      .filter(({ matches, models, error }) => matches.length || !models || (error && !typed))
      .sort((a, b) => b.first - a.first);
  });

  onMount(() => choices.load(settings));

  const toComposer = () => close(() => app.focusComposer());

  async function choose(model: ModelChoice) {
    toComposer();
    const changed = await attempt(dispatch('ChooseModel', { model }));
    if (changed) app.settings.set(changed);
  }
</script>

<Popover.Root open>
  <Popover.Content
    {...popup}
    class="popup"
    aria-label="Change the model"
    side="top"
    align="end"
    onEscapeKeydown={toComposer}
  >
    <div class="picker">
      <SearchList label="Find a model" empty={!groups.length} bind:query={typed}>
        {#each groups as { provider, name, models, matches, error } (provider)}
          <Command.Group value={provider}>
            <Command.GroupHeading class="row hint group-heading">
              {name}{#if !models}<Spinner />{/if}
            </Command.GroupHeading>
            <Command.GroupItems>
              {#each matches as model (model)}
                {const chosen = $derived(provider === inUse.provider && model === inUse.model)}
                <Command.Item
                  class="row item"
                  value="{provider}/{model}"
                  aria-current={chosen}
                  onSelect={() => choose({ provider, model })}
                >
                  <span class="clip grow">{visible(model)}</span>
                  {#if chosen}<Icon of={Check} />{/if}
                </Command.Item>
              {/each}
              {#if error}<p class="hint clip" title={error}>{error}</p>{/if}
            </Command.GroupItems>
          </Command.Group>
        {/each}
      </SearchList>
      {#if !groups.length}<p class="hint">No model has that name.</p>{/if}
      <footer>
        <button class="row item" onclick={() => app.show('settings')}>
          <Icon of={Settings} size={14} />Model settings
        </button>
      </footer>
    </div>
  </Popover.Content>
</Popover.Root>

<style>
  .picker {
    display: flex;
    flex-direction: column;
    width: min(320px, 100vw - 14px);
    max-height: min(380px, var(--bits-floating-available-height) - 2px);
  }

  .picker :global([aria-current='true']) {
    color: var(--accent);
    font-weight: 550;
  }

  p {
    padding: 6px 8px;
  }

  .picker > p {
    padding: 12px;
  }

  footer {
    padding: 4px;
    border-top: 1px solid var(--line);
  }

  button:hover {
    background: var(--hover);
  }
</style>
