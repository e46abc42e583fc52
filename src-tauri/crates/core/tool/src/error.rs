use std::{io, path::Path};

use serde::Serialize;

/// A call's failure. The model receives it as a result, so it says what to try next.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct ToolError {
    pub kind: ErrorKind,
    pub message: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum ErrorKind {
    InvalidInput,
    NotFound,
    Denied,
    /// Denied by the user's own answer.
    Declined,
    Unavailable,
    TimedOut,
    OverLimit,
    /// The same call may work if made again.
    Retryable,
    Stopped,
    Failed,
}

macro_rules! constructors {
    ($($name:ident => $kind:ident),*) => {
        $(pub fn $name(message: impl Into<String>) -> Self {
            Self { kind: ErrorKind::$kind, message: message.into() }
        })*
    };
}

impl ToolError {
    constructors! {
        invalid => InvalidInput,
        not_found => NotFound,
        denied => Denied,
        declined => Declined,
        unavailable => Unavailable,
        timed_out => TimedOut,
        over_limit => OverLimit,
        retryable => Retryable,
        failed => Failed
    }

    pub fn stopped() -> Self {
        Self {
            kind: ErrorKind::Stopped,
            message: "The user stopped this call.".into(),
        }
    }

    /// `doing` completes "Could not …": "read", "write".
    pub fn io(doing: &str, path: &Path, error: &io::Error) -> Self {
        use io::ErrorKind as Io;
        let (kind, cause) = match error.kind() {
            Io::NotFound => (ErrorKind::NotFound, "it does not exist. Check the path"),
            Io::PermissionDenied | Io::ReadOnlyFilesystem => (
                ErrorKind::Failed,
                "the system does not permit it. Use another path, or ask the user to change its permissions",
            ),
            Io::IsADirectory => (ErrorKind::InvalidInput, "it is a folder. Name a file"),
            Io::NotADirectory => (
                ErrorKind::InvalidInput,
                "part of the path is a file, not a folder. Check the path",
            ),
            Io::StorageFull | Io::QuotaExceeded => (
                ErrorKind::OverLimit,
                "the disk is full. Ask the user to free some space",
            ),
            _ => return Self::failed(format!("Could not {doing} {}: {error}.", path.display())),
        };
        let message = format!("Could not {doing} {}: {cause}.", path.display());
        Self { kind, message }
    }
}
