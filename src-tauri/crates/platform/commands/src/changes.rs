//! A command's place in the undo history.

use std::{path::Path, sync::Arc};

use deskhand_protocol::{ChangeKind, FileChange};
use deskhand_tool::{Description, Places, Rights, RunCx, ToolError, Undoable, blocking};
use deskhand_undo::{Checkpoint, Coverage, Undo};

use crate::{guard::Guard, plan::Plan, witness::Witness};

const LEFT_OUT_NAMED: usize = 5;

/// `None` for a command that can change nothing.
pub(crate) fn coverage(undo: &Undo, guard: &Guard, is_irreversible: bool) -> Option<Coverage> {
    let Guard {
        writable, places, ..
    } = guard;
    let has_no_top = writable.iter().any(|folder| folder.parent().is_none());
    (!guard.is_read_only).then(|| match guard.sees_writes() && !has_no_top {
        true => undo.coverage_when_watched(writable, places, guard.generated(), is_irreversible),
        false => undo.coverage(writable, places, &guard.unreadable()),
    })
}

pub(crate) fn describe(
    coverage: Option<&Coverage>,
    guard: &Guard,
    description: Description,
) -> Description {
    let Some(coverage) = coverage else {
        return description.undo(Undoable::Yes);
    };
    let undoable = match (&coverage.undoable, guard.rights) {
        (Undoable::Yes, Rights::Full | Rights::NoSandbox) => {
            let covered: Vec<_> = guard
                .writable
                .iter()
                .map(|path| path.to_string_lossy())
                .collect();
            Undoable::Incomplete(format!(
                "Undo covers only the files in {}.",
                covered.join(", ")
            ))
        }
        (undoable, _) => undoable.clone(),
    };
    let named = coverage.left_out.iter().take(LEFT_OUT_NAMED);
    let mut left_out: Vec<String> = named.map(|folder| guard.places.short(folder)).collect();
    if coverage.left_out.len() > LEFT_OUT_NAMED {
        left_out.push("and more like them".into());
    }
    match left_out.is_empty() {
        true => description,
        false => description.fact("Undo leaves out", left_out.join(", ")),
    }
    .undo(undoable)
}

pub(crate) struct Changes {
    checkpoint: Option<Checkpoint>,
    pub witness: Option<Arc<Witness>>,
    places: Places,
}

#[derive(Default)]
pub(crate) struct Recorded {
    /// Each change in a few words.
    pub changed: Vec<String>,
    /// A sentence on each loss that undo cannot make good.
    pub lost: Vec<String>,
}

impl Changes {
    pub async fn begin(plan: &Plan, cx: &RunCx) -> Result<Self, ToolError> {
        let (undo, coverage) = (plan.undo.clone(), plan.coverage.clone());
        let (origin, cancel, places) = (cx.origin(), cx.cancel().clone(), cx.places().clone());
        let begin = move || {
            coverage
                .map(|it| undo.checkpoint(&origin, &it, &cancel))
                .transpose()
        };
        let checkpoint = blocking(move || Ok(begin()?)).await?;
        let watch = checkpoint.as_ref().and_then(Checkpoint::watch);
        Ok(Self {
            witness: watch.map(|watch| Arc::new(Witness::new(watch))),
            checkpoint,
            places,
        })
    }

    /// Apart from [`Self::finish`], which the full disk that refused a write makes fail too.
    pub fn refusals(&self) -> Vec<String> {
        let witness = self.witness.iter();
        let mut refusals: Vec<String> = witness.flat_map(|it| it.watch.refusals()).collect();
        if let Some(last) = refusals.last_mut() {
            last.push_str(
                " If it was only to be read, call again with read_only: true. If it must change, use irreversible: true, which asks the user.",
            );
        }
        refusals
    }

    pub async fn finish(self) -> Result<Recorded, ToolError> {
        let Some(checkpoint) = self.checkpoint else {
            return Ok(Recorded::default());
        };
        blocking(move || {
            let changed = checkpoint.finish().map_err(|error| {
                ToolError::failed(format!(
                    "Its changes are not recorded for undo yet. {error}"
                ))
            })?;
            let files = changed
                .files
                .iter()
                .map(|file| in_words(file, &self.places));
            let lost = changed.lost.iter().take(LEFT_OUT_NAMED);
            Ok(Recorded {
                changed: files.collect(),
                lost: lost
                    .map(|words| format!("Not covered by undo: {words}"))
                    .collect(),
            })
        })
        .await
    }
}

fn in_words(file: &FileChange, places: &Places) -> String {
    let short = |path: &str| places.short(Path::new(path));
    let path = short(&file.path) + if file.is_folder { "/" } else { "" };
    match &file.change {
        ChangeKind::Created => format!("created {path}"),
        ChangeKind::Modified => format!("modified {path}"),
        ChangeKind::Deleted => format!("deleted {path}"),
        ChangeKind::Moved { from } => format!("moved {} to {path}", short(from)),
        ChangeKind::ModeChanged => format!("changed the mode of {path}"),
    }
}
