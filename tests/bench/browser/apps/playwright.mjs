// Playwright MCP's shortest honest sequence for each task, under the rules in play.mjs.

const go = (url) => ['browser_navigate', { url }];
const look = (target, depth) => ['browser_snapshot', { target, depth }];
const find = (regex, maxResults) => ['browser_find', { regex, maxResults }];
const wait = (text) => ['browser_wait_for', { text }];
const pause = ['browser_wait_for', { time: 1 }];
const click = (target, more) => ['browser_click', { target, ...more }];
const type = (target, text, more) => ['browser_type', { target, text, ...more }];
const key = (key) => ['browser_press_key', { key }];
const drag = (startTarget, endTarget) => ['browser_drag', { startTarget, endTarget }];
const choose = (target, ...values) => ['browser_select_option', { target, values }];
const role = (role, name) => `role=${role}[name=/${name}/i]`;
const times = (count, ...calls) => Array(count).fill(calls).flat();
const [twice, ctrl, enter] = [{ doubleClick: true }, { modifiers: ['Control'] }, { submit: true }];
const save = click('role=button[name="Save"]');
const status = look('role=status >> nth=0');
const message = look('role=main >> role=list >> nth=0');

/** The ref on the line where the pattern ends. */
function ref(page, pattern) {
  const found = new RegExp(`${pattern}.*?\\[ref=(\\w+)\\]`).exec(page);
  if (!found) throw new Error(`Nothing fits ${pattern}`);
  return found[1];
}

const evaluate = (code) => ['browser_evaluate', { function: code.replace(/\n\s*/g, '') }];

/** `collect` fills the set `s` with lines. They leave as a download, so the model retypes nothing. */
const download = (file, headers, collect) =>
  evaluate(`async()=>{const d=document,s=new Set(['${headers}']),
    add=r=>s.add([...r.children].map(c=>c.textContent).filter(Boolean).join());${collect};
    Object.assign(d.createElement('a'),
    {download:'${file}',href:URL.createObjectURL(new Blob([[...s].join('\\n')]))}).click();
    return s.size-1}`);

const pick = (box, name) => [
  click(box),
  type(':focus', name),
  wait(name),
  click(role('option', name)),
];
const openClaims = (url) => [go(url), find('combobox|option|columnheader|status')];
const openNotice = (url) => [go(url), pause, look()];

