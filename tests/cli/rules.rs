use deskhand_kit::model::{ScriptedModel, call, calls, decide, say};
use serde_json::json;

use crate::{home, read, writing};

#[test]
fn a_rule_is_remembered_shown_in_words_and_revoked() {
    let home = home();
    let write = ["call", "file_write", &writing("a", "x").to_string()];
    home.deskhand(&["rules", "allow", "write(.)"]).exits(0);
    home.deskhand(&write).exits(0);
    home.deskhand(&write).exits(0);
    home.deskhand(&["rules"])
        .saying(&format!("Read and change {}", home.workspace().display()));

    home.deskhand(&["rules", "deny", "write(a)"])
        .saying("Never change");
    home.deskhand(&write).exits(3);
    home.deskhand(&["rules", "revoke", "write(a)"]).exits(0);
    let id = home.deskhand(&["rules", "--json"]).json()[0]["id"].to_string();
    home.deskhand(&["rules", "revoke", &id]).exits(0);
    home.deskhand(&["rules", "revoke", &id])
        .exits(1)
        .saying("no rule");
    home.deskhand(&write).exits(3);

    let activity = home.deskhand(&["activity", "--json"]).json();
    let statuses: Vec<_> = activity
        .as_array()
        .unwrap()
        .iter()
        .map(|call| call["status"].as_str().unwrap())
        .collect();
    assert_eq!(statuses, ["denied", "denied", "ok", "ok"]);
    home.deskhand(&["activity"])
        .saying(&format!("(rule write({}))", home.workspace().display()));
}

#[test]
fn revoking_reaches_a_running_chat_at_once() {
    let home = home();
    home.deskhand(&["rules", "allow", "write(.)"]).exits(0);
    let mut revoke = home.deskhand_command(&["rules", "revoke", "write(.)"]);
    let after_revoking = decide(move |_| {
        revoke.output().unwrap();
        call("file_write", writing("b", "x"))
    });
    let model = ScriptedModel::start([
        call("file_write", writing("a", "x")),
        after_revoking,
        say("Done."),
    ]);
    home.deskhand_run(&model, &["Go"]).exits(0);
    assert_eq!(
        (read(&home, "a").is_some(), read(&home, "b").is_some()),
        (true, false)
    );
}

#[test]
fn a_trusted_workspace_needs_no_question_because_the_turn_can_be_undone() {
    let home = home();
    let work = || {
        let shell = ("shell", json!({ "command": "echo y > b && rm a" }));
        [
            calls([
                ("file_write", writing("a", "x")),
                shell,
                ("file_write", writing("../outside", "x")),
            ]),
            say("Done."),
        ]
    };
    let model = ScriptedModel::start(work());
    home.deskhand_run(&model, &["Go", "--preset", "read-only", "--auto"])
        .exits(0)
        .saying("Read only");
    assert_eq!((read(&home, "a"), read(&home, "b")), (None, None));

    model.then(work());
    home.deskhand_run(&model, &["Go", "--preset", "trust"])
        .exits(0);
    assert_eq!(
        (
            read(&home, "a"),
            read(&home, "b"),
            read(&home, "../outside")
        ),
        (None, Some("y\n".into()), None)
    );

    home.deskhand(&["undo"]).exits(0);
    assert_eq!(read(&home, "b"), None);
    model.then([say("I see.")]);
    home.deskhand_run(&model, &["And now?", "--chat", &home.latest_chat()])
        .exits(0);
    assert_eq!(
        model.last_request().user_texts()[1],
        "[Deskhand: The user undid the changes to b.]\n\nAnd now?"
    );
}

#[test]
fn rules_on_both_sides_of_the_subcommand_all_hold() {
    let home = home();
    let write = writing("a", "x").to_string();
    home.deskhand(&[
        "--deny",
        "write(a)",
        "call",
        "file_write",
        &write,
        "--auto",
        "--deny",
        "screen",
    ])
    .exits(3);
    home.deskhand(&[
        "--allow",
        "write(a)",
        "call",
        "file_write",
        &write,
        "--allow",
        "screen",
    ])
    .exits(0);
}

#[test]
fn no_rule_reaches_the_input_locks_or_a_desks_cookie() {
    let home = home();
    let rule = format!("write({})", home.runtime().display());
    for (name, status) in [("other/file", 0), ("deskhand-run/dialog.lock", 3)] {
        let arguments = writing(home.runtime().join(name).to_str().unwrap(), "x").to_string();
        home.deskhand(&["call", "file_write", &arguments, "--allow", &rule])
            .exits(status);
    }
}
