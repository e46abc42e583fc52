<script lang="ts">
  import { dispatch } from '../lib/bridge';
  import Callout from '../parts/Callout.svelte';
  import { Task } from '../state/remote.svelte';

  let { id, text, done }: { id: number | null; text: string; done: () => Promise<void> } = $props();
  const task = new Task();
  let typed = $derived(text);

  async function save() {
    await dispatch('SaveFact', { id, text: typed });
    await done();
  }
</script>

<form class="stack" onsubmit={task.submit(save)}>
  <textarea
    class="field"
    aria-label="Fact"
    rows="2"
    dir="auto"
    bind:value={typed}
    {@attach (field) => field.focus()}></textarea>
  {#if task.error}<Callout title="The fact was not saved" text={task.error} />{/if}
  <div class="row">
    <button class="button primary" disabled={!typed.trim()}>Save</button>
    <button class="button" type="button" onclick={done}>Cancel</button>
  </div>
</form>

<style>
  form {
    gap: 8px;
    padding: 10px;
  }
</style>
