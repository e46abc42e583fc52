//! The tools beside `routine`, which is part of the service.

mod cron;
mod workflow;

use deskhand_tool::Registry;

use crate::RoutineStore;

pub fn register(registry: &mut Registry, book: &RoutineStore) {
    registry.register(workflow::Workflow(book.clone()));
    registry.register(cron::CronTool);
}
