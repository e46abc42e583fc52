//! The real window and its real dialogs, on a private desktop, with a scripted model.

#![cfg(test)]
#![cfg(target_os = "linux")]

mod agent;
mod attaching;
mod browser;
mod chat;
mod chats;
mod desk;
mod desktop;
mod dialog;
mod files;
mod first_start;
mod guides;
mod local_model;
mod main_job;
mod mcp;
mod options;
mod page_limits;
mod permissions;
mod popups;
mod preferences;
mod providers;
mod quick_ask;
mod recording;
mod results;
mod routines;
mod screens;
mod settings;
mod shell;
mod tasks;

use std::{
    env, fs,
    path::{Path, PathBuf},
    sync::mpsc,
};

use deskhand_kit::{
    desktop::Desktop,
    model::{Step, call, decide, say},
};
use serde_json::json;

fn write(path: &str, content: &str) -> Step {
    call("file_write", json!({ "path": path, "content": content }))
}

fn read(desktop: &Desktop, path: &str) -> Option<String> {
    fs::read_to_string(desktop.workspace().join(path)).ok()
}

/// `path` starts at the home.
fn put(desktop: &Desktop, path: &str, content: &str) {
    let path = desktop.home().join(path);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, content).unwrap();
}

fn settings_file(desktop: &Desktop) -> PathBuf {
    let folder = desktop.home().join(".config/deskhand");
    fs::create_dir_all(&folder).unwrap();
    folder.join("settings.toml")
}

/// A step that the model takes only once the test lets it.
fn held(step: Step) -> (mpsc::Sender<()>, Step) {
    let (go, wait) = mpsc::channel();
    (go, decide(move |_| wait.recv().map_or(say(""), |()| step)))
}

/// Saves the screen for a person to look at, if `SCREENSHOTS` names a folder.
fn show(desktop: &Desktop, name: &str) {
    if let Some(folder) = env::var_os("SCREENSHOTS") {
        std::thread::sleep(std::time::Duration::from_millis(1200));
        desktop.screenshot(&Path::new(&folder).join(format!("{name}.png")));
    }
}
