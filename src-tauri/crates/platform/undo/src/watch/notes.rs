//! Turning a write that is about to happen into records, and a list of the files to save first.

use std::{
    collections::{HashMap, HashSet},
    io,
    path::{Path, PathBuf},
    time::Instant,
};

use deskhand_fs::disk::{self, DEEPEST, Folder, Metadata, Slot};
use deskhand_process::{Write, has_a_writer};

use super::{
    finding::sight,
    log::{Id, Key, Log, Look, Record},
};
use crate::{change::git_folder, compare::Gap, coverage::Scope, tree::now};

#[derive(Default)]
pub(crate) struct Notes {
    pub scope: Scope,
    pub(super) started: i64,
    pub log: Log,
    pub unwritten: Vec<Record>,
    pub unsaved: Vec<(Version, PathBuf)>,
    pub gaps: Vec<(PathBuf, Gap)>,
    /// The names that the command may not be done with, and when it last touched each.
    fresh: HashMap<Key, (PathBuf, Instant)>,
    /// Regenerable folders, in which a build makes most of its calls.
    pub(super) left_out: HashSet<PathBuf>,
    /// Those that the command made itself, and that may turn out to be ordinary folders after all.
    pub(super) new_and_left_out: HashSet<Id>,
    /// An old entry may now be in a new folder, which must then not be left out.
    pub(super) has_moved_old: bool,
}

/// Why a file is to be saved.
pub(crate) enum Version {
    /// It was there before the command.
    Original(Id),
    /// Another program has saved it since the command last did.
    Interim(Key),
}

/// A name that undo covers, with what is there now.
pub(super) struct Spot<'a> {
    pub(super) key: Key,
    pub(super) path: &'a Path,
    pub(super) now: Option<Metadata>,
}

impl Spot<'_> {
    fn id(&self) -> Option<Id> {
        self.now.as_ref().map(Id::of)
    }
}

impl Notes {
    pub fn new(scope: Scope, log: Log) -> Self {
        Self {
            scope,
            started: now(),
            log,
            ..Self::default()
        }
    }

    pub(super) fn add(&mut self, record: Record) {
        self.log.apply(&record);
        self.unwritten.push(record);
    }

    pub fn take(&mut self, write: &Write) -> io::Result<()> {
        match write {
            Write::Create(path) => self.locate(path)?.iter().for_each(|spot| self.fill(spot)),
            Write::Remove(path) => self.locate(path)?.iter().for_each(|spot| self.remove(spot)),
            Write::Content(path) | Write::Mode(path) => self.change_in_place(write, path)?,
            Write::Times(path) => {
                if let Some(key) = self.key_of(path).filter(|key| self.is_filled(key)) {
                    let now = disk::metadata(path)?;
                    self.stir(&Spot { key, path, now });
                }
            }
            Write::Link { from, to } => match (self.locate(from)?, self.locate(to)?) {
                (Some(from), Some(to)) => {
                    from.id()
                        .into_iter()
                        .for_each(|id| self.add(Record::GainedName(id)));
                    self.fill(&to);
                }
                // Writes under its new name will not be seen.
                (Some(_), None) => self.take(&Write::Content(from.clone()))?,
                (None, to) => to.iter().for_each(|to| self.fill(to)),
            },
            Write::Rename { from, to } => {
                let (source, target) = (self.locate(from)?, self.locate(to)?);
                // Between two names of one file a rename does nothing.
                let ids = [&source, &target].map(|spot| spot.as_ref().and_then(Spot::id));
                if ids[0].is_none() || ids[0] != ids[1] {
                    target.iter().for_each(|replaced| self.remove(replaced));
                }
                self.carry(from, source.as_ref(), target.as_ref())?;
            }
            Write::Swap(a, b) => {
                let (first, second) = (self.locate(a)?, self.locate(b)?);
                self.carry(a, first.as_ref(), second.as_ref())?;
                self.carry(b, second.as_ref(), first.as_ref())?;
            }
        }
        Ok(())
    }

    fn change_in_place(&mut self, write: &Write, path: &Path) -> io::Result<()> {
        let spot = self.locate(path)?;
        let now = match &spot {
            Some(spot) => spot.now.clone(),
            None if self.scope.holds(path) => self.note_other_name(path)?,
            None => None,
        };
        let known = now
            .as_ref()
            .and_then(|now| self.log.known.get(&Id::of(now)));
        if let (Some(now), Some(known)) = (&now, known) {
            let (id, has_mode_saved) = (Id::of(now), known.has_mode_saved);
            if known.has_other_names && !known.changed_with_others {
                self.add(Record::ChangedWithOthers(id));
            }
            if matches!(write, Write::Content(_)) {
                self.save(now, path);
            }
            // A write clears the set-user bit.
            if !has_mode_saved && (matches!(write, Write::Mode(_)) || disk::mode(now) > 0o777) {
                self.add(Record::Mode(id, disk::mode(now)));
            }
        }
        match (spot, write) {
            (Some(spot), Write::Content(_)) => {
                self.fill(&spot);
                self.save_interim(&spot);
            }
            (Some(spot), _) if self.is_filled(&spot.key) => self.stir(&spot),
            _ => {}
        }
        Ok(())
    }

    /// For a file in a folder that is left out: it may have another name in one that is not.
    fn note_other_name(&mut self, path: &Path) -> io::Result<Option<Metadata>> {
        let slot = Slot::open(path)?;
        let now = slot
            .metadata()?
            .filter(|it| it.is_file() && disk::has_other_names(it));
        let is_old = |it: &Metadata| Id::of(it).is_older_than(self.started);
        if let Some(now) = now.as_ref().filter(|it| is_old(it)) {
            let (id, (folder, name)) = (Id::of(now), slot.parts());
            if !self.log.known.contains_key(&id) {
                self.add(Record::Found(
                    (id, name.into()),
                    Some(sight(folder, name, now)),
                ));
            }
        }
        Ok(now)
    }

