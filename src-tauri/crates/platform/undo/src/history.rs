//! Reading the history: what each turn changed, and how.

use std::{collections::HashMap, path::Path, sync::Mutex};

use deskhand_fs::TextDiff;
use deskhand_protocol::{FileChange, LineCounts, TurnChanges};
use deskhand_tool::{lock, size};
use rusqlite::params;

use crate::{
    Undo, UndoError,
    change::{Node, Recorded, spelled},
    content::Hash,
    error::Result,
    net::{self, Item},
    store::{Db, key},
};

pub(crate) const LARGEST_DIFFED: u64 = 2 << 20;
/// In a turn that unpacks an archive, nobody reads the line counts of the rest.
const FILES_COUNTED: usize = 1000;

pub(crate) type LineCountCache = Mutex<HashMap<[Option<Hash>; 2], Option<LineCounts>>>;

impl Undo {
    /// The turns that changed something, oldest first.
    pub fn changes(&self, chat: &str) -> Result<Vec<TurnChanges>> {
        self.consult(|db| {
            let mut turns = Vec::new();
            for (id, turn) in db.turns(chat, 0, u32::MAX)? {
                let changes = db.changes_where("turn = ?", [id])?;
                let items = items_of(&changes).into_iter().map(|item| {
                    let undone = item.changes.iter().all(|at| changes[*at].undone);
                    (item, undone)
                });
                let mut files = net::listed(items);
                for (item, file) in files.iter_mut().take(FILES_COUNTED) {
                    file.lines = self.line_counts(db, item);
                }
                let files = files.into_iter().map(|(item, file)| FileChange {
                    may_be_yours: item.changes.iter().any(|at| changes[*at].unwatched),
                    ..file
                });
                let files: Vec<_> = files.collect();
                let query = "SELECT words FROM left_out WHERE turn = ? ORDER BY rowid";
                let left_out: Vec<String> = db.column(query, [id])?;
                if !files.is_empty() || !left_out.is_empty() {
                    turns.push(TurnChanges {
                        turn,
                        files,
                        left_out,
                    });
                }
            }
            Ok(turns)
        })
    }

    /// A unified diff of the turn's net change to one file, or a sentence if there can be none.
    pub fn diff(&self, chat: &str, turn: u32, path: &str) -> Result<String> {
        let found = self.consult(|db| {
            let Some((id, _)) = db.turns(chat, turn, turn)?.pop() else {
                return Ok(None);
            };
            let items = items_of(&db.changes_where("turn = ?", [id])?);
            let items = items.iter().filter(|item| item.kind().is_some());
            let items = items.filter(|item| spelled(&item.path) == path);
            let parts = items.map(|item| describe(db, item));
            parts.reduce(|all, part| Ok(all? + &part?)).transpose()
        })?;
        let path = path.to_owned();
        found.ok_or(UndoError::NoSuchChange { turn, path })
    }

    /// The chat and turn with the newest change made from `workspace` that is still to be undone.
    ///
    /// A change that undo has tried and kept does not count, or it would bar the way to older ones.
    pub fn latest(&self, workspace: &Path) -> Result<Option<(String, u32)>> {
        self.consult(|db| {
            let query = "SELECT 1 FROM pending JOIN turns ON turns.id = pending.turn
                 WHERE workspace = ?1 AND NOT EXISTS (
                     SELECT 1 FROM changes JOIN turns ON turns.id = changes.turn
                     WHERE workspace = ?1 AND state = 'done' AND changes.at > pending.at)";
            match db.prepare(query)?.exists([key(workspace)])? {
                true => Err(UndoError::StillRunning),
                false => Ok(()),
            }
        })?;
        self.newest(workspace, "state = 'done'", "changes.id", None)
    }

    /// Likewise for one file or folder, be its change one that undo has tried and kept.
    pub fn latest_of(&self, workspace: &Path, path: &Path) -> Result<Option<(String, u32)>> {
        self.newest(workspace, "state != 'undone'", "changes.id", Some(path))
    }

    /// The chat and turn in `workspace` that was undone last.
    pub fn latest_undone(&self, workspace: &Path) -> Result<Option<(String, u32)>> {
        self.newest(workspace, "state = 'undone'", "changes.at", None)
    }

    pub fn latest_undone_of(&self, workspace: &Path, path: &Path) -> Result<Option<(String, u32)>> {
        self.newest(workspace, "state = 'undone'", "changes.at", Some(path))
    }

