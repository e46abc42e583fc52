//! Database connections: their addresses in the settings, their passwords in the keychain.

use std::{env, path::PathBuf};

use async_trait::async_trait;
use deskhand_protocol::DatabaseInfo;
use deskhand_tool::{Description, ToolError};
use deskhand_tools_data::{Databases, Server};
use serde::Deserialize;

use crate::{Assistant, Error, secrets::keychain, settings::Settings};

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct DatabaseSettings {
    url: String,
    /// Its password is in the system keychain.
    #[serde(default)]
    pub keychain: bool,
}

/// The connections in this settings file.
pub(crate) struct Configured(pub PathBuf);

#[async_trait]
impl Databases for Configured {
    fn names(&self) -> Result<Vec<String>, ToolError> {
        Ok(self.settings()?.databases.into_keys().collect())
    }

    fn server(&self, name: &str) -> Result<Server, ToolError> {
        let settings = self.settings()?;
        let url = settings.databases.get(name).map_or("", |it| &it.url);
        server(name, url).map_err(|why| {
            ToolError::unavailable(format!(
                "The connection {name} is set up wrongly, which the user must mend. {why}"
            ))
        })
    }

    async fn password(&self, name: &str) -> Result<Option<String>, ToolError> {
        let from_environment = env::var(variable(name)).ok();
        if !self
            .settings()?
            .databases
            .get(name)
            .is_some_and(|it| it.keychain)
        {
            return Ok(from_environment);
        }
        let saved = keychain(entry(name), |entry| entry.get_password()).await;
        saved.or_else(|why| from_environment.ok_or(why)).map(Some).map_err(|why| {
            ToolError::unavailable(format!(
                "The password for {name} could not be read from the system keychain ({why}). Ask the user to unlock that, or to save the password again."
            ))
        })
    }
}

impl Configured {
    fn settings(&self) -> Result<Settings, ToolError> {
        // The mistake's own words would quote a line of the settings.
        Settings::load(&self.0).map_err(|_| {
            ToolError::unavailable(
                "The settings file has a mistake. `deskhand databases` shows it to the user.",
            )
        })
    }
}

fn server(name: &str, url: &str) -> Result<Server, String> {
    // A rule tells a file from a connection by its dot or slash.
    match !name.is_empty()
        && name
            .chars()
            .all(|it| it.is_ascii_alphanumeric() || "_-".contains(it))
    {
        true => Server::parse(url),
        false => Err("A connection's name has only letters, digits, - and _.".into()),
    }
}

pub(crate) fn entry(name: &str) -> String {
    format!("database:{name}")
}

pub(crate) fn variable(name: &str) -> String {
    format!(
        "DESKHAND_DB_PASSWORD_{}",
        name.to_uppercase().replace('-', "_")
    )
}

impl Assistant {
    pub fn databases(&self) -> Result<Vec<DatabaseInfo>, Error> {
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
        Ok(Settings::load(&self.folders.settings_file())?
            .databases
            .into_iter()
            .map(info)
            .collect())
    }

    /// It replaces a connection of that name, whose password does not go on to the new address.
    pub async fn add_database(
        &self,
        name: &str,
        url: &str,
        password: Option<String>,
    ) -> Result<(), Error> {
        server(name, url).map_err(Error::Usage)?;
        let (file, has_password) = (self.folders.settings_file(), password.is_some());
        match password {
            None => self.forget_password(name).await?,
            Some(password) => keychain(entry(name), move |entry| entry.set_password(&password)).await.map_err(|why| {
                Error::failed(format!(
                    "Nothing was saved, because the system keychain is missing or locked ({why}). Unlock or install one, such as GNOME Keyring, or add the connection without a password and set {}.",
                    variable(name)
                ))
            })?,
        }
        Settings::save(&file, &["databases", name], "url", url.trim())?;
        Settings::save(&file, &["databases", name], "keychain", has_password)
    }

    /// The page's way in: the model's queries, and a password, would go to this address.
    pub(crate) async fn confirm_database(
        &self,
        name: &str,
        url: &str,
        password: Option<String>,
    ) -> Result<Vec<DatabaseInfo>, Error> {
        server(name, url).map_err(Error::Usage)?;
        let replaces = self.databases()?.iter().any(|it| it.name == name);
        let verb = if replaces { "Replace" } else { "Add" };
        let description = Description::new(format!("{verb} the database connection {name}"))
            .fact("Address", url.trim());
        self.confirm_change(description).await?;
        let password = password.filter(|password| !password.is_empty());
        self.add_database(name, url, password).await?;
        self.databases()
    }

    pub async fn remove_database(&self, name: &str) -> Result<(), Error> {
        if self.databases()?.iter().all(|it| it.name != name) {
            return Err(Error::failed(format!(
                "There is no connection {name}. `deskhand databases` lists them."
            )));
        }
        self.forget_password(name).await?;
        Settings::remove(&self.folders.settings_file(), "databases", name)
    }

    async fn forget_password(&self, name: &str) -> Result<(), Error> {
        if !self
            .databases()?
            .iter()
            .any(|it| it.name == name && it.password == "keychain")
        {
            return Ok(());
        }
        let forgetting = keychain(entry(name), |entry| match entry.delete_credential() {
            Err(keyring::Error::NoEntry) => Ok(()),
            result => result,
        })
        .await;
        forgetting.map_err(|why| {
            Error::failed(format!(
                "The password was not removed ({why}). Unlock the keychain, then try again."
            ))
        })
    }
}
