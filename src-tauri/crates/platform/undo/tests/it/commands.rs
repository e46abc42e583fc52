//! What a checkpoint around a command records, and that undo and redo reverse it exactly.

use deskhand_protocol::{LineCounts, UndoScope};

use crate::desk::Desk;

/// Runs `script` on what `setup` made, checks undo and redo after a restart, and lists the changes.
fn round_trip(setup: &str, script: &str) -> Vec<String> {
    let mut desk = Desk::new();
    desk.sh(setup);
    let before = desk.state();
    let changed = desk.command(1, script);
    let after = desk.state();
    for _ in 0..2 {
        desk.restart();
        assert_eq!(desk.undo_turn(1).kept, [], "{script}");
        assert_eq!(desk.state(), before, "undo of {script}");
        assert_eq!(desk.redo_turn(1).kept, [], "{script}");
        assert_eq!(desk.state(), after, "redo of {script}");
    }
    desk.sh("chmod -R u+rwx .");
    desk.words(&changed.files)
}

#[test]
fn hidden_and_ignored_files_links_empty_folders_and_modes_come_back() {
    let changes = round_trip(
        "echo '*' > .gitignore; echo a > .env; echo b > run; chmod 750 run; mkdir -m 700 empty
         ln -s /nowhere link; ln -s run other",
        "echo z >> .env; chmod 600 run; echo n > new; rm link; rmdir empty; ln -sf .env other",
    );
    let expected = [
        "Modified .env",
        "Deleted empty",
        "Deleted link",
        "Created new",
        "Modified other",
        "ModeChanged run",
    ];
    assert_eq!(changes, expected);
}

#[test]
#[cfg(target_os = "linux")]
fn names_that_are_not_utf_8_come_back() {
    let changes = round_trip(r"echo a > $(printf 'caf\351')", "rm caf*");
    assert_eq!(changes, [r"Deleted caf\xE9"]);
}

#[test]
fn a_moved_folder_is_one_move_even_if_a_file_in_it_changed() {
    let changes = round_trip(
        "mkdir -p a/deep; echo 1 > a/one; echo 2 > a/deep/two; echo 3 > a/three",
        "mkdir -p x/y; mv a x/y/b; echo more >> x/y/b/one; mv x/y/b/three three",
    );
    let expected = [
        "Moved a/three to three",
        "Created x",
        "Created x/y",
        "Moved a to x/y/b",
        "Modified x/y/b/one",
    ];
    assert_eq!(changes, expected);
}

#[test]
fn swaps_overwrites_and_changes_of_kind_come_back() {
    let setup = "echo 1 > a; echo 2 > b; mkdir -p d/e; echo 3 > d/e/f; ln -s d l";
    for script in [
        "mv a t; mv b a; mv t b",
        "mv a b",
        "rm a; mv d a",
        "mv d/e/f t; rm -r d; mv t d",
        "mv d t; mkdir d; mv t d/d",
        "mv d/e e; mv d e/d",
        "rm -r d; ln -s /tmp d",
        "rm l; mkdir l; mv a l/",
        "cp -r d ro; chmod -R a-w ro",
        "rm -r a b d l",
        "rm -r $PWD; mkdir $PWD",
    ] {
        assert!(!round_trip(setup, script).is_empty(), "{script}");
    }
}

#[test]
fn tidying_a_folder_with_a_large_file_is_undone_and_the_move_costs_no_space() {
    let desk = Desk::new();
    desk.sh("head -c 20000000 /dev/urandom > film; head -c 1000000 /dev/urandom > song");
    let before = desk.state();
    desk.command(1, "true");
    let changed = desk.command(1, "mkdir media; mv song media/; rm film");
    let expected = ["Deleted film", "Created media", "Moved song to media/song"];
    assert_eq!(desk.words(&changed.files), expected);
    assert_eq!(desk.large_content(), 21_000_000);
    desk.undo_turn(1);
    assert_eq!(desk.state(), before);
}

