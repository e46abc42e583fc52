import { SvelteMap } from 'svelte/reactivity';
import { dispatch } from '../lib/bridge';
import type { ChatPage, Entry, Place, UndoReport, UndoScope } from '../lib/protocol';
import { added, NOTHING, spendingIn } from '../lib/spending';
import { foldTurns, mergeEntries, type Turn } from '../lib/transcript';
import { messageOf } from '../lib/words';
import { Attachments } from './attachments.svelte';
import type { Chats } from './chats.svelte';
import { LiveTurn } from './live.svelte';
import { attempt } from './notices.svelte';
import { Remote } from './remote.svelte';

export type Direction = 'Undo' | 'Redo';

/** How many turns are kept at the end, and how many before those, however long the chat is. */
const LATEST = 16;
const HIDDEN = '[hidden secret ';
const PAST = 40;

/** Turns before the latest, which the user has scrolled or jumped to. */
interface Past {
  turns: Turn[];
  earlier: boolean;
  /** More lie between these and the latest. */
  gap: boolean;
}

/** The part of one chat's transcript that is in use, and its changed files. */
export class Conversation {
  readonly id: string;
  readonly live = new LiveTurn();
  readonly attachments: Attachments;
  readonly changes = new Remote(() => dispatch('ListChanges', { chat: this.id }));
  readonly processes = new Remote(() => dispatch('ListProcesses', { chat: this.id }));
  /** For a turn that has other versions, all of them. */
  readonly versions = new SvelteMap<number, number[]>();
  /** The latest turns. */
  turns = $state.raw<Turn[]>([]);
  spent = $state.raw(NOTHING);
  /** Until then it holds only the entries that arrived as updates. */
  loaded = $state(false);
  error = $state('');
  /** The turn that the transcript should go to. */
  target = $state.raw<{ turn: number; marked: boolean }>();
  /** The user has paused the turn, though it may not have come to a halt yet. */
  pausing = $state(false);
  reverting = $state(false);
  reverted = $state.raw<{ direction: Direction; scope: UndoScope; report: UndoReport }>();
  #chats: Chats;
  #entries: Entry[] = [];
  #hasPast = $state(false);
  #past = $state.raw<Past>();
  /** The last entry that `spent` was read with. */
  #counted = 0;
  #loads = 0;

