use deskhand_protocol::{Activity, ActivityKind};
use rusqlite::{Row, params};

use crate::{Fault, Store, StoreError, json_at, rows};

/// A call is listed where it started or, if it was refused, where it finished. An undo is the one
/// note that has words for the user.
const ALL: &str = "
    SELECT * FROM (
        SELECT first.id, first.at, first.chat, first.turn, title, is_conversation,
            ifnull(first.event ->> 'tool', '') AS tool,
            coalesce(last.event ->> '$.outcome.summary', first.event ->> 'summary', first.event ->> 'shown') AS summary,
            iif(first.type = 'note', '\"ok\"', ifnull(last.event -> '$.outcome.status', 'null')) AS status,
            ifnull(first.event -> 'allowed_by', '[]') AS allowed_by
        FROM events AS first
        CROSS JOIN chats ON chats.id = first.chat
        LEFT JOIN events AS last
            ON (last.chat, last.type, last.call) = (first.chat, 'call_finished', first.call)
        WHERE first.id < ?1 AND (first.type = 'call_started'
            OR first.type = 'note' AND first.event ->> 'shown' IS NOT NULL
            OR first.type = 'call_finished' AND NOT EXISTS (
                SELECT 1 FROM events WHERE (chat, type, call) = (first.chat, 'call_started', first.call))))
    WHERE CASE
            WHEN tool = '' THEN 'undo'
            WHEN status = '\"denied\"' THEN 'denied'
            WHEN status NOT IN ('\"ok\"', 'null') THEN 'failed'
            WHEN allowed_by IN ('[]', '[{\"by\":\"default\"}]') THEN 'unasked'
            ELSE 'allowed'
        END IN (SELECT value FROM json_each(?2))
        AND NOT EXISTS (SELECT 1 FROM json_each(?3) WHERE summary || ' ' || title NOT GLOB value)
    ORDER BY id DESC LIMIT ?4";

impl Store {
    /// Of every chat, newest first. Each of `words` must be in its summary or its chat's title.
    pub fn activity(
        &self,
        (kinds, words): (&[ActivityKind], &str),
        before: Option<i64>,
        limit: u32,
    ) -> Result<Vec<Activity>, StoreError> {
        let words = Vec::from_iter(words.split_whitespace().map(in_either_case));
        let [kinds, words] = [serde_json::json!(kinds), words.into()].map(|it| it.to_string());
        let page = params![before.unwrap_or(i64::MAX), kinds, words, limit];
        self.with(|db| rows(db, ALL, page, activity))
    }
}

/// A pattern for `GLOB`, since SQLite knows the capitals of ASCII only.
fn in_either_case(word: &str) -> String {
    let letter = |it: char| format!("[{}{}]", it.to_lowercase(), it.to_uppercase());
    let part = |it: char| match it {
        '^' | ']' => it.to_string(),
        _ => letter(it),
    };
    format!("*{}*", word.chars().map(part).collect::<String>())
}

fn activity(row: &Row<'_>) -> Result<Activity, Fault> {
    Ok(Activity {
        id: row.get("id")?,
        at: row.get("at")?,
        chat: row.get("chat")?,
        turn: row.get("turn")?,
        chat_title: row.get("title")?,
        in_conversation: row.get("is_conversation")?,
        tool: row.get("tool")?,
        summary: row.get("summary")?,
        status: json_at(row, "status")?,
        allowed_by: json_at(row, "allowed_by")?,
    })
}
