//! Opening Deskhand's own SQLite files: the journal, the undo history and the routines' book.

use std::{
    fs::{self, File},
    io::{self, Write},
    path::Path,
    time::Duration,
};

use rusqlite::{Connection, ErrorCode, ffi};

const SMALLEST_DATABASE: u64 = 512;

/// Opens or makes the file. `set_up` gets its version, which is 0 for a new one, and runs in one
/// process at a time, so that two first starts do not both migrate.
pub fn open<E: From<io::Error> + From<rusqlite::Error>>(
    file: &Path,
    patience: Duration,
    set_up: impl FnOnce(&mut Connection, u32) -> Result<(), E>,
) -> Result<Connection, E> {
    let opening = File::create(file.with_extension("lock"))?;
    opening.lock()?;
    // SQLite takes an empty file for a new one, and deletes its log. Only this mark tells a first
    // start that was cut off from a file that has lost its content.
    let being_made = file.with_extension("new");
    match file.metadata() {
        Err(error) if error.kind() == io::ErrorKind::NotFound => drop(File::create(&being_made)?),
        Ok(about) if about.len() < SMALLEST_DATABASE && !being_made.exists() => {
            return Err(not_ours("its content is gone").into());
        }
        _ => {}
    }
    let mut connection = Connection::open(file)?;
    connection.busy_timeout(patience)?;
    let version = connection.pragma_query_value(None, "user_version", |row| row.get(0))?;
    if version == 0
        && connection
            .prepare("SELECT 1 FROM sqlite_schema")?
            .exists([])?
    {
        return Err(not_ours("it has tables, but no version").into());
    }
    set_up(&mut connection, version)?;
    let _ = fs::remove_file(being_made);
    // Closing is not enough while a child that is just starting shares the descriptor.
    let _ = opening.unlock();
    Ok(connection)
}

fn not_ours(why: &str) -> rusqlite::Error {
    rusqlite::Error::SqliteFailure(ffi::Error::new(ffi::SQLITE_NOTADB), Some(why.into()))
}

pub fn lacks_space(error: &io::Error) -> bool {
    use io::ErrorKind::{QuotaExceeded, StorageFull};
    matches!(error.kind(), StorageFull | QuotaExceeded)
}

/// Whether a database in `folder` failed for lack of space. SQLite has other words for a quota, and
/// for the disk filling as it starts its log, so there a small write decides.
pub fn is_disk_full(error: &rusqlite::Error, folder: &Path) -> bool {
    match error.sqlite_error_code() {
        Some(ErrorCode::DiskFull) => true,
        Some(ErrorCode::SystemIoFailure | ErrorCode::CannotOpen) => tempfile::tempfile_in(folder)
            .and_then(|mut trial| trial.write_all(&[1; 64 << 10]))
            .is_err_and(|error| lacks_space(&error)),
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    type Failure = Box<dyn std::error::Error>;

    #[test]
    fn a_first_start_that_was_cut_off_goes_on_and_an_emptied_file_is_refused() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("a.db");
        let make = || {
            open::<Failure>(&file, Duration::ZERO, |db, _| {
                Ok(db.execute_batch("PRAGMA user_version = 1")?)
            })
        };
        open::<Failure>(&file, Duration::ZERO, |_, _| Err("cut off".into())).unwrap_err();
        assert_eq!(fs::read(&file).unwrap(), b"");
        make().unwrap();

        fs::write(&file, "").unwrap();
        assert_eq!(make().unwrap_err().to_string(), "its content is gone");
        assert_eq!(fs::read(&file).unwrap(), b"");
    }
}
