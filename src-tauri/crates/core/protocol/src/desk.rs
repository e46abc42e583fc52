//! The assistant's own desk. Its pictures and the user's input have the browser panel's types.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct DeskStatus {
    /// This system can have one.
    pub offered: bool,
    /// The chat works there, and not on the user's desktop.
    pub own: bool,
    /// It is running. After a restart it starts with the next desktop call.
    pub open: bool,
    /// The user has it, and the assistant's desktop calls wait.
    pub taken_over: bool,
}
