//! Whatever tools and commands do, in any order, undo and redo give back each state exactly.

use std::{
    fs, io,
    os::unix::fs::{PermissionsExt, symlink},
    path::Path,
};

use deskhand_protocol::UndoScope;
use deskhand_undo::Limits;
use proptest::{
    collection::vec,
    prelude::*,
    sample::select,
    test_runner::{Config, RngSeed},
};
use serde_json::{Value, json};

use crate::desk::Desk;

#[derive(Debug, Clone)]
enum Action {
    Tool(&'static str, Value),
    Command(Vec<Direct>),
}

#[derive(Debug, Clone)]
enum Direct {
    Write(String, &'static str),
    Folder(String),
    Remove(String),
    Rename(String, String),
    Link(String, &'static str),
    Mode(String, u32),
}

/// Few names, so that actions collide.
fn path() -> impl Strategy<Value = String> {
    let name = || select(&["a", "b", ".c"][..]);
    prop_oneof![3 => vec(name(), 1), 3 => vec(name(), 2), 1 => vec(name(), 3)]
        .prop_map(|names| names.join("/"))
}

fn content() -> impl Strategy<Value = &'static str> {
    select(&["", "one\n", "two\n", "one\r\ntwo"][..])
}

fn direct() -> impl Strategy<Value = Direct> {
    prop_oneof![
        2 => (path(), content()).prop_map(|(path, content)| Direct::Write(path, content)),
        2 => path().prop_map(Direct::Folder),
        2 => path().prop_map(Direct::Remove),
        6 => (path(), path()).prop_map(|(from, to)| Direct::Rename(from, to)),
        1 => (path(), select(&["a", "b/a", "nowhere"][..])).prop_map(|(path, to)| Direct::Link(path, to)),
        1 => (path(), select(&[0o500, 0o700, 0o755][..])).prop_map(|(path, mode)| Direct::Mode(path, mode)),
    ]
}

fn action() -> impl Strategy<Value = Action> {
    let transfer = (select(&["file_move", "file_copy"][..]), path(), path());
    let write = (path(), content(), select(&["overwrite", "append"][..]));
    let edits = json!([{ "old_string": "one", "new_string": "1" }]);
    prop_oneof![
        2 => write.prop_map(|(path, content, mode)| {
            Action::Tool("file_write", json!({ "path": path, "content": content, "mode": mode }))
        }),
        3 => transfer.prop_map(|(tool, path, to)| {
            Action::Tool(tool, json!({ "path": path, "destination": to, "overwrite": true }))
        }),
        1 => path().prop_map(move |path| Action::Tool("file_edit", json!({ "path": path, "edits": edits }))),
        1 => path().prop_map(|path| Action::Tool("file_delete", json!({ "path": path, "recursive": true }))),
        1 => path().prop_map(|path| Action::Tool("dir_create", json!({ "path": path }))),
        4 => vec(direct(), 1..10).prop_map(Action::Command),
    ]
}

fn apply(direct: &Direct, root: &Path) -> io::Result<()> {
    match direct {
        Direct::Write(path, content) => fs::write(root.join(path), content),
        Direct::Folder(path) => fs::create_dir_all(root.join(path)),
        Direct::Remove(path) => {
            fs::remove_file(root.join(path)).or_else(|_| fs::remove_dir_all(root.join(path)))
        }
        Direct::Rename(from, to) => fs::rename(root.join(from), root.join(to)),
        Direct::Link(path, target) => symlink(target, root.join(path)),
        Direct::Mode(path, mode) => {
            fs::set_permissions(root.join(path), fs::Permissions::from_mode(*mode))
        }
    }
}

async fn act(desk: &Desk, action: &Action) {
    match action {
        Action::Tool(tool, arguments) => drop(desk.call(tool, arguments.clone()).await),
        Action::Command(directs) => {
            let origin = deskhand_tool::Origin {
                chat: "chat".into(),
                turn: desk.session.turn,
                call: "command".into(),
                workspace: desk.workspace().into(),
            };
            let coverage =
                desk.undo
                    .coverage(&[desk.workspace().into()], &desk.session.places, &[]);
            let checkpoint = desk
                .undo
                .checkpoint(&origin, &coverage, &Default::default());
            // As in a real script, many of the steps fail.
            directs
                .iter()
                .for_each(|direct| drop(apply(direct, desk.workspace())));
            assert_eq!(checkpoint.unwrap().finish().unwrap().left_out, [""; 0]);
        }
    }
}

async fn round_trip(turns: Vec<Vec<Action>>) {
    let mut desk = Desk::approving();
    for name in ["a/a", "a/b/a", "a/b/.c", "b"] {
        desk.put(name, format!("one {name}"));
    }
    let mut states = vec![desk.state()];
    for (actions, turn) in turns.iter().zip(0..) {
        desk.rig.session.turn = turn;
        for action in actions {
            act(&desk, action).await;
        }
        states.push(desk.state());
    }
    desk.restart(Limits::default());
    for turn in (0..turns.len()).rev() {
        let report = desk
            .undo
            .undo("chat", &UndoScope::Turn { turn: turn as u32 });
        assert_eq!(report.unwrap().kept, []);
        assert_eq!(desk.state(), states[turn], "after undoing turn {turn}");
    }
    let report = desk.undo.redo("chat", &UndoScope::Since { turn: 0 });
    assert_eq!(report.unwrap().kept, []);
    assert_eq!(desk.state(), states[turns.len()], "after redoing it all");

    // Then the user writes in every file, and each of those must survive, wherever it ends up.
    let files = desk
        .state()
        .into_iter()
        .filter(|(_, what)| what.starts_with("file"));
    let write = |(path, _): (std::path::PathBuf, _)| {
        let content = format!("the user's {}", path.display());
        fs::write(desk.home().join(path), &content)
            .ok()
            .map(|()| content)
    };
    let written: Vec<String> = files.filter_map(write).collect();
    desk.undo_all();
    let paths = desk.state().into_keys();
    let found: Vec<String> = paths
        .filter_map(|path| fs::read_to_string(desk.home().join(path)).ok())
        .collect();
    assert!(
        written.iter().all(|content| found.contains(content)),
        "{written:?} {found:?}"
    );
    for (path, _) in desk
        .state()
        .iter()
        .filter(|(_, what)| what.starts_with("folder"))
    {
        crate::desk::set_mode(&desk.home().join(path), 0o700);
    }
}

proptest! {
    #![proptest_config(Config { cases: 96, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() })]

    #[test]
    fn undo_restores_the_tree_exactly(turns in vec(vec(action(), 1..5), 1..4)) {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build().unwrap();
        runtime.block_on(round_trip(turns));
    }
}