export const SEQUENCES = {
  async 'django-add'(step, url) {
    const page = await step(go(url), click(role('link', 'add order')), look('role=main'));
    const fields = [
      { target: ref(page, 'textbox "Number'), name: 'Number', type: 'textbox', value: 'SO-2001' },
      { target: ref(page, 'spinbutton "Amount'), name: 'Amount', type: 'textbox', value: '840' },
    ];
    await step(
      ['browser_fill_form', { fields }],
      ...pick(ref(page, 'Customer:[^]*?combobox(?! \\[aria-hidden)'), 'Novak Textiles'),
      ...['Fragile', 'Rush'].flatMap((tag) => [
        click(ref(page, 'searchbox')),
        wait(tag),
        click(role('option', tag)),
      ]),
      save,
      message,
    );
  },
  async 'django-customer'(step, url) {
    const list = await step(go(url), find('SO-1187|textbox'));
    const page = await step(
      type(ref(list, 'textbox "Search'), 'SO-1187', enter),
      click('role=link[name="SO-1187"]'),
      look('role=main'),
    );
    await step(
      ...pick(ref(page, 'Customer:[^]*?combobox(?! \\[aria-hidden)'), 'Rossi Print'),
      save,
      message,
    );
  },
  async 'django-refused'(step, url) {
    const page = await step(
      go(url),
      click(role('link', 'SO-1042')),
      type(role('spinbutton', 'amount'), '7200', enter),
      look('role=main'),
    );
    await step(type(ref(page, 'textbox "Approver'), 'Dana Whitfield', enter), message);
  },
  async 'django-bulk'(step, url) {
    const page = await step(
      go(url),
      click(role('link', 'packed')),
      find('/combobox|as shipped|checkbox.*all/i'),
    );
    await step(
      click(ref(page, 'checkbox "Select all')),
      choose(ref(page, 'combobox'), 'Mark selected orders as shipped'),
      click(ref(page, 'button "Go"')),
      message,
    );
  },
  async 'django-export'(step, url) {
    await step(go(url), look('role=main >> role=row >> nth=1'), find('\\d orders'));
    const collect = `for(const p of[1,2,3])new DOMParser()
      .parseFromString(await(await fetch('?p='+p)).text(),'text/html')
      .querySelectorAll('tr').forEach(r=>/SO-/.test(r.textContent)&&add(r))`;
    await step(download('orders.csv', 'Number,Customer,Status,Amount', collect));
  },
  'jupyter-rename': (step, url) =>
    step(
      go(url),
      wait('summary.txt'),
      click('text=summary.txt'),
      key('F2'),
      type(':focus', 'sales-2026.txt', enter),
      find('sales-2026', 1),
    ),
  'jupyter-delete': (step, url) =>
    step(
      go(url),
      wait('draft-april'),
      click('text=draft-april.txt'),
      click('text=draft-march.txt', ctrl),
      key('Delete'),
      click(role('button', '^delete')),
      find('draft'),
    ),
  async 'jupyter-edit'(step, url) {
    await step(
      go(url),
      wait('agenda.txt'),
      click('text=agenda.txt', twice),
      pause,
      key('Control+End'),
      key('Enter'),
      type(':focus', 'Any other business', { slowly: true }),
      key('Control+s'),
      pause,
      find('Any other business'),
    );
  },
  async 'stock-edit'(step, url) {
    const page = await step(go(url), find('P-2650|textbox|columnheader'));
    await step(
      type(ref(page, 'textbox "Code'), 'P-2650'),
      pause,
      click('role=gridcell[name="P-2650"]'),
      ...times(2, key('ArrowRight')),
      key('Enter'),
      type(':focus', '64', enter),
      status,
    );
  },
  'stock-select': (step, url) =>
    step(
      go(url),
      click('text=P-1002'),
      click('text=P-1005', ctrl),
      click('text=P-1009', ctrl),
      click(role('button', 'discontinue')),
      status,
    ),
  async 'stock-export'(step, url) {
    await step(go(url), find('columnheader|gridcell "', 5));
    const collect = `for(let n;n!=s.size;){n=s.size;
      const rows=[...new Set([...d.querySelectorAll('[role=gridcell]')].map(c=>c.parentNode))]
      .filter(r=>/P-/.test(r.textContent)).sort((a,b)=>a.ariaRowIndex-b.ariaRowIndex);
      rows.forEach(add);rows.at(-1).scrollIntoView();await new Promise(r=>setTimeout(r,300))}`;
    await step(download('stock.csv', 'Code,Product,Quantity,Status', collect));
  },
  async 'notice-lines'(step, url) {
    const page = await step(...openNotice(url));
    const lines = 'Lift repairs on Monday.\nUse the east stairs.\nAsk reception for help.';
    await step(type(ref(page, 'iframe[^]*?generic'), lines), save, status);
  },
  async 'notice-bold'(step, url) {
    const page = await step(...openNotice(url));
    await step(
      click(ref(page, 'iframe[^]*?paragraph')),
      key('Home'),
      ...times(5, key('Control+ArrowRight')),
      key('Control+Shift+ArrowLeft'),
      key('Control+b'),
      save,
      status,
    );
  },
  async 'notice-insert'(step, url) {
    const page = await step(...openNotice(url));
    const text = /The office.*/.exec(page)[0].replace('laptop', 'laptop and charger');
    await step(type(ref(page, 'iframe[^]*?paragraph'), text), save, status);
  },
  async 'minutes-line'(step, url) {
    const page = await step(go(url), look());
    await step(
      click(ref(page, 'approved[^]*?paragraph')),
      key('Control+End'),
      type(':focus', '\nNext meeting: 6 April.', { slowly: true }),
      save,
      status,
    );
  },
  async 'minutes-italic'(step, url) {
    await step(go(url), find('provisional'));
    await step(
      click('text=provisional'),
      key('Home'),
      ...times(5, key('Control+ArrowRight')),
      key('Control+Shift+ArrowLeft'),
      key('Control+i'),
      save,
      status,
    );
  },
  'ticket-form': (step, url) =>
    step(
      go(url),
      type(role('textbox', 'subject'), 'Desk move'),
      click(role('radio', 'high')),
      type(role('switch', 'updates'), ' ', { slowly: true }),
      click(role('combobox', 'department')),
      click(role('option', 'finance')),
      click('text=equipment'),
      key('Enter'),
      click(role('option', 'monitor')),
      click(role('option', 'printer')),
      key('Escape'),
      click(role('button', 'submit')),
      status,
    ),
  'calendar-drag': (step, url) =>
    step(go(url), drag('text=budget review', role('gridcell', 'March 18')), status),
  async 'calendar-add'(step, url) {
    const page = await step(go(url), find('April 21|button'));
    await step(click(ref(page, 'button "Next month')), click(role('gridcell', 'April 21')));
    await step(['browser_handle_dialog', { accept: true, promptText: 'Team lunch' }], status);
  },
  async 'expenses-approve'(step, url) {
    const page = await step(go(url), find('C-364|searchbox'));
    await step(
      type(ref(page, 'searchbox'), 'C-364'),
      click(`${role('row', 'C-364')} >> ${role('button', 'approve')}`),
      status,
    );
  },
  async 'expenses-export'(step, url) {
    const page = await step(...openClaims(url));
    const collect = "d.querySelectorAll('tbody tr').forEach(r=>(r.lastChild.remove(),add(r)))";
    await step(
      choose(ref(page, 'combobox'), '100'),
      download('claims.csv', 'Claim,Employee,Amount,Status', collect),
    );
  },
  async 'expenses-total'(step, url) {
    const page = await step(...openClaims(url));
    const total = await step(
      choose(ref(page, 'combobox'), '100'),
      evaluate(`()=>[...document.querySelectorAll('tbody tr')]
        .reduce((n,{cells:c})=>n+(c[3].textContent=='Waiting'?+c[2].textContent:0),0)`),
    );
    return /Result\n(\d+)/.exec(total)[1];
  },
  'project-owner': (step, url) =>
    step(
      go(url),
      type(role('combobox', 'owner'), 'Mona Lopez'),
      wait('Mona Lopez'),
      click(role('option', 'Mona Lopez')),
      save,
      status,
    ),
  async 'project-reviewers'(step, url) {
    const page = await step(go(url), look());
    const add = (name) => [
      type(ref(page, 'combobox "Reviewers'), name),
      wait(name),
      click(role('option', name)),
    ];
    await step(
      click(ref(page, 'text: Ben Baker\\s+- button')),
      ...add('Grace Khan'),
      ...add('Hugo Ito'),
      key('Escape'),
      save,
      status,
    );
  },
  async 'leave-dates'(step, url) {
    const form = await step(go(url), look());
    const page = await step(click(ref(form, 'textbox')), find('combobox'));
    await step(
      choose(ref(page, 'combobox'), 'May'),
      click('[aria-label*="May 10"]'),
      click('[aria-label*="May 14"]'),
      click(ref(form, 'button')),
      status,
    );
  },
  async 'contacts-edit'(step, url) {
    const page = await step(go(url), find('Kira Quinn|searchbox|columnheader'));
    await step(
      type(ref(page, 'searchbox'), 'Kira Quinn', enter),
      click(`${role('row', 'Kira Quinn')} >> role=gridcell >> nth=1`),
      click('text=Porto'),
      status,
    );
  },
  async 'contacts-question'(step, url) {
    const page = await step(go(url), find('Nils Silva|searchbox|columnheader'));
    const row = await step(
      type(ref(page, 'searchbox'), 'Nils Silva', enter),
      look(`${role('row', 'Nils Silva')} >> nth=-1`),
    );
    return /gridcell "(\d+)"/.exec(row)[1];
  },
  'board-drag': (step, url) =>
    step(go(url), drag('text=Order chairs', role('list', 'done')), status),
  async 'suppliers-export'(step, url) {
    await step(go(url), find('article', 1), find('button'));
    const collect = `for(const b=d.querySelector('button');b.offsetParent;
      await new Promise(r=>setTimeout(r,500)))b.click();d.querySelectorAll('article').forEach(add)`;
    await step(download('suppliers.csv', 'Name,City,Phone', collect));
  },
};
