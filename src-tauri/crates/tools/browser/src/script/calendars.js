// Date pickers. Libraries share no markup, but all draw a month's name and its days in order.

const SHORTEST_MONTH = 28;

/** Each run of elements that reads 1, 2, 3 and on to a month's end. */
function drawnMonths() {
  const isDay = (cell) =>
    !cell.firstElementChild &&
    /^\s*\d{1,2}\s*$/.test(cell.textContent) &&
    !cell.closest(
      'select, th, [role=rowheader], [class*=week-n], [class*=weekN], .cw, .week, .ui-datepicker-week-col',
    ) &&
    isShown(cell);
  const months = [];
  let run = [];
  for (const cell of matchesOf('td, a, span, div, button, abbr, li').filter(isDay)) {
    const day = Number(cell.textContent);
    if (day === 1) months.push((run = [cell]));
    else if (day === run.length + 1) run.push(cell);
    else run = [];
  }
  return months.filter((days) => days.length >= SHORTEST_MONTH);
}

function monthNames() {
  const names = new Map();
  for (const language of ['en', document.documentElement.lang, navigator.language]) {
    for (const month of ['short', 'long']) {
      try {
        const format = new Intl.DateTimeFormat(language, { month });
        for (let at = 0; at < 12; at++)
          names.set(format.format(new Date(2001, at)).toLowerCase().replace('.', ''), at);
      } catch {
        // The page names no language, or a wrong one.
      }
    }
  }
  return names;
}

/** The box around these days that says which month they are, and that month, counted from year 0. */
function titled(days, months) {
  const names = monthNames();
  for (let box = parentOf(days[0]); box && box !== document.body; box = parentOf(box)) {
    if (!holds(box, days.at(-1))) continue;
    const fields = descendants(box).filter((it) => isNativeField(it) && isShown(it));
    const text = [...fields.map((field) => shownValue(field, '')), textOf(box)].join(' ');
    const month = (text.toLowerCase().match(/\p{L}+/gu) ?? []).findIndex((it) => names.has(it));
    const year = /(?<!\d)[12]\d{3}(?!\d)/.exec(text);
    if (month < 0 || !year) continue;
    const first = names.get(text.toLowerCase().match(/\p{L}+/gu)[month]);
    const earlier = months.filter((other) => holds(box, other[0])).indexOf(days);
    return { box, month: year[0] * 12 + first + earlier };
  }
  return null;
}

function turner(box, forward) {
  const [word, sign] = forward
    ? [/next|forward|right/i, /^[›>→»]$/]
    : [/prev|back|left/i, /^[‹<←«]$/];
  const turns = (part) => {
    const clues = ['class', 'aria-label', 'title', 'name']
      .map((it) => part.getAttribute(it))
      .join(' ');
    const text = part.textContent.trim();
    return (
      (word.test(clues) || sign.test(text)) &&
      !/year|decade|super|double|disabled/i.test(clues) &&
      !/\d/.test(text) &&
      isShown(part) &&
      !isDisabled(part)
    );
  };
  for (let step = 0; box && step < 2; step++, box = parentOf(box)) {
    // A box around the buttons for the year and the month has such a name too.
    const found = descendants(box).find((it) => turns(it) && !it.querySelector('a, button'));
    if (found) return found;
  }
  return null;
}

/** Sets the year where a calendar has a field for it, which saves turning hundreds of months. */
function jumpToYear(box, year) {
  const holdsYear = (field) => isNativeField(field) && /^\d{4}$/.test(shownValue(field, ''));
  const field = descendants(box).find((it) => holdsYear(it) && isShown(it));
  if (!field || shownValue(field, '') === String(year)) return false;
  if (field.localName === 'select') {
    const option = [...field.options].find(({ label }) => tidy(label) === String(year));
    if (!option) return false;
    option.selected = true;
  } else {
    field.value = year;
    field.dispatchEvent(new KeyboardEvent('keyup', { bubbles: true }));
  }
  announce(field);
  return true;
}

/** The days that showed before a field was pressed. They belong to some other calendar. */
let earlierDays = new Set();

function noteCalendars({ ref }) {
  // Its own may be open already, and then floats over the page.
  const floats = (at) =>
    at && (/absolute|fixed/.test(getComputedStyle(at).position) || floats(parentOf(at)));
  const isOwn = ([first]) => focused() === elementOf(ref) && floats(first);
  earlierDays = new Set(
    drawnMonths()
      .filter((days) => !isOwn(days))
      .flat(),
  );
}

/** A range may have a field for each end. */
const datesBeside = ({ ref }) =>
  [...parentOf(elementOf(ref)).querySelectorAll('input')].map(({ value }) => value).join(' ');

/** What to press next for this date in the calendar nearest to the field, if there is one. */
function calendarStep({ ref, year, month, day, mayJump }) {
  const { x, y } = centreOf(elementOf(ref));
  const distance = ({ days }) => Math.hypot(centreOf(days[0]).x - x, centreOf(days[0]).y - y);
  const months = drawnMonths().filter((days) => !earlierDays.has(days[0]));
  const all = months.map((days) => ({ days, ...titled(days, months) })).filter(({ box }) => box);
  const [nearest] = all.sort((a, b) => distance(a) - distance(b));
  if (!nearest) return null;
  const wanted = year * 12 + month - 1;
  const isPart = (other) => holds(parentOf(parentOf(nearest.box)), other.box);
  const cell = all.find((it) => it.month === wanted && isPart(it))?.days[day - 1];
  if (cell) {
    if (cell.closest('[class*=disabled], [aria-disabled=true], :disabled'))
      throw new Refusal('failed', 'The calendar does not offer that day.');
    return { day: refOf(cell) };
  }
  if (mayJump && Math.abs(wanted - nearest.month) > 12 && jumpToYear(nearest.box, year))
    return 'jumped';
  const button = turner(nearest.box, wanted > nearest.month);
  if (button) return { turn: refOf(button) };
  throw new Refusal('failed', 'The calendar does not go on to that month.');
}

/** The fields for the year, the month and the day, where a date is typed in parts. */
function datePartsOf(group) {
  const parts = descendants(group).filter((it) => roleOf(it) === 'spinbutton');
  const part = (name) => parts.find((it) => name.test(`${it.dataset.type} ${givenName(it)}`));
  const found = [/year/i, /month/i, /day/i].map(part);
  return found.every(Boolean) ? found : null;
}
