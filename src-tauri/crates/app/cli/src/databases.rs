//! `deskhand databases`.

use clap::Subcommand;
use deskhand_assistant::{Assistant, Error};
use deskhand_tool::visible;

use crate::{Exit, output, secrets::unseen};

#[derive(Subcommand)]
pub enum Databases {
    /// List the connections
    List,
    /// Add a connection, or replace it
    Add {
        name: String,
        /// postgres://USER@HOST:PORT/DATABASE or mysql://…, without the password
        url: String,
        /// Ask for its password, or read it from stdin, and keep it in the system keychain
        #[arg(long)]
        password: bool,
    },
    /// Remove a connection and its password
    Remove { name: String },
}

pub async fn perform(
    assistant: &Assistant,
    command: Option<Databases>,
    json: bool,
) -> Result<Exit, Error> {
    match command.unwrap_or(Databases::List) {
        Databases::List => {}
        Databases::Add {
            name,
            url,
            password,
        } => {
            let password = if password {
                Some(read_password().await?)
            } else {
                None
            };
            assistant.add_database(&name, &url, password).await?;
        }
        Databases::Remove { name } => assistant.remove_database(&name).await?,
    }
    let all = assistant.databases()?;
    if json {
        output::json(&all)?;
    } else if all.is_empty() {
        output::note("There are no connections. Add one with `deskhand databases add NAME URL`.");
    }
    for it in all.iter().filter(|_| !json) {
        output::line(&visible(&format!(
            "{}\t{}\tpassword: {}",
            it.name, it.server, it.password
        )));
    }
    Ok(Exit::Done)
}

async fn read_password() -> Result<String, Error> {
    match unseen("The password: ").await? {
        password if password.is_empty() => Err(Error::Usage(
            "The password is empty, so nothing was saved.".into(),
        )),
        password => Ok(password),
    }
}
