//! Undo and redo: choosing the changes, and going through them.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap, HashSet},
    path::{Path, PathBuf},
};

use derive_new::new;
use deskhand_protocol::{ChangeKind, KeptFile, UndoReport, UndoScope};
use deskhand_tool::Origin;
use rusqlite::params;

use crate::{
    Undo, UndoError, background,
    change::{Change, Recorded, carried, git_folder, spelled},
    compare::take_under,
    error::Result,
    history::items_of,
    net::{self, Item},
    recover::Drafts,
    replay::{self, Refusal},
    store::{Db, key},
    tree::now,
};

impl Undo {
    pub fn undo(&self, chat: &str, scope: &UndoScope) -> Result<UndoReport> {
        self.undo_but(chat, scope, &[])
    }

    /// Leaves the files and folders in `keep` as they are.
    pub fn undo_but(&self, chat: &str, scope: &UndoScope, keep: &[String]) -> Result<UndoReport> {
        self.revert(chat, scope, true, keep)
    }

    pub fn redo(&self, chat: &str, scope: &UndoScope) -> Result<UndoReport> {
        self.revert(chat, scope, false, &[])
    }

    /// Reverts and forgets what a call did before it failed. What is at the `spared` paths is not its
    /// doing. Says whether all of it was reverted.
    pub fn take_back(&self, origin: &Origin, spared: &[&Path]) -> Result<bool> {
        const OF_CALL: &str =
            "call = ? AND turn IN (SELECT id FROM turns WHERE chat = ? AND turn = ?)";
        let call = params![origin.call, origin.chat, origin.turn];
        self.store.write(|db| {
            let mut steps = db.changes_where(OF_CALL, call)?;
            steps.retain(|step| match &step.change {
                Change::Set { path, .. } => !spared.iter().any(|spared| path.starts_with(spared)),
                Change::Move { .. } => true,
            });
            steps.reverse();
            for step in &mut steps {
                step.change.reverse();
            }
            let report = Run::new(db, true).through(&steps)?;
            let forget = format!("DELETE FROM changes WHERE state = 'undone' AND {OF_CALL}");
            db.execute(&forget, call)?;
            Ok(report.kept.is_empty())
        })
    }

    fn revert(
        &self,
        chat: &str,
        scope: &UndoScope,
        undoing: bool,
        keep: &[String],
    ) -> Result<UndoReport> {
        self.store.write(|db| {
            self.recover(db)?;
            let mut steps = chosen(db, chat, scope, undoing)?;
            steps.retain(|step| step.undone != undoing);
            let mut run = Run {
                spared: spared(&steps, keep),
                ..Run::new(db, undoing)
            };
            run.hold_workspaces_that_are_gone(chat, &steps)?;
            if undoing {
                steps.reverse();
                for step in &mut steps {
                    step.doubtful &= !matches!(scope, UndoScope::File { .. });
                    step.change.reverse();
                }
            }
            // Each step is marked as it is made, so that a crash can be picked up from. A mark that
            // a power cut loses does no harm: the file is then found to be as it should.
            db.hastily(|| run.through(&steps))
        })
    }
}

/// The ids of the changes to these paths, or to what is inside them.
fn spared(steps: &[Recorded], keep: &[String]) -> HashSet<i64> {
    let keep: HashSet<&str> = keep.iter().map(String::as_str).collect();
    let is_kept = |path: &Path| {
        path.ancestors()
            .any(|above| keep.contains(spelled(above).as_str()))
    };
    let mut spared = HashSet::new();
    if keep.is_empty() {
        return spared;
    }
    for item in items_of(steps) {
        let own = item.changes.iter().map(|at| &steps[*at]);
        let own = own.filter(|step| is_kept(&item.path) || is_kept(step.change.path()));
        spared.extend(own.map(|step| step.id));
    }
    spared
}

