<script lang="ts">
  import { Bot, Download } from 'lucide';
  import { onMount } from 'svelte';
  import { dispatch } from '../lib/bridge';
  import type { Profile, Profiles } from '../lib/protocol';
  import { shortPath, visible } from '../lib/words';
  import Blank from '../parts/Blank.svelte';
  import Callout from '../parts/Callout.svelte';
  import DeleteButton from '../parts/DeleteButton.svelte';
  import IconButton from '../parts/IconButton.svelte';
  import Intro from '../parts/Intro.svelte';
  import Loaded from '../parts/Loaded.svelte';
  import { useApp } from '../state/app.svelte';
  import { attempt } from '../state/notices.svelte';
  import AgentForm from './AgentForm.svelte';

  const app = useApp();
  let editing = $state.raw<Profile>();
  let exported = $state('');
  onMount(() => void app.profiles.load());

  async function change(request: Promise<Profiles>) {
    const profiles = await attempt(request);
    if (profiles) app.profiles.set(profiles);
  }

  async function save(name: string) {
    const file = await attempt(dispatch('ExportProfile', { name }));
    exported = file ? `Exported to ${shortPath(file, app.home)}.` : '';
  }
</script>

<Loaded remote={app.profiles} what="the agents">
  {#snippet children(profiles)}
    {#if editing}
      <AgentForm profile={editing} {profiles} done={() => (editing = undefined)} />
    {:else}
      {const blank = $derived(profiles.built_in[0])}
      <Intro title="Agents">
        An agent has its own role, model and tools. Choose one for a chat, or let the assistant hand
        it part of a task. None has more rights than its chat.
      </Intro>
      <div class="row">
        <button
          class="button primary large"
          onclick={() => (editing = blank && { ...blank, name: '' })}
        >
          New agent
        </button>
        <button class="button large" onclick={() => change(dispatch('ImportProfile', {}))}>
          Import…
        </button>
        <span class="hint clip" role="status">{exported}</span>
      </div>
      {#each profiles.problems as problem (problem)}
        <Callout tone="warn" title="An agent's file cannot be used" text={problem} />
      {/each}
      <ul class="panel divided" aria-label="Agents">
        {#each profiles.own as profile (profile.name)}
          {const { name, role, goal, model, tools } = $derived(profile)}
          <li class="row entry">
            <div class="grow">
              <p>{name}</p>
              <p class="hint clip">
                {visible(
                  [role || goal, model, tools.join(', ') || 'All tools']
                    .filter(Boolean)
                    .join(' · '),
                )}
              </p>
            </div>
            <button class="button" aria-label="Edit: {name}" onclick={() => (editing = profile)}>
              Edit
            </button>
            <IconButton
              icon={Download}
              size={14}
              label="Export: {name}"
              title="Export"
              onclick={() => save(name)}
            />
            <DeleteButton
              what={name}
              onconfirm={() => change(dispatch('DeleteProfile', { name }))}
            />
          </li>
        {:else}
          <li>
            <Blank
              icon={Bot}
              title="No agents of your own yet"
              text="Standard and Code are built in. A researcher that may only search and read is a good first one."
            />
          </li>
        {/each}
      </ul>
    {/if}
  {/snippet}
</Loaded>
