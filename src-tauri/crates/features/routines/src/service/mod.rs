//! Routines as the front ends use them.
//!
//! [`Routines`] keeps their files, rights, runs and schedules, and is all that the `routine` tool
//! reaches. [`Runner`] stands above it, and starts runs in chats of their own.

mod files;
mod host;
mod locks;
mod replaying;
mod rights;
mod runner;
mod saving;
mod schedules;
pub(crate) mod tool;

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use deskhand_store::Store;
use deskhand_tool::Registry;
use tokio::sync::Notify;

pub use files::for_a_shell;
pub use host::{Host, RunChat, Turn, Turns};
pub use runner::{Again, Runner, Started};
pub use saving::Saving;
pub use schedules::next_times;

use crate::RoutineStore;

pub struct Routines {
    folder: PathBuf,
    locks: locks::Locks,
    store: RoutineStore,
    rescheduled: Notify,
    /// Until the routine that they were asked for is saved.
    answers: crate::proof::Answers,
    chats: Arc<Store>,
    host: Box<dyn Host>,
}

impl Routines {
    /// `config` and `data` are Deskhand's two folders. Neither is touched yet.
    pub fn new(config: &Path, data: &Path, chats: Arc<Store>, host: Box<dyn Host>) -> Self {
        Self {
            folder: config.join("routines"),
            locks: locks::Locks(data.join("locks")),
            store: RoutineStore::new(data),
            rescheduled: Notify::new(),
            answers: Default::default(),
            chats,
            host,
        }
    }

    pub fn register(self: &Arc<Self>, registry: &mut Registry) {
        crate::tools::register(registry, &self.store);
        registry.register(tool::RoutineTool(self.clone()));
    }

    /// Passes on the result of a change, and tells the front end of it.
    fn changed<T>(&self, result: T) -> T {
        self.host.changed();
        result
    }
}
