//! Undo for a command whose writes can be seen: each file is saved just before its first change.
//!
//! A held call says what is about to be tried, and never whether it worked. So the calls only say
//! where to look. What changed is found at the end, by comparing those names as they were and are.

mod ending;
mod log;
mod moves;
mod notes;

use std::{
    io,
    path::Path,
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

use crate::{
    Undo, UndoError,
    change::spelled,
    coverage::Scope,
    disk::{self, Slot},
    error::Result,
    store::Db,
};

/// Waiting for the disk before each of 10,000 deletions would take a minute.
const FLUSH_EVERY: Duration = Duration::from_millis(100);
const REFUSALS_NAMED: usize = 3;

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

    /// What was noted, and a sentence on each write that was refused. None is let through after it.
    pub(crate) fn end<T>(&self, work: impl FnOnce(&mut Notes, Vec<String>) -> T) -> T {
        self.has_ended.store(true, Ordering::Relaxed);
        let state = &mut *lock(&self.state);
        work(&mut state.notes, std::mem::take(&mut state.refusals))
    }

    fn prepare(&self, state: &mut State, write: &Write) -> Result<(), Refusal> {
        let most = self.undo.limits.entries;
        if state.notes.log.count >= most && write.paths().any(|path| state.notes.scope.holds(path))
        {
            return Err(Refusal::Limit(format!(
                "undo records at most {most} files for one command"
            )));
        }
        let noted = state.notes.take(write);
        let unsaved = std::mem::take(&mut state.notes.unsaved);
        noted.map_err(Refusal::Lost)?;
        if unsaved.is_empty() && state.notes.unwritten.is_empty() {
            return Ok(());
        }
        let (mut room, mut saved) = (state.room, Vec::new());
        let flushes =
            !unsaved.is_empty() && state.flushed.is_none_or(|at| at.elapsed() > FLUSH_EVERY);
        let written = self.undo.store.write(|db| {
            let mut write = || {
                db.atomically(|| {
                    for (id, path) in &unsaved {
                        saved.push(self.save(db, *id, path, &mut room)?);
                    }
                    let mut records = state.notes.unwritten.iter().chain(&saved);
                    records.try_for_each(|record| db.add_to_log(self.pending, record))
                })
            };
            if flushes { write() } else { db.hastily(write) }
        });
        if let Err(error) = written {
            for (id, path) in unsaved.iter().filter(|_| self.is_irreversible) {
                let about = disk::metadata(path).ok().flatten();
                let lost = about.map(|about| Record::Saved(*id, disk::stamp(&about), None));
                lost.iter().for_each(|record| state.notes.log.apply(record));
            }
            return Err(error.into());
        }
        saved
            .iter()
            .for_each(|record| state.notes.log.apply(record));
        state.notes.unwritten.clear();
        (state.room, state.is_flushed) = (room, flushes);
        if flushes {
            state.flushed = Some(Instant::now());
        }
        Ok(())
    }

    fn save(&self, db: &Db, id: log::Id, path: &Path, room: &mut u64) -> Result<Record> {
        let slot = Slot::open(path)?;
        let stamp = disk::stamp(
            &slot
                .metadata()?
                .ok_or(io::Error::from(io::ErrorKind::NotFound))?,
        );
        // What its owner may not read can still be deleted, and the turn will say so.
        let Ok(file) = slot.file() else {
            return Ok(Record::Saved(id, stamp, None));
        };
        let Some(left) = room.checked_sub(stamp.size) else {
            return Err(UndoError::NoRoom(format!(
                "its {} would take this command past the {} that undo can keep",
                size(stamp.size),
                size(self.undo.limits.bytes)
            )));
        };
        let stop = || self.has_ended.load(Ordering::Relaxed);
        let fits = stamp.size <= self.undo.store.free_room();
        let Some(content) = db.put_file(&file, fits, &stop)? else {
            return Err(UndoError::NoRoom(match fits {
                true => "it could not be read".into(),
                false => format!(
                    "the disk has no room for a copy of its {}",
                    size(stamp.size)
                ),
            }));
        };
        *room = left;
        Ok(Record::Saved(id, stamp, Some(content)))
    }
}

enum Refusal {
    /// It could not be told what is there.
    Lost(io::Error),
    Limit(String),
}

impl From<UndoError> for Refusal {
    fn from(error: UndoError) -> Self {
        Self::Limit(error.to_string().trim_end_matches('.').into())
    }
}

impl Watcher for Watch {
    fn before(&self, write: Option<&Write>) -> io::Result<()> {
        let (Some(write), state) = (write, &mut *lock(&self.state)) else {
            return Ok(());
        };
        if self.has_ended.load(Ordering::Relaxed) {
            return Err(io::ErrorKind::Interrupted.into());
        }
        let (why, error) = match self.prepare(state, write) {
            Ok(()) => return Ok(()),
            Err(_) if self.has_ended.load(Ordering::Relaxed) => {
                return Err(io::ErrorKind::Interrupted.into());
            }
            Err(_) if self.is_irreversible => return Ok(()),
            // The call would have met the same.
            Err(Refusal::Lost(error)) if error.kind() == io::ErrorKind::NotFound => {
                return Err(error);
            }
            Err(Refusal::Lost(error)) => (error.to_string(), error),
            Err(Refusal::Limit(why)) => (why, io::ErrorKind::PermissionDenied.into()),
        };
        let path = write.paths().last().map(spelled).unwrap_or_default();
        let words = format!("{path} could not be saved for undo, so it was not changed: {why}.");
        if state.refusals.len() < REFUSALS_NAMED && !state.refusals.contains(&words) {
            state.refusals.push(words);
        }
        Err(error)
    }

    fn returned(&self, time: Instant) -> bool {
        let state = &mut *lock(&self.state);
        if !state.is_flushed && state.flushed.is_some_and(|at| at.elapsed() > FLUSH_EVERY) {
            let _ = self.undo.store.write(|db| db.flush());
            (state.flushed, state.is_flushed) = (Some(Instant::now()), true);
        }
        state.notes.settle(time) || (!state.is_flushed && state.flushed.is_some())
    }
}
