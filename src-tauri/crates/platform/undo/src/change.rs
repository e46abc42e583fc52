//! One recorded change: the unit that is undone and redone.

use std::{
    ffi::OsString,
    fmt::Write,
    mem,
    path::{Path, PathBuf},
};

use rusqlite::{Params, params};
use serde::{Deserialize, Serialize};

use crate::{
    content::Hash,
    error::Result,
    store::Db,
    tree::{Entry, Kind, now},
};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) enum Change {
    /// One entry, without what is inside it. `None` is nothing there.
    Set {
        #[serde(with = "any_path")]
        path: PathBuf,
        before: Option<Node>,
        after: Option<Node>,
    },
    /// One entry, with all that is inside it, to a name that was free.
    Move {
        #[serde(with = "any_path")]
        from: PathBuf,
        #[serde(with = "any_path")]
        to: PathBuf,
        is_folder: bool,
    },
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) enum Node {
    File {
        mode: u32,
        size: u64,
        modified: i64,
        /// Absent if it was too large to keep, or unreadable.
        content: Option<Hash>,
    },
    Folder {
        mode: u32,
    },
    Link(OsString),
}

/// A change as the database has it.
#[derive(Debug, Clone)]
pub(crate) struct Recorded {
    pub id: i64,
    pub change: Change,
    pub undone: bool,
    /// The user may have made it.
    pub doubtful: bool,
    /// Nothing tells whether the command made it, or the user beside the command.
    pub unwatched: bool,
    pub at: i64,
}

impl Node {
    pub fn of(entry: &Entry) -> Option<Self> {
        let mode = entry.mode;
        match &entry.kind {
            Kind::File(content) => Some(Self::File {
                mode,
                size: entry.stamp.size,
                modified: entry.stamp.modified,
                content: *content,
            }),
            Kind::Folder { .. } | Kind::Closed(_) => Some(Self::Folder { mode }),
            Kind::Link(target) => Some(Self::Link(target.clone())),
            Kind::Special => None,
        }
    }

    pub fn mode(&self) -> Option<u32> {
        match self {
            Self::File { mode, .. } | Self::Folder { mode } => Some(*mode),
            Self::Link(_) => None,
        }
    }

    pub fn content(&self) -> Option<Hash> {
        match self {
            Self::File { content, .. } => *content,
            _ => None,
        }
    }

    pub fn is_folder(&self) -> bool {
        matches!(self, Self::Folder { .. })
    }

    /// A file whose content the store does not have.
    pub fn is_unkept(&self) -> bool {
        matches!(self, Self::File { content: None, .. })
    }

    /// The same but for its mode. Where a hash is missing, the size and the time have to do.
    pub fn holds_the_same(&self, other: &Self) -> bool {
        let outside = |node: &Self| match node {
            Self::File { size, modified, .. } => Some((*size, *modified)),
            _ => None,
        };
        match (self, other) {
            (Self::File { .. }, Self::File { .. }) => match self.content().zip(other.content()) {
                Some((ours, theirs)) => ours == theirs,
                None => outside(self) == outside(other),
            },
            (Self::Folder { .. }, Self::Folder { .. }) => true,
            (Self::Link(ours), Self::Link(theirs)) => ours == theirs,
            _ => false,
        }
    }
}

pub(crate) fn same(a: Option<&Node>, b: Option<&Node>) -> bool {
    match (a, b) {
        (Some(a), Some(b)) => a.holds_the_same(b) && a.mode() == b.mode(),
        (a, b) => a.is_none() && b.is_none(),
    }
}

impl Change {
    pub fn reverse(&mut self) {
        match self {
            Self::Set { before, after, .. } => mem::swap(before, after),
            Self::Move { from, to, .. } => mem::swap(from, to),
        }
    }

    /// Where it finds its entry, and where it leaves it.
    pub fn ends(&self) -> [&Path; 2] {
        match self {
            Self::Set { path, .. } => [path, path],
            Self::Move { from, to, .. } => [from, to],
        }
    }

    /// Where it leaves its entry.
    pub fn path(&self) -> &Path {
        self.ends()[1]
    }

    pub fn contents(&self) -> impl Iterator<Item = Hash> {
        let nodes = match self {
            Self::Set { before, after, .. } => [before.as_ref(), after.as_ref()],
            Self::Move { .. } => [None, None],
        };
        nodes.into_iter().flatten().filter_map(Node::content)
    }
}

impl Db<'_> {
    pub fn record(&self, turn: i64, call: &str, change: &Change) -> Result<i64> {
        self.prepare_cached("INSERT INTO changes (turn, call, change, at) VALUES (?, ?, ?, ?)")?
            .execute(params![turn, call, postcard::to_allocvec(change)?, now()])?;
        Ok(self.last_insert_rowid())
    }

    /// In the order in which they were made. Without the `+`, SQLite reads every row to save the sort.
    pub fn changes_where(&self, condition: &str, values: impl Params) -> Result<Vec<Recorded>> {
        let mut query = self.prepare_cached(&format!(
            "SELECT id, change, state = 'undone', at, doubtful, unwatched FROM changes WHERE {condition} ORDER BY +id"
        ))?;
        let changes = query.query_and_then(values, |row| {
            Ok(Recorded {
                id: row.get(0)?,
                change: postcard::from_bytes(&row.get::<_, Vec<u8>>(1)?)?,
                undone: row.get(2)?,
                at: row.get(3)?,
                doubtful: row.get(4)?,
                unwatched: row.get(5)?,
            })
        })?;
        changes.collect()
    }
}

/// Where `path` is once `from` has moved to `to`, if that concerns it.
pub(crate) fn carried(path: &Path, from: &Path, to: &Path) -> Option<PathBuf> {
    let rest = path.strip_prefix(from).ok()?;
    Some(to.iter().chain(rest).collect())
}

/// The `.git` folder that `path` is, or is in.
pub(crate) fn git_folder(path: &Path) -> Option<&Path> {
    path.ancestors()
        .filter(|part| part.ends_with(".git"))
        .last()
}

/// A path as text. Bytes that are not UTF-8 are spelled out, so that two names never read the same.
pub(crate) fn spelled(path: &Path) -> String {
    let mut text = String::new();
    for chunk in path.as_os_str().as_encoded_bytes().utf8_chunks() {
        text.push_str(chunk.valid());
        for byte in chunk.invalid() {
            let _ = write!(text, "\\x{byte:02X}");
        }
    }
    text
}

/// Serde's own form of a path refuses names that are not UTF-8.
pub(crate) mod any_path {
    use std::{
        ffi::OsString,
        path::{Path, PathBuf},
    };

    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    pub fn serialize<S: Serializer>(path: &Path, to: S) -> Result<S::Ok, S::Error> {
        path.as_os_str().serialize(to)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<PathBuf, D::Error> {
        OsString::deserialize(from).map(PathBuf::from)
    }
}
