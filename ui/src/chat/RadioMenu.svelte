<!-- A menu of the composer, from which one option is chosen. -->
<script lang="ts" generics="Value extends string">
  import { ChevronDown, type IconNode } from 'lucide';
  import Icon from '../parts/Icon.svelte';
  import MenuButton from '../parts/MenuButton.svelte';

  interface Props {
    /** "Preset" */
    what: string;
    options: Record<Value, { name: string; about: string; icon: IconNode }>;
    value: Value;
    /** The button shows only the icon. */
    compact?: boolean;
    onchoose: (value: Value) => void;
  }

  let { what, options, value, compact = false, onchoose }: Props = $props();
  const current = $derived(options[value]);
  const items = () =>
    (Object.keys(options) as Value[]).map((option) => {
      return { ...options[option], checked: option === value, run: () => onchoose(option) };
    });
</script>

<MenuButton label="{what}: {current.name}" {items}>
  <Icon of={current.icon} size={14} />
  {#if !compact}<span class="clip">{current.name}</span>{/if}
  <Icon of={ChevronDown} size={12} />
</MenuButton>

<style>
  @container (max-width: 380px) {
    .clip {
      display: none;
    }
  }

  /* WebKit measures a container without regard to zoom. */
  @media (max-width: 400px) {
    .clip {
      display: none;
    }
  }
</style>
