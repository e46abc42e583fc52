<script lang="ts">
  import { BookOpen, Pencil } from 'lucide';
  import { dispatch } from '../lib/bridge';
  import { visible } from '../lib/words';
  import Blank from '../parts/Blank.svelte';
  import DeleteButton from '../parts/DeleteButton.svelte';
  import IconButton from '../parts/IconButton.svelte';
  import Intro from '../parts/Intro.svelte';
  import Loaded from '../parts/Loaded.svelte';
  import { attempt } from '../state/notices.svelte';
  import { Remote } from '../state/remote.svelte';
  import FactForm from './FactForm.svelte';

  let query = $state('');
  /** The id of the fact in the form, or `null` for a new one. */
  let editing = $state<number | null>();
  let search = $state<HTMLElement>();
  const facts = new Remote(() => dispatch('SearchMemory', { query }));
  $effect(() => void facts.load());

  async function done() {
    editing = undefined;
    search?.focus();
    await facts.load();
  }

  async function forget(id: number) {
    await attempt(dispatch('ForgetFact', { id }));
    await done();
  }
</script>

<svelte:window onfocus={facts.load} />

<Intro title="Memory">
  What every new chat is told. It is kept on this computer, and goes only to the model that you use.
</Intro>
<div class="row">
  <input
    class="field"
    type="search"
    aria-label="Search the memory"
    placeholder="Search"
    bind:this={search}
    bind:value={query}
  />
  <button class="button large" onclick={() => (editing = null)}>Add a fact</button>
</div>
{#if editing === null}<div class="panel"><FactForm id={null} text="" {done} /></div>{/if}
<Loaded remote={facts} what="the memory">
  {#snippet children(list)}
    <ul class="panel divided" aria-label="Memories">
      {#each list as { id, text } (id)}
        {#if editing === id}
          <li><FactForm {id} {text} {done} /></li>
        {:else}
          <li class="row entry">
            <p class="grow" dir="auto">{visible(text)}</p>
            <IconButton
              icon={Pencil}
              size={14}
              label="Edit: {text}"
              title="Edit"
              onclick={() => (editing = id)}
            />
            <DeleteButton what={text} verb="Forget" onconfirm={() => forget(id)} />
          </li>
        {/if}
      {:else}
        <li>
          {#if query.trim()}
            <Blank icon={BookOpen} title="No memory matches" text="Try other words." />
          {:else}
            <Blank
              icon={BookOpen}
              title="Nothing is remembered yet"
              text="Add a fact above, or say “Remember that…” in a chat."
            />
          {/if}
        </li>
      {/each}
    </ul>
  {/snippet}
</Loaded>
