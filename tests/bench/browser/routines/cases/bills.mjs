// One table of bills, and the ways in which next month's may differ.

import { times } from './kit.mjs';

export const BILLS = {
  headers: ['Invoice', 'Customer', 'Amount', 'Status'],
  rows: [
    ['A-101', 'Abbott Foods', '120.50', 'unpaid'],
    ['A-102', 'Baker Tools', '860.00', 'paid'],
    ['A-103', 'Chen Print', '75.25', 'unpaid'],
    ['A-104', 'Diaz Paper', '1310.40', 'unpaid'],
  ],
};

export const MORE = {
  rows: [
    ['B-207', 'Evans Freight', '999.99', 'paid'],
    ['B-201', 'Fischer Tools', '500.00', 'unpaid'],
    ['B-202', 'Gupta Foods', '12.10', 'paid'],
    ['B-203', 'Horvat Print', '2400.00', 'unpaid'],
    ['B-204', 'Ito Paper', '64.35', 'unpaid'],
    ['B-205', 'Abbott Foods', '501.00', 'unpaid'],
  ],
};
export const NAMES = {
  rows: [
    ['C-1', 'Smith, Jones & Co', '710.10', 'unpaid'],
    ['C-2', 'Café "Zoë"', '20.20', 'unpaid'],
    ['C-3', "O'Neil", '3.30', 'paid'],
  ],
};
export const LONG = {
  rows: times(130, (i) => [
    `L-${500 + i}`,
    `Firm ${i % 7}`,
    (40.25 + ((i * 379) % 900)).toFixed(2),
    i % 16 ? 'paid' : 'unpaid',
  ]),
};
export const ONE = { rows: [['D-9', 'Khan Textiles', '642.80', 'unpaid']] };
export const NONE = { rows: [] };
export const REVERSED = { rows: BILLS.rows.toReversed() };
export const SEMICOLONS = { ...MORE, separator: ';' };
export const COLUMNS = { ...MORE, columns: [3, 2, 0, 1] };
export const TOTALLED = { below: [['Total', '', '2366.15', '']] };
export const RENAMED = { ...MORE, headers: ['Invoice', 'Customer', 'Gross', 'State'] };
export const UNREADABLE = {
  rows: [...BILLS.rows, ['A-105', 'Evans Freight', 'ask Pat', 'unpaid']],
};
export const TABS = { ...NAMES, separator: '\t' };
export const GERMAN = {
  ...MORE,
  separator: ';',
  shown: (cell) => cell.replace(/^(\d+)\.(\d\d)$/, '$1,$2'),
};
export const TITLED = { above: [['Bills of December'], []] };
export const CREDIT = { rows: [...BILLS.rows, ['A-105', 'Baker Tools', '-60.15', 'paid']] };
export const ZEROS = { rows: MORE.rows.map((row, i) => row.with(0, `00${71 + i * 3}`)) };
export const HUGE = { rows: times(2100, (i) => [`H-${i}`, `Shop ${i}`, '7.75', 'unpaid']) };
export const WIDER = {
  headers: [...BILLS.headers, 'Note'],
  rows: BILLS.rows.map((row) => [...row, 'by post']),
};
