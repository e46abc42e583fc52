//! Turning two snapshots into changes, in an order in which they can be replayed or reversed.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    path::{Path, PathBuf},
};

use crate::{
    change::{Change, Node, Recorded, carried, same},
    git,
    tree::{Closed, Entry, Kind},
};

type Entries<'a> = BTreeMap<PathBuf, &'a Entry>;

/// The entries that differ, as they were and as they are.
#[derive(Default)]
pub(crate) struct Comparison<'a> {
    before: Entries<'a>,
    after: Entries<'a>,
    /// Whether changes to what git keeps for itself are passed over.
    spare_git: bool,
    pub gaps: BTreeSet<(PathBuf, Gap)>,
}

/// Why a path that may have changed cannot be put back.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Gap {
    Regenerable,
    Unreadable,
    NotKept,
    Special,
    GitHistory,
    AfterCrash,
    Private,
    Unrecorded,
    OtherNames,
}

impl Gap {
    pub fn words(self) -> &'static str {
        match self {
            Self::Regenerable => "a build or an install makes it again",
            Self::Unreadable => "it could not be looked into",
            Self::NotKept => "it was too large to keep, or could not be read",
            Self::Special => "it is a named pipe, a socket or a device",
            Self::GitHistory => {
                "new commits and moved branches stay as they are; use git to change them"
            }
            Self::Private => {
                "it holds passwords or keys, or a rule denies reading it, so no copy is made"
            }
            Self::Unrecorded => "its change could not be recorded",
            Self::OtherNames => "it has hard links elsewhere, which will keep the change",
            Self::AfterCrash => "it changed after Deskhand had ended, so it counts as your change",
        }
    }
}

impl From<Closed> for Gap {
    fn from(closed: Closed) -> Self {
        match closed {
            Closed::Regenerable => Self::Regenerable,
            Closed::Unreadable => Self::Unreadable,
            Closed::Private => Self::Private,
        }
    }
}

impl<'a> Comparison<'a> {
    pub fn new(spare_git: bool) -> Self {
        Self {
            spare_git,
            ..Self::default()
        }
    }

    pub fn add(&mut self, path: &Path, before: Option<&'a Entry>, after: Option<&'a Entry>) {
        if before.zip(after).is_some_and(|(old, new)| old.is_same(new)) {
            return;
        }
        self.before.extend(before.map(|old| (path.into(), old)));
        self.after.extend(after.map(|new| (path.into(), new)));
        let names = [before, after].into_iter().flatten();
        let names = names.flat_map(|entry| entry.entries().iter().map(|entry| &entry.name));
        if hides_its_inside(before, after) {
            return;
        }
        let is_repository = self.is_spared_repository(path, before, after);
        for name in names.collect::<BTreeSet<_>>() {
            let [old, new] = [before, after].map(|entry| entry?.child(name));
            if !is_repository || ["config", "hooks", "info"].iter().any(|own| name == own) {
                self.add(&path.join(name), old, new);
                continue;
            }
            if git::is_restored(name, before, after) {
                self.add_losses(&path.join(name), old, new);
            }
            if ["HEAD", "refs", "packed-refs"]
                .iter()
                .any(|own| name == own)
            {
                let mut references = Self::default();
                references.add(&path.join(name), old, new);
                if !references.changes(&[]).is_empty() {
                    self.gaps.insert((path.into(), Gap::GitHistory));
                }
            }
        }
    }

    /// Inside a repository that goes on: only what was destroyed, which is safe to put back.
    fn add_losses(&mut self, path: &Path, before: Option<&'a Entry>, after: Option<&'a Entry>) {
        if git::is_stash(path) {
            return self.add(path, before, after);
        }
        let Some(old) = before.filter(|old| git::is_lasting(path, old)) else {
            return;
        };
        match after {
            Some(new) if old.is_same(new) => {}
            Some(new) if old.is_folder() && new.is_folder() => {
                let names = old.entries().iter().chain(new.entries());
                for name in names.map(|entry| &entry.name).collect::<BTreeSet<_>>() {
                    self.add_losses(&path.join(name), old.child(name), new.child(name));
                }
            }
            Some(_) if git::objects_folder(path).is_none() => {}
            _ => self.add(path, before, after),
        }
    }

