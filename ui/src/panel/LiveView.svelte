<!-- A chat's browser or desk as it is now, which the user can take over. -->
<script lang="ts">
  import { Hand, X } from 'lucide';
  import { onMount, untrack } from 'svelte';
  import { dispatch } from '../lib/bridge';
  import Callout from '../parts/Callout.svelte';
  import IconButton from '../parts/IconButton.svelte';
  import Loading from '../parts/Loading.svelte';
  import { useApp } from '../state/app.svelte';
  import { attempt } from '../state/notices.svelte';
  import { Feed } from './feed.svelte';
  import Screen from './Screen.svelte';

  interface Props {
    chat: string;
    of: 'Browser' | 'Desk';
    /** The user has taken it over. */
    mine: boolean;
    /** What the assistant has asked the user to do in it. */
    request?: string | null;
  }

  let { chat, of, mine, request = null }: Props = $props();
  const app = useApp();
  const feed = untrack(() => new Feed(chat, of));
  const noun = $derived(of.toLowerCase());
  const what = $derived(of === 'Browser' ? 'page' : 'desk');
  const place = $derived(feed.view?.url || (of === 'Desk' ? 'The assistant’s own desk' : ''));
  const dialog = $derived(feed.view?.dialog);
  let sent: Promise<unknown> = Promise.resolve();
  let handover = $state<HTMLButtonElement>();
  let reply = $state('');

  onMount(() => feed.start());
  $effect(() => {
    if (app.callEvents) feed.hurry();
  });

  // It is drawn at a fraction of its size, and now has to be read and hit.
  $effect(() => {
    if (!mine || !untrack(() => app.sidebarOpen)) return;
    app.sidebarOpen = false;
    return () => (app.sidebarOpen = true);
  });

  async function control(command: `${'TakeOver' | 'HandBack'}${typeof of}` | 'CloseBrowser') {
    // The last keys may still be on their way.
    if (command === 'HandBackDesk') await sent;
    await attempt(dispatch(command, { chat }));
    if (!command.startsWith('TakeOver')) app.focusComposer();
  }

  function answer(accept: boolean) {
    void feed.send({ type: 'answer', accept, text: reply });
    reply = '';
  }
</script>

<div class="row head">
  <span class="grow clip hint" title={place}><bdi>{place}</bdi></span>
  <button
    class={['button small', (mine || request) && 'primary']}
    bind:this={handover}
    onclick={() => control(mine ? `HandBack${of}` : `TakeOver${of}`)}
  >
    {mine ? 'Hand back' : 'Take over'}
  </button>
  {#if of === 'Browser'}
    <IconButton
      icon={X}
      small
      size={14}
      label="Close the browser"
      title="Close the browser"
      onclick={() => control('CloseBrowser')}
    />
  {/if}
</div>
{#if mine}
  <Callout
    tone="plain"
    icon={Hand}
    title="You have the {noun}"
    text={request ?? 'The assistant waits until you hand it back.'}
  />
{:else if request !== null}
  <Callout tone="warn" icon={Hand} title="Your help is needed" text={request}>
    {#snippet actions()}
      <button class="button" onclick={() => control(`HandBack${of}`)}>Not now</button>
    {/snippet}
  </Callout>
{/if}
{#if feed.error}<Callout title="The {noun} did not respond" text={feed.error} />{/if}
{#if dialog}
  <Callout tone="plain" title="The page is waiting" text={dialog.text}>
    {#snippet actions()}
      {#if mine}
        {#if dialog.takes_text}<input class="field" aria-label="Answer" bind:value={reply} />{/if}
        <button class="button" onclick={() => answer(false)}>Cancel</button>
        <button class="button" onclick={() => answer(true)}>OK</button>
      {/if}
    {/snippet}
  </Callout>
{/if}
<div class="stage">
  {#if feed.picture}
    <Screen
      {what}
      picture={feed.picture}
      live={mine}
      send={(input) => (sent = Promise.all([sent, feed.send(input)]).then(() => {}))}
      leave={() => handover?.focus()}
    />
  {:else}
    <Loading label="Waiting for the {what}…" />
  {/if}
</div>

<style>
  .head {
    gap: 6px;
  }

  .stage {
    flex: 1 0 80px;
    container-type: size;
  }
</style>
