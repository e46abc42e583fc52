import { createContext } from 'svelte';
import { SvelteMap } from 'svelte/reactivity';
import { dispatch, subscribe } from '../lib/bridge';
import type { ChatInfo, Preset, Update } from '../lib/protocol';
import { loadTools, tools } from '../lib/tools.svelte';
import { messageOf } from '../lib/words';
import { Routines } from '../routines/routines.svelte';
import { Browsers } from './browsers.svelte';
import { Chats } from './chats.svelte';
import { Conversation } from './conversation.svelte';
import { Desks } from './desks.svelte';
import { Drafts } from './drafts.svelte';
import { BuiltIn } from './built-in.svelte';
import { attempt } from './notices.svelte';
import { Panel } from './panel.svelte';
import { Remote } from './remote.svelte';
import { Search } from './search.svelte';
import { toasts } from './toasts.svelte';

export type Page = 'chat' | 'routines' | 'activity' | 'settings';

/** The empty chat may have another id after a restart, so its draft is kept under this one. */
const NEW_DRAFT = 'new';

/** What the window shows, and what its controls do. */
export class App {
  readonly browsers = new Browsers();
  readonly chats = new Chats();
  readonly desks = new Desks();
  readonly drafts = new Drafts();
  readonly panel = new Panel(this.browsers, this.desks);
  readonly routines = new Routines();
  readonly search = new Search();
  readonly settings = new Remote(() => dispatch('GetSettings', {}));
  readonly profiles = new Remote(() => dispatch('ListProfiles', {}));
  readonly myFolders = new Remote(() => dispatch('ListMyFolders', {}));
  readonly builtIn = new BuiltIn(this.settings);
  /** It is the quick window's, which shows one chat and has no list. */
  isQuick = false;
  page = $state<Page>('chat');
  sidebarOpen = $state(true);
  /** The sidebar of a narrow window, which covers the page. */
  drawerOpen = $state(false);
  current = $state.raw<Conversation>();
  /** The chat whose title is being changed. */
  renaming = $state.raw<ChatInfo>();
  /** Why there is no chat to type into. */
  startError = $state('');
  /** Counts the times that the composer should take the focus. */
  focusRequests = $state(0);
  /** Counts the calls that started or finished, in any chat. */
  callEvents = $state(0);

  /** Counts the changes to MCP servers. */
  serverEvents = $state(0);

  readonly info = $derived(this.current && this.chats.get(this.current.id));
  readonly state = $derived(this.info?.state ?? 'idle');
  /** The turn is this window's own, to stop or to steer. */
  readonly running = $derived(this.state !== 'idle' && this.state !== 'elsewhere');
  readonly home = $derived(this.settings.value?.home ?? '');

  #conversations = new SvelteMap<string, Conversation>();
  #emptyChat = $state<string>();
  #navigations = 0;
  #starting: Promise<void> | undefined;

