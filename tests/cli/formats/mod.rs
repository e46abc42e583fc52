//! What each release stored opens whole. `tests/formats` has a home as each of them left it.

mod making;

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use deskhand_kit::{
    desktop::Desktop,
    mcp_server,
    model::{ScriptedModel, call, say},
    programs::{Ran, program},
};
use serde_json::{Value, json};

/// Stores hold full paths, so every fixture is written and read with its home mounted here.
const HOME: &str = "/home/user";

fn fixtures() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("formats")
}

fn releases() -> Vec<PathBuf> {
    let all = fs::read_dir(fixtures()).unwrap();
    let all = all.map(|entry| entry.unwrap().path());
    let releases = Vec::from_iter(all.filter(|path| !path.ends_with("given")));
    assert!(!releases.is_empty());
    releases
}

fn copy(from: &Path, to: &Path) {
    Ran::of(Command::new("cp").arg("-rT").args([from, to])).exits(0);
}

struct Home(Desktop);

impl Home {
    fn new() -> Self {
        let home = Self(crate::home());
        fs::create_dir(home.path("work")).unwrap();
        fs::copy(&mcp_server(&[])[0], home.path("server.py")).unwrap();
        home
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.home().join(name)
    }

    #[track_caller]
    fn deskhand(&self, args: &[&str]) -> Ran {
        let (home, work) = (self.0.home(), format!("{HOME}/work"));
        let mut command = self.0.command("bwrap");
        command.args(["--dev-bind", "/", "/", "--tmpfs", "/home"]);
        command.arg("--bind").arg(home).arg(HOME);
        command.arg("--ro-bind").arg(program("deskhand"));
        command.args(["/home/deskhand", "--chdir", &work, "/home/deskhand"]);
        command.env("HOME", HOME).env("TZ", "UTC");
        command.env("DESKHAND_HOME", format!("{HOME}/deskhand"));
        Ran::of(command.args(args)).exits(0)
    }

    #[track_caller]
    fn json(&self, words: &str) -> Value {
        let args = Vec::from_iter(words.split(' ').chain(["--json"]));
        self.deskhand(&args).json()
    }

    #[track_caller]
    fn run(&self, model: &ScriptedModel, args: &[&str]) {
        let run = ["run", "--auto", "--base-url", &model.url()];
        self.deskhand(&[&run, args].concat());
    }

    fn notes(&self) -> String {
        fs::read_to_string(self.path("work/notes.md")).unwrap()
    }
}

/// A later release may say more, but nothing less and nothing else.
#[track_caller]
fn holds(now: &Value, then: &Value, at: &str) {
    match then {
        Value::Object(fields) => {
            for (name, then) in fields {
                holds(&now[name], then, &format!("{at}.{name}"));
            }
        }
        Value::Array(items) => {
            assert_eq!(now.as_array().map(Vec::len), Some(items.len()), "{at}");
            for (index, then) in items.iter().enumerate() {
                holds(&now[index], then, &format!("{at}[{index}]"));
            }
        }
        _ => assert_eq!(now, then, "{at}"),
    }
}

fn stored(file: PathBuf) -> Value {
    serde_json::from_slice(&fs::read(file).unwrap()).unwrap()
}

fn is_whole(home: &Home, release: &Path) {
    let shown = stored(release.join("shown.json"));
    for (command, then) in shown.as_object().unwrap() {
        holds(&home.json(command), then, command);
    }

    // First, since the next change would drop a history that is over its age.
    home.deskhand(&["undo"]);
    assert_eq!(home.notes(), "Lisbon\n");

    let echo = ["call", "shop__echo", r#"{"word": "still approved"}"#];
    home.deskhand(&echo).saying("still approved");
    home.deskhand(&["call", "double", r#"{"n": 21}"#])
        .saying("42");
    home.deskhand(&["routine", "run", "note", "--param", "word=Rome"]);
    assert_eq!(home.notes(), "Rome\n");

    let chat = shown["chats search lisbon"][0]["info"]["id"].as_str();
    let model = ScriptedModel::start([call("run_script", json!({ "code": "kept" })), say("Yes.")]);
    home.run(&model, &["--chat", chat.unwrap(), "Go on"]);
    let seen = model.last_request();
    assert!(seen.last_result().contains("4711"), "{:?}", seen.results());
    assert!(
        seen.body
            .to_string()
            .contains("data:image/png;base64,iVBOR")
    );
    assert_eq!(seen.body["model"], "small");
}

#[test]
fn every_releases_stores_and_settings_open_whole_and_work() {
    for release in releases() {
        let home = Home::new();
        copy(&release.join("deskhand"), &home.path("deskhand"));
        copy(&release.join("work"), &home.path("work"));
        is_whole(&home, &release);
    }
}

#[test]
fn every_releases_backup_restores_whole() {
    for release in releases() {
        let home = Home::new();
        copy(&release.join("work"), &home.path("work"));
        copy(&release.join("backup.zip"), &home.path("backup.zip"));
        home.deskhand(&["restore", "../backup.zip"]);
        is_whole(&home, &release);
    }
}

#[test]
fn every_releases_exports_import_whole() {
    for release in releases() {
        for export in fs::read_dir(release.join("exports")).unwrap() {
            let (home, export) = (Home::new(), export.unwrap().path());
            copy(&export, &home.path("chat.json"));
            let chat = home.deskhand(&["chats", "import", "../chat.json"]).stdout;
            let again = home.deskhand(&["chats", "export", chat.trim()]).stdout;
            let then = stored(export);
            // The chat's id, which is new, is part of those of its pictures.
            let again = again.replace(chat.trim(), then["id"].as_str().unwrap());
            let now: Value = serde_json::from_str(&again).unwrap();
            for part in ["title", "turn", "entries", "blobs"] {
                holds(&now[part], &then[part], part);
            }
        }
    }
}
