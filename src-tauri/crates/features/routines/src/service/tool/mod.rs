//! The `routine` tool. What it would keep is shown whole, and what it runs has the chat's rights.

mod acting;
mod planning;

use std::{collections::BTreeMap, sync::Arc};

use deskhand_protocol::{Error, Params, RunInfo, Schedule};
use deskhand_tool::prelude::*;

use crate::{Progress, Routine, Routines, Secret};

pub(crate) struct RoutineTool(pub Arc<Routines>);

/// Routines repeat a chat's steps with no model. Save this chat as one; list, show, run or update them; schedule one or a prompt; mend and resume one that stopped.
#[derive(Deserialize, JsonSchema, Arguments)]
#[kinds(name = Plain, params = Plain, cron = Plain, prompt = Content)]
#[kinds(text = Content, action = Setting)]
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
    /// The whole file: for update, or for a save that you have written.
    text: Option<String>,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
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
    Write(Box<Edit>),
    Run(String, Routine, Params),
    Resume(Routine, Box<RunInfo>, Progress),
    Schedule(Schedule),
    Unschedule(i64),
}

struct Edit {
    name: String,
    text: String,
    diff: String,
    secrets: Vec<Secret>,
    /// The run that it repairs, and where that goes on.
    goes_on: Option<(i64, Progress)>,
}

pub(crate) struct Plan(Description, Job);

impl Describe for Plan {
    fn describe(&self) -> Description {
        self.0.clone()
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
    const ROLE: Role = Role::Bookkeeping(Keeps::Nothing);
    const ICON: Icon = Icon::Wrench;
    const NESTS: bool = true;
    type Args = Args;
    type Plan = Plan;

    async fn plan(&self, args: Args, cx: &PlanCx) -> Result<Plan, ToolError> {
        let plan = planning::plan(&self.0, args, cx).await;
        plan.map_err(for_the_model)
    }

    async fn run(&self, plan: Approved<Plan>, cx: &RunCx) -> Result<Output, ToolError> {
        let output = acting::run(&self.0, plan.into_plan().1, cx).await;
        output.map_err(for_the_model)
    }
}
