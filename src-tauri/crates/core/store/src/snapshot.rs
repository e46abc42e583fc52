//! What a backup and its restoring need of the store.

use std::{
    fs::{self, File, TryLockError},
    io,
    path::Path,
    time::Duration,
};

use rusqlite::{Connection, ErrorCode, OpenFlags};

use crate::{Fault, Store, StoreError, lease};

/// Every open store holds it shared.
pub(crate) fn use_lock(folder: &Path) -> io::Result<File> {
    fs::create_dir_all(folder.join(lease::FOLDER))?;
    File::create(folder.join(lease::FOLDER).join("in-use"))
}

impl Store {
    /// Keeps every process from opening the store while the file is held. `None` if one has it open.
    pub fn shut_out(folder: &Path) -> Result<Option<File>, StoreError> {
        let file = use_lock(folder).map_err(|error| Fault::Io(error).at(folder))?;
        match file.try_lock() {
            Ok(()) => Ok(Some(file)),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(Fault::Io(error).at(folder)),
        }
    }
}

/// Copies a SQLite file as it is at one moment, while others go on writing to it. `false` for any
/// other file, and for a database that is damaged or that its program keeps to itself.
///
/// Only SQLite may look into the file: closing it here would free this process's locks on it.
pub fn copy_database(from: &Path, to: &Path) -> io::Result<bool> {
    const SMALLEST: u64 = 512;
    if from.metadata()?.len() < SMALLEST {
        return Ok(false);
    }
    let copy = || {
        let db = Connection::open_with_flags(from, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
        db.busy_timeout(Duration::from_secs(1))?;
        db.execute("VACUUM INTO ?", [to.to_string_lossy()])
    };
    match copy() {
        Ok(_) => Ok(true),
        Err(error) => match error.sqlite_error_code() {
            Some(ErrorCode::DiskFull | ErrorCode::SystemIoFailure) => Err(io::Error::other(error)),
            _ => Ok(false),
        },
    }
}