#[test]
fn a_command_that_changes_nothing_leaves_no_trace() {
    let desk = Desk::new();
    desk.sh("echo a > a");
    assert_eq!(desk.command(1, "cat a; touch a"), Default::default());
    desk.command(2, "echo t > t");
    desk.command(2, "rm t");
    assert_eq!(desk.undo.changes("chat").unwrap(), []);
    assert_eq!(desk.undo.latest(desk.root()).unwrap(), None);
}

#[test]
fn a_turn_shows_its_net_change_with_a_diff() {
    let desk = Desk::new();
    desk.sh(r"printf 'one\ntwo\n' > a; printf '\0\1' > b");
    desk.command(3, r"printf 'one\n2\n' > a; printf '\0\1\2' > b");
    desk.command(3, "echo three >> a");
    let turns = desk.undo.changes("chat").unwrap();
    assert_eq!(desk.words(&turns[0].files), ["Modified a", "Modified b"]);
    let lines: Vec<_> = turns[0].files.iter().map(|file| file.lines).collect();
    let counts = LineCounts {
        added: 2,
        removed: 1,
    };
    assert_eq!((turns[0].turn, lines), (3, vec![Some(counts), None]));
    let diff = |name| desk.undo.diff("chat", 3, &desk.name(name));
    assert!(diff("a").unwrap().ends_with(" one\n-two\n+2\n+three\n"));
    let sizes = "Before: a file of 2 bytes\nAfter: a file of 3 bytes\n";
    assert_eq!(diff("b").unwrap(), sizes);
    assert!(diff("c").is_err());
}

#[test]
fn one_file_can_be_undone_out_of_a_deleted_or_a_moved_folder() {
    let desk = Desk::new();
    desk.sh("mkdir -m 750 gone old; echo 1 > gone/a; echo 2 > gone/b; echo 3 > old/c");
    let before = desk.state();
    desk.command(1, "rm -r gone; echo more >> old/c");
    desk.command(1, "mv old new");
    for name in ["gone/a", "new/c"] {
        let path = desk.name(name);
        let report = desk.undo.undo("chat", &UndoScope::File { turn: 1, path });
        assert_eq!(report.unwrap().kept, []);
    }
    assert_eq!(desk.sh("cat gone/* new/*"), "1\n3\n");
    assert_eq!(desk.mode("gone"), 0o750);
    let files = desk.undo.changes("chat").unwrap().remove(0).files;
    let undone: Vec<_> = files.into_iter().filter(|file| file.undone).collect();
    let expected = ["Deleted gone", "Deleted gone/a", "Modified new/c"];
    assert_eq!(desk.words(&undone), expected);
    assert_eq!(desk.undo_turn(1).kept, []);
    assert_eq!(desk.state(), before);
}

#[test]
fn latest_walks_back_through_the_turns_and_redo_walks_forward() {
    let desk = Desk::new();
    (1..=3).for_each(|turn| drop(desk.command(turn, &format!("echo {turn} > a"))));
    let turn = |turn| Some(("chat".to_owned(), turn));
    assert_eq!(desk.undo.latest(desk.root()).unwrap(), turn(3));
    assert_eq!(desk.undo.latest(&desk.places.home).unwrap(), None);
    let report = desk.undo.undo("chat", &UndoScope::Since { turn: 2 });
    assert_eq!(report.unwrap().restored, [desk.name("a")]);
    assert_eq!(desk.read("a"), "1\n");
    assert_eq!(desk.undo.latest(desk.root()).unwrap(), turn(1));
    assert_eq!(desk.undo.latest_undone(desk.root()).unwrap(), turn(2));
    desk.redo_turn(2);
    assert_eq!(desk.undo.latest_undone(desk.root()).unwrap(), turn(3));
}

#[test]
fn permissions_that_shut_out_the_owner_are_put_back() {
    let desk = Desk::new();
    desk.sh("mkdir d; echo a > d/a; echo b > b");
    let before = desk.state();
    desk.command(1, "chmod 0 b d");
    assert_eq!(desk.undo_turn(1).kept, []);
    assert_eq!(desk.state(), before);
}
