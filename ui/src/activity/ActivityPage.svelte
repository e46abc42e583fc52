<script lang="ts">
  import { History } from 'lucide';
  import { untrack } from 'svelte';
  import { dispatch } from '../lib/bridge';
  import { groupBy } from '../lib/group';
  import type { Activity } from '../lib/protocol';
  import { day } from '../lib/time';
  import Blank from '../parts/Blank.svelte';
  import Callout from '../parts/Callout.svelte';
  import Intro from '../parts/Intro.svelte';
  import Loaded from '../parts/Loaded.svelte';
  import { useApp } from '../state/app.svelte';
  import { Remote, Task } from '../state/remote.svelte';
  import ActivityRow from './ActivityRow.svelte';

  const PAGE = 100;
  const app = useApp();
  const paging = new Task();

  /** The newest page, followed by the older rows already read as long as it reaches them. */
  const log: Remote<{ rows: Activity[]; more: boolean }> = new Remote(async () => {
    const rows = await dispatch('ListActivity', { before: null, limit: PAGE });
    const known = log.value;
    const joint = known?.rows.findIndex(({ id }) => id === rows.at(-1)?.id) ?? -1;
    if (!known || joint < 0 || rows.length < PAGE) return { rows, more: rows.length === PAGE };
    return { rows: rows.concat(known.rows.slice(joint + 1)), more: known.more };
  });

  $effect(() => {
    void app.callEvents;
    untrack(log.load);
  });

  async function older() {
    const known = log.value?.rows ?? [];
    const rows = await dispatch('ListActivity', { before: known.at(-1)?.id ?? null, limit: PAGE });
    log.set({ rows: known.concat(rows), more: rows.length === PAGE });
  }
</script>

<svelte:window onfocus={log.load} />

<div
  class="page"
  role="region"
  aria-label="Activity"
  tabindex="-1"
  {@attach (page) => page.focus()}
>
  <div class="column stack">
    <Intro title="Everything Deskhand did">
      Each action, from every chat and the command line, with the rule or answer that allowed it.
    </Intro>
    <Loaded remote={log} what="the activity">
      {#snippet children({ rows, more })}
        {#each groupBy(rows, (row) => day(row.at)) as [heading, actions] (heading)}
          <h3 class="subheading">{heading}</h3>
          <ul class="panel divided">
            {#each actions as action (action.id)}<ActivityRow {action} />{/each}
          </ul>
        {:else}
          <div class="panel">
            <Blank
              icon={History}
              title="Nothing yet"
              text="Whatever Deskhand does, or is refused, is recorded here."
            />
          </div>
        {/each}
        {#if paging.error}<Callout title="Could not load older activity" text={paging.error} />{/if}
        {#if more}<button class="button" onclick={() => paging.run(older)}>Show older</button>{/if}
      {/snippet}
    </Loaded>
  </div>
</div>

<style>
  button {
    align-self: center;
  }
</style>
