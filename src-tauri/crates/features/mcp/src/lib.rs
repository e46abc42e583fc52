//! MCP in both directions: other servers' tools as ours, and ours for other clients.
//!
//! Both halves only translate, and every call goes through the registry. A second route to or from
//! the tools would be a second place to forget the gate.

mod client;
mod config;
mod limits;
mod serve;

pub use client::{Host, Servers, WrittenKeys};
pub use config::keys::without_keys;
pub use serve::{Progress, Served, serve_stdio};
