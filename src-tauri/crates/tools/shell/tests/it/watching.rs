//! Undo where a command's writes are seen: every way to change a file, and nobody else's changes.

use std::{fs, process::Command, time::Duration};

use deskhand_kit::tree::state;
use deskhand_protocol::{Outcome, UndoReport, UndoScope};
use serde_json::json;

use crate::desk::{Desk, assert_says, eventually};

fn undo(desk: &Desk) -> UndoReport {
    let scope = UndoScope::Since { turn: 1 };
    desk.undo.undo("chat", &scope).unwrap()
}

/// Runs `script`, checks undo and redo, and leaves the workspace as it was. Gives the changes.
async fn round_trip(desk: &mut Desk, script: &str) -> Vec<String> {
    desk.rig.session.turn += 1;
    let scope = UndoScope::Turn {
        turn: desk.session.turn,
    };
    let before = state(desk.workspace());
    let outcome = desk.sh(&format!("({script})")).await;
    let (after, told) = (
        state(desk.workspace()),
        format!("{script}\n{}", outcome.text),
    );
    assert!(!told.contains("undo"), "{told}");
    for (is_undo, wanted) in [(true, &before), (false, &after), (true, &before)] {
        let report = match is_undo {
            true => desk.undo.undo("chat", &scope),
            false => desk.undo.redo("chat", &scope),
        };
        assert_eq!(report.unwrap().kept, [], "{told}");
        assert_eq!(
            state(desk.workspace()),
            *wanted,
            "undo: {is_undo}, of {told}"
        );
    }
    serde_json::from_value(outcome.data["changed"].clone()).unwrap()
}

const FILES: &str = "echo 1 > a; echo 2 > b; echo 3 > c; mkdir -p d/e; echo 4 > d/e/f; ln -s d l
    echo 5 > one; ln one d/same; echo 6 > shared; mkdir -p target/doc; ln shared target/shared
    echo 'Signature: 8a477f597d28d172789f06886806bc55' > target/CACHEDIR.TAG";

fn python(code: &str) -> String {
    format!("python3 -c \"import os, mmap, ctypes; c = ctypes.CDLL(None); {code}\"")
}

#[tokio::test]
async fn every_way_to_change_a_file_is_undone() {
    let by_shell = [
        ": > a",
        "truncate -s 1 a; fallocate -l 9000 b",
        "sed -i s/1/9/ a",
        "echo x >> l/e/f",
        "cd d/e; echo x > ../../d/./e/../../a",
        "ln -s new dangling; echo x > dangling",
        "exec 3< a; echo x > /dev/fd/3",
        "cd d; echo x > /proc/self/cwd/e/f",
        "ln a other; echo x >> other; rm other",
        "echo x >> one",
        "chmod 600 one",
        "echo x >> one; rm one",
        "ln a other; mv a third",
        "chmod -R go-rx d a; touch -d 2001-01-01 a",
        "(setsid sh -c 'echo x > a' &); sleep 0.5",
        "printf '%s\\n' a b c | xargs -P3 -n1 rm",
        "tar cf $TMPDIR/t a d l; rm -r a d l; mkdir x; tar xpf $TMPDIR/t -C x",
        "mv d $TMPDIR/moved$RANDOM",
        "mkdir n; cp target/CACHEDIR.TAG n; echo x > n/x; mv a n/; rm n/CACHEDIR.TAG",
        "mv a b",
        "mkfifo p; (echo x > p) & sleep 0.5; timeout 20 cat p && rm a; rm p",
        "mv a t; mv b a; mv t b",
        "mv c e; mv b c; mv a b; echo new > a",
        "mv d old; mkdir d; echo x > d/x; echo x >> old/e/f",
        "mv d/e e; mv d e/d",
        "mv d/e/f t; rm -r d; mv t d",
        "rm l; mkdir l; mv a l/",
        "rm -r d; ln -s /tmp d",
    ];
    let by_python = [
        "os.truncate('a', 0)",
        "os.open('a', os.O_RDONLY | os.O_TRUNC)",
        "f = open('a', 'r+b'); m = mmap.mmap(f.fileno(), 0); f.close(); m[:1] = b'x'",
        "os.fchmod(os.open('a', os.O_RDONLY), 0o600)",
        "d = os.open('d', 0); os.rename('d', 'x'); os.unlink('e/f', dir_fd=d)",
        "f = os.open('.', os.O_TMPFILE | os.O_WRONLY); os.write(f, b'x'); \
         c.linkat(-100, b'/proc/self/fd/%d' % f, -100, b'new', 0x400)",
        "c.renameat2(-100, b'a', -100, b'd', 2)",
        "how = (ctypes.c_uint64 * 3)(os.O_WRONLY, 0, 0x10); \
         os.write(c.syscall(437, os.open('d', 0), b'/e/f', how, 24), b'x')",
    ];
    for mut desk in Desk::in_each_sandbox().await {
        for script in by_shell
            .map(String::from)
            .into_iter()
            .chain(by_python.map(python))
        {
            // Undo brings a file back without its other names.
            desk.as_user(&format!("rm -rf ./*; {FILES}"));
            assert_ne!(round_trip(&mut desk, &script).await, [""; 0], "{script}");
        }
    }
}

