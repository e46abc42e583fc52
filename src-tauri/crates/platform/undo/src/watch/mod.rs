//! Undo for a command whose writes can be seen: each file is saved just before its first change.
//!
//! A held call says what is about to be tried, and never whether it worked. So the calls only say
//! where to look. What changed is found at the end, by comparing those names as they were and are.

mod ending;
mod finding;
mod log;
mod moves;
mod notes;

use std::{
    io,
    path::{Path, PathBuf},
    sync::{
        Mutex,
        atomic::{AtomicBool, Ordering},
    },
    time::{Duration, Instant},
};

use deskhand_process::{Watcher, Write};
use deskhand_tool::{lock, size};
pub(crate) use ending::difference;
use log::{Log, Record};
pub(crate) use notes::Notes;
use notes::Version;

use crate::{
    Undo, UndoError,
    change::{Node, spelled},
    compare::Gap,
    content::Hash,
    coverage::{Root, Scope},
    error::Result,
    store::Db,
};
use deskhand_fs::disk::{self, Slot};

/// Waiting for the disk before each of 10,000 deletions would take a minute.
const FLUSH_EVERY: Duration = Duration::from_millis(100);
const REFUSALS_NAMED: usize = 3;
const UNRECORDED_NAMED: usize = 20;

pub struct Watch {
    undo: Undo,
    pending: i64,
    /// The user allowed it to change what cannot be saved.
    is_irreversible: bool,
    has_ended: AtomicBool,
    state: Mutex<State>,
}

struct State {
    notes: Notes,
    /// How many more bytes may be saved.
    room: u64,
    flushed: Option<Instant>,
    is_flushed: bool,
    refusals: Vec<String>,
}

impl Watch {
    pub(crate) fn new(undo: &Undo, pending: i64, scope: &Scope, is_irreversible: bool) -> Self {
        let state = State {
            notes: Notes::new(scope.clone(), Log::default()),
            room: undo.limits.bytes,
            flushed: None,
            is_flushed: true,
            refusals: Vec::new(),
        };
        Self {
            undo: undo.clone(),
            pending,
            is_irreversible,
            has_ended: AtomicBool::new(false),
            state: Mutex::new(state),
        }
    }

    /// Whether the command may have made, changed or moved what is at `path`.
    pub fn has_touched(&self, path: &Path) -> bool {
        lock(&self.state).notes.has_touched(path)
    }

    /// Breaks off a copy that is under way for a command that is gone.
    pub fn break_off(&self) {
        self.has_ended.store(true, Ordering::Relaxed);
        drop(lock(&self.state));
        self.has_ended.store(false, Ordering::Relaxed);
    }

    /// A sentence on each write that was not let through, because it could not have been undone.
    pub fn refusals(&self) -> Vec<String> {
        lock(&self.state).refusals.clone()
    }

    /// What was noted. No write is let through after it.
    pub(crate) fn end<T>(&self, work: impl FnOnce(&mut Notes) -> T) -> T {
        self.has_ended.store(true, Ordering::Relaxed);
        work(&mut lock(&self.state).notes)
    }

    /// `at` is set to the path that an error is about.
    fn prepare(&self, state: &mut State, write: &Write, at: &mut PathBuf) -> Result<()> {
        let (most, notes) = (self.undo.limits.entries, &mut state.notes);
        if notes.log.count >= most && write.paths().any(|path| notes.scope.holds(path)) {
            let why = format!("undo records at most {most} files for one command");
            return Err(UndoError::Unsaved(why));
        }
        let noted = notes.take(write);
        let unsaved = std::mem::take(&mut notes.unsaved);
        noted.map_err(unreachable)?;
        if unsaved.is_empty() && notes.unwritten.is_empty() {
            return Ok(());
        }
        let mut room = state.room;
        let mut work = |db: &Db| {
            let mut saved = Vec::new();
            for (version, path) in &unsaved {
                at.clone_from(path);
                saved.push(self.save(db, version, path, write, &mut room)?);
            }
            let mut records = notes.unwritten.iter().chain(&saved);
            records.try_for_each(|record| db.add_to_log(self.pending, record))?;
            Ok(saved)
        };
        let flushes =
            !unsaved.is_empty() && state.flushed.is_none_or(|at| at.elapsed() > FLUSH_EVERY);
        let saved = self.undo.store.write(|db| match flushes {
            true => db.atomically(|| work(db)),
            false => db.hastily(|| db.atomically(|| work(db))),
        })?;
        saved.iter().for_each(|record| notes.log.apply(record));
        notes.unwritten.clear();
        (state.room, state.is_flushed) = (room, flushes);
        if flushes {
            state.flushed = Some(Instant::now());
        }
        Ok(())
    }

