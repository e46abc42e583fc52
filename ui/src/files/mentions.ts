// Names of files in a reply. One becomes a link only if exactly one file answers to it.

import { getContext, setContext } from 'svelte';
import type { FileChange } from '../lib/protocol';
import { parameter } from '../lib/tools.svelte';
import { allCalls, field, type Item } from '../lib/transcript';

export interface Mentions {
  chat: string;
  /** Names with spaces in them, which only the chat's own files tell from words. */
  known: string[];
  /** The paths that a name could mean. */
  meanings: (name: string) => string[];
}

const KEY = Symbol();
export const useMentions = () => getContext<(() => Mentions) | undefined>(KEY);
/** Without `mentions`, nothing inside the component is a link to a file. */
export const provideMentions = (mentions?: () => Mentions) => setContext(KEY, mentions);

const ROOTED = /^(~?\/|[A-Za-z]:[\\/])./;
const ENDING = /[^./\\]\.[A-Za-z][A-Za-z\d]{1,4}$/;
const FOLDERS = 12;

export function mayBePath(name: string): boolean {
  const looksSo = ROOTED.test(name) || ENDING.test(name) || /.\/$/.test(name);
  return looksSo && name.length < 1000 && !/:\/\/|\n/.test(name);
}

/** Words and names by turns, starting and ending with words. */
export function splitAtNames(text: string, known: string[] = []): string[] {
  const spaced = known
    .filter((name) => text.includes(name))
    .map((name) => `\\S*${name.replace(/[^\p{L}\d ]/gu, '.')}|`)
    .join('');
  const parts: string[] = [];
  let done = 0;
  for (const { 0: word, index } of text.matchAll(new RegExp(`${spaced}\\S+`, 'gu'))) {
    if (word.length > 1000) continue;
    const start = index + word.search(/[^("'“‘«[]|$/);
    const name = text.slice(start, index + word.length).replace(/[)"'”’»\].,;:!?]+$/, '');
    if (!mayBePath(name)) continue;
    parts.push(text.slice(done, start), name);
    done = start + name.length;
  }
  return [...parts, text.slice(done)];
}

/** A bare name may be in the workspace, among the changed files, or in a folder that a call named. */
export function mentionsIn(chat: string, items: Item[], changed: FileChange[]): Mentions {
  const named = allCalls(items).map((call) => field(call.arguments, parameter(call.tool, 'path')));
  const places = [...new Set(named.filter((path) => typeof path === 'string'))].slice(-FOLDERS);
  const paths = [...places, ...changed.map(({ path }) => path)];
  const names = paths.map((path) => path.split(/[/\\]/).at(-1) ?? '');
  return {
    chat,
    known: [...new Set(names.filter((name) => name.includes(' ') && ENDING.test(name)))],
    meanings(name) {
      if (ROOTED.test(name)) return [name];
      const end = `/${name.replace(/\/$/, '')}`;
      const same = paths.filter((path) => path.replaceAll('\\', '/').endsWith(end));
      return [...new Set([name, ...same, ...places.map((folder) => `${folder}/${name}`)])];
    },
  };
}
