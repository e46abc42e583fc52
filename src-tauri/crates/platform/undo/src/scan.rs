//! Walking a tree in parallel, reading no content. What is unchanged is shared with the last scan.

use std::{
    ffi::OsStr,
    io,
    path::Path,
    sync::{
        Arc, LazyLock,
        atomic::{AtomicUsize, Ordering},
    },
};

use derive_new::new;
use deskhand_fs::disk::{self, DEEPEST, Folder, Metadata, Slot, Stamp};
use rayon::{ThreadPool, ThreadPoolBuilder, prelude::*};

use crate::{
    coverage::Scope,
    regenerable::is_regenerable,
    tree::{Closed, Entry, Kind, now},
};

/// FAT and exFAT count in steps of this, and need not touch a folder when it gains a name.
const FAT_TICK: i64 = 10_000_000;

static POOL: LazyLock<Option<ThreadPool>> = LazyLock::new(|| {
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let pool = ThreadPoolBuilder::new().num_threads(cores.min(8));
    pool.stack_size(32 << 20).build().ok()
});

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Pass {
    /// Looks only into folders that gained or lost a name, so it misses a file that grew in place.
    Glance,
    Before,
    /// Leaves out no folder that the earlier snapshot covered, whatever it looks like now.
    After,
}

#[derive(new)]
pub(crate) struct Scan<'a> {
    pass: Pass,
    scope: &'a Scope,
    #[new(value = "now()")]
    started: i64,
    #[new(default)]
    seen: AtomicUsize,
    most: usize,
}

pub(crate) struct TooMany;

/// Where in the tree a scan is.
#[derive(Clone, Copy)]
struct Place<'a> {
    folder: &'a Folder,
    path: &'a Path,
    depth: usize,
    /// Git never rewrites an object, so in its many folders of loose ones the names say everything.
    immutable: bool,
}

impl<'a> Scan<'a> {
    pub fn root(&self, root: &Path, old: Option<&Entry>) -> Result<Option<Entry>, TooMany> {
        let slot = match (Slot::open(root), root.parent()) {
            (_, None) => return Err(TooMany),
            (Ok(slot), _) => slot,
            (Err(error), _) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
            (Err(_), _) => return Ok(old.cloned()),
        };
        let (folder, name) = slot.parts();
        let place = Place {
            folder,
            path: root.parent().unwrap_or(root),
            depth: 0,
            immutable: false,
        };
        match &*POOL {
            // One file is not worth waking the threads for.
            Some(pool) if slot.folder().is_ok() => pool.install(|| self.entry(place, name, old)),
            _ => self.entry(place, name, old),
        }
    }

    fn entry(
        &self,
        place: Place,
        name: &OsStr,
        old: Option<&Entry>,
    ) -> Result<Option<Entry>, TooMany> {
        let metadata = match place.folder.metadata(name) {
            Ok(Some(metadata)) => metadata,
            Ok(None) => return Ok(None),
            // Not known to be gone, so it must not be recorded as deleted.
            Err(_) => return Ok(old.cloned()),
        };
        let stamp = disk::stamp(&metadata);
        let unchanged = old.filter(|old| old.settled && old.stamp == stamp);
        let kind = if metadata.is_dir() {
            let path = place.path.join(name);
            if self.scope.hidden.iter().any(|own| own.0 == path) {
                return Ok(None);
            }
            // A rule may be new, but a folder does not turn into a credential.
            let was_open = old.is_some_and(|old| matches!(old.kind, Kind::Folder { .. }));
            let private = &self.scope.private;
            let is_private =
                || private.is_denied(&path) || (!was_open && private.is_credential(&path));
            match self.scope.is_command && place.depth > 0 && is_private() {
                true => Kind::Closed(Closed::Private),
                false => self.folder(place, &path, old, unchanged.is_some())?,
            }
        } else {
            leaf(place.folder, name, &metadata, unchanged)
        };
        Ok(Some(Entry {
            name: name.to_owned(),
            mode: disk::mode(&metadata),
            stamp,
            settled: has_settled(stamp, self.started),
            kind,
        }))
    }

