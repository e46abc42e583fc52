//! The attachments of a message that is not yet sent.

use std::fs;

use deskhand_protocol::{Attachment, Staged};
use rusqlite::params;

use crate::{Store, StoreError, column, json_at, rows, to_json};

impl Store {
    pub fn staged(&self, chat: &str) -> Result<Vec<Staged>, StoreError> {
        let sql = "SELECT id, attachment FROM staged WHERE chat = ? ORDER BY id";
        self.with(|db| {
            rows(db, sql, [chat], |row| {
                Ok(Staged {
                    id: row.get("id")?,
                    attachment: json_at(row, "attachment")?,
                })
            })
        })
    }

    pub fn stage(&self, chat: &str, attachment: &Attachment) -> Result<(), StoreError> {
        let sql = "INSERT INTO staged (chat, attachment) VALUES (?, ?)";
        self.with(|db| Ok(db.execute(sql, [chat, &to_json(attachment)?]).map(drop)?))
    }

    /// Its pictures and its long text go too, unless the chat has another use for them.
    pub fn unstage(&self, chat: &str, id: i64) -> Result<(), StoreError> {
        let remove = "DELETE FROM staged WHERE chat = ? AND id = ? RETURNING attachment";
        let used = "SELECT 1 FROM staged WHERE chat = ?1 AND instr(attachment, ?2)
            UNION ALL SELECT 1 FROM events WHERE chat = ?1 AND instr(event, ?2)";
        self.with(|db| {
            let removed: Vec<String> = column(db, remove, params![chat, id])?;
            for blob in crate::blobs::named_in(&removed.concat(), chat) {
                if !db.prepare_cached(used)?.exists([chat, blob])? {
                    self.blob_file(blob).map(fs::remove_file);
                }
            }
            Ok(())
        })
    }
}