    fn remove(&mut self, spot: &Spot) {
        if let Some(now) = &spot.now {
            self.save(now, spot.path);
            self.empty(spot);
            self.save_interim(spot);
        }
    }

    /// An end without a spot is in a folder that is left out.
    fn carry(
        &mut self,
        from: &Path,
        source: Option<&Spot>,
        target: Option<&Spot>,
    ) -> io::Result<()> {
        let is_folder = || disk::metadata(from).is_ok_and(|it| it.is_some_and(|it| it.is_dir()));
        match (source, target) {
            (Some(source), Some(target)) => {
                let is_old = |id: Id| self.log.known.contains_key(&id);
                self.has_moved_old |= git_folder(from).is_none() && source.id().is_some_and(is_old);
                // What git moves about is not moved back, so it needs its content.
                match git_folder(from).is_some() {
                    true => self.remove(source),
                    false => self.empty(source),
                }
                if self
                    .log
                    .name(&source.key)
                    .is_some_and(|name| name.is_shared)
                {
                    self.add(Record::Shared(target.key.clone()));
                }
            }
            (Some(source), None) => {
                self.remove(source);
                if is_folder() {
                    self.remove_inside(from)?;
                }
            }
            (None, Some(_)) if is_folder() => {
                self.fill_inside(&Slot::open(from)?, 0)?;
            }
            (None, _) => {}
        }
        target.into_iter().for_each(|target| self.fill(target));
        Ok(())
    }

    fn remove_inside(&mut self, folder: &Path) -> io::Result<()> {
        for name in Folder::open(folder)?.names()? {
            let path = folder.join(name);
            let Some(spot) = self.locate(&path)? else {
                return Ok(());
            };
            self.remove(&spot);
            if spot.now.is_some_and(|now| now.is_dir()) {
                self.remove_inside(&path)?;
            }
        }
        Ok(())
    }

    pub(super) fn fill_inside(&mut self, slot: &Slot, depth: usize) -> io::Result<()> {
        let (Ok(folder), Some(about), true) = (slot.folder(), slot.metadata()?, depth < DEEPEST)
        else {
            return Ok(());
        };
        for name in folder.names()? {
            self.add(Record::Filled((Id::of(&about), name.clone())));
            self.fill_inside(&folder.slot(name)?, depth + 1)?;
        }
        Ok(())
    }

    fn save(&mut self, now: &Metadata, path: &Path) {
        let id = Id::of(now);
        if now.is_file() && self.log.is_unsaved(id) {
            self.unsaved.push((Version::Original(id), path.into()));
        }
    }

    fn save_interim(&mut self, spot: &Spot) {
        let is_a_file = spot.now.as_ref().is_some_and(Metadata::is_file);
        if is_a_file && self.log.name_mut(&spot.key).is_shared {
            (self.unsaved).push((Version::Interim(spot.key.clone()), spot.path.into()));
        }
    }

    pub(super) fn is_filled(&self, key: &Key) -> bool {
        self.log.name(key).is_some_and(|name| name.is_filled)
    }

    fn fill(&mut self, spot: &Spot) {
        if !self.is_filled(&spot.key) {
            self.add(Record::Filled(spot.key.clone()));
        }
        self.stir(spot);
    }

    fn empty(&mut self, spot: &Spot) {
        if !self.log.name_mut(&spot.key).is_emptied {
            self.add(Record::Emptied(spot.key.clone()));
        }
        self.stir(spot);
    }

    /// The command is at this name again.
    fn stir(&mut self, spot: &Spot) {
        let name = self.log.name_mut(&spot.key);
        let is_newly_shared = !name.is_shared && name.was_changed_by_another(spot.now.as_ref());
        if name.left.is_some() {
            self.add(Record::Resumed(spot.key.clone()));
        }
        if is_newly_shared {
            self.add(Record::Shared(spot.key.clone()));
        }
        (self.fresh).insert(spot.key.clone(), (spot.path.into(), Instant::now()));
    }

    /// Notes how the command left each name that it is done with, so that what changes there later is
    /// known to be another program's. Says whether any is still in use.
    pub fn settle(&mut self, returned: Instant) -> bool {
        let mut settled = Vec::new();
        self.fresh.retain(|key, (path, touched)| {
            if *touched >= returned {
                return true;
            }
            let folder = path
                .parent()
                .and_then(|folder| disk::metadata(folder).ok()?);
            let is_there = folder.is_some_and(|it| Id::of(&it) == key.0 || key.0.is_above_a_root());
            let Some(slot) = Slot::open(path).ok().filter(|_| is_there) else {
                return false;
            };
            // To open a named pipe would wake its writer.
            let is_a_file = slot
                .metadata()
                .is_ok_and(|it| it.is_some_and(|it| it.is_file()));
            let file = is_a_file.then(|| slot.file().ok()).flatten();
            let has_a_writer = file.map_or(Some(false), |file| has_a_writer(&file));
            if let (Some(false), Ok(now)) = (has_a_writer, slot.metadata()) {
                settled.push(Record::Left(key.clone(), now.as_ref().map(Look::of)));
            }
            has_a_writer == Some(true)
        });
        settled.into_iter().for_each(|record| self.add(record));
        !self.fresh.is_empty()
    }
}
