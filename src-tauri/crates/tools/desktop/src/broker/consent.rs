//! What a desktop that asks the user for itself needs of this process.

use std::{path::PathBuf, sync::OnceLock};

#[derive(Default)]
pub struct Consent {
    /// For the token by which the desktop knows that the user had it remember their yes.
    pub file: OnceLock<PathBuf>,
    /// Asks for the focus for Deskhand's window, and says whether it has come.
    pub come_forward: OnceLock<Box<dyn Fn() -> bool + Send + Sync>>,
}
