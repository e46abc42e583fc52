// A scripted model plays seed 1 of each task in a chat. The routine that is saved from that chat then
// plays five other seeds, with no model, given only the values in each task's words.

import { execFile } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { deskhand, installed, program, serve } from '../harness.mjs';
import { scriptedModel } from '../model.mjs';
import { APPS } from './apps.mjs';
import { CLICKING } from './clicking.mjs';
import { Player } from './player.mjs';
import { TYPING } from './typing.mjs';
import { WIDGETS } from './widgets.mjs';

const POLICIES = { ...CLICKING, ...TYPING, ...WIDGETS, ...APPS };
const [RECORDED, ...REPLAYED] = [1, 2, 3, 4, 5, 6].map((seed) => `seed${seed}`);

/** Each named group is a parameter. */
const TASKS = {
  'click-test': /button/,
  'click-button-sequence': /ONE/,
  'click-link': /"(?<word>.*)"/,
  'click-option': /Select (?<option>.*) and click/,
  'click-dialog': /Close/,
  'click-tab': /(?<tab>Tab #\d)/,
  'focus-text': /textbox/,
  'choose-list': /Select (?<item>.*) from the list/,
  'enter-text': /"(?<text>.*)"/,
  'enter-text-dynamic': /"(?<text>.*)"/,
  'enter-password': /"(?<password>.*)"/,
  'enter-date': /(?<date>\d+\/\d+\/\d+)/,
  'login-user': /"(?<user>.*)" and the password "(?<password>.*)"/,
  'read-table': /value of (?<label>.*) into/,
  'email-inbox-delete': /by (?<sender>.*) and click/,
};

function paramsOf(name, task) {
  const values = Object.entries(TASKS[name].exec(task).groups ?? {});
  const iso = (value) => value.replace(/^(\d\d)\/(\d\d)\/(\d{4})$/, '$3-$1-$2');
  return values.flatMap(([key, value]) => ['--param', `${key}=${iso(value)}`]);
}

// The page starts its own episode and tells its words and its reward, so no step runs a script.
const told = new Map();
const ADDITION = `
addEventListener('load', () => setTimeout(() => {
  const tell = (what, value) => fetch('/told/' + what + '?' + encodeURIComponent(value));
  Math.seedrandom(Number(location.search.slice(5)));
  core.EPISODE_MAX_TIME = 300000;
  core.startEpisodeReal();
  tell('task', core.getUtterance());
  const end = core.endEpisode;
  core.endEpisode = (...given) => (end(...given), tell('reward', WOB_RAW_REWARD_GLOBAL));
}));`;
const host = await serve(
  { pages: join(installed, 'miniwob/html') },
  { 'core.js': ADDITION },
  (url) => {
    if (url.pathname.startsWith('/told/'))
      told.set(url.pathname.slice(6), decodeURIComponent(url.search.slice(1)));
  },
);
const address = (name, seed) => `http://${host}/pages/miniwob/${name}.html?${seed}`;

async function heard(what) {
  for (let tries = 0; tries < 100 && !told.has(what); tries++) await sleep(50);
  return told.get(what);
}

const home = mkdtempSync(join(tmpdir(), 'routines-'));
const options = {
  cwd: home,
  env: { PATH: process.env.PATH, HOME: home, DESKHAND_HOME: join(home, '.deskhand') },
};
const command = async (...args) =>
  (await promisify(execFile)(program('debug'), args, options)).stdout;

// Another browser reads each seed's words, as a user would before giving the parameters.
const reader = await deskhand('debug', host);
async function taskOf(name, seed) {
  told.clear();
  await reader.call('browser_visit', { url: address(name, seed) });
  return heard('task');
}

async function record(name) {
  const task = await taskOf(name, RECORDED);
  const model = await scriptedModel(async (step) => {
    const call = async (...given) => (await step(given))[0];
    await call('browser_visit', { url: address(name, RECORDED) });
    const player = new Player(call);
    await player.look();
    await POLICIES[name](player, task);
  });
  const answer = await command('run', task, ...model, '--allow', `host(${host})`);
  if ((await heard('reward')) !== '1') throw new Error(`The chat lost ${name}: ${answer}`);
  const [chat] = JSON.parse(await command('chats', 'list', '--json'));
  await command(
    'routine',
    'save',
    name,
    '--chat',
    chat.id,
    '--param',
    `seed=${RECORDED}`,
    ...paramsOf(name, task),
  );
  await command('routine', 'grant', name);
}

async function replay(name, seed) {
  const task = await taskOf(name, seed);
  try {
    await command('routine', 'run', name, '--param', `seed=${seed}`, ...paramsOf(name, task));
    const reward = await heard('reward');
    if (reward !== '1') throw new Error(`The reward is ${reward}`);
    return true;
  } catch (error) {
    console.log(`LOST ${name}, ${seed}: ${task}\n${error.message}`);
    return false;
  }
}

const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(TASKS);
let won = 0;
try {
  for (const name of names) {
    await record(name);
    const before = won;
    for (const seed of REPLAYED) won += Number(await replay(name, seed));
    console.log(`${name}: ${won - before} of ${REPLAYED.length}`);
    if (won - before < REPLAYED.length) console.log(await command('routine', 'show', name));
  }
} finally {
  await reader.close();
  rmSync(home, { recursive: true, force: true, maxRetries: 5 });
}
console.log(
  `Won ${won} of ${names.length * REPLAYED.length} episodes, in ${names.length} kinds of task.`,
);
process.exitCode = won === names.length * REPLAYED.length ? 0 : 1;
