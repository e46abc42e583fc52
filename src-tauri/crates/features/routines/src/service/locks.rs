//! One run of a routine or a schedule at a time, in this process or another.

use std::{
    fs::{self, File, TryLockError},
    path::PathBuf,
};

use deskhand_protocol::Error;

use crate::Result;

/// A folder of lock files.
pub(super) struct Locks(pub PathBuf);

pub(super) struct RunLock(File);

impl Locks {
    /// Nothing while it runs. `kind` is `routine` or `schedule`.
    pub fn try_take(&self, kind: &str, name: &str) -> Result<Option<RunLock>> {
        let path = self.0.join(format!("{kind}-{name}"));
        let file = fs::create_dir_all(&self.0).and_then(|()| File::create(&path));
        let file = file.map_err(Error::unusable(&path))?;
        match file.try_lock() {
            Ok(()) => Ok(Some(RunLock(file))),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(Error::unusable(&path)(error)),
        }
    }

    pub fn take(&self, routine: &str) -> Result<RunLock> {
        self.try_take("routine", routine)?.ok_or_else(|| {
            Error::failed(format!("{routine} is running, here or in another Deskhand. Stop it, or wait until it is done."))
        })
    }
}

impl Drop for RunLock {
    fn drop(&mut self) {
        // Closing is not enough while a child that is just starting shares the descriptor.
        let _ = self.0.unlock();
    }
}