fn chosen(db: &Db, chat: &str, scope: &UndoScope, undoing: bool) -> Result<Vec<Recorded>> {
    let (first, last) = match scope {
        UndoScope::File { turn, .. } | UndoScope::Turn { turn } => (*turn, *turn),
        UndoScope::Since { turn } => (*turn, u32::MAX),
    };
    let changes = db.changes_where(
        "turn IN (SELECT id FROM turns WHERE chat = ? AND turn BETWEEN ? AND ?)",
        params![chat, first, last],
    )?;
    match scope {
        UndoScope::File { turn, path } => of_one_file(&changes, path, undoing).ok_or_else(|| {
            let (turn, path) = (*turn, path.clone());
            UndoError::NoSuchChange { turn, path }
        }),
        _ => Ok(changes),
    }
}

/// The changes to a file, or to a folder and all inside it, and to the folders that it needs.
fn of_one_file(changes: &[Recorded], path: &str, undoing: bool) -> Option<Vec<Recorded>> {
    let items = items_of(changes);
    let mut paths = items.iter().flat_map(|item| item.path.ancestors());
    let path = paths.find(|known| spelled(known) == path)?;
    let brings_back = if undoing {
        ChangeKind::Deleted
    } else {
        ChangeKind::Created
    };
    let is_needed = |item: &Item| {
        item.path.starts_with(path)
            || (path.starts_with(&item.path) && item.kind().as_ref() == Some(&brings_back))
    };
    let needed = items.iter().filter(|item| is_needed(item));
    let positions: BTreeSet<usize> = needed.flat_map(|item| item.changes.clone()).collect();
    let other_moves: Vec<(usize, &PathBuf, &PathBuf)> = (changes.iter().enumerate())
        .filter(|(at, other)| !other.undone && !positions.contains(at))
        .filter_map(|(at, other)| match &other.change {
            Change::Move { from, to, .. } => Some((at, from, to)),
            Change::Set { .. } => None,
        })
        .collect();
    let where_it_is_now = |at: &usize| {
        let mut step = changes[*at].clone();
        let paths = match &mut step.change {
            Change::Set { path, .. } => vec![path],
            Change::Move { from, to, .. } => vec![from, to],
        };
        for path in paths {
            for (_, from, to) in other_moves.iter().filter(|(later, ..)| later > at) {
                if let Some(moved) = carried(path, from, to).filter(|_| path != *from) {
                    *path = moved;
                }
            }
        }
        step
    };
    Some(positions.iter().map(where_it_is_now).collect())
}

/// A path that is left as it is, with the steps that were not made there.
struct Held<'a> {
    reason: String,
    /// What is inside is left too: it is not what the steps were recorded on.
    with_inside: bool,
    steps: Vec<&'a Recorded>,
}

#[derive(new)]
struct Run<'a> {
    db: &'a Db<'a>,
    undoing: bool,
    /// The steps that the user chose to leave.
    #[new(default)]
    spared: HashSet<i64>,
    #[new(default)]
    made: Vec<&'a Change>,
    #[new(default)]
    held: BTreeMap<PathBuf, Held<'a>>,
}

impl<'a> Run<'a> {
    fn through(mut self, steps: &'a [Recorded]) -> Result<UndoReport> {
        self.hold_repositories_in_use(steps);
        let paths = steps.iter().flat_map(|step| step.change.ends());
        let _drafts = Drafts::beside(self.db.folder(), paths);
        for step in steps {
            if let Some(path) = self.holder(&step.change) {
                self.hold(&path, step, "");
                continue;
            }
            let made = match step.doubtful && self.undoing {
                _ if self.spared.contains(&step.id) => Err(Refusal(String::new())),
                true => Err(Refusal(background::REASON.into())),
                false => replay::make(self.db, &step.change),
            };
            match made {
                Ok(()) => self.done(step)?,
                Err(Refusal(reason)) => self.hold(step.change.ends()[0], step, &reason),
            }
        }
        self.report()
    }

