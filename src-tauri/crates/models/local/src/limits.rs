//! | The built-in model | {BUILT_IN_ANSWER_TOKENS} tokens an answer, {MOST_CALLS} calls a step; unloaded after {MODEL_IDLE} unused |
//! | A model's download | Silent for {MODEL_DOWNLOAD_SILENCE}; {MODEL_RETRIES} retries that gain nothing; leaves {SPARE_BYTES} of the disk free |

use std::time::Duration;

pub(crate) use deskhand_agent::limits::{LOCAL_MODEL_SILENCE, MODEL_RETRIES};
pub(crate) use deskhand_tool::limits::CONNECT_TIMEOUT;

pub const BUILT_IN_ANSWER_TOKENS: usize = 8192;
/// How long the built-in model stays in memory without use.
pub const MODEL_IDLE: Duration = Duration::from_mins(10);
pub const MODEL_DOWNLOAD_SILENCE: Duration = Duration::from_secs(60);
