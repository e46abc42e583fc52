//! Keeping the history within its limits, and forgetting a chat.

use std::collections::HashSet;

use rusqlite::params;

use crate::{
    Undo,
    change::{Change, Node, Recorded},
    content::Hash,
    error::Result,
    private::Private,
    store::Db,
    tree::{Entry, Kind, now},
};

const DAY: i64 = 24 * 60 * 60 * 1_000_000_000;

impl Undo {
    /// Drops the chat's history, and the content that only it needed.
    pub fn forget(&self, chat: &str) -> Result<()> {
        if !self.store.exists() {
            return Ok(());
        }
        self.store.write(|db| {
            db.execute("DELETE FROM seen WHERE chat = ?", [chat])?;
            match db.execute("DELETE FROM turns WHERE chat = ?", [chat])? {
                0 => Ok(()),
                _ => self.prune(db),
            }
        })
    }

    pub(crate) fn prune_if_due(&self, db: &Db) -> Result<()> {
        let query = "SELECT bytes - excess, pruned_at FROM usage";
        let (bytes, pruned_at): (i64, i64) = db.query_row(query, [], |row| row.try_into())?;
        let is_over = u64::try_from(bytes).is_ok_and(|bytes| bytes > self.limits.bytes);
        match is_over || now() - pruned_at > self.age().min(DAY) {
            true => self.prune(db),
            false => Ok(()),
        }
    }

    fn age(&self) -> i64 {
        i64::try_from(self.limits.age.as_nanos()).unwrap_or(i64::MAX)
    }

    fn prune(&self, db: &Db) -> Result<()> {
        db.atomically(|| {
            let oldest = now() - self.age();
            db.execute("DELETE FROM baselines WHERE at < ?", [oldest])?;
            db.execute(
                "DELETE FROM turns WHERE at < ? AND id NOT IN (SELECT turn FROM pending)",
                [oldest],
            )?;
            // In the order of worth. A copy of a file that still exists never pushes out the only
            // copy of one that does not.
            let mut needed = Needed::default();
            let spare = self.keep_newest_turns(db, &mut needed)?;
            let of_turns = needed.bytes;
            for id in db.pending_ids()? {
                db.log(id)?
                    .contents()
                    .try_for_each(|hash| needed.add(db, hash).map(drop))?;
                for tree in db.pending(id)?.snapshot.trees.iter().flatten() {
                    needed.tree(db, tree)?;
                }
            }
            self.keep_baselines(db, &mut needed, "LIMIT 1", u64::MAX)?;
            let excess = needed.bytes - of_turns.min(self.limits.bytes);
            // Some room is left, or each further call would prune again.
            let most = excess + self.limits.bytes / 4 * 3;
            for hash in spare {
                needed.within(most, |needed| needed.add(db, hash).map(drop))?;
            }
            self.keep_baselines(db, &mut needed, "LIMIT -1 OFFSET 1", most)?;

            db.keep_only(&needed.hashes)?;
            let usage = params![now(), excess.cast_signed()];
            Ok(db.execute("UPDATE usage SET pruned_at = ?, excess = ?", usage)?)
        })?;
        db.erase_deleted()
    }

    /// The latest turn always stays: it was promised. Gives the content that only shows a diff.
    fn keep_newest_turns(&self, db: &Db, needed: &mut Needed) -> Result<Vec<Hash>> {
        let private =
            std::env::home_dir().map_or_else(Private::default, |it| Private::in_home(&it));
        let query = "SELECT id FROM turns WHERE id IN (SELECT turn FROM changes) ORDER BY at DESC";
        let turns = db
            .prepare(query)?
            .query_map([], |row| row.get(0))?
            .collect::<Result<Vec<i64>, _>>()?;
        let (mut spare, mut most) = (Vec::new(), u64::MAX);
        for turn in turns {
            let changes = db.changes_where("turn = ?", [turn])?;
            let mut only_copies = changes.iter().filter_map(Recorded::only_copy);
            let add =
                |needed: &mut Needed| only_copies.try_for_each(|it| needed.add(db, it).map(drop));
            if needed.within(most, add)? {
                let public = changes.iter().filter(|it| !private.holds(it.change.path()));
                spare.extend(public.flat_map(|recorded| recorded.change.contents()));
            } else {
                db.execute("DELETE FROM changes WHERE turn = ?", [turn])?;
                db.leave_out(
                    turn,
                    "These changes made way for newer ones in the undo history.",
                )?;
            }
            // A turn that only made or moved files destroyed nothing, and is no reason to drop one
            // that did.
            if needed.bytes > 0 {
                most = self.limits.bytes;
            }
        }
        Ok(spare)
    }

    /// A baseline only saves time. `which` picks among them, the newest first.
    fn keep_baselines(&self, db: &Db, needed: &mut Needed, which: &str, most: u64) -> Result<()> {
        let mut query = db.prepare(&format!(
            "SELECT rowid, entry FROM baselines ORDER BY at DESC {which}"
        ))?;
        let rows = query.query_map([], |row| row.try_into())?;
        for (id, entry) in rows.collect::<Result<Vec<(i64, Vec<u8>)>, _>>()? {
            if !needed.within(most, |needed| {
                needed.tree(db, &postcard::from_bytes(&entry)?)
            })? {
                db.execute("DELETE FROM baselines WHERE rowid = ?", [id])?;
            }
        }
        Ok(())
    }
}

impl Recorded {
    /// The content that the change, or its undoing, took off the disk.
    pub fn only_copy(&self) -> Option<Hash> {
        let Change::Set { before, after, .. } = &self.change else {
            return None;
        };
        let [before, after] = [before, after].map(|node| node.as_ref().and_then(Node::content));
        if self.undone { after } else { before }.filter(|_| before != after)
    }
}

#[derive(Default)]
struct Needed {
    hashes: HashSet<Hash>,
    bytes: u64,
    /// By what is being weighed.
    added: Vec<Hash>,
}

impl Needed {
    /// Takes all that `add` adds or, if that would come to more than `most` bytes, none of it.
    fn within(&mut self, most: u64, add: impl FnOnce(&mut Self) -> Result<()>) -> Result<bool> {
        let earlier = self.bytes;
        self.added.clear();
        add(self)?;
        let fits = self.bytes <= most.max(earlier);
        if !fits {
            self.added
                .iter()
                .for_each(|hash| _ = self.hashes.remove(hash));
            self.bytes = earlier;
        }
        Ok(fits)
    }

    fn add(&mut self, db: &Db, hash: Hash) -> Result<bool> {
        let is_new = self.hashes.insert(hash);
        if is_new {
            self.bytes += db.size_of(&hash)?.unwrap_or(0);
            self.added.push(hash);
        }
        Ok(is_new)
    }

    fn tree(&mut self, db: &Db, entry: &Entry) -> Result<()> {
        match entry.kind {
            Kind::File(Some(hash)) => self.add(db, hash).map(drop),
            Kind::Folder {
                listing: Some(hash),
                ..
            } if self.add(db, hash)? => {
                let entries: Vec<Entry> = postcard::from_bytes(&db.read(&hash)?)?;
                entries.iter().try_for_each(|entry| self.tree(db, entry))
            }
            _ => Ok(()),
        }
    }
}
