// Each server behind the same few verbs, all on the same Chromium.

import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { connect, deskhand, installed } from './harness.mjs';

const folder = mkdtempSync(join(tmpdir(), 'bench-'));
process.on('exit', () => rmSync(folder, { recursive: true }));
export const chromium = join(folder, 'chromium');
writeFileSync(
  chromium,
  `#!/bin/sh
exec chromium "$@" ${process.getuid() ? '' : '--no-sandbox'} --disable-background-networking --disable-component-update \\
  --disable-sync --disable-quic --no-first-run '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost'
`,
  { mode: 0o755 },
);

export function script(name) {
  const home = join(installed, 'node_modules', name);
  const { bin } = JSON.parse(readFileSync(join(home, 'package.json')));
  return join(home, bin[name] ?? Object.values(bin)[0]);
}

async function own(host) {
  const { call, close } = await deskhand('release', host);
  return {
    name: 'Deskhand',
    close,
    visit: (url) => call('browser_visit', { url }),
    // The whole outline, however many pages that takes.
    async snapshot() {
      let [text, offset] = ['', 0];
      while (offset !== undefined) {
        const page = await call('browser_snapshot', { offset: Number(offset) });
        [text, offset] = [
          text + page,
          /Read on with browser_snapshot offset (\d+)/.exec(page)?.[1],
        ];
      }
      return text;
    },
    ref: /\[(e\d+)\]/,
    click: (ref) => call('browser_click', { ref }),
    type: (ref, text) => call('browser_type', { ref, text }),
  };
}

async function playwright() {
  const quick = ['--timeout-settle', '0', '--snapshot-mode', 'none'];
  const args = [
    script('@playwright/mcp'),
    '--headless',
    '--isolated',
    '--executable-path',
    chromium,
    ...quick,
  ];
  const { call, close } = await connect(process.execPath, args);
  return {
    name: 'Playwright MCP',
    close,
    visit: (url) => call('browser_navigate', { url }),
    snapshot: () => call('browser_snapshot'),
    ref: /\[ref=(\w+)\]/,
    click: (target) => call('browser_click', { target }),
    type: (target, text) => call('browser_type', { target, text }),
  };
}

async function devtools() {
  const quiet = ['--no-usage-statistics', '--no-performance-crux'];
  const args = [
    script('chrome-devtools-mcp'),
    '--headless',
    '--isolated',
    '--executable-path',
    chromium,
    '--viewport',
    '1280x720',
    ...quiet,
  ];
  const env = {
    CHROME_DEVTOOLS_MCP_NO_USAGE_STATISTICS: '1',
    CHROME_DEVTOOLS_MCP_NO_UPDATE_CHECKS: '1',
  };
  const server = await connect(process.execPath, args, env);
  const call = (tool, args) => server.call(tool, { pageId: 1, ...args });
  return {
    name: 'chrome-devtools-mcp',
    close: server.close,
    visit: (url) => call('navigate_page', { url }),
    snapshot: () => call('take_snapshot'),
    async evaluate(script) {
      const reply = await call('evaluate_script', { function: String(script) });
      return JSON.parse(/^```json\n(.*)\n```/m.exec(reply)[1]);
    },
    ref: /uid=(\S+)/,
    click: (uid) => call('click', { uid }),
    type: (uid, value) => call('fill', { uid, value }),
  };
}

async function agentBrowser() {
  const program = join(
    installed,
    `agent-browser/bin/agent-browser-${process.platform}-${process.arch}`,
  );
  const env = {
    AGENT_BROWSER_NO_VERSION_CHECK: '1',
    AGENT_BROWSER_EXECUTABLE_PATH: chromium,
    AGENT_BROWSER_IDLE_TIMEOUT_MS: '300000',
  };
  const { call, close } = await connect(program, ['mcp'], env);
  return {
    name: 'agent-browser',
    close: () => call('agent_browser_close').finally(close),
    visit: (url) => call('agent_browser_open', { url }),
    snapshot: () => call('agent_browser_snapshot', { interactive: false }),
    ref: /ref=(e\d+)/,
    click: (ref) => call('agent_browser_click', { selector: `@${ref}` }),
    type: (ref, text) => call('agent_browser_fill', { selector: `@${ref}`, text }),
  };
}

export const SERVERS = [own, playwright, devtools, agentBrowser];
