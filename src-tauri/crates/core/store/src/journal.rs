use deskhand_protocol::{Entry, Event, Spending};
use deskhand_tool::shortened;
use rusqlite::{Connection, Row, params};
use serde_json::Value;

use crate::{
    Fault, Store, StoreError, atomically, column, json_at, limits, now, rows, search, to_json,
    versions,
};

/// The JSON parser stops at 128, and an event that it cannot read back would block its chat.
const NESTING: u32 = 100;

pub(crate) const ENTRIES: &str = "SELECT seq, turn, at, parent, event, follows
    FROM events LEFT JOIN turns USING (chat, turn)";

/// An event, and where it goes.
struct Addition<'a> {
    parent: Option<&'a str>,
    at: i64,
    /// The turn that it goes on from if it starts one, and else that it belongs to. By default, the
    /// last of the current version.
    turn: Option<u32>,
    event: Event,
}

impl Store {
    /// Returns once the entry is on disk.
    pub fn append(&self, chat: &str, event: Event) -> Result<Entry, StoreError> {
        self.append_inside(chat, None, event)
    }

    /// `parent` is the call inside which it happened.
    pub fn append_inside(
        &self,
        chat: &str,
        parent: Option<&str>,
        event: Event,
    ) -> Result<Entry, StoreError> {
        self.add(chat, parent, None, event)
    }

    /// Starts a version of the chat in which this event's turn comes after the turn `follows`.
    pub fn branch(&self, chat: &str, follows: u32, event: Event) -> Result<Entry, StoreError> {
        self.add(chat, None, Some(follows), event)
    }

    fn add(
        &self,
        chat: &str,
        parent: Option<&str>,
        turn: Option<u32>,
        event: Event,
    ) -> Result<Entry, StoreError> {
        let addition = Addition {
            parent,
            at: now(),
            turn,
            event,
        };
        self.with(|db| {
            // Every commit outlives a crash. These must outlive a power cut too, and take all
            // earlier ones with them, so a step waits for the disk once a call and no more.
            let lasting = matches!(
                addition.event,
                Event::UserMessage { .. }
                    | Event::Attached { .. }
                    | Event::Steered { .. }
                    | Event::CallStarted { .. }
                    | Event::TurnEnded { .. }
            );
            db.pragma_update(None, "synchronous", if lasting { "FULL" } else { "NORMAL" })?;
            let entry = atomically(db, |db| insert(db, chat, addition));
            db.pragma_update(None, "synchronous", "FULL")?;
            entry
        })
    }

    /// Appends all of these with their own times, or none. What they say grants nothing.
    pub fn import(&self, chat: &str, entries: Vec<Entry>) -> Result<(), StoreError> {
        self.transact(|db| {
            for entry in entries {
                let addition = Addition {
                    parent: entry.parent.as_deref(),
                    at: entry.at,
                    turn: match entry.event.starts_turn() {
                        true => entry.follows,
                        false => Some(entry.turn),
                    },
                    event: entry.event,
                };
                insert(db, chat, addition)?;
            }
            let distrust =
                "UPDATE chats SET imported = ?, titled = 1, holds_user_data = 1, read_outside = 1 WHERE id = ?";
            db.execute(distrust, params![last_seq(db, chat)?, chat])?;
            Ok(())
        })
    }

    /// The chat's latest event of this type, unless it was imported.
    pub fn latest_event(&self, chat: &str, kind: &str) -> Result<Option<Event>, StoreError> {
        let sql = "SELECT event FROM events INDEXED BY events_by_type WHERE chat = ?1 AND type = ?2
            AND seq > (SELECT imported FROM chats WHERE id = ?1) ORDER BY seq DESC LIMIT 1";
        self.with(|db| Ok(rows(db, sql, [chat, kind], |row| json_at(row, "event"))?.pop()))
    }

