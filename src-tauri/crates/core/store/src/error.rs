use std::{io, path::Path};

use deskhand_sqlite::{is_disk_full, lacks_space};
use deskhand_tool::{LedgerError, RuleError, shortened};
use rusqlite::ErrorCode;

/// Says what happened to the store and what to do about it.
#[derive(Debug, thiserror::Error)]
#[error(transparent)]
pub struct StoreError(LedgerError);

impl From<StoreError> for LedgerError {
    fn from(error: StoreError) -> Self {
        error.0
    }
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum Fault {
    #[error(transparent)]
    Sql(#[from] rusqlite::Error),
    #[error(transparent)]
    Migration(#[from] rusqlite_migration::Error),
    #[error(transparent)]
    Json(#[from] serde_json::Error),
    #[error(transparent)]
    Rule(#[from] RuleError),
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error("format {0}")]
    Newer(u32),
    #[error("There is no chat with the id {0}. `deskhand chats list` shows the ids.")]
    NoChat(String),
    #[error("This chat has no turn {0}. Open the chat again.")]
    NoTurn(u32),
    #[error("There is no rule with the id {0}. `deskhand rules` shows the ids.")]
    NoRule(i64),
    #[error("There is no memory with the id {0}. `deskhand memory` shows the ids.")]
    NoFact(i64),
}

impl Fault {
    pub(crate) fn at(self, folder: &Path) -> StoreError {
        let file = folder.join(crate::FILE);
        let file = file.display();
        let cause = match &self {
            Self::Sql(err)
            | Self::Migration(rusqlite_migration::Error::RusqliteError { err, .. }) => Some(err),
            _ => None,
        };
        if cause.is_some_and(|error| is_disk_full(error, folder))
            || matches!(&self, Self::Io(error) if lacks_space(error))
        {
            let words = format!("The disk that holds {file} is full. Free some space.");
            return StoreError(LedgerError::DiskFull(words));
        }
        let code = cause.and_then(rusqlite::Error::sqlite_error_code);
        // SQLite quotes all of a migration that fails.
        let why = shortened(&cause.map_or(self.to_string(), ToString::to_string), 120);
        StoreError(LedgerError::Failed(match (&self, code) {
            (Self::NoChat(_) | Self::NoTurn(_) | Self::NoRule(_) | Self::NoFact(_), _) => {
                self.to_string()
            }
            (Self::Newer(_), _) => format!(
                "{file} was written by a newer Deskhand ({self}), and was left as it is. Update Deskhand to open it."
            ),
            (Self::Migration(_) | Self::Json(_) | Self::Rule(_), _)
            | (_, Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase)) => format!(
                "{file} is damaged ({why}), and was left as it is. Restore it from a backup, or move it away to start afresh."
            ),
            _ => format!(
                "{file} cannot be used ({self}). Check its folder's permissions and free space."
            ),
        }))
    }
}
