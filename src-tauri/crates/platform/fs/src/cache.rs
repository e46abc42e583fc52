//! What was worked out from a file, kept on disk for the next call, in this process or another.
//!
//! An entry is named by the hash of the file's content, so it cannot be stale. Naming it by path
//! and time would save reading the file, but programs set times back. Whoever cannot read the file
//! cannot name its entry either, so the rules need no second check here.

use std::{
    env, fs,
    fs::File,
    io,
    path::{Path, PathBuf},
    sync::Arc,
    time::SystemTime,
};

use deskhand_tool::Places;
use tempfile::TempPath;

use crate::limits;

/// The default keeps nothing.
#[derive(Debug, Clone, Default)]
pub struct Cache(Option<Arc<Path>>);

pub struct Entry {
    folder: Option<Arc<Path>>,
    name: String,
}

impl Cache {
    pub fn at(folder: &Path) -> Self {
        Self(Some(folder.into()))
    }

    pub fn of(places: &Places) -> Self {
        Self(places.cache.as_deref().map(Arc::from))
    }

    /// `how` is everything else that the result depends on, such as the options.
    pub fn entry(&self, content: &blake3::Hash, how: &[u8]) -> Entry {
        // Another build may read the same file differently.
        let program = env::current_exe().and_then(fs::metadata).ok();
        let build = program.map(|it| (it.len(), it.modified().ok()));
        let mut name = blake3::Hasher::new();
        name.update(content.as_bytes())
            .update(format!("{build:?}").as_bytes())
            .update(how);
        Entry {
            folder: self.0.clone(),
            name: name.finalize().to_hex().to_string(),
        }
    }

    /// Removes what has not been used for too long, and then the least used until the rest fits.
    pub fn trim(&self) {
        let Some(Ok(listing)) = self.0.as_ref().map(fs::read_dir) else {
            return;
        };
        let aged = listing.flatten().filter_map(|entry| {
            let about = entry.metadata().ok()?;
            let age = about.modified().ok()?.elapsed().unwrap_or_default();
            Some((age, about.len(), entry.path()))
        });
        let mut entries: Vec<_> = aged.collect();
        entries.sort();
        let mut total = 0;
        for (age, bytes, path) in entries {
            let is_kept = age <= limits::CACHE_AGE && total + bytes <= limits::CACHE_BYTES;
            match is_kept {
                true => total += bytes,
                false => drop(fs::remove_file(path)),
            }
        }
    }
}

impl Entry {
    /// Where it is, if it was kept. It may be damaged, or go at any moment: work it out again then.
    pub fn found(&self) -> Option<PathBuf> {
        let path = self.folder.as_ref()?.join(&self.name);
        let file = File::options().append(true).open(&path).ok()?;
        let _ = file.set_modified(SystemTime::now());
        Some(path)
    }

    /// An empty file to fill, which only its owner can read, and which goes unless it is kept.
    pub fn draft(&self) -> io::Result<TempPath> {
        let folder = self.folder.as_ref().ok_or(io::ErrorKind::Unsupported)?;
        fs::create_dir_all(folder)?;
        Ok(tempfile::NamedTempFile::new_in(folder)?.into_temp_path())
    }

    /// A failure only costs time later.
    pub fn keep(&self, draft: TempPath) {
        if let Some(folder) = &self.folder {
            let _ = draft.persist(folder.join(&self.name));
            Cache(self.folder.clone()).trim();
        }
    }
}
