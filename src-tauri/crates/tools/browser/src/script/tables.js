// Rows in the outline. The places that a merged cell covers are filled, so that each cell is under
// its own header.

const AS_ABOVE = '(as above)';
/** A longer text is the content of a page that a table lays out, and no label. */
const LONGEST_LABEL = 200;
/** Emptied for each walk: what `fillersOf` found for each group of rows. */
const fillers = new Map();

/** A figure that stood in each row would be counted in each. A year or a rank in the first column is a label. */
function repeated(cell, column) {
  const text = tidy(textOf(cell));
  const isKey = column === 0 && /^(\d\d?|1\d{3}|20\d\d|\p{L}.*)$/u.test(text);
  const isFigure = !isKey && /\d/.test(text) && (text.match(/\p{L}+/gu) ?? []).length <= 2;
  return isFigure || text.length > LONGEST_LABEL ? AS_ABOVE : text;
}

/** The texts that go before each cell of a group of rows, and at the end of each row. */
function fillersOf(group) {
  if (fillers.has(group)) return fillers.get(group);
  const found = new Map();
  fillers.set(group, found);
  if (!group.querySelector(':scope > tr > :is([rowspan], [colspan])')) return found;
  const shownAs = (parent, display) =>
    [...parent.children].filter((child) => getComputedStyle(child).display === display);
  /** For each column, the text that reaches down it, and the row that it ends before. */
  const above = [];
  shownAs(group, 'table-row').forEach((row, at) => {
    let [column, texts] = [0, []];
    const covered = () => (above[column]?.end > at ? above[column].text : undefined);
    for (const cell of shownAs(row, 'table-cell')) {
      for (; covered() !== undefined; column++) texts.push(covered());
      found.set(cell, texts);
      const { rowSpan = 1, colSpan = 1 } = cell;
      texts = Array(colSpan - 1).fill('');
      for (let by = 0; rowSpan !== 1 && by < colSpan; by++) {
        const text = by ? '' : repeated(cell, column);
        above[column + by] = { text, end: at + (rowSpan || Infinity) };
      }
      column += colSpan;
    }
    for (; column < above.length; column++) texts.push(covered() ?? '');
    found.set(row, texts.slice(0, texts.findLastIndex(Boolean) + 1));
  });
  return found;
}

/** Adds what goes before a cell of this row, or with the row itself as `place`, at its end. */
function addFillers(row, place, pieces) {
  for (const name of (row.parentElement && fillersOf(row.parentElement).get(place)) ?? [])
    pieces.push({ role: 'cell', name, element: row, kids: [], isFiller: true });
}

/** A row of plain cells is one line. In any other, each cell is still one child. */
function foldRow(row) {
  const column = ({ element }) => numbered(element, 'colindex');
  row.index = numbered(row.element, 'rowindex');
  if (row.index && row.kids.every(column)) row.kids.sort((a, b) => column(a) - column(b));
  row.cells = row.kids;
  const isPlain = (cell) => CELLS.has(cell.role) && !cell.actionable && !cell.states?.length;
  if (row.kids.every((cell) => isPlain(cell) && !cell.kids.length) && (!row.name || row.index)) {
    const names = row.kids.map(({ name }) => name);
    row.name = names.some(Boolean) ? names.join(' | ') : '';
    row.kids = [];
    return;
  }
  row.kids = row.kids.map((cell) => {
    if (!isPlain(cell)) return cell;
    if (cell.name && !cell.kids.length)
      return { ...textNode(cell.name, cell.element), isFiller: cell.isFiller };
    return !cell.name && cell.kids.length === 1 ? cell.kids[0] : cell;
  });
  // A label and its field, as old forms are laid out.
  const own = row.kids.filter((cell) => !cell.isFiller);
  if (own.length !== 2) return;
  adoptLabels(own);
  if (own.length === 1 || row.kids.length === 2) row.kids = own;
}

/** Grids use their rows again in any order, and draw the pinned columns of one apart. */
function inRowOrder(nodes) {
  const parts = Map.groupBy(
    nodes.filter(({ index }) => index),
    ({ index }) => index,
  );
  const join = ([first, ...rest]) => {
    if (!rest.length) return first;
    const cells = [first, ...rest].flatMap((it) => it.cells);
    const column = (cell) => numbered(cell.element, 'colindex') ?? cell;
    // One layer may keep a hidden cell in the place of another's.
    const kids = [...Map.groupBy(cells, column).values()].map(
      (same) => same.find((cell) => allText(cell)) ?? same[0],
    );
    const row = { ...first, name: '', key: undefined, kids };
    foldRow(row);
    return row;
  };
  const rows = [...parts.values()].map(join).sort((a, b) => a.index - b.index);
  const others = nodes.filter(({ index }) => !index);
  return others.toSpliced(
    nodes.findIndex(({ index }) => index),
    0,
    ...rows,
  );
}

/** Some grids draw their headers and pinned columns in boxes of their own, after the rows. */
function inOneLayer(nodes) {
  const isBox = ({ role, name }) => role === 'generic' && !name;
  const rowsIn = (node) => (node.index ? [node] : isBox(node) ? node.kids.flatMap(rowsIn) : []);
  const [first, ...later] = nodes.filter((node) => rowsIn(node).length);
  const moved = later.flatMap(rowsIn);
  if (!first || first.index || !moved.some(({ index }) => index <= rowsIn(first).at(-1).index))
    return nodes;
  // Copies, because each block remembers its own nodes.
  const without = (node) => {
    if (node.index) return [];
    if (!rowsIn(node).length) return [node];
    const kids = node.kids.flatMap(without);
    return kids.length || node === first ? [{ ...node, kids }] : [];
  };
  return nodes.flatMap((node) => {
    const rest = without(node);
    if (node === first) rest[0].kids.unshift(...inRowOrder([...rowsIn(first), ...moved]));
    return rest;
  });
}

/** How many rows a grid has, where it draws fewer. */
function extentOf(grid) {
  const distinct = (rows) => new Set(rows.map((row) => numbered(row, 'rowindex') ?? row)).size;
  const rows = rowsOf(grid);
  const heads = distinct(rows.filter(isHeaderRow));
  const [all, drawn] = [numbered(grid, 'rowcount') - heads, distinct(rows) - heads];
  if (all >= 0 && all <= drawn) return [];
  return [`rows=${all < 0 ? 'unknown' : all}`, `showing=${drawn}`];
}
