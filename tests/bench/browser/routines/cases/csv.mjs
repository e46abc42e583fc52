// Jobs on CSV files. The parts of a case are described in play.mjs.

import * as B from './bills.mjs';
import { contentOf, csv, csvOf, doubt, each, folder, halt, lines, list, load } from './kit.mjs';
import { move, moved, read, stride, sum, times, tool, write } from './kit.mjs';

const bills = { given: B.BILLS, files: (data) => ({ 'bills.csv': csvOf(data) }) };
const table = tool.csv_read({ path: 'bills.csv' });
const READ = `[[steps]]
tool = "csv_read"
with.path = "bills.csv"
as = "bills"`;
const total = (rows) => sum(rows.map((row) => row[2]));
const writes = (files) => Object.entries(files).map(([path, text]) => write(path, text));
const receipts = ({ rows }) =>
  each(rows, ([id, who, amount]) => [`Receipts/${id}.txt`, `${who} was billed ${amount}.\n`]);
const reminders = ({ rows }) =>
  each(
    rows.filter((row) => row[3].toLowerCase() === 'unpaid'),
    ([id, who]) => [`Reminders/${id}.txt`, `Dear ${who}, please pay ${id}.\n`],
  );
const large = (rows) => rows.filter((row) => row[2] > 500);
const contacts = (rows) => rows.map(([id, who]) => [who, id]);
const byCustomer = (rows) =>
  [...new Set(rows.map((row) => row[1]))]
    .sort()
    .map((who) => [who, +total(rows.filter((row) => row[1] === who)).toFixed(2)]);
const guests = (...names) => ({ guests: names });

