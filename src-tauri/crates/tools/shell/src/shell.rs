use deskhand_commands::{Mode, Request, What, command_args};
use deskhand_tool::prelude::*;

crate::command_tool! {
    Shell, "shell", Role::Runs;
    const TITLES: &[&str] = &["Run {command}"];
    const RANK: Option<u8> = Some(2);

    fn unavailable(&self) -> Option<String> {
        deskhand_commands::why_no_bash()
    }
}

command_args! {
    /// Run bash text. Folder and variables persist. No input. Sandboxed: no network, and reads
    /// and writes only in the workspace and $TMPDIR, unless you ask for more.
    #[kinds(command = Shell, timeout = Setting)]
    struct Args {
        command: String,
        /// Seconds; 120 by default.
        timeout: Option<f64>,
        /// Write nothing but $TMPDIR.
        #[serde(default)]
        read_only: bool,
        /// For servers; `&` does not outlast the call.
        #[serde(default)]
        run_in_background: bool,
    }
}

impl Args {
    fn into_request(self) -> Result<Request, ToolError> {
        Ok(Request {
            needs: self.needs().read_only(self.read_only)?,
            mode: match self.run_in_background {
                true => Mode::Background { name: None },
                false => Mode::waiting(self.timeout)?,
            },
            what: What::Shell(self.command),
        })
    }
}
