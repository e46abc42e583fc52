mod system;

use std::path::PathBuf;

use deskhand_tool::{Access, Pattern, Plan, prelude::*};
pub use system::{open_file, opener, opens};

use crate::Result;

pub struct Open;

/// Open a file or folder for the user in their own app. A program, script or web page is only shown in its folder.
#[derive(Deserialize, JsonSchema, Arguments)]
#[kinds(path = Path)]
pub struct Args {
    path: String,
    /// Show it in its folder instead.
    #[serde(default)]
    reveal: bool,
}

pub struct Opening {
    path: PathBuf,
    reveal: bool,
}

impl Tool for Open {
    const NAME: &'static str = "open";
    const GROUP: Group = Group::System;
    const ROLE: Role = Role::Adjusts;
    const ICON: Icon = Icon::Window;
    const TITLES: &[&str] = &["Open {path}"];
    type Args = Args;
    type Plan = Plan<Opening>;

    fn unavailable(&self) -> Option<String> {
        let has_display = crate::is_set("DISPLAY") || crate::is_set("WAYLAND_DISPLAY");
        (cfg!(target_os = "linux") && !has_display)
            .then(|| "There is no display to open a file on. Run it in a desktop session.".into())
    }

    async fn plan(&self, args: Args, cx: &PlanCx) -> Result<Self::Plan> {
        let path = cx.places().resolve(&args.path)?;
        let (read, name) = (Effect::Read(path.clone()), cx.places().short(&path));
        // An error reaches the model before the gate has judged.
        cx.permissions().heed_denials(&read)?;
        let found = path
            .metadata()
            .map_err(|error| ToolError::io("open", &path, &error))?;
        let reveal = args.reveal || !opens(&path);
        let description = Description::new(match reveal {
            true => format!("Show {name} in its folder"),
            false => format!("Open {name} in your own app"),
        });
        let description = description
            .path(if found.is_dir() { "Folder" } else { "File" }, &path)
            .effect(read)
            .effect(Effect::App {
                name: Pattern::OPENER.into(),
                access: Access::Act,
            });
        let work = Opening { path, reveal };
        Ok(Plan { description, work })
    }

    async fn run(&self, plan: Approved<Self::Plan>, cx: &RunCx) -> Result<Output> {
        let Opening { path, reveal } = plan.into_plan().work;
        let (name, is_document) = (cx.places().short(&path), opens(&path));
        open_file(&path, reveal).await?;
        let opened = is_document && !reveal;
        let summary = match opened {
            true => format!("Opened {name}"),
            false => format!("Showed {name} in its folder"),
        };
        let why = match is_document {
            true => "",
            false => " It was not opened, since a file of its kind could run something.",
        };
        let data = json!({ "path": path.to_string_lossy(), "opened": opened });
        Ok(Output::new(&summary, format!("{summary}.{why}")).data(data))
    }
}