    fn save(
        &self,
        db: &Db,
        version: &Version,
        path: &Path,
        write: &Write,
        room: &mut u64,
    ) -> Result<Record> {
        let slot = Slot::open(path).map_err(unreachable)?;
        let about = slot
            .metadata()
            .map_err(unreachable)?
            .ok_or(UndoError::Gone)?;
        let stamp = disk::stamp(&about);
        let content = match slot.file() {
            Ok(file) => self.store(db, &file, stamp.size, room).map(Some),
            Err(error) if matches!(write, Write::Content(_)) => Err(unreachable(error)),
            // What its owner may not read can still be deleted, and the turn will say so.
            Err(_) => Ok(None),
        };
        let content = match content {
            Err(UndoError::Unsaved(_)) if self.is_irreversible => None,
            other => other?,
        };
        Ok(match version {
            Version::Original(id) => Record::Saved(*id, stamp, content),
            Version::Interim(key) => {
                let (mode, size, modified) = (disk::mode(&about), stamp.size, stamp.modified);
                let node = Node::File {
                    mode,
                    size,
                    modified,
                    content,
                };
                Record::Interim(key.clone(), Root(path.into()), node)
            }
        })
    }

    fn store(&self, db: &Db, file: &std::fs::File, bytes: u64, room: &mut u64) -> Result<Hash> {
        let Some(left) = room.checked_sub(bytes) else {
            return Err(UndoError::Unsaved(format!(
                "its {} would take this command past the {} that undo can keep",
                size(bytes),
                size(self.undo.limits.bytes)
            )));
        };
        let stop = || self.has_ended.load(Ordering::Relaxed);
        let fits = bytes <= self.undo.store.free_room();
        let content = db.put_file(file, fits, &stop)?.ok_or_else(|| {
            UndoError::Unsaved(match fits {
                true => "it could not be read".into(),
                false => format!("the disk has no room for a copy of its {}", size(bytes)),
            })
        })?;
        *room = left;
        Ok(content)
    }
}

fn unreachable(error: io::Error) -> UndoError {
    match error.kind() {
        io::ErrorKind::NotFound => UndoError::Gone,
        _ => UndoError::Unsaved(error.to_string()),
    }
}

impl Watcher for Watch {
    fn before(&self, write: Option<&Write>) -> io::Result<()> {
        let (Some(write), state) = (write, &mut *lock(&self.state)) else {
            return Ok(());
        };
        let has_ended = || self.has_ended.load(Ordering::Relaxed);
        let mut at = write.paths().next().map(PathBuf::from).unwrap_or_default();
        let prepared = match has_ended() {
            true => Err(UndoError::Stopped),
            false => self.prepare(state, write, &mut at),
        };
        match prepared {
            Ok(()) => return Ok(()),
            Err(_) if has_ended() => {}
            // The call would have met the same.
            Err(UndoError::Gone) => return Err(io::ErrorKind::NotFound.into()),
            Err(_) if self.is_irreversible => {
                if state.notes.gaps.len() < UNRECORDED_NAMED {
                    state.notes.gaps.push((at, Gap::Unrecorded));
                }
                return Ok(());
            }
            Err(error) => {
                let (path, why) = (spelled(&at), error.to_string());
                let why = why.trim_end_matches('.');
                let words =
                    format!("{path} could not be saved for undo, so it was not changed: {why}.");
                if state.refusals.len() < REFUSALS_NAMED && !state.refusals.contains(&words) {
                    state.refusals.push(words);
                }
            }
        }
        Err(io::ErrorKind::PermissionDenied.into())
    }

    fn returned(&self, time: Instant) -> bool {
        let state = &mut *lock(&self.state);
        if !state.is_flushed && state.flushed.is_some_and(|at| at.elapsed() > FLUSH_EVERY) {
            let _ = self.undo.store.write(|db| db.flush());
            (state.flushed, state.is_flushed) = (Some(Instant::now()), true);
        }
        let is_in_use = state.notes.settle(time);
        if !state.notes.unwritten.is_empty() && !self.has_ended.load(Ordering::Relaxed) {
            let add = |db: &Db| {
                (state.notes.unwritten.iter()).try_for_each(|it| db.add_to_log(self.pending, it))
            };
            if self
                .undo
                .store
                .write(|db| db.hastily(|| db.atomically(|| add(db))))
                .is_ok()
            {
                state.notes.unwritten.clear();
            }
        }
        is_in_use || (!state.is_flushed && state.flushed.is_some())
    }
}
