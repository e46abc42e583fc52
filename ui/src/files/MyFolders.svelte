<!-- The offer to let every chat read Documents, Downloads and Desktop. -->
<script lang="ts">
  import { FolderOpen } from 'lucide';
  import type { Snippet } from 'svelte';
  import { dispatch } from '../lib/bridge';
  import { baseName } from '../lib/words';
  import Callout from '../parts/Callout.svelte';
  import { useApp } from '../state/app.svelte';
  import { attempt } from '../state/notices.svelte';

  let { onanswer, children }: { onanswer: () => void; children?: Snippet } = $props();
  const app = useApp();
  const closed = $derived(app.myFolders.value?.filter(({ readable }) => !readable) ?? []);
  const names = $derived(
    closed
      .map(({ path }) => baseName(path))
      .join(', ')
      .replace(/, (?!.*, )/, ' and '),
  );

  async function offer() {
    const folders = await attempt(dispatch('OfferMyFolders', {}));
    if (folders) app.myFolders.set(folders);
    onanswer();
  }
</script>

{#if closed.length}
  <Callout
    tone="plain"
    icon={FolderOpen}
    title="Let Deskhand read {names}"
    text="It can then find your files there without asking each time. It still asks before it changes any."
  >
    {#snippet actions()}
      {@render children?.()}
      <button class="button" onclick={offer}>Let it read them…</button>
    {/snippet}
  </Callout>
{/if}
