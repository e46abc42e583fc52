//! The history itself: crashes, several processes, damage and limits.

use std::{
    env, fs,
    io::{self, BufRead, BufReader},
    path::{Path, PathBuf},
    process::{Command, Stdio},
    thread,
    time::{Duration, SystemTime},
};

use deskhand_protocol::UndoScope;
use deskhand_tool::{CancellationToken, Origin, Places, Undoable};
use deskhand_undo::{Checkpoint, Limits, Undo, UndoError};

use crate::desk::Desk;

const MIB: u64 = 1 << 20;

/// A checkpoint as another process would take it, with a handle of its own.
fn begin_apart(store: &Path, workspace: &Path, chat: &str, turn: u32) -> Checkpoint {
    let (undo, places) = (
        Undo::open(store),
        Places::new(workspace, workspace, &[]).unwrap(),
    );
    let origin = Origin {
        chat: chat.into(),
        turn,
        call: "call".into(),
        workspace: workspace.into(),
    };
    let coverage = undo.coverage(&[workspace.into()], &places, &[]);
    undo.checkpoint(&origin, &coverage, &CancellationToken::new())
        .unwrap()
}

#[test]
fn a_command_is_undoable_after_deskhand_is_killed_in_the_middle_of_it() {
    const HOME: &str = "DESKHAND_TEST_KILLED_IN";
    if let Some(home) = env::var_os(HOME).map(PathBuf::from) {
        let _open = begin_apart(&home.join("own/undo"), &home.join("work"), "chat", 1);
        fs::remove_file(home.join("work/a")).unwrap();
        fs::write(home.join("work/b"), "half").unwrap();
        println!("\nhalfway");
        io::stdin().read_line(&mut String::new()).unwrap();
        return;
    }
    let desk = Desk::new();
    desk.sh("echo a > a; echo b > b");
    let before = desk.state();
    let mut child = Command::new(env::current_exe().unwrap())
        .args(["--nocapture", "killed_in_the_middle"])
        .env(HOME, &desk.places.home)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
    assert!(lines.any(|line| line.unwrap() == "halfway"));
    assert_eq!(
        desk.undo.changes("chat").unwrap(),
        [],
        "it is still running"
    );
    child.kill().unwrap();
    child.wait().unwrap();

    let turns = desk.undo.changes("chat").unwrap();
    assert_eq!(desk.words(&turns[0].files), ["Deleted a", "Modified b"]);
    desk.undo_turn(1);
    assert_eq!(desk.state(), before);
}

#[test]
fn what_was_written_long_after_a_crash_counts_as_the_users() {
    let desk = Desk::new();
    desk.sh("echo a > a; echo b > b");
    let checkpoint = desk.begin(1);
    desk.sh("rm a");
    drop(checkpoint);
    let heartbeat = fs::File::open(desk.store.join("running/1")).unwrap();
    heartbeat
        .set_modified(SystemTime::now() - Duration::from_secs(3600))
        .unwrap();
    desk.sh("echo mine | tee b c");
    desk.undo_turn(1);
    assert_eq!(desk.sh("cat a b c"), "a\nmine\nmine\n");
    assert!(desk.undo.changes("chat").unwrap()[0].left_out[0].contains("counts as your change"));
}

#[test]
fn the_draft_of_a_write_that_was_cut_off_is_removed_and_one_in_use_is_not() {
    let desk = Desk::new();
    desk.sh("echo a > a; echo mine > .deskhand-notes.new");
    let before = desk.sh("ls -A");
    let coverage = desk
        .undo
        .coverage_of_entries(&[desk.path("a")], &desk.places);
    let origin = deskhand_tool::Origin {
        chat: "chat".into(),
        turn: 1,
        call: "call".into(),
        workspace: desk.root().into(),
    };
    let checkpoint = desk
        .undo
        .checkpoint(&origin, &coverage, &Default::default());
    desk.sh("echo half > .deskhand-0123456789abcdef.new");
    let slot = deskhand_fs::disk::Slot::open(&desk.path("b")).unwrap();
    let in_use = slot.stage(None).unwrap();
    drop(checkpoint.unwrap());

    desk.undo.changes("chat").unwrap();
    in_use.commit().unwrap();
    assert_eq!(desk.sh("rm b; ls -A"), before);
}

