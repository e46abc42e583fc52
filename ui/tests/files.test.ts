import { screen } from '@testing-library/svelte';
import { expect, test } from 'vitest';
import { splitAtNames } from '../src/files/mentions';
import { markedPieces } from '../src/lib/diff';
import type { Event } from '../src/lib/protocol';
import { ended, finished, journal, reply, started, user } from './journal';
import { click, openWindow, settle, texts } from './shell';

const step = (id: string, status: 'ok' | 'failed' = 'ok', tool = 'shell'): Event[] =>
  [started(id), finished(id, { status, summary: `Did ${id}` })].map((event) => ({
    ...event,
    tool,
  }));

test('names are found without the marks around them, and the text stays whole', () => {
  const text = 'See (a.pdf), ~/Photos and “Q3 (new).xlsx”. It costs 3.50, e.g. at https://x.org/a.';
  const parts = splitAtNames(text, ['Q3 (new).xlsx']);
  expect(parts.filter((_, at) => at % 2)).toEqual(['a.pdf', '~/Photos', 'Q3 (new).xlsx']);
  expect(parts.join('')).toBe(text);
});

test('a name is a link only if exactly one file has it, and it leads to the preview', async () => {
  const file = (path: string) => ({ path, is_folder: false, opens: true });
  const found = { 'one.txt': [file('/w/one.txt')], 'two.txt': [file('/a'), file('/b')] };
  const shell = await openWindow(
    {
      LocateFile: ({ paths }) => found[paths[0] as keyof typeof found] ?? [],
      PreviewFile: ({ path }) => ({
        file: file(path),
        content: { type: 'text', text: '<b>Hi' },
        is_part: false,
      }),
      OpenFile: () => null,
    },
    {
      Files: journal(
        user('Go'),
        reply('one.txt, two.txt, none.txt, [one.txt](https://x.org)'),
        ended(),
      ),
    },
  );
  await click('Files');
  await settle();
  expect(texts('article [title^=Preview]')).toEqual(['one.txt']);
  await click('one.txt', 'link');
  expect(texts('aside pre')).toEqual(['<b>Hi']);
  await click('Show in folder');
  expect(shell.sent('OpenFile')).toMatchObject([{ path: '/w/one.txt', reveal: true }]);
});

test('brackets of its own leave a sentence unmarked', () => {
  expect(markedPieces('In [removed: 30][added: 45]').filter(([, words]) => words)).toEqual([
    ['span', 'In '],
    ['del', '30'],
    ['ins', '45'],
  ]);
  expect(markedPieces('[added: a] b]')).toEqual([['span', '[added: a] b]']]);
});

test('finished steps fold into a line, but a failure never does, and bookkeeping is hidden', async () => {
  const steps = [
    step('a'),
    step('t', 'ok', 'load_tools'),
    step('b'),
    step('c'),
    step('d', 'failed'),
    step('e'),
  ];
  const shell = await openWindow({}, { Job: journal(user('Go'), ...steps.flat()) });
  const shown = () => texts(':is([data-run], [data-tool]:not([hidden])) > button .line');
  await click('Job');
  expect(shown()).toEqual(['Did a', 'Did b', 'Did c', 'Did d', 'Did e']);
  await shell.store('Job', journal(user('Go'), ...steps.flat(), reply('Done.'), ended()));
  expect(shown()).toEqual(['3 steps · Did c', 'Did d', 'Did e']);
  await click(/^3 steps/);
  expect(shown()).toHaveLength(6);
  screen.getByRole('button', { name: /^Did a/ });
});
