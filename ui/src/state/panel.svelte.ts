import type { Browsers } from './browsers.svelte';
import type { Desks } from './desks.svelte';

export type Tab = 'browser' | 'desk' | 'preview' | 'tasks' | 'files' | 'processes';

/** What the side panel shows. Left alone, it is there while the chat has a browser or a desk. */
export class Panel {
  #chosen = $state<Tab | 'closed'>();
  #file = $state.raw<{ chat: string; path: string }>();
  #browsers: Browsers;
  #desks: Desks;

  constructor(browsers: Browsers, desks: Desks) {
    this.#browsers = browsers;
    this.#desks = desks;
  }

  tabs(chat: string): Tab[] {
    const preview = this.previewed(chat) ? ['preview' as const] : [];
    return [...this.#live(chat), ...preview, 'tasks', 'files', 'processes'];
  }

  previewed(chat: string): string | undefined {
    return this.#file?.chat === chat ? this.#file.path : undefined;
  }

  preview(chat: string, path: string): void {
    this.#file = { chat, path };
    this.show('preview');
  }

  #live(chat: string): Tab[] {
    return [
      ...(this.#desks.status(chat).open ? ['desk' as const] : []),
      ...(this.#browsers.status(chat).open ? ['browser' as const] : []),
    ];
  }

  /** The tab that the user cannot leave, as the assistant waits for them there. */
  held(chat: string): Tab | undefined {
    if (this.#browsers.status(chat).open && this.#browsers.needsUser(chat)) return 'browser';
    const { open, taken_over } = this.#desks.status(chat);
    return open && taken_over ? 'desk' : undefined;
  }

  shown(chat: string): Tab | undefined {
    const chosen = this.tabs(chat).find((tab) => tab === this.#chosen);
    const usual = this.#chosen === 'closed' ? undefined : this.#live(chat)[0];
    return this.held(chat) ?? chosen ?? usual;
  }

  show(tab: Tab): void {
    this.#chosen = tab;
  }

  toggle(chat: string): void {
    this.#chosen = this.shown(chat) ? 'closed' : this.tabs(chat)[0];
  }

  /** A browser or a desk has opened, which the user would want to see. */
  opened(): void {
    this.#chosen = undefined;
  }
}
