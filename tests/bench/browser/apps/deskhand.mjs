// Deskhand's shortest honest sequence for each task, under the rules in play.mjs.

const go = (url) => ['browser_visit', { url }];
const click = (on, more) => ['browser_click', { on, ...more }];
const type = (on, text, more) => ['browser_type', { on, text, ...more }];
const insert = (text, on) => type(on, text, { at_caret: true });
const select = (text) => ['browser_select_text', { text }];
const key = (keys) => ['browser_key', { keys }];
const drag = (on, to) => ['browser_drag', { on, to }];
const table = (path) => ['browser_table', { all: true, path }];
const fill = (...pairs) => [
  'browser_fill',
  { fields: pairs.map(([on, value]) => ({ on, value })) },
];
const [twice, ctrl, enter] = [{ count: 2 }, { modifiers: ['ctrl'] }, { submit: true }];
const [save, editor] = [click('Save'), { role: 'textbox' }];
const exported = (path) => (step, url) => step(go(url), table(path));

export const SEQUENCES = {
  async 'django-add'(step, url) {
    await step(go(url), click('Add order'));
    await step(
      fill(
        ['Number', 'SO-2001'],
        ['Customer', 'Novak Textiles'],
        ['Amount', '840'],
        ['Tags', ['Fragile', 'Rush']],
      ),
      save,
    );
  },
  'django-customer': (step, url) =>
    step(
      go(url),
      type(editor, 'SO-1187', enter),
      click('SO-1187'),
      fill(['Customer', 'Rossi Print']),
      save,
    ),
  async 'django-refused'(step, url) {
    await step(go(url), click('SO-1042'), type('Amount', '7200', enter));
    await step(type('Approver', 'Dana Whitfield', enter));
  },
  async 'django-bulk'(step, url) {
    await step(go(url), click('Packed'));
    await step(
      fill(['Select all*', true], ['Action', 'Mark selected orders as shipped']),
      click('Go'),
    );
  },
  'django-export': exported('orders.csv'),
  'jupyter-rename': (step, url) =>
    step(go(url), click('summary.txt'), key('F2'), insert('sales-2026'), key('Enter')),
  'jupyter-delete': (step, url) =>
    step(
      go(url),
      click('draft-april.txt'),
      click('draft-march.txt', ctrl),
      key('Delete'),
      click({ role: 'button', name: 'Delete' }),
    ),
  'jupyter-edit': (step, url) =>
    step(
      go(url),
      click('agenda.txt', twice),
      key('ctrl+End'),
      insert('\nAny other business'),
      key('ctrl+s'),
    ),
  'stock-edit': (step, url) => step(go(url), fill([{ row: 'P-2650', column: 'Quantity' }, '64'])),
  'stock-select': (step, url) =>
    step(
      go(url),
      click('P-1002'),
      click('P-1005', ctrl),
      click('P-1009', ctrl),
      click({ role: 'button', name: 'Discontinue*' }),
    ),
  'stock-export': exported('stock.csv'),
  'notice-lines': (step, url) =>
    step(
      go(url),
      type(editor, 'Lift repairs on Monday.\nUse the east stairs.\nAsk reception for help.'),
      save,
    ),
  'notice-bold': (step, url) => step(go(url), select('Friday'), key('ctrl+b'), save),
  'notice-insert': (step, url) =>
    step(go(url), select('your laptop'), insert('your laptop and charger'), save),
  'minutes-line': (step, url) => step(go(url), insert('\nNext meeting: 6 April.', editor), save),
  'minutes-italic': (step, url) => step(go(url), select('provisional'), key('ctrl+i'), save),
  'ticket-form': (step, url) =>
    step(
      go(url),
      fill(
        ['Subject', 'Desk move'],
        ['Department', 'Finance'],
        ['Equipment', ['Monitor', 'Printer']],
        ['Priority', 'High'],
        ['*updates', true],
      ),
      click('Submit'),
    ),
  'calendar-drag': (step, url) => step(go(url), drag('Budget review', 'March 18*')),
  async 'calendar-add'(step, url) {
    await step(go(url));
    await step(click('Next month'), click('April 21*'), [
      'browser_dialog',
      { accept: true, text: 'Team lunch' },
    ]);
  },
  async 'expenses-approve'(step, url) {
    await step(go(url));
    await step(type('Search', 'C-364'), click({ name: 'Approve', row: 'C-364' }));
  },
  'expenses-export': exported('claims.csv'),
  async 'expenses-total'(step, url) {
    await step(go(url), ['browser_table', {}]);
    const code = `let sum = 0;
      for (const row of (await tools.browser_table({ all: true })).rows)
        if (row[3] === 'Waiting') sum += Number(row[2]);
      return sum;`;
    return /\d+(?=\D*$)/.exec(await step(['run_script', { code }]))[0];
  },
  'project-owner': (step, url) => step(go(url), fill(['Owner', 'Mona Lopez']), save),
  async 'project-reviewers'(step, url) {
    await step(go(url));
    await step(fill(['Reviewers', ['Dev Chen', 'Grace Khan', 'Hugo Ito']]), save);
  },
  'leave-dates': (step, url) =>
    step(go(url), fill([editor, '2027-05-10 to 2027-05-14']), click('Submit')),
  'contacts-edit': (step, url) =>
    step(go(url), fill([{ row: 'Kira Quinn', column: 'Office' }, 'Porto'])),
  async 'contacts-question'(step, url) {
    const cell = { row: 'Nils Silva', column: 'Extension' };
    return /"(\d+)"/.exec(await step(go(url), ['browser_snapshot', { on: cell }]))[1];
  },
  'board-drag': (step, url) => step(go(url), drag('Order chairs', { role: 'list', name: 'Done' })),
  'suppliers-export': exported('suppliers.csv'),
};
