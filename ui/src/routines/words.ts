import type { RoutineInfo, RunInfo, RunStatus } from '../lib/protocol';
import { day } from '../lib/time';

export const STATUSES: Record<RunStatus, { words: string; tone?: 'good' | 'bad' | 'warn' }> = {
  running: { words: 'Running' },
  waiting: { words: 'Waiting for you', tone: 'warn' },
  done: { words: 'Done', tone: 'good' },
  halted: { words: 'Stopped', tone: 'bad' },
  denied: { words: 'Denied', tone: 'bad' },
  stopped: { words: 'Stopped by you' },
  unknown: { words: 'Outcome unknown', tone: 'warn' },
  skipped: { words: 'Skipped' },
};

export const isUnderWay = (run: RunInfo | null): run is RunInfo => run?.ended_at === null;

/** No run has got as far as a step, so the next one starts with a preview. */
export const isNew = ({ last_run }: RoutineInfo): boolean => !last_run?.step;

const time = (at: number) => new Date(at).toLocaleTimeString([], { timeStyle: 'short' });

export const past = (at: number): string => `${day(at)}, ${time(at)}`;

export function coming(at: number): string {
  const date = new Date(at).toLocaleDateString([], {
    weekday: 'short',
    month: 'short',
    day: 'numeric',
  });
  return `${date}, ${time(at)}`;
}

export function valuesOf(params: Partial<Record<string, string>>): string {
  return Object.entries(params)
    .map(([name, value]) => `${name}: ${value}`)
    .join(' · ');
}

/** Why it stopped, or else its answer. What it changed says more than its last step did. */
export const saidBy = (run: RunInfo): string =>
  run.status === 'done' && run.did.length ? '' : run.text;

/** A name that a routine's file can have. */
export function nameFrom(title: string): string {
  const words = title.normalize().match(/\p{L}[\p{L}\p{N}]*/gu);
  return words?.slice(0, 4).join(' ').slice(0, 64).trim() ?? 'Routine';
}

/** What an expression stands for, as in "total of Amount" for `table | total("Amount") | fixed(2)`. */
export function inWords(expression: string): string {
  const [source = '', ...filters] = expression.replace(/^\.\.\./, '').split(' | ');
  const isForm =
    /^(url|shell|sql|code|json|filename|text|number|fixed|cents|yes|list|as_\w+|csv|markdown|trim)\b/;
  const [, column, field] = /^\w+(?:\["([^"]+)"\]|\.(\w+))?$/.exec(source) ?? [];
  const rest = filters.filter((filter) => !isForm.test(filter));
  const total = /^total\("([^"]+)"\)$/.exec(rest.join())?.[1];
  if (total) return `total of ${total}`;
  if (rest.length || !/^[\w.]+$|^\w+\["[^"]+"\]$/.test(source)) return expression;
  const own = source.startsWith('row') ? (column ?? field) : undefined;
  return (own ?? source.replace('.', '’s ')).replaceAll('_', ' ');
}
