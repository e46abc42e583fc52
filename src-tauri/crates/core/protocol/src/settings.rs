use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// The settings as the window may see them. Keys are never in here.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct SettingsInfo {
    /// Absent until a model is set up.
    pub model: Option<ModelChoice>,
    pub providers: Vec<ProviderInfo>,
    /// The most that one chat may cost, in US dollars.
    pub spending_cap: Option<f64>,
    /// The user's home folder, for showing paths as `~/…`.
    pub home: String,
    /// Where the settings are kept.
    pub file: String,
    pub version: String,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct ModelChoice {
    pub provider: String,
    pub model: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct ProviderInfo {
    pub id: String,
    pub name: String,
    /// One sentence on what it is.
    pub about: String,
    pub base_url: String,
    pub needs_key: bool,
    /// The environment variable that is read when the keychain has no key.
    pub key_variable: String,
    pub key: KeySource,
    /// The user has given it a key or an address.
    pub set_up: bool,
}

/// A model server that is running.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct FoundServer {
    pub name: String,
    pub provider: String,
    pub base_url: String,
    pub models: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum KeySource {
    Missing,
    Keychain,
    Environment,
}
