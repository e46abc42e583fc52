//! Small real tools for trying the gate with.

use std::{fs, path::PathBuf, sync::Arc};

use deskhand_kit::rig::Rig;
use deskhand_tool::{Undoable, prelude::*};
use serde_json::json;
use tokio::sync::Barrier;

pub fn rig() -> Rig {
    let mut rig = Rig::default();
    rig.registry.register(Append);
    rig.registry.register(Echo {
        pair: Arc::new(Barrier::new(2)),
    });
    rig
}

pub struct Append;

/// Add text
/// to a file.
#[derive(Deserialize, JsonSchema, Arguments)]
#[kinds(path = Path, text = Content)]
pub struct AppendArgs {
    /// Where.
    path: String,
    text: Option<String>,
}

pub struct AppendPlan {
    path: PathBuf,
    before: String,
    text: String,
}

impl Describe for AppendPlan {
    fn describe(&self) -> Description {
        Description::new(format!("Append to {}", self.path.display()))
            .effect(Effect::Write(self.path.clone()))
            .text("Text", &self.text)
            .undo(match self.text.as_str() {
                "for good" => Undoable::Incomplete("it is too large.".into()),
                _ => Undoable::Yes,
            })
            .witness(&self.before)
    }
}

impl Tool for Append {
    const NAME: &'static str = "append";
    const GROUP: Group = Group::Files;
    const ROLE: Role = Role::Acts;
    const ICON: Icon = Icon::Edit;
    type Args = AppendArgs;
    type Plan = AppendPlan;

    async fn plan(&self, args: AppendArgs, cx: &PlanCx) -> Result<AppendPlan, ToolError> {
        let path = cx.places().resolve(&args.path)?;
        let before = fs::read_to_string(&path).unwrap_or_default();
        Ok(AppendPlan {
            path,
            before,
            text: args.text.unwrap_or("x".into()),
        })
    }

    async fn run(&self, plan: Approved<AppendPlan>, _: &RunCx) -> Result<Output, ToolError> {
        fs::write(&plan.path, format!("{}{}", plan.before, plan.text))
            .map_err(|error| ToolError::io("write", &plan.path, &error))?;
        Ok(Output::new("Appended", "Appended."))
    }
}

pub struct Echo {
    pair: Arc<Barrier>,
}

/// Say it back.
#[derive(Deserialize, JsonSchema, Arguments)]
#[kinds(text = Plain)]
pub struct EchoArgs {
    text: String,
}

impl Describe for EchoArgs {
    fn describe(&self) -> Description {
        Description::new("Echo")
    }
}

impl Tool for Echo {
    const NAME: &'static str = "echo";
    const GROUP: Group = Group::System;
    const ROLE: Role = Role::Reads;
    const ICON: Icon = Icon::Wrench;
    const ASKS: bool = false;
    type Args = EchoArgs;
    type Plan = EchoArgs;

    async fn plan(&self, args: EchoArgs, _: &PlanCx) -> Result<EchoArgs, ToolError> {
        Ok(args)
    }

    async fn run(&self, plan: Approved<EchoArgs>, _: &RunCx) -> Result<Output, ToolError> {
        match plan.text.as_str() {
            "wait for another" => _ = self.pair.wait().await,
            "break" => std::panic::resume_unwind(Box::new("a library's bug")),
            _ => {}
        }
        Ok(Output::new("Echoed", &plan.text).data(json!({ "said": [plan.text] })))
    }
}
