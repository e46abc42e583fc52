<script lang="ts">
  import type { IconNode } from 'lucide';
  import type { HTMLButtonAttributes } from 'svelte/elements';
  import Icon from './Icon.svelte';

  type Props = HTMLButtonAttributes & {
    icon: IconNode;
    label: string;
    small?: boolean;
    size?: number;
  };
  let { icon, label, small = false, size = small ? 13 : 15, ...rest }: Props = $props();
</script>

<button
  class={['button quiet square', { small }]}
  type="button"
  aria-label={label}
  title={label}
  {...rest}
>
  <Icon of={icon} {size} />
</button>
