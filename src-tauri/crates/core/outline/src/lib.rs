//! The role, name and ref tree that pages and desktop apps are both read as.
//!
//! An [`Outline`] is a flat list of lines that know their depth. A nested tree is what its sources
//! have, but paging, diffing and cutting out a subtree are all slices of a list, and a hostile page
//! cannot overflow the stack with one.

mod diff;
mod node;
mod outline;
mod page;
mod surroundings;
mod text;
mod trace;

pub use diff::Diff;
pub use node::{Node, Tree};
pub use outline::{Line, Outline};
pub use page::Page;
pub use surroundings::{Surroundings, Table, shape};
pub use trace::{Sign, Trace};
