use std::{io, sync::Arc};

use deskhand_fs::disk::{self, Slot};
use deskhand_tool::prelude::*;
use deskhand_undo::Undo;

use crate::{
    survey::Survey,
    transfer::{Kind, Request, Transfer, Transfers},
    work::{Plan, Running, confirm, failure, planning, running},
};

pub(crate) struct FileCopy(pub Arc<Undo>);

/// Copy files and folders, making the folders on the way.
#[derive(Deserialize, JsonSchema, Arguments)]
pub(crate) struct Args(Request);

impl Tool for FileCopy {
    const NAME: &'static str = "file_copy";
    const GROUP: Group = Group::Files;
    const ROLE: Role = Role::Acts;
    const ICON: Icon = Icon::Folder;
    const TITLES: &[&str] = &[
        "Copy {path} to {destination}",
        "Copy the files: {moves}",
        "Copy the files",
    ];
    type Args = Args;
    type Plan = Plan<Transfers>;

    async fn plan(&self, args: Args, cx: &PlanCx) -> Result<Self::Plan, ToolError> {
        planning(&self.0, cx, |cx| args.0.plan(Kind::Copy, cx)).await
    }

    async fn run(&self, plan: Approved<Self::Plan>, cx: &RunCx) -> Result<Output, ToolError> {
        running(&self.0, cx, |cx| {
            let copies = plan.into_plan().work;
            let done = cx.recorded(
                &copies.coverage,
                || Ok(copies.each(cx, |one| copy(one, cx))),
            )?;
            copies.conclude(done, cx)
        })
        .await
    }
}

fn copy(transfer: &Transfer, cx: &Running) -> Result<(), ToolError> {
    let Transfer { from, to, .. } = transfer;
    let source = Slot::open(from).map_err(failure("read", from))?;
    if transfer.replaces.is_some() {
        transfer.require_same_target()?;
    }
    let copied = Slot::create(to).and_then(|target| {
        if transfer.replaces.is_some() {
            let mut staged = target.stage(None)?;
            io::copy(&mut source.file()?, &mut staged.file)?;
            staged.commit()
        } else if transfer.survey.is_folder {
            source
                .folder()
                .and_then(|_| source.copy_to(&target, &|| cx.is_stopped()))
        } else {
            source
                .file()
                .and_then(|_| source.copy_to(&target, &|| cx.is_stopped()))
        }
    });
    copied.map_err(failure(&format!("copy {} to", from.display()), to))?;
    let arrived = disk::metadata(to).map_err(failure("check", to))?;
    let copy = arrived
        .map(|metadata| Survey::of(to, &metadata))
        .transpose()?;
    confirm(
        Ok(copy.is_some_and(|copy| copy.extent == transfer.survey.extent)),
        to,
    )
}
