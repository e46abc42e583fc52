//! | Steps in a turn | {STEPS_IN_A_TURN}, its sub-agents' included, then "Continue"; {IDENTICAL_CALLS_IN_A_ROW} identical calls or rounds of calls in a row pause it |
//! | A checked answer | {ANSWER_RETRIES} retries |
//! | Sub-agents | {SUB_AGENTS_AT_ONCE} at once for each agent; with scripts, {NESTED_CALLS} deep |

use std::time::Duration;

pub(crate) use deskhand_tool::limits::{
    PICTURE_BYTES_IN_A_REQUEST, PICTURES_IN_A_REQUEST, result_bytes,
};

pub const STEPS_IN_A_TURN: u32 = 50;
pub const IDENTICAL_CALLS_IN_A_ROW: usize = 5;
/// The most calls in a round whose repetition, with the same results, counts as a loop.
pub const CALLS_IN_A_ROUND: usize = 6;
/// How often an answer that fails its checks is asked for again.
pub const ANSWER_RETRIES: u32 = 3;
pub const SUB_AGENTS_AT_ONCE: usize = 8;
pub const LOCAL_MODEL_SILENCE: Duration = Duration::from_secs(300);
pub const MODEL_RETRIES: u32 = 4;
