//! How a tool call ended, for the model, for scripts and for the screen.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct Outcome {
    pub status: Status,
    /// It holds text that the user did not write, and which may try to instruct the model.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    #[ts(as = "Option<bool>", optional)]
    pub outside: bool,
    /// One line for the card: "Wrote notes.md, +3 −1".
    pub summary: String,
    /// What the model reads.
    pub text: String,
    /// What the model sees. Cards show them inline.
    pub images: Vec<ImageRef>,
    /// What scripts and routines read.
    pub data: Value,
    /// What the card opens to. Without one it shows `text`.
    pub view: Option<View>,
    /// The result holds the user's data, so the chat may no longer contact new hosts unasked.
    pub private: bool,
    /// The pages that the result comes from, shown as links under the answer.
    #[serde(default)]
    pub sources: Vec<Source>,
    /// The rules that would let the call run unasked, which a routine made of it needs.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[ts(skip)]
    pub rights: Vec<String>,
    /// What it met on a page or in a window, by which a routine finds its target again.
    #[serde(default, skip_serializing_if = "Value::is_null")]
    #[ts(skip)]
    pub trace: Value,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Source {
    pub title: String,
    pub url: String,
    /// The page itself was read, and not only a search's excerpt of it.
    pub read: bool,
}

impl Outcome {
    /// An outcome that is only a status and words.
    pub fn plain(status: Status, summary: impl Into<String>, text: impl Into<String>) -> Self {
        Self {
            status,
            outside: false,
            summary: summary.into(),
            text: text.into(),
            images: Vec::new(),
            data: Value::Null,
            view: None,
            private: false,
            sources: Vec::new(),
            rights: Vec::new(),
            trace: Value::Null,
        }
    }

    pub fn is_ok(&self) -> bool {
        self.status == Status::Ok
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Ok,
    Failed,
    Denied,
    Stopped,
    /// Deskhand ended while the call ran. It is never run again.
    Unknown,
}

/// A picture in the blob store.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct ImageRef {
    pub blob: String,
    pub media_type: String,
    pub width: u32,
    pub height: u32,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum View {
    Text {
        text: String,
    },
    /// A unified diff.
    Diff {
        diff: String,
    },
    Table {
        headers: Vec<String>,
        rows: Vec<Vec<String>>,
    },
    Terminal {
        command: String,
        output: String,
        /// In words: "exit 0", "timed out after 120 s", "running".
        status: String,
        succeeded: bool,
        sandboxed: bool,
    },
}
