import { screen } from '@testing-library/svelte';
import { expect, test } from 'vitest';
import { chat } from './journal';
import { click, composer, openWindow, press, texts, type } from './shell';

const focused = () => document.activeElement?.textContent.trim();

test('a menu starts at the option in force, and Tab or its button closes it', async () => {
  await openWindow();
  await click('Preset: Ask');
  expect(document.activeElement).toBe(screen.getByRole('menuitemradio', { checked: true }));
  await press('Tab');
  expect([screen.queryByRole('menu'), focused()]).toEqual([null, 'Ask']);
  await click('Preset: Ask');
  await click('Preset: Ask');
  expect(screen.queryByRole('menu')).toBeNull();
});

test('a menu closes when a shortcut moves the focus, and leaves it there', async () => {
  await openWindow();
  await click('Attach');
  await press('l', { ctrlKey: true });
  expect([screen.queryByRole('menu'), document.activeElement]).toEqual([null, composer()]);
});

test('an input method’s Escape leaves the switcher open, and no Escape stops the turn', async () => {
  const shell = await openWindow({ ListModels: () => [] });
  await shell.push({ update: 'chat', info: chat('new', { state: 'thinking' }) });
  await click('Model: small');
  await press('Escape', { isComposing: true });
  screen.getByRole('dialog');
  await press('Escape');
  expect([screen.queryByRole('dialog'), shell.sent('Stop')]).toEqual([null, []]);
  expect(document.activeElement).toBe(composer());
});

test('the palette leaves Home to the text, recovers from no match, and gives the focus back', async () => {
  await openWindow();
  await press('k', { ctrlKey: true });
  const field = screen.getByRole('combobox', { name: 'Find a command, a setting or a chat' });
  expect(await press('Home')).toBe(true);
  await type(field, 'qqq');
  await press('Enter');
  await type(field, 'zoom');
  await press('ArrowDown');
  const active = document.getElementById(field.getAttribute('aria-activedescendant') ?? '');
  expect(active).toBe(screen.getAllByRole('option')[1]);
  expect(texts('[aria-selected=true]')).toHaveLength(1);
  await press('k', { ctrlKey: true });
  expect([field.isConnected, document.activeElement]).toEqual([false, composer()]);
});
