<!-- What a `MenuButton` opens: actions, or options of which one is in force. -->
<script lang="ts" module>
  export interface MenuItem {
    name: string;
    icon: IconNode;
    /** It is set apart, as the one that destroys. */
    grave?: boolean;
    /** Of an option. */
    about?: string;
    checked?: boolean;
    run: () => void;
  }
</script>

<script lang="ts">
  import { DropdownMenu } from 'bits-ui';
  import { Check, type IconNode } from 'lucide';
  import Icon from './Icon.svelte';
  import type { Popup } from './MenuButton.svelte';

  interface Props {
    label: string;
    items: MenuItem[];
    popup: Popup;
    close: (then?: () => void) => void;
  }

  let { label, items, popup, close }: Props = $props();
  const id = $props.id();
  const chosen = $derived(items.findIndex(({ checked }) => checked));
  const ofActions = $derived(chosen < 0);

  /** At once: bits-ui waits for a frame, in which keys would go to the page. */
  function onOpenAutoFocus(event: Event) {
    event.preventDefault();
    const item = document.getElementById(`${id}-${Math.max(chosen, 0)}`);
    item?.focus({ preventScroll: true });
    // Its height is known only once it is placed.
    requestAnimationFrame(() => item?.scrollIntoView({ block: 'nearest' }));
  }

  function onkeydown(event: KeyboardEvent) {
    if (event.key !== 'Tab') return;
    event.preventDefault();
    close();
  }
</script>

<DropdownMenu.Root open>
  <DropdownMenu.Portal>
    <DropdownMenu.Content
      {...popup}
      class="popup menu"
      aria-label={label}
      side={ofActions ? 'bottom' : 'top'}
      align="start"
      strategy="fixed"
      preventScroll={ofActions}
      {onOpenAutoFocus}
      {onkeydown}
    >
      {#if ofActions}
        {#each items as { name, icon, grave, run }, index (name)}
          {#if grave}<hr />{/if}
          <DropdownMenu.Item
            id="{id}-{index}"
            class={['row item', grave && 'bad']}
            onSelect={() => close(run)}
          >
            <Icon of={icon} size={14} />{name}
          </DropdownMenu.Item>
        {/each}
      {:else}
        <DropdownMenu.RadioGroup bind:value={() => String(chosen), () => {}}>
          {#each items as { name, icon, about, checked, run }, index (index)}
            <DropdownMenu.RadioItem
              id="{id}-{index}"
              class="item"
              value={String(index)}
              aria-label={name}
              aria-describedby="{id}-about-{index}"
              onSelect={() => close(run)}
            >
              <div class="option">
                <Icon of={icon} />
                <strong>{name}</strong>
                {#if checked}<span class="check"><Icon of={Check} /></span>{/if}
                <span class="hint" id="{id}-about-{index}">{about}</span>
              </div>
            </DropdownMenu.RadioItem>
          {/each}
        </DropdownMenu.RadioGroup>
      {/if}
    </DropdownMenu.Content>
  </DropdownMenu.Portal>
</DropdownMenu.Root>

<style>
  hr {
    margin: 4px -4px;
    border: 0;
    border-top: 1px solid var(--line);
  }

  .option {
    display: grid;
    grid-template-columns: auto 1fr 15px;
    align-items: center;
    gap: 1px 10px;
    width: min(334px, 100vw - 38px);
    max-width: 100%;
    padding: 8px 2px;
    overflow-wrap: anywhere;
  }

  .check {
    color: var(--accent);
  }

  .hint {
    grid-area: 2 / 2;
  }
</style>
