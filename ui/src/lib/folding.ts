// Which of a turn's items are folded away, so that its words and its results stand out.

import { tools } from './tools.svelte';
import { allCalls, type Call, type Item } from './transcript';

export interface Run {
  kind: 'run';
  key: string;
  calls: Call[];
}

export interface Row {
  item: Item | Run;
  /** The key of the run that it is folded into. */
  run?: string;
}

const FEWEST = 3;

/** It served only the model, and the user had no part in it. A memory or a skill does concern them. */
export function isBookkeeping({ tool, started, finished }: Call): boolean {
  const role = tools.get(tool)?.role;
  const keeps = typeof role === 'object' && 'bookkeeping' in role && role.bookkeeping;
  return (
    ['nothing', 'tools', 'tasks'].includes(keeps || '') &&
    finished?.outcome.status === 'ok' &&
    !started?.allowedBy.some(({ by }) => by === 'user')
  );
}

/** What went wrong, a picture and the user's own answer stay in sight. */
function isQuiet(item: Item): boolean {
  if (item.kind !== 'call') return item.kind === 'reply' && !item.text.trim();
  return allCalls([item]).every(
    ({ tool, finished }) =>
      finished?.outcome.status === 'ok' &&
      !finished.outcome.images.length &&
      tools.get(tool)?.role !== 'asks',
  );
}

/** A run is finished once words follow it, or the turn is over. */
export function folded(items: Item[], over: boolean): Row[] {
  const spoken = items.findLastIndex((item) => item.kind === 'reply' && item.text.trim());
  const rows: Row[] = [];
  let quiet: Item[] = [];
  const close = () => {
    const calls = quiet.filter((item) => item.kind === 'call').filter((it) => !isBookkeeping(it));
    const run = calls.length < FEWEST ? undefined : `run ${calls[0]?.key}`;
    if (run) rows.push({ item: { kind: 'run', key: run, calls } });
    rows.push(...quiet.map((item) => ({ item, run })));
    quiet = [];
  };
  items.forEach((item, index) => {
    if ((over || index < spoken) && isQuiet(item)) return quiet.push(item);
    close();
    rows.push({ item });
  });
  close();
  return rows;
}

/** That of its last action, or else of its last step. */
export function summaryOf({ calls }: Run): string {
  const last = calls.findLast(({ tool }) => !tools.get(tool)?.read_only) ?? calls.at(-1);
  return last?.finished?.outcome.summary ?? '';
}
