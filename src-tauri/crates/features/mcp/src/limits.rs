//! | An MCP server | {MCP_START} to start; {MCP_CALL} a call, renewed by progress; {MCP_MESSAGE_BYTES} a message; {MCP_SIGN_IN} to sign in |

use std::time::Duration;

pub(crate) use deskhand_tool::limits::{CONNECT_TIMEOUT, PICTURES_IN_A_REQUEST};

pub const MCP_START: Duration = Duration::from_secs(30);
/// Each report of progress starts it afresh.
pub const MCP_CALL: Duration = Duration::from_secs(120);
pub const MCP_MESSAGE_BYTES: usize = 16 << 20;
/// How long the user may take to sign in to a server.
pub const MCP_SIGN_IN: Duration = Duration::from_mins(5);
