//! The agent loop, its context and its sub-agents.
//!
//! The loop keeps no history of its own: before each step it reads what the journal has gained.
//! A list kept beside the journal would be quicker to write, and wrong after every crash or stop.

mod agent;
mod answer;
mod budget;
mod context;
mod control;
mod history;
mod journal;
pub mod limits;
mod model;
mod notebook;
mod observer;
mod prompt;
mod repeats;
mod run;
pub mod signature;
mod text;
mod tools;

pub use agent::{Agent, Team};
pub use answer::check_schema;
pub use budget::Budget;
pub use control::Control;
pub use journal::{Journal, end_turn};
pub use model::*;
pub use notebook::Notebook;
pub use observer::{Observer, StepReport};
pub use prompt::{Background, Briefing, PLANNING_PROMPT, SYSTEM_PROMPT};
pub use run::Run;
pub use text::{PlainRequest, TextReader, written_call};
pub use tools::register;
