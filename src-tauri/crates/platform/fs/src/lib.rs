//! Files and their text, for the tools and for undo alike.
//!
//! Everything goes through open folders and follows no link. Checking a path and then opening it
//! would be less code, but the path may lead elsewhere by then. Every function here blocks.

mod cache;
mod diff;
pub mod disk;
mod format;
pub mod limits;
pub mod text;

pub use cache::{Cache, Entry};
pub use diff::TextDiff;
pub use format::{Format, LineEnd};
