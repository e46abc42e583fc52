use std::{io, path::PathBuf};

use deskhand_tool::ToolError;

pub(crate) type Result<T, E = UndoError> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum UndoError {
    #[error(
        "The undo history in {} was written by a newer Deskhand, and was left as it is. Update Deskhand.", .0.display()
    )]
    Newer(PathBuf),
    #[error(
        "The undo history in {} cannot be opened ({cause}), and was left as it is. Mend that, or move the folder away to start a new history.", folder.display()
    )]
    Unopenable { folder: PathBuf, cause: String },
    #[error("The undo history is damaged: {0}. Move its folder away to start a new history.")]
    Damaged(String),
    #[error("The disk that holds the undo history is full. Free some space, then try again.")]
    DiskFull,
    #[error("The undo history could not be read or written: {0}.")]
    Storage(String),
    #[error(
        "Nothing was done, because undo no longer covers all that it did when this was allowed: {0} Make the same call again to be asked."
    )]
    Outgrown(String),
    #[error("{0}")]
    Unsaved(String),
    #[error("It is no longer there.")]
    Gone,
    #[error("Turn {turn} has no recorded change to {path}.")]
    NoSuchChange { turn: u32, path: String },
    #[error(
        "A command is still running in this workspace, and its changes are recorded when it ends. Stop it, then undo."
    )]
    StillRunning,
    #[error("Stopped.")]
    Stopped,
}

impl From<io::Error> for UndoError {
    fn from(error: io::Error) -> Self {
        match deskhand_sqlite::lacks_space(&error) {
            true => Self::DiskFull,
            false => Self::Storage(error.to_string()),
        }
    }
}

impl From<rusqlite::Error> for UndoError {
    fn from(error: rusqlite::Error) -> Self {
        use rusqlite::ErrorCode::{DatabaseCorrupt, DiskFull, NotADatabase};
        match error.sqlite_error_code() {
            Some(DiskFull) => Self::DiskFull,
            Some(DatabaseCorrupt | NotADatabase) => Self::Damaged(error.to_string()),
            _ => Self::Storage(error.to_string()),
        }
    }
}

impl From<postcard::Error> for UndoError {
    fn from(error: postcard::Error) -> Self {
        Self::Damaged(format!("a record cannot be read ({error})"))
    }
}

impl From<UndoError> for ToolError {
    fn from(error: UndoError) -> Self {
        match error {
            UndoError::Stopped => Self::stopped(),
            UndoError::Outgrown(_) => Self::retryable(error.to_string()),
            UndoError::DiskFull => Self::over_limit(error.to_string()),
            _ => Self::failed(error.to_string()),
        }
    }
}
