//! Finding a path among the notes, and noting what is on the way to it.

use std::{
    collections::HashMap,
    ffi::OsStr,
    io,
    path::{Path, PathBuf},
};

use deskhand_fs::disk::{self, DEEPEST, Folder, Metadata, Slot};

use super::{
    log::{Id, Key, Record, Sight},
    notes::{Notes, Spot},
};
use crate::{
    compare::Gap,
    regenerable::{is_regenerable, is_tagged},
    scan::leaf,
    tree::{Closed, Entry, Kind},
};

impl Notes {
    /// Whether the command may have made, changed or moved what is at `path`. Where undo does not
    /// look, it may have.
    pub fn has_touched(&self, path: &Path) -> bool {
        let is_left_out = |folder: &Path| {
            let known = (disk::metadata(folder).ok().flatten()).map(|it| Id::of(&it));
            known.is_some_and(|id| self.is_closed(id))
        };
        let known = disk::metadata(path).ok().flatten();
        let known = known.and_then(|now| self.log.known.get(&Id::of(&now)));
        known.is_some_and(|known| known.is_saved || known.has_mode_saved)
            || self.key_of(path).is_some_and(|key| self.is_filled(&key))
            || path.ancestors().any(is_left_out)
    }

    pub(super) fn key_of(&self, path: &Path) -> Option<Key> {
        let folder = match self.scope.roots.iter().position(|root| root.0 == path) {
            Some(number) => Id::above_root(number),
            None => Id::of(&disk::metadata(path.parent()?).ok()??),
        };
        Some((folder, path.file_name()?.into()))
    }

    fn is_closed(&self, id: Id) -> bool {
        self.new_and_left_out.contains(&id)
            || (self.log.known.get(&id))
                .is_some_and(|known| matches!(known.entry.kind, Kind::Closed(_)))
    }

