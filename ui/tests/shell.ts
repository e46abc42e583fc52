// Puts a scripted shell behind Tauri's IPC, so that tests run the whole window and its bridge.

import type { Channel } from '@tauri-apps/api/core';
import { mockIPC } from '@tauri-apps/api/mocks';
import { configure, fireEvent, render, screen } from '@testing-library/svelte';
import { tick } from 'svelte';
import type { Fields } from '../src/lib/bridge';
import type {
  Command,
  Entry,
  Live,
  Profiles,
  Replies,
  SettingsInfo,
  ShellEvent,
  ShellRequest,
  Update,
} from '../src/lib/protocol';
import { later, popups } from '../src/later/later.svelte';
import Window from '../src/Window.svelte';
import { chat, page } from './journal';

await Promise.all([later.load(), popups.load()]);
configure({ asyncUtilTimeout: 20_000 });

export type Script = {
  [Name in keyof Replies]?: (fields: Fields<Name>) => Replies[Name] | Promise<Replies[Name]>;
};

export const SETTINGS: SettingsInfo = {
  model: { provider: 'hosted', model: 'small' },
  providers: [
    {
      id: 'hosted',
      name: 'Hosted',
      about: '',
      base_url: 'https://models.example',
      needs_key: true,
      key_variable: 'HOSTED_KEY',
      key: 'missing',
      set_up: false,
    },
  ],
  spending_cap: null,
  home: '/home/me',
  file: '/home/me/settings.toml',
  version: '1.0.0',
};

export const PROFILES: Profiles = {
  built_in: [
    {
      name: 'tool_calling',
      role: '',
      goal: '',
      model: '',
      style: 'tool_calling',
      tools: [],
      max_steps: null,
      planning_interval: null,
      instructions: '',
      system_prompt: '',
      planning_prompt: '',
      output_schema: '',
      checks: [],
    },
  ],
  own: [],
  problems: [],
  system_prompt: 'You are Deskhand.',
  planning_prompt: 'Plan.',
};

const TOOLS = [
  { name: 'ask_user', role: 'asks' },
  { name: 'load_tools', role: { bookkeeping: 'tools' } },
  { name: 'todo_write', role: { bookkeeping: 'tasks' } },
] as Replies['ListDeclarations'];

/** Lets every reply that is already on its way arrive and be drawn. */
export async function settle(): Promise<void> {
  await new Promise((resolve) => setTimeout(resolve));
  await tick();
}

export function scriptShell(script: Script) {
  const commands: Command[] = [];
  let channel: Channel<Update> | undefined;
  const requests: ShellRequest[] = [];
  let events: Channel<ShellEvent> | undefined;
  mockIPC((name, payload) => {
    const args = payload as {
      command: Command;
      request: ShellRequest;
      channel: Channel<Update>;
      events: Channel<ShellEvent>;
    };
    if (name === 'subscribe') return void ({ channel, events } = args);
    if (name === 'shell') {
      requests.push(args.request);
      return { has_tray: true, quick_key: 'Ctrl+Alt+Space', problems: [], zoom: 100 };
    }
    commands.push(args.command);
    const answer = script[args.command.command];
    if (!answer) throw `The test did not expect ${args.command.command}.`;
    return answer(args.command as never);
  });
  const push = async (...updates: Update[]) => {
    for (const update of updates) channel?.onmessage(update);
    await settle();
  };
  return {
    script,
    push,
    requests,
    tell: (event: ShellEvent) => (events?.onmessage(event), settle()),
    sent: (name: keyof Replies) => commands.filter(({ command }) => command === name),
    live: (chat: string, live: Live) => push({ update: 'live', chat, live }),
    store: (chat: string, entries: Entry[]) =>
      push(...entries.map((entry): Update => ({ update: 'entry', chat, entry }))),
  };
}

/** Opens the window on an empty chat, `new`. The store also holds `chats`. */
export async function openWindow(script: Script = {}, chats: Record<string, Entry[]> = {}) {
  const shell = scriptShell({
    GetSettings: () => SETTINGS,
    ListLocalModels: () => ({ models: [], available_memory: 0, folder: '', unavailable: null }),
    ListRecentChats: () => Object.keys(chats).map((id) => chat(id)),
    NewChat: () => chat('new', { title: '' }),
    ReadChat: ({ chat: id, place }) =>
      page(chat(id, { title: id in chats ? id : '' }), chats[id] ?? [], place),
    ListStaged: () => [],
    ListMyFolders: () => [],
    LocateFile: () => [],
    ListDeclarations: () => TOOLS,
    ListProcesses: () => [],
    ListProfiles: () => PROFILES,
    ListChanges: () => [],
    GetBrowserStatus: () => ({ open: false, taken_over: false, request: null }),
    GetDeskStatus: () => ({ offered: true, own: false, open: false, taken_over: false }),
    FindServers: () => [],
    ListPreferences: () => [],
    Send: () => null,
    Stop: () => null,
    ...script,
  });
  const { unmount } = render(Window);
  await settle();
  return { ...shell, unmount };
}

export const composer = () => screen.getByLabelText<HTMLTextAreaElement>('Message');

export const type = (field: HTMLElement, value: string) =>
  fireEvent.input(field, { target: { value } });

export async function click(name: string | RegExp, role = 'button'): Promise<void> {
  await fireEvent.click(screen.getByRole(role, { name }));
  await settle();
}

export async function press(key: string, more: KeyboardEventInit = {}): Promise<boolean> {
  const allowed = await fireEvent.keyDown(document.activeElement ?? document.body, {
    key,
    ...more,
  });
  await settle();
  return allowed;
}

export const texts = (selector: string) =>
  [...document.querySelectorAll(selector)].map((element) => element.textContent.trim());
