<script lang="ts">
  import { ChevronDown } from 'lucide';
  import { popups } from '../later/later.svelte';
  import type { ModelChoice, SettingsInfo } from '../lib/protocol';
  import { baseName } from '../lib/words';
  import Icon from '../parts/Icon.svelte';
  import MenuButton from '../parts/MenuButton.svelte';
  import { Choices } from '../state/choices.svelte';

  let { settings, inUse }: { settings: SettingsInfo; inUse: ModelChoice } = $props();
  const choices = new Choices();
</script>

<div>
  <MenuButton label="Model: {inUse.model}" title="{inUse.provider}/{inUse.model}">
    <span class="clip">{baseName(inUse.model)}</span>
    <Icon of={ChevronDown} size={12} />
    {#snippet dialog(popup, close)}
      {#if popups.parts}
        <popups.parts.ModelPicker {settings} {inUse} {choices} {popup} {close} />
      {/if}
    {/snippet}
  </MenuButton>
</div>

<style>
  div {
    display: flex;
    flex-shrink: 20;
    min-width: 30px;
    max-width: 220px;
    margin-inline-end: 4px;
  }

  div > :global(.button.quiet) {
    color: var(--ink-faint);
    font-weight: 400;
  }
</style>
