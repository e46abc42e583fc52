import { render } from '@testing-library/svelte';
import { expect, test } from 'vitest';
import { parseDiff } from '../src/lib/diff';
import DiffView from '../src/views/DiffView.svelte';
import { click, texts } from './shell';

const DIFF =
  '--- a.sql\n+++ a.sql\n@@ -7,2 +7,2 @@\n same\n--- old\n+++ new\n\\ No newline at end of file\n';

test('lines are numbered, and those that look like headers stay changes', () => {
  expect(parseDiff(DIFF)).toEqual([
    { kind: 'file', text: 'a.sql' },
    { kind: 'hunk', text: '@@ -7,2 +7,2 @@' },
    { kind: 'same', text: 'same', before: 7, after: 7 },
    { kind: 'removed', text: '-- old', before: 8 },
    { kind: 'added', text: '++ new', after: 8 },
    { kind: 'remark', text: 'No newline at end of file' },
  ]);
});

test('Windows line ends read the same', () => {
  expect(parseDiff(DIFF.replaceAll('\n', '\r\n'))).toEqual(parseDiff(DIFF));
});

test('several files are named, a deleted one by its old name', () => {
  render(DiffView, { diff: `${DIFF}--- gone\n+++ /dev/null\n@@ -1 +0,0 @@\n-last\n` });
  expect(texts('.file')).toEqual(['a.sql', 'gone']);
  expect(texts('del')).toEqual(['-- old', 'last']);
});

test('a sentence in place of a diff is shown as it is', () => {
  expect(parseDiff('It is a binary file.')).toEqual([
    { kind: 'remark', text: 'It is a binary file.' },
  ]);
});

test('a long diff can be read to its end, with direction characters spelled out', async () => {
  render(DiffView, { diff: `@@ -0,0 +1,500 @@\n${'+line\n'.repeat(499)}+a\u202eb\n` });
  await click('Show 100 more lines');
  expect(texts('ins').at(-1)).toBe('a⟨U+202E⟩b');
});
