// Saves chats as routines, replays them on changed data, and judges what they did. Arguments pick
// cases by a part of their name, or a whole area. VERBOSE=1 prints every call, routine and run.

import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { checkJudge } from './judge.mjs';
import { play } from './play.mjs';

const picked = process.argv.slice(2);
const isPicked = (name) => !picked.length || picked.some((part) => name.includes(part));
const jobs = [];
for (const area of ['files', 'csv', 'office', 'web', 'desktop']) {
  const { CASES } = await import(`./cases/${area}.mjs`);
  for (const [name, job] of Object.entries(CASES))
    if (isPicked(`${area}-${name}`)) jobs.push({ ...job, name: `${area}-${name}` });
}
const faults = jobs.length ? [] : ['No case has that name.'];

checkJudge();
const root = mkdtempSync(join(tmpdir(), 'routines-'));
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit(1));
process.on('exit', () => rmSync(root, { recursive: true, force: true, maxRetries: 5 }));

const print = (...cells) => console.log(`| ${cells.join(' | ')} |`);
const count = (runs, verdict) => runs.filter((run) => run.verdict === verdict).length;
const inStride = (runs) => runs.filter(({ kind }) => kind === 'stride');
const figures = ({ runs, draftRuns }) => [
  ...['right', 'stopped', 'wrong'].map((verdict) => count(runs, verdict)),
  `${count(inStride(runs), 'right')} of ${inStride(runs).length}`,
  draftRuns.length ? `${count(draftRuns, 'wrong')} of ${draftRuns.length}` : '',
];

print('Case', 'Saved by', 'Right', 'Stopped', 'Wrong', 'Right in stride', 'Wrong as a draft');
print('---', '---', ...Array(5).fill('---:'));
const [all, remarks] = [{ runs: [], draftRuns: [] }, []];
for (const job of jobs) {
  try {
    const played = await play(job, root);
    print(job.name, job.written ? 'a model' : 'no model', ...figures(played));
    remarks.push(...played.notes.map((note) => `${job.name}: ${note}`));
    for (const list of ['runs', 'draftRuns']) {
      all[list].push(...played[list]);
      for (const { change, kind, verdict, why, said } of played[list]) {
        const title = `${job.name}${list === 'runs' ? '' : ' as a draft'}, ${change}`;
        if (verdict === 'wrong') faults.push(`WRONG ${title}: ${why}\n${said}`);
        if (verdict === 'stopped' && kind === 'stride' && list === 'runs')
          remarks.push(`Stopped ${title}: ${said}`);
      }
    }
  } catch (error) {
    faults.push(`BROKEN ${job.name}: ${error.message}`);
  }
}
print(`${jobs.length} chats`, '', ...figures(all));
console.log('\nThis measures Deskhand, not a model: chats and written routines are scripted.');

if (count(inStride(all.runs), 'right') * 5 < inStride(all.runs).length * 4)
  faults.push('Fewer than four in five of the changes in stride ran to the right end.');
for (const remark of [...remarks, ...faults]) console.error(`\n${remark.slice(0, 1500)}`);
process.exit(faults.length ? 1 : 0);
