<script lang="ts">
  import { dispatch } from '../lib/bridge';
  import type { ServerList, ServerPreset } from '../lib/protocol';
  import { counted } from '../lib/words';
  import Callout from '../parts/Callout.svelte';
  import Field from '../parts/Field.svelte';
  import { Task } from '../state/remote.svelte';

  let { list, reload }: { list: ServerList; reload: () => Promise<void> } = $props();
  const EXAMPLE = '{ "mcpServers": { "name": { "command": "npx", "args": ["-y", "package"] } } }';
  const task = new Task();
  let json = $state('');
  let key = $state('');
  /** The preset whose key is being asked for. */
  let keyed = $state.raw<ServerPreset>();
  const presets = $derived(
    list.presets.filter(({ id }) => list.servers.every(({ name }) => name !== id)),
  );

  function add(request: () => Promise<unknown>, event?: SubmitEvent) {
    event?.preventDefault();
    void task.run(async () => {
      await request();
      [json, key, keyed] = ['', '', undefined];
      await reload();
    });
  }

  function pick(preset: ServerPreset) {
    [key, keyed, task.error] = ['', preset.key ? preset : undefined, ''];
    if (!preset.key) add(() => dispatch('AddPreset', { id: preset.id, key: null }));
  }
</script>

<h3 class="subheading">Add a server</h3>
{#each list.imports as { id, app, servers } (id)}
  <Callout
    tone="plain"
    title="{app} has {counted(servers.length, 'server')}"
    text={servers.join(', ')}
  >
    {#snippet actions()}
      <button
        class="button"
        aria-label="Import from {app}"
        onclick={() => add(() => dispatch('ImportServers', { id }))}
      >
        Import
      </button>
    {/snippet}
  </Callout>
{/each}
<div class="row presets" role="group" aria-label="Well-known servers">
  {#each presets as preset (preset.id)}
    <button class="button" title={preset.about} onclick={() => pick(preset)}>{preset.name}</button>
  {/each}
</div>
{#if keyed}
  {const { id, name, key: what } = $derived(keyed)}
  <form class="row key" onsubmit={(event) => add(() => dispatch('AddPreset', { id, key }), event)}>
    <Field
      label="{name} needs {what}"
      type="password"
      autocomplete="off"
      placeholder="It goes into the system keychain"
      bind:value={key}
      {@attach (field) => field.focus()}
    />
    <button class="button primary large">Add {name}</button>
  </form>
{/if}
<form class="stack" onsubmit={(event) => add(() => dispatch('AddServers', { json }), event)}>
  <textarea
    class="field code"
    aria-label="A server's configuration"
    rows="3"
    spellcheck="false"
    placeholder={EXAMPLE}
    bind:value={json}></textarea>
  <div class="row">
    <button class="button large" disabled={!json.trim()}>Add from JSON</button>
    <span class="hint" role="status">{task.busy ? 'Confirm it in the dialog.' : ''}</span>
  </div>
</form>
{#if task.error}<Callout title="The server was not added" text={task.error} />{/if}

<style>
  .presets {
    flex-wrap: wrap;
    gap: 6px;
  }

  .key {
    align-items: end;
  }

  .stack {
    gap: 8px;
  }
</style>
