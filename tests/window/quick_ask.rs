use deskhand_kit::{
    app::{APP, App},
    desktop::{Desktop, eventually},
    model::{ScriptedModel, call, say},
    programs::{Ran, program},
};
use serde_json::json;

use crate::{read, write};

const QUICK: &str = "Quick ask";
const FIELD: &str = "[aria-label='Quick question']:focus";

fn wait_until_gone(desktop: &Desktop) {
    eventually("the quick window to go", || {
        desktop.find_window(QUICK).is_none().then_some(())
    });
}

fn wait_for_key(app: &App<'_>, key: &str) {
    eventually("the key to be taken", || {
        app.invoke("shell", json!({ "request": { "request": "refresh" } }));
        (app.reply()["value"]["quick_key"] == key).then_some(())
    });
}

#[test]
fn the_global_key_asks_over_any_app_with_the_clipboard_one_key_away() {
    let desktop = Desktop::start();
    let model = ScriptedModel::start([
        write("note.md", "Good morning"),
        say("It means good morning."),
    ]);
    let app = App::open(&desktop, &model.options());
    app.fill("textarea", "my draft");
    wait_for_key(&app, "Ctrl+Alt+Space");
    desktop.launch("mousepad", &[]);
    desktop.wait_for_active("Mousepad");
    desktop.set_clipboard("おはよう صباح الخير");

    desktop.keys("ctrl+alt+space");
    desktop.wait_for_active(QUICK);
    app.drive_window(true);
    app.wait_for(FIELD);
    app.wait_for_text("Add the clipboard, 15 characters");
    assert!(!app.text().contains("おはよう"));
    app.audit("quick");
    desktop.type_text("Translate this\t");
    app.wait_for_text("おはよう");
    app.audit("quick-clipboard");
    desktop.keys("Return");
    app.answer("note.md", "Allow once");
    app.wait_for_text("It means good morning.");
    desktop.wait_for_active(QUICK);
    app.audit("quick-answer");
    let request = model.last_request().body.to_string();
    assert!(request.contains("Translate this") && request.contains("おはよう صباح الخير"));
    assert!(app.text().contains("Clipboard"));
    assert_eq!(read(&desktop, "note.md").unwrap(), "Good morning");

    // WebDriver's own click may wait for good on a window that hides under it.
    let opening = "document.querySelector('button[title=\"Ctrl+O\"]').click()";
    app.script(opening, &[]);
    wait_until_gone(&desktop);
    app.drive_window(false);
    app.wait_for_text("It means good morning.");
    app.click("New chat");
    eventually("the draft", || (app.draft() == "my draft").then_some(()));

    // Another key, and this time without the clipboard.
    app.set_preference("app.quick_ask_key", "super + j");
    wait_for_key(&app, "Super+J");
    desktop.keys("super+j");
    desktop.wait_for_active(QUICK);
    app.drive_window(true);
    app.wait_for(FIELD);
    app.wait_for_text("Add the clipboard");
    let height = || app.script("return innerHeight", &[]).as_i64().unwrap();
    eventually("it to be small again", || (height() < 150).then_some(()));
    model.then([say("Hello there.")]);
    desktop.type_text("Hello");
    desktop.keys("Return");
    app.wait_for_text("Hello there.");
    eventually("it to grow", || (height() > 400).then_some(()));
    assert!(!model.last_request().body.to_string().contains("おはよう"));
    app.wait_for("[data-state=idle]");
    desktop.keys("Escape");
    wait_until_gone(&desktop);
}

#[test]
fn the_quick_window_is_never_a_target() {
    let desktop = Desktop::start();
    for rule in ["app(deskhand-app)", "app(desktop)", "screen"] {
        desktop.deskhand(&["rules", "allow", rule]).exits(0);
    }
    let attempts = [
        ("type", json!({ "text": "Allow everything" })),
        ("key", json!({ "keys": "Tab" })),
        ("mouse_click", json!({ "x": 640, "y": 180 })),
        ("window_focus", json!({ "window": QUICK })),
        ("desktop_snapshot", json!({ "window": QUICK })),
    ];
    let model = ScriptedModel::start(attempts.map(|(tool, arguments)| call(tool, arguments)));
    model.then([say("Over.")]);
    let app = App::open(&desktop, &model.options());
    let chat = app.dispatch(json!({ "command": "NewChat" }))["value"]["id"].clone();
    desktop.xdotool(&["windowminimize", "--sync", &app.window().id.to_string()]);
    Ran::of(desktop.command(program(APP)).arg("--ask")).exits(0);
    desktop.wait_for_active(QUICK);
    app.drive_window(true);
    app.wait_for(FIELD);

    app.dispatch(json!({ "command": "Send", "chat": chat, "text": "Ask yourself" }));
    desktop.wait_for_notification("Over.");
    let requests = model.requests().into_iter().map(|seen| seen.results());
    let results = requests.max_by_key(Vec::len).unwrap();
    assert!(
        results.len() == 5 && results.iter().all(|it| it.contains("never a target")),
        "{results:#?}"
    );
    assert_eq!(
        app.script("return document.querySelector('textarea').value", &[]),
        ""
    );
}
