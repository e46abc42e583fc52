//! Content, stored once under its hash: small pieces in the database, large ones as files.

use std::{
    collections::HashSet,
    fs::{self, File},
    io::{self, Read, Seek, Write},
    path::{Path, PathBuf},
};

use deskhand_fs::disk::{self, Stop};
use deskhand_process::has_a_writer;
use rusqlite::{OptionalExtension, params};
use tempfile::NamedTempFile;

use crate::{
    UndoError,
    error::Result,
    store::{CONTENT, Db},
};

pub(crate) type Hash = [u8; 32];

/// A file each would make the first snapshot of many small files wait for the disk each time.
pub(crate) const LARGEST_IN_DATABASE: u64 = 256 << 10;

impl Db<'_> {
    pub fn put(&self, bytes: &[u8]) -> Result<Hash> {
        let hash = blake3::hash(bytes).into();
        self.insert(&hash, bytes.len() as u64, Some(bytes))?;
        Ok(hash)
    }

    /// `None` if the file cannot be read, or is large and can be neither cloned nor copied.
    pub fn put_file(&self, mut file: &File, may_copy: bool, stop: Stop) -> Result<Option<Hash>> {
        // A file that is still growing must not keep us reading.
        let size = file.metadata()?.len();
        if size <= LARGEST_IN_DATABASE {
            let mut bytes = Vec::with_capacity(size as usize);
            let read = file.take(size).read_to_end(&mut bytes);
            return read.ok().map(|_| self.put(&bytes)).transpose();
        }
        let (copy, hash) = match disk::clone_into(file, &self.content_folder()) {
            Ok(clone) => {
                let hash = pour(clone.as_file(), &mut io::sink(), stop)?;
                (clone, hash)
            }
            Err(_) if !may_copy => return Ok(None),
            Err(_) => {
                match pour(file.take(size), &mut io::sink(), stop) {
                    Ok(hash) if self.size_of(&hash)?.is_some() => return Ok(Some(hash)),
                    Ok(_) => file.rewind()?,
                    Err(UndoError::Stopped) => return Err(UndoError::Stopped),
                    Err(_) => return Ok(None),
                }
                let mut copy = NamedTempFile::new_in(self.content_folder())?;
                let hash = pour(file.take(size), &mut copy, stop)?;
                (copy, hash)
            }
        };
        self.adopt(copy, &hash)?;
        Ok(Some(hash))
    }

    /// A second name for a large file that is about to lose its only one, which takes no space.
    pub fn link_to(&self, path: &Path, file: &File) -> Option<NamedTempFile> {
        let about = disk::metadata(path).ok()??;
        let is_alone = !disk::has_other_names(&about) && has_a_writer(file) == Some(false);
        let link = |name: &Path| fs::hard_link(path, name).and_then(|()| file.try_clone());
        (about.len() > LARGEST_IN_DATABASE && is_alone).then(|| {
            tempfile::Builder::new()
                .make_in(self.content_folder(), link)
                .ok()
        })?
    }

    pub fn adopt(&self, copy: NamedTempFile, hash: &Hash) -> Result<()> {
        copy.as_file().sync_all()?;
        let copy = copy.persist(self.path_of(hash)).map_err(io::Error::from)?;
        // Makes the new name durable, where the system can.
        let _ = File::open(self.content_folder()).and_then(|folder| folder.sync_all());
        self.insert(hash, copy.metadata()?.len(), None)
    }

    fn insert(&self, hash: &Hash, size: u64, bytes: Option<&[u8]>) -> Result<()> {
        self.prepare_cached("INSERT OR IGNORE INTO content (hash, size, bytes) VALUES (?, ?, ?)")?
            .execute(params![hash, size.cast_signed(), bytes])?;
        Ok(())
    }

    pub fn size_of(&self, hash: &Hash) -> Result<Option<u64>> {
        let mut query = self.prepare_cached("SELECT size FROM content WHERE hash = ?")?;
        let size = query.query_row([hash], |row| row.get(0)).optional()?;
        Ok(size.map(i64::cast_unsigned))
    }

    pub fn read(&self, hash: &Hash) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.copy(hash, &mut bytes)?;
        Ok(bytes)
    }

    /// Fails, after writing, if what was stored is no longer what it was.
    pub fn copy(&self, hash: &Hash, to: &mut dyn Write) -> Result<()> {
        let damaged = |how| UndoError::Damaged(format!("a saved copy {how}"));
        let mut query = self.prepare_cached("SELECT bytes FROM content WHERE hash = ?")?;
        let row: Option<Option<Vec<u8>>> = query.query_row([hash], |row| row.get(0)).optional()?;
        let found = match row.ok_or_else(|| damaged("is missing"))? {
            Some(bytes) => to.write_all(&bytes).map(|()| blake3::hash(&bytes).into())?,
            None => {
                let file = File::open(self.path_of(hash)).map_err(|_| damaged("is missing"))?;
                pour(file, to, &|| false)?
            }
        };
        (found == *hash)
            .then_some(())
            .ok_or_else(|| damaged("has been altered"))
    }

    pub fn keep_only(&self, needed: &HashSet<Hash>) -> Result<()> {
        for hash in self.column::<Hash>("SELECT hash FROM content", [])? {
            if !needed.contains(&hash) {
                (self.prepare_cached("DELETE FROM content WHERE hash = ?")?).execute([hash])?;
            }
        }
        Ok(())
    }

    /// The content that is kept in files, by its path in the history's folder.
    pub fn content_files(&self) -> Result<Vec<PathBuf>> {
        let hashes = self.column("SELECT hash FROM content WHERE bytes IS NULL", [])?;
        Ok(hashes.iter().map(name_of).collect())
    }

    /// Takes deleted content off the disk, and that of an interrupted copy.
    pub fn erase_deleted(&self) -> Result<()> {
        let mut vacuum = self.prepare("PRAGMA incremental_vacuum")?;
        (vacuum.query_map([], |_| Ok(()))?).try_for_each(|page| page)?;
        // Until then, the log still holds what was deleted.
        self.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |_| Ok(()))?;
        for file in fs::read_dir(self.content_folder())? {
            let file = file?;
            let hash = blake3::Hash::from_hex(file.file_name().as_encoded_bytes());
            let size = hash.ok().map(|hash| self.size_of(hash.as_bytes()));
            if size.transpose()?.flatten().is_none() {
                fs::remove_file(file.path())?;
            }
        }
        Ok(())
    }

    fn path_of(&self, hash: &Hash) -> PathBuf {
        self.folder().join(name_of(hash))
    }
}

fn name_of(hash: &Hash) -> PathBuf {
    PathBuf::from(CONTENT).join(blake3::Hash::from(*hash).to_hex().as_str())
}

/// `None` if it cannot be read.
pub(crate) fn hash_of(file: &File) -> Option<Hash> {
    let size = file.metadata().ok()?.len();
    pour(file.take(size), &mut io::sink(), &|| false).ok()
}

/// Copies in constant memory, and returns the hash of what passed.
pub(crate) fn pour(mut from: impl Read, to: &mut dyn Write, stop: Stop) -> Result<Hash> {
    let (mut hasher, mut buffer) = (blake3::Hasher::new(), vec![0; 64 << 10]);
    while !stop() {
        match from.read(&mut buffer) {
            Ok(0) => return Ok(hasher.finalize().into()),
            Ok(length) => {
                hasher.update(&buffer[..length]);
                to.write_all(&buffer[..length])?;
            }
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return Err(error.into()),
        }
    }
    Err(UndoError::Stopped)
}
