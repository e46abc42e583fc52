//! What is kept about routines besides their files: grants, runs, schedules and workflows.

mod grants;
mod runs;
mod schedules;
mod workflows;

use std::{
    path::{Path, PathBuf},
    sync::{Arc, Mutex},
    time::Duration,
};

use deskhand_protocol::Error;
use deskhand_tool::lock;
use rusqlite::{Connection, Params, Row, types::Type};
use rusqlite_migration::{M, Migrations};
use serde::de::DeserializeOwned;

use crate::Result;
pub use runs::NewRun;
pub use schedules::Due;

/// The file's version is the number of these that it has been through. Only ever append.
const MIGRATIONS: &[M<'static>] = &[M::up(include_str!("1.sql")), M::up(include_str!("2.sql"))];

/// Any number of threads and processes may share it.
#[derive(Clone)]
pub struct RoutineStore {
    file: PathBuf,
    connection: Arc<Mutex<Option<Connection>>>,
}

#[derive(Debug, thiserror::Error)]
#[error("was written by a newer Deskhand (format {0}). Update Deskhand.")]
struct Newer(u32);

impl RoutineStore {
    /// Touches nothing: the file is opened, or made, when it is first needed.
    pub fn new(folder: &Path) -> Self {
        Self {
            file: folder.join("routines.db"),
            connection: Arc::default(),
        }
    }

    pub fn exists(&self) -> bool {
        self.file.exists()
    }

    fn with<T>(&self, work: impl FnOnce(&mut Connection) -> rusqlite::Result<T>) -> Result<T> {
        let mut place = lock(&self.connection);
        let connection = match place.as_mut() {
            Some(connection) => connection,
            None => place.insert(self.connect()?),
        };
        work(connection).map_err(|error| self.unusable(&error))
    }

    fn rows<T>(
        &self,
        sql: &str,
        params: impl Params,
        read: fn(&Row) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>> {
        self.with(|db| db.prepare_cached(sql)?.query_map(params, read)?.collect())
    }

    /// Says how many rows it changed.
    fn change(&self, sql: &str, params: impl Params) -> Result<usize> {
        self.with(|db| db.prepare_cached(sql)?.execute(params))
    }

    fn connect(&self) -> Result<Connection> {
        let set_up = |db: &mut Connection, version| -> Result<(), Box<dyn std::error::Error>> {
            if version as usize > MIGRATIONS.len() {
                return Err(Newer(version).into());
            }
            db.execute_batch("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;")?;
            Ok(Migrations::from_slice(MIGRATIONS).to_latest(db)?)
        };
        deskhand_sqlite::open(&self.file, Duration::from_secs(10), set_up).map_err(|error| {
            match error.is::<Newer>() {
                true => Error::Failed(format!("{} {error}", self.file.display())),
                false => self.unusable(&error),
            }
        })
    }

    fn unusable(&self, why: &dyn std::fmt::Display) -> Error {
        Error::Failed(format!(
            "{} cannot be used ({why}), and was left as it is. Free some disk space, or restore it from a backup. Moving it away forgets routines' rights, runs and schedules, but not the routines.",
            self.file.display()
        ))
    }
}

fn now() -> i64 {
    jiff::Timestamp::now().as_millisecond()
}

fn json_at<T: DeserializeOwned>(row: &Row, column: &str) -> rusqlite::Result<T> {
    serde_json::from_str(&row.get::<_, String>(column)?)
        .map_err(|error| rusqlite::Error::FromSqlConversionFailure(0, Type::Text, error.into()))
}