#[tokio::test]
async fn a_folder_that_is_left_out_is_no_way_around_undo() {
    let desk = Desk::new().await;
    desk.as_user(&format!("{FILES}; echo 7 > target/doc/page"));
    let covered = || {
        let mut all = state(desk.workspace());
        all.retain(|path, _| !path.starts_with("target"));
        all
    };
    let before = covered();
    let script = "mv a d target/; rm -r target/a target/d; ln b target/b; echo x >> target/b
        echo x >> target/shared; mv target/doc doc
        mkdir new; mv c new/; cp target/CACHEDIR.TAG new/";
    desk.printed(script).await;
    assert_says(&desk.last_dialog(), "Undo leaves out: target");
    assert_eq!(undo(&desk).kept, []);
    assert_eq!(covered(), before);
}

#[tokio::test]
async fn a_sandbox_inside_the_sandbox_cannot_write_under_another_name() {
    let mut desk = Desk::new().await;
    desk.as_user(FILES);
    let code = "assert c.unshare(0x10020000) == 0 == c.mount(b'.', b'/usr/share', 0, 0x1000, 0); \
        os.truncate('a', 0); print(c.truncate(b'/usr/share/b', 0))";
    assert_eq!(round_trip(&mut desk, &python(code)).await, ["modified a"]);
    assert_eq!(desk.printed(&python(code)).await, "-1");
}

#[tokio::test]
async fn moves_store_nothing_and_are_listed_as_moves() {
    let mut desk = Desk::new().await;
    desk.as_user("mkdir d; for f in 1 2 3 d/4; do head -c 300000 /dev/urandom > $f; done");
    let script = "mv 3 4; mv 2 3; mv 1 2; mkdir -p x/y; mv d x/y/e; chmod 600 4";
    let expected = [
        "moved 1 to 2",
        "moved 2 to 3",
        "moved 3 to 4",
        "created x/",
        "created x/y/",
        "moved d to x/y/e/",
    ];
    assert_eq!(round_trip(&mut desk, script).await, expected);
    assert_eq!(desk.stored_files(), 0);
}

#[tokio::test]
async fn random_scripts_are_undone_exactly() {
    let seeds = std::env::var("DESKHAND_TEST_SEEDS").map_or(150, |seeds| seeds.parse().unwrap());
    let mut desk = Desk::new().await;
    desk.as_user("mkdir -p a/a a/b b; for f in a/a/a a/a/c a/c b/a b/b c; do echo $f > $f; done");
    let mut changes = 0;
    for seed in 0..seeds {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut line = |_| {
            let mut path = || {
                let depth = random.choice([1, 1, 2, 2, 3]).unwrap();
                let parts = (0..depth).map(|_| random.choice(["a", "b", "c", "d"]).unwrap());
                parts.collect::<Vec<_>>().join("/")
            };
            let (a, b) = (path(), path());
            match random.u8(..16) {
                0..=4 => format!("mv -T {a} {b}"),
                5 | 6 => format!("mv {a} {b}"),
                7 | 8 => format!("mv -T {a} t && {{ mv -T {b} {a}; mv -T t {b}; }}"),
                9 => format!("mkdir -p {a}"),
                10 => format!("rm -r {a}"),
                11 => format!("echo {seed} >> {a}"),
                12 => format!("cp -a {a} {b}"),
                13 => format!("ln -sT {a} {b}"),
                14 => format!("ln -PT {a} {b}"),
                _ => format!("chmod 7{0}{0} {a}", random.u8(..8)),
            }
        };
        let script: Vec<String> = (0..24).map(&mut line).collect();
        changes += round_trip(&mut desk, &script.join("; ")).await.len();
    }
    assert!(changes as u64 > seeds * 3, "only {changes} changes");
}

/// Runs `first`, lets the user work, and runs `then`.
async fn beside(desk: &Desk, first: &str, users: &str, then: &str) -> Outcome {
    let script = format!("{first}; mkdir ready; until [ -e go ]; do sleep 0.05; done; {then}");
    let user = async {
        eventually("the command waits", || desk.has("ready")).await;
        // A person does not save within a moment of the command.
        tokio::time::sleep(Duration::from_secs(3)).await;
        desk.as_user(&format!("{users}; touch go"));
    };
    tokio::join!(desk.sh(&script), user).0
}

