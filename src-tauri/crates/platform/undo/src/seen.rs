//! What each chat last saw in a file. It is kept on the disk because a chat outlives a restart.

use std::{fs::File, path::Path};

use rusqlite::{OptionalExtension, params};

use crate::{Undo, error::Result, store::key};

impl Undo {
    /// Held from comparing a file to replacing it. No system makes those one step, so two chats
    /// could both find it unchanged, and the later would wipe out the earlier's edit.
    ///
    /// `None` where the history's folder cannot be used, which the dialog has said.
    pub fn rewrite_alone(&self) -> Option<File> {
        self.store.lock("rewriting").ok()
    }

    pub fn note_seen(&self, chat: &str, path: &Path, hash: blake3::Hash) -> Result<()> {
        if self.last_seen(chat, path)? == Some(hash) {
            return Ok(());
        }
        self.store.write(|db| {
            let row = params![chat, key(path), hash.as_bytes()];
            db.execute("INSERT OR REPLACE INTO seen VALUES (?, ?, ?)", row)?;
            Ok(())
        })
    }

    pub fn last_seen(&self, chat: &str, path: &Path) -> Result<Option<blake3::Hash>> {
        self.store.read(|db| {
            let query = "SELECT hash FROM seen WHERE chat = ? AND path = ?";
            let hash = db.query_row(query, params![chat, key(path)], |row| row.get(0));
            Ok(hash.optional()?.map(blake3::Hash::from_bytes))
        })
    }
}
