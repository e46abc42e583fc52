//! Saying beforehand how much of an action undo would cover.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use deskhand_fs::disk::{Folder, Slot};
use deskhand_tool::{Places, Undoable, resolve_links, size};
use serde::{Deserialize, Serialize};

use crate::{
    Undo,
    change::{any_path, spelled},
    content::LARGEST_IN_DATABASE,
    error::Result,
    private::Private,
    regenerable::is_regenerable,
    scan::{Pass, Scan, TooMany},
    tree::{Closed, Entry, Kind},
};

/// What a checkpoint would cover. Make it in a tool's `plan`, and hand it to [`Undo::checkpoint`].
#[derive(Debug, Clone)]
pub struct Coverage {
    pub undoable: Undoable,
    /// The regenerable folders that are not covered, for the dialog to name. Sorted.
    pub left_out: Vec<PathBuf>,
    pub(crate) scope: Scope,
    /// A watched command may change what cannot be saved.
    pub(crate) is_irreversible: bool,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Scope {
    pub roots: Vec<Root>,
    /// Deskhand's own folders, which change all the time and must never be rolled back.
    pub hidden: Vec<Root>,
    /// A file tool names exactly what it changes, so for one nothing is passed over.
    pub is_command: bool,
    /// This and the next are stored apart, as the checkpoint's manner.
    #[serde(skip)]
    pub is_watched: bool,
    #[serde(skip)]
    pub private: Private,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Root(#[serde(with = "any_path")] pub PathBuf);

/// One entry for each root of a scope.
pub(crate) type Trees = Vec<Option<Entry>>;

impl Undo {
    /// For a command whose writes are seen by the checkpoint's [`crate::Watch`]. It looks at no file.
    ///
    /// `suspects` are folders that may be regenerable. `is_irreversible` lets through the writes
    /// that cannot be saved, which are otherwise refused.
    pub fn coverage_when_watched(
        &self,
        folders: &[PathBuf],
        places: &Places,
        suspects: &[PathBuf],
        is_irreversible: bool,
    ) -> Coverage {
        let scope = Scope {
            is_watched: true,
            ..self.scope(folders, places, true)
        };
        let undoable = match self.store.read(|_| Ok(())) {
            Err(error) => Undoable::Incomplete(error.to_string()),
            Ok(()) if is_irreversible => Undoable::Incomplete(format!(
                "It may change or delete more than undo has room for, which is {} at most.",
                size(self.limits.bytes)
            )),
            Ok(()) => Undoable::Yes,
        };
        let is_left_out = |path: &&PathBuf| {
            let name = path.file_name().filter(|_| !folders.contains(path));
            name.zip(Folder::open(path).ok())
                .is_some_and(|(name, it)| is_regenerable(&it, name))
        };
        let mut left_out: Vec<PathBuf> = suspects.iter().filter(is_left_out).cloned().collect();
        left_out.sort();
        left_out.dedup_by(|inner, outer| inner.starts_with(outer));
        Coverage {
            undoable,
            left_out,
            scope,
            is_irreversible,
        }
    }

    /// For a command that can write unseen in `folders`, which are absolute and have no links in
    /// them. Nothing is copied from the `denied` paths.
    ///
    /// Once the folders have had a checkpoint, this looks only at folders, not at files.
    pub fn coverage(&self, folders: &[PathBuf], places: &Places, denied: &[PathBuf]) -> Coverage {
        let mut scope = self.scope(folders, places, true);
        scope.private.denied = denied.into();
        let baselines = self.store.read(|db| {
            let roots = scope.roots.iter();
            roots.map(|root| db.baseline(&root.0)).collect()
        });
        self.assess(scope, baselines)
    }

    /// For a file tool that will create, change or remove `paths`, with all that is inside them.
    pub fn coverage_of_entries(&self, paths: &[PathBuf], places: &Places) -> Coverage {
        let outermost_new = |path: &PathBuf| {
            let missing = |folder: &&Path| folder.symlink_metadata().is_err();
            let new = path.ancestors().take_while(missing).last();
            new.unwrap_or(path).to_owned()
        };
        let paths: Vec<PathBuf> = paths.iter().map(outermost_new).collect();
        let scope = self.scope(&paths, places, false);
        let nothing = self.store.read(|_| Ok(vec![None; scope.roots.len()]));
        self.assess(scope, nothing)
    }

    /// Whether this much new content would fit in the history.
    pub fn room_for(&self, entries: usize, bytes: u64) -> Undoable {
        match entries <= self.limits.entries && bytes <= self.limits.bytes {
            true => Undoable::Yes,
            false => Undoable::Incomplete(format!(
                "It is more than the {} or {} files that undo can keep.",
                size(self.limits.bytes),
                self.limits.entries
            )),
        }
    }

    fn scope(&self, paths: &[PathBuf], places: &Places, is_command: bool) -> Scope {
        let mut roots = paths.to_vec();
        roots.sort();
        roots.dedup_by(|inner, outer| inner.starts_with(outer));
        let store = resolve_links(&self.store.folder).ok();
        Scope {
            roots: roots.into_iter().map(Root).collect(),
            hidden: places.own.iter().cloned().chain(store).map(Root).collect(),
            is_command,
            is_watched: false,
            private: Private {
                places: Some(Arc::new(places.clone())),
                denied: Vec::new(),
            },
        }
    }

    fn assess(&self, scope: Scope, baselines: Result<Trees>) -> Coverage {
        let look = |pass, old: &Trees| {
            let trees = self.scan(&scope, pass, old).ok();
            let undoable = self.verdict(&scope, trees.as_ref());
            (undoable, trees.unwrap_or_default())
        };
        let (undoable, trees) = match baselines {
            Ok(old) => match look(Pass::Glance, &old) {
                // The large file may have shrunk since.
                (Undoable::Incomplete(_), trees) if !trees.is_empty() && scope.is_command => {
                    look(Pass::Before, &old)
                }
                verdict => verdict,
            },
            Err(error) => (Undoable::Incomplete(error.to_string()), Trees::new()),
        };
        let undoable = match undoable {
            Undoable::Yes if !scope.is_command => scope.all_readable(&trees),
            other => other,
        };
        Coverage {
            undoable,
            left_out: scope.regenerable(&trees),
            scope,
            is_irreversible: false,
        }
    }

    pub(crate) fn scan(&self, scope: &Scope, pass: Pass, old: &Trees) -> Result<Trees, TooMany> {
        // What was covered must stay so, even if the command then adds a great deal.
        let most = self.limits.entries * if pass == Pass::After { 4 } else { 1 };
        let scan = Scan::new(pass, scope, most);
        let roots = scope.roots.iter().zip(old);
        roots
            .map(|(root, old)| scan.root(&root.0, old.as_ref()))
            .collect()
    }

    /// The words hold no exact count or size, so that they stay the same while a folder is in use.
    pub(crate) fn verdict(&self, scope: &Scope, trees: Option<&Trees>) -> Undoable {
        let names: Vec<String> = scope.roots.iter().map(|root| spelled(&root.0)).collect();
        let (names, entries) = (names.join(", "), self.limits.entries);
        let Some(trees) = trees else {
            return Undoable::Incomplete(format!(
                "There are more than {entries} files in {names}, too many for undo to cover."
            ));
        };
        let (largest, room) = match self.sizes_that_fit(scope, trees) {
            [u64::MAX, u64::MAX] => return Undoable::Yes,
            [limit, disk] if limit <= disk => (
                limit,
                format!("the {} that undo can keep", size(self.limits.bytes)),
            ),
            [_, disk] => (disk, "the disk has room to copy".into()),
        };
        Undoable::Incomplete(format!(
            "There is more in {names} than {room}, so files larger than {} cannot be brought back.",
            size(largest)
        ))
    }

    /// The sizes above which files must be left out for the rest to fit in the history, and on its
    /// disk. Each is a power of two, or none.
    pub(crate) fn sizes_that_fit(&self, scope: &Scope, trees: &Trees) -> [u64; 2] {
        let (mut all, mut unstored) = ([0u64; 65], [0u64; 65]);
        for (root, tree) in scope.roots.iter().zip(trees) {
            // A clone takes no space for as long as its file stays as it is.
            let can_clone = std::cell::LazyCell::new(|| self.store.can_clone_from(&root.0));
            let mut count = |_: &Path, entry: &Entry| {
                let (Kind::File(content), size @ 1..) = (&entry.kind, entry.stamp.size) else {
                    return;
                };
                let is_cloned = size > LARGEST_IN_DATABASE && *can_clone;
                let power = (64 - (size - 1).leading_zeros()) as usize;
                if !is_cloned || !scope.is_command {
                    all[power] = all[power].saturating_add(size);
                }
                if !is_cloned && content.is_none() {
                    unstored[power] = unstored[power].saturating_add(size);
                }
            };
            (tree.iter()).for_each(|tree| tree.walk(Path::new(""), &mut count));
        }
        [(all, self.limits.bytes), (unstored, self.store.free_room())].map(|(by_power, room)| {
            let mut total = 0u64;
            let first_too_large = by_power.iter().position(|bytes| {
                total = total.saturating_add(*bytes);
                total > room
            });
            first_too_large.map_or(u64::MAX, |power| {
                power.checked_sub(1).map_or(0, |less| 1 << less)
            })
        })
    }
}

impl Scope {
    /// Whether `path` is in a root, and not among Deskhand's own files.
    pub fn holds(&self, path: &Path) -> bool {
        let is_in = |roots: &[Root]| roots.iter().any(|root| path.starts_with(&root.0));
        is_in(&self.roots) && !is_in(&self.hidden)
    }

    pub fn manner(&self) -> Result<Vec<u8>> {
        let home = self.private.places.as_ref().map(|it| Root(it.home.clone()));
        let denied: Vec<Root> = self.private.denied.iter().cloned().map(Root).collect();
        Ok(postcard::to_allocvec(&(self.is_watched, home, denied))?)
    }

    pub fn set_manner(&mut self, record: &[u8]) -> Result<()> {
        let (is_watched, home, denied): (_, Option<Root>, Vec<Root>) =
            postcard::from_bytes(record)?;
        self.is_watched = is_watched;
        self.private = home.map_or_else(Private::default, |home| Private::in_home(&home.0));
        self.private.denied = denied.into_iter().map(|path| path.0).collect();
        Ok(())
    }

    fn walk(&self, trees: &Trees, mut visit: impl FnMut(&Path, &Entry)) {
        for (Root(root), tree) in self.roots.iter().zip(trees) {
            if let Some((parent, tree)) = root.parent().zip(tree.as_ref()) {
                tree.walk(parent, &mut visit);
            }
        }
    }

    /// What cannot be read can still be deleted.
    fn all_readable(&self, trees: &Trees) -> Undoable {
        let mut undoable = Undoable::Yes;
        self.walk(trees, |parent, entry| {
            let path = parent.join(&entry.name);
            let is_lost = match entry.kind {
                Kind::File(_) => Slot::open(&path).and_then(|slot| slot.file()).is_err(),
                Kind::Closed(_) | Kind::Special => true,
                Kind::Link(_) | Kind::Folder { .. } => false,
            };
            if is_lost {
                undoable = Undoable::Incomplete(format!("Undo cannot save {}.", spelled(&path)));
            }
        });
        undoable
    }

    pub fn regenerable(&self, trees: &Trees) -> Vec<PathBuf> {
        let mut folders = Vec::new();
        self.walk(trees, |parent, entry| {
            // Python leaves one of these in every package, and nobody needs to be told.
            if matches!(entry.kind, Kind::Closed(Closed::Regenerable))
                && entry.name != "__pycache__"
            {
                folders.push(parent.join(&entry.name));
            }
        });
        folders
    }
}
