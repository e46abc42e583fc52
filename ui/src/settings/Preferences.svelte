<!-- Lines of the settings file, under their headings. -->
<script lang="ts">
  import type { Snippet } from 'svelte';
  import { groupBy } from '../lib/group';
  import type { Preference } from '../lib/protocol';
  import Loaded from '../parts/Loaded.svelte';
  import { useShell } from '../shell/shell.svelte';
  import PreferenceRow from './PreferenceRow.svelte';

  interface Props {
    pick: (all: Preference[]) => Preference[];
    /** They come from several pages, so each heading names its own. */
    mixed?: boolean;
    /** What follows the section with this heading. */
    after?: Snippet<[string]>;
  }

  let { pick, mixed = false, after }: Props = $props();
  const shell = useShell();
  const heading = ({ page, section }: Preference) => (mixed ? `${page} › ${section}` : section);
</script>

<Loaded remote={shell.preferences} what="the settings file">
  {#snippet children(all)}
    {#each groupBy(pick(all), heading) as [name, members] (name)}
      <h3 class="subheading verbatim">{name}</h3>
      <ul class="panel divided" aria-label={name}>
        {#each members as preference (preference.key)}<PreferenceRow {preference} />{/each}
      </ul>
      {@render after?.(name)}
    {/each}
  {/snippet}
</Loaded>
