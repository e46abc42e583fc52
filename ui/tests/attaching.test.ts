import { fireEvent, screen } from '@testing-library/svelte';
import { expect, test } from 'vitest';
import { SLASH_SOURCES } from '../src/chat/slash-sources';
import type { App } from '../src/state/app.svelte';
import { triggerAt } from '../src/chat/suggesting.svelte';
import type { Attached } from '../src/lib/protocol';
import { chat } from './journal';
import { click, composer, openWindow, press, settle, texts, type, type Script } from './shell';

const attachment = { name: 'a.md', path: '/w/a.md', text: 'Words', images: [], unread: false };
const ONE: Attached = { staged: [{ id: 7, attachment }], offered: 1, problems: [] };
const open = (script: Script = {}) =>
  openWindow({
    Attach: () => ONE,
    GetRecipient: () => ({ provider: 'Hosted', host: 'models.example' }),
    FindFiles: ({ query }) => ['notes/a.md', 'notes/b.md'].filter((path) => path.includes(query)),
    ListRoutines: () => [],
    ListSkills: () => [{ name: 'invoice', description: 'Writes one' }],
    SendAttached: () => null,
    ...script,
  });

async function write(text: string) {
  await type(composer(), text);
  await settle();
}

async function paste(text: string, ...types: string[]) {
  const left = await fireEvent.paste(composer(), { clipboardData: { types, getData: () => text } });
  await settle();
  return left;
}

test.each([
  ['/', '/'],
  ['/exp', '/exp'],
  ['/etc/hosts', undefined],
  ['either /or', undefined],
  ['see @src/ma', '@src/ma'],
  ['これ＠請求', '@請求'],
  ['me@example.com', undefined],
  ['@done now', undefined],
])('%s opens %s', (text, opened) => {
  const trigger = triggerAt(text, text.length);
  expect(trigger && trigger.mark + trigger.query).toBe(opened);
});

test('@ attaches a file and names who gets it, and Enter then sends both', async () => {
  const shell = await open();
  await write('Read @md');
  await press('ArrowDown');
  await press('Enter', { isComposing: true });
  expect(shell.sent('Attach')).toEqual([]);
  await press('Enter');
  expect(composer().value).toBe('Read @notes/b.md ');
  expect(shell.sent('Attach')).toMatchObject([{ source: { path: 'notes/b.md' } }]);
  expect(document.body.textContent).toContain('Goes to Hosted at models.example');
  await press('Enter');
  expect(shell.sent('SendAttached')).toMatchObject([{ text: 'Read @notes/b.md ' }]);
  expect(screen.queryByLabelText('Attachments')).toBeNull();
});

test('/ offers skills and commands, and what it does not know is sent as it is', async () => {
  const shell = await open();
  await write('/inv');
  await press('Tab');
  expect(composer().value).toBe('Use the skill invoice: ');
  await write('/capt');
  await press('Enter');
  expect([composer().value, shell.sent('Attach')]).toMatchObject([
    '',
    [{ source: { from: 'screen' } }],
  ]);
  await write('/shrug');
  await press('Enter');
  expect(shell.sent('SendAttached')).toMatchObject([{ text: '/shrug' }]);
});

test('one source that fails leaves the others, and Escape closes only the menu', async () => {
  const shell = await open({ ListSkills: () => Promise.reject('No workspace.') });
  await shell.push({ update: 'chat', info: chat('new', { state: 'thinking' }) });
  await write('/new');
  expect(texts('[role=option] bdi')).toEqual(['/new']);
  expect(screen.getByRole('alert').textContent).toContain('No workspace.');
  await press('Escape');
  await write('/new');
  expect([screen.queryByRole('listbox'), shell.sent('Stop')]).toEqual([null, []]);
});

test('pasted text is left to the field, and is not lost if it only looked like files', async () => {
  const shell = await open({ Attach: () => ({ staged: [], offered: 0, problems: [] }) });
  expect(await paste('cells', 'text/plain', 'Files')).toBe(true);
  expect(shell.sent('Attach')).toEqual([]);
  await paste('sftp://there/a', 'text/plain', 'text/uri-list');
  expect(composer().value).toBe('sftp://there/a');
});

test('a message waits for its attachments, and attachments for the turn to end', async () => {
  let done: (attached: Attached) => void = () => {};
  const shell = await open({ Attach: () => new Promise((resolve) => (done = resolve)) });
  await write('Look');
  await paste('');
  await press('Enter');
  done({ ...ONE, problems: ['b.md is denied.'] });
  await shell.push({ update: 'chat', info: chat('new', { state: 'thinking' }) });
  await press('Enter');
  expect([shell.sent('Send'), shell.sent('SendAttached')]).toEqual([[], []]);
  expect(screen.getByRole('alert').textContent).toContain('b.md is denied.');
  await click('a.md');
  expect(screen.getByLabelText('Content').textContent).toContain('Words');
});

test('the quick window has no command that would put another chat in it', async () => {
  const offered = async (isQuick: boolean) => {
    const commands = SLASH_SOURCES.find(({ heading }) => heading === 'Commands');
    const listed = await commands?.list({ isQuick, info: chat('Old') } as App, 'Old');
    return listed?.map(({ name }) => name).filter((name) => /^(new|delete|copy)$/.test(name));
  };
  expect(await offered(false)).toEqual(['new', 'copy', 'delete']);
  expect(await offered(true)).toEqual(['copy']);
});