    fn folder(
        &self,
        parent: Place,
        path: &Path,
        old: Option<&Entry>,
        same_names: bool,
    ) -> Result<Kind, TooMany> {
        let name = path.file_name().unwrap_or_default();
        let immutable =
            parent.immutable || (name.len() == 2 && parent.path.ends_with(".git/objects"));
        let old_kind = old.map(|old| &old.kind);
        let was_open = matches!(old_kind, Some(Kind::Folder { .. }));
        let by_names = same_names && (immutable || self.pass == Pass::Glance);
        let old_entries = old.map_or(&[][..], Entry::entries);
        match old_kind {
            Some(closed @ Kind::Closed(Closed::Regenerable)) if self.pass == Pass::After => {
                return Ok(closed.clone());
            }
            Some(kind) if by_names && !old_entries.iter().any(Entry::is_folder) => {
                self.count(old_entries.len())?;
                return Ok(kind.clone());
            }
            _ => {}
        }
        let (Ok(folder), true) = (parent.folder.folder(name), parent.depth < DEEPEST) else {
            return Ok(Kind::Closed(Closed::Unreadable));
        };
        let place = Place {
            folder: &folder,
            path,
            depth: parent.depth + 1,
            immutable,
        };
        // Listing it again would give the same names, where the file system keeps true times.
        let has_true_times = old.is_some_and(|old| cfg!(unix) && old.stamp.changed % FAT_TICK != 0);
        let is_listed = by_names || (same_names && was_open && has_true_times);
        let found: Vec<Option<Entry>> = if is_listed {
            self.count(old_entries.len())?;
            let again = old_entries
                .par_iter()
                .map(|old| match old.is_folder() || !by_names {
                    true => self.entry(place, &old.name, Some(old)),
                    false => Ok(Some(old.clone())),
                });
            again.collect::<Result<_, _>>()?
        } else {
            let Ok(names) = searchable_names(&folder) else {
                return Ok(Kind::Closed(Closed::Unreadable));
            };
            let may_close = parent.depth > 0 && !(was_open && self.pass == Pass::After);
            if self.scope.is_command && may_close && is_regenerable(&folder, name) {
                return Ok(Kind::Closed(Closed::Regenerable));
            }
            self.count(names.len())?;
            let each = names.par_iter().enumerate().map(|(at, name)| {
                let in_place = old_entries.get(at).filter(|old| old.name == *name);
                self.entry(place, name, in_place.or_else(|| old?.child(name)))
            });
            each.collect::<Result<_, _>>()?
        };
        let entries: Vec<Entry> = found.into_iter().flatten().collect();
        let same = entries.len() == old_entries.len()
            && (entries.iter().zip(old_entries)).all(|(new, old)| new.is_same(old));
        Ok(match old_kind {
            Some(kind) if was_open && same => kind.clone(),
            _ => Kind::Folder {
                listing: None,
                entries: Arc::new(entries),
            },
        })
    }

    fn count(&self, entries: usize) -> Result<(), TooMany> {
        let seen = self.seen.fetch_add(entries, Ordering::Relaxed) + entries;
        (seen <= self.most).then_some(()).ok_or(TooMany)
    }
}

/// Fails for a folder that may be listed but not entered.
fn searchable_names(folder: &Folder) -> io::Result<Vec<std::ffi::OsString>> {
    let names = folder.names()?;
    (names.first()).map_or(Ok(None), |first| folder.metadata(first))?;
    Ok(names)
}

pub(crate) fn leaf(
    folder: &Folder,
    name: &OsStr,
    metadata: &Metadata,
    unchanged: Option<&Entry>,
) -> Kind {
    match unchanged {
        Some(old) => old.kind.clone(),
        None if metadata.is_file() => Kind::File(None),
        None => {
            (folder.link_target(name)).map_or(Kind::Special, |target| Kind::Link(target.into()))
        }
    }
}

/// Two writes within one tick of the file system's clock leave the same stamp. So a stamp proves
/// nothing until its tick is over, and until then the file is read again at each scan.
fn has_settled(stamp: Stamp, scan_started: i64) -> bool {
    const SECOND: i64 = 1_000_000_000;
    let counts_whole_seconds = stamp.changed % SECOND == 0 || stamp.modified % SECOND == 0;
    let tick = match counts_whole_seconds {
        true => 3 * SECOND,
        false => SECOND / 10,
    };
    stamp.changed.saturating_add(tick) < scan_started
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    /// What a scan that starts `later` than the write makes of content that the last one stored.
    fn trusts_the_stamp(later: i64) -> bool {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().canonicalize().unwrap().join("file");
        fs::write(&path, "content").unwrap();
        let written = disk::stamp(&disk::metadata(&path).unwrap().unwrap()).changed;
        let scope = Scope::default();
        let scan = |started, old| {
            let scan = Scan {
                started,
                ..Scan::new(Pass::Before, &scope, 10)
            };
            scan.root(&path, old).ok().flatten().unwrap()
        };
        let stored = Entry {
            kind: Kind::File(Some([1; 32])),
            ..scan(written + later, None)
        };
        matches!(scan(i64::MAX, Some(&stored)).kind, Kind::File(Some(_)))
    }

    #[test]
    fn a_file_that_was_read_within_a_tick_of_its_last_write_is_read_again() {
        assert!(!trusts_the_stamp(10_000_000));
        assert!(trusts_the_stamp(4_000_000_000));
    }

    #[test]
    fn a_clock_that_counts_whole_seconds_gets_longer() {
        let at = |time| Stamp {
            inode: 1,
            size: 1,
            modified: time,
            changed: time,
        };
        assert!(!has_settled(at(8_000_000_000), 9_900_000_000));
        assert!(has_settled(at(8_000_000_001), 9_900_000_000));
    }
}
