// What each app holds when a task starts.

const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const words = (text) => (index) => text.split(' ')[Math.floor(index) % text.split(' ').length];
const first = words('Ada Ben Carla Dev Elena Farid Grace Hugo Ines Jonas Kira Liam Mona Nils Olga');
const last = words(
  'Abbott Baker Chen Diaz Evans Fischer Gupta Horvat Ito Jensen Khan Lopez Meyer Novak Okafor Park Quinn Rossi Silva Tanaka',
);
const trade = words('Foods Freight Paper Textiles Tools Print');
const city = words('Leeds Lyon Porto Graz Turin Ghent Malmo');
const thing = words('Binder Stapler Marker Folder Lamp Cable Envelope Notebook Toner');
const person = (i) => `${first(i)} ${last(i / 15)}`;
const firm = (i) => `${last(i)} ${trade(i / 20)}`;

export const DATA = {
  django: {
    customer: times(120, (i) => ({ name: firm(i) })),
    tag: ['Export', 'Fragile', 'Gift', 'Rush', 'Sample'].map((name) => ({ name })),
    order: times(230, (i) => ({
      number: `SO-${1001 + i}`,
      customer: ((i * 7) % 120) + 1,
      status: i % 13 === 5 ? 'Packed' : i % 3 ? 'Open' : 'Shipped',
      amount: 100 + ((i * 379) % 4000),
      approver: '',
      tags: [],
    })),
  },
  jupyter: {
    'agenda.txt': 'Welcome\nBudget',
    'draft-april.txt': 'April',
    'draft-final.txt': 'Final',
    'draft-march.txt': 'March',
    'summary.txt': 'Sales rose.',
  },
  stock: {
    rows: times(2000, (i) => ({
      code: `P-${1001 + i}`,
      product: `${city(i)} ${thing(i)} ${1 + (i % 40)}`,
      quantity: (i * 37) % 500,
      status: 'Active',
    })),
  },
  notice: {
    html: '<p>The office closes on Friday at noon. Please take your laptop home.</p><p>Thank you.</p>',
  },
  minutes: {
    html: '<p>The budget was approved.</p><p>The launch date is provisional for now.</p>',
  },
  ticket: { tickets: [] },
  calendar: {
    events: { 'Budget review': '2027-03-09', 'Fire drill': '2027-03-12', Audit: '2027-03-23' },
  },
  expenses: {
    rows: times(87, (i) => ({
      claim: `C-${301 + i}`,
      employee: person(i * 3),
      amount: 12 + ((i * 53) % 400),
      status: i % 4 ? 'Waiting' : 'Approved',
    })),
  },
  project: {
    people: times(200, person),
    owner: 'Ada Abbott',
    reviewers: ['Ben Baker', 'Dev Chen'],
  },
  leave: { dates: '' },
  contacts: {
    rows: times(300, (i) => ({ name: person(i), office: city(i), extension: `${4000 + i * 3}` })),
  },
  board: {
    'To do': ['Book movers', 'Order chairs', 'Print badges'],
    Doing: ['Pack archive'],
    Done: [],
  },
  suppliers: {
    rows: times(58, (i) => ({ name: firm(i), city: city(i), phone: `555-${2100 + i * 7}` })),
  },
};