  async start(): Promise<void> {
    const subscribed = attempt(subscribe((update) => this.#receive(update)));
    await Promise.all([
      subscribed,
      this.newChat(),
      this.settings.load(),
      this.profiles.load(),
      this.chats.listing.load(),
      loadTools(),
    ]);
  }

  /** The command line shares the store, so anything may have changed while the window was away. */
  async refresh(): Promise<void> {
    const { current, info } = this;
    // Settings read the keychain, whose unlock prompt would bring the focus back here in a loop.
    const settings = this.settings.error && this.settings.load();
    await Promise.all([
      settings,
      tools.size || loadTools(),
      this.profiles.load(),
      this.chats.listing.load(),
    ]);
    if (current !== this.current) return;
    if (!current || (info && !this.info)) await this.#startChat();
    else await this.#load(current);
  }

  show(page: Page): void {
    this.page = page;
    this.drawerOpen = false;
    if (page === 'chat') this.focusComposer();
  }

  /** Without a name, the list of them. */
  showRoutine(name?: string): void {
    this.routines.chosen = name;
    this.show('routines');
  }

  get hasPanel(): boolean {
    return this.page === 'chat' && !this.isQuick;
  }

  /** In the side panel or, where there is none, in the user's own app. */
  showFile(chat: string, path: string): void {
    if (this.hasPanel) this.panel.preview(chat, path);
    else this.openFile(chat, path, false);
  }

  openFile(chat: string, path: string, reveal: boolean): void {
    void attempt(dispatch('OpenFile', { chat, path, reveal }));
  }

  focusComposer(): void {
    this.focusRequests++;
  }

  newChat(): Promise<void> {
    this.show('chat');
    // At once, so that what is typed before the core answers lands in the new chat's draft.
    if (this.current?.id !== this.#emptyChat) this.current = undefined;
    return (this.#starting = this.#startChat());
  }

  /** At its end, or at a turn that a search found. */
  async open(id: string, turn?: number): Promise<void> {
    this.#navigations++;
    this.show('chat');
    const conversation = this.#switchTo(id);
    await this.#load(conversation);
    if (turn !== undefined) await conversation.reveal(turn, true);
  }

  /** For good only once the offer to undo it has gone. */
  async delete({ id, title }: ChatInfo): Promise<void> {
    await dispatch('TrashChat', { chat: id });
    const wasOpen = this.current?.id === id;
    this.chats.remove(id);
    this.#conversations.delete(id);
    toasts.show({
      text: `Deleted “${title}”`,
      undo: () => void attempt(this.#restore(id, wasOpen)),
      settle: () => {
        this.drafts.set(id, '');
        // The core does it by itself in a while.
        dispatch('DeleteChat', { chat: id }).catch(() => {});
      },
    });
    if (!wasOpen) return;
    this.current = undefined;
    await this.#startChat();
  }

  async #restore(id: string, open: boolean): Promise<void> {
    this.chats.restore(await dispatch('RestoreChat', { chat: id }));
    if (open) await this.open(id);
  }

  findChat(): void {
    this.sidebarOpen = this.drawerOpen = this.search.wanted = true;
  }

  get draft(): string {
    return this.drafts.get(this.#draftKey(this.current?.id));
  }

  set draft(text: string) {
    this.drafts.set(this.#draftKey(this.current?.id), text);
  }

  /** Rejects with the reason, and then the text is back in the draft. */
  async send(): Promise<void> {
    if (!this.current) await this.#starting;
    if (!this.current) throw new Error(this.startError);
    const [{ id: chat, attachments }, text] = [this.current, this.draft];
    const attached = attachments.all.length > 0;
    this.draft = '';
    try {
      await dispatch(attached ? 'SendAttached' : 'Send', { chat, text });
      if (attached) attachments.staged.set([]);
    } catch (error) {
      this.drafts.restore(this.#draftKey(chat), text);
      throw error;
    }
    this.#noLongerEmpty(chat);
  }

  async control(command: 'Stop' | 'Resume'): Promise<void> {
    this.focusComposer();
    if (this.current) await attempt(dispatch(command, { chat: this.current.id }));
  }

  pickWorkspace(): Promise<void> {
    return this.#configure((chat) => dispatch('PickWorkspace', { chat }));
  }

  setPreset(preset: Preset): Promise<void> {
    return this.#configure((chat) => dispatch('SetPreset', { chat, preset }));
  }

  setAgent(agent: string): Promise<void> {
    return this.#configure((chat) => dispatch('SetAgent', { chat, agent }));
  }

  async #configure(request: (chat: string) => Promise<ChatInfo>): Promise<void> {
    const reply = this.current && (await attempt(request(this.current.id)));
    if (reply) {
      // The chat may have moved on while the dialog was open, so the rest of the reply is stale.
      const { workspace, preset, agent } = reply;
      this.chats.updated({ ...reply, ...this.chats.get(reply.id), workspace, preset, agent });
    }
    this.focusComposer();
  }

  async #startChat(): Promise<void> {
    const [navigation, asked] = [++this.#navigations, this.chats.now()];
    try {
      const info = await dispatch('NewChat', {});
      this.chats.replied(info, asked);
      this.#emptyChat = info.id;
      this.startError = '';
      if (navigation === this.#navigations) this.#switchTo(info.id).loaded = true;
    } catch (error) {
      this.startError = messageOf(error);
      if (navigation === this.#navigations) this.current = undefined;
    }
  }

  #switchTo(id: string): Conversation {
    this.#forgetAllBut(id);
    return (this.current = this.#conversation(id));
  }

  /** Of the chats that are not running. */
  #forgetAllBut(shown: string | undefined): void {
    for (const other of this.#conversations.keys()) {
      const state = this.chats.get(other)?.state;
      if (other !== shown && (state === 'idle' || state === 'elsewhere'))
        this.#conversations.delete(other);
    }
  }

  #conversation(id: string): Conversation {
    const conversation = this.#conversations.get(id) ?? new Conversation(id, this.chats);
    this.#conversations.set(id, conversation);
    return conversation;
  }

  async #load(conversation: Conversation): Promise<void> {
    await conversation.load();
    if (conversation.error) return;
    const browser = this.browsers.load(conversation.id);
    await Promise.all([
      conversation.changes.load(),
      browser.catch((error) => (conversation.error = messageOf(error))),
    ]);
  }

  #receive(update: Update): void {
    if (update.update === 'entry') {
      this.#conversation(update.chat).receive(update.entry);
      if ('call' in update.entry.event) this.callEvents++;
    } else if (update.update === 'live') {
      this.#conversation(update.chat).live.receive(update.live);
    } else if (update.update === 'browser') {
      this.#opening(update.chat, update.status.open, this.browsers.status(update.chat).open);
      this.browsers.set(update.chat, update.status);
    } else if (update.update === 'desk') {
      this.#opening(update.chat, update.status.open, this.desks.status(update.chat).open);
      this.desks.set(update.chat, update.status);
    } else if (update.update === 'elsewhere') {
      void this.refresh();
    } else if (update.update === 'routines') {
      this.routines.changed();
    } else if (update.update === 'servers') {
      this.serverEvents++;
      void loadTools();
    } else {
      this.#changed(update.info);
    }
  }

  #opening(chat: string, isOpen: boolean, wasOpen: boolean): void {
    if (isOpen && !wasOpen && chat === this.current?.id) this.panel.opened();
  }

  #changed(info: ChatInfo): void {
    const before = this.state;
    this.chats.updated(info);
    if (info.state === 'idle') this.#conversations.get(info.id)?.live.clear();
    // Schedules may run for weeks without the user opening a chat.
    this.#forgetAllBut(this.current?.id);
    this.chats.dropOldest(this.current?.id);
    if (before === this.state) return;
    if (before === 'waiting') this.focusComposer();
    // A turn that could not store its ending is closed by the core when the chats are next listed.
    if (this.state === 'idle' && !this.current?.turns.at(-1)?.ending) void this.refresh();
  }

  #draftKey(id: string | undefined): string {
    return id === undefined || id === this.#emptyChat ? NEW_DRAFT : id;
  }

  #noLongerEmpty(id: string): void {
    if (id !== this.#emptyChat) return;
    this.#emptyChat = undefined;
    this.drafts.restore(id, this.drafts.get(NEW_DRAFT));
    this.drafts.set(NEW_DRAFT, '');
  }
}

export const [useApp, provideApp] = createContext<App>();
