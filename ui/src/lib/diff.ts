export interface DiffLine {
  kind: 'file' | 'hunk' | 'added' | 'removed' | 'same' | 'remark';
  text: string;
  before?: number;
  after?: number;
}

const HUNK = /^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/;

/** Reads a unified diff. What is not part of one comes back as remarks. */
export function parseDiff(diff: string): DiffLine[] {
  const lines: DiffLine[] = [];
  let [before, after, beforeEnd, afterEnd] = [0, 0, 0, 0];
  let oldName = '';

  for (const line of diff.replace(/\r?\n$/, '').split(/\r?\n/)) {
    const hunk = HUNK.exec(line);
    // Only the hunk's counts tell a removed "-- x" from a file header.
    const inHunk = before < beforeEnd || after < afterEnd;
    const text = line.slice(1);
    if (hunk) {
      [before, after] = [Number(hunk[1]), Number(hunk[3])];
      [beforeEnd, afterEnd] = [before + Number(hunk[2] ?? 1), after + Number(hunk[4] ?? 1)];
      lines.push({ kind: 'hunk', text: line });
    } else if (inHunk && line.startsWith('+')) {
      lines.push({ kind: 'added', text, after: after++ });
    } else if (inHunk && line.startsWith('-')) {
      lines.push({ kind: 'removed', text, before: before++ });
    } else if (inHunk && (line.startsWith(' ') || line === '')) {
      lines.push({ kind: 'same', text, before: before++, after: after++ });
    } else if (line.startsWith('--- ')) {
      oldName = line.slice(4);
    } else if (line.startsWith('+++ ')) {
      const name = line.slice(4);
      lines.push({ kind: 'file', text: name === '/dev/null' ? oldName : name });
    } else if (line !== '') {
      lines.push({ kind: 'remark', text: line.replace(/^\\ /, '') });
    }
  }
  return lines;
}

type Piece = [tag: 'span' | 'del' | 'ins', words: string];

/** Of "Pay in [removed: 30] [added: 45] days". If its own brackets leave a doubt, it stays as it is. */
export function markedPieces(line: string): Piece[] {
  const parts = line.split(/\[(removed|added): ([^[\]]*)\]/);
  const pieces = parts.flatMap((words, at): Piece[] =>
    at % 3 === 1 ? [] : [[at % 3 ? (parts[at - 1] === 'added' ? 'ins' : 'del') : 'span', words]],
  );
  return pieces.some(([, words]) => /[[\]]/.test(words)) ? [['span', line]] : pieces;
}
