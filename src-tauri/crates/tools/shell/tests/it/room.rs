//! What a command costs the undo history, beside files that are large or secret.

use std::sync::Arc;

use deskhand_kit::{mount::Mount, tree::state};
use deskhand_protocol::{Preset, Status, UndoScope};
use deskhand_tool::Places;
use deskhand_undo::Limits;
use serde_json::json;

use crate::desk::{Desk, assert_says};

const SECRET: &str = "a-word-that-is-secret";

fn with_room_for(bytes: u64) -> Desk {
    let desk = Desk::with_limits(Limits {
        bytes,
        ..Limits::default()
    });
    desk.standing().preset = Preset::TrustWorkspace;
    desk
}

fn undo_all(desk: &Desk) {
    let report = desk.undo.undo("chat", &UndoScope::Since { turn: 1 });
    assert_eq!(report.unwrap().kept, []);
}

#[tokio::test]
async fn a_harmless_command_beside_a_film_erases_no_history() {
    for full_rights in [false, true] {
        let mut desk = with_room_for(2_000_000);
        deskhand_tools_files::register(&mut desk.rig.registry, desk.undo.clone().into());
        desk.as_user("head -c 1700000 /dev/urandom > film; head -c 500000 /dev/urandom > large");
        desk.write("small", "nine byte");
        let before = state(desk.workspace());
        for (path, turn) in ["small", "large"].into_iter().zip(1..) {
            desk.rig.session.turn = turn;
            desk.ok("file_delete", json!({ "path": path })).await;
        }
        for (command, turn) in ["ls > list.txt", "rm list.txt"].into_iter().zip(3..) {
            desk.rig.session.turn = turn;
            desk.ok(
                "shell",
                json!({ "command": command, "full_rights": full_rights }),
            )
            .await;
        }
        desk.rig.session.turn = 5;
        desk.ok(
            "file_copy",
            json!({ "path": "film", "destination": "copy" }),
        )
        .await;
        undo_all(&desk);
        assert_eq!(state(desk.workspace()), before);
    }
}

#[tokio::test]
async fn no_copy_of_a_file_that_still_exists_pushes_out_a_deleted_one() {
    for commands in [
        ["cp 1 3; cp 2 4", "undo", "ls > list"],
        ["echo >> 1", "echo >> 2", "ls > list"],
    ] {
        let mut desk = with_room_for(2_000_000);
        desk.as_user("for f in 1 2; do head -c 800000 /dev/urandom > $f; done; head -c 500000 /dev/urandom > clip");
        let clip = desk.as_user("cksum clip");
        desk.printed("rm clip").await;
        for (command, turn) in commands.into_iter().zip(2..) {
            desk.rig.session.turn = turn;
            match command {
                "undo" => drop(
                    desk.undo
                        .undo("chat", &UndoScope::Turn { turn: 2 })
                        .unwrap(),
                ),
                _ => drop(desk.printed(command).await),
            }
        }
        desk.undo
            .undo("chat", &UndoScope::Turn { turn: 1 })
            .unwrap();
        assert_eq!(desk.as_user("cksum clip"), clip);
    }
}

#[tokio::test]
async fn a_film_past_the_limit_asks_nothing_until_a_command_would_destroy_it() {
    let desk = with_room_for(1 << 20);
    desk.as_user("truncate -s 3M film; echo a > a");
    desk.printed("ls | wc -l; mv film moved; mv moved film; echo b > a")
        .await;
    assert_eq!(desk.stored_files(), 0);
    for command in ["rm film; true", "echo x > film; true", "mv a film; true"] {
        let outcome = desk.sh(command).await;
        assert_eq!(outcome.status, Status::Failed);
        assert_says(&outcome.text, "film could not be saved for undo");
        assert_says(&outcome.text, "irreversible: true");
    }
    assert_eq!(desk.as_user("stat -c %s film a"), "3145728\n2\n");
    assert!(desk.questions().is_empty());

    let outcome = desk
        .sh_with("rm film a", json!({ "irreversible": true }))
        .await;
    assert_says(&desk.last_dialog(), "This cannot be fully undone");
    assert_says(&outcome.text, "Not covered by undo");
    desk.undo
        .undo("chat", &UndoScope::Turn { turn: 1 })
        .unwrap();
    assert!(desk.has("a") && !desk.has("film"));
}

#[tokio::test]
async fn a_command_that_changes_too_many_files_is_held_back() {
    let desk = Desk::with_limits(Limits {
        entries: 5,
        ..Limits::default()
    });
    desk.as_user("for f in 1 2 3 4 5 6 7 8 9; do echo $f > $f; done");
    let before = state(desk.workspace());
    assert_says(&desk.refused("rm *").await, "at most 5 files");
    undo_all(&desk);
    assert_eq!(state(desk.workspace()), before);
    let outcome = desk.sh_with("rm *", json!({ "irreversible": true })).await;
    assert_says(&outcome.text, "work/9: its change could not be recorded");
}

