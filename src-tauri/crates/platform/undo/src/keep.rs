//! Putting a scan's new content and listings in the store.

use std::{
    collections::HashMap,
    fs::File,
    io::Read,
    path::{Path, PathBuf},
    sync::Arc,
};

use deskhand_fs::disk::{Folder, Slot, Stop};

use crate::{
    UndoError,
    content::{Hash, LARGEST_IN_DATABASE, hash_of},
    coverage::Scope,
    error::Result,
    store::Db,
    tree::{Entry, Kind},
};

/// The credentials that a command could change. They are stored only if it does.
pub(crate) type InMemory = HashMap<PathBuf, Vec<u8>>;
const CREDENTIALS_IN_MEMORY: usize = 256;

pub(crate) struct Keeper<'a> {
    pub db: &'a Db<'a>,
    pub scope: &'a Scope,
    /// Larger files are tracked, but their content is not kept.
    pub largest: u64,
    /// How many more bytes of large files may be copied. A clone takes none.
    pub room: u64,
    /// Otherwise content is only hashed: the file itself is the copy.
    pub stores: bool,
    pub in_memory: InMemory,
    pub stop: Stop<'a>,
}

impl Keeper<'_> {
    pub fn root(&mut self, root: &Path, entry: &mut Entry) -> Result<()> {
        let slot = Slot::open(root).ok();
        self.entry(slot.as_ref().map(|slot| slot.parts().0), root, entry)
    }

    /// `parent` is absent if it vanished since the scan. Its files then stay without content.
    fn entry(&mut self, parent: Option<&Folder>, path: &Path, entry: &mut Entry) -> Result<()> {
        if (self.stop)() {
            return Err(UndoError::Stopped);
        }
        match &mut entry.kind {
            Kind::File(content @ None) if entry.stamp.size <= self.largest => {
                if let Some(file) = parent.and_then(|parent| parent.file(&entry.name).ok()) {
                    *content = self.file(&file, path, entry.stamp.size)?;
                }
            }
            Kind::Folder { listing, entries } if listing.is_none() || self.has_work_in(entries) => {
                let folder = parent.and_then(|parent| parent.folder(&entry.name).ok());
                for inside in Arc::make_mut(entries) {
                    self.entry(folder.as_ref(), &path.join(&inside.name), inside)?;
                }
                if self.stores {
                    *listing = Some(self.db.put(&postcard::to_allocvec(entries.as_slice())?)?);
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn file(&mut self, file: &File, path: &Path, size: u64) -> Result<Option<Hash>> {
        let private = &self.scope.private;
        if self.scope.is_command && private.holds(path) {
            let mut bytes = Vec::new();
            let fits = size <= LARGEST_IN_DATABASE && self.in_memory.len() < CREDENTIALS_IN_MEMORY;
            if fits && !private.is_denied(path) && file.take(size).read_to_end(&mut bytes).is_ok() {
                self.in_memory.insert(path.into(), bytes);
            }
            return Ok(None);
        }
        if !self.stores {
            return Ok(hash_of(file));
        }
        let may_copy = size <= self.room;
        if may_copy && size > LARGEST_IN_DATABASE {
            self.room -= size;
        }
        self.db.put_file(file, may_copy, self.stop)
    }

    fn has_work_in(&self, entries: &[Entry]) -> bool {
        entries.iter().any(|entry| match &entry.kind {
            Kind::File(None) => entry.stamp.size <= self.largest,
            Kind::Folder { listing: None, .. } => true,
            _ => self.has_work_in(entry.entries()),
        })
    }
}