    /// The current version's entries after `seq`, which is 0 for all.
    pub fn entries(&self, chat: &str, after: u32) -> Result<Vec<Entry>, StoreError> {
        let sql = format!("{ENTRIES} WHERE chat = ? AND seq > ? AND ifnull(shown, 1) ORDER BY seq");
        self.with(|db| rows(db, &sql, params![chat, after], entry))
    }

    /// The entries that only other versions have.
    pub fn entries_set_aside(&self, chat: &str) -> Result<Vec<Entry>, StoreError> {
        let sql = "SELECT seq, turn, at, parent, event, follows
            FROM turns CROSS JOIN events USING (chat, turn) WHERE chat = ? AND NOT shown";
        self.with(|db| rows(db, sql, [chat], entry))
    }

    /// Of all versions.
    pub fn all_entries(&self, chat: &str) -> Result<Vec<Entry>, StoreError> {
        let sql = format!("{ENTRIES} WHERE chat = ? ORDER BY seq");
        self.with(|db| rows(db, &sql, [chat], entry))
    }

    /// The chats whose last turn has not ended: running, or left by a crash.
    pub fn chats_in_turn(&self) -> Result<Vec<String>, StoreError> {
        self.with(|db| column(db, "SELECT id FROM chats WHERE in_turn", []))
    }
}

pub(crate) fn entry(row: &Row<'_>) -> Result<Entry, Fault> {
    let (turn, event): (u32, Event) = (row.get(1)?, json_at(row, "event")?);
    let follows: Option<u32> = row.get(5)?;
    Ok(Entry {
        seq: row.get(0)?,
        turn,
        at: row.get(2)?,
        parent: row.get(3)?,
        follows: follows.filter(|follows| event.starts_turn() && follows + 1 != turn),
        event,
    })
}

fn insert(db: &Connection, chat: &str, addition: Addition<'_>) -> Result<Entry, Fault> {
    let Addition {
        parent,
        at,
        turn,
        event,
    } = addition;
    let mut json = serde_json::to_value(&event)?;
    prune(&mut json, NESTING);
    let newest = versions::newest(db, chat)?;
    let turn = match turn.filter(|turn| *turn <= newest) {
        Some(turn) => turn,
        None => versions::head(db, chat)?,
    };
    let starts = event.starts_turn();
    let entry = Entry {
        seq: last_seq(db, chat)? + 1,
        turn: if starts { newest + 1 } else { turn },
        at,
        parent: parent.map(str::to_owned),
        follows: (starts && turn != newest).then_some(turn),
        event,
    };

    let (private, outside) = match &entry.event {
        Event::CallFinished { outcome, .. } => (outcome.private, outcome.outside),
        Event::Attached { .. } => (true, true),
        Event::Briefed { files, facts } => (files.len() + facts.len() > 0, !files.is_empty()),
        _ => (false, false),
    };
    let in_turn = match &entry.event {
        Event::TurnEnded { .. } => Some(false),
        event => event.starts_turn().then_some(true),
    };
    let update = "UPDATE chats SET updated_at = ?,
        holds_user_data = holds_user_data OR ?, read_outside = read_outside OR ?,
        in_turn = ifnull(?, in_turn) WHERE id = ?";
    let values = params![entry.at, private, outside, in_turn, chat];
    let chats = db.prepare_cached(update)?.execute(values)?;
    if chats == 0 {
        return Err(Fault::NoChat(chat.into()));
    }
    if starts {
        versions::begin(db, chat, entry.turn, turn)?;
    }
    title_if_first(db, chat, &entry.event)?;
    db.prepare_cached(
        "INSERT INTO events (chat, seq, turn, at, parent, type, call, event) VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
    )?
    .execute(params![
        chat,
        entry.seq,
        entry.turn,
        entry.at,
        parent,
        json["type"].as_str(),
        json["call"].as_str(),
        json.to_string()
    ])?;
    derive(db, db.last_insert_rowid(), chat, &entry)?;
    Ok(entry)
}

