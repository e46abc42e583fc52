//! The migration that takes typed passwords out of the chats of release 0.1.0, which kept them.

use std::{collections::BTreeMap, path::Path};

use deskhand_outline::{Outline, Trace};
use deskhand_redact::Redactor;
use rusqlite::Connection;
use serde_json::Value;

use crate::{Fault, redacting::redact};

/// Each call whose trace may show a password field, with its start.
const TYPING: &str = "SELECT last.chat, first.event, last.event FROM events AS last
    CROSS JOIN events AS first ON (first.chat, first.type, first.call) = (last.chat, 'call_started', last.call)
    WHERE last.type = 'call_finished' AND instr(last.event, ' password')";

/// Only what is certain: a guess could not be taken back, as the values are not kept.
pub(crate) fn take_out(db: &Connection, blobs: &Path) -> Result<(), Fault> {
    let mut chats = BTreeMap::<String, Redactor>::new();
    let mut statement = db.prepare(TYPING)?;
    let mut calls = statement.query([])?;
    while let Some(row) = calls.next()? {
        let (chat, started, finished): (String, String, String) = row.try_into()?;
        for password in typed(&started, &finished).unwrap_or_default() {
            chats.entry(chat.clone()).or_default().add_secret(&password);
        }
    }
    for (chat, secrets) in chats {
        redact(db, blobs, &chat, &secrets)?;
    }
    Ok(())
}

fn typed(started: &str, finished: &str) -> Option<Vec<String>> {
    let read = |json: &str| serde_json::from_str::<Value>(json).ok();
    let trace: Trace = serde_json::from_value(read(finished)?["outcome"]["trace"].take()).ok()?;
    let (outline, arguments) = (Outline::parse(&trace.before), &read(started)?["arguments"]);
    let fields = arguments["fields"].as_array();
    let fields = fields.map_or(std::slice::from_ref(arguments), Vec::as_slice);
    let password = |(reference, field): (&Option<u32>, &Value)| {
        let node = &outline.lines[outline.position((*reference)?)?].node;
        let value = field.get("value").or(field.get("text"))?;
        let text = value
            .as_str()
            .map_or_else(|| value.to_string(), String::from);
        node.has("password").then_some(text)
    };
    Some(trace.refs.iter().zip(fields).filter_map(password).collect())
}
