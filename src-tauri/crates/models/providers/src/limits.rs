//! | A model | {CONNECT_TIMEOUT} to connect; silent for {REMOTE_MODEL_SILENCE} if hosted, {LOCAL_MODEL_SILENCE} if local or a server of your own; {MODEL_STALL} of nothing but keep-alives; an answer of {MODEL_ANSWER_BYTES}; {MODEL_RETRIES} retries with jitter |

use std::time::Duration;

pub(crate) use deskhand_agent::limits::{LOCAL_MODEL_SILENCE, MODEL_RETRIES};
pub(crate) use deskhand_tool::limits::{CONNECT_TIMEOUT, result_bytes};

pub const REMOTE_MODEL_SILENCE: Duration = Duration::from_secs(120);
/// How long a stream may bring keep-alives and nothing of the answer.
pub const MODEL_STALL: Duration = Duration::from_secs(600);
/// Its text, its reasoning and its calls.
pub const MODEL_ANSWER_BYTES: usize = 16 << 20;
/// In tokens, unless the model holds less or a setting says otherwise.
pub const OLLAMA_CONTEXT: usize = 32_768;