#[tokio::test]
#[ignore = "needs root"]
async fn as_root_commands_run_with_less_free_disk_than_the_workspace_takes() {
    let desk = Desk::with_limits(Limits::default());
    let small = r#"mount -t tmpfs -o size=4M none "$1""#;
    let _disk = Mount::by(small, &desk.own().join("undo"));
    desk.as_user("head -c 9000000 /dev/urandom > film; echo a > a; echo b > b");
    let before = state(desk.workspace());
    desk.printed("rm a").await;
    assert_says(&desk.refused("rm film").await, "the disk has no room");
    desk.ok("shell", json!({ "command": "rm b", "full_rights": true }))
        .await;
    assert_says(&desk.last_dialog(), "than the disk has room to copy");
    undo_all(&desk);
    assert_eq!(state(desk.workspace()), before);
}

#[tokio::test]
#[ignore = "needs root"]
async fn as_root_a_new_file_that_filled_the_disk_can_be_undone() {
    let outer = tempfile::tempdir().unwrap();
    let small = r#"mount -t tmpfs -o size=20M none "$1"; mkdir "$1/work""#;
    let disk = Mount::by(small, &outer.path().join("home"));
    let desk = Desk::in_home(&disk.0);
    desk.printed("head -c 14000000 /dev/urandom > film").await;
    let made = desk.as_user("cksum < film");
    undo_all(&desk);
    assert!(!desk.has("film"));
    assert_eq!(
        desk.as_user("cat ../.deskhand/undo/content/* | cksum"),
        made
    );
}

#[tokio::test]
#[ignore = "needs root"]
async fn as_root_snapshots_are_clones_where_the_disk_has_them() {
    let outer = tempfile::tempdir().unwrap();
    let btrfs = r#"truncate -s 300M "$2"; mkfs.btrfs "$2"; mount -o loop "$2" "$1""#;
    let disk = Mount::by(btrfs, &outer.path().join("home"));
    std::fs::create_dir(disk.0.join("work")).unwrap();
    let desk = Desk::in_home(&disk.0);
    desk.commands
        .use_sandbox(Err("This machine has none.".into()));
    // A second copy would not fit.
    desk.as_user("head -c 130000000 /dev/urandom > film; sync");
    let before = desk.as_user("cksum film");
    desk.printed("printf x 1<> film").await;
    assert!(!desk.last_dialog().contains("cannot be brought back"));
    let copy = desk.as_user("cksum ../.deskhand/undo/content/*");
    assert_says(&copy, before.trim_end_matches("film\n"));
}

#[tokio::test]
async fn a_read_only_command_writes_nothing_and_needs_no_snapshot() {
    for desk in [
        Desk::new().await,
        Desk::with_landlock().await,
        Desk::blind().await,
    ] {
        desk.standing().preset = Preset::TrustWorkspace;
        desk.write("a", "old");
        desk.write(".env", SECRET);
        let script = "ls; cat a > $TMPDIR/copy && cat $TMPDIR/copy; cat .env; echo new > a";
        let text = desk
            .sh_with(script, json!({ "read_only": true }))
            .await
            .text;
        assert_says(&text, "a\nold");
        assert_says(&text, "without read_only");
        assert!(!text.contains(SECRET) && desk.questions().is_empty());
        assert_eq!(desk.read("a"), "old");
        assert!(!desk.own().join("undo").exists());
    }
    // Nothing holds it to its word here.
    let desk = Desk::without_sandbox();
    desk.write("a", "old");
    desk.sh_with("rm a", json!({ "read_only": true })).await;
    undo_all(&desk);
    assert!(desk.has("a"));
}

#[tokio::test]
async fn no_credential_is_copied_unless_a_command_changes_it() {
    for mut desk in [
        Desk::new().await,
        Desk::blind().await,
        Desk::without_sandbox(),
    ] {
        let places = Places::new(desk.home(), desk.home(), &[desk.own().into()]);
        desk.rig.session.places = Arc::new(places.unwrap());
        let secrets =
            ".ssh/key .aws/credentials .config/chromium/Cookies .netrc app/.env taxes/2026 diary";
        for path in secrets.split(' ') {
            desk.write(path, format!("{SECRET} of {path}"));
        }
        desk.deny("read(~/taxes)");
        desk.deny("read(~/diary)");
        let copies = || desk.as_user(&format!("grep -rl {SECRET} .deskhand/undo || true"));
        desk.printed("ls > list").await;
        assert_eq!(copies(), "");

        let before = desk.read("app/.env");
        desk.ok(
            "shell",
            json!({ "command": "echo new > app/.env", "write": ["app/.env"] }),
        )
        .await;
        undo_all(&desk);
        assert_eq!(desk.read("app/.env"), before);
    }
}

#[tokio::test]
async fn where_writes_cannot_be_seen_the_user_can_keep_files() {
    let desk = Desk::blind().await;
    desk.as_user("echo old | tee essay log");
    desk.printed("echo new | tee essay log; mkdir clone; echo a > clone/a")
        .await;
    let files = desk.undo.changes("chat").unwrap().remove(0).files;
    assert!(files.len() == 4 && files.iter().all(|file| file.may_be_yours));
    let keep = [files[0].path.clone(), files[2].path.clone()];
    let report = desk
        .undo
        .undo_but("chat", &UndoScope::Turn { turn: 1 }, &keep);
    assert_eq!(report.unwrap().kept, []);
    assert_eq!(desk.as_user("cat essay log clone/a"), "new\nold\na\n");

    let desk = Desk::new().await;
    desk.printed("touch a").await;
    assert!(!desk.undo.changes("chat").unwrap()[0].files[0].may_be_yours);
}
