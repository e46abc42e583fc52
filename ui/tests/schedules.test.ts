import { expect, test } from 'vitest';
import { cronOf, pickedFrom } from '../src/routines/picker';
import { nameFrom, withoutCode } from '../src/routines/words';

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

test('advice on the file is kept apart from the reason, unless that would leave none', () => {
  expect(withoutCode('It has 1.5 rows. Set `overwrite`. Nothing was done.')).toEqual({
    plain: 'It has 1.5 rows. Nothing was done.',
    code: 'Set `overwrite`. ',
  });
  expect(withoutCode('`path` is empty.').plain).toBe('`path` is empty.');
});
