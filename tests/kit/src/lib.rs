//! What tests share: a scripted model, a private desktop and loopback servers.

#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

#[cfg(target_os = "linux")]
pub mod app;
#[cfg(target_os = "linux")]
pub mod caps;
#[cfg(target_os = "linux")]
pub mod databases;
#[cfg(target_os = "linux")]
pub mod desktop;
pub mod hub;
#[cfg(target_os = "linux")]
pub mod mcp_client;
pub mod model;
pub mod mount;
pub mod player;
pub mod portal;
#[cfg(target_os = "linux")]
pub mod programs;
pub mod rig;
pub mod sample;
pub mod server;
pub mod tree;

use std::{env, path::PathBuf};

/// Where the scripts put what they fetch for the tests, wherever the build's folder is.
pub fn installed(path: &str) -> PathBuf {
    let test = env::current_exe().unwrap();
    test.ancestors().nth(3).unwrap().join("tools").join(path)
}

/// The files that other people made, which are not in the repository since their licences differ.
pub fn samples() -> PathBuf {
    let folder = env::var_os("DESKHAND_SAMPLES").expect("DESKHAND_SAMPLES names no folder");
    PathBuf::from(folder).canonicalize().unwrap()
}

/// The arguments for `python3` that start an MCP server with these ways of behaving.
pub fn mcp_server(ways: &[&str]) -> Vec<String> {
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/../mcp/server.py");
    [script]
        .iter()
        .chain(ways)
        .map(|word| word.to_string())
        .collect()
}
