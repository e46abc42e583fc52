<script lang="ts" generics="Value">
  import type { HTMLInputAttributes } from 'svelte/elements';

  type Props = Omit<HTMLInputAttributes, 'value'> & { label: string; hint?: string; value: Value };
  let { label, hint, value = $bindable(), ...rest }: Props = $props();
</script>

<label class="labelled">
  {label}
  <input class="field" {...rest} bind:value />
  {#if hint}<span class="hint">{hint}</span>{/if}
</label>