    fn is_spared_repository(
        &self,
        path: &Path,
        before: Option<&Entry>,
        after: Option<&Entry>,
    ) -> bool {
        self.spare_git
            && path.ends_with(".git")
            && before.is_some_and(git::is_repository)
            && after.is_some_and(git::is_repository)
    }

    /// Once a move has paired the two sides, what `add` passes over in a pair is passed over here.
    fn pair_up(&mut self, path: &Path) {
        let [old, new] = [&self.before, &self.after].map(|side| side.get(path).copied());
        if hides_its_inside(old, new) || self.is_spared_repository(path, old, new) {
            take_under(&mut self.before, path);
            take_under(&mut self.after, path);
            self.add(path, old, new);
        }
    }

    /// Passes over the files that were written after `time`.
    pub fn ignore_after(&mut self, time: i64) {
        self.after.retain(|path, new| {
            let late = !new.is_folder() && new.stamp.changed > time;
            if late {
                let old = self.before.remove(path).and_then(Node::of);
                if !same(old.as_ref(), Node::of(new).as_ref()) {
                    self.gaps.insert((path.clone(), Gap::AfterCrash));
                }
            }
            !late
        });
    }

    /// `others` were made, undone or redone by other calls meanwhile, and are not recorded twice.
    pub fn changes(&mut self, others: &[Recorded]) -> Vec<Change> {
        let mut left_by_others = HashMap::new();
        for other in others {
            let mut change = other.change.clone();
            if other.undone {
                change.reverse();
            }
            match change {
                Change::Set { path, after, .. } => drop(left_by_others.insert(path, after)),
                Change::Move { from, to, .. } => {
                    self.carry(&from, &to);
                    let moved = left_by_others.extract_if(|path, _| path.starts_with(&from));
                    let moved: Vec<(PathBuf, _)> = moved.collect();
                    let moved = moved.into_iter();
                    left_by_others.extend(
                        moved.filter_map(|(path, node)| Some((carried(&path, &from, &to)?, node))),
                    );
                }
            }
        }
        let mut changes = self.moves_and_new_folders(&left_by_others);
        let gone = self.before.keys().rev();
        let gone = gone.filter(|path| !self.after.contains_key(*path));
        for path in gone.chain(self.after.keys()) {
            let (old, new) = (self.before.get(path), self.after.get(path));
            let after = new.and_then(|new| Node::of(new));
            let before = (left_by_others.get(path).cloned())
                .unwrap_or_else(|| old.and_then(|old| Node::of(old)));
            let gap = gap(old.copied(), new.copied());
            self.gaps.extend(gap.map(|gap| (path.clone(), gap)));
            // An empty folder in the place of a regenerable one would restore nothing.
            let hollow = gap == Some(Gap::Regenerable) && (old.is_none() || new.is_none());
            if !hollow && !same(before.as_ref(), after.as_ref()) {
                changes.push(Change::Set {
                    path: path.clone(),
                    before,
                    after,
                });
            }
        }
        changes
    }

