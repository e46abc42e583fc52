//! Snapshots. Each folder's listing is stored by its hash, so an unchanged folder costs nothing.

use std::{
    ffi::{OsStr, OsString},
    path::Path,
    sync::Arc,
    time::SystemTime,
};

use deskhand_fs::disk::{Stamp, nanoseconds};
use serde::{Deserialize, Serialize};

use crate::{content::Hash, error::Result, store::Db};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Entry {
    pub name: OsString,
    pub mode: u32,
    pub stamp: Stamp,
    /// The stamp was old enough when it was read that any later write must alter it.
    pub settled: bool,
    pub kind: Kind,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) enum Kind {
    /// Its content, once that is in the store.
    File(Option<Hash>),
    Link(OsString),
    Folder {
        /// Set once the listing is in the store.
        listing: Option<Hash>,
        /// Sorted by name.
        #[serde(skip)]
        entries: Arc<Vec<Entry>>,
    },
    /// A folder that was not looked into.
    Closed(Closed),
    /// A named pipe, a socket or a device.
    Special,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Closed {
    Regenerable,
    Unreadable,
    Private,
}

impl Entry {
    pub fn entries(&self) -> &[Entry] {
        match &self.kind {
            Kind::Folder { entries, .. } => entries,
            _ => &[],
        }
    }

    pub fn child(&self, name: &OsStr) -> Option<&Entry> {
        let entries = self.entries();
        let at = entries.binary_search_by(|entry| entry.name.as_os_str().cmp(name));
        entries.get(at.ok()?)
    }

    pub fn is_folder(&self) -> bool {
        matches!(self.kind, Kind::Folder { .. } | Kind::Closed(_))
    }

    /// Whether a scan found nothing new here. Quick: unchanged folders share their entries.
    pub fn is_same(&self, other: &Self) -> bool {
        let same_kind = match (&self.kind, &other.kind) {
            (Kind::File(a), Kind::File(b)) => a == b,
            (Kind::Link(a), Kind::Link(b)) => a == b,
            (Kind::Folder { entries: a, .. }, Kind::Folder { entries: b, .. }) => Arc::ptr_eq(a, b),
            (Kind::Closed(a), Kind::Closed(b)) => a == b,
            (Kind::Special, Kind::Special) => true,
            _ => false,
        };
        same_kind
            && (self.stamp, self.mode, self.settled) == (other.stamp, other.mode, other.settled)
            && self.name == other.name
    }

    /// Visits it and all that is inside, each with the path of the folder that holds it.
    pub fn walk(&self, parent: &Path, visit: &mut impl FnMut(&Path, &Entry)) {
        visit(parent, self);
        if !self.entries().is_empty() {
            let path = parent.join(&self.name);
            (self.entries().iter()).for_each(|entry| entry.walk(&path, visit));
        }
    }

    /// Reads what is inside an entry that was just decoded.
    pub fn load(&mut self, db: &Db) -> Result<()> {
        if let Kind::Folder {
            listing: Some(listing),
            entries,
        } = &mut self.kind
        {
            let mut inside: Vec<Entry> = postcard::from_bytes(&db.read(listing)?)?;
            inside.iter_mut().try_for_each(|entry| entry.load(db))?;
            *entries = Arc::new(inside);
        }
        Ok(())
    }
}

pub(crate) fn now() -> i64 {
    nanoseconds(SystemTime::now())
}
