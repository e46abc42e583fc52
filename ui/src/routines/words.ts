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

/** Why a step stopped, and apart from that the sentences for whoever edits the routine's file. */
export function withoutCode(reason: string): { plain: string; code: string } {
  const sentences = reason.split(/(?<=[.?!]\s)(?=[\p{Lu}“`])/u);
  const part = (isCode: boolean) =>
    sentences.filter((sentence) => sentence.includes('`') === isCode).join('');
  return part(false) ? { plain: part(false), code: part(true) } : { plain: reason, code: '' };
}
