//! Finding what a call changed, and recording it.

use std::{
    collections::{BTreeSet, HashSet},
    path::PathBuf,
};

use deskhand_fs::disk::{self, Slot};
use deskhand_protocol::FileChange;
use rusqlite::OptionalExtension;

use crate::{
    Undo, background,
    change::{Change, Node, same, spelled},
    checkpoint::{Pending, Snapshot},
    compare::{Comparison, Gap},
    content::hash_of,
    coverage::Scope,
    error::Result,
    history::LARGEST_DIFFED,
    keep::InMemory,
    net,
    scan::Pass,
    store::Db,
    watch::{self, Notes},
};

/// More would bury the list of changed files.
const GAPS_NAMED: usize = 20;
/// Of one call's new content, this much is stored so that its diffs can be shown.
const STORED_FOR_DIFFS: u64 = 64 << 20;

/// What happened between a checkpoint and its finish.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Changed {
    /// Without line counts: [`Undo::changes`] has those.
    pub files: Vec<FileChange>,
    pub left_out: Vec<String>,
    /// The part of `left_out` that was destroyed or overwritten for good.
    pub lost: Vec<String>,
}

impl Changed {
    pub(crate) fn unrecorded(why: String) -> Self {
        Self {
            left_out: vec![why.clone()],
            lost: vec![why],
            ..Self::default()
        }
    }
}

#[derive(Default)]
pub(crate) struct Difference {
    pub changes: Vec<Change>,
    /// The positions of the changes that may be the user's.
    pub doubtful: HashSet<usize>,
    pub gaps: BTreeSet<(PathBuf, Gap)>,
    pub regenerable: Vec<PathBuf>,
}

