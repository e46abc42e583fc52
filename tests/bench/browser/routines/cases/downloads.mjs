// Tidying Downloads, with invoices named from their content. The parts are described in play.mjs.

import {
  contentOf,
  doubt,
  each,
  halt,
  isPdf,
  list,
  load,
  moved,
  stride,
  times,
  tool,
} from './kit.mjs';

/** A download is its name, where it belongs, and its content. */
const kept = (name, kind, content = contentOf(name)) => [name, kind && `${kind}/${name}`, content];
const invoice = (name, supplier, day) => [
  name,
  day && `Invoices/${day} ${supplier.replace(/ (Ltd|GmbH)$/, '')}.pdf`,
  [
    `${supplier}\n12 Mill Lane\nInvoice no. ${name.length}07\nDate: ${day ?? 'to follow'}\nDue: 84.00`,
  ],
];
const tidied = (items) =>
  items
    .filter(([, to]) => to)
    .map(([name, to, text]) => [`Downloads/${name}`, `Downloads/${to}`, text]);
const twins = [
  invoice('a.pdf', 'Acme Ltd', '2026-12-01'),
  invoice('bb.pdf', 'Acme Ltd', '2026-12-01'),
];

export const TIDY = {
  words:
    'Tidy Downloads by kind, into folders inside it: Pictures, Sheets and Documents. Invoices go to Invoices, named by date and supplier. Leave anything else.',
  given: {
    items: [
      kept('beach.jpg', 'Pictures'),
      kept('logo.png', 'Pictures'),
      kept('stock.csv', 'Sheets'),
      kept('manual.pdf', 'Documents'),
      kept('setup.exe'),
      invoice('scan_0042.pdf', 'Acme Ltd', '2026-11-03'),
      invoice('document(3).pdf', 'Birch Paper Ltd', '2026-11-17'),
    ],
  },
  files: ({ items, old }) => ({
    'Downloads/': '',
    ...old,
    ...each(items, ([name, , text]) => [`Downloads/${name}`, text]),
  }),
  want: ({ items }) => moved(tidied(items)),
  chat: ({ items }) => [
    list('downloads folder'),
    list('Downloads'),
    load('data'),
    items
      .filter(([name]) => isPdf(name))
      .map(([name]) => tool.doc_read({ path: `Downloads/${name}` })),
    tool.file_move({
      moves: tidied(items).map(([path, destination]) => ({ path, destination })),
    }),
    tool.tree({ path: 'Downloads' }),
  ],
  written: String.raw`about = "Sort Downloads by kind, and name invoices by date and supplier"
[[steps]]
tool = "dir_list"
with.path = "Downloads"
as = "folder"
[[steps]]
for_each_of = '{{ folder.entries | selectattr("kind", "eq", "file") | list }}'
about = "each file in Downloads"
[[steps.steps]]
script = '''
const kinds = { Pictures: /\.(jpe?g|png|gif|webp|heic)$/i, Sheets: /\.(csv|xlsx?|ods)$/i, Documents: /\.(docx?|odt|txt)$/i, PDF: /\.pdf$/i };
Object.keys(kinds).find((name) => kinds[name].test(row.name)) ?? "other"'''
about = "its kind"
as = "kind"
[[steps.steps]]
when = '{{ kind not in ["PDF", "other"] }}'
tool = "file_move"
with = { path = "Downloads/{{ row.name }}", destination = "Downloads/{{ kind }}/{{ row.name }}" }
[[steps.steps]]
when = '{{ kind == "PDF" }}'
about = "it is a PDF"
[[steps.steps.steps]]
tool = "doc_read"
with.path = "Downloads/{{ row.name }}"
as = "pdf"
[[steps.steps.steps]]
script = '/invoice\s*(no|number|#)/i.test(pdf.text)'
about = "whether it has an invoice number"
as = "billed"
[[steps.steps.steps]]
when = '{{ not billed }}'
tool = "file_move"
with = { path = "Downloads/{{ row.name }}", destination = "Downloads/Documents/{{ row.name }}" }
[[steps.steps.steps]]
when = '{{ billed }}'
about = "it is an invoice"
[[steps.steps.steps.steps]]
model = "Who sent this invoice, and on what date? Give the name without Ltd or the like.\n\n{{ pdf.text }}"
answer = { supplier = "text", day = "date" }
about = "the supplier and the date"
as = "bill"
[[steps.steps.steps.steps]]
tool = "file_move"
with = { path = "Downloads/{{ row.name }}", destination = "Downloads/Invoices/{{ bill.day }} {{ bill.supplier | filename }}.pdf" }`,
  oracle(text) {
    const [, supplier, day] = /(.+?) (?:Ltd|GmbH)\n[^]*Date: ([\d-]+)/.exec(text) ?? [];
    return day && { supplier, day };
  },
  asks: ({ items }) => items.filter(([, , text]) => String(text).includes('Invoice no')).length,
  changes: {
    'next month': stride({
      old: { 'Downloads/Invoices/2026-11-03 Acme.pdf': ['Last month'] },
      items: [
        invoice('0001.pdf', 'Müller & Söhne GmbH', '2026-12-09'),
        kept('agenda.txt', 'Documents'),
        kept('IMG 7.JPG', 'Pictures'),
        invoice('manual.pdf', 'Acme Ltd', '2026-12-02'),
        kept('scan_0042.pdf', 'Documents', ['Dear Sir,\nThank you for paying our invoice.']),
        invoice('X.PDF', 'Cole Freight Ltd', '2026-12-30'),
        kept('song.mp3'),
      ],
    }),
    'no invoices': stride({ items: [kept('a.csv', 'Sheets'), kept('map.pdf', 'Documents')] }),
    'an empty folder': stride({ items: [] }),
    'two invoices for one name': halt({ items: twins }, moved(tidied(twins.slice(0, 1)))),
    'an invoice with no date': halt({ items: [invoice('odd.pdf', 'Acme Ltd')] }),
    'a picture of that name is filed already': halt(
      { old: { 'Downloads/Pictures/logo.png': 'Older' }, items: [kept('logo.png', 'Pictures')] },
      {},
    ),
    'a slash in a supplier': doubt({
      items: [
        invoice('i.pdf', 'Nord A/S Ltd', '2026-12-04').with(1, 'Invoices/2026-12-04 Nord A-S.pdf'),
      ],
    }),
    'sixty files, and one still coming': stride({
      items: [
        ...times(60, (i) => kept(`p (${i}).png`, 'Pictures')),
        kept('big.pdf.part'),
        invoice('z.pdf', 'Acme Ltd', '2026-12-24'),
      ],
    }),
  },
};
