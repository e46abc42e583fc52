//! Tools that run commands. They only read their arguments: `deskhand-commands` does the rest, so
//! that the development tools get the very same sandbox, undo and report.

mod eval;
mod exec;
mod process_kill;
mod process_list;
mod process_output;
mod process_start;
mod shell;

use deskhand_commands::Commands;
use deskhand_tool::Registry;

/// Adds the `shell` group.
pub fn register(registry: &mut Registry, commands: &Commands) {
    registry.register(exec::Exec(commands.clone()));
    registry.register(shell::Shell(commands.clone()));
    registry.register(eval::Eval(commands.clone()));
    registry.register(process_start::ProcessStart(commands.clone()));
    registry.register(process_list::ProcessList(commands.clone()));
    registry.register(process_output::ProcessOutput(commands.clone()));
    registry.register(process_kill::ProcessKill(commands.clone()));
}

/// Makes a tool of a struct that holds [`Commands`], beside an `Args` with `into_request`.
macro_rules! command_tool {
    ($tool:ident, $name:literal $(, unavailable: $why:expr)?) => {
        pub(crate) struct $tool(pub deskhand_commands::Commands);

        impl deskhand_tool::Tool for $tool {
            const NAME: &'static str = $name;
            const GROUP: deskhand_tool::Group = deskhand_tool::Group::Shell;
            type Args = Args;
            type Plan = deskhand_commands::Plan;

            $(fn unavailable(&self) -> Option<String> {
                $why
            })?

            async fn plan(
                &self,
                args: Args,
                cx: &deskhand_tool::PlanCx,
            ) -> Result<Self::Plan, ToolError> {
                Self::Plan::new(&self.0, args.into_request()?, cx).await
            }

            async fn run(
                &self,
                plan: deskhand_tool::Approved<Self::Plan>,
                cx: &deskhand_tool::RunCx,
            ) -> Result<deskhand_tool::Output, ToolError> {
                plan.into_plan().run(cx).await
            }
        }
    };
}
use command_tool;
