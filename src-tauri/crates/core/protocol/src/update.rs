//! What the core tells a front end as it happens.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{BrowserStatus, ChatInfo, DeskStatus, Entry};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "update", rename_all = "snake_case")]
pub enum Update {
    /// Sent only after the entry is safely stored.
    Entry {
        chat: String,
        entry: Box<Entry>,
    },
    Live {
        chat: String,
        live: Live,
    },
    /// A chat's title, state, workspace or preset changed.
    Chat {
        info: ChatInfo,
    },
    /// Another Deskhand has changed the chats.
    Elsewhere,
    /// A chat's browser opened, closed or changed hands.
    Browser {
        chat: String,
        status: BrowserStatus,
    },
    /// A chat's own desk opened, closed or changed hands.
    Desk {
        chat: String,
        status: DeskStatus,
    },
    /// An MCP server's state or tools changed.
    Servers,
    /// A routine, a run or a schedule changed.
    Routines,
}

/// Progress that is shown and not stored. A later entry supersedes it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Live {
    Text {
        delta: String,
    },
    Reasoning {
        delta: String,
    },
    /// What the model is doing before its first word. Empty once that is over.
    Preparing {
        text: String,
    },
    /// The request failed and will be sent again. Text streamed so far is void.
    Retrying {
        reason: String,
        wait_ms: u64,
    },
    /// These calls wait for the user's answer.
    Asking {
        calls: Vec<AskedCall>,
    },
    /// The user answered about these calls.
    Answered {
        calls: Vec<String>,
    },
    /// The user's messages that wait for the next step.
    Queued {
        messages: Vec<String>,
    },
    /// The agent, or a sub-agent, has come to a halt or goes on.
    Paused {
        paused: bool,
    },
    /// The agent, or a sub-agent, waits for room on the disk.
    DiskFull {
        text: String,
    },
    /// One such wait is over.
    DiskFreed,
    /// Said just before a call runs, in case no dialog said it.
    Caution {
        call: String,
        text: String,
    },
    /// Replaces the line under a running call.
    Progress {
        call: String,
        text: String,
    },
    /// More of a running command's output.
    Terminal {
        call: String,
        chunk: String,
    },
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct AskedCall {
    pub call: String,
    pub summary: String,
}