    fn newest(
        &self,
        workspace: &Path,
        state: &str,
        by: &str,
        within: Option<&Path>,
    ) -> Result<Option<(String, u32)>> {
        self.consult(|db| {
            let mut query = db.prepare(&format!(
                "SELECT turns.id, chat, turns.turn FROM turns JOIN changes ON changes.turn = turns.id
                 WHERE workspace = ? AND {state} GROUP BY turns.id ORDER BY max({by}) DESC"
            ))?;
            let mut rows = query.query([key(workspace)])?;
            while let Some(row) = rows.next()? {
                let id: i64 = row.get(0)?;
                let changes = db.changes_where(&format!("turn = ? AND {state}"), [id])?;
                let counts = |item: &Item| {
                    item.kind().is_some() && within.is_none_or(|path| item.path.starts_with(path))
                };
                if items_of(&changes).iter().any(counts) {
                    return Ok(Some((row.get(1)?, row.get(2)?)));
                }
            }
            Ok(None)
        })
    }

    fn consult<T: Default>(&self, work: impl FnOnce(&Db) -> Result<T>) -> Result<T> {
        if !self.store.exists() {
            return Ok(T::default());
        }
        self.recover_if_needed()?;
        self.store.read(work)
    }

    fn line_counts(&self, db: &Db, item: &Item) -> Option<LineCounts> {
        let (old, new) = item.nodes.as_ref()?;
        let sides = [old, new].map(|node| node.as_ref().map(Node::content));
        if sides.contains(&Some(None)) {
            return None;
        }
        let key = sides.map(Option::flatten);
        if let Some(known) = lock(&self.line_counts).get(&key) {
            return *known;
        }
        let counts = text_diff(db, item).ok()?.map(|diff| diff.lines);
        lock(&self.line_counts).insert(key, counts);
        counts
    }
}

impl Db<'_> {
    /// The row and the number of each of the chat's turns in this range, in order.
    pub fn turns(&self, chat: &str, first: u32, last: u32) -> Result<Vec<(i64, u32)>> {
        let mut query = self.prepare_cached(
            "SELECT id, turn FROM turns WHERE chat = ? AND turn BETWEEN ? AND ? ORDER BY turn",
        )?;
        let turns = query.query_map(params![chat, first, last], |row| row.try_into())?;
        Ok(turns.collect::<Result<_, _>>()?)
    }
}

pub(crate) fn items_of(changes: &[Recorded]) -> Vec<Item> {
    net::items(changes.iter().map(|recorded| &recorded.change))
}

fn describe(db: &Db, item: &Item) -> Result<String> {
    let mut words = String::new();
    if let Some(from) = &item.from {
        words += &format!("Moved from {}\n", spelled(from));
    }
    let Some((old, new)) = &item.nodes else {
        return Ok(words);
    };
    let modes = [old, new].map(|node| node.as_ref().and_then(Node::mode));
    if let [Some(old), Some(new)] = modes
        && old != new
    {
        words += &format!("Mode changed from {old:o} to {new:o}\n");
    }
    if (old.as_ref().zip(new.as_ref())).is_some_and(|(old, new)| old.holds_the_same(new)) {
        return Ok(words);
    }
    Ok(match text_diff(db, item)? {
        Some(diff) if !diff.unified.is_empty() => words + &diff.unified,
        _ => format!("{words}Before: {}\nAfter: {}\n", what(old), what(new)),
    })
}

fn what(node: &Option<Node>) -> String {
    match node {
        None => "nothing".into(),
        Some(Node::Folder { .. }) => "a folder".into(),
        Some(Node::Link(target)) => format!("a link to {}", spelled(target.as_ref())),
        Some(Node::File { size: bytes, .. }) => format!("a file of {}", size(*bytes)),
    }
}

/// `None` unless each side is absent or a text of moderate size.
fn text_diff(db: &Db, item: &Item) -> Result<Option<TextDiff>> {
    let Some((old, new)) = &item.nodes else {
        return Ok(None);
    };
    let mut texts = [None, None];
    for (text, node) in texts.iter_mut().zip([old, new]) {
        *text = match node {
            None => continue,
            Some(Node::File {
                size: ..=LARGEST_DIFFED,
                content: Some(hash),
                ..
            }) if db.size_of(hash)?.is_some() => deskhand_fs::text::decoded(&db.read(hash)?),
            Some(_) => None,
        };
        if text.is_none() {
            return Ok(None);
        }
    }
    let old_name = spelled(item.from.as_ref().unwrap_or(&item.path));
    let new_name = spelled(&item.path);
    let [old, new] = texts.each_ref().map(Option::as_deref);
    Ok(Some(TextDiff::new(
        Some(old_name.as_str()).zip(old),
        Some(new_name.as_str()).zip(new),
    )))
}
