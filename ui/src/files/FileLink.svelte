<!-- Until its file is found, it is only its words. -->
<script lang="ts">
  import type { Snippet } from 'svelte';
  import { shortPath } from '../lib/words';
  import { useApp } from '../state/app.svelte';
  import { located } from './located.svelte';
  import { provideMentions, type Mentions } from './mentions';

  let { name, mentions, children }: { name: string; mentions: Mentions; children: Snippet } =
    $props();
  const app = useApp();
  const found = located(() => ({ chat: mentions.chat, paths: mentions.meanings(name) }));
  const show = () => found.file && app.showFile(mentions.chat, found.file.path);
  provideMentions();
</script>

{#if found.file}<span
    role="link"
    tabindex="0"
    title="Preview {shortPath(found.file.path, app.home)}"
    onclick={show}
    onkeydown={(event) => event.key === 'Enter' && show()}
  >
    {@render children()}
  </span>{:else}{@render children()}{/if}

<style>
  span {
    border-radius: 3px;
    color: var(--accent);
    text-decoration: underline;
    text-underline-offset: 2px;
    cursor: pointer;
  }
</style>
