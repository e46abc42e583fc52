//! Providers' keys and the user's other secrets: in the system keychain, else in the environment, and nowhere else.

use std::{env, time::Duration};

use async_trait::async_trait;
use deskhand_protocol::KeySource;
use deskhand_providers::Provider;
use deskhand_tool::ToolError;
use deskhand_tools_agent::Secrets;
use keyring::Entry;
use tokio::sync::oneshot;

use crate::{Error, keys::KEYS};

/// Long enough to type the password of a locked keychain.
const KEYCHAIN_TIMEOUT: Duration = Duration::from_secs(60);
const BRIEFLY: Duration = Duration::from_secs(5);
const REMEDY: &str = match cfg!(target_os = "linux") {
    true => "Unlock or install one, such as GNOME Keyring",
    false => "Unlock it and let Deskhand use it",
};

/// `saved` says that a key was put in the keychain. It is asked only then, because a locked or
/// silent one would hold up every turn of a user who never gave it anything.
pub(crate) async fn key(provider: &'static Provider, saved: bool) -> Result<Option<String>, Error> {
    if !saved {
        return Ok(from_environment(provider));
    }
    let read = |entry: Entry| match entry.get_password() {
        Err(keyring::Error::NoEntry) => Ok(None),
        result => result.map(Some),
    };
    match (
        keychain(provider.id, read).await,
        from_environment(provider),
    ) {
        (Ok(Some(key)), _) | (_, Some(key)) => Ok(Some(key)),
        (Ok(None), None) => Ok(None),
        (Err(why), None) => Err(Error::failed(format!(
            "The key for {} is in the system keychain, which could not be read ({why}). Unlock it and try again, or set {}.",
            provider.name, provider.key_variable
        ))),
    }
}

pub(crate) fn source(provider: &Provider, saved: bool) -> KeySource {
    match (saved, from_environment(provider)) {
        (true, _) => KeySource::Keychain,
        (false, Some(_)) => KeySource::Environment,
        (false, None) => KeySource::Missing,
    }
}

pub(crate) async fn save_key(provider: &'static Provider, key: &str) -> Result<(), Error> {
    let key = key.trim().to_owned();
    if !key.chars().all(|character| character.is_ascii_graphic()) {
        return Err(Error::Usage(
            "The key holds a space or an unusual character. Copy it again.".into(),
        ));
    }
    KEYS.add_setting(&key);
    keychain(provider.id, move |entry| entry.set_password(&key)).await.map_err(|why| {
        Error::failed(format!(
            "The key was not saved, because the system keychain is missing or locked ({why}). {REMEDY}, or set {} before you start Deskhand.",
            provider.key_variable
        ))
    })
}

pub(crate) async fn forget_key(provider: &'static Provider) -> Result<(), Error> {
    let forget = |entry: Entry| match entry.delete_credential() {
        Err(keyring::Error::NoEntry) => Ok(()),
        result => result,
    };
    keychain(provider.id, forget).await.map_err(|why| {
        Error::failed(format!(
            "The key was not removed ({why}). Unlock the keychain, then try again."
        ))
    })
}

/// The environment variable that stands in for the secret of this name.
pub(crate) fn variable_of(name: &str) -> String {
    format!(
        "DESKHAND_SECRET_{}",
        name.to_ascii_uppercase().replace(['-', '.'], "_")
    )
}

pub(crate) fn entry_of(name: &str) -> Result<String, Error> {
    let is_plain = |one: char| one.is_ascii_alphanumeric() || "_-.".contains(one);
    match !name.is_empty() && name.chars().all(is_plain) {
        true => Ok(format!("secret:{name}")),
        false => Err(Error::Usage(format!(
            "`{name}` cannot name a secret. Use letters, digits, _, - and ."
        ))),
    }
}

/// A secret that a tool's file or a setting names. The error says how to give it.
pub(crate) async fn named(name: &str) -> Result<String, Error> {
    let (entry, variable) = (entry_of(name)?, variable_of(name));
    if let Some(secret) = env::var(&variable).ok().filter(|secret| !secret.is_empty()) {
        return Ok(secret);
    }
    keychain(entry, |entry| entry.get_password()).await.map_err(|why| {
        Error::failed(format!(
            "The secret {name} is missing ({why}). The user can give it with `deskhand secrets set {name}`, or in {variable}."
        ))
    })
}

pub(crate) struct NamedSecrets;

#[async_trait]
impl Secrets for NamedSecrets {
    async fn get(&self, name: &str) -> Result<String, ToolError> {
        named(name)
            .await
            .map_err(|error| ToolError::unavailable(error.to_string()))
    }
}

/// Puts a secret in the system keychain, under a name by which files and settings can refer to it.
pub async fn save_secret(name: &str, secret: String) -> Result<(), Error> {
    if secret.is_empty() {
        return Err(Error::Usage("The secret is empty.".into()));
    }
    keychain(entry_of(name)?, move |entry| entry.set_password(&secret)).await.map_err(|why| {
        Error::failed(format!(
            "The secret was not saved, because the system keychain is missing or locked ({why}). {REMEDY}, or set {} before you start Deskhand.",
            variable_of(name)
        ))
    })
}

pub async fn forget_secret(name: &str) -> Result<(), Error> {
    let forgetting = keychain(entry_of(name)?, |entry| entry.delete_credential());
    forgetting
        .await
        .map_err(|why| Error::failed(format!("The secret {name} was not removed: {why}.")))
}

pub(crate) async fn try_keychain() -> Result<String, String> {
    let round_trip = |entry: Entry| {
        entry.set_password("a test")?;
        let read = entry.get_password();
        entry.delete_credential().and(read)
    };
    let why = match keychain("doctor", round_trip).await {
        Ok(read) if read == "a test" => return Ok("It kept a test entry, and forgot it.".into()),
        Ok(_) => "it gave back something else".into(),
        Err(why) => why,
    };
    Err(format!(
        "The system keychain is missing or locked ({why}). {REMEDY}, or give keys in the environment."
    ))
}

fn from_environment(provider: &Provider) -> Option<String> {
    let key = env::var(provider.key_variable).ok()?;
    Some(key.trim().to_owned()).filter(|key| !key.is_empty())
}

/// For work that nobody asked for, and that a silent keychain must not hold up.
pub(crate) async fn keychain_briefly<T: Send + 'static>(
    name: String,
    work: impl FnOnce(Entry) -> keyring::Result<T> + Send + 'static,
) -> Result<T, String> {
    let answer = tokio::time::timeout(BRIEFLY, keychain(name, work)).await;
    answer.unwrap_or_else(|_| Err("it did not answer".into()))
}

/// On a thread of its own: the call blocks on the desktop bus, and must not hold up quitting.
pub(crate) async fn keychain<T: Send + 'static>(
    name: impl AsRef<str> + Send + 'static,
    work: impl FnOnce(Entry) -> keyring::Result<T> + Send + 'static,
) -> Result<T, String> {
    let (done, result) = oneshot::channel();
    std::thread::spawn(move || {
        done.send(Entry::new("deskhand", name.as_ref()).and_then(work))
            .is_ok()
    });
    match tokio::time::timeout(KEYCHAIN_TIMEOUT, result).await {
        Ok(Ok(result)) => result.map_err(|error| error.to_string()),
        _ => Err("it did not answer".into()),
    }
}
