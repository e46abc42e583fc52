//! The net effect of a run of changes: one item for each file, followed through its moves.

use std::{
    collections::{BTreeMap, HashSet},
    path::{Path, PathBuf},
};

use deskhand_protocol::{ChangeKind, FileChange};

use crate::{
    change::{Change, Node, carried, git_folder, same, spelled},
    compare::take_under,
    git::objects_folder,
};

pub(crate) struct Item {
    /// Where it is in the end, or was when it was deleted.
    pub path: PathBuf,
    /// Where it was, if it was itself moved and not merely carried along in a folder.
    pub from: Option<PathBuf>,
    /// Before and after. Absent if it was only moved.
    pub nodes: Option<(Option<Node>, Option<Node>)>,
    pub is_folder: bool,
    /// The positions of its changes.
    pub changes: Vec<usize>,
}

/// Sorted by path. Includes those whose changes cancel out.
pub(crate) fn items<'a>(changes: impl Iterator<Item = &'a Change>) -> Vec<Item> {
    let mut items = Vec::new();
    let mut by_path: BTreeMap<PathBuf, Item> = BTreeMap::new();
    for (position, change) in changes.enumerate() {
        let mut source = None;
        if let Change::Move { from, to, .. } = change {
            // Where it was before any folder above it moved.
            let earlier = |above: &Path| carried(from, above, by_path.get(above)?.from.as_ref()?);
            source = from.ancestors().skip(1).find_map(earlier);
            for (path, mut item) in take_under(&mut by_path, from) {
                item.path = carried(&path, from, to).unwrap_or(path);
                items.extend(by_path.insert(item.path.clone(), item));
            }
        }
        let path = change.path();
        // What was deleted there earlier is another file than the one that now arrives.
        if matches!(change, Change::Move { .. }) && by_path.get(path).is_some_and(Item::is_gone) {
            items.extend(by_path.remove(path));
        }
        let item = by_path.entry(path.into()).or_insert_with(|| Item {
            path: path.into(),
            from: None,
            nodes: None,
            is_folder: false,
            changes: Vec::new(),
        });
        item.changes.push(position);
        match change {
            Change::Set { before, after, .. } => {
                let first = item.nodes.take().map_or(before.clone(), |nodes| nodes.0);
                item.is_folder = (after.as_ref().or(before.as_ref())).is_some_and(Node::is_folder);
                item.nodes = Some((first, after.clone()));
            }
            Change::Move {
                from, is_folder, ..
            } => {
                item.from
                    .get_or_insert(source.unwrap_or_else(|| from.clone()));
                item.is_folder = *is_folder;
            }
        }
    }
    items.extend(by_path.into_values());
    for item in items.iter_mut().filter(|item| item.is_gone()) {
        item.path = item.from.take().unwrap_or(item.path.clone());
    }
    items.sort_by(|a, b| a.path.cmp(&b.path));
    items
}

impl Item {
    fn is_gone(&self) -> bool {
        matches!(self.nodes, Some((_, None)))
    }

    /// `None` if its changes cancel out.
    pub fn kind(&self) -> Option<ChangeKind> {
        let from = self.from.as_ref().filter(|from| **from != self.path);
        match (&self.nodes, from) {
            (Some((None, None)), _) => None,
            (Some((None, Some(_))), _) => Some(ChangeKind::Created),
            (Some((Some(_), None)), _) => Some(ChangeKind::Deleted),
            (_, Some(from)) => Some(ChangeKind::Moved {
                from: spelled(from),
            }),
            (Some((Some(old), Some(new))), _) if !old.holds_the_same(new) => {
                Some(ChangeKind::Modified)
            }
            (Some((old, new)), _) if !same(old.as_ref(), new.as_ref()) => {
                Some(ChangeKind::ModeChanged)
            }
            _ => None,
        }
    }
}

/// The items worth showing, given each with whether it is undone. A whole repository is one line,
/// and so are its objects.
pub(crate) fn listed(items: impl Iterator<Item = (Item, bool)>) -> Vec<(Item, FileChange)> {
    let mut repositories: HashSet<PathBuf> = HashSet::new();
    let mut shown = Vec::new();
    for (mut item, undone) in items {
        let git: Option<&Path> = git_folder(&item.path);
        let (Some(change), false) = (
            item.kind(),
            git.is_some_and(|git| repositories.contains(git)),
        ) else {
            continue;
        };
        if git == Some(&item.path) && matches!(change, ChangeKind::Created | ChangeKind::Deleted) {
            repositories.insert(item.path.clone());
        }
        let (path, change, is_folder) = match objects_folder(&item.path) {
            None => (spelled(&item.path), change, item.is_folder),
            Some(objects) if repositories.insert(objects.into()) => {
                item.nodes = None;
                (spelled(objects), ChangeKind::Modified, true)
            }
            Some(_) => continue,
        };
        let file = FileChange {
            path,
            change,
            is_folder,
            lines: None,
            undone,
            may_be_yours: false,
        };
        shown.push((item, file));
    }
    shown
}
