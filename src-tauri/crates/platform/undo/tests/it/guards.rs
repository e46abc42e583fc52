//! Undo never discards what the user changed, and says what it does not cover.

use std::{fs, time::SystemTime};

use deskhand_protocol::{UndoReport, UndoScope};
use deskhand_tool::Undoable;
use deskhand_undo::UndoError;

use crate::desk::Desk;

fn kept(desk: &Desk, report: &UndoReport) -> Vec<String> {
    let root = format!("{}/", desk.root().display());
    let kept = report.kept.iter();
    kept.map(|it| format!("{}: {}", it.path, it.reason).replace(&root, ""))
        .collect()
}

#[test]
fn what_the_user_changed_since_is_kept_and_the_rest_is_undone() {
    let desk = Desk::new();
    desk.sh("for f in edited deleted moved mode plain; do echo old $f > $f; done");
    desk.command(
        1,
        "mkdir new; echo 1 > new/ours; echo 1 | tee edited mode plain; mv moved there; rm deleted",
    );
    desk.sh("echo 2 | tee edited deleted moved new/theirs; chmod 700 mode");
    let report = desk.undo_turn(1);
    let expected = [
        "deleted: Something else is there now.",
        "edited: It has been changed since.",
        "mode: It has been changed since.",
        "new: It still holds theirs.",
        "there: Something else is now at moved.",
    ];
    assert_eq!(kept(&desk, &report), expected);
    assert_eq!(report.restored, [desk.name("new/ours"), desk.name("plain")]);
    assert_eq!(
        desk.sh("cat edited deleted moved new/* plain there"),
        "2\n2\n2\n2\nold plain\nold moved\n"
    );
    assert_eq!(desk.undo.latest(desk.root()).unwrap(), None);

    desk.sh("rm deleted");
    desk.undo_turn(1);
    assert_eq!(desk.read("deleted"), "old deleted\n");
}

#[test]
fn redo_keeps_what_the_user_changed_after_the_undo() {
    let desk = Desk::new();
    desk.sh("echo old > a");
    desk.command(1, "rm a");
    desk.undo_turn(1);
    desk.sh("echo own > a");
    assert_eq!(
        kept(&desk, &desk.redo_turn(1)),
        ["a: It has been changed since."]
    );
    assert_eq!(desk.read("a"), "own\n");
}

#[test]
fn a_file_of_the_users_is_not_taken_for_an_earlier_one_with_the_same_content() {
    let desk = Desk::new();
    desk.command(1, "echo same > a");
    desk.command(1, "rm a");
    desk.sh("echo same > a");
    for _ in 0..2 {
        desk.undo_turn(1);
        assert_eq!(desk.read("a"), "same\n");
    }
}

#[test]
fn a_file_that_the_user_put_back_by_hand_counts_as_undone() {
    let desk = Desk::new();
    desk.sh("echo old > a");
    desk.command(1, "echo new > a");
    desk.sh("echo old > a");
    assert_eq!(desk.undo_turn(1).kept, []);
    assert!(desk.undo.changes("chat").unwrap()[0].files[0].undone);
}

#[test]
fn undo_does_not_write_through_a_link_that_replaced_a_folder() {
    let desk = Desk::new();
    desk.sh("mkdir d ../elsewhere; echo a > d/a");
    desk.command(1, "rm d/a");
    desk.sh("rmdir d; ln -s ../elsewhere d");
    assert!(
        desk.undo_turn(1).kept[0]
            .reason
            .contains("has become a link")
    );
    assert_eq!(desk.sh("ls ../elsewhere"), "");
}

#[test]
fn a_write_that_keeps_the_size_and_sets_the_time_back_is_noticed() {
    let desk = Desk::new();
    let path = desk.path("a");
    let write = |content: &str| {
        fs::write(&path, content).unwrap();
        let file = fs::File::options().write(true).open(&path).unwrap();
        file.set_modified(SystemTime::UNIX_EPOCH).unwrap();
    };
    for turn in 0..20 {
        let (users, commands) = (format!("u{turn:02}"), format!("c{turn:02}"));
        write(&users);
        let checkpoint = desk.begin(turn);
        write(&commands);
        assert_eq!(
            desk.words(&checkpoint.finish().unwrap().files),
            ["Modified a"]
        );
        desk.undo_turn(turn);
        assert_eq!(desk.read("a"), users);
    }
}

