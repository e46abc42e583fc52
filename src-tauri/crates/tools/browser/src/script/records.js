// Tables, grids and repeated cards as rows of text, for `browser_table`.

const TABLES =
  'table:not([role=presentation], [role=none]), [role=table], [role=grid], [role=treegrid]';
const FEWEST_CARDS = 3;
const MOST_CARD_PARTS = 40;

const numbered = (element, name) => Number(element.getAttribute(`aria-${name}`)) || null;

function partsOf(outer, roles, found = []) {
  for (const child of childrenOf(outer)) {
    if (child.nodeType !== 1 || child.matches(TABLES) || child.hidden) continue;
    const role = roleOf(child);
    if (roles.has(role)) found.push(child);
    else partsOf(child, roles, found);
  }
  return found;
}
const ROW = words('row');
const isDrawn = (element) => isShown(element) || getComputedStyle(element).display === 'contents';

/** Keeps what `find` gives for an element until the page's own scripts can next run. */
function forOneLook(find) {
  const found = new Map();
  return (element) => {
    if (!found.size) queueMicrotask(() => found.clear());
    if (!found.has(element)) found.set(element, find(element));
    return found.get(element);
  };
}

const rowsOf = forOneLook((table) => partsOf(table, ROW).filter(isDrawn));
const cellsOf = (row) => partsOf(row, CELLS).filter((cell) => cell.checkVisibility());

/** Fields and no words, under a header in a group of rows that holds nothing else. */
const isFilterRow = (row) =>
  row.previousElementSibling &&
  !row.nextElementSibling &&
  row.ariaRowIndex &&
  row.querySelector('input') &&
  !row.innerText.trim();

const isSpacer = (row) =>
  !row.ariaRowIndex &&
  !row.textContent.trim() &&
  !row.querySelector('input, select, img, svg, [aria-label]');

const isHeaderRow = forOneLook((row) => {
  const cells = cellsOf(row);
  const heads = (cell) => roleOf(cell) === 'columnheader' && cell.scope !== 'row';
  const isBlank = (cell) => !cell.textContent.trim();
  return Boolean(
    row.parentElement?.localName === 'thead' ||
    (cells.some(heads) && cells.every((cell) => heads(cell) || isBlank(cell))) ||
    row.querySelector('[role=columnheader]') ||
    (isFilterRow(row) && isHeaderRow(row.previousElementSibling)),
  );
});

function cellText(cell, look) {
  const text = tidy(textOf(cell, look));
  const parts = cell.firstElementChild ? descendants(cell).filter(isShown) : [];
  const values = parts.map((part) => {
    const role = roleOf(part);
    if (CHECK_ROLES.has(role)) return isChecked(part) ? '☑' : '☐';
    return isNativeField(part) ? shownValue(part, role) : '';
  });
  const icon = () => [...parts, cell].map((part) => givenName(part) || part.title).find(Boolean);
  return (tidy([text, ...values].join(' ')) || icon() || '').toWellFormed();
}

/** By column, from 0. */
function readCells(row, read) {
  const [texts, look] = [[], lookAround(row.firstElementChild ?? row)];
  const before = (place) =>
    (row.localName === 'tr' && fillersOf(row.parentElement).get(place)) || [];
  for (const cell of cellsOf(row)) {
    texts.push(...before(cell));
    texts[(numbered(cell, 'colindex') ?? texts.length + 1) - 1] = read(cell, look);
  }
  texts.push(...before(row));
  return texts;
}

/** A header over several columns goes before the name of each. */
function readHeaders(rows) {
  const names = [];
  const read = (cell, look) => tidy(textOf(cell, look).replace(/[▲▼△▽↑↓⇅↕]/g, '')).toWellFormed();
  for (const row of rows.filter(
    (it) => !it.querySelector('input:not([type=checkbox]), select') || it === rows[0],
  )) {
    const spans = readCells(row, (cell) => numbered(cell, 'colspan') ?? cell.colSpan ?? 1);
    readCells(row, read).forEach((text, at) => {
      for (let by = 0; text && text !== AS_ABOVE && by < (Number(spans[at]) || 1); by++)
        if (!(names[at + by] ??= []).includes(text)) names[at + by].push(text);
    });
  }
  return names.map((parts) => parts.join(' '));
}

