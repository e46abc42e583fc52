//! One routine against an app that has changed since it was recorded.

use std::{fs, process::Child};

use deskhand_kit::{
    desktop::{Desktop, eventually},
    player::Player,
};
use serde_json::json;

use super::{grant, impatient, record, run, text, write};

/// Ends when it is dropped.
struct Ledger<'a>(&'a Desktop, Child);

impl<'a> Ledger<'a> {
    fn open(desktop: &'a Desktop, change: &str) -> Self {
        let script = concat!(env!("CARGO_MANIFEST_DIR"), "/cli/routines/ledger.py");
        fs::write(desktop.home().join("booked"), "").unwrap();
        let mut command = desktop.command("/usr/bin/python3");
        let ledger = Self(
            desktop,
            command
                .arg(script)
                .arg(desktop.home().join("booked"))
                .arg(change)
                .spawn()
                .unwrap(),
        );
        desktop.wait_for_window(if change == "warning" {
            "Confirm"
        } else {
            "accounts"
        });
        desktop.wait_for_widget("ledger", "check box", "Paid");
        ledger
    }

    fn booked(&self) -> String {
        fs::read_to_string(self.0.home().join("booked")).unwrap()
    }
}

impl Drop for Ledger<'_> {
    fn drop(&mut self) {
        self.1.kill().unwrap();
        self.1.wait().unwrap();
        eventually("its windows to close", || {
            self.0.find_window("accounts").is_none().then_some(())
        });
    }
}

fn recorded() -> Desktop {
    let desktop = Desktop::start();
    let ledger = Ledger::open(&desktop, "usual");
    desktop.wait_for_active("accounts");
    let player = Player::default()
        .on("type", ("textbox \"Name\"", 0), json!({ "text": "Tea" }))
        .on("type", ("textbox \"Amount\"", 0), json!({ "text": "12" }))
        .on("mouse_click", ("\"Paid\"", 0), json!({}))
        .on("mouse_click", ("button \"Book\"", 0), json!({}))
        .call("wait", json!({ "text": "this entry" }))
        .on("mouse_click", ("button \"Yes\"", 0), json!({}))
        .call("wait", json!({ "text": "Booked" }));
    record(
        &desktop,
        "Book 12 for Tea",
        player,
        &["name=Tea", "amount=12"],
    );
    assert_eq!(ledger.booked(), "Tea 12 True\n");
    drop(ledger);
    // The chat's waits would stand in for the checks that are tested here.
    let file = text(&desktop);
    let steps: Vec<&str> = file
        .split("\n\n")
        .filter(|part| !part.contains("tool = \"wait\""))
        .collect();
    write(&desktop, &steps.join("\n\n"));
    grant(&desktop);
    desktop
}

#[test]
fn harmless_changes_all_replay() {
    let desktop = recorded();
    for change in [
        "reversed", "sideways", "extra", "capitals", "ticked", "swapped",
    ] {
        let ledger = Ledger::open(&desktop, change);
        run(&desktop, &["name=Rent", "amount=900"]).exits(0);
        assert_eq!(
            eventually("the entry", || Some(ledger.booked())
                .filter(|it| !it.is_empty())),
            "Rent 900 True\n",
            "{change}"
        );
    }
}

#[test]
fn changes_of_meaning_all_stop_before_the_wrong_action() {
    let desktop = recorded();
    impatient(&desktop);
    for (change, reason) in [
        ("document", "shows “Company accounts”"),
        ("warning", "A dialog is in the way"),
        ("relabelled", "There is no textbox “Amount”"),
        ("renamed", "There is no button “Book”"),
        ("twice", "not clear which"),
        ("question", "beside “Book this entry?”"),
    ] {
        let ledger = Ledger::open(&desktop, change);
        run(&desktop, &[])
            .exits(1)
            .saying(reason)
            .saying("Screenshot: ");
        assert_eq!(ledger.booked(), "", "{change}");
    }
}

#[test]
fn it_gets_through_a_file_chooser_which_is_a_dialog_inside_another() {
    let desktop = Desktop::start();
    let file = |name: &str| desktop.workspace().join(name);
    let player = Player::default()
        .call("app_launch", json!({ "name": "mousepad" }))
        .call("type", json!({ "text": "Tea" }))
        .call("key", json!({ "keys": "ctrl+s" }))
        .call("wait", json!({ "text": "Save As" }))
        .call("key", json!({ "keys": "ctrl+a" }))
        .call("type", json!({ "text": file("first.txt") }))
        .call("key", json!({ "keys": "Return" }));
    record(&desktop, "Save Tea as first", player, &["name=first"]);
    let written = |name| {
        fs::read_to_string(file(name))
            .ok()
            .filter(|it| !it.is_empty())
    };
    let saved = |name| eventually(name, || written(name));
    assert_eq!(saved("first.txt"), "Tea");
    desktop.wait_for_active("first.txt");
    desktop.xdotool(&["key", "ctrl+q"]);
    eventually("the editor to close", || {
        desktop.find_window("Mousepad").is_none().then_some(())
    });

    grant(&desktop);
    run(&desktop, &["name=second"]).exits(0);
    assert_eq!(saved("second.txt"), "Tea");
}

#[test]
fn a_menu_and_a_selection_replay_by_their_words() {
    let desktop = Desktop::start();
    let file = desktop.workspace().join("note.txt");
    let saved = |text: &str| {
        eventually(text, || {
            fs::read_to_string(&file).ok().filter(|it| it == text)
        });
        desktop.xdotool(&["key", "ctrl+q"]);
        eventually("the editor to close", || {
            desktop.find_window("Mousepad").is_none().then_some(())
        });
    };
    fs::write(&file, "a draft").unwrap();
    let player = Player::default()
        .call(
            "app_launch",
            json!({ "name": "mousepad", "args": ["note.txt"] }),
        )
        .call("select_text", json!({ "text": "draft" }))
        .call(
            "menu",
            json!({ "path": ["Edit", "Convert", "To Uppercase"], "window": "mousepad" }),
        )
        .call("menu", json!({ "path": ["File", "Save"] }));
    record(&desktop, "Stress the word draft", player, &[]);
    saved("a DRAFT");
    let steps = text(&desktop);
    assert!(!steps.contains("model ="), "{steps}");

    grant(&desktop);
    fs::write(&file, "this longer draft, too").unwrap();
    run(&desktop, &[]).exits(0);
    saved("this longer DRAFT, too");
    fs::write(&file, "final").unwrap();
    run(&desktop, &[]).exits(1);
    assert_eq!(fs::read_to_string(&file).unwrap(), "final");
}

#[test]
fn a_document_that_stays_unsaved_stops_the_run() {
    let desktop = Desktop::start();
    crate::put(&desktop, "Deskhand/log.txt", "");
    let file = desktop.workspace().join("log.txt");
    desktop.launch("mousepad", &[file.to_str().unwrap()]);
    desktop.wait_for_active("log.txt");
    let player = Player::default()
        .call("type", json!({ "text": "Checked" }))
        .call("key", json!({ "keys": "ctrl+s" }));
    record(&desktop, "Add Checked, and save", player, &[]);
    grant(&desktop);
    run(&desktop, &[]).exits(0);
    assert_eq!(fs::read_to_string(&file).unwrap(), "CheckedChecked");
    write(&desktop, &text(&desktop).replace("ctrl+s", "End"));
    impatient(&desktop);
    run(&desktop, &[]).exits(1).saying("should be saved now");
}
