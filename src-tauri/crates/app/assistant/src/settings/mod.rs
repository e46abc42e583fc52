//! What the user has set: the file, its contents, and the services that change it.

mod app;
pub mod databases;
mod file;
mod preferences;

use std::{collections::BTreeMap, num::NonZeroUsize, path::PathBuf};

use deskhand_providers::ModelSettings;
use deskhand_tool::Restrictions;
use deskhand_tools_browser::BrowserSettings;
use deskhand_tools_dev::DevSettings;
use deskhand_tools_web::WebSettings;
use serde::Deserialize;

pub use app::{AppSettings, Theme};
pub(crate) use databases::{Connections, DatabaseSettings};
pub(crate) use file::{SettingsFile, SettingsText};
pub(crate) use preferences::Preferences;
pub use preferences::open_settings_file;

use crate::models::LocalSettings;

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Settings {
    /// Checked before the rest is read.
    #[serde(rename = "version")]
    _version: i64,
    /// `provider/model`.
    pub model: Option<String>,
    /// For one chat, in US dollars.
    pub spending_cap: Option<f64>,
    /// Where to look for running model servers.
    pub discover: Option<Vec<String>>,
    /// Where the window's new chats work.
    pub workspace: Option<PathBuf>,
    pub app: AppSettings,
    pub local: LocalSettings,
    pub providers: BTreeMap<String, ProviderSettings>,
    pub browser: BrowserSettings,
    pub databases: BTreeMap<String, DatabaseSettings>,
    pub files: Restrictions,
    pub dev: DevSettings,
    pub web: WebSettings,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct ProviderSettings {
    pub base_url: Option<String>,
    /// Its key is in the system keychain.
    pub keychain: bool,
    pub api_version: Option<String>,
    pub requests_per_minute: Option<NonZeroUsize>,
    /// For the models that have none of their own.
    pub context_tokens: Option<usize>,
    pub models: BTreeMap<String, ModelSettings>,
}

impl Settings {
    pub fn has_saved_key(&self, provider: &str) -> bool {
        self.providers.get(provider).is_some_and(|it| it.keychain)
    }

    pub fn has_saved_password(&self, database: &str) -> bool {
        self.databases.get(database).is_some_and(|it| it.keychain)
    }
}
