use std::{fs, io, path::Path, time::Duration};

use deskhand_protocol::{ChatInfo, ChatState, Preset};
use rusqlite::{Connection, Row, params};

use crate::{Fault, Store, StoreError, column, json_at, now, rows, search, to_json};

const LISTED: &str =
    "SELECT * FROM chats WHERE is_conversation = 1 AND title != '' AND trashed_at IS NULL";
const NEWEST_FIRST: &str = "ORDER BY updated_at DESC, rowid DESC";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ChatKind<'a> {
    Conversation,
    /// A conversation that the window hands out again until it has a message.
    Draft,
    /// Calls made with no model, by this caller. They show in the activity, not in the chat list.
    Calls(&'a str),
}

impl Store {
    pub fn create_chat(
        &self,
        kind: ChatKind<'_>,
        workspace: &Path,
    ) -> Result<ChatInfo, StoreError> {
        // Short enough to type, and without look-alike characters.
        const LETTERS: &[u8] = b"23456789abcdefghjkmnpqrstuvwxyz";
        let id: String = (0..10)
            .filter_map(|_| fastrand::choice(LETTERS))
            .map(|&letter| char::from(letter))
            .collect();
        let (is_conversation, title) = match kind {
            ChatKind::Conversation | ChatKind::Draft => (true, ""),
            ChatKind::Calls(caller) => (false, caller),
        };
        self.with(|db| {
            db.execute(
                "INSERT INTO chats (id, is_conversation, is_draft, title, workspace, preset, created_at, updated_at)
                 VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?7)",
                params![id, is_conversation, kind == ChatKind::Draft, title, workspace.to_string_lossy(), to_json(&Preset::default())?, now()],
            )?;
            Ok(())
        })?;
        self.chat(&id)
    }

    pub fn chat(&self, id: &str) -> Result<ChatInfo, StoreError> {
        self.with(|db| one(db, id))
    }

    /// The conversations that have begun, newest first.
    pub fn chats(&self) -> Result<Vec<ChatInfo>, StoreError> {
        let sql = format!("{LISTED} {NEWEST_FIRST}");
        self.with(|db| rows(db, &sql, [], info))
    }

    /// The pinned ones, and this many of the newest others.
    pub fn recent_chats(&self, limit: u32) -> Result<Vec<ChatInfo>, StoreError> {
        let pinned =
            "SELECT * FROM chats INDEXED BY chats_pinned WHERE pinned AND trashed_at IS NULL";
        let others = format!("{LISTED} AND NOT pinned {NEWEST_FIRST} LIMIT ?");
        self.with(|db| {
            Ok([
                rows(db, pinned, [], info)?,
                rows(db, &others, [limit], info)?,
            ]
            .concat())
        })
    }

    /// Whether the chat has begun, and so has taken the title.
    pub fn rename_chat(&self, chat: &str, title: &str) -> Result<bool, StoreError> {
        self.set_title(chat, title, true)
    }

    /// Unless the user has named the chat meanwhile.
    pub fn suggest_title(&self, chat: &str, title: &str) -> Result<bool, StoreError> {
        self.set_title(chat, title, false)
    }

    fn set_title(&self, chat: &str, title: &str, overrules: bool) -> Result<bool, StoreError> {
        let sql = "UPDATE chats SET title = ?, titled = 1
            WHERE id = ? AND is_conversation AND title != '' AND (? OR NOT titled)";
        self.transact(|db| {
            let taken = db.execute(sql, params![title, chat, overrules])? > 0;
            if taken {
                search::set_title(db, chat, title)?;
            }
            Ok(taken)
        })
    }

    /// Its title is still only the start of its first message.
    pub fn lacks_title(&self, chat: &str) -> Result<bool, StoreError> {
        let sql = "SELECT 1 FROM chats WHERE id = ? AND NOT titled";
        self.with(|db| Ok(db.prepare_cached(sql)?.exists([chat])?))
    }

    pub fn pin_chat(&self, chat: &str, pinned: bool) -> Result<(), StoreError> {
        let sql = "UPDATE chats SET pinned = ? WHERE id = ? AND is_conversation AND title != ''";
        self.execute(sql, params![pinned, chat])
    }

    /// A trashed chat is in no list and no search.
    pub fn set_trashed(&self, chat: &str, trashed: bool) -> Result<(), StoreError> {
        let sql = "UPDATE chats SET trashed_at = ? WHERE id = ?";
        self.execute(sql, params![trashed.then(now), chat])
    }

    pub fn trashed_chats(&self, older_than: Duration) -> Result<Vec<String>, StoreError> {
        let sql = "SELECT id FROM chats WHERE trashed_at <= ?";
        let before = now().saturating_sub_unsigned(older_than.as_millis() as u64);
        self.with(|db| column(db, sql, [before]))
    }

    /// A draft that was never begun.
    pub fn empty_chat(&self) -> Result<Option<ChatInfo>, StoreError> {
        let sql = "SELECT * FROM chats WHERE is_draft AND title = '' AND trashed_at IS NULL ORDER BY updated_at DESC LIMIT 1";
        self.with(|db| Ok(rows(db, sql, [], info)?.pop()))
    }

    /// The chats that no list shows, and so nobody can delete, once they are this old.
    pub fn unlisted_chats(&self, older_than: Duration) -> Result<Vec<String>, StoreError> {
        let sql = "SELECT id FROM chats WHERE is_conversation = 0 AND NOT in_turn AND updated_at < ?1
            UNION SELECT id FROM chats WHERE title = '' AND NOT is_draft AND NOT in_turn AND updated_at < ?1";
        let before = now().saturating_sub_unsigned(older_than.as_millis() as u64);
        self.with(|db| column(db, sql, [before]))
    }

    pub fn is_conversation(&self, chat: &str) -> Result<bool, StoreError> {
        let sql = "SELECT 1 FROM chats WHERE id = ? AND is_conversation";
        self.with(|db| Ok(db.prepare_cached(sql)?.exists([chat])?))
    }

    /// Lists calls that were made with no model as a chat, so that one can go on from them.
    pub fn make_conversation(&self, chat: &str) -> Result<(), StoreError> {
        self.execute("UPDATE chats SET is_conversation = 1 WHERE id = ?", [chat])
    }

    pub fn set_preset(&self, chat: &str, preset: Preset) -> Result<(), StoreError> {
        let sql = "UPDATE chats SET preset = ? WHERE id = ?";
        self.with(|db| Ok(db.execute(sql, [&to_json(&preset)?, chat]).map(drop)?))
    }

    pub fn set_agent(&self, chat: &str, agent: &str) -> Result<(), StoreError> {
        self.execute("UPDATE chats SET agent = ? WHERE id = ?", [agent, chat])
    }

    pub fn rename_agent(&self, old: &str, new: &str) -> Result<(), StoreError> {
        self.execute("UPDATE chats SET agent = ? WHERE agent = ?", [new, old])
    }

    /// Trust was given to one folder, so it does not move to another.
    pub fn set_workspace(&self, chat: &str, workspace: &Path) -> Result<(), StoreError> {
        self.with(|db| {
            db.execute(
                "UPDATE chats SET workspace = ?1, preset = iif(preset = ?2, ?3, preset) WHERE id = ?4 AND workspace != ?1",
                params![workspace.to_string_lossy(), to_json(&Preset::TrustWorkspace)?, to_json(&Preset::Ask)?, chat],
            )?;
            Ok(())
        })
    }

    /// With its events, its rules and its blobs.
    pub fn delete_chat(&self, chat: &str) -> Result<(), StoreError> {
        self.with(|db| {
            if db.execute("DELETE FROM chats WHERE id = ?", [chat])? == 0 {
                return Err(Fault::NoChat(chat.into()));
            }
            match fs::remove_dir_all(self.blob_folder().join(chat)) {
                Err(error) if error.kind() != io::ErrorKind::NotFound => Err(error.into()),
                _ => Ok(()),
            }
        })
    }
}

pub(crate) fn one(db: &Connection, id: &str) -> Result<ChatInfo, Fault> {
    let found = rows(db, "SELECT * FROM chats WHERE id = ?", [id], info)?.pop();
    found.ok_or_else(|| Fault::NoChat(id.into()))
}

/// The store cannot know who runs a turn. Whoever does puts in the real state.
fn info(row: &Row<'_>) -> Result<ChatInfo, Fault> {
    Ok(ChatInfo {
        id: row.get("id")?,
        title: row.get("title")?,
        workspace: row.get("workspace")?,
        preset: json_at(row, "preset")?,
        agent: row.get("agent")?,
        created_at: row.get("created_at")?,
        updated_at: row.get("updated_at")?,
        state: match row.get("in_turn")? {
            true => ChatState::Elsewhere,
            false => ChatState::Idle,
        },
        pinned: row.get("pinned")?,
    })
}
