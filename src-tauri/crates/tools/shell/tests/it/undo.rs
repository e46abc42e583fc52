use std::{
    collections::BTreeMap,
    fs,
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
    sync::atomic::{AtomicBool, Ordering},
    thread,
    time::Duration,
};

use deskhand_protocol::{Preset, UndoScope};
use deskhand_undo::Limits;
use serde_json::{Value, json};

use crate::desk::{Desk, assert_says, eventually};

/// Starts the names of what another writer works on.
const THEIRS: &str = "theirs";

/// Every entry's mode, which includes its kind, and its content's hash or its link's target.
fn tree(folder: &Path) -> BTreeMap<PathBuf, (u32, String)> {
    let mut entries = BTreeMap::new();
    for entry in fs::read_dir(folder).unwrap().flatten() {
        if entry.file_name().to_string_lossy().starts_with(THEIRS) {
            continue;
        }
        let (path, found) = (entry.path(), entry.metadata().unwrap());
        let content = match fs::read_link(&path) {
            Ok(target) => target.display().to_string(),
            Err(_) if found.is_dir() => {
                entries.extend(tree(&path));
                String::new()
            }
            Err(_) => blake3::hash(&fs::read(&path).unwrap()).to_string(),
        };
        entries.insert(path, (found.permissions().mode(), content));
    }
    entries
}

fn undo_since(desk: &Desk, turn: u32) {
    let report = desk.undo.undo("chat", &UndoScope::Since { turn }).unwrap();
    assert_eq!(report.kept, []);
}

#[tokio::test]
async fn tidying_a_folder_outside_git_is_undone_to_the_last_hash() {
    let desk = Desk::new().await;
    let mut film = vec![0; 20_000_000];
    fastrand::Rng::with_seed(1).fill(&mut film);
    desk.write("film.mov", film);
    for name in [
        "a.jpg",
        "b.jpg",
        ".hidden",
        "old/notes.txt",
        "../inbox/c.jpg",
    ] {
        desk.write(name, name);
    }
    let before = [desk.workspace(), &desk.home().join("inbox")].map(tree);
    let tidy = "mkdir photos && mv *.jpg ../inbox/*.jpg photos && rm -r film.mov .hidden old";
    let outcome = desk.sh_with(tidy, json!({ "write": ["../inbox"] })).await;
    assert_says(&outcome.text, "deleted film.mov");
    assert_says(&outcome.text, "moved a.jpg to photos/a.jpg");
    undo_since(&desk, 1);
    assert_eq!(
        [desk.workspace(), &desk.home().join("inbox")].map(tree),
        before
    );
}

#[tokio::test]
async fn a_command_that_is_killed_times_out_or_is_stopped_is_undone_too() {
    let desk = Desk::new().await;
    for name in ["a", "b", "c"] {
        desk.write(name, name);
    }
    let before = tree(desk.workspace());
    desk.sh_with("rm a; sleep 200", json!({ "run_in_background": true }))
        .await;
    eventually("a is gone", || !desk.has("a")).await;
    assert_says(
        &desk.ok("process_kill", json!({ "id": "p1" })).await.text,
        "deleted a",
    );
    while desk.has("b") {
        desk.sh_with("rm b; sleep 200", json!({ "timeout": 0.5 }))
            .await;
    }
    let stop = async {
        eventually("c is gone", || !desk.has("c")).await;
        desk.session.cancel.cancel();
    };
    tokio::join!(desk.sh("rm c; sleep 200"), stop);
    undo_since(&desk, 1);
    assert_eq!(tree(desk.workspace()), before);
}

#[tokio::test]
async fn a_workspace_too_large_for_a_snapshot_is_reported_first_even_when_trusted() {
    let desk = Desk::with_limits(Limits {
        entries: 5,
        ..Limits::default()
    });
    let sandbox = deskhand_process::Sandbox::landlock().await.unwrap();
    desk.commands.use_sandbox(Ok(sandbox.blind()));
    desk.standing().preset = Preset::TrustWorkspace;
    desk.printed("touch {1..9}").await;
    assert!(desk.questions().is_empty());
    desk.printed("true").await;
    assert_says(&desk.last_dialog(), "too many for undo to cover");
}

