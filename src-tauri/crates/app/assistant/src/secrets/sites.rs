//! Sites' passwords. The keychain has them, and a file says which there are: a keychain cannot be
//! listed, and one that is locked must not be woken for a site that it has nothing for.

use std::{
    fs::{self, File},
    io::ErrorKind::NotFound,
    path::{Path, PathBuf},
    sync::Arc,
};

use async_trait::async_trait;
use deskhand_config::write_text;
use deskhand_tool::{Approver, Login, PasswordAnswer, PasswordQuestion};
use deskhand_tools_browser::{Account, Passwords, origin_of};
use serde::{Deserialize, Serialize};

use super::keychain::{self, REMEDY};
use crate::{Error, Result, ui::Ui};

const VERSION: u32 = 1;

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct SavedPassword {
    pub origin: String,
    pub name: String,
    /// It is for HTTP sign-in, of which an origin has one.
    pub basic: bool,
}

#[derive(Default, Serialize, Deserialize)]
struct List {
    version: u32,
    #[serde(default)]
    passwords: Vec<SavedPassword>,
}

pub(crate) struct SitePasswords {
    file: PathBuf,
    ui: Arc<Ui>,
}

impl SavedPassword {
    fn account(&self) -> Account {
        Account {
            origin: self.origin.clone(),
            name: (!self.basic).then(|| self.name.clone()),
        }
    }
}

/// No other secret's entry begins so, and an origin has no space.
fn entry(Account { origin, name }: &Account) -> String {
    match name {
        Some(name) => format!("site:{origin} {name}"),
        None => format!("site:{origin}"),
    }
}

fn origin_in(site: &str) -> Result<String> {
    origin_of(site).ok_or_else(|| {
        Error::Usage(format!(
            "`{site}` is not a site's address. Write it as in https://example.com."
        ))
    })
}

impl SitePasswords {
    pub fn new(data: &Path, ui: Arc<Ui>) -> Self {
        let file = data.join("browser").join("passwords.json");
        Self { file, ui }
    }

    pub fn list(&self) -> Result<Vec<SavedPassword>> {
        let text = match fs::read_to_string(&self.file) {
            Err(error) if error.kind() == NotFound => return Ok(Vec::new()),
            text => text.map_err(Error::unusable(&self.file))?,
        };
        let file = self.file.display();
        match serde_json::from_str::<List>(&text) {
            Ok(list) if list.version <= VERSION => Ok(list.passwords),
            Ok(_) => Err(Error::failed(format!(
                "{file} was written by a newer Deskhand. Update Deskhand."
            ))),
            Err(error) => Err(Error::failed(format!(
                "{file}, the list of saved passwords, is damaged ({error}). Move it away."
            ))),
        }
    }

    /// Under a lock, as another Deskhand may be changing it too.
    fn replace(&self, account: &Account, new: Option<SavedPassword>) -> Result<()> {
        let locking = || {
            self.file.parent().map_or(Ok(()), fs::create_dir_all)?;
            let lock = File::create(self.file.with_extension("lock"))?;
            lock.lock().map(|()| lock)
        };
        let _lock = locking().map_err(Error::unusable(&self.file))?;
        let mut passwords = self.list()?;
        passwords.retain(|it| it.account() != *account);
        passwords.extend(new);
        passwords.sort();
        let version = VERSION;
        let text = serde_json::to_string_pretty(&List { version, passwords });
        write_text(&self.file, &text.map_err(Error::failed)?).map_err(Error::unusable(&self.file))
    }

    /// `origin` may be any address on the site.
    pub async fn add(&self, mut saved: SavedPassword, password: String) -> Result<()> {
        if password.is_empty() {
            return Err(Error::usage("The password is empty."));
        }
        saved.origin = origin_in(&saved.origin)?;
        let account = saved.account();
        // What the list cannot take would be in the keychain with no way to forget it.
        self.list()?;
        let saving = keychain::with(entry(&account), move |it| it.set_password(&password));
        saving.await.map_err(|why| {
            Error::failed(format!(
                "The password was not saved, because the system keychain is missing or locked ({why}). {REMEDY}."
            ))
        })?;
        self.replace(&account, Some(saved))
    }

    async fn remove(&self, is_meant: impl Fn(&SavedPassword) -> bool) -> Result<usize> {
        let mut meant = self.list()?;
        meant.retain(is_meant);
        for account in meant.iter().map(SavedPassword::account) {
            keychain::remove(entry(&account), "password").await?;
            self.replace(&account, None)?;
        }
        Ok(meant.len())
    }

    pub async fn forget_one(&self, site: &str, name: &str) -> Result<()> {
        let origin = origin_in(site)?;
        match self
            .remove(|it| it.origin == origin && it.name == name)
            .await?
        {
            0 => Err(Error::failed(format!(
                "No password of {name} is saved for {origin}. `deskhand secrets sites` lists them."
            ))),
            _ => Ok(()),
        }
    }

    pub async fn forget_all(&self) -> Result<()> {
        self.remove(|_| true).await.map(drop)
    }
}

#[async_trait]
impl Passwords for SitePasswords {
    async fn ask(&self, question: &PasswordQuestion) -> PasswordAnswer {
        self.ui.ask_password(question).await
    }

    async fn saved(&self, account: &Account) -> Result<Option<Login>, String> {
        let all = self.list().map_err(|error| error.to_string())?;
        let Some(saved) = all.into_iter().find(|it| it.account() == *account) else {
            return Ok(None);
        };
        let password = keychain::read(entry(account)).await.map_err(|why| {
            format!("The saved password could not be read from the system keychain ({why}).")
        })?;
        Ok(password.map(|password| Login {
            name: saved.name,
            password,
            keep: true,
        }))
    }

    async fn save(&self, account: &Account, login: &Login) -> Result<(), String> {
        let saved = SavedPassword {
            origin: account.origin.clone(),
            name: account.name.as_ref().unwrap_or(&login.name).clone(),
            basic: account.name.is_none(),
        };
        let adding = self.add(saved, login.password.clone());
        adding.await.map_err(|error| error.to_string())
    }

    async fn forget(&self, account: &Account) -> Result<(), String> {
        let removed = self.remove(|it| it.account() == *account).await;
        removed.map(drop).map_err(|error| error.to_string())
    }
}
