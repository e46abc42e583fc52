//! Routines, their runs and their schedules.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::ImageRef;

/// Values by their parameters' names.
pub type Params = BTreeMap<String, String>;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct RoutineInfo {
    pub name: String,
    pub about: String,
    pub file: String,
    /// The file's own text.
    pub text: String,
    /// What is wrong with the file. It then has no steps.
    pub problem: Option<String>,
    /// Where it runs from the window.
    pub workspace: String,
    pub params: Vec<ParamInfo>,
    pub steps: Vec<StepInfo>,
    /// It does not run until there are none.
    pub unsettled: Vec<UnsettledInfo>,
    pub rights: Vec<RightInfo>,
    pub needs_model: bool,
    pub last_run: Option<RunInfo>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct ParamInfo {
    pub name: String,
    pub about: String,
    pub default: Option<String>,
    /// It also takes words such as "yesterday".
    pub is_date: bool,
    /// The keychain entry that it comes from unless it is given.
    pub secret: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct StepInfo {
    /// "3", or "3.1" inside a loop.
    pub number: String,
    pub words: String,
    /// What is checked afterwards.
    pub check: Option<String>,
    pub note: Option<String>,
    pub by_model: bool,
    /// What can be changed without touching the file's text.
    pub parts: Vec<StepPart>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct StepPart {
    pub key: String,
    pub label: String,
    /// It may hold `{{ expressions }}`.
    pub value: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum StepChange {
    /// By the keys of its parts.
    Set {
        values: Params,
    },
    Remove,
    MoveUp,
    MoveDown,
}

/// A value or a choice of the chat that has no source.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct UnsettledInfo {
    /// From 1. Settling one renumbers those after it.
    pub number: u32,
    /// The first that has it.
    pub step: String,
    /// Absent for a choice.
    pub value: Option<String>,
    pub why: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Settlement {
    Same,
    Ask,
    Assistant,
}

/// What a run would do.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct RunPreview {
    pub changes: Vec<Foreseen>,
    /// Where and why it would stop, after those changes.
    pub stop: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct Foreseen {
    pub step: String,
    pub words: String,
    /// Lines with more: each file of a move, or the changes to a text.
    pub details: Vec<String>,
    /// If not, it depends on a page, an app or an earlier change.
    pub is_certain: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct RightInfo {
    pub rule: String,
    pub words: String,
    pub granted: bool,
}

/// What saving a chat would give.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct RoutineDraft {
    pub steps: Vec<StepInfo>,
    /// Values that the user gave and the steps use, each under a name that fits it.
    pub suggested: Vec<(String, String)>,
    pub unsettled: Vec<UnsettledInfo>,
    /// A model is set up, so saving has it write the routine, starting from these steps.
    pub has_writer: bool,
    pub left_out: u32,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct SavedRoutine {
    pub routine: RoutineInfo,
    /// What the user should know or do before its first run.
    pub notes: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum RunStatus {
    Running,
    /// For the user's answer, or for them to sign in.
    Waiting,
    Done,
    /// By itself, because the world is not as it was recorded.
    Halted,
    Denied,
    /// By the user.
    Stopped,
    /// Deskhand ended in the middle of it.
    Unknown,
    /// It came due while the run before it was still going.
    Skipped,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct RunInfo {
    pub id: i64,
    /// Empty for a scheduled prompt.
    pub routine: String,
    /// Its calls are this turn of this chat. Empty for a run that never began.
    pub chat: String,
    pub turn: u32,
    pub status: RunStatus,
    /// Without secrets.
    pub params: Params,
    pub schedule: Option<i64>,
    /// Of a table, from 1.
    pub row: Option<u32>,
    /// Milliseconds since the Unix epoch.
    pub started_at: i64,
    pub ended_at: Option<i64>,
    /// The step that it is at or stopped at.
    pub step: Option<String>,
    pub step_words: String,
    /// Why it stopped, or else what its last step said.
    pub text: String,
    pub picture: Option<ImageRef>,
    /// It got as far as a step that may have changed or sent something.
    pub acted: bool,
    /// The changes that it made, in words.
    pub did: Vec<String>,
}

/// A table whose rows each give one run its parameters.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct Batch {
    pub file: String,
    pub rows: Vec<BatchRow>,
    /// What was left out or found odd in the file.
    pub notes: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct BatchRow {
    /// From 1.
    pub number: u32,
    /// Without secrets.
    pub params: Params,
    /// Of its latest run.
    pub status: Option<RunStatus>,
    /// It was begun and not finished, so it runs again only on request.
    pub in_doubt: bool,
    /// An earlier table had the same row, so it is in doubt whether it is meant again.
    pub is_repeat: bool,
    pub text: String,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct Schedule {
    /// Either a routine with its parameters, or a prompt.
    pub routine: String,
    pub params: Params,
    pub prompt: String,
    pub cron: String,
    pub paused: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct ScheduleInfo {
    pub id: i64,
    #[serde(flatten)]
    pub schedule: Schedule,
    pub workspace: String,
    pub times: Times,
    pub last_run: Option<RunInfo>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct Times {
    pub words: String,
    /// Milliseconds since the Unix epoch.
    pub next: Vec<i64>,
}
