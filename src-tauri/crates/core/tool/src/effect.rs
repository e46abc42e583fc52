//! What a plan would do to the world, as data that policy can judge without running anything.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::{Host, Pattern};

/// Paths are absolute, with links resolved: get them from [`crate::Places::resolve`].
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum Effect {
    /// Reads one file.
    Read(PathBuf),
    /// Reads a folder and all that is in it.
    ReadTree(PathBuf),
    /// Creates, changes or removes a file, or a folder and all that is in it.
    Write(PathBuf),
    Run {
        line: CommandLine,
        rights: Rights,
    },
    /// `Look` fetches or visits. `Act` clicks, types, uploads or runs script there.
    Host {
        host: Host,
        access: Access,
        /// It is, or resolves to, a loopback, private, link-local or reserved address.
        private: bool,
    },
    App {
        name: String,
        access: Access,
    },
    Screen,
    Clipboard(Access),
    /// `Look` queries a database, and `Act` writes to it.
    Sql {
        /// A configured connection's name, or a file's path.
        database: String,
        access: Access,
    },
    /// Adds an allowing rule for this chat.
    Grant(Pattern),
    /// Changes what every later chat is told.
    Remember,
    /// Keeps a script, a routine or a schedule beyond this chat.
    AddTool,
    /// Calls an MCP server, of which nothing says for sure what it does.
    Mcp {
        server: String,
        tool: String,
        /// The tool is no longer as it was when the user last allowed it.
        changed: bool,
    },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Access {
    Look,
    Act,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum CommandLine {
    /// One program with fixed arguments.
    Program {
        path: PathBuf,
        /// Its bare name, only if that name finds this very program on the user's own `PATH`.
        name: Option<String>,
        args: Vec<String>,
    },
    /// Text for a shell, an interpreter or a terminal. No allowing `run` rule matches it.
    Script(String),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Rights {
    Sandboxed,
    /// Full rights, because this machine has no sandbox.
    NoSandbox,
    /// Sandboxed, but with the network.
    Network,
    /// Full rights, on request.
    Full,
}

impl Effect {
    /// A write to a database file is also one to the file: what guards the file guards it too.
    pub(crate) fn on_database_file(&self) -> Option<Self> {
        match self {
            Self::Sql { database, .. } if Path::new(database).is_absolute() => {
                Some(Self::Write(database.into()))
            }
            _ => None,
        }
    }

    pub fn changes_something(&self) -> bool {
        match self {
            Self::Read(_) | Self::ReadTree(_) | Self::Screen | Self::Grant(_) => false,
            Self::Write(_) | Self::Run { .. } => true,
            Self::Sql { access, .. } => *access == Access::Act,
            Self::Remember | Self::AddTool | Self::Mcp { .. } => true,
            Self::Host { access, .. } | Self::App { access, .. } | Self::Clipboard(access) => {
                *access == Access::Act
            }
        }
    }

    /// Whether the result can hold text that the user did not write.
    pub(crate) fn brings_outside_content(&self) -> bool {
        self.reveals_user_data() || matches!(self, Self::Host { .. })
    }

    /// Whether the result can hold the user's data. A page says so itself, through its output.
    pub(crate) fn reveals_user_data(&self) -> bool {
        match self {
            Self::Read(_) | Self::ReadTree(_) | Self::Run { .. } => true,
            Self::Sql { .. } => true,
            Self::App { .. } | Self::Screen | Self::Mcp { .. } => true,
            Self::Remember | Self::AddTool => false,
            Self::Clipboard(access) => *access == Access::Look,
            Self::Write(_) | Self::Host { .. } | Self::Grant(_) => false,
        }
    }
}