  readonly gap = $derived(this.#past?.gap ?? false);
  readonly earlier = $derived(this.#past?.earlier ?? this.#hasPast);
  readonly shown = $derived([...(this.#past?.turns ?? []), ...(this.gap ? [] : this.turns)]);

  constructor(id: string, chats: Chats) {
    this.id = id;
    this.#chats = chats;
    this.attachments = new Attachments(id);
  }

  /** Reads the chat's end afresh. Updates may overtake the reply, and are kept. */
  async load(): Promise<void> {
    const [mine, asked] = [++this.#loads, this.#chats.now()];
    try {
      const page = await this.#read({ at: 'end' });
      if (mine !== this.#loads) return;
      this.#chats.replied(page.info, asked);
      this.#take(page);
      this.loaded = true;
      this.error = '';
    } catch (error) {
      if (mine === this.#loads) this.error = messageOf(error);
    }
  }

  #take({ entries, earlier, spent, seq }: ChatPage): void {
    const first = entries[0]?.turn ?? 0;
    const joins = this.loaded && this.#entries.some(({ turn }) => turn === first);
    const before = joins ? this.#entries.filter(({ turn }) => turn < first) : [];
    const since = this.#entries.filter((entry) => entry.seq > seq);
    if (!joins) this.#past = undefined;
    if (!before.length) this.#hasPast = earlier;
    this.#counted = seq;
    this.spent = since.map(({ event }) => spendingIn(event)).reduce(added, spent);
    // A stored entry changes only when a password is taken out of it.
    const redacted = entries.filter(({ event }) => JSON.stringify(event).includes(HIDDEN));
    this.turns = this.turns.filter(({ number }) => redacted.every(({ turn }) => turn !== number));
    this.#keep([...before, ...entries, ...since]);
  }

  receive(entry: Entry): void {
    const { follows, event, seq } = entry;
    this.live.supersede(entry);
    if (event.type === 'turn_ended') {
      this.pausing = false;
      if (this.loaded) void this.changes.load();
    }
    if (seq <= this.#counted) return;
    const kept = this.#entries.filter(({ turn }) => turn <= (follows ?? Infinity));
    this.spent = added(this.spent, spendingIn(event));
    this.#keep(mergeEntries(kept, [entry]));
    if (follows === undefined) return;
    this.#past = undefined;
    this.#hasPast &&= kept.length > 0;
    if (this.#loads) void this.load();
  }

  #keep(entries: Entry[]): void {
    this.#entries = entries;
    this.turns = foldTurns(entries, this.turns);
  }

  /** Lets go of all but the end, where the user now is. */
  toEnd(): void {
    this.#past = undefined;
    const first = this.turns.at(-LATEST)?.number;
    if (first === undefined || this.turns.length < 1.5 * LATEST) return;
    this.#hasPast = true;
    this.#keep(this.#entries.filter(({ turn }) => turn >= first));
  }

  /** Reads on above or below what is shown. Gives the way to show it, so that the view can hold still. */
  async more(side: 'earlier' | 'later'): Promise<() => void> {
    const [past, first] = [this.#past, this.shown[0]?.number];
    const last = past?.turns.at(-1)?.number ?? 0;
    const page = await this.#read(
      side === 'earlier' ? { at: 'before', turn: first ?? 0 } : { at: 'from', turn: last + 1 },
    );
    return () => {
      if (past !== this.#past || first !== this.shown[0]?.number) return;
      const [held, read] = [past?.turns ?? [], foldTurns(page.entries)];
      if (side === 'later') return this.#look([...held, ...read], this.earlier);
      const turns = [...read, ...held];
      const gap = this.gap || turns.length > PAST;
      this.#past = { turns: turns.slice(0, PAST), earlier: page.earlier, gap };
    };
  }

  #look(read: Turn[], earlier: boolean): void {
    const turns = read.filter(({ number }) => number < (this.turns[0]?.number ?? 0));
    const gap = turns.length === read.length;
    this.#past = { turns: turns.slice(-PAST), earlier: earlier || turns.length > PAST, gap };
  }

  async reveal(turn: number, marked: boolean): Promise<void> {
    if (!this.shown.some(({ number }) => number === turn)) {
      const page = await attempt(this.#read({ at: 'from', turn }));
      if (!page?.entries.length) return;
      this.#look(foldTurns(page.entries), page.earlier);
    }
    this.target = { turn, marked };
  }

  async #read(place: Place): Promise<ChatPage> {
    const page = await dispatch('ReadChat', { chat: this.id, place });
    for (const all of page.versions) for (const turn of all) this.versions.set(turn, all);
    return page;
  }

  async showVersion(turn: number): Promise<void> {
    if ((await attempt(dispatch('ShowVersion', { chat: this.id, turn }))) === undefined) return;
    const past = this.#past;
    await this.load();
    if (past?.turns.some(({ number }) => this.versions.get(turn)?.includes(number)))
      this.#past = undefined;
    await this.reveal(turn, false);
  }

  /** Answers the message anew that this turn, or the last, goes back to. */
  async regenerate(upTo = Infinity): Promise<void> {
    const turn = [...this.shown, ...this.turns].findLast(
      ({ number, message }) => number <= upTo && message !== undefined,
    );
    if (turn) await attempt(dispatch('Resend', { chat: this.id, turn: turn.number, text: null }));
  }

  async pause(): Promise<void> {
    this.pausing = true;
    await attempt(dispatch('Pause', { chat: this.id }));
  }

  async proceed(oneStep: boolean): Promise<void> {
    this.pausing = oneStep;
    await attempt(dispatch('Proceed', { chat: this.id, one_step: oneStep }));
  }

  async revert(direction: Direction, scope: UndoScope, keep: string[] = []): Promise<void> {
    if (this.reverting) return;
    this.reverting = true;
    const chosen = { chat: this.id, scope };
    const report = await attempt(
      direction === 'Undo' ? dispatch('Undo', { ...chosen, keep }) : dispatch('Redo', chosen),
    );
    await this.changes.load();
    this.reverted = report && { direction, scope, report };
    this.reverting = false;
  }
}
