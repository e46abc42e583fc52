//! Putting moves in an order in which they can be replayed.
//!
//! Nothing was saved of what a command only moved, so it must be recorded as a move however it got
//! there: over another file, into a new folder, or in a circle with others.

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
};

use super::{
    ending::Side,
    log::{Id, Key},
};
use crate::{
    change::{Change, Node},
    close::Difference,
    compare::Comparison,
    tree::{Entry, Kind},
};

/// Makes the moves on `before`, with what must be made or removed for them. What then differs from
/// `after` is a plain difference.
pub(super) fn make(
    before: &mut Side,
    after: &Side,
    tops: &[(Id, &Path)],
    can_move: &dyn Fn(Id) -> bool,
) -> Difference {
    let mut departed: HashMap<Id, Vec<Key>> = HashMap::new();
    for (key, id) in in_order(before, tops) {
        if after.at(&key) != Some(id) && can_move(id) {
            departed.entry(id).or_default().push(key);
        }
    }
    let (mut moves, mut destinations) = (Vec::new(), HashMap::new());
    for (to, id) in in_order(after, tops) {
        destinations.insert(id, to.clone());
        if before.at(&to) != Some(id)
            && let Some(at) = departed.get_mut(&id).and_then(Vec::pop)
        {
            moves.push(Move { id, at, to });
        }
    }
    // The command would have saved a file before it destroyed it, so another program has.
    for (id, keys) in departed {
        let is_file = |entry: &Entry| matches!(entry.kind, Kind::File(_));
        for (folder, name) in keys
            .iter()
            .filter(|_| before.entries.get(&id).is_some_and(is_file))
        {
            before
                .layout
                .get_mut(folder)
                .map(|names| names.remove(name));
        }
    }
    let mut mover = Mover {
        places: in_order(before, tops)
            .into_iter()
            .map(|(key, id)| (id, key))
            .collect(),
        waiting: (moves.iter().enumerate())
            .map(|(number, it)| (it.at.clone(), number))
            .collect(),
        now: before,
        after,
        tops,
        destinations,
        moves,
        made: Difference::default(),
    };
    for number in 0..mover.moves.len() {
        let Move { at, to, .. } = mover.moves[number].clone();
        if at != to {
            mover.make_folder(to.0);
            mover.clear(&to);
            mover.shift(number, mover.moves[number].to.clone());
        }
    }
    mover.made
}

/// Each folder before what is in it.
fn in_order(side: &Side, tops: &[(Id, &Path)]) -> Vec<(Key, Id)> {
    let (mut all, mut next) = (Vec::<(Key, Id)>::new(), 0);
    let mut seen = std::collections::HashSet::new();
    let names = |folder: Id| {
        side.inside(folder)
            .map(move |(name, id)| ((folder, name.clone()), id))
    };
    all.extend(tops.iter().flat_map(|(top, _)| names(*top)));
    while let Some(&(_, id)) = all.get(next) {
        if seen.insert(id) {
            all.extend(names(id));
        }
        next += 1;
    }
    all
}

#[derive(Clone)]
struct Move {
    id: Id,
    at: Key,
    to: Key,
}

struct Mover<'a> {
    now: &'a mut Side,
    after: &'a Side,
    tops: &'a [(Id, &'a Path)],
    /// Where each entry is now, and will be in the end.
    places: HashMap<Id, Key>,
    destinations: HashMap<Id, Key>,
    moves: Vec<Move>,
    /// The moves that are still to be made, by where their entry is.
    waiting: HashMap<Key, usize>,
    made: Difference,
}

