//! What the model does. Each action leaves a mark of its own in a file, so that the files can be
//! held against the journal.

use std::{
    fs,
    path::Path,
    sync::atomic::{AtomicUsize, Ordering},
};

use deskhand_kit::model::{Step, calls};
use fastrand::Rng;
use serde_json::{Value, json};

pub const MARK: &str = "mark-";
const COPIES: usize = 300;

pub type Call = (&'static str, Value);

pub fn new_mark() -> String {
    static MADE: AtomicUsize = AtomicUsize::new(0);
    format!("{MARK}{:07}", MADE.fetch_add(1, Ordering::Relaxed))
}

pub fn append(path: &str) -> Call {
    let content = new_mark() + "\n";
    let arguments = json!({ "path": path, "mode": "append", "content": content });
    ("file_write", arguments)
}

pub fn echo(path: &str, then: &str) -> Call {
    let command = format!("echo {} >> {path} || exit; {then}", new_mark());
    ("shell", json!({ "command": command }))
}

pub fn in_a_script((tool, arguments): Call) -> Call {
    let code = format!("await tools.{tool}({arguments})");
    ("run_script", json!({ "code": code }))
}

/// A few calls on the files of `folder`: writes, commands with children, and scripts.
pub fn step(random: &mut Rng, folder: &str) -> Step {
    let [written, echoed, whole] =
        ["written", "echoed", "whole"].map(|it| format!("{folder}/{it}"));
    let count = random.usize(1..6);
    let some = (0..count).flat_map(|_| match random.u8(..8) {
        0 => vec![echo(&echoed, "setsid sleep 600 & sleep 0.05")],
        1 => vec![echo(&echoed, "true")],
        2 => vec![in_a_script(append(&written))],
        3 => {
            let content = format!("{}\n", random.u32(..)).repeat(COPIES);
            vec![
                ("file_read", json!({ "path": whole, "limit": 1 })),
                ("file_write", json!({ "path": whole, "content": content })),
            ]
        }
        _ => vec![append(&written)],
    });
    calls(some).saying("On it, a few words at a time.")
}

pub fn prepare(folder: &Path) {
    fs::create_dir_all(folder).unwrap();
    fs::write(folder.join("whole"), "0\n".repeat(COPIES)).unwrap();
    for name in ["written", "echoed"] {
        fs::write(folder.join(name), "").unwrap();
    }
}

/// The marks in the files of `folder`. Fails if a file was left half written.
pub fn marks(folder: &Path) -> Vec<String> {
    let read = |name| fs::read_to_string(folder.join(name)).unwrap();
    let whole = read("whole");
    let first = whole.split_inclusive('\n').next().unwrap_or("?");
    assert_eq!(whole, first.repeat(COPIES), "a file is torn");
    let both = read("written") + &read("echoed");
    both.lines().map(String::from).collect()
}
