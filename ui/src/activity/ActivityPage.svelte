<script lang="ts">
  import { History } from 'lucide';
  import { untrack } from 'svelte';
  import { dispatch } from '../lib/bridge';
  import { groupBy } from '../lib/group';
  import type { Activity, ActivityKind } from '../lib/protocol';
  import { day } from '../lib/time';
  import Blank from '../parts/Blank.svelte';
  import Callout from '../parts/Callout.svelte';
  import Intro from '../parts/Intro.svelte';
  import Loaded from '../parts/Loaded.svelte';
  import Select from '../parts/Select.svelte';
  import { useApp } from '../state/app.svelte';
  import { Remote, Task } from '../state/remote.svelte';
  import ActivityRow from './ActivityRow.svelte';

  const PAGE = 100;
  const app = useApp();
  const paging = new Task();
  const KINDS: [ActivityKind, string][] = [
    ['allowed', 'Allowed by you or a rule'],
    ['unasked', 'Needed no approval'],
    ['denied', 'Denied'],
    ['failed', 'Failed or stopped'],
    ['undo', 'Undone or brought back'],
  ];
  let words = $state('');
  let only = $state<ActivityKind | ''>('');
  const search = $derived({ words, kinds: only ? [only] : KINDS.map(([kind]) => kind) });
  const read = (before: number | null) =>
    dispatch('ListActivity', { ...search, before, limit: PAGE });

  /** The newest page, followed by the older rows already read as long as it reaches them. */
  const log: Remote<{ rows: Activity[]; more: boolean; of: object }> = new Remote(async () => {
    const of = search;
    const rows = await read(null);
    const known = log.value?.of === of ? log.value : undefined;
    const joint = known?.rows.findIndex(({ id }) => id === rows.at(-1)?.id) ?? -1;
    if (!known || joint < 0 || rows.length < PAGE) return { rows, more: rows.length === PAGE, of };
    return { rows: rows.concat(known.rows.slice(joint + 1)), more: known.more, of };
  });

  $effect(() => {
    void [app.callEvents, search];
    untrack(log.load);
  });

  async function older() {
    const [known, of] = [log.value?.rows ?? [], search];
    const rows = await read(known.at(-1)?.id ?? null);
    if (of === search) log.set({ rows: known.concat(rows), more: rows.length === PAGE, of });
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
    <div class="row search">
      <input
        class="field"
        type="search"
        aria-label="Search the activity"
        placeholder="Search for a file, a site or a chat"
        dir="auto"
        bind:value={words}
      />
      <Select label="Show" options={[['', 'Everything'], ...KINDS]} bind:value={only} />
    </div>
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
              title={words || only ? 'Nothing matches' : 'Nothing yet'}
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
  .search {
    flex-wrap: wrap;
  }

  .search > .field {
    flex: 1 1 180px;
  }

  button {
    align-self: center;
  }
</style>