/// A call that may well fail, as when its path does not exist.
fn random_call(random: &mut fastrand::Rng) -> (&'static str, Value) {
    let mut path = || {
        let parts = (0..random.usize(1..=2)).map(|_| random.choice(NAMES).unwrap());
        parts.collect::<Vec<_>>().join("/")
    };
    let (a, b) = (path(), path());
    let content = random.u8(..4).to_string().repeat(random.usize(..3));
    let mode = random
        .choice(["700", "755", "go-r", "+x", "u+rwx,g+w"])
        .unwrap();
    let command = match random.u8(..14) {
        0 => return ("file_write", json!({ "path": a, "content": content })),
        1 => {
            return (
                "file_write",
                json!({ "path": a, "content": content, "mode": "append" }),
            );
        }
        2 | 3 => return ("file_move", json!({ "path": a, "destination": b })),
        4 => return ("file_copy", json!({ "path": a, "destination": b })),
        5 => return ("file_delete", json!({ "path": a, "recursive": true })),
        6 => format!("printf '{content}' > '{a}'"),
        7 => format!("mkdir -p '{a}'; printf '{content}' >> '{a}/{}'", NAMES[0]),
        8 => format!("mv '{a}' '{b}'"),
        9 => format!("mv '{a}' swap && mv '{b}' '{a}' && mv swap '{b}'"),
        10 => format!("rm -rf '{a}'"),
        11 => format!("cp -a '{a}' '{b}' || ln -s nowhere '{b}'"),
        12 => format!("chmod {mode} '{a}'"),
        _ => format!("touch -r '{a}' $TMPDIR/t && printf X 1<> '{a}' && touch -r $TMPDIR/t '{a}'"),
    };
    ("shell", json!({ "command": command }))
}

const NAMES: [&str; 4] = ["a", "b c", ".d", "é"];

/// Saves, replaces, moves and deletes files of its own until it is told to stop.
fn write_beside(workspace: &Path, seed: u64, stop: &AtomicBool) {
    let mut random = fastrand::Rng::with_seed(seed);
    while !stop.load(Ordering::Relaxed) {
        let [a, b] = [(); 2].map(|()| workspace.join(format!("{THEIRS} {}", random.u8(..6))));
        let _ = match random.u8(..6) {
            0 | 1 => fs::write(a, random.u64(..).to_string()),
            2 => fs::rename(a, b),
            3 => fs::create_dir(&a).and_then(|()| fs::write(a.join("file"), "theirs")),
            4 => fs::remove_file(a),
            _ => fs::remove_dir_all(a),
        };
        thread::sleep(Duration::from_millis(1));
    }
}

#[tokio::test]
async fn random_changes_by_tool_and_by_shell_are_undone_exactly_beside_another_writer() {
    let seeds = std::env::var("DESKHAND_TEST_SEEDS").map_or(8, |seeds| seeds.parse().unwrap());
    let (mut turns, mut changing) = (0, 0);
    for seed in 0..seeds {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut desk = Desk::new().await;
        deskhand_tools_files::register(&mut desk.rig.registry, desk.undo.clone().into());
        for path in ["a/a", "a/b c", "a/.d", "b c/é", "b c/a", ".d", "é"] {
            desk.write(path, path);
        }
        let (mut states, mut calls) = (vec![tree(desk.workspace())], Vec::new());
        let (stop, workspace) = (
            std::sync::Arc::new(AtomicBool::new(false)),
            desk.workspace().to_owned(),
        );
        let stopped = stop.clone();
        let writer = thread::spawn(move || write_beside(&workspace, seed, &stopped));
        for turn in 1..=5 {
            desk.rig.session.turn = turn;
            for _ in 0..random.usize(1..=5) {
                let (tool, arguments) = random_call(&mut random);
                calls.push(format!("{turn}: {tool} {arguments}"));
                desk.call(tool, arguments).await;
            }
            states.push(tree(desk.workspace()));
        }
        stop.store(true, Ordering::Relaxed);
        writer.join().unwrap();
        let theirs = || {
            let mut all = deskhand_kit::tree::state(desk.workspace());
            all.retain(|path, _| path.to_string_lossy().starts_with(THEIRS));
            all
        };
        let left_by_them = theirs();
        turns += 5;
        changing += states.windows(2).filter(|pair| pair[0] != pair[1]).count();
        let is_as_after = |turn: u32| {
            assert_eq!(theirs(), left_by_them, "seed {seed}: {calls:#?}");
            assert_eq!(
                tree(desk.workspace()),
                states[turn as usize],
                "seed {seed}: {calls:#?}"
            );
        };
        let middle = random.u32(2..=5);
        undo_since(&desk, middle);
        is_as_after(middle - 1);
        undo_since(&desk, 1);
        is_as_after(0);
        desk.undo
            .redo("chat", &UndoScope::Since { turn: 1 })
            .unwrap();
        is_as_after(5);
        for turn in (1..=5).rev() {
            desk.undo.undo("chat", &UndoScope::Turn { turn }).unwrap();
            is_as_after(turn - 1);
        }
    }
    assert!(
        changing * 2 > turns,
        "only {changing} of {turns} turns changed anything"
    );
}

#[tokio::test]
async fn deleting_what_undo_leaves_out_is_reported() {
    let desk = Desk::new().await;
    desk.write(
        "target/CACHEDIR.TAG",
        "Signature: 8a477f597d28d172789f06886806bc55",
    );
    assert!(
        !desk
            .sh("touch a target/b")
            .await
            .text
            .contains("Not covered")
    );
    assert_says(&desk.sh("rm -r target").await.text, "Not covered by undo");
}
