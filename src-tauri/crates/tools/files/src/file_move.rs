use std::{path::Path, sync::Arc};

use deskhand_fs::disk::{self, Folder, Slot};
use deskhand_tool::{Undoable, prelude::*};
use deskhand_undo::Undo;

use crate::{
    transfer::{Kind, Request, Transfer, Transfers},
    work::{Plan, Running, confirm, failure, planning, running},
};

pub(crate) struct FileMove(pub Arc<Undo>);

/// Move or rename files and folders, making the folders on the way.
#[derive(Deserialize, JsonSchema, Arguments)]
pub(crate) struct Args(Request);

impl Tool for FileMove {
    const NAME: &'static str = "file_move";
    const GROUP: Group = Group::Files;
    const ROLE: Role = Role::Acts;
    const ICON: Icon = Icon::Folder;
    const TITLES: &[&str] = &[
        "Move {path} to {destination}",
        "Move the files: {moves}",
        "Move the files",
    ];
    type Args = Args;
    type Plan = Plan<Transfers>;

    async fn plan(&self, args: Args, cx: &PlanCx) -> Result<Self::Plan, ToolError> {
        planning(&self.0, cx, |cx| args.0.plan(Kind::Move, cx)).await
    }

    async fn run(&self, plan: Approved<Self::Plan>, cx: &RunCx) -> Result<Output, ToolError> {
        running(&self.0, cx, |cx| {
            let moves = plan.into_plan().work;
            let done = moves.each(cx, |one| move_one(one, &moves.coverage.undoable, cx));
            moves.conclude(done, cx)
        })
        .await
    }
}

fn move_one(transfer: &Transfer, promised: &Undoable, cx: &Running) -> Result<(), ToolError> {
    let Transfer { from, to, .. } = transfer;
    let unmovable = failure("move", from);
    let source = Slot::open(from).map_err(&unmovable)?;
    if transfer.replaces.is_some() {
        // Nothing is given up for a file that is no longer there to take its place.
        source.file().map_err(&unmovable)?;
        transfer.require_same_target()?;
        prepare(to, promised, cx, || Slot::open(to)?.remove())?;
    } else if let Some(folder) = to.parent().filter(|folder| !folder.exists()) {
        prepare(folder, promised, cx, || Folder::create(folder).map(drop))?;
    }
    let moved = match cx.undo.move_entry(&cx.origin, from, to, &cx.cancel) {
        Ok(moved) => moved,
        Err(error) if *promised == Undoable::Incomplete(error.to_string()) => {
            Slot::open(to).and_then(|target| source.move_to(&target, &|| cx.is_stopped()))
        }
        Err(error) => return Err(error.into()),
    };
    moved.map_err(&unmovable)?;
    if !transfer.respells {
        confirm(source.metadata().map(|left| left.is_none()), from)?;
    }
    confirm(disk::metadata(to).map(|arrived| arrived.is_some()), to)
}

/// Makes way for a move, as a change of its own.
fn prepare(
    path: &Path,
    promised: &Undoable,
    cx: &Running,
    change: impl FnOnce() -> std::io::Result<()>,
) -> Result<(), ToolError> {
    let mut coverage = cx.undo.coverage_of_entries(&[path.into()], &cx.places);
    coverage.undoable = promised.clone();
    cx.recorded(&coverage, || change().map_err(failure("make way at", path)))
}
