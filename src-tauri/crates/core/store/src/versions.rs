//! A chat's versions. Editing a message starts a turn beside the old one, and deletes nothing.

use std::collections::{BTreeMap, HashSet};

use rusqlite::{Connection, params};

use crate::{Fault, Store, StoreError, column, rows};

impl Store {
    /// The last turn of the current version.
    pub fn turn(&self, chat: &str) -> Result<u32, StoreError> {
        self.with(|db| head(db, chat))
    }

    /// The turn that this one goes on from.
    pub fn turn_before(&self, chat: &str, turn: u32) -> Result<u32, StoreError> {
        let sql = "SELECT follows FROM turns WHERE chat = ? AND turn = ?";
        self.with(|db| {
            let found = column(db, sql, params![chat, turn])?.pop();
            found.ok_or(Fault::NoTurn(turn))
        })
    }

    /// Makes the latest version that has this turn the current one.
    pub fn show_version(&self, chat: &str, turn: u32) -> Result<(), StoreError> {
        self.transact(|db| {
            let tree = tree(db, chat)?;
            if !tree.contains_key(&turn) {
                return Err(Fault::NoTurn(turn));
            }
            let (mut below, mut latest) = (HashSet::from([turn]), turn);
            for (later, (follows, _)) in tree.range(turn + 1..) {
                if below.contains(follows) {
                    below.insert(*later);
                    latest = *later;
                }
            }
            show_up_to(db, chat, latest)
        })
    }
}

pub(crate) fn head(db: &Connection, chat: &str) -> Result<u32, Fault> {
    let sql = "SELECT turn FROM turns WHERE chat = ? AND shown ORDER BY turn DESC LIMIT 1";
    Ok(column(db, sql, [chat])?.pop().unwrap_or(0))
}

/// The newest turn of any version.
pub(crate) fn newest(db: &Connection, chat: &str) -> Result<u32, Fault> {
    let sql = "SELECT ifnull(max(turn), 0) FROM turns WHERE chat = ?";
    Ok(column(db, sql, [chat])?.pop().unwrap_or(0))
}

/// Adds a turn after `follows`, and makes it the end of the current version.
pub(crate) fn begin(db: &Connection, chat: &str, turn: u32, follows: u32) -> Result<(), Fault> {
    if follows != head(db, chat)? {
        show_up_to(db, chat, follows)?;
    }
    db.prepare_cached("INSERT INTO turns VALUES (?, ?, ?, 1)")?
        .execute(params![chat, turn, follows])?;
    Ok(())
}

/// The turns that follow the same one as this, itself among them.
pub(crate) fn beside(db: &Connection, chat: &str, turn: u32) -> Result<Vec<u32>, Fault> {
    let sql = "SELECT turn FROM turns INDEXED BY turns_by_parent WHERE chat = ?1
        AND follows = (SELECT follows FROM turns WHERE chat = ?1 AND turn = ?2) ORDER BY turn";
    column(db, sql, params![chat, turn])
}

/// For each turn, the one that it follows, and whether it is shown.
fn tree(db: &Connection, chat: &str) -> Result<BTreeMap<u32, (u32, bool)>, Fault> {
    let sql = "SELECT turn, follows, shown FROM turns WHERE chat = ?";
    let all = rows(db, sql, [chat], |row| {
        Ok((row.get(0)?, (row.get(1)?, row.get(2)?)))
    })?;
    Ok(all.into_iter().collect())
}

fn show_up_to(db: &Connection, chat: &str, last: u32) -> Result<(), Fault> {
    let mut update = db.prepare_cached("UPDATE turns SET shown = ? WHERE chat = ? AND turn = ?")?;
    let mut wanted = last;
    // A turn always follows an earlier one.
    for (turn, (follows, was_shown)) in tree(db, chat)?.into_iter().rev() {
        let shown = turn == wanted;
        if shown {
            wanted = follows;
        }
        if shown != was_shown {
            update.execute(params![shown, chat, turn])?;
        }
    }
    Ok(())
}
