//! Recording what one call changes.

use std::{io, path::Path, sync::Arc};

use deskhand_fs::disk::{Slot, Stop};
use deskhand_tool::{CancellationToken, Origin, Undoable};
use rusqlite::params;
use serde::{Deserialize, Serialize};

use crate::{
    Changed, Coverage, Undo, UndoError, Watch,
    change::Change,
    close::Earlier,
    coverage::{Scope, Trees},
    error::Result,
    keep::{InMemory, Keeper},
    recover::{Drafts, Running},
    scan::Pass,
    store::Db,
    tree::now,
};

/// The state before a change, safely on the disk.
///
/// If it is dropped, or Deskhand ends, the next use of the history finishes it.
#[must_use = "finish it once the change is made"]
pub struct Checkpoint {
    undo: Undo,
    /// Absent if nothing could be covered, for the reason given.
    open: Result<Open, String>,
}

struct Open {
    pending: Pending,
    running: Running,
    watch: Option<Arc<Watch>>,
    in_memory: InMemory,
}

pub(crate) struct Pending {
    pub id: i64,
    pub turn: i64,
    pub call: String,
    pub at: i64,
    pub snapshot: Snapshot,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Snapshot {
    pub scope: Scope,
    pub trees: Trees,
}

impl Undo {
    /// Call it just before the change, and make the change only if it succeeds.
    ///
    /// It fails if `coverage` promised a whole undo and that is no longer true.
    pub fn checkpoint(
        &self,
        origin: &Origin,
        coverage: &Coverage,
        cancel: &CancellationToken,
    ) -> Result<Checkpoint> {
        let begun = self.store.write(|db| {
            self.recover(db)?;
            db.atomically(|| self.begin(db, origin, coverage, &|| cancel.is_cancelled()))
        });
        let open = match (begun, &coverage.undoable) {
            (Ok(Err(why)), Undoable::Yes) => return Err(UndoError::Outgrown(why)),
            (Ok(open), _) => open,
            // The user was told of this very fault, and chose to go on without undo.
            (Err(error), Undoable::Incomplete(told)) if *told == error.to_string() => {
                Err(told.clone())
            }
            (Err(error), _) => return Err(error),
        };
        let undo = self.clone();
        Ok(Checkpoint { undo, open })
    }

    fn begin(
        &self,
        db: &Db,
        origin: &Origin,
        coverage: &Coverage,
        stop: Stop,
    ) -> Result<Result<Open, String>> {
        let (scope, at) = (coverage.scope.clone(), now());
        let turn = db.turn_of(origin)?;
        let (mut trees, mut in_memory) = (Trees::new(), InMemory::new());
        if !scope.is_watched {
            let baselines = scope.roots.iter().map(|root| match scope.is_command {
                true => db.baseline(&root.0),
                false => Ok(None),
            });
            let scanned = self
                .scan(&scope, Pass::Before, &baselines.collect::<Result<_>>()?)
                .ok();
            trees = match (self.verdict(&scope, scanned.as_ref()), scanned) {
                (Undoable::Incomplete(why), _) if coverage.undoable == Undoable::Yes => {
                    return Ok(Err(why));
                }
                (Undoable::Incomplete(why), None) => {
                    db.leave_out(turn, &why)?;
                    return Ok(Err(why));
                }
                (_, scanned) => scanned.unwrap_or_default(),
            };
            in_memory = self.keep(db, &scope, &mut trees, true, stop)?;
        }
        let manner = scope.manner()?;
        let snapshot = Snapshot { scope, trees };
        db.execute(
            "INSERT INTO pending (turn, call, snapshot, at, manner) VALUES (?, ?, ?, ?, ?)",
            params![
                turn,
                origin.call,
                postcard::to_allocvec(&snapshot)?,
                at,
                manner
            ],
        )?;
        let (id, call) = (db.last_insert_rowid(), origin.call.clone());
        let running = Running::start(db.running_file(id))?;
        let watch = (snapshot.scope.is_watched).then(|| {
            Arc::new(Watch::new(
                self,
                id,
                &snapshot.scope,
                coverage.is_irreversible,
            ))
        });
        let pending = Pending {
            id,
            turn,
            call,
            at,
            snapshot,
        };
        Ok(Ok(Open {
            pending,
            running,
            watch,
            in_memory,
        }))
    }

    /// Fills in the trees' content, which it `stores` or only hashes.
    pub(crate) fn keep(
        &self,
        db: &Db,
        scope: &Scope,
        trees: &mut Trees,
        stores: bool,
        stop: Stop,
    ) -> Result<InMemory> {
        let [limit, disk] = self.sizes_that_fit(scope, trees);
        let mut keeper = Keeper {
            db,
            scope,
            largest: if stores { limit.min(disk) } else { limit },
            room: self.limits.bytes,
            stores,
            in_memory: InMemory::new(),
            stop,
        };
        for (root, tree) in scope.roots.iter().zip(trees) {
            let Some(tree) = tree else { continue };
            keeper.root(&root.0, tree)?;
            if scope.is_command {
                db.set_baseline(&root.0, tree)?;
            }
        }
        Ok(keeper.in_memory)
    }

    /// Moves a file or a folder to a name that is free, and records it. No content is stored.
    ///
    /// The outer error is the history's, and means that nothing was moved.
    pub fn move_entry(
        &self,
        origin: &Origin,
        from: &Path,
        to: &Path,
        cancel: &CancellationToken,
    ) -> Result<io::Result<()>> {
        let slots = Slot::open(from).and_then(|source| Ok((source, Slot::open(to)?)));
        let (source, target) = match slots {
            Ok(slots) => slots,
            Err(error) => return Ok(Err(error)),
        };
        let change = Change::Move {
            from: from.into(),
            to: to.into(),
            is_folder: source.folder().is_ok(),
        };
        let id = self.store.write(|db| {
            self.recover(db)?;
            // A move destroys nothing, so it need not wait for the disk.
            db.hastily(|| db.atomically(|| db.record(db.turn_of(origin)?, &origin.call, &change)))
        })?;
        let _drafts = Drafts::beside(&self.store.folder, [from, to]);
        let moved = source.move_to(&target, &|| cancel.is_cancelled());
        if moved.is_err() {
            (self.store).write(|db| Ok(db.execute("DELETE FROM changes WHERE id = ?", [id])?))?;
        }
        Ok(moved)
    }
}

impl Checkpoint {
    /// For a coverage that is watched: what the command's sandbox must tell of each write.
    pub fn watch(&self) -> Option<Arc<Watch>> {
        self.open.as_ref().ok()?.watch.clone()
    }

    /// Records what changed since the checkpoint. Call it however the change went.
    pub fn finish(self) -> Result<Changed> {
        let (undo, open) = match self.open {
            Ok(open) => (self.undo, open),
            Err(why) => return Ok(Changed::unrecorded(why)),
        };
        let close = |earlier: Earlier| {
            undo.store.write(|db| {
                let changed = db.atomically(|| undo.close(db, &open.pending, earlier, None))?;
                open.running.finish();
                undo.prune_if_due(db)?;
                Ok(changed)
            })
        };
        match &open.watch {
            None => close(Earlier::Snapshot(&open.in_memory)),
            Some(watch) => watch.end(|notes| close(Earlier::Watched(notes))),
        }
    }
}
