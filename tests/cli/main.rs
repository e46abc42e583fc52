//! The `deskhand` program, with a temporary home and no display.

#![cfg(test)]
#![cfg(target_os = "linux")]

mod agent;
mod backups;
mod calls;
mod chats;
mod crashes;
mod data;
mod deny_all;
mod desk;
mod developing;
mod doctor;
mod formats;
mod interface;
mod keys;
mod manual;
mod mcp;
mod models;
mod passwords;
mod providers;
mod reading;
mod routines;
mod rules;
mod runs;
mod settings;
mod site_passwords;
mod system;
mod terminal;
mod undo;
mod web;

use deskhand_kit::desktop::{Desktop, Options};
use serde_json::{Value, json};

fn home() -> Desktop {
    Desktop::without_display()
}

fn writing(path: &str, content: &str) -> Value {
    json!({ "path": path, "content": content })
}

/// Writes a file, and its folders, from the home on.
fn put(home: &Desktop, path: &str, content: impl AsRef<[u8]>) {
    let path = home.home().join(path);
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    std::fs::write(path, content).unwrap();
}

fn read(home: &Desktop, path: &str) -> Option<String> {
    std::fs::read_to_string(home.workspace().join(path)).ok()
}

/// The journal of the newest chat.
fn entries(home: &Desktop) -> Vec<Value> {
    let chat = home
        .deskhand(&["chats", "show", &home.latest_chat(), "--json"])
        .json();
    chat["entries"].as_array().unwrap().clone()
}

fn events(home: &Desktop) -> Vec<Value> {
    entries(home)
        .iter()
        .map(|entry| entry["event"].clone())
        .collect()
}

fn with_keychain() -> Desktop {
    Desktop::with(Options {
        keyring: true,
        ..Options::default()
    })
}

/// The files of a new backup, and those in Deskhand's folders, whose bytes hold the text in any case.
fn files_with(home: &Desktop, text: &str) -> Vec<String> {
    let backup = home.workspace().join("searched.zip");
    let _ = std::fs::remove_file(&backup);
    home.deskhand(&["backup", "searched.zip"]).exits(0);
    let search = "import pathlib, sys, zipfile
backup, text = zipfile.ZipFile(sys.argv[1]), sys.argv[2].lower().encode()
for name in backup.namelist():
    if text in backup.read(name).lower(): print('backup:' + name)
for folder in '.config/deskhand', '.local/share/deskhand':
    for file in pathlib.Path(folder).rglob('*'):
        if 'browser' not in file.parts and file.is_file() and text in file.read_bytes().lower(): print(file)";
    let found = home.run("python3", &["-c", search, backup.to_str().unwrap(), text]);
    found.lines().map(String::from).collect()
}

#[track_caller]
fn assert_nowhere(home: &Desktop, secret: &str) {
    assert_eq!(files_with(home, secret), [""; 0], "{secret}");
}
