use std::path::PathBuf;

use serde::{Deserialize, Deserializer, Serialize};

/// The `[browser]` table of the settings file.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct BrowserSettings {
    /// A name or a path. `DESKHAND_BROWSER` overrides it; with neither, the first one found.
    #[serde(deserialize_with = "unless_empty")]
    pub executable: Option<PathBuf>,
    /// Its WebDriver program, if that is not beside it or on the `PATH`.
    #[serde(deserialize_with = "unless_empty")]
    pub driver: Option<PathBuf>,
    /// A WebDriver server, such as a Selenium Grid, to use instead of a browser on this machine.
    #[serde(deserialize_with = "unless_empty")]
    pub remote: Option<String>,
    /// Keeps cookies and logins from chat to chat, in a profile of Deskhand's own.
    pub keep_logins: bool,
    /// No window, even where there is a display.
    pub headless: bool,
    /// More for the browser's command line.
    pub arguments: Vec<String>,
}

/// TOML has no null, so an empty text is how a setting is cleared.
fn unless_empty<'de, D: Deserializer<'de>, T: From<String>>(
    text: D,
) -> Result<Option<T>, D::Error> {
    let text = Option::<String>::deserialize(text)?;
    Ok(text.filter(|text| !text.trim().is_empty()).map(T::from))
}
