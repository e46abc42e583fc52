<script lang="ts">
  import { dispatch } from '../lib/bridge';
  import Callout from '../parts/Callout.svelte';
  import Intro from '../parts/Intro.svelte';
  import { useApp } from '../state/app.svelte';
  import { Task } from '../state/remote.svelte';

  let { cap }: { cap: number | null } = $props();
  const app = useApp();
  const saving = new Task();
  const saved = $derived(cap === null ? '' : String(cap));
  let typed = $derived(saved);

  async function save() {
    const amount = typed.replace('$', '').trim();
    // A comma before three digits might group thousands, so only cents may follow one.
    if (!/^(\d*\.?\d+|\d+,\d\d?)?$/.test(amount))
      throw new Error('Enter an amount of US dollars, such as 2.50.');
    const dollars = amount ? Number(amount.replace(',', '.')) : null;
    app.settings.set(await dispatch('SetSpendingCap', { dollars }));
    typed = saved;
  }
</script>

<Intro title="Spending cap">
  A chat pauses once it has cost this much. The answer that passes the cap is still paid for.
</Intro>
<form class="row" onsubmit={saving.submit(save)}>
  <input
    class="field"
    aria-label="Spending cap in US dollars"
    placeholder="No cap"
    inputmode="decimal"
    autocomplete="off"
    bind:value={typed}
  />
  <span class="hint grow">US dollars a chat</span>
  <button class="button large" disabled={saving.busy || typed === saved}>Save cap</button>
</form>
{#if saving.error}<Callout title="The cap was not saved" text={saving.error} />{/if}

<style>
  input {
    width: 120px;
  }
</style>
