//! `deskhand secrets`. A secret is never an argument, which other programs and the history could see.

use std::io::{self, IsTerminal};

use clap::Subcommand;
use deskhand_assistant::{
    Assistant, Result, SavedPassword,
    trusted::{ForgetSitePassword, ListSitePasswords, SaveSitePassword},
};
use deskhand_protocol::request::{ForgetSecret, SaveSecret};
use deskhand_tool::visible;

use crate::{input, output};

#[derive(Subcommand)]
pub enum Secrets {
    /// Read a secret from stdin, and keep it under this name
    Set {
        name: String,
        /// Keep it as the password of the user NAME on this site, for the browser alone
        #[arg(long, value_name = "URL")]
        site: Option<String>,
        /// The site asks for it by HTTP basic sign-in, not in a form
        #[arg(long, requires = "site")]
        basic: bool,
    },
    /// Remove a secret
    Forget {
        name: String,
        /// Remove the password of the user NAME on this site
        #[arg(long, value_name = "URL")]
        site: Option<String>,
    },
    /// List the sites and user names that have a saved password
    Sites,
}

pub async fn perform(api: &Assistant, command: Secrets) -> Result<()> {
    match command {
        Secrets::Forget { name, site } => match site {
            Some(site) => api.call(ForgetSitePassword { site, name }).await,
            None => api.call(ForgetSecret { name }).await,
        },
        Secrets::Set {
            name,
            site: Some(origin),
            basic,
        } => {
            let password = unseen(&format!("The password of {name}: ")).await?;
            let saved = SavedPassword {
                origin,
                name,
                basic,
            };
            api.call(SaveSitePassword { saved, password }).await
        }
        Secrets::Set { name, .. } => {
            let secret = unseen(&format!("The secret {name}: ")).await?;
            api.call(SaveSecret { name, secret }).await
        }
        Secrets::Sites => {
            for saved in api.call(ListSitePasswords {}).await? {
                let kind = if saved.basic { "basic" } else { "form" };
                output::line(&format!(
                    "{}  {}  {kind}",
                    saved.origin,
                    visible(&saved.name)
                ));
            }
            Ok(())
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
