//! Rules and the record of who allowed what.

use std::fmt;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::Status;

/// How much a chat may do without asking.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Preset {
    ReadOnly,
    #[default]
    Ask,
    /// Edits and sandboxed commands in the workspace run unasked, as long as they can be undone.
    TrustWorkspace,
}

/// Why a call was allowed to run.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(tag = "by", rename_all = "snake_case")]
pub enum Authority {
    /// It needs no question.
    Default,
    TrustedWorkspace,
    Rule {
        rule: String,
    },
    User {
        lasting: Lasting,
    },
    /// The `--auto` flag.
    Auto,
}

impl fmt::Display for Authority {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Default => f.write_str("needs no approval"),
            Self::TrustedWorkspace => f.write_str("trusted workspace"),
            Self::Rule { rule } => write!(f, "rule {rule}"),
            Self::User { lasting } => f.write_str(match lasting {
                Lasting::Once => "you allowed it once",
                Lasting::Chat => "you allowed it for this chat",
                Lasting::Always => "you allowed it always",
            }),
            Self::Auto => f.write_str("--auto"),
        }
    }
}

/// How long a yes lasts.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Lasting {
    Once,
    Chat,
    Always,
}

/// A remembered rule.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct RuleInfo {
    pub id: i64,
    pub allow: bool,
    /// In the rule syntax: `write(/home/me/notes)`.
    pub rule: String,
    /// In plain words: "Change files in /home/me/notes".
    pub words: String,
    /// The one chat that it holds for. Without one it holds always.
    pub chat: Option<String>,
    pub chat_title: Option<String>,
    pub created_at: i64,
}

/// By which the activity can be filtered. Each entry is of one kind.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum ActivityKind {
    /// It needed no permission.
    Unasked,
    Allowed,
    Denied,
    /// Or it was stopped, or its outcome is unknown.
    Failed,
    /// Or a redo. It is no call, and has no tool.
    Undo,
}

impl ActivityKind {
    pub const CALLS: [Self; 4] = [Self::Unasked, Self::Allowed, Self::Denied, Self::Failed];
}

/// One call or undo, as the activity view lists it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct Activity {
    /// Pass the last one as `before` to read on.
    pub id: i64,
    pub at: i64,
    pub chat: String,
    pub turn: u32,
    pub chat_title: String,
    /// Calls from `deskhand call` and MCP clients have no conversation to open.
    pub in_conversation: bool,
    pub tool: String,
    pub summary: String,
    /// Absent while the call runs.
    pub status: Option<Status>,
    /// Empty for a call that never started.
    pub allowed_by: Vec<Authority>,
}
