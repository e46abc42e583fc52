//! How a tool call ended, for the model, for scripts and for the screen.

use deskhand_outline::Trace;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

use crate::Kinds;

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
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(skip)]
    pub trace: Option<Box<Trace>>,
    /// The files that a page sent during the call, or that the call saved.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[ts(skip)]
    pub downloads: Vec<Download>,
    /// The secrets and addresses of a tool that is not built in, and may be gone when the chat is saved.
    #[serde(default, skip_serializing_if = "Kinds::is_empty")]
    #[ts(skip)]
    pub kinds: Kinds,
    /// Absent where version 0.1.0 stored it, which had neither this nor `downloads`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(skip)]
    pub done: Option<Done>,
}

/// How far a call got, though it went well.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Done {
    #[default]
    Whole,
    /// There is more than its result holds.
    Part,
    /// It has an answer, and that is a no: a site's error status, or what a script was denied.
    Refused,
}

impl Done {
    pub fn part_if(has_more: bool) -> Self {
        if has_more { Self::Part } else { Self::Whole }
    }

    /// For data that comes with no word on it, by the names that such data commonly has.
    pub fn inferred(data: &Value) -> Self {
        let has_more = data["has_more"] == true || data["next_offset"].is_number();
        match data["error"].as_str() {
            Some("failed" | "denied") => Self::Refused,
            _ => Self::part_if(has_more || data["complete"] == false),
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Download {
    /// As the site gave it.
    pub name: String,
    pub state: DownloadState,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum DownloadState {
    Running,
    /// It has come, and is not saved yet.
    Waiting,
    /// To this path.
    Saved(String),
}

impl DownloadState {
    pub fn path(&self) -> Option<&str> {
        match self {
            Self::Saved(path) => Some(path),
            _ => None,
        }
    }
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
            trace: None,
            downloads: Vec::new(),
            kinds: Kinds::new(),
            done: Some(Done::Whole),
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
    /// Each place on a line, and under it, after a tab, its sentences with their changes marked:
    /// "Pay within [removed: 30] [added: 45] days."
    Edits {
        text: String,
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
