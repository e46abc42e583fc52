use deskhand_commands::{Chosen, Commands, Id, Mode};
use deskhand_tool::prelude::*;

pub(crate) struct ProcessOutput(pub Commands);

/// Return a background process's status, and its output since the last read.
#[derive(Deserialize, JsonSchema, Arguments)]
#[kinds(id = Plain)]
pub(crate) struct Args {
    id: Id,
    /// Seconds to wait for new output or the end.
    wait: Option<f64>,
}

impl Tool for ProcessOutput {
    const NAME: &'static str = "process_output";
    const GROUP: Group = Group::Shell;
    const ROLE: Role = Role::Reads;
    const ICON: Icon = Icon::Terminal;
    const ASKS: bool = false;
    type Args = Args;
    type Plan = Chosen;

    async fn plan(&self, args: Args, cx: &PlanCx) -> Result<Chosen, ToolError> {
        let mut chosen = Chosen::new(&self.0, &args.id, "Read the output of", cx)?;
        chosen.wait = Mode::seconds(args.wait.unwrap_or(0.0), "wait")?;
        Ok(chosen)
    }

    async fn run(&self, plan: Approved<Chosen>, cx: &RunCx) -> Result<Output, ToolError> {
        let _ = tokio::time::timeout(plan.wait, plan.process.news()).await;
        plan.process.read("Read the output of", cx).await
    }
}
