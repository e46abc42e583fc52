//! Routines as the front ends see them: their files, rights, runs and schedules.

mod asking;
mod batches;
mod files;
mod rights;
mod running;
mod saving;
mod scheduling;
mod taking_over;
mod tool;

use std::{
    collections::HashMap,
    fs::{self, File, TryLockError},
    path::PathBuf,
    sync::{Arc, Mutex},
};

use deskhand_protocol::Update;
use deskhand_routines::Book;
use tokio::sync::Notify;

pub use batches::Again;
pub use running::Started;
pub(crate) use scheduling::times;
pub(crate) use tool::RoutineTool;

use crate::{Assistant, Error, Folders, folders::unusable};

pub(crate) struct Routines {
    pub book: Book,
    folder: PathBuf,
    locks: PathBuf,
    /// Who asks for each run that is under way here, by its chat.
    askers: Mutex<HashMap<String, Arc<asking::Asker>>>,
    rescheduled: Notify,
}

impl Routines {
    pub fn new(folders: &Folders) -> Self {
        Self {
            book: Book::new(&folders.data),
            folder: folders.config.join("routines"),
            locks: folders.data.join("locks"),
            askers: Mutex::default(),
            rescheduled: Notify::new(),
        }
    }

    /// Nothing while it runs, in this process or another.
    fn try_alone(&self, what: &str) -> Result<Option<Alone>, Error> {
        let path = self.locks.join(what);
        let file = fs::create_dir_all(&self.locks).and_then(|()| File::create(&path));
        let file = file.map_err(|error| unusable(&path, &error))?;
        match file.try_lock() {
            Ok(()) => Ok(Some(Alone(file))),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(unusable(&path, &error)),
        }
    }

    fn alone(&self, routine: &str) -> Result<Alone, Error> {
        self.try_alone(&lock_of(routine))?.ok_or_else(|| {
            Error::failed(format!("{routine} is running, here or in another Deskhand. Stop it, or wait until it is done."))
        })
    }
}

fn lock_of(routine: &str) -> String {
    format!("routine-{routine}")
}

/// The sole right to run a routine or a schedule.
struct Alone(File);

impl Drop for Alone {
    fn drop(&mut self) {
        // Closing is not enough while a child that is just starting shares the descriptor.
        let _ = self.0.unlock();
    }
}

impl Assistant {
    fn book<T>(&self, work: impl FnOnce(&Book) -> Result<T, String>) -> Result<T, Error> {
        work(&self.routines.book).map_err(Error::Failed)
    }

    /// As [`Self::book`], and tells the front end.
    fn change_book<T>(&self, work: impl FnOnce(&Book) -> Result<T, String>) -> Result<T, Error> {
        let done = self.book(work);
        self.front.update(Update::Routines);
        done
    }
}
