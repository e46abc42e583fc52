use std::fs;

use deskhand_kit::programs::Ran;
use serde_json::json;

use crate::{home, read, writing};

#[test]
fn tools_lists_every_tool_and_marks_those_that_cannot_run_here() {
    let home = home();
    let tools = home.deskhand(&["tools", "--json"]).exits(0).json();
    for tool in tools.as_array().unwrap() {
        assert!(
            tool["description"].as_str().unwrap().ends_with('.') && tool["group"].is_string(),
            "{tool}"
        );
        assert_eq!(tool["input_schema"]["type"], "object");
    }
    let named = |name: &str| {
        tools
            .as_array()
            .unwrap()
            .iter()
            .find(|tool| tool["name"] == name)
            .unwrap()
    };
    assert!(named("file_read")["unavailable"].is_null());
    assert!(
        named("screenshot")["unavailable"]
            .as_str()
            .unwrap()
            .contains("display")
    );
    home.deskhand(&["tools"]).saying("Unavailable: ");
    home.deskhand(&["call", "screenshot", "{}", "--auto"])
        .exits(1)
        .saying("display");
}

#[test]
fn the_exit_status_tells_done_failed_wrong_and_denied_apart() {
    let home = home();
    let write = writing("a", "x").to_string();
    let denied = home
        .deskhand(&["call", "file_write", &write, "--json"])
        .exits(3)
        .json();
    let rule = format!("write({})", home.workspace().display());
    assert!(
        denied["ok"] == false
            && denied["text"]
                .as_str()
                .unwrap()
                .contains(&format!("--allow '{rule}'")),
        "{denied}"
    );
    home.deskhand(&["call", "file_write", &write, "--auto", "--deny", "write(a)"])
        .exits(3);
    assert_eq!(read(&home, "a"), None);

    assert_eq!(
        home.deskhand(&["call", "file_write", &write, "--json", "--allow", &rule])
            .exits(0)
            .json()["ok"],
        true
    );
    home.deskhand(&["call", "file_read", r#"{"path": "a"}"#])
        .exits(0)
        .saying("x");
    home.deskhand(&["call", "file_read", r#"{"path": "b"}"#])
        .exits(1);
    home.deskhand(&["call", "file_read", "{path"])
        .exits(2)
        .saying("not valid JSON");
    home.deskhand(&["call", "nothing", "{}"])
        .exits(2)
        .saying("no tool named");
    assert_eq!(
        home.deskhand(&["chats", "list", "--json"]).json(),
        json!([])
    );
}

#[test]
fn deskhands_own_files_are_out_of_reach_wherever_they_are() {
    let mut home = home();
    home.deskhand(&["rules", "allow", "screen"]).exits(0);
    home.set_env(
        "DESKHAND_HOME",
        home.workspace().join("own").to_str().unwrap(),
    );
    for path in [
        "own/settings.toml",
        "~/.config/deskhand/settings.toml",
        "~/.local/share/deskhand/journal.db",
    ] {
        let reading = json!({ "path": path }).to_string();
        home.deskhand(&[
            "call",
            "file_read",
            &reading,
            "--auto",
            "--allow",
            "read(/)",
        ])
        .exits(3);
        home.deskhand(&[
            "call",
            "file_write",
            &writing(path, "x").to_string(),
            "--auto",
            "--allow",
            "write(/)",
        ])
        .exits(3);
    }
    assert_eq!(read(&home, "own/settings.toml"), None);
    assert_eq!(home.deskhand(&["rules", "--json"]).json(), json!([]));
}

#[test]
fn undo_takes_back_one_call_at_a_time_and_can_be_undone() {
    let home = home();
    fs::write(home.workspace().join("a"), "mine").unwrap();
    for content in ["first", "second"] {
        home.deskhand(&[
            "call",
            "file_write",
            &writing("a", content).to_string(),
            "--auto",
        ])
        .exits(0);
    }
    home.deskhand(&["undo", "--workspace", ".."])
        .exits(1)
        .saying("nothing to undo");
    for (args, content) in [
        (&["undo"][..], "first"),
        (&["undo"], "mine"),
        (&["undo", "--redo"], "first"),
    ] {
        home.deskhand(args).exits(0).saying("did the change to");
        assert_eq!(read(&home, "a").unwrap(), content);
    }
    fs::write(home.workspace().join("a"), "edited since").unwrap();
    home.deskhand(&["undo"]).exits(1).saying("Kept");
    assert_eq!(read(&home, "a").unwrap(), "edited since");
}

#[test]
fn settings_that_are_a_link_are_out_of_reach_too() {
    let home = home();
    home.deskhand(&["tools"]).exits(0);
    let kept = home.workspace().join("kept.toml");
    fs::write(&kept, "").unwrap();
    std::os::unix::fs::symlink(kept, home.home().join(".config/deskhand/settings.toml")).unwrap();
    home.deskhand(&[
        "call",
        "file_write",
        &writing("kept.toml", "x").to_string(),
        "--auto",
    ])
    .exits(3);
    home.deskhand(&[
        "call",
        "shell",
        r#"{"command": "echo x > kept.toml"}"#,
        "--auto",
    ])
    .exits(1);
    assert_eq!(read(&home, "kept.toml").unwrap(), "");
}

#[test]
fn output_that_cannot_be_written_is_a_failure() {
    let home = home();
    let full = fs::File::create("/dev/full").unwrap();
    Ran::of(home.deskhand_command(&["tools"]).stdout(full))
        .exits(1)
        .saying("could not be written");
}

#[test]
fn a_file_that_undo_kept_can_be_undone_by_name() {
    let home = home();
    let file = home.workspace().join("a");
    let writing = r#"{"path": "a", "content": "theirs"}"#;
    home.deskhand(&["call", "file_write", writing, "--auto"])
        .exits(0);
    fs::write(&file, "mine").unwrap();
    home.deskhand(&["undo"]).exits(1).saying("Kept");
    fs::write(&file, "theirs").unwrap();
    home.deskhand(&["undo", "b"])
        .exits(1)
        .saying("nothing to undo");
    home.deskhand(&["undo", "./a"]).exits(0);
    assert!(!file.exists());
    home.deskhand(&["undo", "--redo", "a"]).exits(0);
    assert!(file.exists());
}

#[test]
fn a_denial_tells_nothing_of_a_file_that_may_not_be_read_yet() {
    let home = home();
    let rows = json!({ "path": "~/out/a.xlsx", "rows": [[100]] }).to_string();
    home.deskhand(&["call", "sheet_write", &rows, "--allow", "write(~/out)"])
        .exits(0);
    let probe = json!({ "action": "set", "cell": "B1", "value": { "formula": "=1/(A1-100)" } });
    let edit = json!({ "path": "~/out/a.xlsx", "edits": [probe] }).to_string();
    let denied = home
        .deskhand(&["call", "sheet_edit", &edit, "--json"])
        .json();
    let text = denied["text"].as_str().unwrap();
    assert!(
        text.contains("--allow") && !text.contains("#DIV/0!"),
        "{text}"
    );
}