impl Mover<'_> {
    /// The name itself, then that of each folder above it.
    fn way_up<'k>(&'k self, key: &'k Key) -> impl Iterator<Item = &'k Key> {
        std::iter::successors(Some(key), |(folder, _)| self.places.get(folder))
    }

    fn path(&self, key: &Key) -> PathBuf {
        let way: Vec<&Key> = self.way_up(key).collect();
        let top = (self.tops.iter()).find(|(top, _)| way.last().is_some_and(|key| key.0 == *top));
        let names = way.iter().rev().map(|(_, name)| name.as_os_str());
        top.into_iter()
            .flat_map(|(_, path)| path.iter())
            .chain(names)
            .collect()
    }

    fn has_folder(&self, folder: Id) -> bool {
        self.places.contains_key(&folder) || folder.is_above_a_root()
    }

    fn put(&mut self, key: &Key, id: Id) {
        (self.now.layout.entry(key.0).or_default()).insert(key.1.clone(), id);
        self.places.insert(id, key.clone());
    }

    fn take(&mut self, (folder, name): &Key) {
        (self.now.layout.get_mut(folder)).map(|names| names.remove(name));
    }

    fn make_folder(&mut self, id: Id) {
        let new = self.destinations.get(&id).zip(self.after.entries.get(&id));
        let Some((key, entry)) = new.filter(|_| !self.has_folder(id)) else {
            return;
        };
        let key = key.clone();
        self.make_folder(key.0);
        self.clear(&key);
        self.put(&key, id);
        self.now.entries.insert(id, entry.clone());
        self.made.changes.push(Change::Set {
            path: self.path(&key),
            before: None,
            after: Node::of(entry),
        });
    }

    /// Frees a name: what is still to move leaves, and the rest is deleted.
    fn clear(&mut self, key: &Key) {
        let mut ahead = vec![key.clone()];
        while let Some(inner) = ahead.pop() {
            match (self.waiting.get(&inner), self.now.at(&inner)) {
                (Some(number), _) => self.send_on(*number, key.0),
                (None, Some(id)) => {
                    ahead.extend(self.now.inside(id).map(|(name, _)| (id, name.clone())))
                }
                (None, None) => {}
            }
        }
        if let Some(gone) = self.now.at(key).and_then(|id| self.now.tree(&key.1, id, 0)) {
            let mut comparison = Comparison::new(true);
            comparison.add(&self.path(key), Some(&gone), None);
            self.made.changes.extend(comparison.changes(&[]));
            self.made.gaps.extend(comparison.gaps);
            self.take(key);
        }
    }

    /// Makes a move early, after those that are in its way, as when files were renumbered. One that
    /// cannot be made yet waits in `folder` under another name.
    fn send_on(&mut self, first: usize, folder: Id) {
        let next = |number: &usize| {
            let next = self.waiting.get(&self.moves[*number].to).copied();
            next.filter(|next| *next != first)
        };
        let chain: Vec<usize> = std::iter::successors(Some(first), next).collect();
        for number in chain.into_iter().rev() {
            let Move { at, to, .. } = self.moves[number].clone();
            let is_a_leaf = |id: Id| !self.now.entries.get(&id).is_some_and(Entry::is_folder);
            if !self.waiting.contains_key(&to) && self.now.at(&to).is_some_and(is_a_leaf) {
                self.clear(&to);
            }
            let is_free = self.has_folder(to.0) && self.now.at(&to).is_none();
            if is_free && !self.way_up(&to).any(|above| *above == at) {
                self.shift(number, to);
            } else {
                let mut aside = at.1;
                aside.push(format!(" (set aside {number})"));
                self.shift(number, (folder, aside));
            }
        }
    }

    fn shift(&mut self, number: usize, to: Key) {
        let Move { id, at, .. } = self.moves[number].clone();
        if at == to {
            return;
        }
        self.made.changes.push(Change::Move {
            from: self.path(&at),
            to: self.path(&to),
            is_folder: self.now.entries.get(&id).is_some_and(Entry::is_folder),
        });
        self.take(&at);
        self.waiting.remove(&at);
        self.put(&to, id);
        if to != self.moves[number].to {
            self.waiting.insert(to.clone(), number);
        }
        self.moves[number].at = to;
    }
}
