// Jobs on workbooks and documents. The parts of a case are described in play.mjs.

import * as B from './bills.mjs';
import { contentOf, csvOf, doubt, each, folder, halt, laidOut, list, load } from './kit.mjs';
import { read, stride, sum, times, tool } from './kit.mjs';

const typed = (rows) =>
  rows.map((row) => row.map((cell) => (/^-?\d+\.\d\d$/.test(cell) ? +cell : cell)));
const asCsv = { given: B.BILLS, files: (data) => ({ 'bills.csv': csvOf(data) }) };
const asBook = {
  given: B.BILLS,
  files: (data) => ({ 'bills.xlsx': { Bills: typed(laidOut(data)) } }),
};
const { headers } = B.BILLS;
const totalRow = (rows) => ['Total', null, `=SUM(C2:C${rows.length + 1})`];
const total = (rows) => sum(rows.map((row) => row[2])).toFixed(2);
const LEDGER = [['Z-1', 'Lopez Tools', 40, 'paid']];
const ledgerOf = (rows, columns) => ({
  Ledger: laidOut({ headers, rows, columns }),
  Notes: [['Keep this']],
});
const edit = (path, ...edits) => tool.sheet_edit({ path, edits });

export const CASES = {
  'csv-to-workbook': {
    ...asCsv,
    words: 'Turn bills.csv into bills.xlsx.',
    want: ({ headers, rows }) => ({ 'bills.xlsx': { Sheet1: [headers, ...typed(rows)] } }),
    chat: ({ rows }) => [
      read('bills.csv'),
      tool.file_write({ path: 'bills.xlsx', content: 'Invoice,Customer' }),
      load('data'),
      tool.sheet_write({ path: 'bills.xlsx', headers, rows: typed(rows) }),
      tool.doc_read({ path: 'bills.xlsx' }),
    ],
    changes: {
      semicolons: stride(B.SEMICOLONS),
      'commas and quotes': stride(B.NAMES),
      '130 rows': stride(B.LONG),
      'numbers with leading zeros': stride(B.ZEROS),
      'decimal commas': stride(B.GERMAN),
      'a column is added': doubt(B.WIDER),
    },
  },

  'with-a-formula': {
    ...asCsv,
    words: 'Make report.xlsx from bills.csv, with a Total formula under the amounts.',
    want: ({ rows }) => ({ 'report.xlsx': { Sheet1: [headers, ...typed(rows), totalRow(rows)] } }),
    chat: ({ rows }) => [
      tool.csv_read({ path: 'bills.csv' }),
      tool.sheet_write({
        path: 'report.xlsx',
        headers,
        rows: [...typed(rows), ['Total', null, { formula: '=SUM(C2:C5)' }]],
      }),
    ],
    written: `about = "Make a workbook of the bills, with their total"
[[steps]]
tool = "csv_read"
with.path = "bills.csv"
as = "bills"
[[steps]]
script = '''const places = ["Invoice", "Customer", "Amount", "Status"].map((name) => bills.headers.indexOf(name));
if (places.includes(-1)) throw new Error("The columns have changed");
const out = bills.rows.map((r) => places.map((p, i) => (i === 2 ? Number(r[p]) : r[p])));
[...out, ["Total", null, { formula: "=SUM(C2:C" + (out.length + 1) + ")" }]]'''
about = "the rows and a total under them"
as = "cells"
[[steps]]
tool = "sheet_write"
with = { path = "report.xlsx", headers = ["Invoice", "Customer", "Amount", "Status"], rows = "{{ cells }}" }`,
    changes: {
      'more rows': stride(B.MORE),
      'one row': stride(B.ONE),
      'a row of totals': stride(B.TOTALLED),
      'an amount in words': halt(B.UNREADABLE, {}),
      'decimal commas': stride(B.GERMAN),
      '130 rows': stride(B.LONG),
      'a credit note': stride(B.CREDIT),
    },
  },

  'append-to-ledger': {
    given: { ...B.BILLS, ledger: LEDGER },
    words: 'Add the rows of bills.csv to ledger.xlsx.',
    files: (data) => ({
      'bills.csv': csvOf(data),
      'ledger.xlsx': ledgerOf(data.ledger, data.order),
    }),
    want: ({ rows, ledger, order }) => ({
      'ledger.xlsx': ledgerOf([...ledger, ...typed(rows)], order),
    }),
    chat: ({ rows }) => [
      [read('bills.csv'), tool.doc_read({ path: 'ledger.xlsx' })],
      tool.sheet_write({ path: 'ledger.xlsx', headers, rows: [...LEDGER, ...typed(rows)] }),
      edit('ledger.xlsx', { action: 'append', sheet: 'Ledger', rows: typed(rows) }),
    ],
    changes: {
      'a longer ledger': stride({ ...B.MORE, ledger: [...LEDGER, ...typed(B.BILLS.rows)] }),
      'other columns first': stride(B.COLUMNS),
      'a row of totals': stride(B.TOTALLED),
      'no rows': stride(B.NONE),
      'decimal commas': stride(B.GERMAN),
      'numbers with leading zeros': stride(B.ZEROS),
      'the ledger has other columns first': doubt({ order: [1, 0, 2, 3] }),
    },
  },

  'total-in-place': {
    ...asBook,
    words: 'Put a Total under the amounts in bills.xlsx.',
    want: (data) => {
      if (data.below) return {};
      const letter = data.columns ? 'B' : 'C';
      const formula = `=SUM(${letter}2:${letter}${data.rows.length + 1})`;
      const last = data.columns ? ['Total', formula] : ['Total', null, formula];
      return { 'bills.xlsx': { Bills: [...typed(laidOut(data)), last] } };
    },
    chat: () => [
      tool.doc_read({ path: 'bills.xlsx' }),
      edit('bills.xlsx', { action: 'set', sheet: 'Sheet1', cell: 'A6', value: 'Total' }),
      edit(
        'bills.xlsx',
        { action: 'set', cell: 'A6', value: 'Total' },
        { action: 'set', cell: 'C6', value: { formula: '=SUM(C2:C5)' } },
      ),
    ],
    changes: {
      reversed: stride(B.REVERSED),
      'more rows': stride(B.MORE),
      'fewer rows': stride(B.NAMES),
      'the amounts are in another column': doubt({ columns: [0, 2, 1, 3] }),
      'other figures': stride({ rows: B.MORE.rows.slice(0, 4) }),
      'a column is added': doubt(B.WIDER),
      'it has a total already': doubt({
        rows: B.NAMES.rows,
        below: [['Total', null, '=SUM(C2:C4)']],
      }),
    },
  },

  'mark-paid': {
    ...asBook,
    given: { ...B.BILLS, invoice: 'A-103' },
    words: 'Mark A-103 as paid in bills.xlsx.',
    params: ({ invoice }) => ({ invoice }),
    want: (data) => {
      const rows = data.rows.map((row) => (row[0] === data.invoice ? row.with(3, 'paid') : row));
      return asBook.files({ ...data, rows });
    },
    chat: () => [
      tool.grep({ pattern: 'A-103' }),
      tool.doc_read({ path: 'bills.xlsx' }),
      edit('bills.xlsx', { action: 'set', cell: 'D4', value: 'paid' }),
    ],
    written: String.raw`about = "Mark an invoice as paid"
[params.invoice]
default = "A-103"
[[steps]]
tool = "doc_read"
with.path = "bills.xlsx"
as = "book"
[[steps]]
script = '''const cells = Object.entries(book.sheets.find((s) => s.name === "Bills").cells);
const only = (value) => { const hits = cells.filter(([, v]) => v === value); if (hits.length !== 1) throw new Error(value + " is there " + hits.length + " times"); return hits[0][0]; };
only("Status").replace(/\d+/, "") + only(invoice).replace(/\D+/, "")'''
about = "the invoice's Status cell"
as = "cell"
[[steps]]
tool = "sheet_edit"
with = { path = "bills.xlsx", edits = [{ action = "set", cell = "{{ cell }}", value = "paid" }] }`,
    changes: {
      reversed: stride(B.REVERSED),
      'another invoice, other columns first': stride({ ...B.COLUMNS, invoice: 'B-204' }),
      '130 rows': stride({ ...B.LONG, invoice: 'L-628' }),
      'no such invoice': halt(B.MORE, {}),
      'a title above': stride(B.TITLED),
      'it is paid already': stride({ invoice: 'A-102' }),
      'row 2,050': stride({ ...B.HUGE, invoice: 'H-2050' }),
    },
  },

  letters: {
    given: B.BILLS,
    words: 'Make a letter for each bill in bills.csv from letter.docx, in Letters.',
    files: (data) => ({
      'bills.csv': csvOf(data),
      'letter.docx': ['Dear {{Customer}},', 'About {{Invoice}}.'],
    }),
    want: ({ rows }) =>
      each(rows, ([id, who]) => [`Letters/${id}.docx`, [`Dear ${who},`, `About ${id}.`]]),
    chat: () => [
      [tool.doc_fill({ path: 'letter.docx' }), read('bills.csv')],
      tool.doc_fill({
        path: 'letter.docx',
        rows: 'bills.csv',
        destination: 'Letters/{Number}.docx',
      }),
      tool.doc_fill({
        path: 'letter.docx',
        rows: 'bills.csv',
        destination: 'Letters/{Invoice}.docx',
      }),
      tool.doc_read({ path: 'Letters/A-101.docx' }),
    ],
    changes: {
      semicolons: stride(B.SEMICOLONS),
      'commas and quotes': stride(B.NAMES),
      'a renamed column': doubt({ headers: ['Invoice', 'Client', 'Amount', 'Status'] }),
      'a row of totals': stride(B.TOTALLED),
      'numbers with leading zeros': stride(B.ZEROS),
      'other columns first': stride(B.COLUMNS),
    },
  },

  contract: {
    given: { client: 'Novak Textiles', text: ['Agreement with CLIENT', 'CLIENT pays in 30 days.'] },
    words: 'Make a contract for Novak Textiles from contract.docx, in Contracts under their name.',
    params: ({ client }) => ({ client }),
    files: ({ text }) => ({ 'contract.docx': text }),
    want: ({ client, text }) => ({
      [`Contracts/${client}.docx`]: text.map((line) => line.replaceAll('CLIENT', client)),
    }),
    chat: ({ client }) => [
      tool.doc_read({ path: 'contract.docx' }),
      ...[false, true].map((replace_all) =>
        tool.doc_edit({
          path: 'contract.docx',
          edits: [{ old_string: 'CLIENT', new_string: client, replace_all }],
          destination: `Contracts/${client}.docx`,
        }),
      ),
    ],
    changes: {
      'another client': stride({ client: 'Smith & Söhne' }),
      'a longer template': stride({
        text: ['Draft', 'For CLIENT', 'CLIENT agrees.', 'Signed, CLIENT'],
      }),
      'a template with another mark': halt({ text: ['Agreement with CUSTOMER'] }, {}),
      'a name with marks': stride({ client: 'A_B <Ltd> $1' }),
      'the mark comes once': stride({ text: ['For CLIENT'] }),
      'a name that is a number': stride({ client: '1901' }),
    },
  },

  'join-pdfs': {
    given: { names: ['01 bus.pdf', '02 hotel.pdf', '03 taxi.pdf'] },
    words: 'Join all PDFs in Receipts into claim.pdf, in order of name.',
    files: ({ names }) => folder('Receipts', names),
    want: ({ names }) => ({
      'claim.pdf': names
        .filter((n) => n.endsWith('.pdf'))
        .sort()
        .flatMap(contentOf),
    }),
    chat: ({ names }) => [
      list('Receipts'),
      tool.pdf_pages({ sources: [{ path: 'Receipts/*.pdf' }], destination: 'claim.pdf' }),
      tool.pdf_pages({
        sources: names.map((n) => ({ path: `Receipts/${n}` })),
        destination: 'claim.pdf',
      }),
    ],
    written: `about = "Join the receipts into claim.pdf"
[[steps]]
tool = "dir_list"
with.path = "Receipts"
as = "folder"
[[steps]]
tool = "pdf_pages"
with.sources = [{ for_each_of = '{{ folder.entries | selectattr("name", "endingwith", ".pdf") | sort(attribute="name") | list }}', item = { path = "Receipts/{{ row.name }}" } }]
with.destination = "claim.pdf"`,
    changes: {
      'more receipts': stride({ names: times(6, (i) => `0${7 - i} meal.pdf`) }),
      'a note among them': stride({ names: ['01 bus.pdf', 'note.txt', 'train.pdf'] }),
      none: halt({ names: [] }, {}),
      'one receipt': stride({ names: ['only.pdf'] }),
      'thirty receipts': stride({ names: times(30, (i) => `${40 - i} r.pdf`) }),
      'brackets in names': stride({ names: ['a [1].pdf', 'b {page}.pdf'] }),
    },
  },

  report: {
    ...asBook,
    words:
      'Write report.docx with the heading Bills, a table of the invoices and amounts in bills.xlsx, and their Total.',
    want: ({ rows }) => ({
      'report.docx': [
        'Bills',
        `Total: ${total(rows)}`,
        ['Invoice', 'Amount'],
        ...rows.map((r) => [r[0], `${+r[2]}`]),
      ],
    }),
    chat: ({ rows }) => [
      tool.csv_read({ path: 'bills.xls' }),
      tool.csv_read({ path: 'bills.xlsx' }),
      tool.doc_write({
        path: 'report.docx',
        markdown: `# Bills\n\n| Invoice | Amount |\n|---|---|\n${rows.map((r) => `| ${r[0]} | ${+r[2]} |\n`).join('')}\nTotal: ${total(rows)}\n`,
      }),
    ],
    changes: {
      'other columns first': stride(B.COLUMNS),
      'a row of totals': stride(B.TOTALLED),
      'one row': stride(B.ONE),
      'an amount in words': halt(B.UNREADABLE, {}),
      'a credit note': stride(B.CREDIT),
      '130 rows': stride(B.LONG),
      'marks in a cell': stride({
        rows: [
          ['A|1', 'Ito Paper', '5.50', 'paid'],
          ['*B*_2_', 'Khan Tools', '6.25', 'paid'],
        ],
      }),
    },
  },
};