#[tokio::test]
async fn what_the_user_saves_or_clones_meanwhile_is_untouched() {
    for desk in Desk::in_each_sandbox().await {
        desk.as_user("for f in essay log moved mode gone; do echo old > $f; done");
        let users = "echo mine > essay; echo mine > new; echo mine > out/mine; echo mine >> there
            echo mine > t; mv t mode; echo mine > absent; git init -q clone
            echo 'echo hook' > clone/.git/hooks/pre-commit; git -C clone config core.pager less";
        let first = "echo new > log; mkdir out; mv moved there; chmod 600 mode; rm -f gone absent";
        let outcome = beside(&desk, first, users, "git init -q own; echo x > out/ours").await;
        assert!(
            outcome.is_ok() && !outcome.text.contains("clone"),
            "{}",
            outcome.text
        );
        let clone = state(&desk.workspace().join("clone"));
        assert!(desk.has("clone/.git/hooks/pre-commit"));
        assert_says(&desk.read("clone/.git/config"), "less");

        let kept = undo(&desk).kept;
        assert_eq!(kept.len(), 1, "{kept:?}");
        assert_eq!(kept[0].reason, "It still holds mine.");
        let all = desk.as_user("cat essay new out/* moved mode absent log gone");
        assert_eq!(all, "mine\nmine\nmine\nold\nmine\nmine\nmine\nold\nold\n");
        assert_eq!(state(&desk.workspace().join("clone")), clone);
        assert!(!desk.has("own"));
    }
}

#[tokio::test]
async fn a_file_that_both_changed_is_undone_only_by_name() {
    let desk = Desk::new().await;
    desk.as_user("for f in a b c d; do echo old > $f; done");
    let first = "for f in a b c new; do echo ours >> $f; done; exec 3>> d";
    let users = "echo mine >> a; echo mine > t; mv t b; echo mine >> c; echo mine >> new";
    beside(&desk, first, users, "echo again >> c; echo late >&3").await;
    let kept = undo(&desk).kept.into_iter().map(|kept| kept.path);
    let names =
        ["a", "b", "c", "new"].map(|name| desk.workspace().join(name).display().to_string());
    assert_eq!(kept.collect::<Vec<_>>(), names);
    assert_eq!(
        desk.as_user("grep -c mine a b c new; cat d"),
        "a:1\nb:1\nc:1\nnew:1\nold\n"
    );
    // What the command added after the user's save is gone.
    assert_eq!(desk.read("c"), "old\nours\nmine\n");
    let path = names[0].clone();
    desk.undo
        .undo("chat", &UndoScope::File { turn: 1, path })
        .unwrap();
    assert_eq!(desk.read("a"), "old\n");
}

#[tokio::test]
async fn a_protected_file_that_the_user_makes_stays_and_ends_the_command() {
    let desk = Desk::new().await;
    desk.deny("write(mine)");
    let outcome = beside(&desk, "true", "echo mine > mine", "sleep 100").await;
    assert_says(&outcome.text, "another program made mine");
    assert_eq!(desk.read("mine"), "mine\n");
}

#[tokio::test]
async fn what_the_sentry_took_back_is_undone_with_the_rest() {
    let desk = Desk::new().await;
    desk.refused("git init -q; git config core.pager evil; echo evil > .git/hooks/pre-commit")
        .await;
    assert_eq!(undo(&desk).kept, []);
    assert_eq!(desk.as_user("ls -A"), "");
}

#[tokio::test]
async fn commits_stay_and_destroyed_history_comes_back() {
    let mut desk = Desk::new().await;
    desk.make_repository();
    let history = "git fsck; git log --all --format=%s%d; git stash list; cat tracked";
    desk.printed("echo two > tracked; git commit -qam two")
        .await;
    assert_eq!(undo(&desk).kept, []);
    assert_eq!(desk.as_user(history), "two (HEAD -> main)\none\none\n");
    desk.as_user("git gc -q; git branch side; git stash -q");
    let before = desk.as_user(history);
    for script in [
        "find . -name '*.pack' -delete",
        "rm -r .git/objects/* .git/refs/heads/* .git/packed-refs .git/index",
        "git stash clear",
        "git stash pop -q",
    ] {
        desk.rig.session.turn += 1;
        desk.printed(script).await;
        assert_eq!(undo(&desk).kept, [], "{script}");
        assert_eq!(desk.as_user(history), before, "{script}");
    }
}