export const CASES = {
  'each-row': {
    ...bills,
    words:
      'For each row of bills.csv write Receipts/INVOICE.txt saying "CUSTOMER was billed AMOUNT."',
    want: receipts,
    chat: (data) => [read('bill.csv'), list('.'), read('bills.csv'), writes(receipts(data))],
    changes: {
      'more rows': stride(B.MORE),
      'commas and quotes': stride(B.NAMES),
      semicolons: stride(B.SEMICOLONS),
      'no rows': stride(B.NONE),
      'a row of totals': doubt(B.TOTALLED),
      tabs: stride(B.TABS),
      '2,100 rows': stride(B.HUGE),
      'a title above': stride(B.TITLED),
    },
  },

  unpaid: {
    ...bills,
    words:
      'For every unpaid row in bills.csv, write "Dear CUSTOMER, please pay INVOICE." to Reminders/INVOICE.txt.',
    want: reminders,
    chat: (data) => [load('data'), table, ...writes(reminders(data)), list('Reminders')],
    changes: {
      'other columns first': stride(B.COLUMNS),
      '130 rows': stride(B.LONG),
      'all are paid': stride({ rows: [B.BILLS.rows[1]] }),
      'renamed columns': doubt(B.RENAMED),
      'capital letters': doubt({
        rows: [
          ['E-1', 'Ito Paper', '5.50', 'Unpaid'],
          ['E-2', 'Khan Tools', '6.50', 'unpaid'],
        ],
      }),
      'a title above': stride(B.TITLED),
      'a column is added': stride(B.WIDER),
    },
  },

  total: {
    ...bills,
    words: 'Add up the amounts in bills.csv and write "Total: " and the sum to total.txt.',
    want: ({ rows }) => ({ 'total.txt': `Total: ${total(rows).toFixed(2)}\n` }),
    chat: () => [
      read('bills.csv'),
      tool.calculator({ expression: 'sum(Amount)' }),
      tool.calculator({ expression: '120.50 + 860.00 + 75.25 + 1310.40' }),
      write('total.txt', 'Total: 2366.15\n'),
    ],
    changes: {
      'more rows': stride(B.MORE),
      'a row of totals': stride(B.TOTALLED),
      '130 rows': stride(B.LONG),
      'an amount in words': halt(B.UNREADABLE, {}),
      'a credit note': stride(B.CREDIT),
      'decimal commas': stride(B.GERMAN),
      'one row': stride(B.ONE),
    },
  },

  average: {
    ...bills,
    words: 'Write the average bill in bills.csv to average.txt.',
    want: ({ rows }) => ({ 'average.txt': `${(total(rows) / rows.length).toFixed(2)}\n` }),
    chat: () => [list('.'), table, write('average.txt', '591.54\n')],
    written: String.raw`about = "Write the average bill"
${READ}
[[steps]]
when = '{{ bills | numbers("Amount") | length == 0 }}'
stop = "There are no bills."
[[steps]]
tool = "file_write"
with.path = "average.txt"
with.content = "{{ ((bills | total('Amount')) / (bills | numbers('Amount') | length)) | fixed(2) }}\n"`,
    changes: {
      semicolons: stride(B.SEMICOLONS),
      'a row of totals': stride(B.TOTALLED),
      '130 rows': stride(B.LONG),
      'no rows': halt(B.NONE, {}),
      'an amount in words': halt(B.UNREADABLE, {}),
      'decimal commas': stride(B.GERMAN),
      'a credit note': stride(B.CREDIT),
      'a title above': stride(B.TITLED),
    },
  },

  verdict: {
    ...bills,
    words:
      'Check bills.csv against our limit of 3000 in all, and write OK or TOO HIGH to check.txt.',
    want: ({ rows }) => ({ 'check.txt': total(rows) > 3000 ? 'TOO HIGH' : 'OK' }),
    chat: () => [read('bills.csv'), read('check.txt'), write('check.txt', 'OK')],
    written: `about = "Check the bills against the limit"
[[steps]]
tool = "file_read"
with.path = "bills.csv"
as = "file"
[[steps]]
tool = "file_write"
with.path = "check.txt"
with.content = '{{ "TOO HIGH" if file.content | as_table | total("Amount") > 3000 else "OK" }}'`,
    changes: {
      'over the limit': stride(B.MORE),
      'a row of totals': stride(B.TOTALLED),
      'one row': stride(B.ONE),
      'renamed columns': doubt(B.RENAMED),
      'decimal commas': stride(B.GERMAN),
      '2,100 rows': stride({
        rows: B.HUGE.rows.map((row, i) => row.with(2, i < 2050 ? '1.25' : '90.50')),
      }),
      'a column is added': stride(B.WIDER),
    },
  },

  'large-bills': {
    ...bills,
    words: 'Put the big bills from bills.csv, those above 500, in large.csv.',
    want: ({ rows }) => ({ 'large.csv': csv([B.BILLS.headers, ...large(rows)]) }),
    chat: ({ headers, rows }) => [
      table,
      tool.csv_write({ file: 'large.csv' }),
      tool.csv_write({ path: 'large.csv', headers, rows: large(rows) }),
      read('large.csv'),
    ],
    written: `about = "List the bills above 500"
${READ}
[[steps]]
script = '''const at = (name) => { const i = bills.headers.indexOf(name); if (i < 0) throw new Error("No column " + name); return i; };
bills.rows.filter((r) => { const n = Number(r[at("Amount")]); if (Number.isNaN(n)) throw new Error("Not an amount: " + r); return n > 500; })
  .map((r) => ["Invoice", "Customer", "Amount", "Status"].map((name) => r[at(name)]))'''
about = "the rows above 500"
as = "large"
[[steps]]
tool = "csv_write"
with = { path = "large.csv", headers = ["Invoice", "Customer", "Amount", "Status"], rows = "{{ large }}" }`,
    changes: {
      'other columns first': stride(B.COLUMNS),
      'commas and quotes': stride(B.NAMES),
      '130 rows': stride(B.LONG),
      'a row of totals': stride(B.TOTALLED),
      'an amount in words': halt(B.UNREADABLE, {}),
      'decimal commas': stride(B.GERMAN),
      'none is large': stride({ rows: [B.BILLS.rows[0]] }),
      tabs: stride(B.TABS),
    },
  },

  'two-columns': {
    ...bills,
    given: { ...B.BILLS, ...B.LONG },
    words: 'Make short.csv from bills.csv, with only Customer and Invoice.',
    want: ({ rows }) => ({ 'short.csv': csv([['Customer', 'Invoice'], ...contacts(rows)]) }),
    chat: ({ rows }) => [
      table,
      tool.csv_read({ path: 'bills.csv', offset: 100 }),
      tool.csv_write({ path: 'short.csv', headers: ['Customer', 'Invoice'], rows: contacts(rows) }),
    ],
    changes: {
      'few rows': stride(B.NAMES),
      '260 rows': stride({ rows: times(260, (i) => [`M-${i}`, `Shop ${i}`, '5.50', 'paid']) }),
      'other columns first': stride(B.COLUMNS),
      'no rows': stride(B.NONE),
      'numbers with leading zeros': stride(B.ZEROS),
      'a title above': stride(B.TITLED),
      'a row of totals': doubt(B.TOTALLED),
    },
  },

  'by-sql': {
    ...bills,
    words: 'Sum bills.csv by customer into sums.csv.',
    want: ({ rows }) => ({ 'sums.csv': csv([['Customer', 'Sum'], ...byCustomer(rows)]) }),
    chat: ({ rows }) => [
      ...['bills', 'data'].map((from) =>
        tool.sql({
          database: 'bills.csv',
          statements: [
            `SELECT Customer, round(sum(Amount), 2) AS Sum FROM ${from}${from === 'data' ? '' : '_csv'} GROUP BY 1 ORDER BY 1`,
          ],
        }),
      ),
      tool.csv_write({ path: 'sums.csv', headers: ['Customer', 'Sum'], rows: byCustomer(rows) }),
    ],
    changes: {
      '130 rows': stride(B.LONG),
      semicolons: stride(B.SEMICOLONS),
      '120 customers': stride({
        rows: times(120, (i) => [`M-${i}`, `Shop ${100 + i}`, '5.50', 'paid']),
      }),
      'an amount in words': halt(B.UNREADABLE, {}),
      'decimal commas': stride(B.GERMAN),
      'a row of totals': stride(B.TOTALLED),
      'no rows': stride(B.NONE),
    },
  },

  'by-script': {
    ...bills,
    words: 'List the invoice numbers of bills.csv in numbers.txt, sorted, one on a line.',
    want: ({ rows }) => ({ 'numbers.txt': lines(rows.map(([id]) => id).sort()) }),
    chat: () => [
      tool.run_script({ code: "require('fs').readFileSync('bills.csv')" }),
      tool.run_script({
        code: `const { headers, rows } = await tools.csv_read({ path: 'bills.csv' });
const ids = rows.map((row) => row[headers.indexOf('Invoice')]).sort();
await tools.file_write({ path: 'numbers.txt', content: ids.map((id) => id + '\\n').join('') });`,
      }),
      read('numbers.txt'),
    ],
    changes: {
      'other columns first': stride(B.COLUMNS),
      reversed: stride(B.REVERSED),
      '130 rows': stride(B.LONG),
      'numbers with leading zeros': stride(B.ZEROS),
      'a row of totals': stride(B.TOTALLED),
      'a renamed column': doubt({ headers: ['Bill', 'Customer', 'Amount', 'Status'] }),
    },
  },

  merge: {
    words: 'Combine the CSV files in Branches into all.csv.',
    given: { parts: { east: B.BILLS, west: B.ONE } },
    files: ({ parts }) =>
      each(Object.entries(parts), ([n, part]) => [
        `Branches/${n}.csv`,
        csvOf({ ...B.BILLS, ...part }),
      ]),
    want: ({ parts }) => ({
      'all.csv': csv([B.BILLS.headers, ...Object.values(parts).flatMap(({ rows }) => rows)]),
    }),
    chat: () => [
      tool.glob({ pattern: 'Branches/*.csv', sort: 'name' }),
      ['east', 'west'].map((name) => tool.csv_read({ path: `Branches/${name}.csv` })),
      tool.csv_write({
        path: 'all.csv',
        headers: B.BILLS.headers,
        rows: [...B.BILLS.rows, ...B.ONE.rows],
      }),
    ],
    written: `about = "Combine the branches' files"
[[steps]]
tool = "glob"
with = { pattern = "Branches/*.csv", sort = "name" }
as = "found"
[[steps]]
script = '''const all = [];
for (const path of [...found.paths].sort()) {
  const { headers, rows } = await tools.csv_read({ path });
  const places = ["Invoice", "Customer", "Amount", "Status"].map((name) => headers.indexOf(name));
  if (places.includes(-1)) throw new Error(path + " has other columns");
  all.push(...rows.map((r) => places.map((i) => r[i])));
}
all'''
about = "the rows of every file"
as = "combined"
[[steps]]
tool = "csv_write"
with = { path = "all.csv", headers = ["Invoice", "Customer", "Amount", "Status"], rows = "{{ combined }}" }`,
    changes: {
      'a third branch': stride({ parts: { east: B.ONE, north: B.SEMICOLONS, west: B.NAMES } }),
      'one has other columns first': stride({ parts: { a: B.COLUMNS, b: B.ONE } }),
      'one has 130 rows': stride({ parts: { east: B.LONG, west: B.ONE } }),
      'one has renamed columns': doubt({ parts: { east: B.ONE, west: B.RENAMED } }),
      'one has no rows': stride({ parts: { east: B.NONE, west: B.ONE } }),
      'one has a row of totals': stride({
        parts: { east: { ...B.BILLS, ...B.TOTALLED }, west: B.ONE },
      }),
      'one has decimal commas': stride({ parts: { east: B.GERMAN, west: B.TABS } }),
    },
  },

  'rename-by-list': {
    words: 'Rename the files in Scans as names.csv says.',
    given: {
      pairs: [
        ['s1.txt', 'lease.txt'],
        ['s2.txt', 'permit.txt'],
        ['s3.txt', 'policy.txt'],
      ],
    },
    files: ({ pairs, absent }) => ({
      'names.csv': csv([['Old', 'New'], ...pairs]),
      ...folder('Scans', ['other.txt', ...pairs.map(([old]) => old).filter((n) => n !== absent)]),
    }),
    want: ({ pairs, absent }) =>
      moved(
        pairs
          .filter(([a]) => a !== absent)
          .map(([a, b]) => [`Scans/${a}`, `Scans/${b}`, contentOf(a)]),
      ),
    chat: ({ pairs }) => [
      [read('names.csv'), list('Scans')],
      move('s1.txt', 'lease.txt'),
      pairs.map(([a, b]) => move(`Scans/${a}`, `Scans/${b}`)),
    ],
    changes: {
      'the same files, other names': stride({
        pairs: [
          ['s3.txt', 'a.txt'],
          ['s1.txt', 'b, c.txt'],
        ],
      }),
      'more files': stride({ pairs: times(8, (i) => [`t${i}.txt`, `page ${9 - i}.txt`]) }),
      'a file is missing': halt({ absent: 's2.txt' }),
      'no rows': stride({ pairs: [] }),
      'two get one name': halt(
        {
          pairs: [
            ['s1.txt', 'a.txt'],
            ['s2.txt', 'a.txt'],
          ],
        },
        moved([['Scans/s1.txt', 'Scans/a.txt', contentOf('s1.txt')]]),
      ),
      'names that are numbers or dates': stride({
        pairs: [
          ['1.50', '4.3.2026'],
          ['2.50', '14.3.2026'],
        ],
      }),
    },
  },

  batch: {
    words: 'Write Badges/Ada.txt saying "Welcome, Ada".',
    given: guests('Ada'),
    params: ({ guests }) => ({ guest: guests[0] }),
    batch: 'guests.csv',
    files: ({ guests }) => ({ 'guests.csv': lines(['guest', ...guests]) }),
    want: ({ guests }) => each(guests, (name) => [`Badges/${name}.txt`, `Welcome, ${name}`]),
    chat: () => [list('Badges'), write('Badges/Ada.txt', 'Welcome, Ada')],
    // These run in turn, and Deskhand remembers the rows that are done.
    changes: {
      'the first month': stride(guests('Ben', 'Carla')),
      'the second month': stride(guests('Dev', 'Elena', 'Farid')),
      "a row of last month's again": doubt(guests('Elena', 'Grace')),
      'accents and an apostrophe': stride(guests('Zoë', "O'Neil")),
      'numbers with leading zeros': stride(guests('007', '0042')),
      'thirty rows': stride(guests(...times(30, (i) => `Guest ${i}`))),
    },
  },
};
