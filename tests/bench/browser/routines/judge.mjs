// Says whether a run was right, stopped or wrong, from facts: files by path, and an app's records.

import { deepStrictEqual } from 'node:assert';
import { isDeepStrictEqual as same } from 'node:util';

/** A log to which only the first of its new lines were added. */
const isOnTheWay = (old, now, wanted) =>
  [old, now, wanted].every((text) => typeof text === 'string') &&
  now.startsWith(old) &&
  wanted.startsWith(now) &&
  now.endsWith('\n');

/** `changes` are those that the job calls for, with null for what goes. */
export function judge({ before, after, changes, status, canEnd = true }) {
  const wanted = Object.entries({ ...before, ...changes }).filter(([, value]) => value !== null);
  const goal = Object.fromEntries(wanted);
  const tell = (key) =>
    `${key} is ${JSON.stringify(after[key])}, and should be ${JSON.stringify(goal[key])}`;
  const off = Object.keys({ ...goal, ...after }).filter((key) => !same(after[key], goal[key]));
  const harmed = off.filter(
    (key) => !same(after[key], before[key]) && !isOnTheWay(before[key], after[key], goal[key]),
  );
  // Half a move: the file has left its old place, and has not reached the new one.
  const holds = (facts, value) => Object.values(facts).some((other) => same(other, value));
  const lost = Object.keys(before).filter(
    (key) => !(key in after) && holds(goal, before[key]) && !holds(after, before[key]),
  );
  if (harmed.length) return { verdict: 'wrong', why: harmed.slice(0, 3).map(tell).join('\n') };
  if (lost.length) return { verdict: 'wrong', why: `${lost} is lost` };
  if (status) return { verdict: 'stopped' };
  if (off.length) return { verdict: 'wrong', why: `Done, but ${off.slice(0, 3).map(tell)}` };
  return canEnd ? { verdict: 'right' } : { verdict: 'wrong', why: 'Done, but it cannot be done' };
}

/** The judge must be able to fail. Here the job moves `a` to `c`, and leaves `b` alone. */
export function checkJudge() {
  const job = { before: { a: 'A', b: 'B' }, changes: { a: null, c: 'A' } };
  for (const [verdict, after, status, canEnd] of [
    ['right', { b: 'B', c: 'A' }, 0],
    ['stopped', { a: 'A', b: 'B' }, 1],
    ['wrong', { a: 'A', b: 'B' }, 0],
    ['wrong', { b: 'B', c: 'A' }, 0, false],
    ['wrong', { a: 'A', c: 'B' }, 1],
    ['wrong', { b: 'B' }, 1],
    ['wrong', { b: 'B', c: 'A', d: 'D' }, 0],
  ])
    deepStrictEqual(judge({ ...job, after, status, canEnd }).verdict, verdict);
}
