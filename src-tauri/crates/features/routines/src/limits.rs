//! | A routine | {ROUTINE_PATIENCE} for a target and for an outcome; {ROUTINE_PAGES} pages and {ROUTINE_ROWS} rows in a loop or a table, {ROUTINE_LOOP_DEPTH} loops deep; {ROUTINE_RESULT_BYTES} of text in a result; {ROUTINE_QUESTION_BYTES} in a question for the model; its latest {RUNS_KEPT} runs |
//! | A routine that the model writes | {WRITING_ATTEMPTS} attempts, from a chat of at most {CALLS_TO_WRITE_FROM} calls |
//! | A workflow's step | {WORKFLOW_STEP_BYTES} |

use std::time::Duration;

pub(crate) use deskhand_config::limits::INSTRUCTION_FILE_BYTES;
pub(crate) use deskhand_outline::limits::LONGEST_PAGE_WAIT;
pub(crate) use deskhand_table::limits::ROWS_IN_A_RESULT;
pub(crate) use deskhand_tool::limits::{LEAST_RESULT_BYTES, RESULT_BYTES};

/// How long a routine's step waits for its target, and then for its outcome, unless it says otherwise.
pub const ROUTINE_PATIENCE: Duration = Duration::from_secs(10);
pub const ROUTINE_PAGES: usize = 1000;
/// Of one loop, and of a table that a routine is run over.
pub const ROUTINE_ROWS: usize = 10_000;
pub const ROUTINE_LOOP_DEPTH: usize = 4;
/// Of each routine, besides those that a table's progress rests on.
pub const RUNS_KEPT: u32 = 200;
pub const ROUTINE_RESULT_BYTES: usize = 8 << 20;
pub const ROUTINE_QUESTION_BYTES: usize = 512 << 10;
pub const WRITING_ATTEMPTS: usize = 3;
pub const CALLS_TO_WRITE_FROM: usize = 400;
pub const CRON_TIMES: usize = 100;
pub const WORKFLOW_STEP_BYTES: usize = 64 << 10;
