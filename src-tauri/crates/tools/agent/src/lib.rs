//! The tools with which an agent keeps track, remembers, and makes tools of its own.
//!
//! None of them holds a chat's state. A task list is the latest `todo_write` in the journal, so the
//! window, an export and the model's history cannot disagree about it.

mod ask_user;
mod check;
mod custom;
mod limits;
mod memory;
mod run_script;
mod skills;
mod todo_write;

use std::sync::Arc;

pub use ask_user::Questions;
pub use check::answer_check;
pub use custom::{CustomTools, Secrets};
use deskhand_script::Scripts;
use deskhand_tool::Registry;
pub use memory::{Memories, checked_fact};
pub use run_script::RunScript;
pub use skills::{Skill, Skills};

pub struct Parts {
    pub scripts: Scripts,
    pub questions: Arc<dyn Questions>,
    pub memories: Arc<dyn Memories>,
    pub skills: Skills,
    pub custom: CustomTools,
}

/// Call it last, as no tool of the user's may take the name of one that is registered by then.
pub fn register(registry: &mut Registry, parts: Parts) {
    registry.register(todo_write::TodoWrite);
    registry.register(ask_user::AskUser(parts.questions));
    registry.register(run_script::RunScript(parts.scripts));
    registry.register(memory::Memory(parts.memories));
    registry.register(skills::LoadSkill(parts.skills));
    parts.custom.register(registry);
}
