<script lang="ts">
  import Intro from '../parts/Intro.svelte';
  import { useShell } from '../shell/shell.svelte';
  import Preferences from './Preferences.svelte';
  import SecretForm from './SecretForm.svelte';

  const KEYED = new Map([
    ['brave', 'Brave'],
    ['tavily', 'Tavily'],
    ['openweathermap', 'OpenWeatherMap'],
  ]);
  const shell = useShell();

  const chosenIn = (heading: string) =>
    shell.preferences.value?.find(
      ({ section, control }) => section === heading && control.type === 'choice',
    )?.value ?? '';
</script>

<Intro title="Web">The services that Deskhand asks. It works without a key for any of them.</Intro>
<Preferences pick={(all) => all.filter(({ page }) => page === 'Web')}>
  {#snippet after(section)}
    {const name = $derived(chosenIn(section))}
    {#if KEYED.has(name)}
      {#key name}<SecretForm {name} label="API key for {KEYED.get(name)}" />{/key}
    {/if}
  {/snippet}
</Preferences>
