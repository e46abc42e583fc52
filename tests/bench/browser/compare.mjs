// Times click, type and snapshot over MCP beside three peers, taking turns, and checks the targets.

import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { installed, serve } from './harness.mjs';
import { losses, renderedTexts } from './losses.mjs';
import { SERVERS } from './peers.mjs';

const RUNS = Number(process.env.RUNS ?? 9);
const PAUSE_MS = 100;
const PAGES = [
  {
    name: 'login-user',
    path: 'miniwob/miniwob/login-user.html',
    click: [/textbox/, 1],
    type: [/textbox/],
  },
  {
    name: 'TodoMVC',
    path: 'todomvc/examples/vanillajs/index.html',
    click: [/textbox/],
    type: [/textbox/],
  },
  {
    name: 'AdminLTE form',
    path: 'admin/pages/forms/general.html',
    click: [/checkbox "Check me out/],
    type: [/textbox "Email address/],
  },
  {
    name: 'AdminLTE table',
    path: 'admin/pages/tables/data.html',
    click: [/searchbox "Search/],
    type: [/searchbox "Search/],
  },
  {
    name: 'HashMap docs',
    path: 'docs/std/collections/struct.HashMap.html',
    click: [/link "Examples"/],
  },
  // That page has no field. This view of it has one, and searches half a second after the last key.
  {
    name: 'HashMap docs, search',
    path: 'docs/std/collections/struct.HashMap.html?search=',
    click: [/searchbox/],
    type: [/searchbox/],
    hasNoTargets: true,
  },
].filter(({ name }) => name.includes(process.argv[2] ?? ''));

const sysroot = execFileSync('rustc', ['--print', 'sysroot'], { encoding: 'utf8' }).trim();
const host = await serve(
  {
    miniwob: join(installed, 'miniwob/html'),
    todomvc: join(installed, 'todomvc'),
    admin: join(installed, 'admin-lte'),
    docs: join(sysroot, 'share/doc/rust/html'),
  },
  {
    'login-user.html': `<script>addEventListener('load', () => setTimeout(() => { Math.seedrandom(1); core.EPISODE_MAX_TIME = 9e6; core.startEpisodeReal(); core.clearTimer() }))</script>`,
  },
);

const median = (times) => times.toSorted((a, b) => a - b)[times.length >> 1];

function refIn(server, text, [pattern, nth = 0]) {
  const line = text.split('\n').filter((line) => pattern.test(line) && server.ref.test(line))[nth];
  if (!line) throw new Error(`${server.name} shows no ${pattern}:\n${text.slice(0, 2000)}`);
  return server.ref.exec(line)[1];
}

async function measure(servers, page) {
  const results = [];
  for (const server of servers) {
    await server.visit(`http://${host}/${page.path}`);
    // Not every server waits for the page's own scripts.
    await setTimeout(500);
    results.push({ server, text: await server.snapshot(), snapshot: [], click: [], type: [] });
  }
  const witness = results.find(({ server }) => server.evaluate);
  const { lost, checked } = losses(
    results[0].text,
    await witness.server.evaluate(renderedTexts),
    witness.text,
  );
  // The first round only warms up, and each round starts with another server.
  for (let run = 0; run <= RUNS; run++) {
    for (let turn = 0; turn < results.length; turn++) {
      const result = results[(run + turn) % results.length];
      const { server } = result;
      async function timed(verb, ...args) {
        // As a model would. Otherwise a quick call leaves the page's painting to the next one.
        await setTimeout(PAUSE_MS);
        const started = performance.now();
        const text = await server[verb](...args);
        if (run) result[verb].push(performance.now() - started);
        return text;
      }
      const text = await timed('snapshot');
      const [button, field] = [page.click, page.type].map(
        (target) => target && refIn(server, text, target),
      );
      await timed('click', button);
      if (field) await timed('type', field, `ada${run}_lovelace`);
    }
  }
  for (const { server } of results) {
    if (page.type && !(await server.snapshot()).includes(`ada${RUNS}_`))
      throw new Error(`${server.name} did not type`);
  }
  const rows = results.map(({ server, text, click, type, snapshot }) => ({
    server: server.name,
    click: median(click),
    type: median(type),
    snapshot: median(snapshot),
    characters: text.length,
  }));
  return { rows, lost, checked };
}

const servers = [];
const misses = [];
const checks = [];
const shares = { click: [], type: [] };
try {
  for (const start of SERVERS) servers.push(await start(host));
  console.log(
    '| Page | Server | Click, ms | Type, ms | Snapshot, ms | Characters |\n|---|---|--:|--:|--:|--:|',
  );
  for (const page of PAGES) {
    const { rows, lost, checked } = await measure(servers, page);
    checks.push(`${page.name}: ${lost.length} lost of ${checked}`);
    for (const { server, ...figures } of rows) {
      console.log(
        `| ${page.name} | ${server} | ${Object.values(figures)
          .map((n) => n?.toFixed() ?? '')
          .join(' | ')} |`,
      );
    }
    if (page.hasNoTargets) continue;
    const [own, ...peers] = rows;
    const best = (key) => Math.min(...peers.map((peer) => peer[key]));
    const miss = (condition, what) => condition && misses.push(`${page.name}: ${what}`);
    for (const verb of ['click', 'type', 'snapshot'])
      miss(own[verb] > best(verb), `${verb} is slower than a peer's`);
    for (const verb in shares) if (own[verb]) shares[verb].push(own[verb] / best(verb));
    miss(own.click > peers[0].click / 2, "a click takes over half of Playwright MCP's");
    miss(
      own.characters > 0.8 * best('characters'),
      'the outline is over 0.8 of the smallest snapshot',
    );
    miss(lost.length, `the outline lacks ${lost.slice(0, 20).join(', ')}`);
  }
} finally {
  await Promise.allSettled(servers.map((server) => server.close()));
}
for (const [verb, most] of Object.entries({ click: 0.5, type: 0.6 })) {
  const mean = shares[verb].reduce((all, it) => all * it, 1) ** (1 / shares[verb].length);
  checks.push(
    `To ${verb} takes ${mean.toFixed(2)} of the fastest peer's time, as a geometric mean`,
  );
  if (mean > most) misses.push(`To ${verb} takes over ${most} of the fastest peer's time`);
}
console.log(`\n${checks.join('\n')}`);
console.log(misses.length ? `\nMissed:\n${misses.join('\n')}` : '\nEvery target is met.');
process.exitCode = misses.length ? 1 : 0;
