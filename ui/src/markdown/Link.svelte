<!-- It has no href, so the webview can neither follow, preload nor drag it. -->
<script lang="ts">
  import { onDestroy, type Snippet } from 'svelte';
  import { provideMentions } from '../files/mentions';
  import { dispatch } from '../lib/bridge';
  import { attempt, notices } from '../state/notices.svelte';
  import { linkTarget } from './parse';

  let { href, label, children }: { href: string; label: string; children: Snippet } = $props();
  const target = $derived(linkTarget(href));
  const speaksForItself = $derived(
    target && [target.url, target.url.replace(/\/$/, ''), target.place].includes(label),
  );
  let pointed = false;

  function open(event: Event) {
    // An image inside a link is a link too. One click opens one address.
    event.stopPropagation();
    if (target) void attempt(dispatch('OpenLink', { url: target.url }));
  }

  function point() {
    pointed = true;
    notices.link = target?.url ?? '';
  }

  function leave() {
    if (pointed) notices.link = '';
    pointed = false;
  }

  onDestroy(leave);
  provideMentions();
</script>

{#if target}
  <span
    role="link"
    tabindex="0"
    onclick={open}
    onkeydown={(event) => event.key === 'Enter' && open(event)}
    onmouseenter={point}
    onfocus={point}
    onmouseleave={leave}
    onblur={leave}
  >
    <span class="label">{@render children()}</span>{#if !speaksForItself}<bdi class="hint">
        &nbsp;({target.place})
      </bdi>{/if}
  </span>
{:else}
  {@render children()}
{/if}

<style>
  [role='link'] {
    border-radius: 3px;
    cursor: pointer;
  }

  .label {
    color: var(--accent);
    text-decoration: underline;
    text-underline-offset: 2px;
  }
</style>
