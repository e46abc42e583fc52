//! What was worked out from a large file, for the next call.

use std::fs;

use deskhand_fs::{Cache, Entry};
use deskhand_table::Options;
use serde::{Serialize, de::DeserializeOwned};

use crate::{limits, work::UserFile};

pub(crate) struct Kept {
    cache: Cache,
    file: UserFile,
    content: blake3::Hash,
    how: String,
}

impl Kept {
    /// Nothing for a small file, which is read faster than its entry is checked. Blocks.
    pub fn of(cache: Cache, file: &UserFile, options: &Options) -> Option<Self> {
        let opened = file.open().ok()?;
        (opened.metadata().ok()?.len() >= limits::KEPT_TABLE_BYTES).then_some(())?;
        // Messages have the name, and the century of a short year depends on this one.
        let year = deskhand_table::this_year();
        Some(Self {
            content: hash(opened)?,
            how: format!("{year} {} {options:?} {:?}", file.name, file.styles.linked),
            file: file.clone(),
            cache,
        })
    }

    pub fn entry(&self, what: &str) -> Entry {
        let how = format!("{what} {}", self.how);
        self.cache.entry(&self.content, how.as_bytes())
    }

    /// Nothing if it is gone or damaged.
    pub fn get<T: DeserializeOwned>(&self, what: &str) -> Option<T> {
        let bytes = fs::read(self.entry(what).found()?).ok()?;
        let (seal, json) = bytes.split_at_checked(blake3::OUT_LEN)?;
        (blake3::hash(json) == *seal).then(|| serde_json::from_slice(json).ok())?
    }

    /// Unless the file changed meanwhile. A failure only costs time later.
    pub fn put(&self, what: &str, value: &impl Serialize) -> Option<()> {
        (hash(self.file.open().ok()?)? == self.content).then_some(())?;
        let (entry, json) = (self.entry(what), serde_json::to_vec(value).ok()?);
        let draft = entry.draft().ok()?;
        fs::write(&draft, [blake3::hash(&json).as_bytes(), &json[..]].concat()).ok()?;
        entry.keep(draft);
        Some(())
    }
}

pub(crate) fn hash(file: fs::File) -> Option<blake3::Hash> {
    Some(blake3::Hasher::new().update_reader(file).ok()?.finalize())
}
