//! The names that a command touched, as they were and as they are, and the changes between the two.

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    ffi::OsString,
    io,
    path::{Path, PathBuf},
    sync::Arc,
};

use deskhand_fs::disk::{DEEPEST, Folder, Slot};

use super::{
    Notes,
    finding::sight,
    log::{Id, Log, Name},
    moves,
};
use crate::{
    change::{Change, Node, same},
    close::Difference,
    compare::{Comparison, Gap},
    content::hash_of,
    coverage::Scope,
    regenerable::is_regenerable,
    replay::Opened,
    tree::{Closed, Entry, Kind},
};

/// The touched part of the roots at one time.
#[derive(Default)]
pub(super) struct Side {
    pub layout: HashMap<Id, BTreeMap<OsString, Id>>,
    pub entries: HashMap<Id, Entry>,
}

impl Side {
    pub fn at(&self, (folder, name): &(Id, OsString)) -> Option<Id> {
        self.layout.get(folder)?.get(name).copied()
    }

    pub fn inside(&self, folder: Id) -> impl Iterator<Item = (&OsString, Id)> {
        let names = self.layout.get(&folder).into_iter().flatten();
        names.map(|(name, id)| (name, *id))
    }

    pub fn tree(&self, name: &OsString, id: Id, depth: usize) -> Option<Entry> {
        let mut entry = self.entries.get(&id)?.clone();
        (entry.name, entry.stamp.inode) = (name.clone(), id.number());
        if let (Kind::Folder { entries, .. }, true) = (&mut entry.kind, depth < 2 * DEEPEST) {
            let inside = self
                .inside(id)
                .filter_map(|(name, id)| self.tree(name, id, depth + 1));
            *entries = Arc::new(inside.collect());
        }
        Some(entry)
    }

    fn recall(&mut self, log: &Log, folder: Id) {
        let mut ahead = vec![folder];
        while let Some(folder) = ahead.pop() {
            let names = self.layout.entry(folder).or_default();
            for (name, found) in log.names.get(&folder).into_iter().flatten() {
                let Some((id, known)) = found.found.and_then(|id| Some((id, log.known.get(&id)?)))
                else {
                    continue;
                };
                names.insert(name.clone(), id);
                if self.entries.insert(id, known.entry.clone()).is_none() && known.entry.is_folder()
                {
                    ahead.push(id);
                }
            }
        }
    }
}

/// `largest` is the size up to which a new file is read. `ended` is when Deskhand ended, if it did.
pub(crate) fn difference(
    scope: &Scope,
    notes: &mut Notes,
    largest: u64,
    ended: Option<i64>,
) -> Difference {
    notes.take_in_untagged();
    notes.find_other_names();
    let mut look = Look {
        log: &notes.log,
        before: Side::default(),
        after: Side::default(),
        unread: Vec::new(),
        doubtful: HashSet::new(),
        opened: Vec::new(),
    };
    let tops = scope.roots.iter().enumerate();
    let tops = tops.filter_map(|(at, root)| Some((Id::above_root(at), root.0.parent()?)));
    let tops: Vec<(Id, &Path)> = tops.collect();
    (tops.iter()).for_each(|(id, _)| look.before.recall(look.log, *id));
    for (id, path) in &tops {
        let _ = look.folder(*id, Folder::open(path).ok().as_ref(), path, 0);
    }
    look.read_contents(largest);
    // The innermost first, while the way to it is still open.
    while look.opened.pop().is_some() {}

    let (mut before, after, doubtful) = (look.before, look.after, look.doubtful);
    let can_move = |id| notes.log.is_unsaved(id);
    let mut difference = moves::make(&mut before, &after, &tops, &can_move);
    let trees = |side: &Side| -> Vec<Option<Entry>> {
        let tree = |(top, _): &(Id, _)| {
            side.inside(*top)
                .find_map(|(name, id)| side.tree(name, id, 0))
        };
        tops.iter().map(tree).collect()
    };
    let (before, after) = (trees(&before), trees(&after));
    let mut comparison = Comparison::new(true);
    for ((root, old), new) in scope.roots.iter().zip(&before).zip(&after) {
        comparison.add(&root.0, old.as_ref(), new.as_ref());
    }
    if let Some(ended) = ended {
        comparison.ignore_after(ended);
    }
    difference.changes.extend(comparison.changes(&[]));
    difference.gaps.extend(comparison.gaps);
    let changed: HashSet<&Path> = difference.changes.iter().map(Change::path).collect();
    let matters =
        |(path, gap): &&(PathBuf, Gap)| *gap != Gap::OtherNames || changed.contains(path.as_path());
    difference
        .gaps
        .extend(notes.gaps.iter().filter(matters).cloned());
    let changes = close_folders_last(difference.changes);
    let (changes, doubtful) = with_interims(changes, &doubtful, &notes.log.interims);
    Difference {
        changes,
        doubtful,
        gaps: difference.gaps,
        regenerable: scope.regenerable(&before),
    }
}

