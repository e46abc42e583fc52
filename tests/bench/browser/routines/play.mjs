// Plays one case: its chat, the saving, and a replay for each change. A case has these parts, of
// which those with `data` are functions of the chat's data (`given`) or of a change's:
//
//   words, chat(data, url)    what the user asks, and the model's calls
//   files(data), state(data)  the workspace, and what the web `app` has stored
//   want(data)                the changes that the job calls for, by path or record; null deletes
//   params(data), batch       the parameters, or the CSV file that gives them
//   written                   the routine that a model writes; without it, `--no-model` saves
//   oracle(text), asks(data)  the model's answer to a question, and how many a whole run may ask
//   settle                    what this user chooses for the unsettled points
//   home, desk, read          files in the home folder; a private display; a file's text as facts

import { join } from 'node:path';
import { answeringModel } from '../model.mjs';
import { judge } from './judge.mjs';
import { log, userIn } from './user.mjs';
import { plain, worldOf } from './world.mjs';

export async function play(job, root) {
  const user = userIn(join(root, job.name));
  const world = await worldOf(job, root, user.workspace);
  const desk = job.desk ? ['--desk', 'own'] : [];
  const params = (data) =>
    Object.entries(job.params?.(data) ?? {}).flatMap((pair) => ['--param', pair.join('=')]);
  const wanted = (changes) =>
    Object.fromEntries(Object.entries(changes).map(([key, value]) => [key, plain(key, value)]));
  const set = (data) => (user.put(job.home), world.set(data));

  const [drafts, questions] = [[], []];
  const model = await answeringModel((messages) => {
    const text = messages.join('\n');
    if (text.includes('You write a routine')) {
      drafts.push(messages.at(-1));
      return `\`\`\`toml\nversion = 1\n${job.written.replaceAll('URL', world.url)}\n\`\`\``;
    }
    questions.push(text);
    const known = job.oracle?.(messages.at(-1)) ?? null;
    const answer = JSON.stringify(
      known === null ? { cannot: 'It does not say.' } : { answer: known },
    );
    log(`? ${text}\n${answer}`);
    return answer;
  });

  async function have() {
    const [before, changes] = [await set(job.given), wanted(job.want(job.given))];
    if (judge({ before, after: before, changes, status: 0 }).verdict !== 'wrong')
      throw new Error('The judge passed an untouched world.');
    const words = job.words.replace('URL', world.url);
    const host = world.url ? ['--allow', `host(${new URL(world.url).host})`] : [];
    const chat = await user.chat(words, job.chat(job.given, world.url), [...host, ...desk]);
    const { why } = judge({ before, after: await world.read(), changes, status: 0 });
    if (why) throw new Error(`The chat did not do the job: ${why}`);
    return chat;
  }

  const isUnsettled = (name) => /^\W*(steps\.)*unsettled\b/m.test(user.routine(name));
  async function save(name, chat, flags) {
    const given = ['--chat', chat, ...params(job.given), ...flags];
    log((await user.must('routine', 'save', name, ...given)).said);
    if (job.settle && isUnsettled(name))
      await user.must('routine', 'settle', name, `--${job.settle}`, 'all');
    log(user.routine(name));
    await user.command('routine', 'grant', name);
  }

  async function replay(name, [change, { kind, data: changed, allowed }]) {
    const data = { ...job.given, ...changed };
    const before = await set(data);
    const given = job.batch ? ['--csv', job.batch] : params(data);
    questions.length = 0;
    const { status, said } = await user.command(
      'routine',
      'run',
      name,
      ...given,
      ...model,
      ...desk,
    );
    const changes = wanted(allowed ?? job.want(data));
    const after = await world.read();
    const run = judge({ before, after, changes, status, canEnd: kind !== 'halt' });
    if (run.verdict !== 'wrong' && questions.length > (job.asks?.(data) ?? 0))
      Object.assign(run, { verdict: 'wrong', why: `It asked ${questions.length} questions.` });
    log(`[${name}: ${change}] ${run.verdict}\n${said}`);
    return { ...run, change, kind, said };
  }

  const chat = await have();
  const changes = Object.entries(job.changes);
  const [runs, draftRuns, notes] = [[], [], []];
  await save('job', chat, job.written ? model : ['--no-model']);
  if (drafts.length > 1) notes.push(`The proof refused the written routine: ${drafts[1]}`);
  if (isUnsettled('job')) notes.push('It is unsettled.');
  for (const change of changes) runs.push(await replay('job', change));
  // Without a model, refusing to save is right too.
  const refused = (error) => (error.said ? log(error.said) : Promise.reject(error));
  if (job.written && (await save('draft', chat, ['--no-model']).then(() => true, refused))) {
    // One run shows that an unsettled routine does nothing.
    for (const change of isUnsettled('draft') ? changes.slice(0, 1) : changes)
      draftRuns.push(await replay('draft', change));
  }
  return { runs, draftRuns, notes };
}
