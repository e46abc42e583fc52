//! `deskhand chats`.

use std::{fs, path::PathBuf};

use clap::Subcommand;
use deskhand_assistant::{
    Assistant, Result,
    trusted::{ChatAsJson, GetChat, ImportChat, ListChats},
};
use deskhand_protocol::{
    Chat, ToolInfo,
    request::{ChatAsMarkdown, DeleteChat, ListDeclarations, RenameChat, SearchChats},
};
use deskhand_tool::ToolError;

use crate::{input::or_stdin, output, spending, transcript};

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

pub async fn perform(api: &Assistant, command: Chats) -> Result<()> {
    match command {
        Chats::List { json } => {
            let none = "There are no chats yet. Start one with `deskhand run PROMPT`.";
            output::list(&api.call(ListChats {}).await?, json, none, |chat| {
                let time = output::local_time(chat.updated_at);
                format!("{}  {time}  {}", chat.id, chat.title)
            })?;
        }
        Chats::Show { id, json } => {
            let tools = api.call(ListDeclarations {}).await?;
            let chat = api.call(GetChat::new(id)).await?;
            output::print(&chat, json, |chat| replay(chat, tools.clone()))?;
        }
        Chats::Search { words, json } => {
            let hits = api.call(SearchChats::new(words.join(" "))).await?;
            output::list(&hits, json, "No chat has all of these words.", |hit| {
                let excerpt = hit.turn.map(|_| format!("\n  {}", hit.excerpt.concat()));
                format!("{}  {}", hit.info.id, hit.info.title) + &excerpt.unwrap_or_default()
            })?;
        }
        Chats::Rename { id, title } => drop(api.call(RenameChat::new(id, title)).await?),
        Chats::Export { id, markdown } => match markdown {
            true => output::line(api.call(ChatAsMarkdown::new(id)).await?.trim_end()),
            false => output::line(&api.call(ChatAsJson::new(id)).await?),
        },
        Chats::Import { file } => {
            let json = match file.to_str() {
                Some("-") => or_stdin("-")?.into_bytes(),
                _ => fs::read(&file).map_err(|error| ToolError::io("read", &file, &error))?,
            };
            output::line(&api.call(ImportChat { json }).await?.id);
        }
        Chats::Delete { id } => api.call(DeleteChat::new(id)).await?,
    }
    Ok(())
}

fn replay(Chat { info, entries }: &Chat, tools: Vec<ToolInfo>) -> Vec<String> {
    let time = output::local_time(info.created_at);
    let mut lines = vec![format!("{}\n{time}, in {}", info.title, info.workspace)];
    let mut nesting = transcript::Nesting::new(tools);
    lines.extend(entries.iter().filter_map(|entry| nesting.replayed(entry)));
    lines.extend(spending::total(entries).map(|spent| format!("\nIn all: {spent}.")));
    lines
}
