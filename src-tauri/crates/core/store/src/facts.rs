//! What is remembered across chats.

use deskhand_protocol::Fact;
use rusqlite::{Row, params};

use crate::{Fault, Store, StoreError, column, now, rows};

/// A longer query adds little, and each word costs a look-up.
const QUERY_WORDS: usize = 64;

impl Store {
    /// Newest first.
    pub fn facts(&self) -> Result<Vec<Fact>, StoreError> {
        let sql = "SELECT * FROM facts ORDER BY updated_at DESC, id DESC";
        self.with(|db| rows(db, sql, [], fact))
    }

    /// The facts that have any word of the query, the best match first.
    pub fn search_facts(&self, query: &str) -> Result<Vec<Fact>, StoreError> {
        let words = query.split(|character: char| !character.is_alphanumeric());
        let words: Vec<&str> = words
            .filter(|word| !word.is_empty())
            .take(QUERY_WORDS)
            .collect();
        if words.is_empty() {
            return Ok(Vec::new());
        }
        let quoted: Vec<String> = words.iter().map(|word| format!("\"{word}\"*")).collect();
        let sql = "SELECT facts.* FROM facts_index JOIN facts ON id = facts_index.rowid
            WHERE facts_index MATCH ? ORDER BY rank";
        let mut found = self.with(|db| rows(db, sql, [quoted.join(" OR ")], fact))?;
        // The index finds only the starts of words, and Chinese or Japanese has no spaces.
        let unspaced: Vec<&&str> = words.iter().filter(|word| !word.is_ascii()).collect();
        if !unspaced.is_empty() {
            let mut more = self.facts()?;
            more.retain(|fact| {
                !found.contains(fact) && unspaced.iter().any(|word| fact.text.contains(**word))
            });
            found.extend(more);
        }
        Ok(found)
    }

    /// Replaces the fact `id`, or adds one unless it is there already. Gives its id.
    pub fn save_fact(&self, id: Option<i64>, text: &str) -> Result<i64, StoreError> {
        self.with(|db| {
            let same = "SELECT id FROM facts WHERE text = ?";
            let same = column(db, same, [text])?.pop();
            let Some(id) = id.or(same) else {
                let add = "INSERT INTO facts (text, updated_at) VALUES (?, ?)";
                db.execute(add, params![text, now()])?;
                return Ok(db.last_insert_rowid());
            };
            let change = "UPDATE facts SET text = ?, updated_at = ? WHERE id = ?";
            match db.execute(change, params![text, now(), id])? {
                0 => Err(Fault::NoFact(id)),
                _ => Ok(id),
            }
        })
    }

    pub fn forget_fact(&self, id: i64) -> Result<(), StoreError> {
        self.with(
            |db| match db.execute("DELETE FROM facts WHERE id = ?", [id])? {
                0 => Err(Fault::NoFact(id)),
                _ => Ok(()),
            },
        )
    }
}

fn fact(row: &Row<'_>) -> Result<Fact, Fault> {
    Ok(Fact {
        id: row.get("id")?,
        text: row.get("text")?,
        updated_at: row.get("updated_at")?,
    })
}
