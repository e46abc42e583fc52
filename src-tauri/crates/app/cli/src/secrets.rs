//! `deskhand secrets`. A secret is never an argument, which other programs and the history could see.

use std::io::{self, IsTerminal};

use clap::Subcommand;
use deskhand_assistant::{Assistant, Result};
use deskhand_protocol::request::{ForgetSecret, SaveSecret};

use crate::{input, output};

#[derive(Subcommand)]
pub enum Secrets {
    /// Read a secret from stdin, and keep it under this name
    Set { name: String },
    /// Remove a secret
    Forget { name: String },
}

pub async fn perform(api: &Assistant, command: Secrets) -> Result<()> {
    match command {
        Secrets::Forget { name } => api.call(ForgetSecret { name }).await,
        Secrets::Set { name } => {
            let secret = unseen(&format!("The secret {name}: ")).await?;
            api.call(SaveSecret { name, secret }).await
        }
    }
}

/// Typed without being shown, or piped in.
pub async fn unseen(prompt: &str) -> Result<String> {
    let secret = match io::stdin().is_terminal() {
        true => {
            output::aside(prompt);
            input::unseen_line().await.unwrap_or_default()
        }
        false => input::or_stdin("-")?,
    };
    Ok(secret.trim_end_matches(['\r', '\n']).to_owned())
}
