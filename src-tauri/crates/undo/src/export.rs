//! The history as a backup holds it: what its turns need, and no credential.

use std::{
    collections::HashSet,
    path::{Path, PathBuf},
};

use crate::{
    Undo,
    content::Hash,
    error::Result,
    history::{LARGEST_DIFFED, items_of},
    private::Private,
    store::{DATABASE, Db, Store},
    text::decoded,
};

impl Undo {
    /// Each file's name in the history's folder, with where to read it. `scratch` is an empty folder.
    pub fn export(&self, scratch: &Path, home: &Path) -> Result<Vec<(PathBuf, PathBuf)>> {
        if !self.store.exists() {
            return Ok(Vec::new());
        }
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
                    .read(|own| is_free_of_keys(own, hash))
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

fn is_free_of_keys(db: &Db, content: &Hash) -> Result<bool> {
    if db
        .size_of(content)?
        .is_none_or(|size| size > LARGEST_DIFFED)
    {
        return Ok(true);
    }
    Ok(decoded(&db.read(content)?).is_none_or(|text| deskhand_redact::find(&text).is_empty()))
}