/// How the state before the call is known.
pub(crate) enum Earlier<'a> {
    Snapshot(&'a InMemory),
    Watched(&'a mut Notes),
}

impl Undo {
    /// `ended` is when Deskhand ended, if it did so with the checkpoint open.
    pub(crate) fn close(
        &self,
        db: &Db,
        pending: &Pending,
        earlier: Earlier,
        ended: Option<i64>,
    ) -> Result<Changed> {
        let query = "DELETE FROM pending WHERE id = ? RETURNING outlasted_at";
        let outlasted_at = db.query_row(query, [pending.id], |row| row.get::<_, Option<i64>>(0));
        let Some(outlasted_at) = outlasted_at.optional()? else {
            // Its chat was deleted meanwhile.
            return Ok(Changed::default());
        };
        let scope = &pending.snapshot.scope;
        let difference = match earlier {
            Earlier::Watched(notes) => {
                let mut found = watch::difference(scope, notes, self.limits.bytes, ended);
                // A server keeps its files open for hours, and nothing tells who writes to them.
                let is_late = |position: &usize| {
                    let Change::Set { path, after, .. } = &found.changes[*position] else {
                        return false;
                    };
                    let now = || disk::metadata(path).ok().flatten();
                    matches!(after, Some(Node::File { .. }))
                        && outlasted_at
                            .is_some_and(|at| now().is_some_and(|it| disk::stamp(&it).changed > at))
                };
                found
                    .doubtful
                    .extend((0..found.changes.len()).filter(is_late));
                Some(found)
            }
            Earlier::Snapshot(in_memory) => {
                self.compare_snapshots(db, pending, in_memory, ended, outlasted_at)?
            }
        };
        let Some(Difference {
            changes,
            doubtful,
            gaps,
            regenerable,
        }) = difference
        else {
            let words = "A command made too many files for undo to record what it changed.";
            db.leave_out(pending.turn, words)?;
            return Ok(Changed::unrecorded(words.into()));
        };

        for (position, change) in changes.iter().enumerate() {
            let id = db.record(pending.turn, &pending.call, change)?;
            if doubtful.contains(&position) {
                db.execute("UPDATE changes SET doubtful = TRUE WHERE id = ?", [id])?;
                db.leave_out(pending.turn, background::NOTE)?;
            } else if scope.is_command && !scope.is_watched {
                (db.prepare_cached("UPDATE changes SET unwatched = TRUE WHERE id = ?")?)
                    .execute([id])?;
            }
        }
        store_for_diffs(db, scope, &changes);

        let regenerable = regenerable.into_iter().filter(|_| !changes.is_empty());
        let (left_out, lost) = in_words(gaps, regenerable);
        for words in &left_out {
            db.leave_out(pending.turn, words)?;
        }
        let files = net::items(changes.iter()).into_iter();
        let files = net::listed(files.map(|item| (item, false)));
        Ok(Changed {
            files: files.into_iter().map(|(_, file)| file).collect(),
            left_out,
            lost,
        })
    }

    /// `None` if there are too many files to tell.
    fn compare_snapshots(
        &self,
        db: &Db,
        pending: &Pending,
        in_memory: &InMemory,
        ended: Option<i64>,
        outlasted_at: Option<i64>,
    ) -> Result<Option<Difference>> {
        let Snapshot { scope, trees } = &pending.snapshot;
        let Ok(mut after) = self.scan(scope, Pass::After, trees) else {
            return Ok(None);
        };
        // A command's state afterwards is the next one's before.
        self.keep(db, scope, &mut after, scope.is_command, &|| false)?;

        let mut comparison = Comparison::new(scope.is_command);
        for ((root, old), new) in scope.roots.iter().zip(trees).zip(&after) {
            comparison.add(&root.0, old.as_ref(), new.as_ref());
        }
        if let Some(ended) = ended {
            comparison.ignore_after(ended);
        }
        let mut others = db.changes_where("at >= ?", [pending.at])?;
        others.sort_by_key(|other| other.at);
        let mut changes = comparison.changes(&others);
        let mut gaps = comparison.gaps;
        for change in changes.iter_mut().filter(|_| scope.is_command) {
            if scope.private.holds(change.path())
                && add_private_content(db, scope, change, in_memory)?
            {
                gaps.remove(&(change.path().into(), Gap::NotKept));
            }
        }
        changes.retain(|change| match change {
            Change::Set { before, after, .. } => !same(before.as_ref(), after.as_ref()),
            Change::Move { .. } => true,
        });

        let is_late = |position: &usize| {
            let path = changes[*position].path();
            let changed_at = || scope.changed_at(&after, path).unwrap_or(i64::MAX);
            outlasted_at.is_some_and(|turn_ended| changed_at() > turn_ended)
        };
        Ok(Some(Difference {
            doubtful: (0..changes.len()).filter(is_late).collect(),
            changes,
            gaps,
            regenerable: scope.regenerable(trees),
        }))
    }
}

/// Gives a change to a credential the content that the snapshots lack. Says whether it has all.
fn add_private_content(
    db: &Db,
    scope: &Scope,
    change: &mut Change,
    in_memory: &InMemory,
) -> Result<bool> {
    let Change::Set {
        path,
        before,
        after,
    } = change
    else {
        return Ok(true);
    };
    if let Some(Node::File { content, .. }) =
        after.as_mut().filter(|_| !scope.private.is_denied(path))
    {
        let file = Slot::open(path).and_then(|slot| slot.file());
        *content = file.ok().and_then(|file| hash_of(&file));
    }
    if let (
        Some(Node::File {
            content: content @ None,
            ..
        }),
        Some(bytes),
    ) = (&mut *before, in_memory.get(path))
    {
        let hash = blake3::hash(bytes).into();
        if after.as_ref().and_then(Node::content) != Some(hash) {
            db.put(bytes)?;
        }
        *content = Some(hash);
    }
    Ok(![before, after]
        .iter()
        .any(|node| node.as_ref().is_some_and(Node::is_unkept)))
}

/// Undo and redo do without these, so one that cannot be stored is no fault.
fn store_for_diffs(db: &Db, scope: &Scope, changes: &[Change]) {
    let mut room = STORED_FOR_DIFFS;
    for change in changes {
        if let Change::Set {
            path,
            before,
            after:
                Some(Node::File {
                    size,
                    content: Some(hash),
                    ..
                }),
        } = change
            && *size <= LARGEST_DIFFED.min(room)
            && before.as_ref().and_then(Node::content) != Some(*hash)
            && matches!(db.size_of(hash), Ok(None))
            && !scope.private.holds(path)
            && let Ok(file) = Slot::open(path).and_then(|slot| slot.file())
        {
            room -= size;
            let _ = db.put_file(&file, true, &|| false);
        }
    }
}

/// All that undo does not cover, and the part of it that is lost for good.
fn in_words(
    mut gaps: BTreeSet<(PathBuf, Gap)>,
    regenerable: impl Iterator<Item = PathBuf>,
) -> (Vec<String>, Vec<String>) {
    gaps.retain(|(path, _)| !path.ends_with("__pycache__"));
    let in_words = |(path, gap): &(PathBuf, Gap)| format!("{}: {}.", spelled(path), gap.words());
    let is_lost = |(path, gap): &&(PathBuf, Gap)| match gap {
        Gap::Regenerable | Gap::Private => !path.exists(),
        Gap::NotKept | Gap::Unreadable | Gap::Unrecorded | Gap::OtherNames => true,
        Gap::Special | Gap::GitHistory | Gap::AfterCrash => false,
    };
    let lost = gaps.iter().filter(is_lost).take(GAPS_NAMED);
    let lost = lost.map(in_words).collect();
    gaps.extend(regenerable.map(|folder| (folder, Gap::Regenerable)));
    let mut left_out: Vec<String> = gaps.iter().take(GAPS_NAMED).map(in_words).collect();
    if gaps.len() > GAPS_NAMED {
        left_out.push(format!("And {} more.", gaps.len() - GAPS_NAMED));
    }
    (left_out, lost)
}
