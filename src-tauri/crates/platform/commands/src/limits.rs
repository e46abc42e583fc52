//! | A command | {COMMAND_TIMEOUT} by default, {LONGEST_COMMAND_TIMEOUT} at most; {COMMAND_OUTPUT_IN_MEMORY} of output in memory, {COMMAND_OUTPUT_ON_DISK} on disk; {BACKGROUND_PROCESSES} in the background in each chat |
//! | The sandbox | Searches {GUARDED_FOLDERS} folders for git hooks and `.env` files; keeps a workspace's downloaded packages for {PACKAGE_LAYER_AGE} after its last command |
//! | A read by `git` | {SEARCH_TIME} and {GIT_OUTPUT} of output |

use std::time::Duration;

pub(crate) use deskhand_fs::limits::{SEARCH_TIME, WRITE_BYTES};
pub(crate) use deskhand_tool::limits::VIEW_BYTES;

pub const COMMAND_TIMEOUT: Duration = Duration::from_secs(120);
pub const LONGEST_COMMAND_TIMEOUT: Duration = Duration::from_secs(600);
pub const COMMAND_OUTPUT_IN_MEMORY: usize = 1 << 20;
pub const COMMAND_OUTPUT_ON_DISK: u64 = 64 << 20;
pub const BACKGROUND_PROCESSES: usize = 8;
/// How many folders are searched for git hooks and credentials before a sandboxed command.
pub const GUARDED_FOLDERS: usize = 100_000;
/// How long a workspace keeps its downloaded packages after its last command.
pub const PACKAGE_LAYER_AGE: Duration = Duration::from_hours(30 * 24);
