use std::{path::PathBuf, sync::Arc};

use deskhand_fs::disk::Slot;
use deskhand_tool::{prelude::*, visible};
use deskhand_undo::{Coverage, Undo};

use crate::{
    survey::{Survey, require_removable},
    work::{Plan, Planning, Running, confirm, failure, planning, running},
};

pub(crate) struct FileDelete(pub Arc<Undo>);

/// Delete a file, a link or a folder.
#[derive(Deserialize, JsonSchema, Arguments)]
#[kinds(path = Path)]
pub(crate) struct Args {
    path: String,
    /// Needed for a folder that is not empty.
    #[serde(default)]
    recursive: bool,
}

pub(crate) struct Deletion {
    path: PathBuf,
    survey: Survey,
    coverage: Coverage,
}

impl Tool for FileDelete {
    const NAME: &'static str = "file_delete";
    const GROUP: Group = Group::Files;
    const ROLE: Role = Role::Acts;
    const ICON: Icon = Icon::Trash;
    const TITLES: &[&str] = &["Delete {path}"];
    type Args = Args;
    type Plan = Plan<Deletion>;

    async fn plan(&self, args: Args, cx: &PlanCx) -> Result<Self::Plan, ToolError> {
        planning(&self.0, cx, |cx| plan(args, cx)).await
    }

    async fn run(&self, plan: Approved<Self::Plan>, cx: &RunCx) -> Result<Output, ToolError> {
        running(&self.0, cx, |cx| plan.into_plan().work.run(cx)).await
    }
}

fn plan(args: Args, cx: &Planning) -> Result<Plan<Deletion>, ToolError> {
    let path = cx.places.resolve_entry(&args.path)?;
    let metadata = cx.existing(&path, Effect::Write)?;
    require_removable(&path, &cx.places)?;
    let survey = Survey::of(&path, &metadata)?;
    if !survey.inside.is_empty() && !args.recursive {
        return Err(ToolError::invalid(format!(
            "{} is a folder that is not empty. Set `recursive` to delete it with all that is in it.",
            path.display()
        )));
    }
    survey.check_restrictions(&path, None, &cx.places)?;
    let (name, coverage) = (cx.places.short(&path), cx.coverage(&path));
    let mut description = if metadata.is_symlink() {
        Description::new(format!("Delete the link {name}, not what it leads to"))
            .path("Link", &path)
    } else if survey.inside.is_empty() {
        let label = if survey.is_folder { "Folder" } else { "File" };
        Description::new(format!("Delete {name}"))
            .path(label, &path)
            .fact("Size", survey.words())
    } else {
        let top = survey.inside.iter().filter(|it| it.iter().count() == 1);
        let top: Vec<String> = top.map(|it| visible(&it.to_string_lossy())).collect();
        Description::new(format!("Delete the folder {name} with all that is in it"))
            .path("Folder", &path)
            .fact("Size", survey.words())
            .text("Directly inside", top.join("\n"))
    };
    let protected = survey.protected(&path, &cx.places);
    description.effects = [path.clone()]
        .into_iter()
        .chain(protected)
        .map(Effect::Write)
        .collect();
    let description = description
        .undo(coverage.undoable.clone())
        .witness(&survey.witness);
    let work = Deletion {
        path,
        survey,
        coverage,
    };
    Ok(Plan { description, work })
}

impl Deletion {
    fn run(self, cx: &Running) -> Result<Output, ToolError> {
        let (path, undeletable) = (&self.path, failure("delete", &self.path));
        cx.recorded(&self.coverage, || {
            let slot = Slot::open(path).map_err(&undeletable)?;
            // Saving a large folder takes a while, and it may have gained what nobody was shown.
            let found = slot.metadata().map_err(&undeletable)?;
            let found = found
                .map(|metadata| Survey::of(path, &metadata))
                .transpose()?;
            if found.is_none_or(|found| found.witness != self.survey.witness) {
                return Err(ToolError::retryable(format!(
                    "{} changed just now, so nothing was deleted. Look at it again first.",
                    path.display()
                )));
            }
            slot.remove_all(&|| cx.is_stopped()).map_err(|error| {
                let mut error = undeletable(error);
                if self.survey.is_folder {
                    error.message += " Some of what was in it may be gone; undo brings that back.";
                }
                error
            })?;
            confirm(slot.metadata().map(|left| left.is_none()), path)
        })?;
        let (extent, words) = (self.survey.extent, self.survey.words());
        let summary = format!("Deleted {}", cx.places.short(path));
        let text = format!("Deleted {} ({words}).", path.display());
        let data =
            json!({ "path": path.to_string_lossy(), "files": extent.files, "bytes": extent.bytes });
        Ok(Output::new(summary, text).data(data))
    }
}
