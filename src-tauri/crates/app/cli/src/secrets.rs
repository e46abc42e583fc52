//! `deskhand secrets`. A secret is never an argument, which other programs and the history could see.

use std::io::{self, IsTerminal};

use clap::Subcommand;
use deskhand_assistant::{Error, forget_secret, save_secret};

use crate::{Exit, input, output, run::or_stdin};

#[derive(Subcommand)]
pub enum Secrets {
    /// Read a secret from stdin, and keep it under this name
    Set { name: String },
    /// Remove a secret
    Forget { name: String },
}

pub async fn perform(command: Secrets) -> Result<Exit, Error> {
    match command {
        Secrets::Forget { name } => forget_secret(&name).await?,
        Secrets::Set { name } => {
            let secret = unseen(&format!("The secret {name}: ")).await?;
            save_secret(&name, secret).await?;
        }
    }
    Ok(Exit::Done)
}

/// Typed without being shown, or piped in.
pub async fn unseen(prompt: &str) -> Result<String, Error> {
    let secret = match io::stdin().is_terminal() {
        true => {
            output::aside(prompt);
            input::unseen_line().await.unwrap_or_default()
        }
        false => or_stdin("-")?,
    };
    Ok(secret.trim_end_matches(['\r', '\n']).to_owned())
}
