//! Profiles, memories and the state of a model's context.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::Reply;

/// A kind of agent. Empty fields mean the usual.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(default, deny_unknown_fields)]
pub struct Profile {
    pub name: String,
    pub role: String,
    pub goal: String,
    /// `provider/model`.
    pub model: String,
    pub style: AgentStyle,
    /// Tools and groups.
    pub tools: Vec<String>,
    pub max_steps: Option<u32>,
    /// It plans before its first step, and again after this many.
    pub planning_interval: Option<u32>,
    /// Added to the system prompt.
    pub instructions: String,
    pub system_prompt: String,
    pub planning_prompt: String,
    /// A JSON Schema for the final answer, as JSON text.
    pub output_schema: String,
    /// Scripts that judge the final answer.
    pub checks: Vec<String>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum AgentStyle {
    #[default]
    ToolCalling,
    /// It acts only by writing scripts.
    Code,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct Profiles {
    pub built_in: Vec<Profile>,
    pub own: Vec<Profile>,
    /// What is wrong with the files that could not be read.
    pub problems: Vec<String>,
    /// The prompts that a profile can replace.
    pub system_prompt: String,
    pub planning_prompt: String,
}

/// Something remembered across chats.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Fact {
    pub id: i64,
    pub text: String,
    /// Milliseconds since the Unix epoch.
    pub updated_at: i64,
}

/// How full a model's context is.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Fill {
    pub tokens: u64,
    /// Absent where the provider does not say.
    pub window: Option<u64>,
    /// The window was worked out from a request that the provider found too long.
    pub inferred: bool,
}

/// A change to what the model is shown of the past. The journal keeps all of it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct Compaction {
    pub trimmed: Vec<Trimmed>,
    pub opening: Option<Opening>,
    /// The model's summary, which is part of the opening.
    pub summary: Option<Reply>,
    pub tokens_before: u64,
    pub after: Fill,
}

/// A result that now reads so, and has no pictures.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Trimmed {
    pub call: String,
    pub text: String,
}

/// A message that stands in for all entries before `kept_from`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Opening {
    pub text: String,
    pub kept_from: u32,
}
