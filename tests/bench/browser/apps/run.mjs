// Plays and judges the tasks. --peers adds Playwright MCP and the targets, and --only-peers leaves
// Deskhand out. Other arguments pick tasks by name. VERBOSE=1 prints each call and its result.

import { throws } from 'node:assert';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { start } from './apps.mjs';
import { play } from './play.mjs';
import { DESKHAND, PLAYWRIGHT } from './sides.mjs';
import { judge, reset, TASKS } from './tasks.mjs';

const { values: flags, positionals: picked } = parseArgs({
  options: { peers: { type: 'boolean' }, 'only-peers': { type: 'boolean' } },
  allowPositionals: true,
});
const tasks = TASKS.filter(({ name }) => !picked.length || picked.some((p) => name.includes(p)));
const sides = flags.peers ? [DESKHAND, PLAYWRIGHT] : [flags['only-peers'] ? PLAYWRIGHT : DESKHAND];
const faults = tasks.length ? [] : ['No task has that name.'];

const folder = mkdtempSync(join(tmpdir(), 'web-apps-'));
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit(1));
const addresses = await start(folder);
process.on('exit', () => rmSync(folder, { recursive: true, maxRetries: 5 }));

/** Gives the cost, or why there is none. */
async function attempt(side, task) {
  try {
    reset(task, folder);
    throws(() => judge(task, folder), /Not done/, 'The judge passed an untouched app.');
    const { answer, cost } = await play(side, task, addresses[task.app], join(folder, 'files'));
    judge(task, folder, answer);
    return cost;
  } catch (error) {
    faults.push(`${task.name}, ${side.name}: ${error.message.slice(0, 1500)}`);
    return 'failed';
  }
}

const COLUMNS = {
  requests: 'Requests',
  conversation: 'Conversation',
  prompt: 'System prompt',
  definitions: 'Tool definitions',
  characters: 'All characters',
};
const print = (...cells) => console.log(`| ${cells.join(' | ')} |`);
const cells = (cell) => Object.keys(COLUMNS).map(cell);

console.log(`Each cell is ${sides.map(({ name }) => name).join(' / ')}.\n`);
print('Task', ...Object.values(COLUMNS));
print('---', ...cells(() => '---:'));
const done = [];
for (const task of tasks) {
  const costs = [];
  for (const side of sides) costs.push(await attempt(side, task));
  print(task.name, ...cells((what) => costs.map((cost) => cost[what] ?? cost).join(' / ')));
  if (costs.every((cost) => cost.requests)) done.push({ task, costs });
}
const sums = (what) => sides.map((_, i) => done.reduce((n, { costs }) => n + costs[i][what], 0));
print(`${done.length} of ${tasks.length} tasks done`, ...cells((what) => sums(what).join(' / ')));
console.log('\nThis measures the tools, not a model: each sequence is fixed in advance.');

if (flags.peers && done.length < tasks.length) {
  faults.push('The targets cannot be judged until both sides do every task.');
} else if (flags.peers) {
  const share = (what) => sums(what).reduce((own, peer) => own / peer);
  print("Deskhand's share", ...cells((what) => (what === 'prompt' ? '' : share(what).toFixed(2))));
  for (const what of ['requests', 'characters']) {
    if (share(what) > 0.5) faults.push(`Deskhand takes more than half the ${what}.`);
    for (const { task, costs } of done) {
      if (costs[0][what] > costs[1][what]) faults.push(`${task.name} takes more ${what}.`);
    }
  }
}
for (const fault of faults) console.error(fault);
process.exit(faults.length ? 1 : 0);
