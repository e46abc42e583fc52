import { expect, test } from 'vitest';
import { cronOf, pickedFrom } from '../src/routines/picker';
import { inWords, nameFrom } from '../src/routines/words';

test.each([
  ['0 * * * *', 'hour'],
  ['30 7 * * *', 'day'],
  ['0 9 * * 1-5', 'weekday'],
  ['5 18 * * 0', 'week'],
  ['0 9 L * *', 'month'],
  ['0 9 31 * *', 'custom'],
  ['*/5 9 * * *', 'custom'],
  ['0 9 1 1 *', 'custom'],
  ['@daily', 'custom'],
])('the picker shows %s as it is', (cron, every) => {
  expect(pickedFrom(cron).every).toBe(every);
  expect(cronOf(pickedFrom(cron))).toBe(cron);
});

test('any title gives a name that a file can have', () => {
  expect(nameFrom('Résumé für 3 Kunden, bitte')).toBe('Résumé für Kunden bitte');
  expect(nameFrom('請求書')).toBe('請求書');
  expect(nameFrom('1/2')).toBe('Routine');
});

test.each([
  ['row.Name | filename', 'Name'],
  ['row["Due date"]', 'Due date'],
  ['table | total("Amount") | fixed(2)', 'total of Amount'],
  ['table | where("State", "Open")', 'table | where("State", "Open")'],
])('%s reads as %s', (expression, words) => {
  expect(inWords(expression)).toBe(words);
});
