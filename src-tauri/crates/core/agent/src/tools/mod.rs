//! The tools that belong to the loop itself.

mod branch;
mod delegate;
mod load_tools;

use std::sync::Arc;

use deskhand_tool::{Registry, Tool};

pub(crate) use delegate::Delegate;
pub(crate) use load_tools::LoadTools;

use crate::Team;

pub(crate) const LOAD_TOOLS: &str = LoadTools::NAME;

pub fn register(registry: &mut Registry, team: Arc<dyn Team>) {
    registry.register(LoadTools);
    registry.register(Delegate::new(team));
}
