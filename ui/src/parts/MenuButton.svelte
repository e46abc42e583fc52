<!-- Not bits-ui's trigger, which would load the library at the start and set up a menu for each chat. -->
<script lang="ts" module>
  /** What the button gives the bits-ui content that it opens. */
  export type Popup = Partial<DropdownMenu.ContentProps & Popover.ContentProps>;
</script>

<script lang="ts">
  import type { DropdownMenu, Popover } from 'bits-ui';
  import { Ellipsis, type IconNode } from 'lucide';
  import { tick, type Snippet } from 'svelte';
  import type { HTMLButtonAttributes } from 'svelte/elements';
  import { popups } from '../later/later.svelte';
  import { returnFocus } from '../lib/keys';
  import Icon from './Icon.svelte';
  import type { MenuItem } from './Menu.svelte';

  interface Props extends HTMLButtonAttributes {
    label: string;
    /** The button's face, unless it has children. */
    icon?: IconNode;
    items?: () => MenuItem[];
    /** Opens in place of a menu of `items`. */
    dialog?: Snippet<[popup: Popup, close: typeof close]>;
  }

  let { label, icon = Ellipsis, items, dialog, children, ...rest }: Props = $props();
  let anchor = $state.raw<Popup['customAnchor']>();
  let button: HTMLElement;
  let opener: HTMLElement;

  /** At the pointer, as a context menu. The keyboard's menu key gives no point. */
  export function open(event: UIEvent & { currentTarget: HTMLElement }) {
    event.preventDefault();
    opener = event.currentTarget;
    const point = event instanceof MouseEvent && event.button && new DOMRect(event.x, event.y);
    anchor = point ? { getBoundingClientRect: () => point } : button;
  }

  /** The focus goes back first, so that `then` can move it on. */
  async function close(then?: () => unknown) {
    anchor = undefined;
    await tick();
    returnFocus(opener);
    then?.();
  }

  // The button's own click closes it.
  const leave = (event: Event) =>
    button.contains(event.target as Node) ? event.preventDefault() : close();

  const popup: Popup = $derived({
    customAnchor: anchor,
    sideOffset: 4,
    collisionPadding: 6,
    trapFocus: false,
    onEscapeKeydown: () => close(),
    onInteractOutside: leave,
    onFocusOutside: leave,
    onCloseAutoFocus: (event) => event.preventDefault(),
  });
</script>

<button
  class={['button quiet', children ? 'worded' : 'square']}
  aria-label={label}
  aria-haspopup={dialog ? 'dialog' : 'menu'}
  aria-expanded={Boolean(anchor)}
  title={label}
  {...rest}
  bind:this={button}
  onclick={(event) => (anchor ? close() : open(event))}
>
  {#if children}{@render children()}{:else}<Icon of={icon} />{/if}
</button>
{#if anchor && popups.parts}
  {#if items}<popups.parts.Menu {label} items={items()} {popup} {close} />{/if}
  {@render dialog?.(popup, close)}
{/if}

<style>
  .worded {
    flex: initial;
    min-width: 0;
  }
</style>
