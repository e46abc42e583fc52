//! The database, and the lock that lets one writer at a time at it, across processes.

use std::{
    fs::{self, File},
    io,
    ops::Deref,
    path::{Path, PathBuf},
    sync::{Mutex, OnceLock},
    time::Duration,
};

use derive_new::new;
use deskhand_fs::disk;
use deskhand_tool::{Origin, lock};
use rusqlite::{Connection, OptionalExtension, Params, params, types::FromSql};

use crate::{
    UndoError,
    error::Result,
    tree::{Entry, now},
};

/// Each leads from the version that is its position to the next.
const MIGRATIONS: [&str; 2] = [include_str!("schema-1.sql"), include_str!("schema-2.sql")];
const PATIENCE: Duration = Duration::from_secs(60);
pub(crate) const DATABASE: &str = "undo.sqlite";
pub(crate) const CONTENT: &str = "content";
const BASELINES_IN_MEMORY: usize = 4;

#[derive(new)]
pub(crate) struct Store {
    pub folder: PathBuf,
    #[new(default)]
    idle: Mutex<Vec<Connection>>,
    /// Each with its record, which tells whether another process has replaced it since.
    #[new(default)]
    baselines: Mutex<Vec<(Vec<u8>, Entry)>>,
    #[new(default)]
    has_clones: OnceLock<bool>,
}

/// A connection, lent for one read or write.
pub(crate) struct Db<'a> {
    store: &'a Store,
    connection: Connection,
}

impl Store {
    pub fn exists(&self) -> bool {
        self.folder.join(DATABASE).exists()
    }

    /// How much may be copied now. The other half is for the user's own work, and for the chat.
    pub fn free_room(&self) -> u64 {
        fs4::available_space(&self.folder).map_or(u64::MAX, |free| free / 2)
    }

    /// Whether files at `path` can be kept without copying them.
    pub fn can_clone_from(&self, path: &Path) -> bool {
        let disk_of = |path: &Path| Some(disk::device(&disk::metadata(path).ok()??));
        let trial = || {
            let folder = self.folder.join(CONTENT);
            let mut file = tempfile::tempfile_in(&folder)?;
            io::Write::write_all(&mut file, &[0; 4096])?;
            disk::clone_into(&file, &folder)
        };
        let own = self.folder.canonicalize().ok().and_then(|it| disk_of(&it));
        own.is_some() && own == disk_of(path) && *self.has_clones.get_or_init(|| trial().is_ok())
    }

    /// Sees one state of the store, and never waits for a writer.
    pub fn read<T>(&self, work: impl FnOnce(&Db) -> Result<T>) -> Result<T> {
        self.connected(|db| db.atomically(|| work(db)))
    }

    /// Runs alone. The lock is ours and not SQLite's, because it also guards the content files.
    pub fn write<T>(&self, work: impl FnOnce(&Db) -> Result<T>) -> Result<T> {
        self.connected(|db| {
            let _lock = self.lock("lock")?;
            work(db)
        })
    }

    fn connected<T>(&self, work: impl FnOnce(&Db) -> Result<T>) -> Result<T> {
        let idle = lock(&self.idle).pop();
        let connection = idle.map_or_else(|| self.connect(), Ok)?;
        let db = Db {
            store: self,
            connection,
        };
        let result = work(&db);
        lock(&self.idle).push(db.connection);
        result
    }

    pub fn lock(&self, name: &str) -> io::Result<File> {
        let lock = File::create(self.folder.join(name))?;
        lock.lock()?;
        Ok(lock)
    }

    fn connect(&self) -> Result<Connection> {
        self.try_to_connect().map_err(|error| match error {
            UndoError::Damaged(cause) | UndoError::Storage(cause) => UndoError::Unopenable {
                folder: self.folder.clone(),
                cause,
            },
            other => other,
        })
    }

