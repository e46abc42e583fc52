//! `deskhand memory`.

use clap::Subcommand;
use deskhand_assistant::{Assistant, Error};

use crate::{Exit, output};

#[derive(Subcommand)]
pub enum Memory {
    /// List the facts, newest first (the default)
    List,
    /// Find facts, the best match first
    Search {
        #[arg(required = true)]
        words: Vec<String>,
    },
    /// Remember a fact
    Add { text: String },
    /// Reword a fact
    Edit { id: i64, text: String },
    /// Forget a fact
    #[command(alias = "delete")]
    Forget { id: i64 },
}

pub fn perform(assistant: &Assistant, command: Option<Memory>, json: bool) -> Result<Exit, Error> {
    match command.unwrap_or(Memory::List) {
        Memory::List => show(assistant, "", json),
        Memory::Search { words } => show(assistant, &words.join(" "), json),
        Memory::Add { text } => assistant.save_fact(None, &text),
        Memory::Edit { id, text } => assistant.save_fact(Some(id), &text),
        Memory::Forget { id } => assistant.forget_fact(id),
    }
    .map(|()| Exit::Done)
}

fn show(assistant: &Assistant, query: &str, json: bool) -> Result<(), Error> {
    let facts = assistant.search_memory(query)?;
    if json {
        return output::json(&facts);
    }
    if facts.is_empty() {
        output::note(if query.is_empty() {
            "Nothing is remembered yet."
        } else {
            "No memory matches."
        });
    }
    for fact in facts {
        output::line(&format!("{:>4}  {}", fact.id, fact.text));
    }
    Ok(())
}
