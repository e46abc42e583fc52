//! The built-in model: its catalogue, its downloads, and the worker process that runs it.
//!
//! Tools reach the model as short signatures in the system prompt, and a grammar makes its calls
//! match their schemas. Handing the schemas to the chat template was the alternative: it takes
//! about twice the tokens, which a laptop's CPU must read before its first word.

mod catalogue;
mod download;
mod engine;
mod grammar;
mod hub;
mod library;
mod limits;
mod model;
mod name;
mod prompt;
pub mod wire;
mod worker;

pub use catalogue::Memory;
pub use engine::{Engine, Tuning};
pub use hub::Hub;
pub use library::Library;
pub use name::Name;
pub use prompt::Dialect;

/// Names the cause and the next step, for the user.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Error(String);

impl Error {
    fn disk(path: &std::path::Path, error: &std::io::Error) -> Self {
        Self(format!(
            "{} cannot be used: {error}. Check its permissions and the free space.",
            path.display()
        ))
    }
}
