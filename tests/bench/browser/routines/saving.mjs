// Saving takes time in proportion to the chat: ten times the steps may take twenty times as long.

import { join } from 'node:path';
import { times, tool } from './cases/kit.mjs';
import { userIn } from './user.mjs';

async function seconds(root, count) {
  const user = userIn(join(root, `saving-${count}`));
  const note = (n) => tool.file_write({ path: `Notes/${n}.txt`, content: `Note ${n * 7}\n` });
  const steps = times(count / 30, (step) => times(30, (i) => note(step * 30 + i)));
  const chat = await user.chat('Write the numbered notes.', steps);
  const start = performance.now();
  await user.must('routine', 'save', 'job', '--chat', chat, '--no-model');
  return (performance.now() - start) / 1000;
}

export async function timeSaving(root) {
  const [short, long] = [await seconds(root, 300), await seconds(root, 3000)];
  console.log(`Saving 300 steps takes ${short.toFixed(1)} s, and 3,000 take ${long.toFixed(1)} s.`);
  if (long > short * 20) throw new Error('It grows faster than the chat.');
}
