//! `deskhand databases`.

use clap::Subcommand;
use deskhand_assistant::{Assistant, Error, Result, trusted::AddDatabase};
use deskhand_protocol::request::{ListDatabases, RemoveDatabase};
use deskhand_tool::visible;

use crate::{output, secrets::unseen};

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

pub async fn perform(api: &Assistant, command: Option<Databases>, json: bool) -> Result<()> {
    match command.unwrap_or(Databases::List) {
        Databases::List => {}
        Databases::Add {
            name,
            url,
            password,
        } => {
            let secret = match password {
                true => Some(read_password().await?),
                false => None,
            };
            api.call(AddDatabase::new(name, url, secret)).await?;
        }
        Databases::Remove { name } => drop(api.call(RemoveDatabase { name }).await?),
    }
    let none = "There are no connections. Add one with `deskhand databases add NAME URL`.";
    output::list(&api.call(ListDatabases {}).await?, json, none, |it| {
        let (name, server, password) = (&it.name, &it.server, &it.password);
        visible(&format!("{name}\t{server}\tpassword: {password}"))
    })
}

async fn read_password() -> Result<String> {
    match unseen("The password: ").await? {
        password if password.is_empty() => Err(Error::Usage(
            "The password is empty, so nothing was saved.".into(),
        )),
        password => Ok(password),
    }
}
