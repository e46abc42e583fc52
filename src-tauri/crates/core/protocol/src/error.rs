use std::{fmt, io, path::Path};

/// Why a request failed. Its message is for the user, and says what to do next.
///
/// It is no [`std::error::Error`] itself, so that `?` can turn any of those into `Failed`.
#[derive(Debug, Clone)]
pub enum Error {
    /// What was asked makes no sense: a bad flag, rule or name.
    Usage(String),
    Failed(String),
}

impl Error {
    pub fn usage(message: impl ToString) -> Self {
        Self::Usage(message.to_string())
    }

    pub fn failed(message: impl ToString) -> Self {
        Self::Failed(message.to_string())
    }

    /// For `map_err`, where a file or folder cannot be read or written.
    pub fn unusable(path: &Path) -> impl Fn(io::Error) -> Self + Copy {
        move |error| {
            let path = path.display();
            Self::Failed(format!(
                "{path} cannot be used: {error}. Check the path and its permissions."
            ))
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Self::Usage(message) | Self::Failed(message)) = self;
        f.write_str(message)
    }
}

impl<E: std::error::Error> From<E> for Error {
    fn from(error: E) -> Self {
        Self::failed(error)
    }
}

impl From<Error> for String {
    fn from(error: Error) -> Self {
        error.to_string()
    }
}
