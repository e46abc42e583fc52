//! | Attachments | {ATTACHMENTS_IN_A_MESSAGE} in a message, each cut like a result |
//! | A preview in the side panel | 8 pages, {PREVIEW_ROWS} rows of {PREVIEW_COLUMNS} columns, or {PREVIEW_BYTES} of text |
//! | A deleted chat | Erased within {TRASH_AGE}, or when the window next runs |
//! | The record of `deskhand call` and MCP clients | {UNDO_AGE} |

use std::time::Duration;

pub(crate) use deskhand_agent::limits::STEPS_IN_A_TURN;
pub(crate) use deskhand_store::limits::TITLE_CHARACTERS;
pub(crate) use deskhand_tool::limits::{DIALOG_TIMEOUT, RESULT_BYTES, STOP_GRACE, result_bytes};
pub(crate) use deskhand_undo::limits::{UNDO_AGE, UNDO_BYTES};

pub const ATTACHMENTS_IN_A_MESSAGE: usize = 20;
pub const PREVIEW_ROWS: usize = 500;
pub const PREVIEW_COLUMNS: usize = 50;
pub const PREVIEW_BYTES: usize = 256 << 10;
/// How long a deleted chat can be brought back, at most.
pub const TRASH_AGE: Duration = Duration::from_mins(10);
/// How long `@` looks for files in a large workspace.
pub const FILE_SUGGESTION_TIME: Duration = Duration::from_millis(400);
