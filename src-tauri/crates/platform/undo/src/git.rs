//! Which parts of a repository can be put back after it has moved on.

use std::{ffi::OsStr, path::Path};

use crate::{
    change::{Node, git_folder, same},
    tree::Entry,
};

pub(crate) fn is_repository(git: &Entry) -> bool {
    let parts = ["HEAD", "objects", "refs"];
    parts.iter().all(|name| git.child(name.as_ref()).is_some())
}

/// Whether what is lost from this part of the repository comes back.
pub(crate) fn is_restored(part: &OsStr, before: Option<&Entry>, after: Option<&Entry>) -> bool {
    // Packing deletes a branch's file too, and an old copy of that could rewind the branch.
    let was_packed = || {
        let [old, new] = [before, after].map(|git| Node::of(git?.child("packed-refs".as_ref())?));
        new.is_some() && !same(old.as_ref(), new.as_ref())
    };
    match part.to_str() {
        Some("objects" | "logs" | "packed-refs" | "index" | "lfs") => true,
        Some("refs") => !was_packed(),
        _ => false,
    }
}

/// A stash holds work that is nowhere else, and nothing builds on it, so it is undone like a file.
pub(crate) fn is_stash(path: &Path) -> bool {
    path.ends_with(".git/refs/stash") || path.ends_with(".git/logs/refs/stash")
}

/// Not a lock, an empty folder, or an index of other files, which git makes anew.
pub(crate) fn is_lasting(path: &Path, entry: &Entry) -> bool {
    let name = entry.name.to_string_lossy();
    let passing = path.ends_with("objects/info")
        || name.ends_with(".lock")
        || name.starts_with("tmp_")
        || name.starts_with("multi-pack-index");
    !passing && (path.ends_with("refs") || holds_a_file(entry))
}

fn holds_a_file(entry: &Entry) -> bool {
    !entry.is_folder() || entry.entries().iter().any(holds_a_file)
}

/// The folder of objects that `path` is in. An object never changes, unless it is damaged.
pub(crate) fn objects_folder(path: &Path) -> Option<&Path> {
    let git = git_folder(path)?;
    (path.ancestors()).find(|above| above.parent() == Some(git) && above.ends_with("objects"))
}
