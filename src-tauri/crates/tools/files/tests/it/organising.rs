//! Moving, copying and deleting, and taking it all back.

use std::{
    fs,
    os::unix::fs::{MetadataExt, symlink},
};

use deskhand_kit::tree;
use deskhand_protocol::{ChangeKind, Preset, Status};
use deskhand_undo::Limits;
use serde_json::{Value, json};

use crate::desk::{Desk, set_mode};

fn pair(path: &str, destination: &str) -> Value {
    json!({ "path": path, "destination": destination })
}

#[tokio::test]
async fn tidying_a_folder_takes_one_dialog_one_undo_and_no_space() {
    let desk = Desk::approving();
    for name in ["a.jpg", "b.jpg", "tax.pdf", "old/film"] {
        desk.put(name, name.repeat(100_000));
    }
    let before = desk.state();
    let moves = [
        pair("a.jpg", "Photos/2024/"),
        pair("b.jpg", "Photos/2024/"),
        pair("old", "Archive"),
        pair("tax.pdf", "a.jpg"),
    ];
    let outcome = desk.ok("file_move", json!({ "moves": moves })).await;
    assert_eq!(
        (outcome.summary.as_str(), desk.questions().len()),
        ("Moved 4 items", 1)
    );
    let line = format!(
        "2 into {}, from {}\na.jpg · b.jpg",
        desk.path("Photos/2024").display(),
        desk.path("a.jpg").parent().unwrap().display()
    );
    assert!(desk.last_dialog().contains(&line));
    assert!(desk.text("a.jpg").starts_with("tax.pdf") && desk.path("Archive/film").exists());
    let files = desk.undo.changes("chat").unwrap().remove(0).files;
    let moved = files
        .iter()
        .filter(|file| matches!(file.change, ChangeKind::Moved { .. }));
    assert_eq!(moved.count(), 4);
    assert_eq!(
        fs::read_dir(desk.own().join("undo/content"))
            .unwrap()
            .count(),
        0
    );
    assert_eq!(desk.undo_all().kept, []);
    assert_eq!(desk.state(), before);
}

#[tokio::test]
async fn nothing_is_overwritten_silently_and_a_bad_list_does_nothing() {
    let desk = Desk::approving();
    for name in ["a", "b", "d/a", "e/d/x"] {
        desk.put(name, name);
    }
    for tool in ["file_move", "file_copy"] {
        for (arguments, words) in [
            (pair("a", "b"), "already exists"),
            (pair("a", "d"), "already exists"),
            (
                json!({ "path": "d", "destination": "e", "overwrite": true }),
                "only a file can replace",
            ),
            (pair("d", "d/inner"), "inside it"),
            (
                json!({ "path": "a", "destination": "a", "overwrite": true }),
                "itself",
            ),
            (
                json!({ "moves": [pair("a", "new"), pair("b", "new")] }),
                "end it with /",
            ),
            (
                json!({ "moves": [pair("a", "new"), pair("missing", "x")] }),
                "does not exist",
            ),
            (json!({ "path": "a" }), "Give either"),
        ] {
            desk.fails(tool, arguments, words).await;
        }
    }
    desk.fails("file_delete", json!({ "path": "d" }), "Set `recursive`")
        .await;
    desk.fails(
        "file_delete",
        json!({ "path": ".", "recursive": true }),
        "holds the workspace",
    )
    .await;
    desk.fails("dir_create", json!({ "path": "a" }), "not a folder")
        .await;
    assert_eq!(desk.questions(), []);

    let before = desk.state();
    for tool in ["file_copy", "file_move"] {
        desk.ok(
            tool,
            json!({ "path": "a", "destination": "b", "overwrite": true }),
        )
        .await;
        assert!(desk.last_dialog().contains("b will be replaced."));
        assert_eq!(desk.text("b"), "a");
        desk.undo_all();
        assert_eq!(desk.state(), before);
    }
}

#[tokio::test]
async fn a_file_that_arrives_at_the_last_moment_is_not_lost() {
    let both = json!({ "moves": [pair("a", "first"), pair("b", "d/late")] });
    for (tool, arguments, words) in [
        (
            "file_move",
            both.clone(),
            "taken back, so nothing has changed",
        ),
        ("file_copy", both, "taken back, so nothing has changed"),
        (
            "file_delete",
            json!({ "path": "d", "recursive": true }),
            "nothing was deleted",
        ),
    ] {
        let mut desk = Desk::approving();
        let [.., other] = ["a", "b", "d/other"].map(|name| desk.put(name, name));
        desk.just_before_the_run(move || fs::write(other.with_file_name("late"), "users").unwrap());
        let outcome = desk.call(tool, arguments).await;
        assert!(
            outcome.status == Status::Failed && outcome.text.contains(words),
            "{}",
            outcome.text
        );
        assert!(!desk.path("first").exists());
        assert_eq!(desk.undo_all().restored, [""; 0]);
        assert_eq!(
            ["a", "b", "d/late"].map(|name| desk.text(name)),
            ["a", "b", "users"]
        );
        assert_eq!(fs::read_dir(desk.path("d")).unwrap().count(), 2);
    }
}

