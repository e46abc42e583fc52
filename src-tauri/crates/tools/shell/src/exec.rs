use deskhand_commands::{Mode, Request, What, command_args};
use deskhand_tool::prelude::*;

crate::command_tool! {
    Exec, "exec", Role::Runs;
    const TITLES: &[&str] = &["Run {command} {args}", "Run {command}"];
}

command_args! {
    /// Run one program in the workspace, with no shell. Sandboxed like `shell`.
    #[kinds(command = Plain, args = CommandWord, timeout = Setting)]
    struct Args {
        /// The program alone.
        command: String,
        #[serde(default)]
        args: Vec<String>,
        /// Seconds; 120 by default.
        timeout: Option<f64>,
        /// Write nothing but $TMPDIR.
        #[serde(default)]
        read_only: bool,
    }
}

impl Args {
    fn into_request(self) -> Result<Request, ToolError> {
        Ok(Request {
            needs: self.needs().read_only(self.read_only)?,
            mode: Mode::waiting(self.timeout)?,
            what: What::program(self.command, self.args),
        })
    }
}
