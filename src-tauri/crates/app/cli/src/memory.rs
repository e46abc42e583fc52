//! `deskhand memory`.

use clap::Subcommand;
use deskhand_assistant::{Assistant, Result};
use deskhand_protocol::request::{ForgetFact, SaveFact, SearchMemory};

use crate::output;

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

pub async fn perform(api: &Assistant, command: Option<Memory>, json: bool) -> Result<()> {
    let query = match command.unwrap_or(Memory::List) {
        Memory::List => String::new(),
        Memory::Search { words } => words.join(" "),
        Memory::Add { text } => return api.call(SaveFact::new(None, text)).await,
        Memory::Edit { id, text } => return api.call(SaveFact::new(id, text)).await,
        Memory::Forget { id } => return api.call(ForgetFact { id }).await,
    };
    let none = match query.is_empty() {
        true => "Nothing is remembered yet.",
        false => "No memory matches.",
    };
    let facts = api.call(SearchMemory { query }).await?;
    output::list(&facts, json, none, |it| {
        format!("{:>4}  {}", it.id, it.text)
    })
}