/** Headers that stay in view are often a table of their own, just before it. */
function headersOf(table) {
  const own = rowsOf(table).filter(isHeaderRow);
  let around = parentOf(table);
  for (let step = 0; !own.length && around && step < 6; step++, around = parentOf(around)) {
    const all = [...around.querySelectorAll(TABLES)];
    const before = all[all.indexOf(table) - 1];
    if (before) return itemsOf(before).length ? [] : readHeaders(rowsOf(before));
  }
  return readHeaders(own);
}

/** Those of the table that has the row at this line of the outline. */
function headersAbove({ line }) {
  let table = shown.nodes[line]?.element;
  while (table && !table.matches(TABLES)) table = parentOf(table);
  return Array.from(table ? headersOf(table) : [], (name) => name ?? '');
}

function cellAt(row, column) {
  const cell = readCells(row, (it) => it)[column];
  return cell instanceof Element ? cell : null;
}

const kindOf = (element) => `${element.localName}.${element.classList[0] ?? ''}`;

/** The children that are of the most usual kind. */
function cardsIn(holder) {
  const kinds = Map.groupBy([...holder.children], kindOf);
  const [most = []] = [...kinds.values()].sort((a, b) => b.length - a.length);
  const isItem = ({ localName }) => /^(li|article)$/.test(localName);
  // Items differ in their first class too, as odd and even ones do.
  const all = most.some(isItem) ? [...holder.children].filter(isItem) : most;
  return all.filter((card) => isShown(card) && (shadowOf(card) || card.textContent.trim()));
}

/** Each text with the kind of element that it is in, which says which column it belongs to. */
function readCard(card) {
  const parts = [];
  const add = ({ element, role, name, value, kids, folded, isMarker }) => {
    if (folded && role !== 'button' && role !== 'heading') return folded.forEach(add);
    const term = element.localName === 'dd' && element.previousElementSibling;
    const key =
      (term?.localName === 'dt' && tidy(term.textContent)) ||
      element.getAttribute('itemprop') ||
      element.dataset?.label ||
      (role === 'heading' || element.closest('h1, h2, h3, h4, h5, h6') ? 'Title' : kindOf(element));
    const text = value || name;
    if (text && !isMarker && element.localName !== 'dt' && role !== 'img' && role !== 'button')
      parts.push([key.toWellFormed(), text.toWellFormed()]);
    kids.forEach(add);
  };
  walkPart(card).forEach(add);
  const link = card.closest('a[href]') ?? card.querySelector('a[href]');
  if (/^http/.test(link?.href ?? '') && !link.getAttribute('href').startsWith('#'))
    parts.push(['Link', link.href]);
  return parts;
}

const itemsOf = forOneLook((holder) =>
  holder.matches(TABLES)
    ? rowsOf(holder).filter(
        (row) => row.parentElement?.localName !== 'tfoot' && !isSpacer(row) && !isHeaderRow(row),
      )
    : cardsIn(holder),
);

/** What stays the same from one of its pages to the next. */
const likenessOf = (holder) =>
  holder.matches(TABLES)
    ? `table ${headersOf(holder).slice(0, 3).join(' | ')}`
    : `cards ${kindOf(holder)} ${itemsOf(holder)[0]?.localName}`;

function tablesIn(scope) {
  const isAside = (it) =>
    it.closest('nav, [role=navigation]') && scope === document.documentElement;
  const inScope = (it) => holds(scope, it) && isShown(it) && !isAside(it);
  // One that holds another lays out the page.
  const tables = matchesOf(TABLES).filter((it) => inScope(it) && !it.querySelector(TABLES));
  return tables.filter((table) => itemsOf(table).length > 0 || table.matches('[role]'));
}

