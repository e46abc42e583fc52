#![cfg(target_os = "linux")]
#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

mod environment;
mod supervision;

use std::{
    env, fs,
    path::Path,
    process,
    time::{Duration, Instant},
};

/// Set for a copy of this binary that plays Deskhand; names the folder that it works in.
const PLAYING: &str = "PLAYING_DESKHAND_IN";

/// Runs one test of this binary again, in a process that can be killed or given an environment.
fn copy_running(test: &str, folder: &Path) -> process::Command {
    let mut command = process::Command::new(env::current_exe().unwrap());
    command.args(["--exact", test]).env(PLAYING, folder);
    command
}

async fn eventually(what: &str, holds: impl Fn() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < Duration::from_secs(30), "never: {what}");
        tokio::time::sleep(Duration::from_millis(10)).await;
    }
}

fn is_running(id: u32) -> bool {
    fs::read_to_string(format!("/proc/{id}/stat")).is_ok_and(|stat| !stat.contains(") Z "))
}
