//! The tools that need nothing of the assistant. `routine` does, and is registered there.

mod cron;
mod workflow;

use deskhand_tool::Registry;

use crate::Book;

pub fn register(registry: &mut Registry, book: &Book) {
    registry.register(workflow::Workflow(book.clone()));
    registry.register(cron::CronTool);
}
