//! `deskhand chats`.

use std::{fs, path::PathBuf};

use clap::Subcommand;
use deskhand_assistant::{Assistant, Error};
use deskhand_tool::ToolError;

use crate::{Exit, output, run::or_stdin, spending, transcript};

#[derive(Subcommand)]
pub enum Chats {
    /// List the chats, newest first
    List {
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Replay a chat
    Show {
        id: String,
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Delete a chat, with its rules, pictures and undo history
    Delete { id: String },
    /// Find the chats that have all of these words in their title or in one message
    Search {
        #[arg(required = true)]
        words: Vec<String>,
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Give a chat another title
    Rename { id: String, title: String },
    /// Print a chat as JSON, with its pictures
    Export {
        id: String,
        /// Print it to be read instead. That cannot be imported
        #[arg(long)]
        markdown: bool,
    },
    /// Add an exported chat, and print its new id
    Import {
        /// - reads it from stdin
        file: PathBuf,
    },
}

pub async fn perform(assistant: &Assistant, command: Chats) -> Result<Exit, Error> {
    match command {
        Chats::List { json: true } => output::json(&assistant.chats()?)?,
        Chats::List { json: false } => {
            let chats = assistant.chats()?;
            if chats.is_empty() {
                output::note("There are no chats yet. Start one with `deskhand run PROMPT`.");
            }
            for chat in chats {
                output::line(&format!(
                    "{}  {}  {}",
                    chat.id,
                    output::local_time(chat.updated_at),
                    chat.title
                ));
            }
        }
        Chats::Show { id, json: true } => output::json(&assistant.chat(&id)?)?,
        Chats::Show { id, json: false } => {
            let chat = assistant.chat(&id)?;
            let info = chat.info;
            output::line(&format!(
                "{}\n{}, in {}",
                info.title,
                output::local_time(info.created_at),
                info.workspace
            ));
            let mut nesting = transcript::Nesting::default();
            chat.entries
                .iter()
                .filter_map(|entry| nesting.replayed(entry))
                .for_each(|text| output::line(&text));
            if let Some(spent) = spending::total(&chat.entries) {
                output::line(&format!("\nIn all: {spent}."));
            }
        }
        Chats::Search { words, json } => {
            let hits = assistant.search_chats(&words.join(" "))?;
            if json {
                output::json(&hits)?;
            } else if hits.is_empty() {
                output::note("No chat has all of these words.");
            }
            for hit in hits.iter().filter(|_| !json) {
                output::line(&format!("{}  {}", hit.info.id, hit.info.title));
                if hit.turn.is_some() {
                    output::line(&format!("  {}", hit.excerpt.concat()));
                }
            }
        }
        Chats::Rename { id, title } => drop(assistant.rename_chat(&id, &title)?),
        Chats::Export {
            id,
            markdown: false,
        } => output::line(&assistant.export_chat(&id)?),
        Chats::Export { id, markdown: true } => {
            output::line(assistant.chat_as_markdown(&id)?.trim_end())
        }
        Chats::Import { file } => {
            let bytes = match file.to_str() {
                Some("-") => or_stdin("-")?.into_bytes(),
                _ => fs::read(&file).map_err(|error| ToolError::io("read", &file, &error))?,
            };
            output::line(&assistant.import_chat(&bytes).await?.id);
        }
        Chats::Delete { id } => assistant.delete_chat(&id).await?,
    }
    Ok(Exit::Done)
}
