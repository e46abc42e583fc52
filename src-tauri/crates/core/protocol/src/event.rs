//! What the journal holds. These types are a stored format: add to them, never reshape them.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

use crate::{Attachment, Authority, Compaction, Fill, Outcome};

/// One line of a chat's journal.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct Entry {
    /// Counts from 1 within the chat.
    pub seq: u32,
    /// Counts from 1. A user message or a resumption starts the next turn.
    pub turn: u32,
    /// Milliseconds since the Unix epoch.
    pub at: i64,
    /// The call inside which it happened: a script's, or a sub-agent's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub parent: Option<String>,
    /// On a turn's first entry, the turn that it goes on from, if not the one before. 0 is the start.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub follows: Option<u32>,
    pub event: Event,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Event {
    UserMessage {
        text: String,
    },
    /// Belongs to the message before it.
    Attached {
        attachments: Vec<Attachment>,
    },
    /// A turn that starts without a message: "Continue", "Retry", or a call made with no model.
    Resumed,
    AssistantMessage(Reply),
    /// The intent, written before the call has any effect. A refused call never starts.
    CallStarted {
        call: String,
        tool: String,
        arguments: Value,
        summary: String,
        allowed_by: Vec<Authority>,
    },
    CallFinished {
        call: String,
        tool: String,
        outcome: Outcome,
    },
    /// Something the user did outside the conversation that the model should know, such as undo.
    Note {
        text: String,
        /// The same for the user, where that takes other words.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        #[ts(optional)]
        shown: Option<String>,
    },
    /// A message that the user sent in the middle of a turn.
    Steered {
        text: String,
    },
    /// What the system prompt holds from outside the chat.
    Briefed {
        /// Of the workspace: its `AGENTS.md` and skills.
        files: Vec<String>,
        facts: Vec<String>,
    },
    Planned(Reply),
    /// A tool asked a model. Only its cost matters here: the words are in the tool's result.
    Consulted(Reply),
    Compacted(Compaction),
    /// The answer before it failed a check, and the model is told why.
    Rejected {
        reason: String,
    },
    TurnEnded {
        ending: Ending,
    },
}

impl Event {
    pub fn starts_turn(&self) -> bool {
        matches!(self, Self::UserMessage { .. } | Self::Resumed)
    }

    /// What a model wrote for it, and so what it cost.
    pub fn reply(&self) -> Option<&Reply> {
        match self {
            Self::AssistantMessage(reply) | Self::Planned(reply) | Self::Consulted(reply) => {
                Some(reply)
            }
            Self::Compacted(compaction) => compaction.summary.as_ref(),
            _ => None,
        }
    }
}

/// One answer of a model.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct Reply {
    pub text: String,
    pub reasoning: String,
    pub calls: Vec<ToolCall>,
    /// `provider/model`.
    pub model: String,
    pub usage: Usage,
    /// In US dollars. Absent where the price is unknown.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub cost: Option<f64>,
    /// The context, with this answer in it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub context: Option<Fill>,
    /// The provider's own form of this answer. Signed reasoning is valid only when replayed as is.
    pub raw: Option<RawReply>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct ToolCall {
    /// Unique within the chat.
    pub id: String,
    pub tool: String,
    /// As the model wrote them, so not always valid JSON.
    pub arguments: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct RawReply {
    /// The wire format that can replay `json`.
    pub format: String,
    pub json: Value,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Usage {
    /// The whole prompt, its cached part included.
    pub input_tokens: u64,
    pub cached_tokens: u64,
    /// The part of the prompt that was written to the cache, where that has a price of its own.
    #[serde(default)]
    pub cache_written_tokens: u64,
    pub output_tokens: u64,
}

/// Why a turn ended.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "reason", rename_all = "snake_case")]
pub enum Ending {
    Done,
    Stopped,
    StepLimit {
        steps: u32,
    },
    /// The chat has cost this many US dollars or more.
    SpendingCap {
        cap: f64,
    },
    /// The model made the same call, or round of calls, too many times in a row.
    Repeating {
        tool: String,
    },
    Failed {
        message: String,
    },
    /// Deskhand ended in the middle of the turn.
    Interrupted,
}

impl Reply {
    /// Only what it cost, for [`Event::Consulted`].
    pub fn paid(&self) -> Self {
        Self {
            model: self.model.clone(),
            usage: self.usage,
            cost: self.cost,
            ..Self::default()
        }
    }
}