    /// Applies these to `before` as it goes, so that what remains is a plain difference.
    fn moves_and_new_folders(&mut self, others: &HashMap<PathBuf, Option<Node>>) -> Vec<Change> {
        let mut sources: HashMap<u64, PathBuf> = (self.before.iter())
            .filter(|(path, _)| !self.after.contains_key(*path))
            .map(|(path, old)| (old.stamp.inode, path.clone()))
            .collect();
        let mut changes = Vec::new();
        for (path, new) in self.after.clone() {
            let parent = path.parent().unwrap_or(&path);
            let has_a_folder = match self.before.get(parent) {
                Some(folder) => folder.is_folder(),
                None => !self.after.contains_key(parent) || others.contains_key(parent),
            };
            let is_new = self.after.contains_key(&path) && !self.before.contains_key(&path);
            if !is_new || others.contains_key(&path) || !has_a_folder {
                continue;
            }
            let source = sources.get(&new.stamp.inode).filter(|from| {
                !self.after.contains_key(*from)
                    && (self.before.get(*from)).is_some_and(|old| was_moved(old, new))
            });
            if let Some(from) = source.cloned() {
                for (path, old) in self.carry(&from, &path) {
                    self.pair_up(&path);
                    sources.insert(old.stamp.inode, path);
                }
                changes.push(Change::Move {
                    from,
                    to: path,
                    is_folder: new.is_folder(),
                });
            } else if matches!(new.kind, Kind::Folder { .. }) {
                self.before.insert(path.clone(), new);
                changes.push(Change::Set {
                    path,
                    before: None,
                    after: Node::of(new),
                });
            }
        }
        changes
    }

    fn carry(&mut self, from: &Path, to: &Path) -> Vec<(PathBuf, &'a Entry)> {
        let moved = take_under(&mut self.before, from).into_iter();
        let moved: Vec<_> = moved
            .filter_map(|(path, old)| Some((carried(&path, from, to)?, old)))
            .collect();
        self.before.extend(moved.iter().cloned());
        moved
    }
}

/// Removes and returns `folder` and all that is inside it.
pub(crate) fn take_under<T>(map: &mut BTreeMap<PathBuf, T>, folder: &Path) -> Vec<(PathBuf, T)> {
    let paths = map.range(folder.to_owned()..).map(|(path, _)| path);
    let paths: Vec<PathBuf> =
        (paths.take_while(|path| path.starts_with(folder)).cloned()).collect();
    let taken = paths.iter().filter_map(|path| map.remove_entry(path));
    taken.collect()
}

/// Nothing is known of the inside of a closed folder, so nothing there can be said to differ.
fn hides_its_inside(old: Option<&Entry>, new: Option<&Entry>) -> bool {
    let is_closed = |entry: &Entry| matches!(entry.kind, Kind::Closed(_));
    old.zip(new).is_some_and(|(old, new)| {
        old.is_folder() && new.is_folder() && (is_closed(old) || is_closed(new))
    })
}

/// The two have the same inode, but a file system soon gives a freed inode to something new.
fn was_moved(old: &Entry, new: &Entry) -> bool {
    let untouched = old.stamp.modified == new.stamp.modified;
    let alike = Node::of(old).zip(Node::of(new));
    let shares_an_entry = || {
        old.entries().iter().any(|old| {
            new.child(&old.name).is_some_and(|new| {
                (old.stamp.inode, old.stamp.modified) == (new.stamp.inode, new.stamp.modified)
            })
        })
    };
    alike.is_some_and(|(old, new)| old.holds_the_same(&new)) && (untouched || shares_an_entry())
}

fn gap(old: Option<&Entry>, new: Option<&Entry>) -> Option<Gap> {
    let touched = old.zip(new).is_none_or(|(old, new)| {
        (old.stamp.size, old.stamp.modified) != (new.stamp.size, new.stamp.modified)
    });
    match (old.map(|old| &old.kind), new.map(|new| &new.kind)) {
        (Some(Kind::Folder { .. }), Some(Kind::Closed(closed))) => Some((*closed).into()),
        _ if !touched => None,
        (Some(Kind::Closed(closed)), _) | (_, Some(Kind::Closed(closed))) => Some((*closed).into()),
        (Some(Kind::File(None)), _) | (_, Some(Kind::File(None))) => Some(Gap::NotKept),
        (Some(Kind::Special), None) | (None, Some(Kind::Special)) => Some(Gap::Special),
        _ => None,
    }
}
