//! The assistant's own desk: switching it on, watching it, and taking it over.

use std::fs;

use deskhand_kit::{
    app::App,
    desktop::{Desktop, Options, eventually},
    model::{ScriptedModel, call, say},
};
use serde_json::json;

use crate::{read, show};

#[test]
fn the_user_watches_the_desk_takes_it_over_and_hands_it_back() {
    let desktop = Desktop::with(Options {
        size: (1400, 820),
        ..Options::default()
    });
    fs::write(desktop.workspace().join("note.txt"), "").unwrap();
    let model = ScriptedModel::start([
        call(
            "app_launch",
            json!({ "name": "mousepad", "args": ["note.txt"] }),
        ),
        call("type", json!({ "text": "By the assistant. " })),
        say("Your turn."),
        call("key", json!({ "keys": "ctrl+s" })),
        say("Saved."),
    ]);
    let app = App::open(&desktop, &model.options());
    app.click("Own desk");
    app.wait_for("aside[aria-label='Own desk'] img");
    app.send("Start a note");
    app.answer("on the assistant's own desk", "Allow for this chat");
    app.wait_for_text("Your turn.");
    app.wait_for_text("note.txt - Mousepad");
    assert!(format!("{:?}", model.last_request()).contains("a private display of your own"));
    assert_eq!(desktop.find_window("Mousepad"), None);
    show(&desktop, "desk");

    let chat = desktop.latest_chat();
    let input = json!({ "type": "text", "text": "by the page" });
    let unasked = app.dispatch(json!({ "command": "SendDeskInput", "chat": chat, "input": input }));
    assert_eq!(unasked["error"], "Take over the desk first.");

    app.click("Take over");
    app.answer("Take over this chat's desk", "Allow once");
    app.wait_for_text("You have the desk");
    app.send("Save it");
    app.wait_for("[data-state=acting], [data-state=thinking]");
    let (x, y) = app.centre_of("img[alt='The desk']");
    desktop.click(x, y);
    // WebDriver's click would overtake keys that have yet to reach the page.
    let noting = "addEventListener('keyup', (event) => (window.ups = (window.ups ?? 0) + (event.key.length == 1)), true)";
    app.script(noting, &[]);
    desktop.type_text("By the user!");
    eventually("the last key", || {
        (app.script("return window.ups >= 12", &[]) == true).then_some(())
    });
    show(&desktop, "desk-taken-over");
    assert_eq!(read(&desktop, "note.txt").unwrap(), "");
    app.click("Hand back");
    app.wait_for_text("Saved.");
    assert_eq!(
        read(&desktop, "note.txt").unwrap(),
        "By the assistant. By the user!"
    );
    assert!(
        model
            .last_request()
            .last_result()
            .contains("has handed it back")
    );

    app.click("Own desk");
    app.answer("note.txt - Mousepad", "Deny");
    app.wait_for("[role=switch][aria-checked=true]:enabled");
    app.click("Own desk");
    app.answer("back to your desktop", "Allow for this chat");
    app.wait_for("[role=switch][aria-checked=false]");
    eventually("the panel to go", || {
        (app.count("aside[aria-label='Own desk']") == 0).then_some(())
    });
}
