// How the protocol's values read on the screen.

import type { Authority, ChatState, FileChange, Lasting } from './protocol';

export function counted(count: number, noun: string): string {
  return `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export const STATES: Record<ChatState, string> = {
  idle: '',
  thinking: 'Thinking',
  acting: 'Acting',
  waiting: 'Waiting for you',
  paused: 'Paused',
  elsewhere: 'Running elsewhere',
};

const ANSWERS: Record<Lasting, string> = {
  once: 'You allowed it once',
  chat: 'You allowed it for this chat',
  always: 'You allowed it always',
};

function authority(one: Authority): string {
  switch (one.by) {
    case 'default':
      return 'Needs no approval';
    case 'trusted_workspace':
      return 'Allowed in this trusted workspace';
    case 'rule':
      return `Allowed by the rule ${visible(one.rule)}`;
    case 'user':
      return ANSWERS[one.lasting];
    case 'auto':
      return 'Allowed by --auto';
  }
}

export function allowedBy(authorities: Authority[]): string {
  return authorities.map(authority).join(' · ') || 'Never ran';
}

/** Spells out the control and direction characters with which a name could pose as another. */
export function visible(text: string): string {
  return text.replace(/[\p{Cc}\p{Bidi_Control}\u200b\ufeff]/gu, (character) => {
    if (character === '\t') return character;
    return `⟨U+${character.charCodeAt(0).toString(16).toUpperCase().padStart(4, '0')}⟩`;
  });
}

function below(path: string, folder: string): string | undefined {
  const root = folder.replace(/[/\\]$/, '');
  const inside = root !== '' && path.startsWith(root) && /[/\\]/.test(path.charAt(root.length));
  return inside ? path.slice(root.length) : undefined;
}

/** Relative to the workspace if inside it, else to the home, else whole. */
export function shortPath(path: string, home: string, workspace = ''): string {
  if (path === home) return '~';
  const inHome = below(path, home);
  return visible(below(path, workspace)?.slice(1) || (inHome ? `~${inHome}` : path));
}

export function baseName(path: string): string {
  return visible(path.split(/[/\\]/).findLast(Boolean) ?? path);
}

/** Stands in for a call's summary until there is one: "Browser click". */
export function toolWords(tool: string): string {
  return tool
    .replace('__', ': ')
    .replace(/_+/g, ' ')
    .replace(/^./, (first) => first.toUpperCase());
}

export function shortcut(key: string): string {
  return navigator.userAgent.includes('Mac') ? `⌘${key}` : `Ctrl+${key}`;
}

/** "812 MiB", "2.6 GiB". */
export function size(bytes: number): string {
  const mebibytes = bytes / 2 ** 20;
  return mebibytes < 1000 ? `${Math.ceil(mebibytes)} MiB` : `${(mebibytes / 1024).toFixed(1)} GiB`;
}

const CHANGES = {
  created: 'Created',
  modified: 'Changed',
  deleted: 'Deleted',
  mode_changed: 'Permissions changed',
};

export function changeInWords({ change }: FileChange, short: (path: string) => string) {
  return change.kind === 'moved' ? `Moved from ${short(change.from)}` : CHANGES[change.kind];
}
