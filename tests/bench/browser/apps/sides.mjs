// The two sides. Each one's `chat` has `model` play a task, as `scriptedModel` describes.

import { execFile } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { connect, program } from '../harness.mjs';
import { scriptedModel } from '../model.mjs';
import { chromium, script } from '../peers.mjs';
import { SEQUENCES as own } from './deskhand.mjs';
import { SEQUENCES as peer } from './playwright.mjs';

/** Through `deskhand run`, so the requests are those that a provider gets. */
export const DESKHAND = {
  name: 'Deskhand',
  sequences: own,
  async chat({ asked, url, files }, model) {
    const home = mkdtempSync(join(tmpdir(), 'bench-'));
    const env = {
      PATH: process.env.PATH,
      HOME: home,
      DESKHAND_HOME: join(home, '.deskhand'),
      DESKHAND_BROWSER: chromium,
    };
    const args = [
      ...['run', asked, ...(await scriptedModel(model))],
      ...['--context-window', '200000', '--workspace', files],
      ...['--allow', `host(${new URL(url).host})`, '--allow', `write(${files})`],
    ];
    try {
      await promisify(execFile)(program('debug'), args, { cwd: home, env, timeout: 300_000 });
    } finally {
      rmSync(home, { recursive: true, force: true, maxRetries: 5 });
    }
  },
};

/** With its leanest results, from a client that has no system prompt and no tools of its own. */
export const PLAYWRIGHT = {
  name: 'Playwright MCP',
  sequences: peer,
  async chat({ asked, files }, model) {
    const server = await connect(process.execPath, [
      ...[script('@playwright/mcp'), '--headless', '--isolated', '--executable-path', chromium],
      ...['--codegen', 'none', '--snapshot-mode', 'none', '--output-dir', files],
      ...['--timeout-action', '30000'],
    ]);
    try {
      const tools = (await server.request('tools/list')).tools.map((tool) => ({
        type: 'function',
        function: { name: tool.name, description: tool.description, parameters: tool.inputSchema },
      }));
      const requests = [{ tools, messages: [{ role: 'user', content: asked }] }];
      async function step(...calls) {
        const results = [];
        for (const call of calls) results.push(await server.call(...call));
        const tool_calls = calls.map(([name, args = {}]) => ({
          function: { name, arguments: JSON.stringify(args) },
        }));
        const messages = [
          ...requests.at(-1).messages,
          { role: 'assistant', tool_calls },
          ...results.map((content) => ({ role: 'tool', content })),
        ];
        requests.push({ tools, messages });
        return results;
      }
      await model(step, requests);
    } finally {
      await server.close();
    }
  },
};