const SEARCHABLE: u32 = 0o500;

fn is_closed(mode: u32) -> bool {
    mode & SEARCHABLE != SEARCHABLE
}

/// So that undo opens them first, the outermost before the others.
fn close_folders_last(changes: Vec<Change>) -> Vec<Change> {
    let closes = |change: &Change| matches!(change, Change::Set { before: Some(Node::Folder { .. }), after: Some(Node::Folder { mode }), .. } if is_closed(*mode));
    let (closing, rest): (Vec<_>, Vec<_>) = changes.into_iter().partition(closes);
    rest.into_iter().chain(closing.into_iter().rev()).collect()
}

/// Makes each version that another program saved meanwhile a step of its own, at which undo stops.
/// Also gives the positions of the changes that are, or may be, that program's.
fn with_interims(
    changes: Vec<Change>,
    shared: &HashSet<PathBuf>,
    interims: &BTreeMap<PathBuf, Vec<Node>>,
) -> (Vec<Change>, HashSet<usize>) {
    let (mut all, mut doubtful, mut interims) = (Vec::new(), HashSet::new(), interims.clone());
    let listed: HashSet<&Path> = changes.iter().map(Change::path).collect();
    let unlisted = interims
        .keys()
        .filter(|path| !listed.contains(path.as_path()));
    let unlisted = unlisted.map(|path| Change::Set {
        path: path.clone(),
        before: None,
        after: None,
    });
    let unlisted: Vec<Change> = unlisted.collect();
    for change in changes.into_iter().chain(unlisted) {
        // A file that is moved back takes the user's edits along.
        let Change::Set {
            path,
            mut before,
            after,
        } = change
        else {
            all.push(change);
            continue;
        };
        let theirs = interims
            .remove(&path)
            .into_iter()
            .flatten()
            .map(|node| (Some(node), true));
        for (after, is_doubtful) in theirs.chain([(after, shared.contains(&path))]) {
            if !same(before.as_ref(), after.as_ref()) {
                doubtful.extend(is_doubtful.then_some(all.len()));
                let (path, before) = (path.clone(), std::mem::replace(&mut before, after.clone()));
                all.push(Change::Set {
                    path,
                    before,
                    after,
                });
            }
        }
    }
    (all, doubtful)
}

struct Look<'a> {
    log: &'a Log,
    before: Side,
    after: Side,
    /// The files whose content may be new.
    unread: Vec<(Id, PathBuf)>,
    doubtful: HashSet<PathBuf>,
    /// The folders that the command closed to their owner.
    opened: Vec<Opened>,
}

