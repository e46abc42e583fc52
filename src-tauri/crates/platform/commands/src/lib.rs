//! Running a command for a tool: its guards, its place in the undo history, and its report.
//!
//! Every command is a new process, even in the "persistent" shell: its folder and variables are
//! saved as text, shown in the dialog and handed to the next one. One long-lived shell lost, because
//! its sandbox could not change from call to call, and what a line means there depends on state
//! that neither a rule nor the user can see.

mod background;
mod changes;
mod commands;
mod guard;
mod job;
pub mod limits;
mod looking;
mod plan;
mod program;
mod report;
mod request;
mod shell_state;
mod text;
mod transcript;
mod witness;

pub use background::{Chosen, Id, Process};
pub use commands::Commands;
pub use guard::git_folder;
pub use looking::{Looker, Seen};
pub use plan::Plan;
pub use program::{python, why_no_bash};
pub use request::{Language, Mode, Needs, Request, What};
