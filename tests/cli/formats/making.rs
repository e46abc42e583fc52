//! Writes the fixture of this version, by using everything that stores something.

use std::{fs, process::Command};

use deskhand_kit::{
    model::{ScriptedModel, call, say},
    programs::Ran,
};
use serde_json::{Map, json};

use super::{HOME, Home, copy, fixtures};
use crate::writing;

/// Commands that print what is stored.
const SHOWING: [&str; 10] = [
    "agents",
    "chats list",
    "chats search lisbon",
    "databases",
    "memory",
    "routine history note",
    "routine schedule",
    "routine show note",
    "rules",
    r#"call workflow {"action":"list"}"#,
];

#[test]
#[ignore = "run once for each release that changes a format"]
fn store_the_fixture_of_this_version() {
    let release = fixtures().join(env!("CARGO_PKG_VERSION"));
    assert!(!release.exists(), "a stored fixture is never rewritten");
    let home = Home::new();
    let chats = fill(&home);

    let of_chats = chats.iter().map(|chat| format!("chats show {chat}"));
    let mut shown = Map::new();
    for command in SHOWING.map(String::from).into_iter().chain(of_chats) {
        shown.insert(command.clone(), home.json(&command));
    }
    // Its next times depend on the day.
    shown["routine schedule"][0]["times"] = json!({});

    fs::create_dir_all(release.join("exports")).unwrap();
    for (chat, name) in chats.iter().zip(["every-event.json", "with-picture.json"]) {
        let export = home.deskhand(&["chats", "export", chat]).stdout;
        fs::write(release.join("exports").join(name), export).unwrap();
    }
    fs::write(release.join("shown.json"), json!(shown).to_string()).unwrap();
    home.deskhand(&["backup", "../backup.zip"]);
    for part in ["deskhand", "work", "backup.zip"] {
        copy(&home.path(part), &release.join(part));
    }
    // Locks and SQLite's shared memory hold nothing.
    let mut tidy = Command::new("find");
    tidy.arg(release)
        .args("( -empty -o -name *-shm ) -delete".split(' '));
    Ran::of(&mut tidy).exits(0);
}

/// Gives the ids of its chats.
fn fill(home: &Home) -> [String; 2] {
    copy(&fixtures().join("given"), &home.path("given"));
    fs::create_dir(home.path("deskhand")).unwrap();
    for file in ["settings.toml", "window.json"] {
        copy(
            &home.path("given").join(file),
            &home.path("deskhand").join(file),
        );
    }
    let icon = fixtures().join("../../icons/32x32.png");
    copy(&icon, &home.path("work/icon.png"));
    let server =
        json!({ "shop": { "command": "/usr/bin/python3", "args": [format!("{HOME}/server.py")] } });
    let tool = json!({ "name": "double", "description": "Doubles n.", "input_schema": { "type": "object" }, "code": "input.n * 2" });
    let workflow = json!({ "action": "start", "step_data": { "goal": "move house" } });
    for args in [
        &["agents", "import", "../given/researcher.toml"][..],
        &["memory", "add", "Zoë likes tea"],
        &["rules", "allow", "mcp(shop)"],
        &["rules", "deny", "host(ads.example)"],
        &["servers", "add", &server.to_string(), "--auto"],
        &["call", "create_tool", &tool.to_string(), "--auto"],
        &["call", "workflow", &workflow.to_string()],
    ] {
        home.deskhand(args);
    }
    let imported = home.deskhand(&["chats", "import", "../given/every-event.json"]);

    let model = ScriptedModel::start([
        call("file_write", writing("notes.md", "Lisbon\n")),
        say("Noted."),
    ]);
    home.run(&model, &["Note Lisbon"]);
    let chat = home.json("chats list")[0]["id"]
        .as_str()
        .unwrap()
        .to_owned();
    home.json(&format!(
        "routine save note --chat {chat} --param word=Lisbon"
    ));
    home.json("routine grant note");
    home.deskhand(&["routine", "schedule", "note", "0 9 1 1 *"]);

    model.then([
        call("file_read", json!({ "path": "icon.png" })),
        call("run_script", json!({ "code": "var kept = 4711" })),
        say("Done."),
    ]);
    home.run(&model, &["--chat", &chat, "Look and count"]);
    home.json("routine run note --param word=Paris");
    [imported.stdout.trim().to_owned(), chat]
}
