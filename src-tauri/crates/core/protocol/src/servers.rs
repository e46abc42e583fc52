//! MCP servers, as Settings and the command line show them.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct ServerList {
    pub servers: Vec<ServerInfo>,
    pub presets: Vec<ServerPreset>,
    /// The other apps on this computer that have servers which Deskhand lacks.
    pub imports: Vec<ServerImport>,
    /// What is wrong with the file.
    pub problems: Vec<String>,
    pub file: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct ServerInfo {
    pub name: String,
    /// Its command or its address.
    pub launch: String,
    pub state: ServerState,
    pub problem: Option<String>,
    /// The end of its stderr.
    pub log: String,
    /// As it last listed them.
    pub tools: Vec<ServerTool>,
    /// From `--mcp`, and so not in the file.
    pub given: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum ServerState {
    Off,
    /// The user has not seen its command as it is now.
    NeedsApproval,
    /// It starts when a chat needs it.
    Idle,
    Starting,
    SigningIn,
    Running,
    Failed,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct ServerTool {
    pub name: String,
    pub description: String,
    pub enabled: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct ServerPreset {
    pub id: String,
    pub name: String,
    pub about: String,
    /// "an API key", if it needs one.
    pub key: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct ServerImport {
    pub id: String,
    pub app: String,
    pub servers: Vec<String>,
}
