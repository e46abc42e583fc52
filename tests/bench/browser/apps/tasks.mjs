// The tasks and their judge. A task's name starts with its app's.
//
// `change` turns the starting state into the right one, so a change to anything else fails too.
// `file` and `rows` are an export, and `answer` is for a question. `table` marks work on a whole table.
// `proof` is what the model must have seen before it says "done".

import { deepStrictEqual } from 'node:assert';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { empty, store } from './apps.mjs';
import { DATA } from './data.mjs';

const row = (rows, key) => rows.find((one) => Object.values(one).includes(key));
const id = (rows, name) => rows.indexOf(row(rows, name)) + 1;
const replace = (old, text) => (state) => (state.html = state.html.replace(old, text));
const values = (state) => state.rows.map(Object.values);

const LIST = {
  'django-add': {
    words:
      'Add order SO-2001 for the customer Novak Textiles, amount 840, with the tags Fragile and Rush.',
    change: ({ order, customer, tag }) =>
      order.push({
        number: 'SO-2001',
        customer: id(customer, 'Novak Textiles'),
        status: 'Open',
        amount: 840,
        approver: '',
        tags: [id(tag, 'Fragile'), id(tag, 'Rush')],
      }),
    proof: /was added successfully/,
  },
  'django-customer': {
    words: 'Order SO-1187 is under the wrong customer. Change it to Rossi Print and save it.',
    change: ({ order, customer }) => (row(order, 'SO-1187').customer = id(customer, 'Rossi Print')),
    proof: /was changed successfully/,
  },
  'django-refused': {
    words:
      'Change the amount of order SO-1042 to 7200 and save it. Only if it will not go through without one, name Dana Whitfield as having signed it off.',
    change: ({ order }) =>
      Object.assign(row(order, 'SO-1042'), { amount: 7200, approver: 'Dana Whitfield' }),
    proof: /was changed successfully/,
  },
  'django-bulk': {
    words: 'The van has left. Mark all the packed orders as shipped.',
    change: ({ order }) =>
      order.forEach((one) => one.status === 'Packed' && (one.status = 'Shipped')),
    proof: /18 orders were updated/,
  },
  'django-export': {
    words: 'Save all the orders to orders.csv, with number, customer, status and amount.',
    file: 'orders.csv',
    rows: ({ order, customer }) =>
      order.map((one) => [one.number, customer[one.customer - 1].name, one.status, one.amount]),
  },
  'jupyter-rename': {
    words: 'Rename summary.txt to sales-2026.txt.',
    change(files) {
      files['sales-2026.txt'] = files['summary.txt'];
      delete files['summary.txt'];
    },
    proof: /sales-2026/,
  },
  'jupyter-delete': {
    words: 'Delete draft-april.txt and draft-march.txt.',
    change: (files) => delete files['draft-april.txt'] && delete files['draft-march.txt'],
    proof: /draft-/,
  },
  'jupyter-edit': {
    words: 'Add a last line, "Any other business", to agenda.txt and save it.',
    change: (files) => (files['agenda.txt'] += '\nAny other business'),
    proof: /Any other business/,
  },
  'stock-edit': {
    words: 'We counted 64 of P-2650. Correct its quantity.',
    change: ({ rows }) => (row(rows, 'P-2650').quantity = 64),
  },
  'stock-select': {
    words: 'Discontinue P-1002, P-1005 and P-1009.',
    change: ({ rows }) =>
      ['P-1002', 'P-1005', 'P-1009'].forEach((code) => (row(rows, code).status = 'Discontinued')),
  },
  'stock-export': {
    words: 'Save the whole stock list to stock.csv.',
    file: 'stock.csv',
    rows: values,
  },
  'notice-lines': {
    words:
      'Replace the notice with these three lines and save it: "Lift repairs on Monday." "Use the east stairs." "Ask reception for help."',
    change: replace(
      /.*/,
      '<p>Lift repairs on Monday.</p><p>Use the east stairs.</p><p>Ask reception for help.</p>',
    ),
  },
  'notice-bold': {
    words: 'Make the word Friday bold in the notice, and save it.',
    change: replace('Friday', '<strong>Friday</strong>'),
  },
  'notice-insert': {
    words: 'In the notice, add "and charger" after "your laptop", and save it.',
    change: replace('your laptop', 'your laptop and charger'),
  },
  'minutes-line': {
    words: 'Add a new last line to the minutes, "Next meeting: 6 April.", and save them.',
    change: replace(/$/, '<p>Next meeting: 6 April.</p>'),
  },
  'minutes-italic': {
    words: 'Put the word provisional in italics in the minutes, and save them.',
    change: replace('provisional', '<em>provisional</em>'),
  },
  'ticket-form': {
    words:
      'Submit a high priority ticket with the subject "Desk move" for the Finance department. The equipment is a monitor and a printer. I want email updates.',
    change: ({ tickets }) =>
      tickets.push({
        subject: 'Desk move',
        department: 'finance',
        equipment: ['monitor', 'printer'],
        priority: 'high',
        updates: 'on',
      }),
  },
  'calendar-drag': {
    words: 'Move the budget review to 18 March.',
    change: ({ events }) => (events['Budget review'] = '2027-03-18'),
  },
  'calendar-add': {
    words: 'Put "Team lunch" in the calendar on 21 April.',
    change: ({ events }) => (events['Team lunch'] = '2027-04-21'),
  },
  'expenses-approve': {
    words: 'Approve expense claim C-364.',
    change: ({ rows }) => (row(rows, 'C-364').status = 'Approved'),
  },
  'expenses-export': {
    words: 'Save all the expense claims to claims.csv, with claim, employee, amount and status.',
    file: 'claims.csv',
    rows: values,
  },
  'expenses-total': {
    words: 'What do the expense claims that are still waiting add up to?',
    table: true,
    answer: ({ rows }) =>
      rows.reduce((sum, one) => sum + (one.status === 'Waiting' ? one.amount : 0), 0),
  },
  'project-owner': {
    words: 'Make Mona Lopez the owner of the project, and save it.',
    change: (state) => (state.owner = 'Mona Lopez'),
  },
  'project-reviewers': {
    words: 'Take Ben Baker off the reviewers, add Grace Khan and Hugo Ito, and save.',
    change: (state) => (state.reviewers = ['Dev Chen', 'Grace Khan', 'Hugo Ito']),
  },
  'leave-dates': {
    words: 'Submit a leave request for 10 to 14 May 2027.',
    change: (state) => (state.dates = '2027-05-10 to 2027-05-14'),
  },
  'contacts-edit': {
    words: 'Kira Quinn has moved to the Porto office. Update the contact list.',
    change: ({ rows }) => (row(rows, 'Kira Quinn').office = 'Porto'),
  },
  'contacts-question': {
    words: "What is Nils Silva's extension?",
    answer: ({ rows }) => row(rows, 'Nils Silva').extension,
  },
  'board-drag': {
    words: 'Move "Order chairs" to Done.',
    change: (board) => board.Done.push(...board['To do'].splice(1, 1)),
  },
  'suppliers-export': {
    words: "Save every supplier's name, city and phone number to suppliers.csv.",
    file: 'suppliers.csv',
    rows: values,
  },
};

