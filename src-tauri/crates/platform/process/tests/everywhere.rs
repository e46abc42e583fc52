//! Supervision, with no shell and no `/proc`: copies of this program play every part.

#![cfg(test)]

use std::{
    env,
    fs::{self, File},
    path::Path,
    process, thread,
    time::{Duration, Instant},
};

use deskhand_process::{Command, limit_own_memory};

const PART: &str = "PLAYING";
const ONLY_THE_PARTS: [&str; 4] = ["--exact", "play", "--ignored", "--nocapture"];

fn supervised(part: &str, folder: &Path) -> Command {
    let command = Command::new(env::current_exe().unwrap()).args(ONLY_THE_PARTS);
    command.env(PART, part).current_dir(folder)
}

fn unsupervised(part: &str, folder: &Path) -> process::Child {
    let mut command = process::Command::new(env::current_exe().unwrap());
    command.args(ONLY_THE_PARTS).env(PART, part);
    command.current_dir(folder).spawn().unwrap()
}

/// Each part holds a lock on a file of its name for as long as it lives.
#[tokio::test]
#[ignore = "the other tests start it"]
async fn play() {
    let (part, here) = (env::var(PART).unwrap(), env::current_dir().unwrap());
    let life = File::create(&part).unwrap();
    life.lock().unwrap();
    match part.as_str() {
        "deskhand" => {
            let mut child = supervised("child", &here).spawn().await.unwrap();
            child.wait().await.unwrap();
        }
        "child" => drop(unsupervised("grandchild", &here).wait()),
        "glutton" => {
            limit_own_memory(256 << 20);
            fs::write("modest", vec![1_u8; 1 << 20]).unwrap();
            let eaten: Vec<_> = (0..64).map(|_| vec![1_u8; 16 << 20]).collect();
            thread::sleep(Duration::from_secs(20));
            std::hint::black_box(eaten);
        }
        _ => thread::sleep(Duration::from_secs(100)),
    }
}

fn wait_until_alive(alive: bool, folder: &Path) {
    let lives = |part| File::open(folder.join(part)).is_ok_and(|life| life.try_lock().is_err());
    let start = Instant::now();
    while ["child", "grandchild"].map(lives) != [alive; 2] {
        assert!(
            start.elapsed() < Duration::from_secs(60),
            "alive: {}",
            !alive
        );
        thread::sleep(Duration::from_millis(10));
    }
}

#[tokio::test]
async fn killing_or_dropping_a_child_ends_its_children() {
    for kills in [true, false] {
        let folder = tempfile::tempdir().unwrap();
        let mut child = supervised("child", folder.path()).spawn().await.unwrap();
        wait_until_alive(true, folder.path());
        match kills {
            true => child.kill().await,
            false => drop(child),
        }
        wait_until_alive(false, folder.path());
    }
}

#[test]
fn nothing_outlives_a_deskhand_that_is_killed() {
    let folder = tempfile::tempdir().unwrap();
    let mut deskhand = unsupervised("deskhand", folder.path());
    wait_until_alive(true, folder.path());
    deskhand.kill().unwrap();
    deskhand.wait().unwrap();
    wait_until_alive(false, folder.path());
}

#[tokio::test]
async fn a_process_ends_at_its_limit_of_memory_and_says_so() {
    let folder = tempfile::tempdir().unwrap();
    let output = supervised("glutton", folder.path()).output().await.unwrap();
    assert!(folder.path().join("modest").exists());
    assert!(String::from_utf8_lossy(&output.stderr).contains("memory allocation"));
}
