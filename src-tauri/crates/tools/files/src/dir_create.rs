use std::{path::PathBuf, sync::Arc};

use deskhand_fs::disk::Folder;
use deskhand_tool::prelude::*;
use deskhand_undo::{Coverage, Undo};

use crate::work::{Plan, Planning, Running, failure, planning, running};

pub(crate) struct DirCreate(pub Arc<Undo>);

/// Create a folder, and those above it that are missing.
#[derive(Deserialize, JsonSchema, Arguments)]
#[kinds(path = Path)]
pub(crate) struct Args {
    path: String,
}

pub(crate) struct Creation {
    path: PathBuf,
    /// Absent if the folder is there already.
    coverage: Option<Coverage>,
}

impl Tool for DirCreate {
    const NAME: &'static str = "dir_create";
    const GROUP: Group = Group::Files;
    const ROLE: Role = Role::Acts;
    const ICON: Icon = Icon::Folder;
    const TITLES: &[&str] = &["Make the folder {path}"];
    type Args = Args;
    type Plan = Plan<Creation>;

    async fn plan(&self, args: Args, cx: &PlanCx) -> Result<Self::Plan, ToolError> {
        planning(&self.0, cx, |cx| plan(args, cx)).await
    }

    async fn run(&self, plan: Approved<Self::Plan>, cx: &RunCx) -> Result<Output, ToolError> {
        running(&self.0, cx, |cx| plan.into_plan().work.run(cx)).await
    }
}

fn plan(args: Args, cx: &Planning) -> Result<Plan<Creation>, ToolError> {
    let path = cx.places.resolve(&args.path)?;
    let mut description = Description::new(format!("Create the folder {}", cx.places.short(&path)))
        .path("Folder", &path);
    let coverage = match cx.look(&path, Effect::Write)? {
        // Nothing will change, so there is nothing to ask.
        Some(found) if found.is_dir() => None,
        Some(_) => {
            return Err(ToolError::invalid(format!(
                "{} already exists, and is not a folder. Use another name.",
                path.display()
            )));
        }
        None => {
            let coverage = cx.coverage(&path);
            description = description
                .effect(Effect::Write(path.clone()))
                .undo(coverage.undoable.clone());
            Some(coverage)
        }
    };
    let work = Creation { path, coverage };
    Ok(Plan { description, work })
}

impl Creation {
    fn run(self, cx: &Running) -> Result<Output, ToolError> {
        let (path, name) = (&self.path, cx.places.short(&self.path));
        let summary = match &self.coverage {
            None => format!("The folder {name} was there already"),
            Some(coverage) => {
                // Each folder is opened once it is made, which is the check that it is there.
                cx.recorded(coverage, || {
                    Folder::create(path).map_err(failure("create", path))
                })?;
                format!("Created the folder {name}")
            }
        };
        let data = json!({ "path": path.to_string_lossy(), "created": self.coverage.is_some() });
        Ok(Output::new(&summary, format!("{summary}.")).data(data))
    }
}