function cardListsIn(scope) {
  const isAround = 'nav, header, footer, aside, select, svg, table, [role=navigation], [role=menu]';
  const lists = matchesOf('*').filter((holder) => {
    if (holder.childElementCount < FEWEST_CARDS || !holds(scope, holder)) return false;
    const around = holder.closest(isAround);
    if (around && holds(scope, around) && around !== scope) return false;
    const cards = cardsIn(holder);
    const isCard = (card) =>
      !/^(p|h\d|span|a|button|label)$/.test(card.localName) || card.childElementCount > 1;
    return cards.length >= FEWEST_CARDS && cards.every(isCard);
  });
  // The sections of a page are alike too, but hold far more than a card does.
  return lists.filter((holder) =>
    cardsIn(holder)
      .slice(0, 5)
      .every((card) => readCard(card).length <= MOST_CARD_PARTS),
  );
}

/** The one that is meant: the target, one around or in it, or else by far the page's largest. */
function findTable({ ref, like }) {
  prepareWalk();
  const target = ref ? elementOf(ref) : document.documentElement;
  let around = target;
  while (around && !around.matches(TABLES)) around = parentOf(around);
  if (around && !around.querySelector(TABLES)) return around;
  const weight = (holder) =>
    itemsOf(holder).reduce((sum, it) => sum + it.textContent.replace(/\s/g, '').length, 0);
  let found = [];
  if (like) {
    found = like.startsWith('table')
      ? tablesIn(target)
      : matchesOf('*').filter((it) => like.startsWith(`cards ${kindOf(it)} `));
    found = found.filter((holder) => likenessOf(holder) === like);
  }
  // A heading stands before its table, and a card inside its list.
  for (let scope = target; !like && scope && !found.length; scope = parentOf(scope)) {
    const follows = (holder) =>
      scope === target ||
      holds(holder, target) ||
      !(target.compareDocumentPosition(holder) & Node.DOCUMENT_POSITION_PRECEDING);
    found = tablesIn(scope).filter(follows);
    if (!found.some((table) => itemsOf(table).length >= FEWEST_CARDS))
      found.push(
        ...cardListsIn(scope).filter((list) => follows(list) && !list.querySelector(TABLES)),
      );
    if (scope !== target) found = found.slice(0, 1);
  }
  const [first, second] = found.sort((a, b) => weight(b) - weight(a));
  const isRival =
    second &&
    (first.matches(TABLES) && second.matches(TABLES)
      ? itemsOf(second).length > 1 && weight(second) * 20 > weight(first)
      : weight(second) * 3 > weight(first));
  if (!isRival) return first ?? null;
  const about = (holder) => {
    const text = holder.matches(TABLES) ? givenName(holder) || likenessOf(holder).slice(6) : '';
    const sample = clip(text || tidy(textOf(itemsOf(holder)[0] ?? holder)), 60);
    return `[e${refOf(holder)}] "${sample}" (${itemsOf(holder).length} rows)`;
  };
  const some = found.slice(0, 8).map(about).join(', ');
  throw new Refusal(
    'invalid_input',
    `There are several tables or lists. Give the ref of one: ${some}.`,
  );
}

/** What scrolls its rows: a part of it, or the nearest box around it. */
const scrollerOf = (holder, across) => scrollerFor(itemsOf(holder)[0] ?? holder, across);

/** Reads rows by the header that each cell stands under. In a wide grid, their numbers may disagree. */
function byPosition(grid) {
  const heads = [];
  for (const row of rowsOf(grid).filter(isHeaderRow))
    readCells(row, (cell) => cell).forEach((cell, at) =>
      heads.push({ at, box: cell.getBoundingClientRect?.() }),
    );
  return (row) => {
    const texts = [];
    readCells(row, (cell, look) => ({
      box: cell.getBoundingClientRect(),
      text: cellText(cell, look),
    })).forEach(({ box, text }, own) => {
      const isAbove = (head) =>
        Math.abs(head.box?.left - box?.left) + Math.abs(head.box?.right - box?.right) < 6;
      const above = heads.filter(isAbove);
      const head = above.find(({ at }) => at === own) ?? above[0];
      if (head || !heads.length) texts[head?.at ?? own] = text;
    });
    return texts;
  };
}

