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

    /// Gives the content that is worth less: that for a redo, and then that which only shows a diff.
    fn keep_newest_turns(&self, db: &Db, needed: &mut Needed) -> Result<Vec<Hash>> {
        let private =
            std::env::home_dir().map_or_else(Private::default, |it| Private::in_home(&it));
        let query = "SELECT id FROM turns WHERE id IN (SELECT turn FROM changes) ORDER BY at DESC";
        let mut turns = Vec::new();
        for turn in db.column::<i64>(query, [])? {
            let changes = db.changes_where("turn = ?", [turn])?;
            turns.push((turn, Copies::of(&changes, &private)));
        }
        let add = |needed: &mut Needed, hashes: &[Hash], most: u64| {
            needed.within(most, |needed| {
                hashes
                    .iter()
                    .try_for_each(|it| needed.add(db, *it).map(drop))
            })
        };
        // The latest turn that destroyed something always stays: it was promised.
        let destroyed =
            |copies: &Copies| !copies.deleted.is_empty() || !copies.overwritten.is_empty();
        let latest = turns
            .iter()
            .find(|(_, copies)| destroyed(copies))
            .map(|(turn, _)| *turn);
        let room = |turn: i64, most: u64| if Some(turn) == latest { u64::MAX } else { most };
        let mut dropped = HashSet::new();
        for (turn, copies) in &turns {
            if !add(needed, &copies.deleted, room(*turn, self.limits.bytes))? {
                dropped.insert(*turn);
            }
        }
        // However much was deleted, some room remains for ordinary edits.
        let most = self.limits.bytes.max(needed.bytes + self.limits.bytes / 8);
        for (turn, copies) in &turns {
            let fits =
                dropped.contains(turn) || add(needed, &copies.overwritten, room(*turn, most))?;
            if !fits && copies.deleted.is_empty() {
                dropped.insert(*turn);
            }
        }
        for turn in &dropped {
            db.execute("DELETE FROM changes WHERE turn = ?", [turn])?;
            db.leave_out(
                *turn,
                "These changes made way for newer ones in the undo history.",
            )?;
        }
        turns.retain(|(turn, _)| !dropped.contains(turn));
        let mut for_redo = turns
            .iter()
            .map(|(_, it)| &it.for_redo)
            .filter(|it| !it.is_empty());
        // The latest undo can always be taken back.
        add(needed, for_redo.next().map_or(&[], Vec::as_slice), u64::MAX)?;
        let for_diffs = turns.iter().map(|(_, copies)| &copies.for_diffs);
        Ok(for_redo.chain(for_diffs).flatten().copied().collect())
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

/// What one turn has in the store, in the order of worth.
#[derive(Default)]
struct Copies {
    deleted: Vec<Hash>,
    overwritten: Vec<Hash>,
    for_redo: Vec<Hash>,
    for_diffs: Vec<Hash>,
}

impl Copies {
    fn of(changes: &[Recorded], private: &Private) -> Self {
        let mut copies = Self::default();
        for Recorded { change, undone, .. } in changes {
            let Change::Set { before, after, .. } = change else {
                continue;
            };
            let [old, new] = [before, after].map(|node| node.as_ref().and_then(Node::content));
            match (undone, after) {
                _ if old == new => continue,
                (true, _) => copies.for_redo.extend(new),
                (false, Some(Node::File { .. })) => copies.overwritten.extend(old),
                (false, _) => copies.deleted.extend(old),
            }
            if !private.holds(change.path()) {
                copies.for_diffs.extend(change.contents());
            }
        }
        copies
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
