//! Starting programs: environment, sandbox and supervision.
//!
//! Every child runs under a keeper: a tiny fork that adopts all of the child's descendants and ends
//! them once its socket to Deskhand closes, for whatever reason. The alternatives each miss a case:
//! a process group loses whoever calls `setsid`, a parent-death signal reaches one generation, and
//! clean-up code does not run after `kill -9`. On Windows a job object does the keeper's work.

mod command;
#[cfg(unix)]
mod descriptors;
mod detached;
mod environment;
mod error;
mod identity;
pub mod limits;
mod memory;
mod sandbox;
mod search_path;
mod tree;
mod watch;

pub use command::{Child, Command};
pub use detached::Detached;
pub use error::Error;
#[cfg(windows)]
pub use identity::pipe_server;
pub use identity::program_of;
pub use memory::limit_own_memory;
pub use sandbox::{Confinement, Reach, Sandbox};
pub use search_path::{find_in, find_program, own_program, search_path, warm_up};
pub use std::process::{ExitStatus, Output, Stdio};
pub use watch::{Watcher, Write, has_a_writer};