/** Gives each row the cells of all looks. Some grids number their columns from the first one drawn. */
function joinColumns(looks, rows) {
  const headers = Object.assign([], ...looks.map(({ names }) => names));
  const isShifting = looks.some(({ names }) => names.some((name, at) => name !== headers[at]));
  const order = [...new Set(looks.flatMap(({ names }) => names))];
  for (const row of [...rows.values()].filter(({ index }) => index)) {
    // One at the edge may not have been drawn each time. The next look has it whole.
    if (looks.some(({ cells }) => !cells.has(row.index))) rows.delete(row.index);
    row.cells = [];
    for (const { names, cells } of looks)
      cells
        .get(row.index)
        ?.forEach((text, at) => (row.cells[isShifting ? order.indexOf(names[at]) : at] = text));
  }
  const hasTwins = ({ names }) => new Set(names).size < names.length;
  return { headers: isShifting ? order : headers, isUnsure: isShifting && looks.some(hasTwins) };
}

/** The rows that are drawn now. Grids draw a row in parts, and only the columns that are in view. */
async function drawnRows(holder) {
  const rows = new Map();
  const looks = [];
  const look = () => {
    prepareWalk();
    if (!holder.matches(TABLES)) {
      for (const element of itemsOf(holder)) rows.set(element, { element, index: null });
      return;
    }
    const [cells, names] = [new Map(), headersOf(holder)];
    const isWide = Object.keys(names).length < numbered(holder, 'colcount');
    const read = isWide ? byPosition(holder) : (row) => readCells(row, cellText);
    for (const element of itemsOf(holder)) {
      const index = numbered(element, 'rowindex');
      if (!rows.has(index ?? element)) rows.set(index ?? element, { element, index });
      if (index) cells.set(index, Object.assign(cells.get(index) ?? [], read(element)));
    }
    looks.push({ names, cells });
  };
  look();
  const width = numbered(holder, 'colcount');
  const drawn = Object.keys([...(looks[0]?.cells.values() ?? [])][0] ?? []).length;
  const scroller = drawn && drawn < width && scrollerOf(holder, true);
  if (scroller && holds(holder, scroller)) {
    const start = scroller.scrollLeft;
    await sweep(scroller, 'left', look);
    await scrollBox(scroller, { left: start });
  }
  const { headers, isUnsure } = joinColumns(looks, rows);
  const all = [...rows.values()];
  // Rows that are used again keep their place in the markup.
  const top = ({ element }) => element.getBoundingClientRect().top;
  if (all.length && getComputedStyle(all[0].element).position === 'absolute')
    all.sort((a, b) => a.index - b.index || top(a) - top(b));
  return { rows: all, headers, isUnsure };
}

/** The rows of the look before, each with its text then, and the numbered rows given so far. */
let gathered = { last: [], indexes: new Set() };

/** Those that the look before did not have, or null if the two looks do not meet. */
function unseen(rows) {
  const last = gathered.last;
  gathered.last = rows;
  for (const row of rows) row.text = row.element.textContent;
  if (rows.every(({ index }) => index)) {
    const isLoaded = ({ cells }) =>
      cells
        .filter(Boolean)
        .join()
        .replace(/loading\W*/i, '');
    const fresh = rows.filter((row) => !gathered.indexes.has(row.index) && isLoaded(row));
    for (const { index } of fresh) gathered.indexes.add(index);
    return fresh;
  }
  if (!last.length) return rows;
  const end = last.at(-1);
  const at = rows.findIndex(({ element }) => element === end.element);
  const isKept = (row, back) => back > at || rows[at - back].text === row.text;
  if (at >= 0 && last.slice(-3).reverse().every(isKept)) return rows.slice(at + 1);
  // Drawn anew, so only their texts can tell.
  for (let shared = Math.min(last.length, rows.length); shared > 0; shared--) {
    const from = last.length - shared;
    if (rows.slice(0, shared).every(({ text }, nth) => text === last[from + nth].text))
      return rows.slice(shared);
  }
  return at >= 0 ? rows.slice(at + 1) : null;
}

/** It draws only some of its rows, and keeps empty room for the others. */
function isWindowed(holder, items) {
  const scroller = scrollerOf(holder, false);
  if (!scroller || !items.length) return false;
  const boxes = items.map((item) => item.getBoundingClientRect());
  const drawn = Math.max(...boxes.map((it) => it.bottom)) - Math.min(...boxes.map((it) => it.top));
  const room = holds(holder, scroller) ? scroller.scrollHeight : holder.offsetHeight;
  return room > drawn * 1.2 + 200;
}

