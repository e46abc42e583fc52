//! | The clipboard | {CLIPBOARD_BYTES} written |
//! | A notification, an alert or speech | {MESSAGE_CHARACTERS} characters |

pub(crate) use deskhand_process::limits::{APP_SILENCE, APP_START};
pub(crate) use deskhand_tool::limits::{DIALOG_TIMEOUT, MESSAGE_CHARACTERS};

pub const CLIPBOARD_BYTES: usize = 10 << 20;
