//! Taking a secret out of what a chat has stored already: the one exception to "append only".

use std::{collections::BTreeSet, fs, io::Write, path::Path, time::Duration};

use deskhand_protocol::Event;
use deskhand_redact::{Context, MARK_START, Redactor, ids_in};
use rusqlite::{Connection, OpenFlags, params};
use tempfile::NamedTempFile;

use crate::{Fault, Store, StoreError, column, rows, search, to_json};

impl Store {
    /// From the events of all its versions, its title, the search index, its blobs and the
    /// memories. Says whether the database had it.
    pub fn redact_chat(&self, chat: &str, secrets: &Redactor) -> Result<bool, StoreError> {
        self.transact(|db| redact(db, &self.blob_folder(), chat, secrets))
    }

    /// Empties SQLite's log, which still holds the pages as they were. It cannot while another
    /// process is reading, and says whether it did.
    pub fn drop_old_pages(&self) -> Result<bool, StoreError> {
        self.with(|db| drop_old_pages(db))
    }

    /// The ids of the secrets that were taken out of a chat.
    pub fn secrets_of(&self, chat: &str) -> Result<Vec<String>, StoreError> {
        let sql = "SELECT event FROM events WHERE chat = ? AND instr(event, ?)";
        let marked: Vec<String> = self.with(|db| column(db, sql, [chat, MARK_START]))?;
        let ids: BTreeSet<&str> = marked.iter().flat_map(|event| ids_in(event)).collect();
        Ok(ids.into_iter().map(String::from).collect())
    }
}

/// Each chat with the id of each of its secrets. It only reads, so an older store is not migrated.
pub fn secrets_in(folder: &Path) -> Result<BTreeSet<(String, String)>, StoreError> {
    let read = || -> Result<Vec<(String, String)>, Fault> {
        let file = folder.join(crate::FILE);
        let db = Connection::open_with_flags(file, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
        db.busy_timeout(Duration::from_secs(1))?;
        let sql = "SELECT chat, event FROM events WHERE instr(event, ?)";
        rows(&db, sql, [MARK_START], |row| Ok(row.try_into()?))
    };
    let marked = read().map_err(|fault| fault.at(folder))?;
    let ids = marked
        .iter()
        .flat_map(|(chat, event)| ids_in(event).map(|id| (chat.clone(), id.into())));
    Ok(ids.collect())
}

pub(crate) fn redact(
    db: &Connection,
    blobs: &Path,
    chat: &str,
    secrets: &Redactor,
) -> Result<bool, Fault> {
    in_blobs(&blobs.join(chat), secrets)?;
    let in_chat = in_events(db, chat, secrets)? | in_title(db, chat, secrets)?;
    Ok(in_facts(db, secrets)? || in_chat)
}

pub(crate) fn drop_old_pages(db: &Connection) -> Result<bool, Fault> {
    let is_busy: bool = db.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get(0))?;
    Ok(!is_busy)
}

fn in_events(db: &Connection, chat: &str, secrets: &Redactor) -> Result<bool, Fault> {
    let sql = "SELECT id, turn, parent IS NULL, event FROM events WHERE chat = ?";
    let changed = rows(db, sql, [chat], |row| {
        let (id, turn, is_searched, json): (i64, u32, bool, String) = row.try_into()?;
        // A damaged event reports itself when it is read.
        let Ok(before) = serde_json::from_str::<Event>(&json) else {
            return Ok(None);
        };
        // Restored first, as a new secret may hold an earlier one.
        let mut event = before.clone();
        secrets.restore_event(&mut event);
        secrets.redact_event(&mut event);
        Ok((event != before).then_some((id, turn, is_searched, event)))
    })?;
    // An update is refused by a trigger, so that nothing else can change an event by mistake.
    let replace = "REPLACE INTO events (id, chat, seq, turn, at, parent, type, call, event)
        SELECT id, chat, seq, turn, at, parent, type, call, ? FROM events WHERE id = ?";
    for (id, turn, is_searched, event) in changed.iter().flatten() {
        db.prepare_cached(replace)?
            .execute(params![to_json(event)?, id])?;
        db.prepare_cached("DELETE FROM passages WHERE id = ?")?
            .execute([id])?;
        if *is_searched {
            search::add_event(db, *id, chat, *turn, event)?;
        }
    }
    Ok(changed.iter().any(Option::is_some))
}

fn in_title(db: &Connection, chat: &str, secrets: &Redactor) -> Result<bool, Fault> {
    let sql = "SELECT title FROM chats WHERE id = ? AND is_conversation";
    let before: String = column(db, sql, [chat])?.pop().unwrap_or_default();
    let mut title = before.clone();
    secrets.restore(&mut title);
    secrets.redact(&mut title, Context::Message);
    if title == before {
        return Ok(false);
    }
    db.execute("UPDATE chats SET title = ? WHERE id = ?", [&title, chat])?;
    search::set_title(db, chat, &title)?;
    Ok(true)
}

/// They belong to every chat, so an ordinary word goes only where it is labelled.
fn in_facts(db: &Connection, secrets: &Redactor) -> Result<bool, Fault> {
    let all: Vec<(i64, String)> = rows(db, "SELECT id, text FROM facts", [], |row| {
        Ok(row.try_into()?)
    })?;
    let mut changed = false;
    for (id, text) in all {
        let redacted = secrets.redacted(&text, Context::Result);
        if redacted != text {
            db.execute(
                "UPDATE facts SET text = ? WHERE id = ?",
                params![redacted, id],
            )?;
            changed = true;
        }
    }
    Ok(changed)
}

/// Each keeps its name, by which the chat's results know it.
fn in_blobs(folder: &Path, secrets: &Redactor) -> Result<(), Fault> {
    for entry in fs::read_dir(folder).into_iter().flatten() {
        let file = entry?.path();
        // A picture is no text.
        let Ok(text) = fs::read_to_string(&file) else {
            continue;
        };
        let redacted = match file.extension().is_some_and(|it| it == "json") {
            true => secrets.redacted_document(&text),
            false => secrets.redacted(&text, Context::Result),
        };
        if redacted != text {
            let mut draft = NamedTempFile::new_in(folder)?;
            draft.write_all(redacted.as_bytes())?;
            draft.as_file().sync_data()?;
            draft.persist(file).map_err(|error| error.error)?;
        }
    }
    Ok(())
}
