import { groupBy } from '../lib/group';
import type { FileChange } from '../lib/protocol';

export type Changed = FileChange | { folder: string; files: FileChange[] };

/** With fewer, a list of them is as quick to read. */
const FEWEST = 4;

const folderOf = (path: string) => path.replace(/[/\\][^/\\]*$/, '');

/** Moved files stand under the folder that they went to, after the other changes. */
export function byDestination(files: FileChange[]): Changed[] {
  const leaves = ({ change, path }: FileChange) =>
    change.kind === 'moved' && folderOf(change.from) !== folderOf(path);
  const moved = files.filter(leaves);
  if (moved.length < FEWEST) return files;
  const groups = new Map(groupBy(moved, ({ path }) => folderOf(path)));
  const isGroup = ({ change, path }: FileChange) => change.kind === 'created' && groups.has(path);
  return [
    ...files.filter((file) => !leaves(file) && !isGroup(file)),
    ...[...groups].map(([folder, own]) => ({ folder, files: own })),
  ];
}
