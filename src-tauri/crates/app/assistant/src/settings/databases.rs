//! Database connections: their addresses in the settings, their passwords in the keychain.

use std::{env, sync::Arc};

use async_trait::async_trait;
use derive_new::new;
use deskhand_protocol::DatabaseInfo;
use deskhand_tool::{Description, ToolError};
use deskhand_tools_data::{Databases, Server};
use serde::Deserialize;

use super::{Settings, SettingsFile};
use crate::{Error, Result, secrets::keychain, ui::Ui};

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct DatabaseSettings {
    url: String,
    /// Its password is in the system keychain.
    #[serde(default)]
    pub keychain: bool,
}

#[derive(new)]
pub(crate) struct Connections {
    settings: SettingsFile,
    ui: Arc<Ui>,
}

#[async_trait]
impl Databases for Connections {
    fn names(&self) -> Result<Vec<String>, ToolError> {
        Ok(self.for_the_model()?.databases.into_keys().collect())
    }

    fn server(&self, name: &str) -> Result<Server, ToolError> {
        let settings = self.for_the_model()?;
        let url = settings.databases.get(name).map_or("", |it| &it.url);
        server(name, url).map_err(|why| {
            ToolError::unavailable(format!(
                "The connection {name} is set up wrongly, which the user must mend. {why}"
            ))
        })
    }

    async fn password(&self, name: &str) -> Result<Option<String>, ToolError> {
        let from_environment = env::var(variable(name)).ok();
        if !self.for_the_model()?.has_saved_password(name) {
            return Ok(from_environment);
        }
        let saved = keychain::with(entry(name), |entry| entry.get_password()).await;
        saved.or_else(|why| from_environment.ok_or(why)).map(Some).map_err(|why| {
            ToolError::unavailable(format!(
                "The password for {name} could not be read from the system keychain ({why}). Ask the user to unlock that, or to save the password again."
            ))
        })
    }
}

fn server(name: &str, url: &str) -> Result<Server, String> {
    // A rule tells a file from a connection by its dot or slash.
    let is_plain = |it: char| it.is_ascii_alphanumeric() || "_-".contains(it);
    match !name.is_empty() && name.chars().all(is_plain) {
        true => Server::parse(url),
        false => Err("A connection's name has only letters, digits, - and _.".into()),
    }
}

pub fn entry(name: &str) -> String {
    format!("database:{name}")
}

pub fn variable(name: &str) -> String {
    format!(
        "DESKHAND_DB_PASSWORD_{}",
        name.to_uppercase().replace('-', "_")
    )
}

impl Connections {
    pub fn list(&self) -> Result<Vec<DatabaseInfo>> {
        let info = |(name, its): (String, DatabaseSettings)| DatabaseInfo {
            server: server(&name, &its.url).map_or_else(|why| why, |server| server.to_string()),
            password: match its.keychain {
                true => "keychain",
                false if env::var_os(variable(&name)).is_some() => "environment",
                false => "none",
            }
            .into(),
            name,
        };
        let all = self.settings.load()?.databases;
        Ok(all.into_iter().map(info).collect())
    }

    /// It replaces a connection of that name, whose password does not go on to the new address.
    pub async fn add(&self, name: &str, url: &str, password: Option<String>) -> Result<()> {
        server(name, url).map_err(Error::Usage)?;
        let (table, has_password) = (["databases", name], password.is_some());
        match password {
            None => self.forget_password(name).await?,
            Some(password) => keychain::with(entry(name), move |entry| entry.set_password(&password)).await.map_err(|why| {
                Error::failed(format!(
                    "Nothing was saved, because the system keychain is missing or locked ({why}). Unlock or install one, such as GNOME Keyring, or add the connection without a password and set {}.",
                    variable(name)
                ))
            })?,
        }
        self.settings.save(&table, "url", url.trim())?;
        self.settings.save(&table, "keychain", has_password)
    }

    /// The page's way in: the model's queries, and a password, would go to this address.
    pub async fn confirm_add(&self, name: &str, url: &str, password: Option<String>) -> Result<()> {
        server(name, url).map_err(Error::Usage)?;
        let replaces = self.list()?.iter().any(|it| it.name == name);
        let verb = if replaces { "Replace" } else { "Add" };
        let description = Description::new(format!("{verb} the database connection {name}"))
            .fact("Address", url.trim());
        self.ui.require(description, "Nothing was changed").await?;
        let password = password.filter(|password| !password.is_empty());
        self.add(name, url, password).await
    }

    pub async fn remove(&self, name: &str) -> Result<()> {
        if self.list()?.iter().all(|it| it.name != name) {
            return Err(Error::failed(format!(
                "There is no connection {name}. `deskhand databases` lists them."
            )));
        }
        self.forget_password(name).await?;
        self.settings.remove("databases", name)
    }

    async fn forget_password(&self, name: &str) -> Result<()> {
        match self.settings.load()?.has_saved_password(name) {
            true => keychain::remove(entry(name), "password").await,
            false => Ok(()),
        }
    }

    fn for_the_model(&self) -> Result<Settings, ToolError> {
        // The mistake's own words would quote a line of the settings.
        let why = "The settings file has a mistake. `deskhand databases` shows it to the user.";
        (self.settings.load()).map_err(|_| ToolError::unavailable(why))
    }
}
