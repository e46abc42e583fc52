//! What is known of the names that a command touched: a fold over records, which are on the disk
//! before the command goes on.
//!
//! A name is kept by the identity of its folder and not by a path, so it follows a folder that moves.

use std::{
    collections::{BTreeMap, HashMap},
    ffi::OsString,
    path::PathBuf,
};

use deskhand_fs::disk::{self, Metadata, Stamp, nanoseconds};
use rusqlite::params;
use serde::{Deserialize, Serialize};

use crate::{
    change::Node,
    content::Hash,
    coverage::Root,
    error::Result,
    store::Db,
    tree::{Entry, Kind},
};

/// Survives a move. The time of birth tells a new file from the old one whose inode it got.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Id(u64, i64);

/// A name in a folder.
pub(crate) type Key = (Id, OsString);

impl Id {
    pub fn of(metadata: &Metadata) -> Self {
        let born = metadata.created().map(|time| nanoseconds(time.into_std()));
        let born = born.unwrap_or_else(|_| disk::device(metadata).cast_signed());
        Self(disk::stamp(metadata).inode, born)
    }

    /// Stands for the folder that holds the scope's root of this number.
    pub fn above_root(number: usize) -> Self {
        Self(number as u64, i64::MIN)
    }

    pub fn is_above_a_root(self) -> bool {
        self.1 == i64::MIN
    }

    /// Also where the file system does not say.
    pub fn is_older_than(self, time: i64) -> bool {
        self.1 < time
    }

    /// In the place of an inode, so that a comparison takes no new file for an old one.
    pub fn number(self) -> u64 {
        self.0.rotate_left(32) ^ self.1.cast_unsigned()
    }
}

#[derive(Serialize, Deserialize)]
pub(crate) enum Record {
    /// What was at a name when the command first came to it.
    Found(Key, Option<Sight>),
    /// The command may have put something at the name, or written to what is there.
    Filled(Key),
    /// The command may have taken away what was there.
    Emptied(Key),
    /// Another program changed it between two of the command's own changes.
    Shared(Key),
    /// A file's content, before the command could first change it. `None` if it could not be kept.
    Saved(Id, Stamp, Option<Hash>),
    /// The mode, before the command could first change it.
    Mode(Id, u32),
    /// Another program's version of a file, which the command was about to change again.
    Interim(Key, Root, Node),
    /// How the command left a name that it was done with.
    Left(Key, Option<Look>),
    /// It is at that name again.
    Resumed(Key),
    GainedName(Id),
    /// It was changed in place, and so under its other names too.
    ChangedWithOthers(Id),
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Sight {
    pub id: Id,
    pub entry: Entry,
    pub has_other_names: bool,
}

#[derive(Default)]
pub(crate) struct Name {
    pub found: Option<Id>,
    pub is_filled: bool,
    pub is_emptied: bool,
    pub is_shared: bool,
    /// How the command left it, once it was done with it.
    pub left: Option<Option<Look>>,
}

/// Enough to tell that another program has been at an entry.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Look(Id, Option<(u64, i64, u32)>);

impl Look {
    pub fn of(metadata: &Metadata) -> Self {
        let stamp = disk::stamp(metadata);
        // The command may write to it under another name.
        let tells = metadata.is_file() && !disk::has_other_names(metadata);
        let outside = tells.then(|| (stamp.size, stamp.modified, disk::mode(metadata)));
        Self(Id::of(metadata), outside)
    }
}

impl Name {
    pub fn was_changed_by_another(&self, now: Option<&Metadata>) -> bool {
        self.is_shared
            || match (&self.left, now.map(Look::of)) {
                (None, _) => false,
                (Some(Some(Look(then, a))), Some(Look(now, b))) => {
                    *then != now || a.zip(b).is_some_and(|(a, b)| a != b)
                }
                (Some(then), now) => *then != now,
            }
    }
}

/// An entry that was there before the command came to it.
pub(crate) struct Known {
    pub entry: Entry,
    pub home: Key,
    pub has_other_names: bool,
    /// Otherwise the command cannot have changed its content.
    pub is_saved: bool,
    pub has_mode_saved: bool,
    pub gained_name: bool,
    pub changed_with_others: bool,
}

#[derive(Default)]
pub(crate) struct Log {
    pub names: HashMap<Id, BTreeMap<OsString, Name>>,
    pub known: HashMap<Id, Known>,
    pub interims: BTreeMap<PathBuf, Vec<Node>>,
    pub count: usize,
}

impl Log {
    pub fn name(&self, (folder, name): &Key) -> Option<&Name> {
        self.names.get(folder)?.get(name)
    }

