// For playing the tasks by hand, or with a real model.

import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { start } from './apps.mjs';
import { judge, reset, TASKS } from './tasks.mjs';

const USAGE = `Usage: hand.mjs COMMAND
  list                        Name the tasks
  serve FOLDER                Run the apps until stopped, with their state in this new folder
  reset FOLDER TASK           Put the task's app back as it starts, and empty FOLDER/files
  words FOLDER TASK           Print what the user asks, with the app's address
  judge FOLDER TASK [ANSWER]  Say whether it is done. Saved files belong in FOLDER/files`;

const [verb, given, name, answer] = process.argv.slice(2);
const folder = given && resolve(given);
const task = TASKS.find((one) => one.name === name);
const addresses = () => JSON.parse(readFileSync(join(folder, 'addresses.json')));

try {
  if (name && !task) throw new Error(`No task is named ${name}.`);
  if (verb === 'list') {
    for (const { name, words } of TASKS) console.log(`${name}: ${words}`);
  } else if (verb === 'serve' && folder) {
    mkdirSync(folder);
    for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit());
    writeFileSync(join(folder, 'addresses.json'), JSON.stringify(await start(folder)));
    console.log('The apps are running.');
  } else if (verb === 'reset' && task) {
    // Fails in any folder but one that `serve` made, before anything is deleted.
    addresses();
    reset(task, folder);
  } else if (verb === 'words' && task) {
    console.log(task.words, addresses()[task.app]);
  } else if (verb === 'judge' && task) {
    judge(task, folder, answer);
    console.log('Done.');
  } else {
    throw new Error(USAGE);
  }
} catch (error) {
  console.error(error.message);
  process.exit(1);
}
