//! Writing and undoing, with no shell and no modes.

#![cfg(test)]

use std::{fs, io::Write};

use deskhand_fs::disk::Slot;
use deskhand_protocol::UndoScope;
use deskhand_tool::{CancellationToken, Origin, Places, resolve_links};
use deskhand_undo::Undo;

#[test]
fn a_file_is_replaced_whole_and_a_move_replaces_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let root = resolve_links(folder.path()).unwrap();
    let slot = |name| Slot::create(&root.join(name)).unwrap();
    for (name, text) in [("a/one", "old"), ("a/one", "new"), ("a/two", "other")] {
        let slot = slot(name);
        let mut staged = slot.stage(None).unwrap();
        staged.file.write_all(text.as_bytes()).unwrap();
        staged.commit().unwrap();
    }
    assert!(slot("a/one").move_to(&slot("a/two"), &|| false).is_err());
    slot("a").copy_to(&slot("b"), &|| false).unwrap();
    slot("b").move_to(&slot("c"), &|| false).unwrap();
    slot("a").remove_all(&|| false).unwrap();
    let read = |name| fs::read_to_string(root.join(name)).unwrap();
    assert_eq!(["c/one", "c/two"].map(read), ["new", "other"]);
    let count = |name| fs::read_dir(root.join(name)).unwrap().count();
    assert_eq!([".", "c"].map(count), [1, 2]);
}

#[test]
fn a_commands_changes_are_undone_after_a_restart() {
    let folder = tempfile::tempdir().unwrap();
    let own = folder.path().join("own");
    let places = Places::new(
        &folder.path().join("work"),
        folder.path(),
        std::slice::from_ref(&own),
    )
    .unwrap();
    let path = |name| places.workspace.join(name);
    fs::create_dir_all(path("old")).unwrap();
    let names = ["changed", "old/deleted", "moved"];
    for name in names {
        fs::write(path(name), name).unwrap();
    }
    let origin = Origin {
        chat: "chat".into(),
        turn: 1,
        call: "call".into(),
        workspace: places.workspace.clone(),
    };
    let undo = Undo::open(&own);
    let coverage = undo.coverage(std::slice::from_ref(&places.workspace), &places, &[]);
    let checkpoint = undo
        .checkpoint(&origin, &coverage, &CancellationToken::new())
        .unwrap();
    fs::write(path("changed"), "something else").unwrap();
    fs::remove_dir_all(path("old")).unwrap();
    fs::create_dir(path("new")).unwrap();
    fs::rename(path("moved"), path("new/place")).unwrap();
    checkpoint.finish().unwrap();
    drop(undo);

    Undo::open(&own)
        .undo("chat", &UndoScope::Turn { turn: 1 })
        .unwrap();
    assert_eq!(
        names.map(|name| fs::read_to_string(path(name)).unwrap()),
        names
    );
    assert!(!path("new").exists());
}
