//! Rules, presets, undo and the activity view.

use std::fs;

use deskhand_kit::{
    app::App,
    desktop::{Desktop, eventually},
    model::{ScriptedModel, call, say},
};
use serde_json::json;

use crate::{read, show, write};

#[test]
fn always_allow_outlasts_a_restart_until_it_is_revoked() {
    let desktop = Desktop::start();
    let model = ScriptedModel::start([write("a", "x"), say("First.")]);
    let app = App::open(&desktop, &model.options());
    app.send("Go");
    app.answer("Deskhand/a", "Always allow");
    app.wait_for_text("First.");
    app.quit();

    model.then([
        write("b", "x"),
        write("c", "x"),
        say("Second."),
        write("d", "x"),
        say("Third."),
    ]);
    let app = App::open(&desktop, &model.options());
    app.click("New chat");
    app.send("Go on");
    app.wait_for_text("Second.");
    assert!(read(&desktop, "c").is_some());

    app.click("Activity");
    app.wait_for_text("allowed it always");
    app.wait_for_text(&format!("write({})", desktop.workspace().display()));
    show(&desktop, "activity");
    app.click("Settings");
    app.click("Permissions");
    app.wait_for_text("Read and change");
    show(&desktop, "permissions");
    app.click("Revoke");
    app.wait_for_text("No rules yet");
    app.click("Go on");
    app.send("Once more");
    app.answer("Deskhand/d", "Deny");
    app.wait_for_text("Third.");
    assert_eq!(read(&desktop, "d"), None);
}

#[test]
fn in_a_trusted_workspace_commands_stream_unasked_and_every_scope_can_be_undone() {
    let desktop = Desktop::start();
    let workspace = desktop.workspace();
    fs::write(workspace.join("notes.md"), "one\ntwo\n").unwrap();
    fs::write(workspace.join("old.log"), "old\n").unwrap();
    let tidy = "rm old.log; echo three >> notes.md; echo tidied $((1 + 1)); until [ -e go ]; do sleep 0.1; done";
    let model = ScriptedModel::start([
        call("shell", json!({ "command": tidy })),
        say("Tidied."),
        write("new.txt", "new\n"),
        say("Added."),
    ]);
    let app = App::open(&desktop, &model.options());
    app.click("Preset:");
    show(&desktop, "presets");
    app.click("Trust this workspace");
    app.answer("Trust this workspace", "Allow for this chat");
    app.wait_for("[aria-label='Preset: Trust this workspace']");

    app.send("Tidy up");
    app.wait_for_text("tidied 2");
    app.wait_for("[data-tool=shell][data-status=running]");
    fs::write(workspace.join("go"), "").unwrap();
    app.wait_for_text("2 files changed");
    app.click("notes.md");
    app.wait_for_text("three");
    app.send("Add one");
    app.wait_for_text("1 file changed");
    app.wait_for("[data-state=idle]");
    show(&desktop, "changes");

    let files =
        || ["notes.md", "old.log", "new.txt"].map(|path| read(&desktop, path).unwrap_or_default());
    let after = |button: &str, expected: [&str; 3]| {
        app.click(button);
        eventually(button, || (files() == expected).then_some(()));
        eventually("the page to catch up", || {
            (app.count("[aria-disabled=true]") == 0).then_some(())
        });
    };
    after("Undo this turn", ["one\ntwo\nthree\n", "", ""]);
    after("Redo this turn", ["one\ntwo\nthree\n", "", "new\n"]);
    after("Undo old.log", ["one\ntwo\nthree\n", "old\n", "new\n"]);

    fs::write(workspace.join("new.txt"), "mine\n").unwrap();
    app.script(
        "document.querySelector('[aria-label=\"Undo everything from here\"]').click()",
        &[],
    );
    eventually("everything to be undone", || {
        (files() == ["one\ntwo\n", "old\n", "mine\n"]).then_some(())
    });
    app.wait_for_text("You undid the changes to notes.md");
    show(&desktop, "undone");
}

#[test]
fn undo_lets_the_user_keep_what_may_be_their_own() {
    let desktop = Desktop::start();
    let workspace = desktop.workspace();
    fs::write(workspace.join("Essay.md"), "draft\n").unwrap();
    let command =
        "echo 1 > Report.csv; touch ready; until [ -e Essay.done ]; do sleep 0.1; done; rm ready";
    let arguments = json!({ "command": command, "full_rights": true });
    let model = ScriptedModel::start([call("shell", arguments), say("Made.")]);
    let app = App::open(&desktop, &model.options());
    app.send("Make the report");
    app.answer("full rights", "Allow once");
    eventually("the command", || read(&desktop, "ready"));
    fs::write(workspace.join("Essay.md"), "mine\n").unwrap();
    fs::write(workspace.join("Essay.done"), "").unwrap();
    app.wait_for_text("3 files changed");
    app.wait_for("[data-state=idle]");

    app.click("Undo this turn");
    app.wait_for_text("Did you change any of these yourself?");
    app.click("Cancel");
    assert!(read(&desktop, "Report.csv").is_some());
    app.click("Undo this turn");
    app.wait_for("dialog input");
    app.script(
        "document.querySelector('dialog [title$=\"Essay.md\"]').click()",
        &[],
    );
    app.wait_for_text("Keep 1 file, undo the rest");
    show(&desktop, "keep-files");
    app.audit("keep-files");
    app.click("Keep 1 file, undo the rest");
    app.wait_for_text("Restored 2 files.");
    assert_eq!(read(&desktop, "Report.csv"), None);
    assert_eq!(read(&desktop, "Essay.md").unwrap(), "mine\n");
}
