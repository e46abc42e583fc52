//! Turning a chat into a routine, and replaying it with no model.
//!
//! A routine is data: steps that name a tool, say what it acts on and what must come of it. A
//! recorded script would be more general, but nothing could then wait for a target, tell that it
//! means something else now, or repair one step. Every step is a call through the registry, so a
//! routine can do nothing that a chat with its rights could not.
//!
//! Whoever writes one, the recorder or a model, is not trusted with it. It is proved against the
//! chat's journal, and a value that has no source there keeps it from running.

mod answers;
mod cron;
mod dates;
mod format;
mod limits;
mod new_reading;
mod pager;
mod params;
mod positions;
mod preview;
mod proof;
mod reading;
mod record;
mod repair;
mod replay;
mod row_options;
mod rows;
mod service;
mod settling;
mod store;
mod tables;
mod template;
mod tools;
mod writer;

pub use cron::Cron;
use deskhand_outline::{Locator, Miss, pattern};
pub use format::{Param, Routine, Step};
pub use proof::{Oracle, Proof, Prover};
pub use record::{Recording, Secret, Source, record};
pub use repair::{Repaired, repair};
pub use replay::{Finished, Halt, Progress, Replay, Watcher};
pub use rows::{Row, read_rows};
pub use service::{
    Again, Host, Routines, RunChat, Runner, Saving, Started, Turn, Turns, for_a_shell, next_times,
};
pub use store::{Due, NewRun, RoutineStore};

type Result<T, E = deskhand_protocol::Error> = std::result::Result<T, E>;

/// The small languages inside a routine, for the fuzzer.
#[cfg(feature = "fuzzing")]
pub mod fuzzing {
    pub use deskhand_outline::pattern::{capture, exactly, matches};

    pub use crate::template::{fill, literal, names};
}
