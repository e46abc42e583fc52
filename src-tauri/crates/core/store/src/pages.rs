//! Reading a chat a few turns at a time, at a cost that does not grow with the chat.

use deskhand_protocol::{ChatPage, Entry, Place};
use rusqlite::{Connection, params};

use crate::{Fault, Store, StoreError, chats, column, journal, rows, versions};

impl Store {
    pub fn page(&self, chat: &str, place: Place, turns: u32) -> Result<ChatPage, StoreError> {
        const BEFORE: &str = "SELECT turn FROM turns WHERE chat = ? AND shown AND turn < ?
            ORDER BY turn DESC LIMIT ?";
        const FROM: &str =
            "SELECT turn FROM turns WHERE chat = ? AND shown AND turn >= ? ORDER BY turn LIMIT ?";
        self.with(|db| {
            // One moment's view, so that the total and the entries agree.
            let db = db.transaction()?;
            let list = |sql, turn: u32, most: u32| column(&db, sql, params![chat, turn, most]);
            let mut numbers: Vec<u32> = match place {
                Place::End => list(BEFORE, u32::MAX, turns)?,
                Place::Before { turn } => list(BEFORE, turn, turns)?,
                Place::From { turn } => list(FROM, turn, turns)?,
            };
            numbers.sort_unstable();
            let mut page = ChatPage {
                info: chats::one(&db, chat)?,
                entries: Vec::new(),
                earlier: !list(BEFORE, numbers.first().copied().unwrap_or(0), 1)?.is_empty(),
                versions: Vec::new(),
                spent: journal::spent(&db, chat)?,
                seq: journal::last_seq(&db, chat)?,
            };
            for turn in numbers {
                page.entries.extend(of_turn(&db, chat, turn)?);
                let beside = versions::beside(&db, chat, turn)?;
                page.versions.extend((beside.len() > 1).then_some(beside));
            }
            Ok(page)
        })
    }

    pub fn entries_of_turn(&self, chat: &str, turn: u32) -> Result<Vec<Entry>, StoreError> {
        self.with(|db| of_turn(db, chat, turn))
    }
}

fn of_turn(db: &Connection, chat: &str, turn: u32) -> Result<Vec<Entry>, Fault> {
    let sql = format!(
        "{} WHERE events.chat = ? AND events.turn = ? ORDER BY id",
        journal::ENTRIES
    );
    rows(db, &sql, params![chat, turn], journal::entry)
}
