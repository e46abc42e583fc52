//! Who may run a chat. The system frees a file lock when its process dies, so none goes stale.

use std::{
    fs::{self, File, TryLockError},
    path::PathBuf,
};

use crate::{Fault, Store, StoreError};

pub(crate) const FOLDER: &str = "locks";

pub struct Lease {
    file: File,
    /// Set where nothing will run in the chat again.
    discard: Option<PathBuf>,
}

impl Store {
    /// `None` while a turn of this chat runs, in this process or another.
    pub fn lease(&self, chat: &str) -> Result<Option<Lease>, StoreError> {
        // Also proves that the id is ours, and so safe as a file name.
        self.chat(chat)?;
        let path = self.folder.join(FOLDER).join(chat);
        let file = File::create(&path).map_err(|error| Fault::Io(error).at(&self.folder))?;
        match file.try_lock() {
            Ok(()) => Ok(Some(Lease {
                file,
                discard: (!self.is_conversation(chat)?).then_some(path),
            })),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(Fault::Io(error).at(&self.folder)),
        }
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        // Closing is not enough while a child that is just starting shares the descriptor.
        let _ = self.file.unlock();
        if let Some(path) = &self.discard {
            let _ = fs::remove_file(path);
        }
    }
}
