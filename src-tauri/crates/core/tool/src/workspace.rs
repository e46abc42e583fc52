//! A workspace that is renamed or removed while a chat works in it.

use std::path::Path;

use crate::{Places, ToolError};

impl Places {
    /// Tools make the folders on the way to `path`, and would so make a second, empty workspace.
    pub fn require_workspace(&self, path: &Path) -> Result<(), ToolError> {
        match !path.starts_with(&self.workspace) || self.workspace.is_dir() {
            true => Ok(()),
            false => Err(ToolError::not_found(format!(
                "The workspace {} has been moved or deleted, so nothing was written. Ask the user to put it back, or to choose it again where it is now.",
                self.workspace.display()
            ))),
        }
    }
}
