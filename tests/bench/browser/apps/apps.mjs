// Starts the apps on loopback, and writes and reads what they store. All of it is in one folder.

import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { basename, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { installed, serve } from '../harness.mjs';
import { DATA } from './data.mjs';

const tools = join(installed, '../web-apps');
const python = join(tools, 'python/bin/python');
const inside = (folder) => ({
  cwd: folder,
  env: {
    PATH: process.env.PATH,
    HOME: folder,
    PYTHONPATH: join(import.meta.dirname, 'django'),
    PYTHONDONTWRITEBYTECODE: '1',
    DJANGO_SETTINGS_MODULE: 'settings',
  },
});
const django = (folder, command, input) =>
  execFileSync(python, ['-m', 'django', ...command.split(' ')], { ...inside(folder), input });

export function empty(folder) {
  mkdirSync(folder, { recursive: true });
  for (const name of readdirSync(folder)) rmSync(join(folder, name), { recursive: true });
}

const STORES = {
  django: {
    write(folder, state) {
      const records = Object.entries(state).flatMap(([model, rows]) =>
        rows.map((fields, index) => ({ model: `office.${model}`, pk: index + 1, fields })),
      );
      django(folder, 'flush --no-input');
      django(folder, 'loaddata --format json -', JSON.stringify(records));
    },
    read(folder) {
      const state = { customer: [], tag: [], order: [] };
      for (const { model, fields } of JSON.parse(django(folder, 'dumpdata office'))) {
        fields.tags?.sort();
        state[model.split('.')[1]].push(fields);
      }
      return state;
    },
  },
  jupyter: {
    write(folder, state) {
      empty(join(folder, '.jupyter/lab/workspaces'));
      empty(join(folder, 'lab'));
      for (const name in state) writeFileSync(join(folder, 'lab', name), state[name]);
    },
    read: (folder) =>
      Object.fromEntries(
        readdirSync(join(folder, 'lab'))
          .filter((name) => !name.startsWith('.'))
          .map((name) => [name, readFileSync(join(folder, 'lab', name), 'utf8').trimEnd()]),
      ),
  },
};

export const store = (app) =>
  STORES[app] ?? {
    write: (folder, state) =>
      writeFileSync(join(folder, `state/${app}.json`), JSON.stringify(state)),
    read: (folder) => JSON.parse(readFileSync(join(folder, `state/${app}.json`))),
  };

async function launch(folder, command, path) {
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address();
  await once(probe.close(), 'close');
  const args = ['-m', ...command(port).split(/\s+/)];
  const child = spawn(python, args, { ...inside(folder), stdio: 'ignore' });
  process.on('exit', () => child.kill('SIGKILL'));
  const address = `http://127.0.0.1:${port}${path}`;
  for (let tries = 0; tries < 300 && child.exitCode === null; tries++) {
    if ((await fetch(address).catch(() => ({}))).ok) return address;
    await sleep(200);
  }
  throw new Error(`${args[1]} did not start`);
}

export const PAGES = join(import.meta.dirname, 'pages');

/** Gives each app's address. They run until this process exits. */
export async function start(folder, { pages = PAGES, withJupyter = true } = {}) {
  const state = join(folder, 'state');
  const settings = join(folder, '.jupyter/lab/user-settings/@jupyterlab/apputils-extension');
  for (const made of [state, settings, join(folder, 'files')]) mkdirSync(made, { recursive: true });
  const quiet = JSON.stringify({ fetchNews: 'false', checkForUpdates: false });
  writeFileSync(join(settings, 'notification.jupyterlab-settings'), quiet);
  django(folder, 'migrate --run-syncdb');
  for (const app in DATA) store(app).write(folder, DATA[app]);
  const folders = { pages, state, lib: join(tools, 'node_modules') };
  const host = await serve(folders, {}, async (url, request) => {
    if (request.method === 'PUT')
      writeFileSync(join(state, basename(url.pathname)), await text(request));
  });
  const admin = (port) => `django runserver --noreload 127.0.0.1:${port}`;
  const lab = (port) => `jupyterlab --no-browser --allow-root --ip=127.0.0.1 --port=${port}
    --ServerApp.root_dir=lab --IdentityProvider.token= --ServerApp.terminals_enabled=False
    --FileContentsManager.delete_to_trash=False --LabApp.extension_manager=readonly
    --LabApp.news_url=None --LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate`;
  const [orders, jupyter] = await Promise.all([
    launch(folder, admin, '/admin/office/order/'),
    withJupyter && launch(folder, lab, '/lab'),
  ]);
  const own = Object.keys(DATA).map((app) => [app, `http://${host}/pages/${app}.html`]);
  return { ...Object.fromEntries(own), django: orders, jupyter };
}