fn furnish(desk: &Desk) {
    set_mode(&desk.put("d/run", "#!/bin/sh"), 0o750);
    desk.put("d/node_modules/.package-lock.json", "{}");
    desk.put("../outside/file", "outside");
    fs::create_dir(desk.path("d/empty")).unwrap();
    symlink("../../outside", desk.path("d/link")).unwrap();
}

#[tokio::test]
async fn a_copy_is_exact_and_a_delete_follows_no_link() {
    let desk = Desk::approving();
    furnish(&desk);
    let (before, folder) = (desk.state(), tree::state(&desk.path("d")));
    desk.ok("file_copy", pair("d", "new/copy")).await;
    assert_eq!(tree::state(&desk.path("new/copy")), folder);
    desk.ok("file_delete", json!({ "path": "new/copy/link/" }))
        .await;
    desk.ok("file_delete", json!({ "path": "d", "recursive": true }))
        .await;
    assert!(
        desk.last_dialog()
            .contains("Size: 3 files and 2 folders, 11 bytes")
    );
    assert!(!desk.path("d").exists());
    assert_eq!(desk.text("../outside/file"), "outside");
    desk.ok("dir_create", json!({ "path": "x/y" })).await;
    assert_eq!(
        desk.ok("dir_create", json!({ "path": "x" })).await.data["created"],
        false
    );
    assert_eq!(desk.undo_all().kept, []);
    assert_eq!(desk.state(), before);
}

#[tokio::test]
#[cfg(target_os = "linux")]
async fn a_move_to_another_disk_and_back_keeps_everything() {
    let desk = Desk::approving();
    furnish(&desk);
    let other = tempfile::tempdir_in("/dev/shm").expect("this test needs /dev/shm");
    let disks = [other.path(), desk.workspace()].map(|path| path.metadata().unwrap().dev());
    assert_ne!(
        disks[0], disks[1],
        "this test needs /dev/shm and TMPDIR on different file systems"
    );
    let (before, folder) = (desk.state(), tree::state(&desk.path("d")));
    desk.ok("file_move", pair("d", other.path().to_str().unwrap()))
        .await;
    assert_eq!(tree::state(&other.path().join("d")), folder);
    assert_eq!(tree::state(desk.workspace()), tree::State::new());
    assert_eq!(desk.undo_all().kept, []);
    assert_eq!(
        (desk.state(), tree::state(other.path())),
        (before, tree::State::new())
    );
}

#[tokio::test]
async fn what_does_not_fit_in_the_history_asks_even_in_a_trusted_workspace() {
    let mut desk = Desk::denying();
    desk.restart(Limits {
        bytes: 1 << 20,
        ..Limits::default()
    });
    desk.standing().preset = Preset::TrustWorkspace;
    desk.put("film", vec![1; 2 << 20]);
    desk.put("note", "");
    std::os::unix::net::UnixDatagram::bind(desk.path("socket")).unwrap();
    desk.ok("file_delete", json!({ "path": "note" })).await;
    desk.ok("file_move", pair("film", "large")).await;
    for (tool, arguments) in [
        ("file_delete", json!({ "path": "large" })),
        ("file_copy", pair("large", "copy")),
        ("file_delete", json!({ "path": "socket" })),
    ] {
        desk.refused(Status::Denied, tool, arguments).await;
        assert!(desk.last_dialog().contains("cannot be fully undone"));
    }
}

#[tokio::test]
async fn with_a_damaged_history_the_tools_say_so_and_still_work() {
    let desk = Desk::approving();
    desk.put(
        "../.deskhand/undo/undo.sqlite",
        "not a database, but long enough to have been one",
    );
    desk.ok("file_write", json!({ "path": "a", "content": "a" }))
        .await;
    desk.ok("file_move", pair("a", "d/b")).await;
    assert!(
        desk.last_dialog()
            .contains("cannot be fully undone: The undo history")
    );
    assert_eq!(
        desk.ok("file_read", json!({ "path": "d/b" })).await.text,
        "1\ta"
    );
}

#[tokio::test]
async fn a_file_that_is_read_only_or_was_just_saved_is_not_replaced() {
    for tool in ["file_move", "file_copy"] {
        let mut desk = Desk::approving();
        let [_, old] = ["new", "old"].map(|name| desk.put(name, name));
        let replacing = json!({ "path": "new", "destination": "old", "overwrite": true });
        set_mode(&old, 0o444);
        desk.fails(tool, replacing.clone(), "read-only").await;
        set_mode(&old, 0o644);
        desk.just_before_the_run(move || fs::write(old, "users").unwrap());
        assert_eq!(desk.call(tool, replacing).await.status, Status::Failed);
        assert_eq!(desk.text("old"), "users");
    }
}

#[tokio::test]
async fn entries_of_a_list_that_depend_on_each_other_are_refused() {
    let desk = Desk::approving();
    for name in ["d/a", "d.txt", "d-2", "e"] {
        desk.put(name, name);
    }
    for (first, second, words) in [
        (pair("d/a", "x"), pair("d", "y"), "earlier entry"),
        (pair("d", "x"), pair("d/a", "y"), "earlier entry"),
        (pair("e", "d/"), pair("d", "y"), "earlier entry"),
        (pair("e", "x/y"), pair("d", "x"), "Something else"),
    ] {
        let moves = [pair("d.txt", "x.txt"), first, pair("d-2", "x-2"), second];
        desk.fails("file_move", json!({ "moves": moves }), words)
            .await;
    }
}
