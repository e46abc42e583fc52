//! The passwords and tokens that were taken out of chats.
//!
//! They are kept in the keychain for as long as their chat is, so that it can go on and can become
//! a routine after a restart. Without a keychain they last as long as the process.

use std::{
    collections::{HashMap, HashSet},
    path::Path,
    sync::{Arc, Mutex},
};

use derive_new::new;
use deskhand_redact::Redactor;
use deskhand_store::{Store, secrets_in};
use deskhand_tool::lock;

use super::keychain::{briefly, read, with};
use crate::Result;

#[derive(new)]
pub(crate) struct ChatSecrets {
    store: Arc<Store>,
    #[new(default)]
    known: Mutex<HashMap<String, Known>>,
}

#[derive(Default)]
struct Known {
    secrets: Redactor,
    /// The ids that the keychain has been given, or asked for.
    settled: HashSet<String>,
}

fn entry(chat: &str, id: &str) -> String {
    format!("chat:{chat}:{id}")
}

/// Adds the secret of each chat and id, until the keychain fails.
async fn read_into(secrets: &Redactor, ids: impl IntoIterator<Item = (String, String)>) {
    for (chat, id) in ids {
        match briefly(read(entry(&chat, &id))).await {
            Ok(Some(secret)) => secrets.add_again(&id, &secret),
            Ok(None) => {}
            Err(_) => break,
        }
    }
}

/// What the keychain has of all chats. A store that cannot be read has none: it can still be backed up.
pub async fn of_all_chats(data: &Path) -> Redactor {
    let (data, secrets) = (data.to_owned(), Redactor::default());
    if let Ok(Ok(ids)) = tokio::task::spawn_blocking(move || secrets_in(&data)).await {
        read_into(&secrets, ids).await;
    }
    secrets
}

impl ChatSecrets {
    /// As far as they have been recalled.
    pub fn of(&self, chat: &str) -> Redactor {
        let known = lock(&self.known).get(chat).map(|it| it.secrets.clone());
        known.unwrap_or_default()
    }

    /// The chat's secrets, and the ids in its journal that are not settled and whose values it has,
    /// or lacks. Those now count as settled.
    fn unsettled(&self, chat: &str, has_value: bool) -> Result<(Redactor, Vec<String>)> {
        let mut ids = self.store.secrets_of(chat)?;
        let mut known = lock(&self.known);
        let Known { secrets, settled } = known.entry(chat.to_owned()).or_default();
        ids.retain(|id| secrets.value_of(id).is_some() == has_value && settled.insert(id.clone()));
        Ok((secrets.clone(), ids))
    }

    /// Reads from the keychain those that another process took out.
    pub async fn recall(&self, chat: &str) -> Result<()> {
        let (secrets, ids) = self.unsettled(chat, false)?;
        read_into(&secrets, ids.into_iter().map(|id| (chat.to_owned(), id))).await;
        Ok(())
    }

    /// Not before a turn's end: a keychain that asks to be unlocked would take the focus from it.
    pub async fn keep(&self, chat: &str) {
        if self.of(chat).is_empty() {
            return;
        }
        let (secrets, ids) = self.unsettled(chat, true).unwrap_or_default();
        for id in ids {
            if let Some(secret) = secrets.value_of(&id) {
                let save = move |entry: keyring::Entry| match entry.set_password(&secret) {
                    Err(keyring::Error::TooLong(..)) => Ok(()),
                    saved => saved,
                };
                if let Err(why) = briefly(with(entry(chat, &id), save)).await {
                    return tracing::warn!(chat, why, "its secrets will not outlast a restart");
                }
            }
        }
    }

    /// `ids` are those that its journal had.
    pub async fn forget(&self, chat: &str, ids: Vec<String>) {
        lock(&self.known).remove(chat);
        for id in ids {
            let forget = |entry: keyring::Entry| Ok(entry.delete_credential().is_ok());
            if briefly(with(entry(chat, &id), forget)).await.is_err() {
                break;
            }
        }
    }
}