impl Look<'_> {
    /// `folder` is absent if another program took it away. Says whether it holds anything older than
    /// the command.
    fn folder(
        &mut self,
        id: Id,
        folder: Option<&Folder>,
        path: &Path,
        depth: usize,
    ) -> io::Result<bool> {
        let (log, mut holds_old) = (self.log, false);
        if depth > DEEPEST {
            return Err(io::ErrorKind::InvalidFilename.into());
        }
        for (name, touched) in log.names.get(&id).into_iter().flatten() {
            let path = path.join(name);
            let now = folder.map_or(Ok(None), |folder| folder.metadata(name))?;
            let seen = folder
                .zip(now.as_ref())
                .map(|(folder, now)| sight(folder, name, now));
            let Name { found, .. } = *touched;
            let seen_id = seen.as_ref().map(|seen| seen.id);
            // Put by another program into a folder that the command made.
            let is_a_guest = seen_id.is_some_and(|id| {
                log.known.contains_key(&id) && !self.before.entries.contains_key(&id)
            });
            if folder.is_none() || is_a_guest || touched.was_changed_by_another(now.as_ref()) {
                self.doubtful.insert(path.clone());
            }
            let (child, inside) = match seen {
                Some(seen) if touched.is_filled || found == seen_id => {
                    if seen.entry.is_folder()
                        && is_closed(seen.entry.mode)
                        && log.names.contains_key(&seen.id)
                    {
                        self.opened.extend(Opened::with(&path, SEARCHABLE));
                    }
                    self.enter(seen.id, seen.entry, &path);
                    (seen.id, folder.map(|folder| folder.folder(name)))
                }
                _ if touched.is_filled || touched.is_emptied => continue,
                // What another program did at a name that the command only passed is no change.
                _ => match found.and_then(|id| Some((id, self.before.entries.get(&id)?))) {
                    Some((id, old)) => {
                        self.after.entries.entry(id).or_insert_with(|| old.clone());
                        (id, None)
                    }
                    None => continue,
                },
            };
            (self.after.layout.entry(id).or_default()).insert(name.clone(), child);
            holds_old |= self.before.entries.contains_key(&child);
            if self.after.entries.get(&child).is_some_and(Entry::is_folder) {
                holds_old |= self.inner_folder(child, inside.transpose(), &path, depth);
            }
        }
        Ok(holds_old)
    }

    fn inner_folder(
        &mut self,
        id: Id,
        folder: io::Result<Option<Folder>>,
        path: &Path,
        depth: usize,
    ) -> bool {
        let unread = self.unread.len();
        let looked = folder.and_then(|folder| {
            let holds_old = self.folder(id, folder.as_ref(), path, depth + 1)?;
            Ok((holds_old, folder))
        });
        let closed = match (self.before.entries.get(&id).map(|old| &old.kind), &looked) {
            (Some(Kind::Closed(closed)), _) => Some(*closed),
            (_, Err(_)) => Some(Closed::Unreadable),
            (None, Ok((false, Some(folder)))) => {
                is_regenerable(folder, path.file_name().unwrap_or_default())
                    .then_some(Closed::Regenerable)
            }
            _ => None,
        };
        if let Some((closed, entry)) = closed.zip(self.after.entries.get_mut(&id)) {
            entry.kind = Kind::Closed(closed);
            self.after.layout.remove(&id);
            self.unread.truncate(unread);
        }
        looked.map_or(true, |(holds_old, _)| holds_old)
    }

    /// What the command cannot have changed of an old entry is taken to have been as it is now.
    fn enter(&mut self, id: Id, entry: Entry, path: &Path) {
        let mut is_unread = true;
        if let Some((old, known)) = self
            .before
            .entries
            .get_mut(&id)
            .zip(self.log.known.get(&id))
        {
            if !known.has_mode_saved {
                old.mode = entry.mode;
            }
            if !known.is_saved && !old.is_folder() {
                old.stamp = entry.stamp;
                is_unread = known.gained_name || old.mode != entry.mode;
            }
        }
        if is_unread && matches!(entry.kind, Kind::File(_)) {
            self.unread.push((id, path.into()));
        }
        self.after.entries.insert(id, entry);
    }

    fn read_contents(&mut self, largest: u64) {
        for (id, path) in std::mem::take(&mut self.unread) {
            let wanted = |entry: &&mut Entry| entry.stamp.size <= largest;
            let Some(entry) = self.after.entries.get_mut(&id).filter(wanted) else {
                continue;
            };
            let file = Slot::open(&path).and_then(|slot| slot.file());
            entry.kind = Kind::File(file.ok().and_then(|file| hash_of(&file)));
            let is_unsaved = self.log.is_unsaved(id);
            if let Some(old) = self.before.entries.get_mut(&id).filter(|_| is_unsaved) {
                old.kind = entry.kind.clone();
            }
        }
    }
}
