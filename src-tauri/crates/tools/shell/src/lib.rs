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
    ($tool:ident, $name:literal, $role:expr; $($more:item)*) => {
        pub(crate) struct $tool(pub deskhand_commands::Commands);

        impl Tool for $tool {
            const NAME: &'static str = $name;
            const GROUP: Group = Group::Shell;
            const ROLE: Role = $role;
            const ICON: Icon = Icon::Terminal;
            type Args = Args;
            type Plan = deskhand_commands::Plan;
            $($more)*

            async fn plan(&self, args: Args, cx: &PlanCx) -> Result<Self::Plan, ToolError> {
                Self::Plan::new(&self.0, args.into_request()?, cx).await
            }

            async fn run(&self, plan: Approved<Self::Plan>, cx: &RunCx) -> Result<Output, ToolError> {
                plan.into_plan().run(cx).await
            }
        }
    };
}
use command_tool;
