<script lang="ts">
  import { onMount } from 'svelte';
  import { dispatch } from '../lib/bridge';
  import { groupBy } from '../lib/group';
  import Callout from '../parts/Callout.svelte';
  import Icon from '../parts/Icon.svelte';
  import Intro from '../parts/Intro.svelte';
  import Loaded from '../parts/Loaded.svelte';
  import { toolIcon } from '../parts/tool-icon';
  import { Remote } from '../state/remote.svelte';

  const tools = new Remote(() => dispatch('ListTools', {}));
  onMount(() => void tools.load());
</script>

<svelte:window onfocus={tools.load} />

<Loaded remote={tools} what="the tools">
  {#snippet children(all)}
    {const missing = $derived(all.filter((tool) => tool.unavailable))}
    <Intro title="Tools">
      {all.length - missing.length} of {all.length} tools are ready on this computer.
    </Intro>
    {#each groupBy(missing, (tool) => tool.unavailable ?? '') as [reason, affected] (reason)}
      <Callout
        tone="warn"
        title="Unavailable: {affected.map((tool) => tool.name).join(', ')}"
        text={reason}
      />
    {/each}
    {#each groupBy(all, (tool) => tool.group) as [group, members] (group)}
      <h3 class="subheading">{group}</h3>
      <!-- svelte-ignore a11y_no_noninteractive_tabindex -->
      <ul class="panel divided" aria-label="{group} tools" tabindex="0">
        {#each members as { name, description, read_only, unavailable } (name)}
          <li>
            <div class="row">
              <span class="hint"><Icon of={toolIcon(name)} /></span>
              <code class="grow clip">{name}</code>
              {#if unavailable}
                <span class="badge warn" title={unavailable}>Unavailable</span>
              {:else if read_only}
                <span class="badge">Only reads</span>
              {/if}
            </div>
            <p class="hint">{description}</p>
          </li>
        {/each}
      </ul>
    {/each}
  {/snippet}
</Loaded>

<style>
  h3 {
    text-transform: capitalize;
  }

  li {
    padding: 9px 12px;
  }

  li p {
    margin: 2px 0 0 23px;
  }
</style>
