//! Full-text search of titles and messages.

use deskhand_protocol::{Event, Hit};
use rusqlite::{Connection, params};

use crate::{Fault, Store, StoreError, chats, column, excerpt::excerpt, limits};

/// Chinese, Japanese and Thai have no spaces, so the index gets one of no width around each of their
/// characters. A word is then a phrase of characters, and is found anywhere in a sentence.
const GAP: char = '\u{200B}';
/// A longer query adds little, and each word costs a look-up.
const QUERY_WORDS: usize = 16;

impl Store {
    /// The chats that have all of the words, or words that start so, in their title or in one message.
    pub fn search(&self, query: &str) -> Result<Vec<Hit>, StoreError> {
        const MATCHES: &str = "SELECT id, chat, turn FROM passages_index
            CROSS JOIN passages ON id = passages_index.rowid WHERE passages_index MATCH ?";
        let words =
            query.split(|character: char| character.is_whitespace() || character.is_control());
        let words: Vec<&str> = words
            .filter(|word| word.chars().any(char::is_alphanumeric))
            .take(QUERY_WORDS)
            .collect();
        if words.is_empty() {
            return Ok(Vec::new());
        }
        let phrase = |word: &&str| format!("\"{}\"*", spaced(word).replace('"', " "));
        let phrases = words.iter().map(phrase).collect::<Vec<_>>().join(" ");
        self.with(|db| {
            let mut hits: Vec<Hit> = Vec::new();
            // Titles count down from 0 and messages up, so each comes newest first. Titles leave
            // room for messages.
            for (which, most) in [
                ("< 0 ORDER BY passages_index.rowid", limits::SEARCH_HITS / 2),
                (
                    "> 0 ORDER BY passages_index.rowid DESC",
                    limits::SEARCH_HITS,
                ),
            ] {
                let sql = format!("{MATCHES} AND passages_index.rowid {which}");
                let mut statement = db.prepare_cached(&sql)?;
                let mut matches = statement.query([&phrases])?;
                while hits.len() < most
                    && let Some(row) = matches.next()?
                {
                    let chat = row.get_ref(1)?.as_str().unwrap_or_default();
                    if hits.iter().rev().any(|hit| hit.info.id == chat) {
                        continue;
                    }
                    let turn = row.get(2)?;
                    if let Some(text) = text_if_listed(db, row.get(0)?)? {
                        hits.push(Hit {
                            info: chats::one(db, chat)?,
                            turn,
                            excerpt: excerpt(&text.replace(GAP, ""), &words),
                        });
                    }
                }
            }
            Ok(hits)
        })
    }
}

fn text_if_listed(db: &Connection, passage: i64) -> Result<Option<String>, Fault> {
    let sql = "SELECT text FROM passages JOIN chats ON chats.id = passages.chat
        LEFT JOIN turns USING (chat, turn)
        WHERE passages.id = ? AND trashed_at IS NULL AND ifnull(shown, 1)";
    Ok(column(db, sql, [passage])?.pop())
}

/// `id` is the event's. Results of tools are left out: they would drown what was said.
pub(crate) fn add_event(
    db: &Connection,
    id: i64,
    chat: &str,
    turn: u32,
    event: &Event,
) -> Result<(), Fault> {
    let text = match event {
        Event::UserMessage { text } | Event::Steered { text } => spaced(text),
        Event::AssistantMessage(reply) => spaced(&reply.text),
        Event::Attached { attachments } => {
            let names = attachments.iter().map(|one| spaced(&one.name));
            names.collect::<Vec<_>>().join(", ")
        }
        _ => return Ok(()),
    };
    if !text.trim().is_empty() {
        db.prepare_cached("INSERT INTO passages VALUES (?, ?, ?, ?)")?
            .execute(params![id, chat, turn, text])?;
    }
    Ok(())
}

pub(crate) fn set_title(db: &Connection, chat: &str, title: &str) -> Result<(), Fault> {
    db.prepare_cached("DELETE FROM passages WHERE chat = ? AND turn IS NULL")?
        .execute([chat])?;
    let add = "INSERT INTO passages
        VALUES (min(ifnull((SELECT min(id) FROM passages), 0), 0) - 1, ?, NULL, ?)";
    db.prepare_cached(add)?.execute([chat, &spaced(title)])?;
    Ok(())
}

pub(crate) fn is_unspaced(character: char) -> bool {
    matches!(character,
        '\u{E00}'..='\u{EFF}' | '\u{1000}'..='\u{109F}' | '\u{1780}'..='\u{17FF}'
        | '\u{3005}'..='\u{3007}' | '\u{3040}'..='\u{30FF}' | '\u{3400}'..='\u{9FFF}'
        | '\u{AC00}'..='\u{D7AF}' | '\u{F900}'..='\u{FAFF}' | '\u{FF66}'..='\u{FF9F}'
        | '\u{20000}'..='\u{323AF}')
}

fn spaced(text: &str) -> String {
    let mut spaced = String::with_capacity(text.len());
    for character in text.chars() {
        if is_unspaced(character) {
            spaced.extend([GAP, character, GAP]);
        } else {
            spaced.push(character);
        }
    }
    spaced
}
