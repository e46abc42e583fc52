use deskhand_agent::ModelError;
use deskhand_store::StoreError;
use deskhand_tool::{LedgerError, RuleError, ToolError};

/// Its message is for the user, and says what to do next.
#[derive(Debug, Clone, thiserror::Error)]
pub enum Error {
    /// What was asked makes no sense: a bad flag, rule or name.
    #[error("{0}")]
    Usage(String),
    #[error("{0}")]
    Failed(String),
}

impl Error {
    pub fn failed(message: impl ToString) -> Self {
        Self::Failed(message.to_string())
    }

    pub(crate) fn into_usage(self) -> Self {
        Self::Usage(self.to_string())
    }
}

macro_rules! failures {
    ($($error:ty),*) => {
        $(impl From<$error> for Error {
            fn from(error: $error) -> Self {
                Self::failed(error)
            }
        })*
    };
}

failures!(
    deskhand_local_model::Error,
    StoreError,
    LedgerError,
    ModelError,
    ToolError,
    serde_json::Error
);

impl From<RuleError> for Error {
    fn from(error: RuleError) -> Self {
        Self::Usage(error.to_string())
    }
}