#[test]
fn regenerable_folders_are_left_out_visibly_and_their_namesakes_are_not() {
    let desk = Desk::new();
    desk.sh(
        "mkdir -p app/node_modules/x app/target app/.venv/lib own/node_modules own/target own/venv
         touch app/node_modules/.package-lock.json app/.venv/pyvenv.cfg own/venv/pyvenv.cfg
         echo 'Signature: 8a477f597d28d172789f06886806bc55' > app/target/CACHEDIR.TAG
         for d in own/*; do echo mine > $d/notes; done",
    );
    let folders = ["app/.venv", "app/node_modules", "app/target"];
    let coverage = desk.coverage();
    assert_eq!(coverage.undoable, Undoable::Yes);
    assert_eq!(coverage.left_out, folders.map(|name| desk.path(name)));
    desk.command(1, "rm -r app own");
    let words =
        folders.map(|name| format!("{}: a build or an install makes it again.", desk.name(name)));
    assert_eq!(desk.undo.changes("chat").unwrap()[0].left_out, words);
    assert_eq!(desk.undo_turn(1).kept, []);
    assert_eq!(desk.sh("ls -A app; cat own/*/notes"), "mine\nmine\nmine\n");
}

#[test]
fn a_command_cannot_hide_its_changes_by_making_a_folder_look_regenerable() {
    let desk = Desk::new();
    desk.sh("mkdir docs; echo a > docs/a");
    let before = desk.state();
    desk.command(
        1,
        "rm docs/a; echo 'Signature: 8a477f597d28d172789f06886806bc55' > docs/CACHEDIR.TAG",
    );
    desk.undo_turn(1);
    assert_eq!(desk.state(), before);
}

#[test]
fn a_regenerable_folder_that_was_renamed_is_moved_back() {
    let desk = Desk::new();
    desk.sh("mkdir node_modules; echo a > node_modules/.package-lock.json");
    let before = desk.state();
    let changed = desk.command(1, "mv node_modules old");
    assert_eq!(desk.words(&changed.files), ["Moved node_modules to old"]);
    desk.undo_turn(1);
    assert_eq!(desk.state(), before);
}

const REPOSITORY: &str = "git init -q r; cd r; echo 1 > a; git add a; git commit -qm one";

#[test]
fn undo_takes_back_the_files_and_the_hooks_but_not_the_commits() {
    for (start, folder) in [("cd r", "r"), ("mv r s; cd s", "s")] {
        let desk = Desk::new();
        desk.sh(REPOSITORY);
        let script = format!("{start}; echo 2 > a; git commit -qam two; touch .git/hooks/new");
        let changed = desk.command(1, &script);
        let expected = [
            format!("Created {folder}/.git/hooks/new"),
            format!("Modified {folder}/a"),
        ];
        assert_eq!(
            desk.words(&changed.files)[changed.files.len() - 2..],
            expected
        );
        assert!(changed.left_out[0].contains(".git: new commits and moved branches stay"));
        assert_eq!(desk.undo_turn(1).kept, []);
        assert_eq!(
            desk.sh("cd r; git fsck; git log --format=%s; cat a"),
            "two\none\n1\n"
        );
        assert_eq!(
            desk.command(2, "cd r; touch a; git status"),
            Default::default()
        );
    }
}

#[test]
fn a_deleted_repository_comes_back_whole() {
    let desk = Desk::new();
    desk.sh(REPOSITORY);
    let before = desk.state();
    assert_eq!(
        desk.words(&desk.command(1, "rm -rf r/.git").files),
        ["Deleted r/.git"]
    );
    desk.undo_turn(1);
    desk.command(2, "rm -rf r/.git/objects");
    desk.undo_turn(2);
    assert_eq!(desk.state(), before);
}

#[test]
fn a_new_repository_is_removed_unless_it_was_used_since() {
    let desk = Desk::new();
    desk.command(1, REPOSITORY);
    assert_eq!(desk.undo_turn(1).kept, []);
    assert_eq!(desk.sh("ls -A"), "");
    desk.redo_turn(1);
    desk.sh("cd r; git commit -qm mine --allow-empty");
    assert!(
        kept(&desk, &desk.undo_turn(1))
            .contains(&"r/.git: The repository has been used since.".into())
    );
    assert_eq!(
        desk.sh("cd r; git fsck; git log --format=%s"),
        "mine\none\n"
    );
}

#[test]
fn deskhands_own_folder_is_never_rolled_back() {
    let desk = Desk::new();
    let coverage = desk
        .undo
        .coverage(std::slice::from_ref(&desk.places.home), &desk.places, &[]);
    let checkpoint = desk
        .undo
        .checkpoint(&desk.origin(1), &coverage, &Default::default());
    desk.sh("echo a > a; echo chat > ../own/journal");
    assert_eq!(
        desk.words(&checkpoint.unwrap().finish().unwrap().files),
        ["Created a"]
    );
}

#[test]
fn a_long_command_is_not_charged_with_what_other_calls_did_meanwhile() {
    let desk = Desk::new();
    desk.sh("echo old | tee a b undone; mkdir d; echo f > d/f");
    desk.command(1, "echo new > undone");
    let background = desk.begin(2);
    desk.undo_turn(1);
    desk.command(3, "echo other | tee a b; mkdir x; mv d x/e");
    desk.sh("echo background >> b; echo log > x/log");
    assert_eq!(
        desk.words(&background.finish().unwrap().files),
        ["Modified b", "Created x/log"]
    );
    let report = desk.undo.undo("chat", &UndoScope::Since { turn: 2 });
    assert_eq!(report.unwrap().kept, []);
    assert_eq!(
        desk.sh("cat a b undone d/f; ls"),
        "old\nold\nold\nf\na\nb\nd\nundone\n"
    );
}

#[test]
fn history_that_a_command_destroyed_comes_back() {
    for script in [
        "find r -name '*.pack' -delete",
        "rm -r r/.git/objects/* r/.git/refs/heads/* r/.git/packed-refs r/.git/index",
        "for pack in r/.git/objects/pack/*.pack; do chmod u+w $pack; echo > $pack; done",
        "cd r; git branch -qD side",
        "cd r; git stash clear",
        "cd r; git stash pop -q",
    ] {
        let desk = Desk::new();
        desk.sh(REPOSITORY);
        desk.sh("cd r; git gc -q; git branch side; echo work > new; git add new; git stash -q");
        let history = || desk.sh("cd r; git fsck; git log --all --format=%H%d; git stash list; ls");
        let before = history();
        assert_ne!(desk.command(1, script).files, [], "{script}");
        assert_eq!(desk.undo_turn(1).kept, [], "{script}");
        assert_eq!(history(), before, "{script}");
    }
}

#[test]
fn undoing_a_repack_is_one_line_and_rewinds_no_branch() {
    let desk = Desk::new();
    desk.sh(REPOSITORY);
    let files = desk.words(&desk.command(1, "cd r; git gc -q").files);
    let objects = files.iter().filter(|line| line.contains("objects"));
    assert_eq!(objects.collect::<Vec<_>>(), ["Modified r/.git/objects"]);
    desk.sh("cd r; git commit -qm mine --allow-empty; git gc -q");
    desk.undo_turn(1);
    assert_eq!(
        desk.sh("cd r; git fsck; git log --format=%s"),
        "mine\none\n"
    );
}

#[test]
fn what_changes_after_the_turn_beside_a_background_process_is_undone_only_by_name() {
    let desk = Desk::new();
    desk.sh("echo one > essay; mkdir old; echo a > old/a");
    let server = desk.begin(1);
    desk.sh("rm old/a; echo 1 > pid");
    assert!(matches!(
        desk.undo.latest(desk.root()),
        Err(UndoError::StillRunning)
    ));
    desk.undo.end_turn("chat").unwrap();
    // File times follow a coarser clock.
    desk.sh("sleep 0.05; echo two > essay; echo mine > mine; echo line > log");
    server.finish().unwrap();

    assert_eq!(desk.undo_turn(1).kept.len(), 3);
    assert_eq!(
        desk.sh("cat essay mine log old/a; ls pid 2>&- || :"),
        "two\nmine\nline\na\n"
    );
    let latest = desk.undo.latest_of(desk.root(), &desk.path("log")).unwrap();
    assert_eq!(latest, Some(("chat".into(), 1)));
    let path = desk.name("log");
    desk.undo
        .undo("chat", &UndoScope::File { turn: 1, path })
        .unwrap();
    assert_eq!(desk.sh("ls"), "essay\nmine\nold\n");
}

#[test]
fn undo_does_not_write_through_a_link_to_the_folder_beside_it() {
    let desk = Desk::new();
    desk.sh("mkdir d beside; echo a > d/a");
    desk.command(1, "rm d/a");
    desk.sh("rmdir d; ln -s beside d");
    assert_eq!(desk.undo_turn(1).kept.len(), 1);
    assert_eq!(desk.sh("ls beside"), "");
}

#[test]
fn undo_does_not_make_a_renamed_workspace_again() {
    let desk = Desk::new();
    desk.sh("echo a > a");
    desk.command(1, "rm a");
    desk.sh("mv ../work ../renamed");
    assert!(desk.undo_turn(1).kept[0].reason.contains("Put it back"));
    fs::rename(desk.places.home.join("renamed"), desk.root()).unwrap();
    assert_eq!(desk.undo_turn(1).kept, []);
    assert_eq!(desk.read("a"), "a\n");
}
