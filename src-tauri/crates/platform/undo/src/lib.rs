//! Recording file changes, and reverting them.
//!
//! What is about to change is saved first, in a store of our own. A file tool names it. Of a command
//! it is learnt call by call where the sandbox can hold its writes, and elsewhere by comparing
//! snapshots. A shadow git repository would be less code, but it misses ignored files, empty folders,
//! modes and nested repositories; a file watcher learns of a deletion only when the content is gone.
//!
//! Every function here blocks. `docs/undo.md` says what is promised.

mod background;
mod change;
mod checkpoint;
mod close;
mod compare;
mod content;
mod coverage;
mod destination;
mod error;
mod export;
mod git;
mod history;
mod keep;
pub mod limits;
mod net;
mod private;
mod prune;
mod recover;
mod regenerable;
mod replay;
mod revert;
mod scan;
mod seen;
mod store;
mod tree;
mod watch;

use std::{path::PathBuf, sync::Arc, time::Duration};

pub use checkpoint::Checkpoint;
pub use close::Changed;
pub use coverage::Coverage;
pub use destination::Destination;
pub use error::UndoError;
pub use watch::Watch;

/// The history in one folder. Any number of threads and processes may share that folder.
#[derive(Clone)]
pub struct Undo {
    store: Arc<store::Store>,
    limits: Limits,
    line_counts: Arc<history::LineCountCache>,
}

#[derive(Debug, Clone, Copy)]
pub struct Limits {
    pub bytes: u64,
    pub age: Duration,
    pub entries: usize,
}

impl Undo {
    /// Touches nothing: the store is opened, or made, when it is first needed.
    pub fn open(folder: impl Into<PathBuf>) -> Self {
        Self {
            store: Arc::new(store::Store::new(folder.into())),
            limits: Limits::default(),
            line_counts: Arc::default(),
        }
    }

    pub fn with_limits(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            bytes: limits::UNDO_BYTES,
            age: limits::UNDO_AGE,
            entries: limits::UNDO_ENTRIES,
        }
    }
}
