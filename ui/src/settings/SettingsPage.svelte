<script lang="ts">
  import { onMount, tick, untrack } from 'svelte';
  import { rove } from '../lib/keys';
  import type { Preference } from '../lib/protocol';
  import Icon from '../parts/Icon.svelte';
  import Intro from '../parts/Intro.svelte';
  import { useShell } from '../shell/shell.svelte';
  import { useApp } from '../state/app.svelte';
  import Agents from './Agents.svelte';
  import BrowserSettings from './BrowserSettings.svelte';
  import Databases from './Databases.svelte';
  import Doctor from './Doctor.svelte';
  import General from './General.svelte';
  import Memory from './Memory.svelte';
  import Models from './Models.svelte';
  import Permissions from './Permissions.svelte';
  import Preferences from './Preferences.svelte';
  import Results from './Results.svelte';
  import SecretForm from './SecretForm.svelte';
  import Servers from './Servers.svelte';
  import { FIRST_ADVANCED, TABS, type Tab } from './tabs';
  import Tools from './Tools.svelte';
  import Web from './Web.svelte';

  const [app, shell] = [useApp(), useShell()];
  const query = $derived(shell.settingsQuery.trim());
  const tab = $derived(shell.tab);
  const model = $derived(JSON.stringify(app.settings.value?.model));
  const pick = (all: Preference[]) => all.filter(({ page }) => page === tab);
  let search: HTMLElement;
  let list: HTMLElement;

  onMount(() => {
    void app.settings.load();
    search.focus();
    return () => ([shell.tab, shell.settingsQuery] = ['Model', '']);
  });

  // Some of them belong to the model in use.
  $effect(() => {
    void model;
    untrack(() => void shell.preferences.load());
  });

  async function open(name: Tab) {
    shell.openSettings(name);
    await tick();
    const selected = list.querySelector<HTMLElement>('[aria-selected=true]');
    selected?.focus();
    selected?.scrollIntoView({ block: 'nearest', inline: 'center' });
  }

  function onkeydown(event: KeyboardEvent & { currentTarget: HTMLElement }) {
    (rove(event, '[role=tab]') ?? rove(event, '[role=tab]', ['ArrowLeft', 'ArrowRight']))?.click();
  }

  function clearOnEscape(event: KeyboardEvent) {
    if (event.key !== 'Escape' || !shell.settingsQuery) return;
    event.preventDefault();
    shell.settingsQuery = '';
  }
</script>

<!-- The user may have left to edit the file. -->
<svelte:window onfocus={shell.preferences.load} />

<div class="settings">
  <div class="panes">
    <div class="side">
      <input
        class="field"
        type="search"
        aria-label="Search the settings"
        placeholder="Search"
        dir="auto"
        bind:this={search}
        bind:value={shell.settingsQuery}
        onkeydown={clearOnEscape}
      />
      <div role="tablist" aria-label="Settings" tabindex="-1" bind:this={list} {onkeydown}>
        {#each TABS as { name, icon } (name)}
          {#if name === FIRST_ADVANCED}<span class="hint advanced" aria-hidden="true">
              Advanced
            </span>{/if}
          <button
            class="row"
            role="tab"
            aria-selected={name === tab && !query}
            tabindex={name === tab ? 0 : -1}
            onclick={() => open(name)}
          >
            <Icon of={icon} />{name}
          </button>
        {/each}
      </div>
    </div>

    {#key query ? '' : tab}
      <div class="page" role="tabpanel" aria-label={query ? 'Results' : tab}>
        <div class="column stack">
          {#if query}
            <Results {query} {open} />
          {:else if tab === 'General'}
            <General />
          {:else if tab === 'Permissions'}
            <Permissions />
          {:else if tab === 'Files'}
            <Intro title="Files">
              These hold for the tools that name a file, whatever a rule or a dialog allows. They do
              not hold for commands.
            </Intro>
            <Preferences {pick} />
          {:else if tab === 'Web'}
            <Web />
          {:else if tab === 'Browser'}
            <BrowserSettings />
            <Preferences {pick} />
          {:else if tab === 'Databases'}
            <Databases />
          {:else if tab === 'Agents'}
            <Agents />
          {:else if tab === 'Memory'}
            <Memory />
          {:else if tab === 'MCP'}
            <Servers />
          {:else if tab === 'Tools'}
            <Tools />
            <Intro title="Secrets">
              Your own tools can use one by its name. The model never sees it.
            </Intro>
            <SecretForm label="Secret" />
          {:else if tab === 'Doctor'}
            <Doctor />
          {:else}
            <Models />
          {/if}
        </div>
      </div>
    {/key}
  </div>
</div>

<style>
  .settings {
    flex: 1;
    min-height: 0;
  }

  .panes {
    display: flex;
    height: 100%;
  }

  .side {
    display: flex;
    flex: 0 0 172px;
    flex-direction: column;
    gap: 10px;
    min-width: 0;
    padding: 22px 0 8px 12px;
  }

  .side input {
    flex: none;
  }

  .page {
    --column: 660px;
    min-width: 0;
    padding-inline-start: 4px;
    overflow-y: scroll;
  }

  [role='tablist'] {
    display: flex;
    flex-direction: column;
    gap: 1px;
    overflow: auto;
    outline: none;
  }

  [role='tab'] {
    flex: none;
    gap: 9px;
    height: 30px;
    padding-inline: 10px;
    border-radius: var(--radius-sm);
    outline-offset: -2px;
    color: var(--ink-soft);
    font-weight: 500;
  }

  [role='tab']:hover {
    background: var(--hover);
  }

  [role='tab'][aria-selected='true'] {
    background: var(--selected);
    color: var(--ink);
  }

  .advanced {
    flex: none;
    padding: 14px 10px 3px;
    font-size: var(--text-xs);
    font-weight: 550;
  }

  /* WebKit measures a container in zoomed pixels, so this goes by the window. */
  @media (max-width: 880px) {
    .panes {
      flex-direction: column;
    }

    .side {
      flex: none;
      flex-direction: row;
      padding: 8px 12px 0;
      border-bottom: 1px solid var(--line);
    }

    .side input {
      width: 104px;
      height: 30px;
    }

    [role='tablist'] {
      flex-direction: row;
      overflow: scroll hidden;
    }

    .advanced {
      padding-top: 7px;
    }

    .page {
      padding-top: 16px;
      padding-inline-start: 10px;
    }
  }
</style>