/** There is empty room for rows below those that it draws. */
function hasUndrawn(holder, scroller) {
  if (!scroller || scroller === document.scrollingElement || !isWindowed(holder, itemsOf(holder)))
    return false;
  return scroller.scrollTop + scroller.clientHeight * 1.5 < scroller.scrollHeight;
}

/** One look. `anew` starts a page from its top. */
async function readTable({ ref, like, anew }) {
  const known = elements.get(ref)?.deref();
  const holder =
    known?.isConnected && itemsOf(known).length ? known : like ? findTable({ like }) : known;
  if (!holder) return null;
  const scroller = scrollerOf(holder, false);
  if (anew) {
    gathered = { last: [], indexes: new Set(), scroller, top: scroller?.scrollTop };
    if (scroller?.scrollTop && isWindowed(holder, itemsOf(holder)))
      await scrollBox(scroller, { top: 0 });
  }
  const { rows, headers, isUnsure } = await drawnRows(holder);
  const fresh = unseen(rows);
  const isTable = holder.matches(TABLES);
  const read = ({ element, cells }) =>
    isTable
      ? Array.from(cells ?? readCells(element, cellText), (text, at) => [String(at), text ?? ''])
      : readCard(element);
  const allRows = isTable ? rowsOf(holder) : [];
  const heads = new Set(allRows.filter(isHeaderRow).map((row) => numbered(row, 'rowindex') ?? row));
  const count = numbered(holder, 'rowcount');
  const footers = allRows.filter((row) => row.parentElement?.localName === 'tfoot');
  return {
    ref: refOf(holder),
    like: likenessOf(holder).toWellFormed(),
    headers: isTable ? Array.from(headers, (name) => name ?? '') : null,
    rows: (fresh ?? rows).map(read),
    is_apart: fresh === null || isUnsure,
    has_undrawn: hasUndrawn(holder, scroller),
    footer: footers.map((row) => readCells(row, cellText).join(' | ')).join('\n'),
    counted:
      count > 0
        ? count - heads.size - footers.length
        : Math.max(numbered(rows[0]?.element ?? holder, 'setsize'), 0) || null,
    ...pagerOf(holder),
  };
}

/** Brings the rows after the last one into view. Says whether anything moved. */
async function scrollTable({ ref }) {
  const holder = elementOf(ref);
  const [scroller, last] = [
    scrollerOf(holder, false),
    gathered.last.findLast(({ element }) => element.isConnected)?.element,
  ];
  if (!scroller || !last) return false;
  noteTarget(holder);
  const isPage = scroller === document.scrollingElement;
  const edge = isPage ? 0 : scroller.getBoundingClientRect().top;
  const before = scroller.scrollTop;
  // The last row stays in view, so that the next look meets this one.
  const by = last.getBoundingClientRect().top - edge - scroller.clientHeight * 0.1;
  await scrollBox(scroller, { top: before + Math.max(by, 0) });
  return scroller.scrollTop > before;
}

async function scrollTableBack() {
  if (gathered.scroller?.isConnected) await scrollBox(gathered.scroller, { top: gathered.top });
}

/** Scrolls a grid that draws only some of its rows to one with these words. Says if it found one. */
async function scrollToRow({ text, patience }) {
  const deadline = performance.now() + patience;
  const hasIt = (row) => placesOf(text, textOf(row)).length > 0;
  prepareWalk();
  for (const grid of tablesIn(document.documentElement)) {
    if (!isWindowed(grid, itemsOf(grid))) continue;
    const scroller = scrollerOf(grid, false);
    const start = scroller.scrollTop;
    noteTarget(grid);
    const drawn = () => itemsOf(grid).reduce((sum, row) => sum + row.offsetHeight, 0);
    const found = await sweep(
      scroller,
      'top',
      () => itemsOf(grid).find(hasIt) ?? performance.now() > deadline,
      () => Math.min(drawn() / 2, scroller.clientHeight * 1.5),
    );
    if (found instanceof Element) {
      found.scrollIntoView({ block: 'center', behavior: 'instant' });
      await afterScrolling();
      return true;
    }
    await scrollBox(scroller, { top: start });
  }
  return false;
}
