import { screen } from '@testing-library/svelte';
import { expect, test } from 'vitest';
import type { LocalModels, ModelFile } from '../src/lib/protocol';
import { click, openWindow, settle, SETTINGS } from './shell';

const listing = (file: ModelFile, unavailable: string | null = null): LocalModels => ({
  models: [
    {
      name: 'small',
      title: 'Small',
      about: 'Quick.',
      bytes: 2 ** 31,
      memory: 2 ** 32,
      fits: true,
      recommended: true,
      file,
    },
  ],
  available_memory: 2 ** 33,
  folder: '/models',
  unavailable,
});

test('a download that ends late does not replace a model chosen in the meantime', async () => {
  let arrive = (name: string): void => void name;
  const shell = await openWindow({
    GetSettings: () => ({ ...SETTINGS, model: null }),
    ListLocalModels: () => listing({ state: 'missing' }),
    DownloadModel: () => new Promise((resolve) => (arrive = resolve)),
  });
  await settle();
  await click('Download Small');
  shell.script.GetSettings = () => SETTINGS;
  shell.script.ListLocalModels = () =>
    listing({ state: 'downloading', done: 2 ** 29, seconds_left: 170 });
  await click(/^Settings/);
  await screen.findByText('512 MiB of 2.0 GiB · 3 minutes left');
  arrive('small');
  await settle();
  expect(shell.sent('ChooseModel')).toEqual([]);
});

test('nothing is offered for download when the engine is missing', async () => {
  await openWindow({
    GetSettings: () => ({ ...SETTINGS, model: null }),
    ListLocalModels: () => listing({ state: 'missing' }, 'The engine is missing.'),
  });
  await screen.findByText('The engine is missing.');
  expect(screen.queryByRole('button', { name: 'Download Small' })).toBeNull();
});

test('the switcher offers a downloaded model while a hosted one is in use', async () => {
  const shell = await openWindow({
    ListLocalModels: () => listing({ state: 'ready' }),
    ListModels: () => [],
    ChooseModel: ({ model }) => ({ ...SETTINGS, model }),
  });
  await click('Model: small');
  screen
    .getByRole('group', { name: 'On this computer' })
    .querySelector<HTMLElement>('[role=option]')
    ?.click();
  await settle();
  expect(shell.sent('ChooseModel')).toMatchObject([
    { model: { provider: 'local', model: 'small' } },
  ]);
});
