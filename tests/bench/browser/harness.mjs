// What the benchmark and the MiniWoB++ suite share: a file server and a small MCP client.

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { extname, join, resolve } from 'node:path';
import { createInterface } from 'node:readline';

const target = process.env.CARGO_TARGET_DIR ?? resolve(import.meta.dirname, '../../../target');
export const installed = join(target, 'tools/browser-bench');

const TYPES = {
  '.html': 'text/html; charset=utf-8',
  '.js': 'text/javascript',
  '.css': 'text/css',
  '.svg': 'image/svg+xml',
};

/** Serves each folder under its name, on loopback. Pages may load nothing from anywhere else. */
export async function serve(folders, additions = {}, overhear = () => {}) {
  const policy = "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:";
  const server = createServer(async (request, response) => {
    const url = new URL(request.url, 'http://pages');
    const [, name, ...rest] = url.pathname.split('/');
    await overhear(url, request);
    try {
      const file = join(folders[name], ...rest);
      const body = Buffer.concat([await readFile(file), Buffer.from(additions[rest.at(-1)] ?? '')]);
      const type = TYPES[extname(file)] ?? 'application/octet-stream';
      response
        .writeHead(200, { 'content-type': type, 'content-security-policy': policy })
        .end(body);
    } catch {
      response.writeHead(404).end();
    }
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  return `127.0.0.1:${server.address().port}`;
}

/** Starts an MCP server in a home of its own, with no display. */
export async function connect(program, args, env = {}) {
  const home = mkdtempSync(join(tmpdir(), 'bench-'));
  const child = spawn(program, args, {
    cwd: home,
    env: { PATH: process.env.PATH, HOME: home, DESKHAND_HOME: join(home, '.deskhand'), ...env },
    stdio: ['pipe', 'pipe', 'ignore'],
  });
  const ended = once(child, 'exit');
  const waiting = new Map();
  createInterface(child.stdout).on('line', (line) => {
    const message = JSON.parse(line);
    if (!message.method) waiting.get(message.id)?.(message);
  });
  const send = (message) =>
    child.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
  async function request(method, params) {
    const id = waiting.size + 1;
    const reply = new Promise((resolve) => waiting.set(id, resolve));
    send({ id, method, params });
    const { result, error } = await Promise.race([
      reply,
      ended.then(() => ({ error: `${program} ended` })),
    ]);
    if (error) throw new Error(JSON.stringify(error));
    return result;
  }
  await request('initialize', {
    protocolVersion: '2025-06-18',
    capabilities: {},
    clientInfo: { name: 'bench', version: '1' },
  });
  send({ method: 'notifications/initialized' });
  return {
    request,
    async call(name, args = {}) {
      const { content, isError } = await request('tools/call', { name, arguments: args });
      const text = content.map((part) => part.text ?? '').join('\n');
      if (isError) throw new Error(`${name} ${JSON.stringify(args)}: ${text}`);
      return text;
    },
    async close() {
      child.stdin.end();
      const impatient = setTimeout(() => child.kill(), 15_000);
      await ended;
      clearTimeout(impatient);
      rmSync(home, { recursive: true, force: true, maxRetries: 5 });
    },
  };
}

/** `DESKHAND` names another build than this profile's. */
export const program = (profile) => process.env.DESKHAND ?? join(target, profile, 'deskhand');

export const deskhand = (profile, host) =>
  connect(program(profile), ['mcp', '--allow', `host(${host})`]);

const QUOTED = '"(?:[^"\\\\]|\\\\.)*"';
const STATES =
  'checked|collapsed|current|disabled|draggable|expanded|filled|invalid|mixed|multiple|password|' +
  'pressed|readonly|required|scrollable|selected|ascending|descending';
const DETAILS = `(?: \\w+=(?:${QUOTED}|\\S+)| (?:${STATES})\\b)*`;

/** A row that is one line, as a line for the row and one for each thing in its cells. */
function unfolded(line) {
  const row = new RegExp(`^( *)(row(?: ${QUOTED})?(?: \\[e\\d+\\])?${DETAILS}): (.*)$`).exec(line);
  if (!row) return line;
  const [, margin, head, rest] = row;
  const control = new RegExp(`(\\b[a-z]+(?: ${QUOTED}(?: \\[e\\d+\\])?| \\[e\\d+\\])${DETAILS})`);
  const cells = ` ${rest}`.match(new RegExp(`(?:${QUOTED}|[^|])+`, 'g'));
  const pieces = cells.flatMap((cell) => {
    const own = new RegExp(`^ (${QUOTED}|[^"[]*?) ?(\\[e\\d+\\]${DETAILS}) ?$`).exec(cell);
    const isControl = /^(button|checkbox|combobox|generic|link|radio|textbox)$/.test(own?.[1]);
    if (!own || isControl) return cell.split(control).map((piece) => piece.trim());
    return `cell ${own[1].startsWith('"') ? own[1] : JSON.stringify(own[1])} ${own[2]}`;
  });
  const inner = pieces.filter(Boolean).map((piece) => `${margin} ${piece}`);
  return [margin + (head === 'row' ? 'row:' : head), ...inner];
}

/** The lines of an outline, each with the lines that it holds. */
export function parseOutline(text) {
  const control = new RegExp(
    `^([a-z-]+)(?::$|(?= "| \\[e)(?: (${QUOTED}))?(?: \\[(e\\d+)\\])?(.*)$)`,
  );
  const unquote = (word) => (new RegExp(`^${QUOTED}$`).test(word) ? JSON.parse(word) : word);
  const lines = text
    .split('\n')
    .filter(Boolean)
    .flatMap(unfolded)
    .map((line, index) => {
      const content = line.trimStart();
      const [, role = '', name, ref, rest = ''] = control.exec(content) ?? [];
      const node = {
        index,
        depth: line.length - content.length,
        role,
        name: role ? unquote(name ?? '') : unquote(content),
        ref,
      };
      for (const [, key, value] of rest.matchAll(
        new RegExp(` (\\w+)(?:=(${QUOTED}|\\S+))?`, 'g'),
      )) {
        node[key] = value === undefined ? true : unquote(value);
      }
      return node;
    });
  for (const line of lines) {
    let end = line.index + 1;
    while (lines[end]?.depth > line.depth) end++;
    line.inside = lines.slice(line.index + 1, end);
  }
  return lines;
}
