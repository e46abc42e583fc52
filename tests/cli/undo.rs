//! `deskhand undo`, and what the history gives to a backup.

use std::{fs, io::Read, thread, time::Duration};

use deskhand_kit::desktop::Desktop;
use serde_json::{Value, json};

use crate::{home, put, read, terminal::Terminal};

const SECRET: &str = "a-word-that-is-secret";
const HISTORY: &str = ".local/share/deskhand/undo";

fn call(home: &Desktop, tool: &str, arguments: Value) {
    home.deskhand(&["call", tool, &arguments.to_string(), "--auto"])
        .exits(0);
}

fn with_full_rights(home: &Desktop, command: &str) {
    call(
        home,
        "shell",
        json!({ "command": command, "full_rights": true }),
    );
}

fn holds(bytes: &[u8], word: &str) -> bool {
    bytes
        .windows(word.len())
        .any(|part| part == word.as_bytes())
}

/// Every file of a new backup, unpacked.
fn backed_up(home: &Desktop) -> Vec<u8> {
    home.deskhand(&["backup", "all.zip"]).exits(0);
    let file = fs::File::open(home.workspace().join("all.zip")).unwrap();
    let (mut zip, mut all) = (zip::ZipArchive::new(file).unwrap(), Vec::new());
    for index in 0..zip.len() {
        zip.by_index(index).unwrap().read_to_end(&mut all).unwrap();
    }
    all
}

#[test]
fn files_that_may_be_the_users_can_be_kept() {
    let home = home();
    with_full_rights(&home, "touch a b c");
    home.deskhand(&["undo", "--keep", "typo"])
        .exits(2)
        .saying("Nothing was undone");
    home.deskhand(&["undo", "--keep", "b"]).exits(0);
    assert_eq!(
        home.run("ls", &[home.workspace().to_str().unwrap()]).trim(),
        "b"
    );

    with_full_rights(&home, "touch x y");
    let mut terminal = Terminal::start(&home, "undo");
    assert!(terminal.wait_for("Enter to undo all: ").contains("2. "));
    terminal.type_in("2\n");
    assert!(terminal.0.wait().unwrap().success());
    assert_eq!(
        (read(&home, "x"), read(&home, "y")),
        (None, Some(String::new()))
    );
}

#[test]
fn the_second_of_two_undos_at_once_says_that_it_changed_nothing() {
    let home = home();
    with_full_rights(&home, "touch earlier");
    with_full_rights(&home, "touch later");
    let mut slower = Terminal::start(&home, "undo");
    slower.wait_for("Enter to undo all: ");
    home.deskhand(&["undo"]).exits(0);
    slower.type_in("\n");
    slower.wait_for("has just done the same.");
    assert_eq!(slower.0.wait().unwrap().code(), Some(1));
    assert!(read(&home, "earlier").is_some());
}

#[test]
fn a_copy_that_is_killed_leaves_no_draft_for_good() {
    let home = home();
    for number in 0..3000 {
        put(&home, &format!("Deskhand/photos/{number}"), "photo");
    }
    let drafts = || {
        home.run(
            "find",
            &[home.workspace().to_str().unwrap(), "-name", ".deskhand-*"],
        )
    };
    for destination in ["copy", "new/folder/copy"] {
        let arguments = json!({ "path": "photos", "destination": destination }).to_string();
        let mut copying = home
            .deskhand_command(&["call", "file_copy", &arguments, "--auto"])
            .spawn()
            .unwrap();
        let folder = home.workspace().join(destination).with_file_name("");
        let is_a_draft =
            |entry: fs::DirEntry| entry.file_name().to_string_lossy().ends_with(".tmp");
        while !fs::read_dir(&folder)
            .into_iter()
            .flatten()
            .flatten()
            .any(is_a_draft)
        {
            assert_eq!(copying.try_wait().unwrap(), None);
            thread::sleep(Duration::from_millis(1));
        }
        copying.kill().unwrap();
        copying.wait().unwrap();
        assert_ne!(drafts(), "");
        call(
            &home,
            "dir_create",
            json!({ "path": format!("after {}", destination.len()) }),
        );
        assert_eq!(drafts(), "");
    }
}