#[test]
fn several_users_of_one_new_history_lose_nothing() {
    let desk = Desk::new();
    thread::scope(|threads| {
        for chat in ["a", "b", "c", "d"] {
            let (workspace, store) = (desk.path(chat), &desk.store);
            threads.spawn(move || {
                fs::create_dir(&workspace).unwrap();
                let file = workspace.join("file");
                for turn in 0..8u8 {
                    fs::write(&file, vec![turn; 300_000]).unwrap();
                    let checkpoint = begin_apart(store, &workspace, chat, turn.into());
                    fs::remove_file(&file).unwrap();
                    checkpoint.finish().unwrap();
                    let undo = Undo::open(store);
                    let report = undo.undo(chat, &UndoScope::Turn { turn: turn.into() });
                    assert_eq!(report.unwrap().kept, []);
                    assert_eq!(fs::read(&file).unwrap(), vec![turn; 300_000]);
                    undo.forget(chat).unwrap();
                }
            });
        }
    });
}

#[test]
fn reading_an_unused_history_makes_nothing() {
    let desk = Desk::new();
    assert_eq!(desk.undo.changes("chat").unwrap(), []);
    assert_eq!(desk.undo.latest(desk.root()).unwrap(), None);
    desk.undo.forget("chat").unwrap();
    assert!(!desk.store.exists());
}

#[test]
fn a_newer_or_damaged_history_is_reported_beforehand_and_kept() {
    for (newer, words) in [(true, "newer Deskhand"), (false, "cannot be opened")] {
        let mut desk = Desk::new();
        desk.command(1, "echo a > a");
        assert_eq!(desk.mode("../own/undo"), 0o700);
        let promised = desk.coverage();
        desk.restart();
        let database = desk.store.join("undo.sqlite");
        if newer {
            let connection = rusqlite::Connection::open(&database).unwrap();
            connection
                .execute_batch("PRAGMA user_version = 99")
                .unwrap();
        } else {
            fs::write(
                &database,
                "not a database, but long enough to have been one",
            )
            .unwrap();
        }
        let bytes = fs::read(&database).unwrap();
        assert!(
            desk.undo
                .changes("chat")
                .unwrap_err()
                .to_string()
                .contains(words)
        );
        assert!(
            desk.undo
                .checkpoint(&desk.origin(2), &promised, &Default::default())
                .is_err()
        );
        assert!(
            matches!(desk.coverage().undoable, Undoable::Incomplete(why) if why.contains(words))
        );
        assert!(desk.command(2, "rm a").left_out[0].contains(words));
        assert_eq!(fs::read(&database).unwrap(), bytes);
    }
}

#[test]
fn an_altered_copy_is_never_restored() {
    let desk = Desk::new();
    desk.sh("head -c 300000 /dev/urandom > a");
    desk.command(1, "echo new > a");
    desk.sh("for copy in ../own/undo/content/*; do echo rot >> $copy; done");
    assert!(
        desk.undo_turn(1).kept[0]
            .reason
            .contains("has been altered")
    );
    assert_eq!(desk.sh("cat a; ls -A"), "new\na\n");
}

fn with_room_for(bytes: u64) -> Desk {
    Desk::limited(Limits {
        bytes,
        ..Limits::default()
    })
}

#[test]
fn a_workspace_too_large_is_reported_in_stable_words_and_its_small_files_are_covered() {
    let desk = with_room_for(MIB);
    desk.sh("echo a > small; truncate -s 3M moved deleted");
    let told = desk.coverage().undoable;
    assert!(matches!(&told, Undoable::Incomplete(why) if why.contains("files larger than 2 MiB")));
    desk.sh("echo more > other");
    assert_eq!(desk.coverage().undoable, told);

    let changed = desk.command(1, "mv moved there; truncate -s 4M grown; rm small deleted");
    assert!(changed.left_out[0].contains("deleted: it was too large to keep"));
    let kept = desk.undo_turn(1).kept.into_iter().map(|kept| kept.path);
    assert_eq!(
        kept.collect::<Vec<_>>(),
        [desk.name("deleted"), desk.name("grown")]
    );
    assert_eq!(desk.sh("ls"), "grown\nmoved\nother\nsmall\n");
    desk.sh("truncate -s 0 grown moved");
    assert_eq!(desk.coverage().undoable, Undoable::Yes);
}

