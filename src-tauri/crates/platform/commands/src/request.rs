//! What a call asks to run, and with which rights.

use std::{path::PathBuf, time::Duration};

use deskhand_tool::ToolError;

use crate::limits;

pub struct Request {
    pub what: What,
    pub mode: Mode,
    pub needs: Needs,
}

pub enum What {
    Program {
        command: String,
        args: Vec<String>,
        /// Where it runs, if not in the workspace.
        folder: Option<PathBuf>,
        variables: Vec<(&'static str, String)>,
    },
    /// Text for the chat's shell.
    Shell(String),
    Code {
        language: Language,
        code: String,
    },
}

impl What {
    pub fn program(command: String, args: Vec<String>) -> Self {
        Self::Program {
            command,
            args,
            folder: None,
            variables: Vec::new(),
        }
    }
}

#[derive(Clone, Copy, serde::Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Language {
    Python,
    Ruby,
    Shell,
}

pub enum Mode {
    Wait(Duration),
    Background { name: Option<String> },
}

impl Mode {
    pub fn waiting(timeout: Option<f64>) -> Result<Self, ToolError> {
        // Some models send 0 for a parameter that they do not mean to give.
        Ok(Self::Wait(match timeout {
            None | Some(0.0) => limits::COMMAND_TIMEOUT,
            Some(seconds) => Self::seconds(seconds, "timeout")?,
        }))
    }

    pub fn seconds(seconds: f64, parameter: &str) -> Result<Duration, ToolError> {
        let longest = limits::LONGEST_COMMAND_TIMEOUT.as_secs_f64();
        if seconds > longest {
            return Err(ToolError::over_limit(format!(
                "`{parameter}` is in seconds, {longest} at most. Run a longer command in the background."
            )));
        }
        Duration::try_from_secs_f64(seconds)
            .map_err(|_| ToolError::invalid(format!("`{parameter}` cannot be negative.")))
    }
}

/// What the command needs beyond the closed sandbox.
#[derive(Default)]
pub struct Needs {
    pub network: bool,
    pub read: Vec<String>,
    pub write: Vec<String>,
    pub full_rights: bool,
    /// It may change what undo has no room for.
    pub irreversible: bool,
    /// Less than the closed sandbox: it may write only its scratch folder.
    pub read_only: bool,
}

impl Needs {
    pub fn read_only(self, read_only: bool) -> Result<Self, ToolError> {
        if read_only && (self.full_rights || !self.write.is_empty()) {
            return Err(ToolError::invalid(
                "`read_only` goes with neither `write` nor `full_rights`. Leave one out.",
            ));
        }
        Ok(Self { read_only, ..self })
    }
}

/// Declares a tool's arguments with those of [`Needs`] added. `#[serde(flatten)]` would keep a
/// misspelt parameter from being noticed.
#[macro_export]
macro_rules! command_args {
    ($(#[$about:meta])* struct Args { $($(#[$doc:meta])* $field:ident: $kind:ty,)* }) => {
        #[derive(serde::Deserialize, schemars::JsonSchema, deskhand_tool::Arguments)]
        #[kinds(read = Path, write = Path)]
        $(#[$about])*
        pub(crate) struct Args {
            $($(#[$doc])* $field: $kind,)*
            /// Allow the network.
            #[serde(default)]
            network: bool,
            /// More folders to read.
            #[serde(default)]
            read: Vec<String>,
            /// More folders to write.
            #[serde(default)]
            write: Vec<String>,
            /// No sandbox. A last resort.
            #[serde(default)]
            full_rights: bool,
            /// Only when a result asks for it.
            #[serde(default)]
            irreversible: bool,
        }

        impl Args {
            fn needs(&self) -> $crate::Needs {
                $crate::Needs {
                    network: self.network,
                    read: self.read.clone(),
                    write: self.write.clone(),
                    full_rights: self.full_rights,
                    irreversible: self.irreversible,
                    read_only: false,
                }
            }
        }
    };
}
