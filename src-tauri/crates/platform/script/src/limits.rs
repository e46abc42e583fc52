//! | A script | {SCRIPT_TIME} of its own time, {SCRIPT_MEMORY}, {CALLS_IN_A_SCRIPT} calls, {SCRIPT_TEXT_BYTES} of log; the values that it gives out nested 64 deep; {SCRIPT_TEXT_BYTES} of variables kept on disk; the workers of {IDLE_SCRIPT_WORKERS} chats stay running |

use std::time::Duration;

/// Not counting the time that its calls take.
pub const SCRIPT_TIME: Duration = Duration::from_secs(30);
pub const SCRIPT_MEMORY: usize = 256 << 20;
/// What a script may log, and what is kept of its variables for after a restart.
pub const SCRIPT_TEXT_BYTES: usize = 4 << 20;
/// A chat's scripts keep their process for this long.
pub const SCRIPT_IDLE: Duration = Duration::from_mins(10);
/// The chats whose script worker waits for their next script.
pub const IDLE_SCRIPT_WORKERS: usize = 4;
