import { screen } from '@testing-library/svelte';
import { expect, test } from 'vitest';
import type { Activity, RuleInfo } from '../src/lib/protocol';
import { click, composer, openWindow, SETTINGS, texts, type, type Script } from './shell';

const FRESH: Script = {
  GetSettings: () => ({ ...SETTINGS, model: null }),
  SaveProvider: () => ({ ...SETTINGS, model: null }),
  ChooseModel: ({ model }) => ({ ...SETTINGS, model }),
};

async function connect() {
  await type(screen.getByLabelText('API key'), ' secret\n');
  await click('Connect');
}

test('the first screen leads from a key to the composer', async () => {
  const shell = await openWindow({ ...FRESH, ListModels: () => ['small', 'large'] });
  expect(shell.sent('ListModels')).toEqual([]);
  await connect();
  expect(shell.sent('SaveProvider')).toMatchObject([{ provider: 'hosted', key: 'secret' }]);
  expect(screen.getByLabelText<HTMLInputElement>('API key').value).toBe('');
  await click('large');
  expect(shell.sent('ChooseModel')).toMatchObject([
    { model: { provider: 'hosted', model: 'large' } },
  ]);
  expect(document.activeElement).toBe(composer());
});

test('a server with one model needs no choice', async () => {
  const shell = await openWindow({ ...FRESH, ListModels: () => ['only'] });
  await connect();
  expect(shell.sent('ChooseModel')).toMatchObject([{ model: { model: 'only' } }]);
});

test('where models cannot be listed, it says why and takes a typed name', async () => {
  const shell = await openWindow({ ...FRESH, ListModels: () => Promise.reject('No list here.') });
  await connect();
  expect(screen.getByRole('alert').textContent).toContain('No list here.');
  await type(screen.getByLabelText('Model name'), 'mine');
  await click('Use “mine”');
  expect(shell.sent('ChooseModel')).toMatchObject([{ model: { model: 'mine' } }]);
});

test('rules are added and revoked, and a refused one stays in the form', async () => {
  const rule: RuleInfo = {
    id: 4,
    allow: true,
    rule: 'write(/notes)',
    words: 'Change /notes',
    chat: null,
    chat_title: null,
    created_at: 0,
  };
  const shell = await openWindow({
    ListModels: () => [],
    ListRules: () => [],
    AddRule: () => Promise.reject('You said no.'),
    RevokeRule: () => [],
  });
  await click('Settings');
  await click('Permissions', 'tab');
  await type(screen.getByLabelText('Folder or file'), '/notes');
  await click('Add rule');
  expect(screen.getByRole('alert').textContent).toContain('You said no.');

  shell.script.AddRule = () => [rule];
  await click('Add rule');
  expect(shell.sent('AddRule')[1]).toMatchObject({ allow: true, rule: 'write(/notes)' });
  await click('Revoke: Change /notes');
  expect(shell.sent('RevokeRule')).toMatchObject([{ id: 4 }]);
  expect(texts('[aria-label=Rules] strong')).toEqual(['No rules yet']);
});

test('an unavailable tool says what to install', async () => {
  const tool = {
    name: 'speak',
    group: 'system',
    description: '',
    input_schema: {},
    read_only: false,
  };
  await openWindow({
    ListModels: () => [],
    ListTools: () => [{ ...tool, unavailable: 'Install speech-dispatcher.' }],
  });
  await click('Settings');
  await click('Tools', 'tab');
  expect(screen.getByRole('tabpanel').textContent).toMatch(/speak.*Install speech-dispatcher/s);
});

test('activity says who allowed each action, and pages to its end', async () => {
  const all = Array.from({ length: 130 }, (_, index): Activity => ({
    id: 130 - index,
    at: 0,
    chat: '',
    turn: 1,
    chat_title: '',
    in_conversation: false,
    tool: 'shell',
    summary: `Action ${130 - index}`,
    status: 'ok',
    allowed_by: [{ by: 'user', lasting: 'chat' }],
  }));
  await openWindow({
    ListActivity: ({ before, limit }) =>
      all.filter(({ id }) => id < (before ?? Infinity)).slice(0, limit),
  });
  await click('Activity');
  await click('Show older');
  expect(texts('main li')).toHaveLength(130);
  expect(texts('main li').at(-1)).toMatch(/Action 1 .*You allowed it for this chat/s);
  expect(screen.queryByText('Show older')).toBeNull();
});
