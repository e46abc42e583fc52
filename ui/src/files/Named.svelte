<!-- Text in which the names of files are links. -->
<script lang="ts">
  import FileLink from './FileLink.svelte';
  import { mayBePath, splitAtNames, useMentions } from './mentions';

  /** With `whole`, all of the text is one name or none. */
  let { text, whole = false }: { text: string; whole?: boolean } = $props();
  const mentions = useMentions();
  const parts = $derived.by(() => {
    if (!mentions) return [text];
    if (whole) return mayBePath(text) ? ['', text] : [text];
    return splitAtNames(text, mentions().known);
  });
</script>

{#each parts as part, index (index)}{#if index % 2 && mentions}<FileLink
      name={part}
      mentions={mentions()}
    >
      {part}
    </FileLink>{:else}{part}{/if}{/each}
