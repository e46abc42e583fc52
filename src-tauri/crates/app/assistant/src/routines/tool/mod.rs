//! The `routine` tool. What it would keep is shown whole, and what it runs has the chat's rights.

mod acting;
mod planning;

use std::{
    collections::BTreeMap,
    sync::{Arc, Weak},
};

use deskhand_protocol::{Params, RunInfo, Schedule};
use deskhand_routines::{Progress, Routine, Secret};
use deskhand_tool::{
    Approved, Describe, Description, Group, Output, PlanCx, RunCx, Tool, ToolError,
};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};

use crate::{Assistant, Error, agents::Crew};

pub(crate) struct RoutineTool(pub Arc<Crew>);

/// Routines repeat a chat's steps with no model. Save this chat as one; list, show, run or update them; schedule one or a prompt; mend and resume one that stopped.
#[derive(Deserialize, JsonSchema, deskhand_tool::Arguments)]
#[kinds(name = Plain, params = Plain, cron = Plain, prompt = Content, text = Content)]
pub(crate) struct Args {
    action: Action,
    name: Option<String>,
    /// Values by name. For save, the values in this chat that become parameters.
    #[serde(default)]
    #[schemars(with = "Map<String, Value>")]
    params: BTreeMap<String, Value>,
    /// For schedule.
    cron: Option<String>,
    /// For schedule, instead of name.
    prompt: Option<String>,
    /// For unschedule.
    id: Option<i64>,
    /// For update: the whole file.
    text: Option<String>,
}

#[derive(Clone, Copy, Deserialize, JsonSchema, deskhand_tool::Arguments)]
#[serde(rename_all = "snake_case")]
enum Action {
    List,
    Show,
    Save,
    Run,
    Update,
    Schedule,
    Unschedule,
    Mend,
    Resume,
}

enum Job {
    List,
    Show(String),
    Write {
        name: String,
        text: String,
        diff: String,
        secrets: Vec<Secret>,
        goes_on: Option<(i64, Progress)>,
    },
    Run(String, Routine, Params),
    Resume(Routine, Box<RunInfo>, Progress),
    Schedule(Schedule),
    Unschedule(i64),
}

pub(crate) struct Plan(Description, Job);

impl Describe for Plan {
    fn describe(&self) -> Description {
        self.0.clone()
    }
}

impl RoutineTool {
    fn assistant(&self) -> Result<Arc<Assistant>, ToolError> {
        self.0
            .assistant
            .get()
            .and_then(Weak::upgrade)
            .ok_or_else(ToolError::stopped)
    }
}

fn for_the_model(error: Error) -> ToolError {
    match error {
        Error::Usage(message) => ToolError::invalid(message),
        Error::Failed(message) => ToolError::failed(message),
    }
}

impl Tool for RoutineTool {
    const NAME: &'static str = "routine";
    const GROUP: Group = Group::Agent;
    const ROLE: deskhand_tool::Role =
        deskhand_tool::Role::Bookkeeping(deskhand_tool::Keeps::Nothing);
    const ICON: deskhand_tool::Icon = deskhand_tool::Icon::Wrench;
    const NESTS: bool = true;
    type Args = Args;
    type Plan = Plan;

    async fn plan(&self, args: Args, cx: &PlanCx) -> Result<Plan, ToolError> {
        planning::plan(self.assistant()?.as_ref(), args, cx)
            .await
            .map_err(for_the_model)
    }

    async fn run(&self, plan: Approved<Plan>, cx: &RunCx) -> Result<Output, ToolError> {
        acting::run(&self.assistant()?, plan.into_plan().1, cx)
            .await
            .map_err(for_the_model)
    }
}
