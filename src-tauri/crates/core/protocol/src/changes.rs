//! Changed files, and undoing them.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// The net change that one turn made to files.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct TurnChanges {
    pub turn: u32,
    pub files: Vec<FileChange>,
    /// What undo does not cover in this turn, each in words.
    pub left_out: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct FileChange {
    /// Absolute. For a move, where it went.
    pub path: String,
    pub change: ChangeKind,
    pub is_folder: bool,
    /// Absent for folders and for binary or very large files.
    pub lines: Option<LineCounts>,
    pub undone: bool,
    /// It changed during a command whose writes could not be seen, so the user may have done it.
    pub may_be_yours: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum ChangeKind {
    Created,
    Modified,
    Deleted,
    Moved { from: String },
    ModeChanged,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct LineCounts {
    pub added: u32,
    pub removed: u32,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "scope", rename_all = "snake_case")]
pub enum UndoScope {
    File {
        turn: u32,
        path: String,
    },
    Turn {
        turn: u32,
    },
    /// This turn and every later one.
    Since {
        turn: u32,
    },
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct UndoReport {
    pub restored: Vec<String>,
    /// Left as they are, for instance because the user changed them since.
    pub kept: Vec<KeptFile>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct KeptFile {
    pub path: String,
    pub reason: String,
}
