// One user of Deskhand's command line, with a home of their own.

import { execFile } from 'node:child_process';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { program } from '../harness.mjs';
import { scriptedModel } from '../model.mjs';
import { chromium } from '../peers.mjs';

export const log = (text) => process.env.VERBOSE && console.log(text);

export function userIn(home) {
  const workspace = join(home, 'Office');
  mkdirSync(workspace, { recursive: true });
  const env = {
    PATH: process.env.PATH,
    HOME: home,
    LANG: 'C.UTF-8',
    SAL_USE_VCLPLUGIN: 'gtk3',
    DESKHAND_HOME: join(home, '.deskhand'),
    DESKHAND_BROWSER: chromium,
  };

  /** A crash or a hang is no way of stopping, so it throws. */
  const command = (...args) =>
    new Promise((resolve, reject) => {
      const options = { cwd: workspace, env, timeout: 900_000, maxBuffer: 2 ** 28 };
      execFile(program('debug'), args, options, (error, stdout, stderr) => {
        const [status, said] = [error ? error.code : 0, `${stderr}${stdout}`.trim()];
        if (error?.killed || ![0, 1, 2, 3].includes(status))
          reject(new Error(`${args.slice(0, 2).join(' ')} ended with ${status}: ${said}`));
        else resolve({ status, stdout, said });
      }).stdin.end();
    });

  async function must(...args) {
    const ran = await command(...args);
    if (ran.status)
      throw Object.assign(new Error(`${args.slice(0, 2).join(' ')} failed: ${ran.said}`), ran);
    return ran;
  }

  return {
    workspace,
    command,
    must,
    routine: (name) => readFileSync(join(home, `.deskhand/routines/${name}.toml`), 'utf8'),
    put(files = {}) {
      for (const [name, text] of Object.entries(files)) {
        mkdirSync(dirname(join(home, name)), { recursive: true });
        writeFileSync(join(home, name), text);
      }
    },
    /** A step is a call, a list of calls, or a function that makes one from the results so far. */
    async chat(words, steps, flags = []) {
      const model = await scriptedModel(async (send) => {
        let seen = '';
        for (const step of steps) {
          const made = typeof step === 'function' ? step(seen) : step;
          const calls = Array.isArray(made[0]) ? made : [made];
          const results = await send(...calls);
          calls.forEach((call, i) => log(`> ${JSON.stringify(call)}\n${results[i]}`));
          seen += `\n${results.join('\n')}`;
        }
      });
      const limits = ['--max-steps', '500', '--context-window', '2000000'];
      const { stdout } = await must('run', words, '--auto', ...model, ...limits, ...flags);
      if (stdout.trim() !== 'Done.') throw new Error(`The chat broke off: ${stdout}`);
      return JSON.parse((await must('chats', 'list', '--json')).stdout)[0].id;
    },
  };
}
