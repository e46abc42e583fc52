//! `[app]` in the settings: how the window behaves.

use std::ops::RangeInclusive;

use serde::{Deserialize, Deserializer, de::Error as _};

use crate::{Folders, Result};

const ZOOMS: RangeInclusive<i64> = 50..=300;

#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct AppSettings {
    pub theme: Theme,
    /// In percent.
    #[serde(deserialize_with = "zoom")]
    pub zoom: u16,
    pub menu_bar: bool,
    pub close_to_tray: bool,
    pub start_at_login: bool,
    pub notifications: bool,
    /// Spelled as `Ctrl+Shift+Space`. Empty for none.
    #[serde(deserialize_with = "key")]
    pub quick_ask_key: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Theme {
    System,
    Light,
    Dark,
}

impl Default for AppSettings {
    fn default() -> Self {
        Self {
            theme: Theme::System,
            zoom: 100,
            menu_bar: true,
            close_to_tray: true,
            start_at_login: false,
            notifications: true,
            quick_ask_key: "Ctrl+Alt+Space".into(),
        }
    }
}

impl AppSettings {
    pub fn load(folders: &Folders) -> Result<Self> {
        Ok(folders.settings().load()?.app)
    }
}

fn zoom<'de, D: Deserializer<'de>>(value: D) -> Result<u16, D::Error> {
    let percent = Some(i64::deserialize(value)?).filter(|percent| ZOOMS.contains(percent));
    let (least, most) = ZOOMS.into_inner();
    (percent.and_then(|percent| percent.try_into().ok())).ok_or_else(|| {
        D::Error::custom(format!("The zoom is a percentage from {least} to {most}."))
    })
}

fn key<'de, D: Deserializer<'de>>(value: D) -> Result<String, D::Error> {
    let text = String::deserialize(value)?;
    spelled(&text).ok_or_else(|| {
        D::Error::custom(format!(
            "“{text}” is not a key for every app. Give Ctrl, Alt or Super and then a letter, a digit, Space or F1 to F12, as in Ctrl+Alt+Space; or none."
        ))
    })
}

/// Without Ctrl, Alt or Super, it would take a key away from the user's typing.
fn spelled(text: &str) -> Option<String> {
    let text = text.to_ascii_lowercase();
    let mut parts: Vec<&str> = text.split('+').map(str::trim).collect();
    let last = match parts.pop()? {
        "" | "none" if parts.is_empty() => return Some(String::new()),
        "space" => "Space".into(),
        one if one.len() == 1 && one.chars().all(|it| it.is_ascii_alphanumeric()) => {
            one.to_ascii_uppercase()
        }
        other => (1..=12)
            .map(|n| format!("F{n}"))
            .find(|name| name.eq_ignore_ascii_case(other))?,
    };
    let modifier = |part: &&str| match *part {
        "ctrl" | "control" => Some("Ctrl"),
        "alt" | "option" => Some("Alt"),
        "shift" => Some("Shift"),
        "super" | "win" | "meta" | "cmd" => Some("Super"),
        _ => None,
    };
    let given: Vec<&str> = parts.iter().map(modifier).collect::<Option<_>>()?;
    let mut held = vec!["Ctrl", "Alt", "Shift", "Super"];
    held.retain(|name| given.contains(name));
    (held.iter().any(|name| *name != "Shift")).then(|| format!("{}+{last}", held.join("+")))
}

#[cfg(test)]
mod tests {
    use super::spelled;

    #[test]
    fn a_key_is_read_in_any_spelling_and_never_takes_plain_typing() {
        for (typed, read) in [
            (" alt + CONTROL + space", Some("Ctrl+Alt+Space")),
            ("win+shift+f12", Some("Shift+Super+F12")),
            ("None", Some("")),
            ("a", None),
            ("Shift+A", None),
            ("Ctrl+", None),
            ("Ctrl+é", None),
            ("Ctrl+F13", None),
            ("Ctrl+A+B", None),
        ] {
            assert_eq!(spelled(typed).as_deref(), read, "{typed}");
        }
    }
}