    pub fn name_mut(&mut self, (folder, name): &Key) -> &mut Name {
        let names = self.names.entry(*folder).or_default();
        names.entry(name.clone()).or_insert_with(|| {
            self.count += 1;
            Name::default()
        })
    }

    /// It was there before the command, which cannot have changed its content.
    pub fn is_unsaved(&self, id: Id) -> bool {
        self.known.get(&id).is_some_and(|known| !known.is_saved)
    }

    pub fn apply(&mut self, record: &Record) {
        let mut with = |id: &Id, change: &dyn Fn(&mut Known)| self.known.get_mut(id).map(change);
        match record {
            Record::Saved(id, stamp, content) => drop(with(id, &|known| {
                (known.entry.stamp, known.entry.kind) = (*stamp, Kind::File(*content));
                known.is_saved = true;
            })),
            Record::Mode(id, mode) => drop(with(id, &|known| {
                (known.entry.mode, known.has_mode_saved) = (*mode, true);
            })),
            Record::GainedName(id) => drop(with(id, &|known| known.gained_name = true)),
            Record::ChangedWithOthers(id) => drop(with(id, &|it| it.changed_with_others = true)),
            Record::Interim(key, Root(path), node) => {
                self.name_mut(key).is_shared = false;
                self.interims
                    .entry(path.clone())
                    .or_default()
                    .push(node.clone());
            }
            Record::Left(key, look) => self.name_mut(key).left = Some(*look),
            Record::Resumed(key) => self.name_mut(key).left = None,
            Record::Found(key, None) => self.name_mut(key).found = None,
            Record::Found(key, Some(sight)) => self.find(key, sight),
            Record::Filled(key) => self.name_mut(key).is_filled = true,
            Record::Emptied(key) => self.name_mut(key).is_emptied = true,
            Record::Shared(key) => self.name_mut(key).is_shared = true,
        }
    }

    fn find(&mut self, key: &Key, sight: &Sight) {
        self.name_mut(key).found = Some(sight.id);
        let known = self.known.entry(sight.id).or_insert_with(|| Known {
            entry: sight.entry.clone(),
            home: key.clone(),
            has_other_names: sight.has_other_names,
            is_saved: false,
            has_mode_saved: false,
            gained_name: false,
            changed_with_others: false,
        });
        if known.home == *key || known.has_other_names || sight.has_other_names {
            return;
        }
        // Another program has moved it here.
        let home = std::mem::replace(&mut known.home, key.clone());
        let earlier = self.name_mut(&home);
        if earlier.found == Some(sight.id) {
            earlier.found = None;
        }
    }

    pub fn contents(&self) -> impl Iterator<Item = Hash> {
        let originals = self
            .known
            .values()
            .filter_map(|known| Node::of(&known.entry)?.content());
        originals.chain(self.interims.values().flatten().filter_map(Node::content))
    }
}

impl Db<'_> {
    pub fn add_to_log(&self, pending: i64, record: &Record) -> Result<()> {
        self.prepare_cached("INSERT INTO touches VALUES (?, ?)")?
            .execute(params![pending, postcard::to_allocvec(record)?])?;
        Ok(())
    }

    pub fn log(&self, pending: i64) -> Result<Log> {
        let query = "SELECT record FROM touches WHERE pending = ? ORDER BY rowid";
        let (mut query, mut log) = (self.prepare(query)?, Log::default());
        for record in query.query_map([pending], |row| row.get::<_, Vec<u8>>(0))? {
            log.apply(&postcard::from_bytes(&record?)?);
        }
        Ok(log)
    }
}
