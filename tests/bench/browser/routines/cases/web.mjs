// Jobs in web apps. The parts of a case are described in play.mjs.

import { DATA } from '../../apps/data.mjs';
import { csv, csvOf, doubt, each, halt, load, read, stride, sum } from './kit.mjs';
import { times, tool, write } from './kit.mjs';

const go = (url) => tool.browser_visit({ url });
const click = (on) => tool.browser_click({ on });
const type = (on, text, submit) => tool.browser_type({ on, text, submit });
const fill = (...pairs) =>
  tool.browser_fill({ fields: pairs.map(([on, value]) => ({ on, value })) });
const look = tool.browser_snapshot({});
/** A click on the ref that follows these words in a result. */
const clickRef = (words) => (seen) =>
  tool.browser_click({ ref: new RegExp(`${words}[^]*?\\[(e\\d+)\\]`).exec(seen)[1] });

const customer = DATA.django.customer.slice(0, 8);
const firm = (index) => customer[index].name;
const order = (number, name, amount, status = 'Open', approver = '') => ({
  number,
  customer: customer.findIndex((one) => one.name === name) + 1,
  status,
  amount: +amount,
  approver,
  tags: [],
});
const orders = (count, status = () => 'Open') => ({
  orders: times(count, (i) => order(`SO-${1001 + i}`, firm(i % 8), 100 + i * 7, status(i))),
});
const django = { app: 'django', state: ({ orders }) => ({ customer, tag: [], order: orders }) };
const stored = (rows) => each(rows, (row) => [`@order/${row.number}`, row]);
const newOrders = {
  ...django,
  files: (data) => ({ 'orders.csv': csvOf(data) }),
  want: ({ rows }) =>
    stored(
      rows.filter((row) => row[2] <= 5000 && row[0] !== 'SO-1001').map((row) => order(...row)),
    ),
};
const addOrder = (headers) => (row) => [
  click('Add order'),
  fill(...headers.map((header, i) => [header, row[i]])),
  click('Save'),
];

const claims = (from, to) => ({ rows: DATA.expenses.rows.slice(from, to) });
const stock = (count) => ({ rows: DATA.stock.rows.slice(0, count) });
const tickets = (...numbers) => ({ tickets: numbers.map((number) => ({ number, closed: false })) });
const amounts = (total, ...cells) => ({
  total,
  rows: cells.map((cell, i) => (Array.isArray(cell) ? cell : [`Part ${'ABCDEF'[i]}`, cell])),
});
const withRows = { state: ({ rows }) => ({ rows }) };

