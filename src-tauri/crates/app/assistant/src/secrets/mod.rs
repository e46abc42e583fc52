//! Providers' keys and the user's other secrets: in the system keychain, else in the environment, and nowhere else.

mod chat;
pub mod keychain;
mod keys;
mod sites;

use std::env;

use async_trait::async_trait;
use deskhand_protocol::KeySource;
use deskhand_providers::Provider;
use deskhand_tool::ToolError;
use deskhand_tools_agent::Secrets;

pub(crate) use chat::{ChatSecrets, of_all_chats};
pub(crate) use keys::{KEYS, learn_saved_keys};
pub use sites::SavedPassword;
pub(crate) use sites::SitePasswords;

use crate::{Error, Result};
use keychain::REMEDY;

/// `saved` says that a key was put in the keychain. It is asked only then, because a locked or
/// silent one would hold up every turn of a user who never gave it anything.
pub async fn key(provider: &'static Provider, saved: bool) -> Result<Option<String>> {
    if !saved {
        return Ok(from_environment(provider.key_variable));
    }
    let saved = keychain::read(provider.id.into()).await;
    match (saved, from_environment(provider.key_variable)) {
        (Ok(Some(key)), _) | (_, Some(key)) => Ok(Some(key)),
        (Ok(None), None) => Ok(None),
        (Err(why), None) => Err(Error::failed(format!(
            "The key for {} is in the system keychain, which could not be read ({why}). Unlock it and try again, or set {}.",
            provider.name, provider.key_variable
        ))),
    }
}

pub fn source(provider: &Provider, saved: bool) -> KeySource {
    match (saved, from_environment(provider.key_variable)) {
        (true, _) => KeySource::Keychain,
        (false, Some(_)) => KeySource::Environment,
        (false, None) => KeySource::Missing,
    }
}

pub async fn save_key(provider: &'static Provider, key: &str) -> Result<()> {
    let key = key.trim().to_owned();
    if !key.chars().all(|character| character.is_ascii_graphic()) {
        return Err(Error::Usage(
            "The key holds a space or an unusual character. Copy it again.".into(),
        ));
    }
    KEYS.add_setting(&key);
    keychain::with(provider.id.into(), move |entry| entry.set_password(&key)).await.map_err(|why| {
        Error::failed(format!(
            "The key was not saved, because the system keychain is missing or locked ({why}). {REMEDY}, or set {} before you start Deskhand.",
            provider.key_variable
        ))
    })
}

/// The environment variable that stands in for the secret of this name.
pub fn variable_of(name: &str) -> String {
    format!(
        "DESKHAND_SECRET_{}",
        name.to_ascii_uppercase().replace(['-', '.'], "_")
    )
}

pub fn entry_of(name: &str) -> Result<String> {
    let is_plain = |one: char| one.is_ascii_alphanumeric() || "_-.".contains(one);
    match !name.is_empty() && name.chars().all(is_plain) {
        true => Ok(format!("secret:{name}")),
        false => Err(Error::Usage(format!(
            "`{name}` cannot name a secret. Use letters, digits, _, - and ."
        ))),
    }
}

/// A secret that a tool's file or a setting names. The error says how to give it.
pub async fn named(name: &str) -> Result<String> {
    let (entry, variable) = (entry_of(name)?, variable_of(name));
    if let Some(secret) = env::var(&variable).ok().filter(|secret| !secret.is_empty()) {
        return Ok(secret);
    }
    keychain::with(entry, |entry| entry.get_password()).await.map_err(|why| {
        Error::failed(format!(
            "The secret {name} is missing ({why}). The user can give it with `deskhand secrets set {name}`, or in {variable}."
        ))
    })
}

pub(crate) struct NamedSecrets;

#[async_trait]
impl Secrets for NamedSecrets {
    async fn get(&self, name: &str) -> Result<String, ToolError> {
        named(name).await.map_err(ToolError::unavailable)
    }
}

/// Puts a secret in the system keychain, under a name by which files and settings can refer to it.
pub async fn save_secret(name: &str, secret: String) -> Result<()> {
    if secret.is_empty() {
        return Err(Error::Usage("The secret is empty.".into()));
    }
    keychain::with(entry_of(name)?, move |entry| entry.set_password(&secret)).await.map_err(|why| {
        Error::failed(format!(
            "The secret was not saved, because the system keychain is missing or locked ({why}). {REMEDY}, or set {} before you start Deskhand.",
            variable_of(name)
        ))
    })
}

pub async fn forget_secret(name: &str) -> Result<()> {
    let forgetting = keychain::with(entry_of(name)?, |entry| entry.delete_credential());
    forgetting
        .await
        .map_err(|why| Error::failed(format!("The secret {name} was not removed: {why}.")))
}

/// Trimmed, and nothing if it is empty.
pub fn from_environment(variable: &str) -> Option<String> {
    Some(env::var(variable).ok()?.trim().to_owned()).filter(|value| !value.is_empty())
}