    /// Notes the entry and each folder on the way to it. `None` if undo does not cover it.
    pub(super) fn locate<'a>(&mut self, path: &'a Path) -> io::Result<Option<Spot<'a>>> {
        if path
            .ancestors()
            .skip(1)
            .any(|above| self.left_out.contains(above))
        {
            return Ok(None);
        }
        let mut roots = self.scope.roots.iter().enumerate();
        let found = roots.find_map(|(at, root)| Some((at, root, path.strip_prefix(&root.0).ok()?)));
        let Some((number, root, inside)) = found.filter(|_| self.scope.holds(path)) else {
            return Ok(None);
        };
        if inside.iter().count() >= DEEPEST {
            return Err(io::Error::other("its folders are nested too deeply"));
        }
        let moved = || io::Error::other("the folder that it is in has been moved or replaced");
        let mut slot = Slot::open(&root.0).map_err(|_| moved())?;
        let mut key = (Id::above_root(number), slot.parts().1.to_owned());
        let mut now = slot.metadata()?;
        match (now.as_ref().map(Id::of), self.log.name(&key)) {
            (Some(_), None) => self.see(&key, slot.parts().0, now.as_ref(), true),
            (Some(id), Some(name)) if name.found == Some(id) => {}
            _ => return Err(moved()),
        }
        for (depth, name) in inside.iter().enumerate() {
            let id = Id::of(&now.ok_or(io::ErrorKind::NotFound)?);
            let folder = slot.folder()?;
            // Not by its files alone, as with `__pycache__`: only a tag says what is to come.
            if !self.has_moved_old && !self.log.known.contains_key(&id) && is_tagged(&folder) {
                self.new_and_left_out.insert(id);
            }
            if self.is_closed(id) {
                self.left_out.extend(
                    path.ancestors()
                        .nth(inside.iter().count() - depth)
                        .map(Into::into),
                );
                return Ok(None);
            }
            (slot, key) = (folder.into_slot(name), (id, name.into()));
            now = slot.metadata()?;
            self.see(&key, slot.parts().0, now.as_ref(), false);
        }
        if now.as_ref().is_none_or(|now| !now.is_file()) {
            // Another folder may be about to take this name.
            self.left_out.retain(|folder| !folder.starts_with(path));
        }
        Ok(Some(Spot { key, path, now }))
    }

    fn see(&mut self, key: &Key, folder: &Folder, now: Option<&Metadata>, is_root: bool) {
        let is_news = self.log.name(key).is_none_or(|name| {
            !name.is_filled && !name.is_emptied && name.found != now.map(Id::of)
        });
        if !is_news {
            return;
        }
        // Binding a socket makes a file too, and is not held.
        let is_own = |it: &Sight| {
            matches!(it.entry.kind, Kind::Special) && !it.id.is_older_than(self.started)
        };
        let mut sight = now
            .map(|now| sight(folder, &key.1, now))
            .filter(|it| !is_own(it));
        let inside = sight
            .as_ref()
            .map(|it| it.id)
            .zip(folder.folder(&key.1).ok());
        if let (Some(sight), Some((_, inside))) = (&mut sight, &inside)
            && !is_root
            && is_regenerable(inside, &key.1)
        {
            sight.entry.kind = Kind::Closed(Closed::Regenerable);
        }
        self.add(Record::Found(key.clone(), sight));
        // By these a repository is known, whose history is left to git.
        if let Some((id, git)) = inside.filter(|_| key.1 == ".git") {
            for part in ["HEAD", "objects", "refs"].map(OsStr::new) {
                let now = git.metadata(part).ok().flatten();
                self.see(&(id, part.into()), &git, now.as_ref(), false);
            }
        }
    }

    /// Takes in what the command made in a folder that was tagged as a cache, and no longer is.
    pub fn take_in_untagged(&mut self) {
        for path in std::mem::take(&mut self.left_out) {
            let Ok(slot) = Slot::open(&path) else {
                continue;
            };
            let is_new = slot
                .metadata()
                .ok()
                .flatten()
                .is_some_and(|it| self.new_and_left_out.contains(&Id::of(&it)));
            if is_new && slot.folder().is_ok_and(|folder| !is_tagged(&folder)) {
                let _ = self.fill_inside(&slot, 0);
            }
        }
    }

    /// Notes the other names of the files that were changed in place. Only this looks at every file.
    pub fn find_other_names(&mut self) {
        if !self
            .log
            .known
            .values()
            .any(|known| known.changed_with_others)
        {
            return;
        }
        let mut ahead: Vec<PathBuf> = self.scope.roots.iter().map(|root| root.0.clone()).collect();
        let mut unseen: HashMap<Id, (PathBuf, u64)> = HashMap::new();
        while let Some(path) = ahead.pop() {
            let Ok(folder) = Folder::open(&path) else {
                continue;
            };
            for name in folder.names().unwrap_or_default() {
                let (Ok(Some(now)), path) = (folder.metadata(&name), path.join(&name)) else {
                    continue;
                };
                let known = self.log.known.get(&Id::of(&now));
                if now.is_dir() {
                    let is_covered = folder
                        .folder(&name)
                        .is_ok_and(|it| !is_regenerable(&it, &name));
                    ahead.extend((is_covered && self.scope.holds(&path)).then_some(path));
                } else if known.is_some_and(|known| known.changed_with_others) {
                    let _ = self.locate(&path);
                    let (_, names) = unseen
                        .entry(Id::of(&now))
                        .or_insert((path, disk::names(&now)));
                    *names = names.saturating_sub(1);
                }
            }
        }
        let linked = unseen.into_values().filter(|(_, names)| *names > 0);
        self.gaps
            .extend(linked.map(|(path, _)| (path, Gap::OtherNames)));
    }
}

pub(super) fn sight(folder: &Folder, name: &OsStr, metadata: &Metadata) -> Sight {
    let kind = match metadata.is_dir() {
        true => Kind::Folder {
            listing: None,
            entries: Default::default(),
        },
        false => leaf(folder, name, metadata, None),
    };
    Sight {
        id: Id::of(metadata),
        has_other_names: metadata.is_file() && disk::has_other_names(metadata),
        entry: Entry {
            name: name.into(),
            mode: disk::mode(metadata),
            stamp: disk::stamp(metadata),
            settled: false,
            kind,
        },
    }
}