fn title_if_first(db: &Connection, chat: &str, event: &Event) -> Result<(), Fault> {
    let words = match event {
        Event::UserMessage { text } => text,
        Event::Attached { attachments } => attachments.first().map_or("", |first| &first.name),
        _ => return Ok(()),
    };
    let title = shortened(words, limits::TITLE_CHARACTERS);
    let set = "UPDATE chats SET title = ? WHERE id = ? AND title = ''";
    if !title.is_empty() && db.prepare_cached(set)?.execute([&title, chat])? > 0 {
        search::set_title(db, chat, &title)?;
    }
    Ok(())
}

/// Keeps the index and the chat's total in step with the event `id`.
fn derive(db: &Connection, id: i64, chat: &str, entry: &Entry) -> Result<(), Fault> {
    if entry.parent.is_none() {
        search::add_event(db, id, chat, entry.turn, &entry.event)?;
    }
    if let Some(reply) = entry.event.reply() {
        let before = spent(db, chat)?;
        let total = Spending {
            input: before.input.saturating_add(reply.usage.input_tokens),
            cached: before.cached.saturating_add(reply.usage.cached_tokens),
            output: before.output.saturating_add(reply.usage.output_tokens),
            dollars: (before.dollars + reply.cost.unwrap_or(0.0)).clamp(0.0, f64::MAX),
            unpriced: before.unpriced || reply.cost.is_none(),
        };
        db.prepare_cached("UPDATE chats SET spent = ? WHERE id = ?")?
            .execute([&to_json(&total)?, chat])?;
    }
    Ok(())
}

/// For a store from before there was an index.
pub(crate) fn derive_from_all(db: &Connection) -> Result<(), Fault> {
    // The trigger writes the index out after each passage. All at once is many times quicker.
    let sql = "SELECT sql FROM sqlite_schema WHERE name = 'passage_added'";
    let trigger: String = db.query_row(sql, [], |row| row.get(0))?;
    db.execute_batch("DROP TRIGGER passage_added")?;
    derive_from_each(db)?;
    db.execute_batch("INSERT INTO passages_index (passages_index) VALUES ('rebuild')")?;
    Ok(db.execute_batch(&trigger)?)
}

fn derive_from_each(db: &Connection) -> Result<(), Fault> {
    let titled =
        "SELECT id, title FROM chats WHERE is_conversation AND title != '' ORDER BY updated_at";
    let titles: Vec<(String, String)> = rows(db, titled, [], |row| Ok(row.try_into()?))?;
    for (chat, title) in titles {
        search::set_title(db, &chat, &title)?;
    }
    let mut all = db.prepare("SELECT seq, turn, at, parent, event, NULL, id, chat FROM events")?;
    let mut all = all.query([])?;
    while let Some(row) = all.next()? {
        // A damaged event must not shut the other chats out. It reports itself when it is read.
        if let Ok(entry) = entry(row) {
            derive(db, row.get("id")?, &row.get::<_, String>("chat")?, &entry)?;
        }
    }
    Ok(())
}

pub(crate) fn spent(db: &Connection, chat: &str) -> Result<Spending, Fault> {
    let sql = "SELECT spent FROM chats WHERE id = ? AND spent NOT NULL";
    let total = rows(db, sql, [chat], |row| json_at(row, "spent"))?.pop();
    Ok(total.unwrap_or_default())
}

pub(crate) fn last_seq(db: &Connection, chat: &str) -> Result<u32, Fault> {
    let sql = "SELECT ifnull(max(seq), 0) FROM events WHERE chat = ?";
    Ok(column(db, sql, [chat])?.pop().unwrap_or(0))
}

fn prune(value: &mut Value, depth: u32) {
    match value {
        Value::Array(_) | Value::Object(_) if depth == 0 => {
            *value = "[nested too deeply to keep]".into()
        }
        Value::Array(items) => items.iter_mut().for_each(|item| prune(item, depth - 1)),
        Value::Object(map) => map.values_mut().for_each(|item| prune(item, depth - 1)),
        _ => {}
    }
}
