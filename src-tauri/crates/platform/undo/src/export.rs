//! The history as a backup holds it: what its turns need, and no credential.

use std::{
    collections::HashSet,
    io::{self, Write},
    path::{Path, PathBuf},
};

use deskhand_fs::text::encoding_of;
use deskhand_redact::{Context, Redactor, find};

use crate::{
    Undo,
    content::Hash,
    error::Result,
    history::items_of,
    private::Private,
    store::{DATABASE, Db, Store},
};

impl Undo {
    /// Each file's name in the history's folder, with where to read it. `scratch` is a folder to make.
    /// What holds one of `secrets` is left out too.
    pub fn export(
        &self,
        scratch: &Path,
        home: &Path,
        secrets: &Redactor,
    ) -> Result<Vec<(PathBuf, PathBuf)>> {
        if !self.store.exists() {
            return Ok(Vec::new());
        }
        std::fs::create_dir(scratch)?;
        let (private, database) = (Private::in_home(home), scratch.join(DATABASE));
        self.store.write(|db| {
            self.recover(db)?;
            Ok(db.execute("VACUUM INTO ?", [database.to_string_lossy()])?)
        })?;
        let large = Store::new(scratch.into()).write(|db| {
            db.execute_batch(
                "DELETE FROM baselines; DELETE FROM pending; UPDATE usage SET excess = 0",
            )?;
            let changes = db.changes_where("TRUE", [])?;
            let (mut needed, mut secret) = (HashSet::new(), HashSet::new());
            // A credential stays one under the name that it was moved to.
            for item in items_of(&changes) {
                let own = || item.changes.iter().map(|at| &changes[*at]);
                let mut names = own().map(|it| it.change.path()).chain(item.from.as_deref());
                let contents = own().flat_map(|recorded| recorded.change.contents());
                if private.holds(&item.path) || names.any(|name| private.holds(name)) {
                    secret.extend(contents);
                } else {
                    needed.extend(contents);
                }
            }
            needed.retain(|hash| !secret.contains(hash) || *hash == *blake3::hash(b"").as_bytes());
            // A key can be written into any file. One that is unreadable is of no use either.
            needed.retain(|hash| {
                self.store
                    .read(|own| is_free_of_keys(own, hash, secrets))
                    .unwrap_or(false)
            });
            db.keep_only(&needed)?;
            db.execute_batch("VACUUM; PRAGMA journal_mode = WAL")?;
            db.content_files()
        })?;
        let large = large
            .into_iter()
            .map(|name| (name.clone(), self.store.folder.join(name)));
        Ok([(DATABASE.into(), database)]
            .into_iter()
            .chain(large)
            .collect())
    }
}

fn is_free_of_keys(db: &Db, content: &Hash, secrets: &Redactor) -> Result<bool> {
    let mut search = KeySearch {
        secrets: secrets.clone(),
        ..KeySearch::default()
    };
    match (db.copy(content, &mut search), search.verdict) {
        (_, Some(is_free)) => Ok(is_free),
        (read, None) => read.map(|()| true),
    }
}

/// Fails as soon as it knows.
#[derive(Default)]
struct KeySearch {
    secrets: Redactor,
    decoder: Option<encoding_rs::Decoder>,
    /// The latest piece, after the end of the one before it.
    text: String,
    verdict: Option<bool>,
}

impl Write for KeySearch {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        const LONGEST_KEY: usize = 16 << 10;
        if self.decoder.is_none() {
            self.decoder = encoding_of(bytes, false).map(|encoding| encoding.new_decoder());
        }
        let kept = self.text.len().saturating_sub(LONGEST_KEY);
        self.text.drain(..self.text.floor_char_boundary(kept));
        self.verdict = self.decoder.as_mut().map_or(Some(true), |decoder| {
            self.text
                .reserve(decoder.max_utf8_buffer_length(bytes.len())?);
            let _ = decoder.decode_to_string(bytes, &mut self.text, false);
            let has_one =
                self.secrets.is_in(&self.text, Context::Result) || !find(&self.text).is_empty();
            has_one.then_some(false)
        });
        self.verdict
            .map_or(Ok(bytes.len()), |_| Err(io::ErrorKind::InvalidData.into()))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
