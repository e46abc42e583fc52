<script lang="ts">
  import { X } from 'lucide';
  import { notices } from '../state/notices.svelte';
  import Callout from './Callout.svelte';
  import IconButton from './IconButton.svelte';
</script>

{#if notices.failure}
  <div class="failure">
    <Callout title="That did not work" text={notices.failure}>
      {#snippet actions()}
        <IconButton icon={X} label="Dismiss" onclick={() => (notices.failure = '')} />
      {/snippet}
    </Callout>
  </div>
{/if}
{#if notices.link}
  <div class="link hint verbatim">{notices.link}</div>
{/if}

<style>
  div {
    position: fixed;
    z-index: 5;
    background: var(--raised);
  }

  .failure {
    top: calc(var(--bar) + 10px);
    right: 12px;
    width: min(400px, 100vw - 24px);
    border-radius: var(--radius);
    box-shadow: var(--shadow-lg);
  }

  .link {
    right: 6px;
    bottom: 6px;
    max-width: calc(100vw - 12px);
    padding: 3px 8px;
    border: 1px solid var(--line-strong);
    border-radius: var(--radius-sm);
    pointer-events: none;
  }
</style>
