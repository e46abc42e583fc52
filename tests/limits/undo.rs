use std::{
    fs::{self, File},
    io::Read,
    os::unix::fs::FileExt,
};

use deskhand_kit::programs::Ran;
use serde_json::json;

use crate::{GIB, MIB, one_large_case_at_a_time, trial::Trial};

const WARNING: &str = "than the 2 GiB that undo can keep";
const NOTHING_LEFT: &str = "Undo keeps the latest 30 days, within 2 GiB";

/// Starts with its own name, and takes no room until it is copied.
fn make(trial: &Trial, name: &str, bytes: usize) {
    let file = File::create(trial.path(name)).unwrap();
    file.write_all_at(name.as_bytes(), 0).unwrap();
    file.set_len(bytes as u64).unwrap();
}

fn delete(trial: &Trial, name: &str) {
    trial.call("file_delete", json!({ "path": name })).exits(0);
    assert!(!trial.path(name).exists());
}

fn undo_restores(trial: &Trial, name: &str, bytes: usize) {
    trial.run(&["undo"]).exits(0);
    let (mut file, mut start) = (File::open(trial.path(name)).unwrap(), vec![0; name.len()]);
    file.read_exact(&mut start).unwrap();
    assert_eq!(
        (&start[..], file.metadata().unwrap().len()),
        (name.as_bytes(), bytes as u64)
    );
}

#[test]
fn the_question_says_beforehand_that_more_than_2_gib_will_not_fit() {
    let trial = Trial::within(64 * MIB);
    let asked = |bytes| -> [Ran; 2] {
        make(&trial, "large", bytes);
        let calls = [
            ("file_delete", r#"{"path": "large"}"#),
            ("shell", r#"{"command": "rm large", "full_rights": true}"#),
        ];
        calls.map(|(tool, arguments)| trial.run(&["call", tool, arguments]).exits(3))
    };
    assert!(
        asked(2 * GIB)
            .iter()
            .all(|ran| !ran.stdout.contains(WARNING))
    );
    for ran in asked(2 * GIB + 1) {
        ran.saying(WARNING);
    }
    let sandboxed = trial.call("shell", json!({ "command": "rm large" }));
    sandboxed
        .exits(1)
        .saying("past the 2 GiB that undo can keep");
    assert_eq!(trial.names(), ["large"]);
}

/// Moves all that the history holds into the past.
fn age(trial: &Trial, hours: i64) {
    let path = trial
        .home
        .home()
        .join(".local/share/deskhand/undo/undo.sqlite");
    let by = hours * 3600 * 1_000_000_000;
    let moving = format!(
        "UPDATE turns SET at = at - {by}; UPDATE changes SET at = at - {by}; UPDATE usage SET pruned_at = pruned_at - {by}"
    );
    rusqlite::Connection::open(path)
        .unwrap()
        .execute_batch(&moving)
        .unwrap();
}

#[test]
fn a_change_is_kept_for_30_days() {
    let trial = Trial::within(64 * MIB);
    for name in ["past", "within", "new"] {
        make(&trial, name, 100);
    }
    delete(&trial, "past");
    age(&trial, 2);
    delete(&trial, "within");
    age(&trial, 30 * 24 - 1);
    delete(&trial, "new");

    undo_restores(&trial, "new", 100);
    undo_restores(&trial, "within", 100);
    trial.run(&["undo"]).exits(1).saying(NOTHING_LEFT);
    assert_eq!(trial.names(), ["new", "within"]);
}

#[test]
#[ignore = "writes 8 GiB"]
fn the_history_holds_2_gib_and_then_the_oldest_makes_way() {
    let _turn = one_large_case_at_a_time();
    let trial = Trial::within(64 * MIB).taking(200);
    make(&trial, "whole", 2 * GIB);
    delete(&trial, "whole");
    undo_restores(&trial, "whole", 2 * GIB);
    fs::remove_file(trial.path("whole")).unwrap();

    for (name, bytes) in [("oldest", 1), ("older", GIB), ("newest", GIB)] {
        make(&trial, name, bytes);
        delete(&trial, name);
    }
    undo_restores(&trial, "newest", GIB);
    undo_restores(&trial, "older", GIB);
    trial.run(&["undo"]).exits(1).saying(NOTHING_LEFT);
}
