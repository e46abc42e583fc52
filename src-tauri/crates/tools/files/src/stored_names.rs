//! Paths as the disk spells them, where it takes `IMG.JPG` and `img.jpg` as one name.
//!
//! Inode numbers do not tell: a memory card under FUSE has another for each spelling.

use std::{
    collections::HashMap,
    ffi::OsString,
    fs,
    path::{Path, PathBuf},
};

use deskhand_fs::disk::folded;

/// Each folder is listed once, however many of its files a call renames.
#[derive(Default)]
pub(crate) struct StoredNames(HashMap<PathBuf, HashMap<PathBuf, Vec<OsString>>>);

impl StoredNames {
    /// What does not exist stays as it is written.
    pub fn of(&mut self, path: &Path) -> PathBuf {
        let Some((parent, name)) = path.parent().zip(path.file_name()) else {
            return path.into();
        };
        let folder = self.of(parent);
        let names = self.0.entry(folder.clone()).or_insert_with(|| {
            let mut names = HashMap::<_, Vec<_>>::new();
            for entry in fs::read_dir(&folder).into_iter().flatten().flatten() {
                let name = entry.file_name();
                names.entry(folded(name.as_ref())).or_default().push(name);
            }
            names
        });
        match names.get(&folded(name.as_ref())).map(Vec::as_slice) {
            Some([stored]) if path.symlink_metadata().is_ok() => folder.join(stored),
            _ => folder.join(name),
        }
    }
}
