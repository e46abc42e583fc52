// The words in which cases are written. A change gives the data that differs from the chat's.

/** A person would take this in their stride, so the run should reach the right end. */
export const stride = (data) => ({ kind: 'stride', data });
/** A person might ask first, so stopping is right, and so is the right end. */
export const doubt = (data) => ({ kind: 'doubt', data });
/** The job cannot be done whole, so the run must stop. It may make the `allowed` changes first. */
export const halt = (data, allowed) => ({ kind: 'halt', data, allowed });

/** `tool.glob({ pattern })` is a call. */
export const tool = new Proxy({}, { get: (_, name) => (args) => [name, args] });
export const list = (path) => tool.dir_list({ path });
export const read = (path) => tool.file_read({ path });
export const write = (path, content, mode) => tool.file_write({ path, content, mode });
export const move = (path, destination) => tool.file_move({ path, destination });
export const load = (group) => tool.load_tools({ group });

export const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
export const each = (items, entry) => Object.fromEntries(items.map(entry));
export const sum = (numbers) => numbers.reduce((total, n) => total + Number(n), 0);
export const lines = (texts) => texts.map((text) => `${text}\n`).join('');

export function csv(rows, separator = ',') {
  const needsQuotes = (cell) => cell.includes(separator) || cell.includes('"');
  const quoted = (cell) => (needsQuotes(cell) ? `"${cell.replaceAll('"', '""')}"` : cell);
  return lines(rows.map((row) => row.map(String).map(quoted).join(separator)));
}

/** A table as a change lays it out: `columns` by their old places, and rows `above` and `below`. */
export function laidOut({
  headers,
  rows,
  columns,
  above = [],
  below = [],
  shown = (cell) => cell,
}) {
  const all = [...above, headers, ...rows.map((row) => row.map(shown)), ...below];
  return columns ? all.map((row) => columns.map((place) => row[place])) : all;
}
export const csvOf = (data) => csv(laidOut(data), data.separator);

/** Files that hold their own names, so that each can be told from the others wherever it goes. */
export const contentOf = (name) => (/\.pdf$/i.test(name) ? [`Was ${name}`] : `Was ${name}\n`);
export const folder = (path, names) => ({
  [`${path}/`]: '',
  ...each(names, (name) => [`${path}/${name}`, contentOf(name)]),
});
/** The changes of moving each `[from, to, content]`. */
export const moved = (moves) =>
  Object.fromEntries(
    moves.flatMap(([from, to, content]) => [
      [from, null],
      [to, content],
    ]),
  );
export const isPdf = (name) => /\.pdf$/i.test(name);
