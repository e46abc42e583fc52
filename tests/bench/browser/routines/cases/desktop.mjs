// Jobs in desktop apps, on Deskhand's own desk. The parts of a case are described in play.mjs.

import { contentOf, folder, halt, lines, list, moved, stride, times, tool } from './kit.mjs';

const launch = (name, file) => tool.app_launch({ name, args: [file] });
const key = (keys) => tool.key({ keys });
const type = (text) => tool.type({ text });
const pause = tool.wait({ duration: 3 });

const SPACES = 'office text table style fo=xsl-fo-compatible'.split(' ').map((space) => {
  const [prefix, name = prefix] = space.split('=');
  return `xmlns:${prefix}="urn:oasis:names:tc:opendocument:xmlns:${name}:1.0"`;
});
const flat = (kind, body) => `<?xml version="1.0" encoding="UTF-8"?>
<office:document ${SPACES.join(' ')} office:version="1.3" office:mimetype="application/vnd.oasis.opendocument.${kind}">
<office:automatic-styles><style:style style:name="B" style:family="text"><style:text-properties fo:font-weight="bold"/></style:style></office:automatic-styles>
<office:body><office:${kind}>${body}</office:${kind}></office:body></office:document>`;
const elements = (xml, name) =>
  [...xml.matchAll(new RegExp(`<${name}\\b([^>]*?)(?:/>|>(.*?)</${name}>)`, 'gs'))].map((hit) =>
    hit.slice(1),
  );

/** Paragraphs, in which *stars* mark what is bold. */
const writerFile = (paragraphs) =>
  flat(
    'text',
    paragraphs
      .map(
        (p) =>
          `<text:p>${p.replace(/\*(.*?)\*/g, '<text:span text:style-name="B">$1</text:span>')}</text:p>`,
      )
      .join(''),
  );
function paragraphsOf(_, xml) {
  const isBold = (name) =>
    elements(xml, 'style:style').some(
      ([head, body]) => head.includes(`"${name}"`) && /fo:font-weight="bold"/.test(body),
    );
  return elements(xml.split('<office:body>')[1], 'text:p').map(([, body = '']) =>
    body.replace(/<text:span text:style-name="(.*?)">(.*?)<\/text:span>/g, (_, name, text) =>
      isBold(name) ? `*${text}*` : text,
    ),
  );
}

const cell = (value) =>
  `<table:table-cell office:value-type=${isNaN(value) ? '"string"' : `"float" office:value="${value}"`}><text:p>${value}</text:p></table:table-cell>`;
const calcFile = (rows) =>
  flat(
    'spreadsheet',
    `<table:table table:name="Sheet1">${rows.map((row) => `<table:table-row>${row.map(cell).join('')}</table:table-row>`).join('')}</table:table>`,
  );
const rowsOf = (_, xml) =>
  elements(xml.split('<office:body>')[1], 'table:table-row')
    .map(([, row]) =>
      elements(row, 'text:p')
        .map(([, text]) => text)
        .join(' '),
    )
    .filter(Boolean);
const sales = (count, price = 20) => ({
  rows: times(count, (i) => [`Item ${'ABCDEFGHI'[i]}`, i + 2, price + i]),
});

const office = {
  desk: true,
  home: {
    '.config/libreoffice/4/user/registrymodifications.xcu': `<?xml version="1.0"?><oor:items xmlns:oor="http://openoffice.org/2001/registry">
<item oor:path="/org.openoffice.Office.Common/Misc"><prop oor:name="ShowTipOfTheDay"><value>false</value></prop></item>
<item oor:path="/org.openoffice.Office.Common/Save/Document"><prop oor:name="WarnAlienFormat"><value>false</value></prop></item>
</oor:items>`,
  },
};

