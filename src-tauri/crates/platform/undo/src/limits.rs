//! | Undo history | {UNDO_BYTES} or {UNDO_AGE}; one command may destroy {UNDO_BYTES}, and one checkpoint holds {UNDO_ENTRIES} files and folders |

use std::time::Duration;

pub const UNDO_BYTES: u64 = 2048 << 20;
pub const UNDO_AGE: Duration = Duration::from_hours(30 * 24);
/// Files and folders that one checkpoint walks.
pub const UNDO_ENTRIES: usize = 500_000;
