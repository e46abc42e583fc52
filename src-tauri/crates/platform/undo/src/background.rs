//! Commands that outlast their turn. The user works on meanwhile, and a snapshot cannot tell who
//! changed a file, so those changes are undone only when they are named.

use std::path::Path;

use rusqlite::params;

use crate::{
    Undo,
    coverage::{Scope, Trees},
    error::Result,
    store::Db,
    tree::now,
};

pub(crate) const NOTE: &str = "You may have changed some of these files yourself while a command ran, so each of those is undone only by itself.";
pub(crate) const REASON: &str =
    "You may have changed it yourself while a command ran. If not, undo this file by itself.";

impl Undo {
    /// Call it when the chat's turn has ended.
    pub fn end_turn(&self, chat: &str) -> Result<()> {
        const RUNNING: &str =
            "outlasted_at IS NULL AND turn IN (SELECT id FROM turns WHERE chat = ?1)";
        let query = format!("SELECT 1 FROM pending WHERE {RUNNING}");
        let has_any = |db: &Db| Ok(db.prepare_cached(&query)?.exists([chat])?);
        if !self.store.exists() || !self.store.read(has_any)? {
            return Ok(());
        }
        let ended = now();
        self.store.write(|db| {
            let update = format!("UPDATE pending SET outlasted_at = ?2 WHERE {RUNNING}");
            db.execute(&update, params![chat, ended])?;
            Ok(())
        })
    }
}

impl Scope {
    /// When the entry last changed or, if it is gone, the folder that held it.
    pub(crate) fn changed_at(&self, trees: &Trees, path: &Path) -> Option<i64> {
        let mut roots = self.roots.iter().zip(trees);
        let (inside, tree) =
            roots.find_map(|(root, tree)| Some((path.strip_prefix(&root.0).ok()?, tree)))?;
        let mut entry = tree.as_ref()?;
        for name in inside {
            match entry.child(name) {
                Some(child) => entry = child,
                None => break,
            }
        }
        Some(entry.stamp.changed)
    }
}
