<!-- Says who will get what is attached. -->
<script lang="ts">
  import { dispatch } from '../lib/bridge';
  import { useApp } from '../state/app.svelte';
  import { Remote } from '../state/remote.svelte';

  let { chat }: { chat: string } = $props();
  const app = useApp();
  const recipient = new Remote(() => dispatch('GetRecipient', { chat }));
  const agent = $derived(app.info?.agent);

  $effect(() => {
    void [agent, app.settings.value, app.profiles.value];
    void recipient.load();
  });
</script>

<p class="hint" role="status">
  {#if recipient.error}
    {recipient.error}
  {:else if recipient.value?.host}
    Goes to <strong>{recipient.value.provider}</strong> at {recipient.value.host} when you send.
  {:else if recipient.value}
    Stays on this computer, with {recipient.value.provider}.
  {/if}
</p>

<style>
  p {
    min-height: 1lh;
    font-size: var(--text-xs);
    overflow-wrap: anywhere;
  }

  strong {
    color: var(--ink-soft);
  }
</style>
