<script lang="ts">
  import { shortPath } from '../lib/words';
  import Callout from '../parts/Callout.svelte';
  import Intro from '../parts/Intro.svelte';
  import { useShell } from '../shell/shell.svelte';
  import { useApp } from '../state/app.svelte';
  import Preferences from './Preferences.svelte';

  const [app, shell] = [useApp(), useShell()];
  const settings = $derived(app.settings.value);
  const status = $derived(shell.status.value);
</script>

<Intro title="General">Each change is saved as you make it.</Intro>
<Preferences pick={(all) => all.filter(({ page }) => page === 'General')}>
  {#snippet after(section)}
    {#if section === 'At hand' && status}
      {#each status.problems as problem (problem)}
        <Callout tone="warn" title="A setting has no effect" text={problem} />
      {/each}
      {#if !status.has_tray}
        <Callout
          tone="plain"
          title="This desktop shows no tray"
          text="So closing the window quits Deskhand. On GNOME, the AppIndicator extension adds one."
        />
      {/if}
    {/if}
  {/snippet}
</Preferences>
<div class="row panel entry">
  <div class="grow">
    <strong>The settings file</strong>
    <p class="hint">
      {#if settings}{shortPath(settings.file, settings.home)} ·{/if} You can edit it by hand.
    </p>
  </div>
  <button class="button large" onclick={() => shell.run('settings-file')}>Open the file</button>
</div>
{#if settings}<p class="hint">Deskhand {settings.version}</p>{/if}

<style>
  .entry {
    margin-top: 8px;
    padding: 9px 12px 9px 14px;
  }
</style>
