<!-- The settings and pages that a search finds. The settings can be changed right here. -->
<script lang="ts">
  import { ChevronRight, SearchX } from 'lucide';
  import { matching } from '../lib/matching';
  import { counted } from '../lib/words';
  import Blank from '../parts/Blank.svelte';
  import Icon from '../parts/Icon.svelte';
  import { useShell } from '../shell/shell.svelte';
  import Preferences from './Preferences.svelte';
  import { TABS, type Tab } from './tabs';

  let { query, open }: { query: string; open: (tab: Tab) => void } = $props();
  const shell = useShell();
  const pages = $derived(matching(query, [...TABS], ({ name, about }) => [name, about]));
  const found = $derived(
    matching(query, shell.preferences.value ?? [], ({ title, section, about, key, control }) => [
      title,
      [section, about, key, ...(control.type === 'choice' ? control.options.flat() : [])].join(' '),
    ]),
  );
  const count = $derived(pages.length + found.length);
</script>

<h2 class="heading" aria-live="polite">{counted(count, 'result')}</h2>
{#if pages.length}
  <ul class="panel divided" aria-label="Pages">
    {#each pages as { name, icon, about } (name)}
      <li>
        <button class="row entry" onclick={() => open(name)}>
          <Icon of={icon} size={16} />
          <span class="grow"><strong>{name}</strong><span class="hint">{about}</span></span>
          <Icon of={ChevronRight} />
        </button>
      </li>
    {/each}
  </ul>
{/if}
<Preferences pick={() => found} mixed />
{#if !count && shell.preferences.value}
  <Blank icon={SearchX} title="No setting matches" text="Try other words, or fewer." />
{/if}

<style>
  button {
    gap: 12px;
    padding: 9px 12px 9px 14px;
  }

  strong {
    display: block;
  }
</style>
