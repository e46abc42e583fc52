// Merged cells. The places that one covers are filled, so that each cell is under its own header.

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