#[test]
fn too_many_files_are_reported_beforehand_and_afterwards() {
    let desk = Desk::limited(Limits {
        entries: 3,
        ..Limits::default()
    });
    desk.command(1, "touch a b c d");
    let Undoable::Incomplete(why) = desk.coverage().undoable else {
        panic!("four files are too many");
    };
    assert!(why.contains("more than 3 files"));
    desk.command(2, "rm a");
    assert_eq!(desk.undo.changes("chat").unwrap()[1].left_out, [why]);
}

#[test]
fn a_promise_that_no_longer_holds_stops_the_command() {
    let desk = with_room_for(MIB);
    desk.command(1, "touch log");
    let promised = desk.coverage();
    desk.sh("truncate -s 3M log");
    let refused = desk
        .undo
        .checkpoint(&desk.origin(2), &promised, &Default::default());
    assert!(matches!(refused, Err(UndoError::Outgrown(_))));
    assert!(matches!(desk.coverage().undoable, Undoable::Incomplete(_)));
}

#[test]
fn stop_ends_a_first_checkpoint() {
    let desk = Desk::new();
    let cancel = CancellationToken::new();
    cancel.cancel();
    let stopped = desk
        .undo
        .checkpoint(&desk.origin(1), &desk.coverage(), &cancel);
    assert!(matches!(stopped, Err(UndoError::Stopped)));
}

#[test]
fn the_oldest_turns_make_way_visibly() {
    let desk = with_room_for(2 * MIB);
    for turn in 1..=6 {
        desk.command(turn, "head -c 600000 /dev/urandom > a");
        // Beside the limit there is the copy of the folder as it is.
        assert!(desk.large_content() <= 2 * MIB + 600_000);
    }
    let turns = desk.undo.changes("chat").unwrap();
    let undoable: Vec<usize> = turns.iter().map(|turn| turn.files.len()).collect();
    assert_eq!(undoable, [1, 0, 0, 1, 1, 1]);
    assert!(turns[1].left_out[0].contains("made way"));
    let report = desk
        .undo
        .undo("chat", &UndoScope::Since { turn: 2 })
        .unwrap();
    assert_eq!((report.restored.len(), report.kept.len()), (1, 0));
}

#[test]
fn turns_past_the_age_limit_go() {
    let desk = Desk::new();
    desk.sh("head -c 300000 /dev/urandom > a");
    desk.command(1, "rm a");
    let database = rusqlite::Connection::open(desk.store.join("undo.sqlite")).unwrap();
    let days_pass = |days: u64| {
        let time = Duration::from_secs(days * 24 * 60 * 60).as_nanos();
        let older = format!(
            "UPDATE turns SET at = at - {time}; UPDATE usage SET pruned_at = pruned_at - {time}"
        );
        database.execute_batch(&older).unwrap();
        desk.command(2, "true");
        (
            desk.undo.changes("chat").unwrap().len(),
            desk.large_content(),
        )
    };
    assert_eq!(days_pass(29), (1, 300_000));
    assert_eq!(days_pass(2), (0, 0));
}

#[test]
fn forgetting_a_chat_removes_the_content_that_only_it_needed() {
    let desk = Desk::new();
    desk.sh(
        "head -c 300000 /dev/urandom > a; echo a-private-word > b; head -c 400000 /dev/urandom > c",
    );
    desk.command(1, "rm a b");
    let other = begin_apart(&desk.store, desk.root(), "other", 1);
    desk.sh("rm c");
    other.finish().unwrap();
    desk.undo.forget("chat").unwrap();
    assert_eq!(desk.large_content(), 400_000);
    assert_eq!(desk.sh("grep -rl a-private-word ../own || true"), "");
    desk.undo
        .undo("other", &UndoScope::Turn { turn: 1 })
        .unwrap();
    assert_eq!(desk.sh("ls"), "c\n");
}
