//! What the page and the window around it tell each other. The core has no part in it.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// Each is answered with a [`ShellStatus`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "request", rename_all = "snake_case")]
pub enum ShellRequest {
    /// Follows the settings file, which may have changed.
    Refresh,
    /// The chat that this page shows. The others notify when they finish.
    Viewing {
        chat: Option<String>,
    },
    /// Closes the window that asks.
    Close,
    Quit,
    /// The quick window has an answer to show, and needs room for it.
    Grow,
    /// Hides the quick window, and shows this chat in the main one.
    HandOver {
        chat: Option<String>,
    },
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct ShellStatus {
    pub has_tray: bool,
    /// The key that opens the quick window. Empty if none does.
    pub quick_key: String,
    /// Why the settings' key, or starting at login, does not work.
    pub problems: Vec<String>,
    /// In percent.
    pub zoom: u16,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "event", rename_all = "snake_case")]
pub enum ShellEvent {
    /// From a menu.
    Run {
        action: String,
    },
    Open {
        chat: String,
    },
    /// The user called up the quick window.
    Summoned,
    /// What was on the clipboard then.
    Clipboard {
        text: String,
    },
}
