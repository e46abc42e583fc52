use deskhand_protocol::Activity;
use rusqlite::{Row, params};

use crate::{Fault, Store, StoreError, json_at, rows};

/// A call is listed where it started or, if it was refused, where it finished.
const CALLS: &str = "
    SELECT first.id, first.at, first.chat, title, is_conversation,
        first.event ->> 'tool' AS tool,
        ifnull(last.event ->> '$.outcome.summary', first.event ->> 'summary') AS summary,
        ifnull(last.event -> '$.outcome.status', 'null') AS status,
        ifnull(first.event -> 'allowed_by', '[]') AS allowed_by
    FROM events AS first
    CROSS JOIN chats ON chats.id = first.chat
    LEFT JOIN events AS last
        ON (last.chat, last.type, last.call) = (first.chat, 'call_finished', first.call)
    WHERE first.id < ? AND (first.type = 'call_started' OR first.type = 'call_finished' AND NOT EXISTS (
        SELECT 1 FROM events WHERE (chat, type, call) = (first.chat, 'call_started', first.call)))
    ORDER BY first.id DESC LIMIT ?";

impl Store {
    /// Every call of every chat, newest first.
    pub fn activity(&self, before: Option<i64>, limit: u32) -> Result<Vec<Activity>, StoreError> {
        let page = params![before.unwrap_or(i64::MAX), limit];
        self.with(|db| rows(db, CALLS, page, activity))
    }
}

fn activity(row: &Row<'_>) -> Result<Activity, Fault> {
    Ok(Activity {
        id: row.get("id")?,
        at: row.get("at")?,
        chat: row.get("chat")?,
        chat_title: row.get("title")?,
        in_conversation: row.get("is_conversation")?,
        tool: row.get("tool")?,
        summary: row.get("summary")?,
        status: json_at(row, "status")?,
        allowed_by: json_at(row, "allowed_by")?,
    })
}
