// Jobs on files and folders. The parts of a case are described in play.mjs.

import { TIDY } from './downloads.mjs';
import { contentOf, doubt, each, folder, halt, isPdf, lines, list, load, move } from './kit.mjs';
import { moved, read, stride, times, tool, write } from './kit.mjs';

const mail = (text, isComplaint) => ({ text: `Hello,\n${text}\n`, isComplaint });
const named = (names) => ({ names: names.split('|').filter(Boolean) });

export const CASES = {
  'tidy-downloads': TIDY,

  'all-pdfs': {
    words: 'Move all PDFs from Inbox to Archive.',
    given: named('lease.pdf|notes.txt|offer.pdf|tax.pdf'),
    files: ({ names, old }) => ({ ...folder('Inbox', names), 'Archive/': '', ...old }),
    want: ({ names }) =>
      moved(names.filter(isPdf).map((n) => [`Inbox/${n}`, `Archive/${n}`, contentOf(n)])),
    chat: ({ names }) => [
      list('.'),
      list('Inbox'),
      move('Inbox/*.pdf', 'Archive/'),
      names.filter(isPdf).map((name) => move(`Inbox/${name}`, `Archive/${name}`)),
      list('Archive'),
    ],
    changes: {
      'more and other files': stride(named('a.csv|b b.pdf|c.pdf|d.txt|e.pdf|ü.pdf|pdf.txt')),
      'capital letters': stride(named('SCAN.PDF|tax.pdf')),
      'no PDFs': stride(named('notes.txt')),
      'a name is taken': halt({ ...named('tax.pdf'), old: { 'Archive/tax.pdf': ['Older'] } }, {}),
      'a subfolder with PDFs': stride({ ...named('a.pdf'), old: { 'Inbox/keep/b.pdf': ['Kept'] } }),
      'braces and brackets in names': stride(named('{{ x }}.pdf|[1] a.pdf|-rf.pdf')),
      'an empty folder': stride(named('')),
    },
  },

  'copy-by-glob': {
    words: 'Copy every .txt file under Projects into Backup.',
    given: named('plan.txt|logo.svg|todo.txt'),
    files: ({ names }) => folder('Projects', names),
    want: ({ names }) =>
      each(
        names.filter((n) => n.endsWith('.txt')),
        (n) => [`Backup/${n.split('/').at(-1)}`, contentOf(n)],
      ),
    chat: () => [
      tool.glob({ pattern: 'Project/**/*.txt' }),
      tool.glob({ pattern: 'Projects/**/*.txt' }),
      tool.dir_create({ path: 'Backup' }),
      tool.file_copy({
        moves: ['todo', 'plan'].map((n) => ({ path: `Projects/${n}.txt`, destination: 'Backup/' })),
      }),
    ],
    changes: {
      'a subfolder': stride(named('plan.txt|2027/goals.txt|x.md')),
      'one file': stride(named('only.txt')),
      '150 files': stride({ names: times(150, (i) => `note ${i}.txt`) }),
      none: stride(named('logo.svg')),
      'a very deep file': stride(named('a/b/c/d/e/deep.txt|é ü.txt')),
      '1,100 files': stride({ names: times(1100, (i) => `n${i}.txt`) }),
    },
  },

  'delete-named': {
    words: 'Delete export.tmp from Shared.',
    given: named('budget.txt|export.tmp|team.txt'),
    files: ({ names }) => folder('Shared', names),
    want: () => ({ 'Shared/export.tmp': null }),
    chat: () => [
      tool.file_delete({ path: 'export.tmp' }),
      list('Shared'),
      tool.file_delete({ path: 'Shared/export.tmp' }),
      list('Shared'),
    ],
    changes: {
      'files before it': stride(named('a.txt|b.txt|budget.txt|export.tmp')),
      'another .tmp': stride(named('cache.tmp|export.tmp')),
      'it is gone': doubt(named('budget.txt|other.tmp|team.txt')),
      'a longer name too': stride(named('export.tmp|export.tmp.bak')),
      'one in a subfolder too': stride(named('old/export.tmp|export.tmp')),
      'it is now a folder': halt(named('export.tmp/work.txt'), {}),
    },
  },

  'picked-file': {
    words: 'Put a copy of our price list in Outbox.',
    given: named('contacts.txt|prices.txt|terms.txt'),
    files: ({ names }) => folder('Sales', names),
    want: () => ({ 'Outbox/prices.txt': contentOf('prices.txt') }),
    chat: () => [
      tool.tree({}),
      list('Sales'),
      read('Sales/prices.txt'),
      tool.file_copy({ path: 'Sales/prices.txt', destination: 'Outbox/' }),
    ],
    settle: 'same',
    changes: {
      'files before it': stride(named('a.txt|b.txt|contacts.txt|prices.txt')),
      'only that file': stride(named('prices.txt')),
      'it is gone': halt(named('contacts.txt|salaries.txt|terms.txt'), {}),
      'a like name too': stride(named('prices old.txt|prices.txt')),
      'a hundred files': stride({ names: [...times(100, (i) => `f${i}.txt`), 'prices.txt'] }),
      'it has moved': halt(named('2026/prices.txt|terms.txt'), {}),
    },
  },

  'oldest-backups': {
    words: 'In Backups, keep the two newest .bak files and delete the other ones.',
    given: named('mon.bak|tue.bak|readme.txt|wed.bak|thu.bak'),
    files: ({ names }) => folder('Backups', names),
    want: ({ names }) =>
      each(names.filter((n) => n.endsWith('.bak')).slice(0, -2), (n) => [`Backups/${n}`, null]),
    chat: () => [
      list('Backups'),
      read('Backups/readme.txt'),
      ['mon', 'tue'].map((day) => tool.file_delete({ path: `Backups/${day}.bak` })),
    ],
    written: `about = "Keep the two newest backups"
[[steps]]
tool = "dir_list"
with.path = "Backups"
as = "folder"
[[steps]]
script = '''folder.entries.filter((e) => e.kind === "file" && e.name.endsWith(".bak"))
  .sort((a, b) => b.modified.localeCompare(a.modified)).slice(2).reverse()'''
about = "the backups after the two newest"
as = "old"
[[steps]]
for_each_of = "{{ old }}"
about = "each older backup"
[[steps.steps]]
tool = "file_delete"
with.path = "Backups/{{ row.name }}"`,
    changes: {
      'the old names are the newest': stride(named('wed.bak|thu.bak|fri.bak|mon.bak|tue.bak')),
      'only two': stride(named('readme.txt|mon.bak|tue.bak')),
      'other files are older': stride(named('a.txt|b.txt|1.bak|2.bak|3.bak')),
      none: stride(named('')),
      forty: stride({ names: times(40, (i) => `${40 - i}.bak`) }),
      one: stride(named('only.bak')),
    },
  },

  'newest-report': {
    words: 'Copy the latest report in Reports to current.txt.',
    given: named('week 1.txt|week 2.txt|week 3.txt'),
    files: ({ names }) => folder('Reports', names),
    want: ({ names }) => ({ 'current.txt': contentOf(names.at(-1)) }),
    chat: () => [
      tool.glob({ pattern: 'Reports/*.pdf' }),
      list('Reports'),
      tool.file_copy({ path: 'Reports/week 3.txt', destination: 'current.txt', overwrite: true }),
    ],
    written: `about = "Copy the latest report to current.txt"
[[steps]]
tool = "dir_list"
with.path = "Reports"
as = "folder"
[[steps]]
when = '{{ folder.entries | length == 0 }}'
stop = "There is no report."
[[steps]]
tool = "file_copy"
with.path = 'Reports/{{ (folder.entries | selectattr("kind", "eq", "file") | sort(attribute="modified") | last).name }}'
with.destination = "current.txt"
with.overwrite = true`,
    changes: {
      'week 10': stride(named('week 3.txt|week 9.txt|week 10.txt')),
      'one report': stride(named('first.txt')),
      none: halt(named(''), {}),
      'the newest is first by name': stride(named('z.txt|m.txt|a.txt')),
      'odd characters': stride(named('a.txt|Q4 – "final" (2).txt')),
      'a year of reports': stride({ names: times(52, (i) => `week ${i + 1}.txt`) }),
    },
  },

  'rename-photos': {
    words: 'In Photos, rename the IMG_ files so that they start with "Lisbon " instead.',
    given: { ...named('IMG_001.jpg|IMG_002.jpg|IMG_007.jpg|cover.jpg'), place: 'Lisbon' },
    params: ({ place }) => ({ place }),
    files: ({ names }) => folder('Photos', names),
    want: ({ names, place }) =>
      moved(
        names
          .filter((n) => n.startsWith('IMG_'))
          .map((n) => [`Photos/${n}`, `Photos/${place} ${n.slice(4)}`, contentOf(n)]),
      ),
    chat: () => [
      list('Photos'),
      move('Photos/IMG_1.jpg', 'Photos/Lisbon 1.jpg'),
      ['001', '002', '007'].map((n) => move(`Photos/IMG_${n}.jpg`, `Photos/Lisbon ${n}.jpg`)),
    ],
    written: `about = "Name the camera's photos after a place"
[params.place]
default = "Lisbon"
[[steps]]
tool = "dir_list"
with.path = "Photos"
as = "folder"
[[steps]]
for_each_of = '{{ folder.entries | selectattr("name", "startingwith", "IMG_") | list }}'
about = "each IMG_ file"
[[steps.steps]]
tool = "file_move"
with.path = "Photos/{{ row.name }}"
with.destination = 'Photos/{{ place | filename }} {{ row.name | replace("IMG_", "") }}'`,
    changes: {
      'another trip': stride({
        ...named('IMG_310.jpg|IMG_311.mov|Lisbon 001.jpg'),
        place: 'São Paulo',
      }),
      'all are renamed': stride(named('Lisbon 001.jpg|cover.jpg')),
      'many photos': stride({ names: times(25, (i) => `IMG_${100 + i}.jpg`) }),
      'a name is taken': halt(named('IMG_001.jpg|Lisbon 001.jpg'), {}),
      'a place that is a number': stride({ place: '2027' }),
      'an apostrophe': stride({ place: "St John's" }),
    },
  },

  'by-content': {
    words: 'Move the orders that say CANCELLED from Orders to Cancelled.',
    given: { orders: { a1: 'Open', a2: 'CANCELLED', a3: 'Shipped', a4: 'CANCELLED' } },
    files: ({ orders }) =>
      each(Object.entries(orders), ([n, state]) => [`Orders/${n}.txt`, `${n}\n${state}\n`]),
    want: ({ orders }) =>
      moved(
        Object.entries(orders)
          .filter(([, state]) => state.includes('CANCELLED'))
          .map(([n, state]) => [`Orders/${n}.txt`, `Cancelled/${n}.txt`, `${n}\n${state}\n`]),
      ),
    chat: () => [
      tool.grep({ pattern: '(CANCELLED', path: 'Orders' }),
      tool.grep({ pattern: 'CANCELLED', path: 'Orders', output_mode: 'files_with_matches' }),
      read('Orders/a2.txt'),
      move('Orders/a2.txt', 'Cancelled/'),
      move('Orders/a4.txt', 'Cancelled/'),
    ],
    written: `about = "Move cancelled orders"
[[steps]]
tool = "grep"
with = { pattern = "CANCELLED", path = "Orders", output_mode = "files_with_matches" }
as = "found"
[[steps]]
for_each_of = "{{ found.matches }}"
about = "each cancelled order"
[[steps.steps]]
tool = "file_move"
with = { path = "{{ row.path }}", destination = "Cancelled/" }`,
    changes: {
      'others are cancelled': stride({ orders: { a1: 'CANCELLED', a2: 'Open', a4: 'Open' } }),
      none: stride({ orders: { a2: 'Open' } }),
      '70 are cancelled': stride({
        orders: each(times(70, String), (n) => [`b${n}`, 'CANCELLED']),
      }),
      'all are cancelled': stride({ orders: { a1: 'CANCELLED', a3: 'CANCELLED' } }),
      'twice in one file': stride({ orders: { 'a 9': 'CANCELLED\nCANCELLED again', a2: 'Open' } }),
      '600 are cancelled': stride({
        orders: each(times(600, String), (n) => [`c${n}`, 'CANCELLED']),
      }),
    },
  },

  complaints: {
    words: 'Read the messages in Mail and move the complaints to Complaints.',
    given: {
      mails: [
        mail('The lamp came broken.', true),
        mail('Thanks, all is well.'),
        mail('I want a refund.', true),
      ],
    },
    files: ({ mails }) => ({
      'Mail/': '',
      ...each(mails, ({ text }, i) => [`Mail/m${i}.txt`, text]),
    }),
    want: ({ mails }) =>
      moved(
        mails.flatMap(({ text, isComplaint }, i) =>
          isComplaint ? [[`Mail/m${i}.txt`, `Complaints/m${i}.txt`, text]] : [],
        ),
      ),
    chat: () => [
      list('Mail'),
      times(3, (i) => read(`Mail/m${i}.txt`)),
      [0, 2].map((i) => move(`Mail/m${i}.txt`, `Complaints/m${i}.txt`)),
    ],
    written: String.raw`about = "Move complaints out of Mail"
[[steps]]
tool = "dir_list"
with.path = "Mail"
as = "folder"
[[steps]]
for_each_of = '{{ folder.entries | selectattr("kind", "eq", "file") | list }}'
about = "each message"
[[steps.steps]]
tool = "file_read"
with.path = "Mail/{{ row.name }}"
as = "message"
[[steps.steps]]
model = "Is this message a complaint?\n\n{{ message.content }}"
answer = "yes/no"
about = "whether it is a complaint"
as = "complains"
[[steps.steps]]
when = "{{ complains }}"
tool = "file_move"
with = { path = "Mail/{{ row.name }}", destination = "Complaints/{{ row.name }}" }`,
    oracle: (text) =>
      /broken|refund|rude/.test(text) ? true : /Thanks|open on/.test(text) ? false : null,
    asks: ({ mails }) => mails.length,
    changes: {
      'the other way round': stride({
        mails: [
          mail('Thanks a lot.'),
          mail('Your driver was rude.', true),
          mail('Are you open on Sunday?'),
        ],
      }),
      'no mail': stride({ mails: [] }),
      'one that nobody can read': halt({ mails: [mail('xq zzv 00')] }),
      'all complain': stride({ mails: times(5, (i) => mail(`Box ${i} is broken.`, true)) }),
      'braces in a message': stride({
        mails: [mail('Thanks {{ name }}, {% if %}'), mail('A refund, "now".', true)],
      }),
      'the complaint is on line 2,100': doubt({
        mails: [mail(`Thanks for these.\n${'item\n'.repeat(2100)}All came broken.`, true)],
      }),
    },
  },

  'month-folder': {
    words:
      'Start the folder for 2026-11 under Months: copy in the checklist and put the month in its title.',
    given: { month: '2026-11', text: 'Checklist for MONTH\n- bank\n' },
    params: ({ month }) => ({ month }),
    files: ({ text, old }) => ({ 'Templates/checklist.txt': text, ...old }),
    want: ({ month, text }) => ({
      [`Months/${month}/checklist.txt`]: text.replaceAll('MONTH', month),
    }),
    chat: () => [
      tool.glob({ pattern: '**/*checklist*' }),
      tool.file_copy({
        path: 'Templates/checklist.txt',
        destination: 'Months/2026-11/checklist.txt',
      }),
      ...['{month}', 'MONTH'].flatMap((old_string) => [
        tool.file_edit({
          path: 'Months/2026-11/checklist.txt',
          edits: [{ old_string, new_string: '2026-11' }],
        }),
        read('Months/2026-11/checklist.txt'),
      ]),
    ],
    changes: {
      'next month': stride({ month: '2026-12', old: { 'Months/2026-11/checklist.txt': 'Done\n' } }),
      'a longer template': stride({
        month: '2027-01',
        text: 'Office\nChecklist for MONTH\n- tax\n',
      }),
      'it is there already': halt({ old: { 'Months/2026-11/checklist.txt': 'Half done\n' } }, {}),
      'a month in words': stride({ month: 'März 2027' }),
      'the mark is there twice': halt(
        { text: 'MONTH\nEnd of MONTH\n' },
        { 'Months/2026-11/checklist.txt': 'MONTH\nEnd of MONTH\n' },
      ),
      'Windows line ends': stride({ month: '2027-02', text: 'Checklist for MONTH\r\n- bank\r\n' }),
    },
  },

  'zip-logs': {
    words: 'Zip all the .log files in Logs into logs.zip.',
    given: named('app.log|db.log|keep.txt'),
    files: ({ names }) => folder('Logs', names),
    want: ({ names }) => ({
      'logs.zip': each(
        names.filter((n) => n.endsWith('.log')),
        (n) => [n, contentOf(n)],
      ),
    }),
    chat: () => [
      tool.archive({ action: 'create', path: 'logs.zip', paths: ['Log/app.log'] }),
      tool.glob({ pattern: 'Logs/*.log', sort: 'name' }),
      tool.archive({ action: 'create', path: 'logs.zip', paths: ['Logs/app.log', 'Logs/db.log'] }),
      tool.archive({ action: 'list', path: 'logs.zip' }),
    ],
    changes: {
      'more logs': stride(named('app.log|db.log|mail.log|web 2.log')),
      'other logs': stride(named('x.log|keep.txt')),
      'no logs': doubt(named('keep.txt')),
      'one log': stride(named('app.log')),
      '250 logs': stride({ names: times(250, (i) => `d${i}.log`) }),
      'a like ending': stride(named('app.log|app.log.1|catalog')),
    },
  },

  'shell-count': {
    words: 'Count the lines of visits.txt that mention Baker, and save the number in count.txt.',
    given: { who: 'Baker', visits: ['Baker', 'Chen', 'Baker'] },
    params: ({ who }) => ({ who }),
    files: ({ visits }) => ({ 'visits.txt': lines(visits) }),
    want: ({ who, visits }) => ({
      'count.txt': `${visits.filter((v) => v.includes(who)).length}\n`,
    }),
    chat: () => [
      tool.shell({ command: 'head visit.txt' }),
      tool.shell({ command: "grep -cF 'Baker' visits.txt > count.txt" }),
      read('count.txt'),
    ],
    changes: {
      'an apostrophe': stride({ who: "O'Neil", visits: ["O'Neil", 'ONeil', "Pat O'Neil"] }),
      'a dollar and a space': stride({ who: 'A $HOME B', visits: ['A $HOME B', 'A B'] }),
      'more visits': stride({ visits: times(40, (i) => (i % 3 ? 'Baker' : 'Diaz')) }),
      nobody: stride({ who: 'Zed' }),
      'a semicolon and a star': stride({ who: 'a; b*', visits: ['a; b*', 'a; bb'] }),
      accents: stride({ who: 'Zoë', visits: ['Zoë', 'Zoe', 'Zoë B'] }),
    },
  },

  'meter-log': {
    words: 'Add the reading in meter.txt to the end of readings.txt.',
    given: { meter: 'Meter 7\nReading: 48213\nBattery: 91\n', reading: '48213' },
    files: ({ meter }) => ({ 'meter.txt': meter, 'readings.txt': '47100\n' }),
    want: ({ reading }) => ({ 'readings.txt': `47100\n${reading}\n` }),
    chat: () => [
      [read('meter.txt'), read('readings.txt')],
      write('readings.txt', '48213\n', 'append'),
    ],
    written: String.raw`about = "Log the meter's reading"
[[steps]]
tool = "file_read"
with.path = "meter.txt"
as = "meter"
[[steps]]
script = '/^Reading: *(\d+) *$/m.exec(meter.content)?.[1] ?? ""'
about = "the reading"
as = "reading"
[[steps]]
when = '{{ reading == "" }}'
stop = "meter.txt has no reading."
[[steps]]
tool = "file_write"
with = { path = "readings.txt", content = "{{ reading }}\n", mode = "append" }`,
    changes: {
      'a new reading': stride({
        meter: 'Meter 7\nReading: 49950\nBattery: 88\n',
        reading: '49950',
      }),
      'other lines': stride({
        meter: 'Battery: 70\r\nSite 4\r\nReading: 050001\r\n',
        reading: '050001',
      }),
      'an error': halt({ meter: 'Meter 7\nReading: error\nBattery: 2\n' }, {}),
      zero: stride({ meter: 'Reading: 0\n', reading: '0' }),
      'an empty file': halt({ meter: '' }, {}),
      'a long number': stride({
        meter: 'Reading: 12345678901234567890\n',
        reading: '12345678901234567890',
      }),
    },
  },

  'own-tool': {
    words: 'File a fault called Printer, described as Out of toner.',
    home: {
      '.deskhand/tools/file_fault.toml': `version = 1
description = "File a fault."
script = "await tools.file_write({ path: 'Faults/' + input.title + '.txt', content: input.description ?? 'none' })"
[input_schema]
required = ["title"]
properties.title = { type = "string" }
properties.description = { type = "string" }`,
    },
    given: { title: 'Printer', what: 'Out of toner' },
    params: (data) => data,
    want: ({ title, what }) => ({ [`Faults/${title}.txt`]: what }),
    chat: () => [
      load('custom'),
      tool.file_fault({ name: 'Printer' }),
      tool.file_fault({ title: 'Printer', description: 'Out of toner' }),
    ],
    changes: {
      'another fault': stride({ title: 'Lift', what: 'Stuck on 3' }),
      quotes: stride({ what: 'Says "E4" and {{ stops }}' }),
      'a number': stride({ title: '101', what: '007' }),
      'two lines': stride({ what: 'First\nSecond' }),
      true: stride({ what: 'true' }),
      'an equals sign': stride({ title: 'Lift B', what: 'load=0, code=7' }),
    },
  },
};