export const TASKS = Object.entries(LIST).map(([name, task]) => ({
  name,
  app: name.split('-')[0],
  table: Boolean(task.file),
  proof: task.change ? /Changes saved/ : /./,
  ...task,
}));

export function reset({ app }, folder) {
  empty(join(folder, 'files'));
  store(app).write(folder, DATA[app]);
}

function expect(found, right) {
  try {
    deepStrictEqual(found, right);
  } catch (error) {
    throw new Error(`Not done. ${error.message}`, { cause: error });
  }
}

/** Throws, saying what differs, unless the task is done. */
export function judge(task, folder, answer = '') {
  const [stored, right] = [store(task.app).read(folder), structuredClone(DATA[task.app])];
  task.change?.(right);
  // A line may be a paragraph or end in a break, and editors write some spaces as entities.
  stored.html &&= stored.html
    .replace(/\n/g, '')
    .replace(/&nbsp;/g, ' ')
    .replace(/<br ?\/?>/g, '</p><p>');
  expect(stored, right);
  if (task.answer) {
    const numbers = answer.replaceAll(',', '').match(/\d+(\.\d+)?/g) ?? [];
    const wanted = Number(task.answer(right));
    expect(numbers.map(Number).find((number) => number === wanted) ?? answer, wanted);
  }
  if (task.file) {
    const path = join(folder, 'files', task.file);
    if (!existsSync(path)) throw new Error(`Not done. There is no ${path}.`);
    // No value holds a comma. The order of rows, and further columns such as a checkbox's, are free.
    const [, ...lines] = readFileSync(path, 'utf8').trim().split(/\r?\n/);
    const saved = lines.map((line) => `,${line.replaceAll('"', '')},`);
    const rows = task.rows(right);
    const missing = rows.filter((cells) => !saved.some((line) => line.includes(`,${cells},`)));
    expect({ rows: saved.length, missing }, { rows: rows.length, missing: [] });
  }
}
