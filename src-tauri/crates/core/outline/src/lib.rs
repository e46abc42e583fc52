//! The role, name and ref tree that pages and desktop apps are both read as, and the targets and
//! keys by which both are used.
//!
//! An [`Outline`] is a flat list of lines that know their depth. A nested tree is what its sources
//! have, but paging, diffing and cutting out a subtree are all slices of a list, and a hostile page
//! cannot overflow the stack with one.

mod diff;
pub mod keys;
pub mod limits;
mod locator;
mod node;
mod on;
mod outline;
mod overview;
mod page;
pub mod pattern;
mod rows;
mod surroundings;
mod target;
mod text;
mod trace;

pub use diff::Diff;
pub use locator::{Locator, Miss};
pub use node::{Node, Tree};
pub use on::{On, Spot, Use};
pub use outline::{Line, Outline};
pub use overview::{Kept, Overview};
pub use page::Page;
pub use surroundings::{Surroundings, Table, shape};
pub use target::Target;
pub use trace::{Sign, Trace};
