<script lang="ts">
  import { tasksOf } from '../lib/transcript';
  import { visible } from '../lib/words';
  import Chevron from '../parts/Chevron.svelte';
  import Scroller from '../parts/Scroller.svelte';
  import { useApp } from '../state/app.svelte';
  import Todos from './Todos.svelte';

  const app = useApp();
  const { todos, done, fresh } = $derived(tasksOf(app.current?.turns ?? []));
  const current = $derived(todos.find((todo) => todo.status === 'in_progress'));
  let chosen = $state<boolean>();
  const open = $derived(chosen ?? app.state !== 'idle');
</script>

<!-- A finished list goes when the next turn begins. -->
{#if todos.length && (done < todos.length || fresh)}
  <section class="panel" aria-label="Tasks">
    <button class="row" aria-expanded={open} onclick={() => (chosen = !open)}>
      <strong>{done} of {todos.length} tasks done</strong>
      <span class="hint clip grow">{open ? '' : visible(current?.content ?? '')}</span>
      <Chevron {open} />
    </button>
    {#if open}<Scroller label="Task list"><Todos {todos} /></Scroller>{/if}
  </section>
{/if}

<style>
  section {
    --view-height: 20vh;
    flex: none;
    background: var(--sunken);
  }

  button {
    width: 100%;
    padding: 6px 12px;
    outline-offset: -2px;
  }

  strong {
    flex: none;
    color: var(--ink-soft);
    font-size: var(--text-sm);
  }
</style>
