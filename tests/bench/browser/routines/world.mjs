// Sets up a case's files and web app, and reads back what they hold, without Deskhand.

import { spawn } from 'node:child_process';
import * as fs from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { createInterface } from 'node:readline';
import { empty, PAGES, start, store } from '../apps/apps.mjs';
import { installed } from '../harness.mjs';

const python = spawn(
  join(installed, '../office/bin/python'),
  ['-B', join(import.meta.dirname, 'office.py')],
  { stdio: ['pipe', 'pipe', 'inherit'] },
);
const answers = createInterface(python.stdout)[Symbol.asyncIterator]();
async function office(...request) {
  python.stdin.write(`${JSON.stringify(request)}\n`);
  return JSON.parse((await answers.next()).value);
}
const isDocument = (path) => /\.(xlsx|docx|pdf|zip)$/i.test(path);

/** Line ends, and zeros at the end of a CSV file's decimals, make no result wrong. */
export function plain(path, content) {
  if (typeof content !== 'string') return content;
  const text = content.replaceAll('\r\n', '\n');
  return path.endsWith('.csv') ? text.replace(/\b\d+\.\d+\b/g, Number) : text;
}

/** Each file is a day newer than the one before. */
async function writeFiles(folder, files) {
  empty(folder);
  for (const [index, [name, content]] of Object.entries(files).entries()) {
    const path = join(folder, name);
    fs.mkdirSync(name.endsWith('/') ? path : dirname(path), { recursive: true });
    if (isDocument(name)) await office(path, content);
    else if (!name.endsWith('/')) fs.writeFileSync(path, content);
    const day = new Date(2026, 0, 1 + index);
    fs.utimesSync(path, day, day);
  }
}

async function readFiles(folder, read = (path, text) => text) {
  const facts = {};
  for (const name of fs.readdirSync(folder, { recursive: true })) {
    const path = join(folder, name);
    if (fs.statSync(path).isDirectory() || basename(name).startsWith('.~lock')) continue;
    facts[name] = isDocument(name)
      ? await office(path)
      : plain(name, read(name, fs.readFileSync(path, 'utf8')));
  }
  return facts;
}

/** A record is known by its list and its subject or first field, as in `@order/SO-1`. A second one gets a `+`. */
function recordsOf(state) {
  const facts = {};
  for (const [list, rows] of Object.entries(state)) {
    if (!Array.isArray(rows)) facts[`@${list}`] = rows;
    else
      for (const row of rows) {
        let key = `@${list}/${typeof row === 'string' ? row : (row.subject ?? Object.values(row)[0])}`;
        while (key in facts) key += '+';
        facts[key] = row;
      }
  }
  return facts;
}

let started;
function webApps(root) {
  const [folder, pages] = [join(root, 'apps'), join(root, 'pages')];
  return {
    folder,
    pages,
    addresses: (started ??= start(folder, { pages, withJupyter: false })),
  };
}

/** `reword` is a pair of texts: the app's page then has the second in place of the first. */
function writePages(pages, app, reword = ['', '']) {
  for (const source of [PAGES, join(import.meta.dirname, 'pages')])
    fs.cpSync(source, pages, { recursive: true });
  const page = join(pages, `${app}.html`);
  if (reword[0]) fs.writeFileSync(page, fs.readFileSync(page, 'utf8').replaceAll(...reword));
}

export async function worldOf(job, root, workspace) {
  const web = job.app && webApps(root);
  const addresses = await web?.addresses;
  return {
    url: web && (addresses[job.app] ?? addresses.stock.replace('stock', job.app)),
    async set(data) {
      await writeFiles(workspace, job.files?.(data) ?? {});
      const state = job.state?.(data) ?? {};
      if (web) {
        writePages(web.pages, job.app, data.reword);
        store(job.app).write(web.folder, state);
      }
      return { ...(await readFiles(workspace, job.read)), ...recordsOf(state) };
    },
    read: async () => ({
      ...(await readFiles(workspace, job.read)),
      ...(web && recordsOf(store(job.app).read(web.folder))),
    }),
  };
}
