import { screen } from '@testing-library/svelte';
import { expect, test } from 'vitest';
import type { Event, SettingsInfo } from '../src/lib/protocol';
import { ended, journal, reply, user } from './journal';
import { click, composer, openWindow, press, SETTINGS, texts, type, type Script } from './shell';

const other = (id: string, fields: object) =>
  SETTINGS.providers.map((hosted) => ({ ...hosted, id, name: id, ...fields }));
const SEVERAL: SettingsInfo = {
  ...SETTINGS,
  providers: [
    ...SETTINGS.providers,
    ...other('keyed', { key: 'environment', set_up: true }),
    ...other('own', { needs_key: false, base_url: 'http://127.0.0.1:1' }),
  ],
};
const SCRIPT: Script = {
  GetSettings: () => SEVERAL,
  ListModels: ({ provider }) => [`${provider} one`, `${provider} two`],
  ChooseModel: ({ model }) => ({ ...SEVERAL, model }),
};

function answer(cost?: number): Event {
  const usage = {
    input_tokens: 1200,
    cached_tokens: 0,
    cache_written_tokens: 0,
    output_tokens: 50,
  };
  return { ...reply('Done'), usage, cost } as Event;
}

test('a key in the environment is offered, and its provider is contacted only on request', async () => {
  const shell = await openWindow({ ...SCRIPT, GetSettings: () => ({ ...SEVERAL, model: null }) });
  expect(shell.sent('ListModels')).toEqual([]);
  await click('Use keyed');
  await click('keyed two');
  expect(shell.sent('ChooseModel')).toMatchObject([
    { model: { provider: 'keyed', model: 'keyed two' } },
  ]);
});

test('the switcher lists what is set up or running, and Enter takes the first match', async () => {
  const shell = await openWindow({
    ...SCRIPT,
    FindServers: () => [
      { name: 'Own', provider: 'own', base_url: 'http://127.0.0.1:1', models: ['mine'] },
    ],
    ListModels: ({ provider }) => (provider === 'keyed' ? Promise.reject('No credit.') : ['large']),
  });
  await click('Model: small');
  expect(texts('[role=dialog] [role=option]')).toEqual(['small', 'large', 'mine']);
  expect(screen.getByRole('dialog').textContent).toContain('No credit.');
  await type(screen.getByLabelText('Find a model'), 'own mi');
  await press('Enter');
  expect(shell.sent('ChooseModel')).toMatchObject([{ model: { provider: 'own', model: 'mine' } }]);
  expect(document.activeElement).toBe(composer());
});

test('an unknown price is never counted as nothing', async () => {
  const turns = [0.0123, 0, undefined].flatMap((cost) => [user('Hi'), answer(cost), ended()]);
  await openWindow({}, { costly: journal(...turns) });
  await click(/^costly/);
  expect(texts('.turn .spent')).toEqual(['small', 'small', 'small']);
  const tips = [...document.querySelectorAll<HTMLElement>('.turn .spent')].map((it) => it.title);
  expect(tips.map((tip) => /· (.*?)\. /.exec(tip)?.[1])).toEqual([
    '$0.0123',
    'free',
    'cost unknown',
  ]);
  screen.getByText('This chat: 3.8K tokens · at least $0.0123');
});

test('a cap is read as people write it, and a typo does not remove it', async () => {
  const shell = await openWindow({
    ...SCRIPT,
    SetSpendingCap: ({ dollars }) => ({ ...SEVERAL, spending_cap: dollars }),
  });
  await click('Settings');
  for (const typed of ['$ 2,50', 'five', '1,000', '']) {
    await type(screen.getByLabelText('Spending cap in US dollars'), typed);
    await click('Save cap');
  }
  expect(shell.sent('SetSpendingCap')).toMatchObject([{ dollars: 2.5 }, { dollars: null }]);
});
