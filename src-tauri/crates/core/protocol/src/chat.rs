use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{Entry, Preset};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct ChatInfo {
    pub id: String,
    /// Empty until the first message.
    pub title: String,
    pub workspace: String,
    pub preset: Preset,
    /// The name of its profile. Empty for the usual one.
    pub agent: String,
    /// Milliseconds since the Unix epoch.
    pub created_at: i64,
    pub updated_at: i64,
    pub state: ChatState,
    #[serde(default)]
    pub pinned: bool,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum ChatState {
    #[default]
    Idle,
    Thinking,
    Acting,
    /// A dialog or a question is waiting for the user's answer.
    Waiting,
    Paused,
    /// Another Deskhand, such as the command line, is running it.
    Elsewhere,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct Chat {
    pub info: ChatInfo,
    pub entries: Vec<Entry>,
}

/// Which turns of a chat to read.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(tag = "at", rename_all = "snake_case")]
pub enum Place {
    End,
    Before { turn: u32 },
    From { turn: u32 },
}

/// A few whole turns of a chat's current version.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct ChatPage {
    pub info: ChatInfo,
    pub entries: Vec<Entry>,
    /// Whether there are turns before these.
    pub earlier: bool,
    /// For each of these turns that has other versions, all of them, oldest first.
    pub versions: Vec<Vec<u32>>,
    /// Of the whole chat with all its versions, up to and including the entry `seq`.
    pub spent: Spending,
    pub seq: u32,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct Spending {
    pub input: u64,
    pub cached: u64,
    pub output: u64,
    /// Of the answers whose price is known.
    pub dollars: f64,
    pub unpriced: bool,
}

/// A chat that a search found.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct Hit {
    pub info: ChatInfo,
    /// The latest that matches. Absent where the title does.
    pub turn: Option<u32>,
    /// Of that turn, or of the title. Every second piece is a match.
    pub excerpt: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum ExportFormat {
    Markdown,
    Json,
}

/// A command that a chat started in the background.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct ProcessInfo {
    pub id: String,
    pub name: Option<String>,
    pub command: String,
    pub running: bool,
    pub status: String,
    /// The end of what it printed.
    pub output: String,
}
