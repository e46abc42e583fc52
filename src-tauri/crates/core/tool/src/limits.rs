//! | A call's arguments | Nested less than {DATA_NESTING} deep |
//! | A result given to the model | {RESULT_BYTES} or a tenth of the context, whichever is less; the rest through `read_output` |
//! | A card's text, and stored `data` | {VIEW_BYTES} |
//! | A picture given to the model | {PICTURE_SIDE} pixels a side, {PICTURE_PIXELS} in all, {PICTURE_BYTES}; a larger one is shrunk |
//! | Pictures in one request | {PICTURES_IN_A_REQUEST}, or {PICTURE_BYTES_IN_A_REQUEST}; past that the older half is dropped |
//! | A question | Denied after {DIALOG_TIMEOUT}; asked at most {QUESTIONS_PER_CALL} times about a target that keeps changing |
//! | A stopped call | {STOP_GRACE} to wind down, then its outcome is unknown |

use std::time::Duration;

/// How deep scripts and sub-agents may call each other.
pub const NESTED_CALLS: usize = 5;
pub const CALLS_IN_A_SCRIPT: usize = 1000;
pub const RESULT_BYTES: usize = 32 << 10;
/// Leaves room for the note that says how to read on.
pub const LEAST_RESULT_BYTES: usize = 1 << 10;
/// What a card shows, and the journal keeps of a result's `data`.
pub const VIEW_BYTES: usize = 256 << 10;
/// Providers shrink larger pictures without saying so, which would shift click coordinates.
pub const PICTURE_SIDE: u32 = 1568;
pub const PICTURE_PIXELS: u32 = 1_150_000;
pub const PICTURE_BYTES: usize = 3 << 20;
pub const DIALOG_TIMEOUT: Duration = Duration::from_mins(15);
/// How often one call asks about a target that keeps changing.
pub const QUESTIONS_PER_CALL: usize = 3;
/// How long a stopped call may tidy up before it is abandoned.
pub const STOP_GRACE: Duration = Duration::from_secs(10);
pub const DATA_NESTING: usize = 128;
pub const PICTURE_FILE_BYTES: u64 = 50 << 20;
/// For a notification, an alert and speech.
pub const MESSAGE_CHARACTERS: usize = 4000;
pub const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
/// Within what every provider takes. Older pictures are dropped.
pub const PICTURES_IN_A_REQUEST: usize = 20;
pub const PICTURE_BYTES_IN_A_REQUEST: usize = 16 << 20;

/// The most that one result may take of a context window: a tenth, at about four bytes a token.
pub fn result_bytes(context_tokens: Option<usize>) -> usize {
    context_tokens.map_or(RESULT_BYTES, |tokens| {
        (tokens.saturating_mul(4) / 10).clamp(LEAST_RESULT_BYTES, RESULT_BYTES)
    })
}
