//! Calls and reasoning that a model writes in its text.
//!
//! [`TextReader`] finds them in an answer as it streams. [`PlainRequest`] is the other half, for a
//! model that cannot be given tools in any other way.

mod forms;
mod plain;
mod reader;

pub use plain::{PlainRequest, written_call};
pub use reader::TextReader;