export const CASES = {
  mousepad: {
    desk: true,
    words: 'In Mousepad, add the line "Call the bank" at the end of todo.txt and save.',
    given: { line: 'Call the bank', old: ['Post letters'] },
    params: ({ line }) => ({ line }),
    files: ({ old }) => ({ 'todo.txt': lines(old) }),
    want: ({ old, line }) => ({ 'todo.txt': lines([...old, line]) }),
    chat: () => [
      launch('mousepad', 'todo.txt'),
      tool.menu({ path: ['Edit', 'Go to End'] }),
      tool.desktop_snapshot({}),
      [key('ctrl+End'), type('Call the bank\n')],
      [key('ctrl+s'), pause],
    ],
    changes: {
      'another line': stride({ line: 'Ring Zoë about "May"' }),
      'a long file': stride({ old: times(200, (i) => `Task ${i}`) }),
      'an empty file': stride({ old: [] }),
    },
  },

  'writer-bold': {
    ...office,
    words: 'In Writer, make the word deposit bold in terms.fodt, and save.',
    given: { text: ['Terms of hire.', 'The deposit is due in March.'] },
    files: ({ text }) => ({ 'terms.fodt': writerFile(text) }),
    read: paragraphsOf,
    want: ({ text }) => ({
      'terms.fodt': text.map((p) => p.replace(/\*?deposit\*?/, '*deposit*')),
    }),
    chat: () => [
      launch('LibreOffice Writer', 'terms.fodt'),
      tool.wait({ text: 'Terms of hire' }),
      tool.select_text({ text: 'deposits' }),
      [tool.select_text({ text: 'deposit' }), key('ctrl+b')],
      [key('ctrl+s'), pause],
    ],
    changes: {
      'it is elsewhere': stride({
        text: ['Terms of hire.', 'Keys are at the desk.', 'Pay a deposit first.'],
      }),
      'it is bold already': stride({ text: ['Terms of hire.', 'The *deposit* is due in March.'] }),
      'it is absent': halt({ text: ['Terms of hire.', 'The fee is due in March.'] }),
    },
  },

  'calc-formulas': {
    ...office,
    words: 'In Calc, add a column Value to sales.fods, as Count times Price, and save.',
    given: sales(6),
    // Asked about the formulas, this user wants the same ones every time.
    settle: 'same',
    files: ({ rows }) => ({ 'sales.fods': calcFile([['Item', 'Count', 'Price'], ...rows]) }),
    read: rowsOf,
    want: ({ rows }) => ({
      'sales.fods': [
        'Item Count Price Value',
        ...rows.map((row) => [...row, row[1] * row[2]].join(' ')),
      ],
    }),
    chat: () => [
      launch('LibreOffice Calc', 'sales.fods'),
      tool.wait({ text: 'Price' }),
      tool.desktop_snapshot({}),
      [
        key('ctrl+Home Right Right Right'),
        type(lines(['Value', ...times(6, (i) => `=B${i + 2}*C${i + 2}`)])),
      ],
      [key('ctrl+s'), pause],
    ],
    changes: {
      'other prices': stride(sales(6, 70)),
      'nine rows': stride(sales(9)),
      'four rows': stride(sales(4)),
    },
  },

  'thunar-by-pixels': {
    desk: true,
    words: 'In Thunar, rename draft.txt in Papers to final.txt.',
    given: { names: ['budget.txt', 'draft.txt', 'notes.txt'] },
    files: ({ names }) => folder('Papers', names),
    want: () => moved([['Papers/draft.txt', 'Papers/final.txt', contentOf('draft.txt')]]),
    chat: () => [
      list('Papers'),
      launch('thunar', 'Papers'),
      tool.desktop_snapshot({ ocr: true }),
      (seen) => tool.mouse_click({ ref: /draft[^\n[]*\[(e\d+)\]/.exec(seen)[1] }),
      key('F2'),
      [key('ctrl+a'), type('final.txt\n'), pause],
    ],
    changes: {
      'the same files': stride({}),
      'files before it': stride({ names: ['agenda.txt', 'budget.txt', 'costs.txt', 'draft.txt'] }),
      'a name that is nearly the same': halt(
        { names: ['budget.txt', 'drafts.txt', 'notes.txt'] },
        {},
      ),
    },
  },
};