    /// Made again, it would hold a few files and stand in the way of the real one.
    fn hold_workspaces_that_are_gone(&mut self, chat: &str, steps: &[Recorded]) -> Result<()> {
        let query = "SELECT DISTINCT workspace FROM turns WHERE chat = ?";
        for workspace in self.db.column::<Vec<u8>>(query, [chat])? {
            let mut above = steps.iter().flat_map(|step| step.change.path().ancestors());
            if let Some(gone) = above
                .find(|it| key(it) == workspace)
                .filter(|it| !it.exists())
                && !steps.iter().any(|step| step.change.path() == gone)
            {
                self.hold_whole(
                    gone,
                    "The folder has been moved or deleted since. Put it back first.",
                );
            }
        }
        Ok(())
    }

    /// Half a repository is a corrupt one, so one that was used since is left whole.
    fn hold_repositories_in_use(&mut self, steps: &[Recorded]) {
        let mut recorded_at: HashMap<&Path, i64> = HashMap::new();
        for step in steps {
            let path = step.change.path();
            if let Some(git) = git_folder(path).filter(|git| path == git.join("HEAD")) {
                let at = recorded_at.entry(git).or_default();
                *at = step.at.max(*at);
            }
        }
        for (git, at) in recorded_at {
            if replay::written_since(git, at) {
                self.hold_whole(git, "The repository has been used since.");
            }
        }
    }

    fn hold_whole(&mut self, folder: &Path, reason: &str) {
        let held = Held {
            reason: reason.into(),
            with_inside: true,
            steps: Vec::new(),
        };
        self.held.insert(folder.into(), held);
    }

    /// The held path that stands in the way of this change.
    fn holder(&self, change: &Change) -> Option<PathBuf> {
        let holder = change.ends().into_iter().find_map(|path| {
            path.ancestors().find(|above| {
                (self.held.get(*above)).is_some_and(|held| held.with_inside || *above == path)
            })
        });
        holder.map(Into::into)
    }

    fn hold(&mut self, path: &Path, step: &'a Recorded, reason: &str) {
        let new = || Held {
            reason: reason.into(),
            with_inside: false,
            steps: Vec::new(),
        };
        let held = self.held.entry(path.into()).or_insert_with(new);
        held.steps.push(step);
        if let Change::Move { from, to, .. } = &step.change {
            for end in [from, to] {
                (self.held.entry(end.clone()).or_insert_with(new)).with_inside = true;
            }
        }
    }

    fn done(&mut self, step: &'a Recorded) -> Result<()> {
        self.mark(step)?;
        self.made.push(&step.change);
        if let Change::Move { from, to, .. } = &step.change {
            for (path, held) in take_under(&mut self.held, from) {
                (self.held).insert(carried(&path, from, to).unwrap_or(path), held);
            }
        }
        Ok(())
    }

    fn mark(&self, step: &Recorded) -> Result<()> {
        let state = if self.undoing { "undone" } else { "done" };
        (self
            .db
            .prepare_cached("UPDATE changes SET state = ?, at = ? WHERE id = ?")?)
        .execute(params![state, now(), step.id])?;
        Ok(())
    }

    fn report(self) -> Result<UndoReport> {
        let made = net::items(self.made.iter().copied()).into_iter();
        let made = net::listed(made.map(|item| (item, false))).into_iter();
        let mut restored: Vec<String> = made.map(|(_, file)| file.path).collect();
        restored.dedup();
        let mut kept = Vec::new();
        for (path, held) in &self.held {
            let Some(last) = held.steps.last() else {
                continue;
            };
            let one_path = (held.steps.iter()).all(|step| step.change.path() == last.change.path());
            if one_path && replay::is_made(&last.change) {
                // The user has put it back by hand.
                held.steps.iter().try_for_each(|step| self.mark(step))?;
                restored.push(spelled(last.change.path()));
                continue;
            }
            for step in held.steps.iter().filter(|_| self.undoing) {
                (self.db).execute("UPDATE changes SET state = 'kept' WHERE id = ?", [step.id])?;
            }
            if held
                .steps
                .first()
                .is_some_and(|step| self.spared.contains(&step.id))
            {
                continue;
            }
            let reason = Some(held.reason.as_str()).filter(|reason| !reason.is_empty());
            kept.push(KeptFile {
                path: spelled(path),
                reason: reason.unwrap_or("It could not be moved back.").into(),
            });
        }
        Ok(UndoReport { restored, kept })
    }
}
