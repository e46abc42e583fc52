<script lang="ts">
  import { Plug } from 'lucide';
  import { dispatch } from '../lib/bridge';
  import { shortPath } from '../lib/words';
  import Blank from '../parts/Blank.svelte';
  import Callout from '../parts/Callout.svelte';
  import Intro from '../parts/Intro.svelte';
  import Loaded from '../parts/Loaded.svelte';
  import { useApp } from '../state/app.svelte';
  import { Remote } from '../state/remote.svelte';
  import AddServer from './AddServer.svelte';
  import ServerRow from './ServerRow.svelte';

  const app = useApp();
  const servers = new Remote(() => dispatch('ListServers', {}));
  $effect(() => {
    void app.serverEvents;
    void servers.load();
  });
</script>

<svelte:window onfocus={servers.load} />

<Intro title="MCP servers">
  Their tools join Deskhand's own. A server starts when a chat needs it, and its calls ask like any
  other.
</Intro>
<Loaded remote={servers} what="the servers">
  {#snippet children(list)}
    {#each list.problems as problem (problem)}
      <Callout tone="warn" title="The servers' file has a mistake" text={problem} />
    {/each}
    <ul class="panel divided" aria-label="Servers">
      {#each list.servers as server (server.name)}
        <ServerRow {server} reload={servers.load} />
      {:else}
        <li>
          <Blank
            icon={Plug}
            title="No servers yet"
            text="Pick one below, or paste its configuration."
          />
        </li>
      {/each}
    </ul>
    <AddServer {list} reload={servers.load} />
    <p class="hint verbatim">Servers are kept in {shortPath(list.file, app.home)}</p>
  {/snippet}
</Loaded>
