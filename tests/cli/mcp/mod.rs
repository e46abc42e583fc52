mod adding;
mod calling;
mod faults;
mod keys;
mod reference;
mod serving;
mod signing_in;

use deskhand_kit::{desktop::Desktop, mcp_server, programs::Ran};
use serde_json::{Value, json};

use crate::put;

const FILE: &str = ".config/deskhand/mcp.json";

fn entry(ways: &[&str]) -> Value {
    json!({ "command": "/usr/bin/python3", "args": mcp_server(ways) })
}

/// The value of `--mcp` for the test server, named `shop`.
fn given(ways: &[&str]) -> String {
    format!("shop=/usr/bin/python3 '{}'", mcp_server(ways).join("' '"))
}

fn add(home: &Desktop, name: &str, entry: Value) -> Ran {
    home.deskhand(&[
        "servers",
        "add",
        &json!({ "mcpServers": { name: entry } }).to_string(),
        "--auto",
    ])
}

fn edit_by_hand(home: &Desktop, servers: Value) {
    put(home, FILE, json!({ "mcpServers": servers }).to_string());
}

/// What the test servers have noted.
fn noted(home: &Desktop, start: &str) -> Vec<String> {
    let log = std::fs::read_to_string(home.home().join("mcp.log")).unwrap_or_default();
    log.lines()
        .filter(|line| line.starts_with(start))
        .map(String::from)
        .collect()
}
