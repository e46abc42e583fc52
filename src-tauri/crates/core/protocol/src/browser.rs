//! Watching a chat's browser, and taking it over.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct BrowserStatus {
    pub open: bool,
    /// The user has it, and the assistant's browser calls wait.
    pub taken_over: bool,
    /// What the assistant asks the user to do there.
    pub request: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct BrowserView {
    pub url: String,
    /// The page's own dialog, which holds the picture still.
    pub dialog: Option<PageDialog>,
    /// Absent while the page cannot be captured, and if it is still the one that was `seen`.
    pub picture: Option<BrowserPicture>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct PageDialog {
    pub text: String,
    pub takes_text: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct BrowserPicture {
    pub id: String,
    /// A `data:` URL.
    pub source: String,
    /// Of the viewport, in the units of [`BrowserInput`].
    pub width: f64,
    pub height: f64,
}

/// The user's own input. It is never recorded, and so has no `Debug`.
#[derive(Clone, Serialize, Deserialize, TS)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum BrowserInput {
    Move {
        x: f64,
        y: f64,
    },
    /// `button` and `count` are those of a DOM mouse event.
    Button {
        x: f64,
        y: f64,
        button: u8,
        count: u8,
        down: bool,
    },
    Wheel {
        x: f64,
        y: f64,
        across: f64,
        down: f64,
    },
    /// One chord: `Enter`, `ctrl+a`.
    Keys {
        keys: String,
    },
    Text {
        text: String,
    },
    Answer {
        accept: bool,
        text: String,
    },
}

/// The settings that the window can change. An empty text means the default.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct BrowserChoices {
    pub executable: String,
    pub remote: String,
    pub keep_logins: bool,
    pub headless: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct BrowserSettingsInfo {
    pub choices: BrowserChoices,
    pub ready: bool,
    /// The browser that would be used, or why there is none and how to get one.
    pub found: String,
}
