use deskhand_tool::ToolError;

/// Why a step in the browser did not finish. The first two are often just what an action set off.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Fault {
    /// A dialog holds the page still. Says which, and what to do.
    Dialog(String),
    /// The document or its tab went away meanwhile.
    Gone,
    Error(ToolError),
}

pub type Step<T> = Result<T, Fault>;

impl Fault {
    pub fn closed() -> Self {
        ToolError::retryable("The browser has closed. Call browser_visit to start it again.").into()
    }

    pub fn failed(message: impl Into<String>) -> Self {
        ToolError::failed(message).into()
    }
}

/// For steps after which a dialog or a new page is an outcome to report, not an error.
pub fn unless_interrupted<T>(step: Step<T>) -> Step<Option<T>> {
    match step {
        Ok(value) => Ok(Some(value)),
        Err(Fault::Dialog(_) | Fault::Gone) => Ok(None),
        Err(error) => Err(error),
    }
}

impl From<ToolError> for Fault {
    fn from(error: ToolError) -> Self {
        Self::Error(error)
    }
}

impl From<Fault> for ToolError {
    fn from(fault: Fault) -> Self {
        match fault {
            Fault::Dialog(message) => Self::retryable(message),
            Fault::Gone => {
                Self::retryable("The page changed meanwhile. Call browser_snapshot to see it.")
            }
            Fault::Error(error) => error,
        }
    }
}
