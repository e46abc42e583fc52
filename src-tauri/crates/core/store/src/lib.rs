//! The journal, rules and blobs on disk.
//!
//! A chat is an append-only list of events, and all else is read from those. Keeping messages, an
//! audit log and call states in tables of their own would let them disagree after a crash.

mod activity;
mod blobs;
mod chats;
mod error;
mod excerpt;
mod facts;
mod journal;
mod lease;
pub mod limits;
mod old_passwords;
mod pages;
mod redacting;
mod rules;
mod search;
mod snapshot;
mod staged;
mod versions;

use std::{
    fs::File,
    io,
    path::{Path, PathBuf},
    sync::Mutex,
    time::Duration,
};

use deskhand_tool::{Disk, LedgerError, lock};
use rusqlite::{Connection, Params, Row, TransactionBehavior, types::FromSql};
use rusqlite_migration::{HookError, M, Migrations};
use serde::{Serialize, de::DeserializeOwned};

use crate::limits::FREE_DISK_BYTES;

pub use blobs::{ChatBlobs, named_in as blobs_named_in};
pub use chats::ChatKind;
use error::Fault;
pub use error::StoreError;
pub use lease::Lease;
pub use redacting::secrets_in;
pub use snapshot::copy_database;

/// The store's version is the number of these that it has been through. Only ever append.
fn migrations(folder: &Path) -> Vec<M<'static>> {
    let blobs = folder.join(blobs::FOLDER);
    vec![
        M::up(include_str!("migrations/1.sql")),
        M::up(include_str!("migrations/2.sql")),
        M::up_with_hook(include_str!("migrations/3.sql"), |db| {
            journal::derive_from_all(db).map_err(|fault| HookError::Hook(fault.to_string()))
        }),
        M::up_with_hook("", move |db| {
            old_passwords::take_out(db, &blobs).map_err(|fault| HookError::Hook(fault.to_string()))
        }),
    ]
}

/// Safe to use from several threads and several processes at once.
pub struct Store {
    folder: PathBuf,
    connection: Mutex<Connection>,
    _in_use: File,
}

impl Store {
    /// A damaged or newer store is an error, and is left untouched.
    pub fn open(folder: &Path) -> Result<Self, StoreError> {
        let (connection, _in_use) = connect(folder).map_err(|fault| fault.at(folder))?;
        Ok(Self {
            folder: folder.to_owned(),
            connection: Mutex::new(connection),
            _in_use,
        })
    }

    /// Changes whenever another process has written.
    pub fn outside_writes(&self) -> Result<i64, StoreError> {
        self.with(|db| Ok(db.pragma_query_value(None, "data_version", |row| row.get(0))?))
    }

    fn with<T>(
        &self,
        work: impl FnOnce(&mut Connection) -> Result<T, Fault>,
    ) -> Result<T, StoreError> {
        let mut connection = lock(&self.connection);
        work(&mut connection).map_err(|fault| fault.at(&self.folder))
    }

    fn transact<T>(
        &self,
        work: impl FnOnce(&Connection) -> Result<T, Fault>,
    ) -> Result<T, StoreError> {
        self.with(|db| atomically(db, work))
    }

    fn execute(&self, sql: &str, params: impl Params) -> Result<(), StoreError> {
        self.with(|db| Ok(db.execute(sql, params).map(drop)?))
    }
}

impl Disk for Store {
    fn require_room(&self) -> Result<(), LedgerError> {
        match fs4::statvfs(&self.folder) {
            // Some network file systems give 0 for everything.
            Ok(disk) if disk.total_space() > 0 && disk.available_space() < FREE_DISK_BYTES => {
                let full = Fault::Io(io::ErrorKind::StorageFull.into());
                Err(full.at(&self.folder).into())
            }
            _ => Ok(()),
        }
    }
}

const FILE: &str = "journal.db";
/// For another process's write.
const PATIENCE: Duration = Duration::from_secs(10);

fn connect(folder: &Path) -> Result<(Connection, File), Fault> {
    let in_use = snapshot::use_lock(folder)?;
    in_use.lock_shared()?;
    let connection = deskhand_sqlite::open(&folder.join(FILE), PATIENCE, |db, version| {
        let migrations = migrations(folder);
        if version as usize > migrations.len() {
            return Err(Fault::Newer(version));
        }
        db.set_prepared_statement_cache_capacity(64);
        db.execute_batch(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON;",
        )?;
        let is_older = (1..migrations.len()).contains(&(version as usize));
        Migrations::new(migrations).to_latest(db)?;
        if is_older {
            redacting::drop_old_pages(db)?;
        }
        Ok(())
    })?;
    Ok((connection, in_use))
}

fn now() -> i64 {
    jiff::Timestamp::now().as_millisecond()
}

fn to_json(value: &impl Serialize) -> Result<String, Fault> {
    Ok(serde_json::to_string(value)?)
}

fn json_at<T: DeserializeOwned>(row: &Row<'_>, column: &str) -> Result<T, Fault> {
    Ok(serde_json::from_str(&row.get::<_, String>(column)?)?)
}

/// Every row of a query, each read by `read`.
fn rows<T>(
    connection: &Connection,
    sql: &str,
    params: impl Params,
    read: impl FnMut(&Row<'_>) -> Result<T, Fault>,
) -> Result<Vec<T>, Fault> {
    connection
        .prepare_cached(sql)?
        .query_and_then(params, read)?
        .collect()
}

/// The one column of every row.
fn column<T: FromSql>(db: &Connection, sql: &str, params: impl Params) -> Result<Vec<T>, Fault> {
    rows(db, sql, params, |row| Ok(row.get(0)?))
}

/// All or nothing. It holds the write lock from its start.
fn atomically<T>(
    db: &mut Connection,
    work: impl FnOnce(&Connection) -> Result<T, Fault>,
) -> Result<T, Fault> {
    let db = db.transaction_with_behavior(TransactionBehavior::Immediate)?;
    let result = work(&db)?;
    db.commit()?;
    Ok(result)
}
