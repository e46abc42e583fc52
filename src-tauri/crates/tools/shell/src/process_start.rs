use deskhand_commands::{Mode, Request, What, command_args};
use deskhand_tool::prelude::*;

crate::command_tool!(ProcessStart, "process_start", Role::Acts;);

command_args! {
    /// Start one program in the background, and return its id. Sandboxed like `shell`; a server
    /// needs `network` to be reached.
    #[kinds(command = Plain, args = CommandWord, name = Plain)]
    struct Args {
        /// The program alone.
        command: String,
        #[serde(default)]
        args: Vec<String>,
        name: Option<String>,
    }
}

impl Args {
    fn into_request(self) -> Result<Request, ToolError> {
        let needs = self.needs();
        let Self {
            command,
            args,
            name,
            ..
        } = self;
        let (what, mode) = (What::program(command, args), Mode::Background { name });
        Ok(Request { what, mode, needs })
    }
}
