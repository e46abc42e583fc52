/** The key belongs to an input method. WebKit ends composition first and then sends code 229. */
export function isComposing(event: KeyboardEvent): boolean {
  return event.isComposing || event.keyCode === 229;
}

/** Moves the focus among the elements matching `selector` by arrow keys, Home and End. */
export function rove(
  event: KeyboardEvent & { currentTarget: HTMLElement },
  selector: string,
  [back, forth] = ['ArrowUp', 'ArrowDown'],
): HTMLElement | undefined {
  const items = [...event.currentTarget.querySelectorAll<HTMLElement>(selector)];
  const at = items.findIndex((item) => item === document.activeElement);
  const targets = { [back]: Math.max(at, 0) - 1, [forth]: at + 1, Home: 0, End: -1 };
  const target = targets[event.key];
  if (target === undefined) return undefined;
  event.preventDefault();
  const item = items.at(target % items.length);
  item?.focus();
  return item;
}

/** After a popup has left the page, unless the focus has gone somewhere else meanwhile. */
export function returnFocus(opener: Element | null): void {
  if (document.activeElement === document.body && opener instanceof HTMLElement)
    opener.focus({ preventScroll: true });
}
