<!-- A heading, and a sentence or two on what follows. -->
<script lang="ts">
  import type { Snippet } from 'svelte';

  let { title, children }: { title: string; children: Snippet } = $props();
</script>

<div>
  <h2 class="heading">{title}</h2>
  <p>{@render children()}</p>
</div>