#[test]
fn no_backup_holds_a_credential_that_undo_keeps() {
    let home = home();
    for path in [
        ".ssh/id_ed25519",
        ".aws/credentials",
        "Deskhand/.env",
        "taxes/2026",
    ] {
        put(&home, path, format!("{SECRET} of {path}"));
    }
    put(&home, "Deskhand/notes", "an ordinary file");
    home.deskhand(&["rules", "deny", "read(~/taxes)"]).exits(0);
    for rights in [false, true] {
        let ls = json!({ "command": "ls", "full_rights": rights }).to_string();
        home.deskhand(&["call", "shell", &ls, "--auto", "--workspace", ".."])
            .exits(0);
    }
    let settings = format!("API_TOKEN=ghp_{}", "a1B2c3".repeat(6));
    call(
        &home,
        "file_write",
        json!({ "path": "run.sh", "content": settings }),
    );
    put(
        &home,
        "Deskhand/log",
        "a line\n".repeat(400_000) + &settings,
    );
    call(&home, "file_delete", json!({ "path": "log" }));
    call(&home, "file_delete", json!({ "path": "notes" }));
    with_full_rights(&home, "rm .env");
    let all = backed_up(&home);
    assert!(holds(&all, "an ordinary file") && !holds(&all, SECRET) && !holds(&all, "a1B2c3"));

    home.deskhand(&["undo"]).exits(0);
    assert!(read(&home, ".env").unwrap().contains(SECRET));
    fs::remove_file(home.workspace().join(".env")).unwrap();
    home.deskhand(&["restore", "all.zip"]).exits(0);
    home.deskhand(&["undo"])
        .exits(1)
        .saying("left out of a backup");
    home.deskhand(&["undo"]).exits(0);
    assert_eq!(read(&home, "notes").unwrap(), "an ordinary file");
}

#[test]
fn the_first_format_loses_its_copies_of_credentials_that_still_exist() {
    let home = home();
    put(&home, "Deskhand/.env", "the deleted key");
    with_full_rights(
        &home,
        &format!("echo -n {SECRET} > ~/Deskhand/id_rsa; rm .env"),
    );
    let file = home.home().join(HISTORY).join("undo.sqlite");
    let database = rusqlite::Connection::open(&file).unwrap();
    // As that format was: it had copies of what a change left, and of all else in the folder.
    let downgrade =
        "DROP TABLE touches; ALTER TABLE pending DROP manner; ALTER TABLE usage DROP excess;
        ALTER TABLE changes DROP unwatched; PRAGMA user_version = 1";
    database.execute_batch(downgrade).unwrap();
    for copy in [SECRET.to_owned(), format!("{SECRET} beside it")] {
        let row = (
            *blake3::hash(copy.as_bytes()).as_bytes(),
            copy.len() as i64,
            copy.as_bytes(),
        );
        database
            .execute("INSERT INTO content VALUES (?, ?, ?)", row)
            .unwrap();
    }
    drop(database);
    let has_copies = || holds(&fs::read(&file).unwrap(), SECRET);
    assert!(has_copies());

    home.deskhand(&["undo", "--redo"]).exits(1);
    assert!(!has_copies());
    home.deskhand(&["undo"]).exits(0);
    assert_eq!(
        (read(&home, ".env").unwrap(), read(&home, "id_rsa")),
        ("the deleted key".into(), None)
    );
}

#[test]
fn a_damaged_history_does_not_keep_the_rest_from_being_backed_up() {
    let home = home();
    with_full_rights(&home, "touch a");
    put(&home, &format!("{HISTORY}/undo.sqlite"), SECRET.repeat(100));
    let made = home.deskhand(&["backup", "all.zip"]);
    made.exits(1).saying("everything but the undo history");
    home.deskhand(&["restore", "all.zip"]).exits(0);
}
