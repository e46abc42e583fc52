use deskhand_commands::{Language, Mode, Request, What, command_args};
use deskhand_tool::prelude::*;

crate::command_tool!(Eval, "eval", Role::Runs;);

command_args! {
    /// Run code in a fresh interpreter in the workspace, and return what it prints. Sandboxed like
    /// `shell`.
    #[kinds(language = Setting, code = Code, timeout = Setting)]
    struct Args {
        language: Language,
        code: String,
        /// Seconds; 120 by default.
        timeout: Option<f64>,
        /// Write nothing but $TMPDIR.
        #[serde(default)]
        read_only: bool,
    }
}

impl Args {
    fn into_request(self) -> Result<Request, ToolError> {
        let (needs, mode) = (
            self.needs().read_only(self.read_only)?,
            Mode::waiting(self.timeout)?,
        );
        let Self { language, code, .. } = self;
        let what = What::Code { language, code };
        Ok(Request { what, mode, needs })
    }
}