export const CASES = {
  'django-rows': {
    ...newOrders,
    words: 'Enter the orders of orders.csv at URL',
    given: {
      ...orders(2),
      headers: ['Number', 'Customer', 'Amount'],
      rows: [
        ['N-11', firm(1), '840'],
        ['N-12', firm(4), '95'],
        ['N-13', firm(2), '2300'],
      ],
    },
    chat: ({ headers, rows: [first, ...rest] }, url) => [
      [tool.csv_read({ path: 'orders.csv' }), load('browser')],
      go(url),
      click('New order'),
      ...addOrder(headers)(first),
      look,
      ...rest.map(addOrder(headers)),
    ],
    changes: {
      'other rows, with semicolons': stride({
        separator: ';',
        rows: times(4, (i) => [`P-${70 + i}`, firm(7 - i), `${55 + i}`]),
      }),
      'no rows': stride({ rows: [] }),
      'a row needs an approver': halt({
        rows: [
          ['Q-1', firm(0), '10'],
          ['Q-2', firm(3), '7200'],
          ['Q-3', firm(5), '30'],
        ],
      }),
      'a number is taken': halt({ rows: [['SO-1001', firm(6), '10']] }),
    },
  },

  'django-default': {
    ...newOrders,
    words: 'Add each order in orders.csv at URL',
    given: {
      ...orders(2),
      headers: ['Number', 'Customer', 'Amount', 'Status'],
      rows: [
        ['N-21', firm(1), '840', 'Open'],
        ['N-22', firm(4), '95', 'Packed'],
        ['N-23', firm(2), '61', 'Open'],
      ],
    },
    // The model leaves Status alone where the form already shows the row's value.
    chat: ({ headers, rows }, url) => [
      [read('orders.csv'), go(url)],
      ...rows.map((row) => addOrder(headers.slice(0, row[3] === 'Open' ? 3 : 4))(row)),
    ],
    changes: {
      'other states': stride({
        rows: [
          ['R-1', firm(3), '12', 'Shipped'],
          ['R-2', firm(0), '13', 'Open'],
        ],
      }),
      'other columns first': stride({
        columns: [3, 2, 1, 0],
        rows: [['R-3', firm(6), '14', 'Packed']],
      }),
      'an unknown customer': halt({ rows: [['R-4', 'Nobody Ltd', '15', 'Open']] }, {}),
    },
  },

  'django-refused': {
    ...django,
    words: 'At URL set the amount of SO-1003 to 7200. Dana Whitfield approves it.',
    given: { ...orders(5), number: 'SO-1003', amount: '7200' },
    params: ({ number, amount }) => ({ number, amount }),
    want: ({ orders, number, amount }) =>
      stored([
        { ...orders.find((o) => o.number === number), amount: +amount, approver: 'Dana Whitfield' },
      ]),
    chat: (_, url) => [
      go(url),
      type({ role: 'textbox' }, 'SO-1003', true),
      click('SO-1003'),
      [fill(['Amount', '7200']), click('Save')],
      [fill(['Approver', 'Dana Whitfield']), click('Save')],
    ],
    changes: {
      'an order on the second page': stride({ ...orders(120), number: 'SO-1115', amount: '9000' }),
      'an amount that the form takes at once': stride({ amount: '300' }),
      'no such order': halt({ number: 'SO-7777' }, {}),
    },
  },

  'django-partial-fill': {
    ...django,
    words: 'At URL add order N-31 for Chen Foods over 450, approved by Pat.',
    // “Over 450” could be a condition, and this user did not mean one.
    settle: 'same',
    given: { ...orders(2), number: 'N-31', client: firm(2), approver: 'Pat' },
    params: ({ number, client, approver }) => ({ number, client, approver }),
    want: ({ number, client, approver }) => stored([order(number, client, 450, 'Open', approver)]),
    chat: (_, url) => [
      [go(url), click('Add order')],
      fill(['Approver', 'Pat'], ['Status', 'New'], ['Amount', '450']),
      fill(['Number', 'N-31'], ['Customer', firm(2)], ['Amount', '450']),
      click('Save'),
    ],
    changes: {
      'another approver': stride({ number: 'N-32', approver: 'Zoë "Z" O\'Neil' }),
      'another customer': stride({ ...orders(30), number: 'N-33', client: firm(7) }),
      'a number is taken': halt({ number: 'SO-1002' }, {}),
    },
  },

  'django-bulk': {
    ...django,
    words: 'Mark all Packed orders as shipped at URL',
    given: orders(12, (i) => (i % 3 ? 'Open' : 'Packed')),
    want: ({ orders }) =>
      stored(orders.filter((o) => o.status === 'Packed').map((o) => ({ ...o, status: 'Shipped' }))),
    chat: (_, url) => [
      [go(url), click('Packed')],
      [fill(['Action', 'Mark selected orders as shipped']), click('Go')],
      [fill(['Select all*', true], ['Action', 'Mark selected orders as shipped']), click('Go')],
    ],
    changes: {
      'more matches': stride(orders(60, (i) => (i % 2 ? 'Packed' : 'Open'))),
      'one match': stride(orders(9, (i) => (i === 4 ? 'Packed' : 'Shipped'))),
      'a second page of matches': doubt(orders(140, (i) => (i % 7 ? 'Packed' : 'Open'))),
    },
  },

  'numbered-pages': {
    app: 'expenses',
    ...withRows,
    words: 'Save the claims at URL to claims.csv, with Claim, Employee and Amount.',
    given: claims(0, 14),
    want: ({ rows }) => ({
      'claims.csv': csv([
        ['Claim', 'Employee', 'Amount'],
        ...rows.map((r) => [r.claim, r.employee, r.amount]),
      ]),
    }),
    chat: ({ rows }, url) => [
      [go(url), tool.browser_table({})],
      [click({ role: 'link', name: '2' }), tool.browser_table({})],
      tool.csv_write({
        path: 'claims.csv',
        headers: ['Claim', 'Employee', 'Amount'],
        rows: rows.map((r) => [r.claim, r.employee, r.amount]),
      }),
    ],
    changes: {
      'four pages': stride(claims(20, 57)),
      'one page': stride(claims(3, 8)),
      'a renamed column': doubt({ ...claims(0, 25), reword: ["title: 'Amount'", "title: 'Sum'"] }),
    },
  },

  'scrolled-grid': {
    app: 'stock',
    ...withRows,
    words: 'Save the stock at URL to stock.csv.',
    given: stock(40),
    want: ({ rows }) => ({
      'stock.csv': csv([['Code', 'Product', 'Quantity', 'Status'], ...rows.map(Object.values)]),
    }),
    chat: ({ rows }, url) => [
      [go(url), tool.browser_table({})],
      [
        tool.browser_scroll({ on: { role: 'gridcell', name: 'P-1005' }, direction: 'bottom' }),
        tool.browser_wait({ text: 'P-1040' }),
        tool.browser_table({}),
      ],
      tool.browser_table({ all: true }),
      tool.csv_write({
        path: 'stock.csv',
        headers: ['Code', 'Product', 'Quantity', 'Status'],
        rows: rows.map(Object.values),
      }),
    ],
    changes: {
      'rows are added': stride(stock(110)),
      'few rows': stride(stock(6)),
      reversed: stride({ rows: stock(45).rows.toReversed() }),
    },
  },

  'grid-cell': {
    app: 'stock',
    ...withRows,
    words: 'At URL set the quantity of P-1004 to 64.',
    given: { ...stock(9), code: 'P-1004', quantity: '64' },
    params: ({ code, quantity }) => ({ code, quantity }),
    want: ({ rows, code, quantity }) => ({
      [`@rows/${code}`]: { ...rows.find((row) => row.code === code), quantity: +quantity },
    }),
    chat: (_, url) => [
      go(url),
      tool.browser_find({ text: 'P-1004' }),
      (seen) => fill([{ role: 'gridcell', name: /P-1004[^]*?\b(111)\b/.exec(seen)[1] }, '64']),
    ],
    changes: {
      'another row has the old value': stride({
        rows: stock(9).rows.map((row, i) => ({ ...row, quantity: i === 6 ? 111 : i })),
      }),
      'a row out of view': stride({ ...stock(300), code: 'P-1250', quantity: '7' }),
      'no such row': halt({ code: 'P-9999' }, {}),
    },
  },

  'approve-small': {
    app: 'expenses',
    ...withRows,
    words: 'At URL approve the waiting claims under 200.',
    given: claims(0, 7),
    want: ({ rows }) =>
      each(
        rows.filter((row) => row.amount < 200),
        (row) => [`@rows/${row.claim}`, { ...row, status: 'Approved' }],
      ),
    chat: (_, url) => [
      go(url),
      click('Approve'),
      tool.browser_table({}),
      ...['C-302', 'C-303', 'C-304'].map((row) => click({ name: 'Approve', row })),
    ],
    written: `about = "Approve the waiting claims under 200"
[[steps]]
tool = "browser_visit"
with.url = "URL"
[[steps]]
for_each = { role = "button", name = "Approve" }
key = "{{ row.Claim }}"
next_page = { role = "link", name = "Next" }
[[steps.steps]]
when = '{{ row.Amount | number < 200 }}'
about = "it is under 200"
tool = "browser_click"
on = { role = "button", name = "Approve", beside = "{{ row.Claim }}" }
expect = { row = "Approved" }`,
    changes: {
      'a second page': stride(claims(10, 26)),
      'none is small': stride(claims(4, 8)),
      'a renamed button': doubt({ reword: ['>Approve<', '>Accept<'] }),
    },
  },

  'yes-or-no': {
    app: 'ticket',
    words: 'File a ticket at URL for each row of requests.csv.',
    given: {
      headers: ['Subject', 'Department', 'Updates'],
      rows: [
        ['Desk move', 'Finance', 'yes'],
        ['New lamp', 'Sales', 'no'],
        ['Door code', 'Facilities', 'yes'],
      ],
    },
    files: (data) => ({ 'requests.csv': csvOf(data) }),
    state: () => ({ tickets: [] }),
    want: ({ rows }) =>
      each(rows, ([subject, department, updates]) => [
        `@tickets/${subject}`,
        {
          subject,
          department: department.toLowerCase(),
          priority: 'normal',
          equipment: [],
          ...(/yes/i.test(updates) && { updates: 'on' }),
        },
      ]),
    chat: ({ rows }, url) => [
      read('requests.csv'),
      ...rows.map(([subject, department, updates]) => [
        go(url),
        fill(
          ['Subject', subject],
          ['Department', department],
          ...(updates === 'yes' ? [['Email me updates', true]] : []),
        ),
        click('Submit'),
      ]),
    ],
    changes: {
      'the other way round': stride({
        rows: [
          ['Chair', 'Sales', 'no'],
          ['Badge', 'Finance', 'Yes'],
        ],
      }),
      'a renamed button': doubt({
        rows: [['Chair', 'Sales', 'no']],
        reword: ['>Submit<', '>Send<'],
      }),
      'a row has no subject': halt({ rows: [['', 'Sales', 'no']] }, {}),
    },
  },

  room: {
    app: 'rooms',
    words: 'Book Cedar at URL',
    given: { rooms: ['Aspen', 'Birch', 'Cedar'] },
    state: ({ rooms }) => ({ rooms, booked: '' }),
    want: () => ({ '@booked': 'Cedar' }),
    chat: (_, url) => [go(url), look, clickRef('Birch.*\\n')],
    changes: {
      reordered: stride({ rooms: ['Cedar', 'Aspen', 'Birch'] }),
      'more rooms': stride({ rooms: ['Alder', 'Aspen', 'Cedar Annex', 'Cedar', 'Elm'] }),
      'it is taken': halt({ rooms: ['Aspen', 'Birch', 'Elm'] }, {}),
    },
  },

  'close-ticket': {
    app: 'queue',
    words: 'Close ticket 102 at URL',
    given: { ...tickets(101, 102, 103), ticket: 102 },
    params: ({ ticket }) => ({ ticket }),
    state: ({ tickets }) => ({ tickets }),
    want: ({ ticket }) => ({ [`@tickets/${ticket}`]: { number: ticket, closed: true } }),
    chat: (_, url) => [go(url), click('Close'), clickRef('Ticket 102')],
    changes: {
      'another ticket': stride({ ticket: 103 }),
      'a longer number is first': stride(tickets(1102, 1021, 99, 102)),
      'it is gone': halt(tickets(101, 104, 103), {}),
    },
  },

  json: {
    app: 'console',
    words: 'At URL send {"text": "Back at noon"}',
    given: { text: 'Back at noon', isDown: false },
    params: ({ text }) => ({ text }),
    state: ({ isDown }) => ({ isDown, sent: '' }),
    want: ({ text }) => ({ '@sent': text }),
    chat: (_, url) => [
      go(url),
      type('Body', '{}'),
      type('Request', '{"text": "Back at noon"}'),
      click('Send'),
    ],
    changes: {
      quotes: stride({ text: 'Say "hello"' }),
      'a backslash': stride({ text: 'See C:\\new\\table' }),
      'the request fails': halt({ isDown: true }, {}),
    },
  },

  'page-total': {
    app: 'statement',
    ...withRows,
    words: 'Add up the amounts at URL and write the sum to sum.txt.',
    given: amounts('61.75', '10.50', '20.25', '31.00'),
    read: (_, text) => Number(text),
    want: ({ total }) => ({ 'sum.txt': Number(total) }),
    chat: (_, url) => [
      [go(url), tool.browser_table({})],
      tool.calculator({ expression: '10.50 + 20.25 + 31.00' }),
      write('sum.txt', '61.75\n'),
    ],
    changes: {
      'more rows': stride(
        amounts(sum([1.25, 2, 30.5, 400]).toFixed(2), '1.25', '2.00', '30.50', '400.00'),
      ),
      'a rounded total': doubt(amounts('99.99', '33.33', '33.33', '33.33', ['Total', '100.00'])),
      'points for thousands': doubt(amounts('4534.00', '1.234 €', '2.500 €', '800 €')),
    },
  },
};
