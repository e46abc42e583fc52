use deskhand_commands::{Chosen, Commands, Id};
use deskhand_tool::prelude::*;

pub(crate) struct ProcessKill(pub Commands);

/// End a background process and all that it started.
#[derive(Deserialize, JsonSchema, Arguments)]
#[kinds(id = Plain)]
pub(crate) struct Args {
    id: Id,
}

impl Tool for ProcessKill {
    const NAME: &'static str = "process_kill";
    const GROUP: Group = Group::Shell;
    const ROLE: Role = Role::Acts;
    const ICON: Icon = Icon::Terminal;
    const ASKS: bool = false;
    type Args = Args;
    type Plan = Chosen;

    async fn plan(&self, args: Args, cx: &PlanCx) -> Result<Chosen, ToolError> {
        Chosen::new(&self.0, &args.id, "End", cx)
    }

    async fn run(&self, plan: Approved<Chosen>, cx: &RunCx) -> Result<Output, ToolError> {
        plan.process.end().await;
        plan.process.read("Ended", cx).await
    }
}
