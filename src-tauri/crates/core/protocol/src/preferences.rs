use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// One line of the settings file, described so that the window can draw and find it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct Preference {
    /// As TOML spells it: `web.search`.
    pub key: String,
    pub page: String,
    pub section: String,
    pub title: String,
    pub about: String,
    pub control: Control,
    /// As it would be typed. Absent where the file says nothing.
    pub value: Option<String>,
    /// What holds without a value: as it would be typed, or else in words.
    pub usual: String,
    /// What is wrong with the file's value, and on which line.
    pub problem: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Control {
    /// `true` or `false`.
    Switch,
    /// Each value with its words.
    Choice {
        options: Vec<(String, String)>,
    },
    Text,
    Number,
    Folder,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct DatabaseInfo {
    pub name: String,
    /// Where it is, or what is wrong with its entry.
    pub server: String,
    /// "keychain", "environment" or "none".
    pub password: String,
}
