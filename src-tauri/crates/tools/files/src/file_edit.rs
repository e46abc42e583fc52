use std::sync::Arc;

use deskhand_fs::Format;
use deskhand_tool::{Undoable, prelude::*};
use deskhand_undo::Undo;

use crate::{
    missing,
    replace::{Edit, replace},
    rewrite::{How, Original, Rewrite},
    work::{Plan, Planning, planning, running},
};

pub(crate) struct FileEdit(pub Arc<Undo>);

/// Replace exact text in a file. Edits apply in order; each must match once, or nothing is written.
#[derive(Deserialize, JsonSchema, Arguments)]
#[kinds(path = Path, encoding = Setting)]
pub(crate) struct Args {
    path: String,
    edits: Vec<Edit>,
    /// Only if the detected one is wrong.
    encoding: Option<String>,
}

/// An edit that does not match goes through the gate too: saying why reveals the file's text.
type Editing = Result<Rewrite, ToolError>;

impl Tool for FileEdit {
    const NAME: &'static str = "file_edit";
    const GROUP: Group = Group::Files;
    const ROLE: Role = Role::Acts;
    const ICON: Icon = Icon::Edit;
    const TITLES: &[&str] = &["Change {path}"];
    const RANK: Option<u8> = Some(5);
    type Args = Args;
    type Plan = Plan<Editing>;

    async fn plan(&self, args: Args, cx: &PlanCx) -> Result<Self::Plan, ToolError> {
        planning(&self.0, cx, |cx| plan(args, cx)).await
    }

    async fn run(&self, plan: Approved<Self::Plan>, cx: &RunCx) -> Result<Output, ToolError> {
        let Plan { description, work } = plan.into_plan();
        match work {
            Ok(rewrite) => running(&self.0, cx, |cx| rewrite.run(cx)).await,
            Err(error) => Ok(Output::misfit(description.summary, error)),
        }
    }
}

fn plan(args: Args, cx: &Planning) -> Result<Plan<Editing>, ToolError> {
    if args.edits.is_empty() || args.edits.iter().any(|edit| edit.old_string.is_empty()) {
        return Err(ToolError::invalid(
            "Give at least one edit, each with an old_string. To start or add to a file, use file_write.",
        ));
    }
    let named = args.encoding.as_deref().map(Format::named).transpose()?;
    let path = cx.places.resolve(&args.path)?;
    let original = Original::read(&path, named, cx)?.ok_or_else(|| missing::error(&path, cx))?;
    original.require_unchanged(&path, cx)?;
    let format = original.faithful_format(&path)?;
    let planned = edited(&original, &args.edits).and_then(|text| {
        let content = (format.encode(&text)?, format);
        Rewrite::plan(path.clone(), Some(&original), content, How::Edit, cx)
    });
    let (description, work) = match planned {
        Ok(plan) => (plan.description, Ok(plan.work)),
        Err(error) => {
            let summary = format!("Check an edit against {}", cx.places.short(&path));
            let description = Description::new(summary)
                .path("File", &path)
                .effect(cx.revealing(&path))
                .undo(Undoable::Yes);
            (description, Err(error))
        }
    };
    Ok(Plan { description, work })
}

fn edited(original: &Original, edits: &[Edit]) -> Result<String, ToolError> {
    let mut text = original.text.clone();
    for (edit, number) in edits.iter().zip(1..) {
        text = replace(&text, original.line_end, edit).map_err(|error| ToolError {
            message: format!("Nothing was written. Edit {number}: {error}"),
            ..error
        })?;
    }
    Ok(text)
}