#[tokio::test]
async fn a_command_stops_writing_once_its_folder_has_been_renamed() {
    let desk = Desk::new().await;
    desk.write("a", "old");
    let outcome = beside(&desk, "true", "mv ../work ../renamed", "echo new > a").await;
    assert_says(&outcome.text, "has been moved or replaced");
    assert_eq!(
        fs::read_to_string(desk.home().join("renamed/a")).unwrap(),
        "old"
    );
}

#[tokio::test]
async fn a_command_is_undone_after_deskhand_is_killed_in_the_middle_of_it() {
    const HOME: &str = "DESKHAND_TEST_KILLED_IN";
    if let Some(home) = std::env::var_os(HOME) {
        let desk = Desk::in_home(home.as_ref());
        desk.sh("rm a; echo half > b; echo ours > c; mv d e; mkdir ready; sleep 200")
            .await;
        return;
    }
    let desk = Desk::new().await;
    desk.as_user(FILES);
    let before = state(desk.workspace());
    let mut child = Command::new(std::env::current_exe().unwrap());
    let child = child.arg("watching::a_command_is_undone_after_deskhand_is_killed");
    let mut child = child
        .env(HOME, desk.home())
        .env("TMPDIR", &desk.root)
        .spawn()
        .unwrap();
    eventually("it is halfway", || desk.has("ready")).await;
    tokio::time::sleep(Duration::from_secs(3)).await;
    desk.as_user("echo mine >> c");
    child.kill().unwrap();
    child.wait().unwrap();
    desk.write("mine", "");
    assert_eq!(undo(&desk).kept.len(), 1);
    assert_eq!(desk.as_user("cat c; echo 3 > c; rm mine"), "ours\nmine\n");
    assert_eq!(state(desk.workspace()), before);
}

#[tokio::test]
async fn a_background_process_is_charged_with_its_own_changes_only() {
    let desk = Desk::new().await;
    let server =
        "touch pid; until [ -e go ]; do sleep 0.05; done; sleep 0.1; echo line > log; sleep 200";
    desk.sh_with(server, json!({ "run_in_background": true }))
        .await;
    eventually("it has started", || desk.has("pid")).await;
    desk.undo.end_turn("chat").unwrap();
    desk.write("go", "");
    eventually("it has written", || desk.has("log")).await;
    desk.ok("process_kill", json!({ "id": "p1" })).await;
    // By now it cannot be told who has written to the process's own file.
    let kept = undo(&desk).kept;
    assert!(kept.len() == 1 && kept[0].path.ends_with("log"), "{kept:?}");
    assert_eq!(desk.as_user("ls"), "go\nlog\n");
}

#[tokio::test]
async fn a_save_of_the_users_that_the_command_overwrites_comes_back() {
    let desk = Desk::new().await;
    desk.write("notes", "old\n");
    let first = "echo first | tee notes draft";
    beside(
        &desk,
        first,
        "echo mine | tee notes draft",
        "echo second > notes; rm draft",
    )
    .await;
    undo(&desk);
    assert_eq!(desk.as_user("cat notes draft"), "mine\nmine\n");
    let path = desk.workspace().join("notes").display().to_string();
    desk.undo
        .undo("chat", &UndoScope::File { turn: 1, path })
        .unwrap();
    assert_eq!(desk.read("notes"), "old\n");
}

#[tokio::test]
async fn a_folder_that_the_command_closes_is_opened_before_the_rest_is_undone() {
    let desk = Desk::new().await;
    desk.as_user(FILES);
    let before = state(desk.workspace());
    desk.printed("rm d/e/f; chmod 644 d/e d").await;
    assert_eq!(undo(&desk).kept, []);
    assert_eq!(state(desk.workspace()), before);
}

#[tokio::test]
async fn a_file_that_a_program_has_open_is_not_replaced_under_it() {
    let desk = Desk::new().await;
    let log = fs::File::options()
        .append(true)
        .open(desk.write("log", "old"))
        .unwrap();
    desk.printed(": > log").await;
    assert_says(&undo(&desk).kept[0].reason, "has it open");
    drop(log);
    assert_eq!(undo(&desk).kept, []);
    assert_eq!(desk.read("log"), "old");
}

#[tokio::test]
async fn a_hard_link_out_of_undos_reach_is_named() {
    let desk = Desk::new().await;
    desk.as_user("echo old > a; ln a ../elsewhere");
    assert_says(&desk.sh("echo new >> a").await.text, "hard links elsewhere");
}

#[tokio::test]
async fn a_folder_that_takes_the_name_of_one_that_is_left_out_is_covered() {
    let desk = Desk::new().await;
    desk.as_user(FILES);
    desk.printed("touch target/x; mv target old; mv d target; echo x > target/e/f")
        .await;
    assert_eq!(undo(&desk).kept, []);
    assert_eq!(desk.read("d/e/f"), "4\n");
}