    fn try_to_connect(&self) -> Result<Connection> {
        let mut private = fs::DirBuilder::new();
        // It holds copies of files that only their owner may read.
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut private, 0o700);
        for part in [CONTENT, "running"] {
            private.recursive(true).create(self.folder.join(part))?;
        }
        let file = self.folder.join(DATABASE);
        let connection = deskhand_sqlite::open(&file, PATIENCE, |db, version| {
            let newer = || UndoError::Newer(self.folder.clone());
            let steps = MIGRATIONS.get(version as usize..).ok_or_else(newer)?;
            if !steps.is_empty() {
                db.execute_batch(&format!(
                    "PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = WAL;
                     PRAGMA secure_delete = ON; BEGIN; {} PRAGMA user_version = {}; COMMIT;",
                    steps.concat(),
                    MIGRATIONS.len()
                ))?;
            }
            Ok::<_, UndoError>(())
        })?;
        connection.execute_batch(
            "PRAGMA foreign_keys = ON; PRAGMA synchronous = FULL; PRAGMA secure_delete = ON;
             PRAGMA journal_size_limit = 8388608;",
        )?;
        Ok(connection)
    }
}

impl Deref for Db<'_> {
    type Target = Connection;

    fn deref(&self) -> &Connection {
        &self.connection
    }
}

pub(crate) fn key(path: &Path) -> &[u8] {
    path.as_os_str().as_encoded_bytes()
}

impl Db<'_> {
    /// The first value of each row.
    pub fn column<T: FromSql>(&self, query: &str, values: impl Params) -> Result<Vec<T>> {
        let mut query = self.prepare_cached(query)?;
        let rows = query.query_map(values, |row| row.get(0))?;
        Ok(rows.collect::<Result<_, _>>()?)
    }

    /// All or nothing, and on the disk when it returns.
    pub fn atomically<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let transaction = self.unchecked_transaction()?;
        let result = work()?;
        transaction.commit()?;
        Ok(result)
    }

    /// What it commits survives a crash of Deskhand, but a power cut only after the next commit
    /// that is not hasty, or after [`Self::flush`].
    pub fn hastily<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        self.execute_batch("PRAGMA synchronous = NORMAL")?;
        let result = work();
        self.execute_batch("PRAGMA synchronous = FULL")?;
        result
    }

    pub fn flush(&self) -> Result<()> {
        Ok(self.query_row("PRAGMA wal_checkpoint(PASSIVE)", [], |_| Ok(()))?)
    }

    pub fn folder(&self) -> &Path {
        &self.store.folder
    }

    pub fn content_folder(&self) -> PathBuf {
        self.store.folder.join(CONTENT)
    }

    /// Locked by the process that has the checkpoint open.
    pub fn running_file(&self, pending: i64) -> PathBuf {
        self.store.folder.join("running").join(pending.to_string())
    }

    pub fn turn_of(&self, origin: &Origin) -> Result<i64> {
        Ok(self.query_row(
            "INSERT INTO turns (chat, turn, workspace, at) VALUES (?, ?, ?, ?)
             ON CONFLICT DO UPDATE SET at = excluded.at RETURNING id",
            params![origin.chat, origin.turn, key(&origin.workspace), now()],
            |row| row.get(0),
        )?)
    }

    pub fn leave_out(&self, turn: i64, words: &str) -> Result<()> {
        self.prepare_cached("INSERT OR IGNORE INTO left_out VALUES (?, ?)")?
            .execute(params![turn, words])?;
        Ok(())
    }

    pub fn baseline(&self, root: &Path) -> Result<Option<Entry>> {
        let mut query = self.prepare_cached("SELECT entry FROM baselines WHERE root = ?")?;
        let record: Option<Vec<u8>> = query.query_row([key(root)], |row| row.get(0)).optional()?;
        let Some(record) = record else {
            return Ok(None);
        };
        let in_memory = lock(&self.store.baselines);
        if let Some((_, entry)) = in_memory.iter().find(|(known, _)| *known == record) {
            return Ok(Some(entry.clone()));
        }
        drop(in_memory);
        let mut entry: Entry = postcard::from_bytes(&record)?;
        entry.load(self)?;
        self.remember(record, &entry);
        Ok(Some(entry))
    }

    pub fn set_baseline(&self, root: &Path, entry: &Entry) -> Result<()> {
        let record = postcard::to_allocvec(entry)?;
        self.prepare_cached("INSERT OR REPLACE INTO baselines VALUES (?, ?, ?)")?
            .execute(params![key(root), record, now()])?;
        self.remember(record, entry);
        Ok(())
    }

    fn remember(&self, record: Vec<u8>, entry: &Entry) {
        let mut baselines = lock(&self.store.baselines);
        baselines.retain(|(known, _)| *known != record);
        baselines.insert(0, (record, entry.clone()));
        baselines.truncate(BASELINES_IN_MEMORY);
    }
}
