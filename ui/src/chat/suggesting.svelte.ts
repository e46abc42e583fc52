import { FileText, Folder, type IconNode } from 'lucide';
import { dispatch } from '../lib/bridge';
import { messageOf } from '../lib/words';
import type { App } from '../state/app.svelte';
import { SLASH_SOURCES } from './slash-sources';

export interface Suggestion {
  name: string;
  about: string;
  icon: IconNode;
  /** Takes the place of what was typed. Without it, that is removed. */
  insert?: string;
  run?: () => void;
}

interface Group {
  heading: string;
  items: Suggestion[];
  error?: string;
}

export interface Trigger {
  mark: '@' | '/';
  query: string;
  /** Where the mark is. */
  start: number;
}

/** A `/` counts only at the very start, and an `@` only at a word's, which spares paths and mail. */
export function triggerAt(text: string, caret: number): Trigger | undefined {
  const from = Math.max(caret - 200, 0);
  const before = text.slice(from, caret);
  const slash = from === 0 ? /^[/／]([^\s/]*)$/.exec(before) : null;
  const query = (slash ?? /(?:^|[^\w.+@-])[@＠]([^\s@]*)$/.exec(before))?.[1];
  if (query === undefined) return undefined;
  return { mark: slash ? '/' : '@', query, start: caret - query.length - 1 };
}

/** The menu that `@` and `/` open in the composer. */
export class Suggesting {
  trigger = $state.raw<Trigger>();
  active = $state(0);
  #listed = $state.raw<Group[]>();
  #dismissed: number | undefined;
  #asked = 0;
  #answer: Promise<void> | undefined;
  #app: App;

  /** Absent until there is an answer. */
  readonly groups = $derived.by(() => {
    if (this.trigger?.mark !== '/') return this.#listed;
    const query = this.trigger.query.toLowerCase();
    const place = ({ name }: Suggestion) => name.toLowerCase().indexOf(query);
    const best = ({ items }: Group) => (items[0] ? place(items[0]) : Infinity);
    return this.#listed
      ?.map((group) => {
        const items = group.items.filter((item) => place(item) >= 0);
        return { ...group, items: items.sort((a, b) => place(a) - place(b)) };
      })
      .filter(({ items, error }) => items.length || error)
      .sort((a, b) => best(a) - best(b));
  });

  readonly items = $derived(this.trigger ? (this.groups?.flatMap(({ items }) => items) ?? []) : []);

  constructor(app: App) {
    this.#app = app;
  }

  look(text: string, caret: number): void {
    const [before, found, chat] = [this.trigger, triggerAt(text, caret), this.#app.current?.id];
    if (found?.start !== this.#dismissed) this.#dismissed = undefined;
    if (!found || !chat || this.#dismissed !== undefined) return this.close();
    const goesOn = found.mark === before?.mark && found.start === before.start;
    if (goesOn && found.query === before.query) return;
    this.trigger = found;
    this.active = 0;
    if (!goesOn) this.#listed = undefined;
    if (found.mark === '@') this.#ask([{ heading: 'Files', list: () => this.#files(chat, found) }]);
    else if (!goesOn) {
      this.#ask(
        SLASH_SOURCES.map(({ heading, list }) => ({ heading, list: () => list(this.#app, chat) })),
      );
    }
  }

  close(): void {
    this.trigger = undefined;
  }

  /** It stays closed for this word. */
  dismiss(): void {
    this.#dismissed = this.trigger?.start;
    this.close();
  }

  move(by: number): void {
    this.active = (this.active + by + this.items.length) % this.items.length;
  }

  /** Waits for the answer to what was typed last, so that a quick Enter takes no stale one. */
  async chosen(): Promise<Suggestion | undefined> {
    await this.#answer;
    return this.items[this.active];
  }

  #ask(sources: { heading: string; list: () => Suggestion[] | Promise<Suggestion[]> }[]): void {
    const mine = ++this.#asked;
    const groups = sources.map(async ({ heading, list }): Promise<Group> => {
      try {
        return { heading, items: await list() };
      } catch (error) {
        return { heading, items: [], error: messageOf(error) };
      }
    });
    this.#answer = Promise.all(groups).then((all) => {
      if (mine === this.#asked) this.#listed = all;
    });
  }

  async #files(chat: string, { query }: Trigger): Promise<Suggestion[]> {
    const attachments = this.#app.current?.attachments;
    return (await dispatch('FindFiles', { chat, query })).map((path) => {
      const cut = path.lastIndexOf('/', path.length - 2) + 1;
      return {
        name: path.slice(cut),
        about: path.slice(0, cut),
        icon: path.endsWith('/') ? Folder : FileText,
        insert: `@${path} `,
        run: () => void attachments?.add({ from: 'workspace', path }),
      };
    });
  }
}
