//! A tool that is a script. It has no rights of its own: each call in it passes the gate.

use deskhand_protocol::ToolInfo;
use deskhand_script::run_once;
use deskhand_tool::prelude::*;

use super::definition::{Face, Input};

pub(super) struct ScriptTool {
    pub face: Face,
    pub code: String,
}

pub(super) struct Plan {
    name: String,
    input: Input,
}

impl Describe for Plan {
    fn describe(&self) -> Description {
        Description::new(format!("Run {}", self.name))
    }
}

impl Tool for ScriptTool {
    const NAME: &'static str = "";
    const GROUP: Group = Group::Custom;
    const ROLE: Role = Role::Acts;
    const ICON: Icon = Icon::Wrench;
    const ASKS: bool = false;
    const NESTS: bool = true;
    type Args = Input;
    type Plan = Plan;

    fn adjust(&self, info: &mut ToolInfo) {
        self.face.show(info);
    }

    async fn plan(&self, arguments: Input, _: &PlanCx) -> Result<Plan, ToolError> {
        Ok(Plan {
            name: self.face.name.clone(),
            input: self.face.checked(arguments)?,
        })
    }

    async fn run(&self, plan: Approved<Plan>, cx: &RunCx) -> Result<Output, ToolError> {
        let globals =
            ["input", "args"].map(|name| (name.to_owned(), Value::Object(plan.input.clone())));
        let ran = run_once(&self.code, globals.into_iter().collect(), cx).await?;
        // To a script that calls it, a tool's data is what it returns.
        let value = ran.error.is_none().then(|| ran.value.clone());
        let mut output = ran.into_output(format!("Ran {}", plan.name));
        if let (Some(value), Done::Whole) = (&value, output.done) {
            output.done = Done::inferred(value);
        }
        Ok(value.into_iter().fold(output, Output::data))
    }
}
