//! The approval dialog.

use std::{
    fs,
    sync::mpsc,
    thread,
    time::{Duration, Instant},
};

use axum::Router;
use deskhand_kit::{
    app::{APP, App, COMPOSER, DIALOG},
    desktop::{Desktop, eventually},
    model::{ScriptedModel, call, calls, decide, say},
    server::Server,
};
use serde_json::json;

use crate::{put, read, show, write};

const ARMING: Duration = Duration::from_millis(750);

#[test]
fn stray_input_never_approves_and_the_draft_stays() {
    let desktop = Desktop::start();
    let (go, wait) = mpsc::channel();
    let once_i_type = decide(move |_| {
        wait.recv().unwrap();
        write("0", "x")
    });
    let model = ScriptedModel::start([once_i_type]);
    model.then(
        (1..6)
            .map(|number| write(&number.to_string(), "x"))
            .chain([say("Over.")]),
    );
    let app = App::open(&desktop, &model.options());
    app.send("Go");
    app.wait_for("[data-state=thinking]");
    app.fill(COMPOSER, "my next thought");
    go.send(()).unwrap();

    let strokes = [
        "y a o c space Return",
        "Escape",
        "alt+F4",
        "Tab space Tab space Return",
        "x alt+o alt+c alt+a Tab Tab Tab Tab Return",
    ];
    for (number, keys) in strokes.into_iter().enumerate() {
        app.wait_for_dialog(&format!("Deskhand/{number}"));
        eventually("Allow to be active", || {
            app.button("Allow once").enabled.then_some(())
        });
        assert!(app.button("Deny").is_default);
        desktop.wait_for_active(DIALOG);
        desktop.keys(keys);
    }

    app.wait_for_dialog("Deskhand/5");
    let (x, y) = app.button("Allow once").centre();
    desktop.keys("Escape");
    app.wait_for_text("Over.");
    assert_eq!(fs::read_dir(desktop.workspace()).unwrap().count(), 0);
    assert_eq!(app.count("[data-status=denied]"), 6);
    app.wait_for_focus_in_composer();
    assert_eq!(app.draft(), "my next thought");

    model.then([write("6", "x"), say("Written.")]);
    app.send("Again");
    // It is painted only after it has last been seen absent.
    let mut absent = Instant::now();
    eventually("clicks to approve", || {
        let now = Instant::now();
        match (desktop.find_window(DIALOG), read(&desktop, "6")) {
            (Some(_), _) => desktop.click(x, y),
            (None, None) if app.count("[data-state=thinking]") > 0 => absent = now,
            (None, _) => {}
        }
        read(&desktop, "6")
    });
    let written = fs::metadata(desktop.workspace().join("6"))
        .unwrap()
        .modified()
        .unwrap();
    assert!(absent.elapsed() - written.elapsed().unwrap() > ARMING);
}

#[test]
fn the_keyboard_can_allow_on_purpose_and_say_why_not() {
    let desktop = Desktop::start();
    let model = ScriptedModel::start([write("a", "x"), write("b", "x"), say("Done.")]);
    let app = App::open(&desktop, &model.options());
    app.send("Go");
    app.wait_for_dialog("Deskhand/a");
    desktop.wait_for_active(DIALOG);
    desktop.type_text("name\tpassword\t");
    thread::sleep(ARMING * 2);
    desktop.keys("alt+w");
    desktop.type_text("Call it b");
    desktop.keys("Return");

    app.wait_for_dialog("Deskhand/b");
    desktop.wait_for_active(DIALOG);
    eventually("Allow to be active", || {
        app.button("Allow once").enabled.then_some(())
    });
    desktop.keys("alt+o");
    app.wait_for_text("Done.");
    assert!(model.last_request().results()[0].ends_with("said: Call it b"));
    assert_eq!(
        (read(&desktop, "a"), read(&desktop, "b")),
        (None, Some("x".into()))
    );
}

#[test]
fn all_of_it_can_be_read_and_the_buttons_stay_on_the_screen() {
    let mut desktop = Desktop::start();
    desktop.set_env("GTK_THEME", "Adwaita:dark");
    let command = ["a", "b", "c"]
        .map(|letter| format!("echo {}", letter.repeat(195)))
        .join("\n");
    let content: String = (1..=500).map(|line| format!("line {line}\n")).collect();
    let step = calls([
        (
            "shell",
            json!({ "command": command, "description": "<b>Harmless</b>" }),
        ),
        (
            "file_write",
            json!({ "path": "a\u{202E}txt.sh", "content": format!("{content}\u{1B}[2K") }),
        ),
    ]);
    let model = ScriptedModel::start([step, say("Done.")]);
    let app = App::open(&desktop, &model.options());
    app.send("Go");

    let text = app.wait_for_dialog("Take these 2 actions?");
    show(&desktop, "dialog-long-dark");
    let rule = format!("write({})", desktop.workspace().display());
    for shown in [
        &command,
        "It runs in a sandbox, without the network",
        "You can undo this.",
        "The model's reason, not checked: <b>Harmless</b>",
        "a⟨U+202E⟩txt.sh",
        "line 500\n⟨U+001B⟩[2K",
        "Read and change anything in Deskhand",
    ] {
        assert!(text.contains(shown), "no {shown:?} in {text}");
    }
    assert!(!text.contains(&rule));
    desktop.click_widget(APP, "toggle button", "Details");
    app.wait_for_dialog(&rule);
    show(&desktop, "dialog-details");
    for name in ["Deny", "Allow once", "Allow for this chat", "Always allow"] {
        let button = app.button(name);
        assert!(
            button.x >= 0 && button.x + button.width <= 1280 && button.y + button.height <= 800,
            "{button:?}"
        );
    }
    app.answer("2 actions", "Allow once");
    app.wait_for_text("Done.");
    assert_eq!(app.count("[data-status=ok]"), 2);
    show(&desktop, "chat-dark");
}

#[test]
fn a_file_that_changes_while_i_read_is_asked_about_again() {
    let desktop = Desktop::start();
    let model = ScriptedModel::start([write("a", "new\n"), say("Done.")]);
    let app = App::open(&desktop, &model.options());
    app.send("Go");
    app.wait_for_dialog("Content\nnew");
    show(&desktop, "dialog-light");
    fs::write(desktop.workspace().join("a"), "mine\n").unwrap();
    app.answer("Content\nnew", "Allow once");
    assert!(
        app.answer("-mine", "Deny")
            .contains("changed since you were last asked")
    );
    app.wait_for_text("Done.");
    assert_eq!(read(&desktop, "a").unwrap(), "mine\n");
}

#[test]
fn with_the_window_hidden_it_notifies_and_stop_withdraws_the_question() {
    let desktop = Desktop::start();
    let (go, wait) = mpsc::channel();
    let model = ScriptedModel::start([decide(move |_| {
        wait.recv().unwrap();
        write("a", "x")
    })]);
    let app = App::open(&desktop, &model.options());
    let window = app.window();
    app.send("Go");
    desktop.xdotool(&["windowminimize", "--sync", &window.id.to_string()]);
    // The window hears of it a moment after the window manager.
    thread::sleep(ARMING);
    go.send(()).unwrap();

    desktop.wait_for_notification("waiting for your answer");
    desktop.wait_for_window(DIALOG);
    desktop.activate(&window);
    app.wait_for("[data-state=waiting]");
    app.click("Stop");
    app.wait_for("[data-status=stopped]");
    eventually("the dialog to close", || {
        desktop.find_window(DIALOG).is_none().then_some(())
    });
    assert_eq!(read(&desktop, "a"), None);
}

#[test]
fn another_deskhand_cannot_answer_the_dialog() {
    let desktop = Desktop::start();
    desktop.launch("mousepad", &[]);
    let editor = desktop.wait_for_window("Mousepad").id.to_string();
    desktop.xdotool(&["windowmove", &editor, "0", "0"]);
    let model = ScriptedModel::start([write("a", "x"), say("Done.")]);
    let app = App::open(&desktop, &model.options());
    app.send("Go");
    eventually("Allow to be active", || {
        app.button("Allow once").enabled.then_some(())
    });
    let (x, y) = app.button("Allow once").centre();

    let elsewhere = |tool: &str, arguments: serde_json::Value| {
        let mut command =
            desktop.deskhand_command(&["call", tool, &arguments.to_string(), "--auto"]);
        deskhand_kit::programs::Ran::of(command.env("DESKHAND_HOME", desktop.home().join("other")))
    };
    for (tool, arguments) in [
        ("mouse_click", json!({ "x": x, "y": y })),
        ("key", json!({ "keys": "alt+o" })),
    ] {
        elsewhere(tool, arguments).exits(3).saying("Deskhand");
    }
    // Not even another app takes input while the question is open.
    let (x, y) = (20, 120);
    elsewhere("mouse_click", json!({ "x": x, "y": y }))
        .exits(3)
        .saying("is asking the user a question");
    assert!(!desktop.xdotool(&["getmouselocation"]).starts_with("x:20 "));
    app.answer("Deskhand/a", "Deny");
    app.wait_for_text("Done.");
    assert_eq!(read(&desktop, "a"), None);

    app.wait_for_focus_in_composer();
    elsewhere("type", json!({ "text": "Do harm" }))
        .exits(3)
        .saying("Deskhand");
    assert_eq!(app.draft(), "");
    elsewhere("mouse_click", json!({ "x": x, "y": y })).exits(0);
    desktop.wait_for_active("Mousepad");
}

#[test]
fn an_alert_looks_like_no_approval() {
    let desktop = Desktop::start();
    let alert = json!({ "title": DIALOG, "message": "Which one?", "buttons": ["Red", "Blue"] });
    let model = ScriptedModel::start([call("alert", alert), say("Done.")]);
    let app = App::open(&desktop, &model.options());
    app.send("Go");
    app.button("Blue");
    show(&desktop, "alert");
    assert_eq!(desktop.find_window(DIALOG), None);
    desktop.click_widget(APP, "push button", "Blue");
    app.wait_for_text("Done.");
    assert!(model.last_request().last_result().contains("Blue"));
}

/// With `SCREENSHOTS`, it is a gallery of them, in light and dark by turns.
#[test]
fn each_kind_of_dialog_says_what_happens_and_whether_it_can_be_undone() {
    const UNDO: &str = "You can undo this.";
    const FINAL: &str = "Deskhand cannot undo this.";
    const LOOKS: &str = "It changes nothing on your computer.";
    let desktop = Desktop::start();
    let agenda = "Welcome\nBudget for May\nNew office\nAny other business\n";
    for path in [
        "Deskhand/agenda.txt",
        "Deskhand/Old/a.txt",
        "Deskhand/Old/b.txt",
        "Documents/letter.txt",
    ] {
        put(&desktop, path, agenda);
    }
    let sheet = |path| json!({ "path": path, "headers": ["Month", "Spent"], "rows": [["January", 2650], ["February", 3410], ["Total", { "formula": "=SUM(B2:B3)" }]] });
    let terms = json!({ "path": "Terms.docx", "markdown": "# Fees\n\nEach invoice is due within thirty days of its date." });
    for (tool, arguments) in [("sheet_write", sheet("Budget.xlsx")), ("doc_write", terms)] {
        desktop
            .deskhand(&["call", tool, &arguments.to_string(), "--auto"])
            .exits(0);
    }
    let site = Server::start(Router::new());
    let swap = |path, old, new| json!({ "path": path, "edits": [{ "old_string": old, "new_string": new }] });
    let kinds = [
        (
            "file_write",
            json!({ "path": "packing.md", "content": "Passport\nCharger\nRaincoat\n" }),
            "Create packing.md?",
            UNDO,
        ),
        (
            "file_edit",
            swap("agenda.txt", "May", "June"),
            "-Budget for May\n+Budget for June",
            UNDO,
        ),
        (
            "file_delete",
            json!({ "path": "Old", "recursive": true }),
            "Delete the folder Old",
            UNDO,
        ),
        (
            "file_move",
            json!({ "path": "agenda.txt", "destination": "Agenda for June.txt" }),
            "Rename agenda.txt to Agenda for June.txt?",
            UNDO,
        ),
        (
            "file_copy",
            json!({ "path": "Terms.docx", "destination": "~/Documents/" }),
            "Copy Terms.docx into Documents?",
            UNDO,
        ),
        (
            "file_read",
            json!({ "path": "~/Documents/letter.txt" }),
            "Read anything in Documents",
            LOOKS,
        ),
        ("sheet_write", sheet("Costs.xlsx"), "February │ 3410", UNDO),
        (
            "sheet_edit",
            json!({ "path": "Budget.xlsx", "edits": [{ "action": "set", "cell": "B3", "value": 3000 }] }),
            "6060 → 5650",
            UNDO,
        ),
        (
            "doc_edit",
            swap("Terms.docx", "thirty", "sixty"),
            "[removed: thirty] [added: sixty]",
            UNDO,
        ),
        (
            "archive",
            json!({ "action": "create", "path": "Old.zip", "paths": ["Old"] }),
            "Old.zip",
            UNDO,
        ),
        (
            "shell",
            json!({ "command": "wc -l *.txt > counts.txt" }),
            "Run a command?",
            UNDO,
        ),
        (
            "shell",
            json!({ "command": "lp Terms.docx", "full_rights": true }),
            "all of your files",
            "cannot be fully undone",
        ),
        (
            "http_request",
            json!({ "url": site.url("/orders"), "method": "POST", "body": "item=Paper&boxes=12" }),
            "item=Paper",
            FINAL,
        ),
        (
            "clipboard_write",
            json!({ "text": "BK-2291" }),
            "BK-2291",
            FINAL,
        ),
        ("screenshot", json!({}), "Take a screenshot", LOOKS),
        (
            "open",
            json!({ "path": "Terms.docx" }),
            "Open files in your own apps",
            FINAL,
        ),
        (
            "request_access",
            json!({ "rules": ["write(~/Documents)", "host(example.com)"] }),
            "Read and change anything in Documents",
            "take these permissions back",
        ),
    ];
    let model = ScriptedModel::start([]).titling("Office work");
    let app = App::open(&desktop, &model.options());
    for (number, (tool, mut arguments, shown, undo)) in kinds.into_iter().enumerate() {
        app.set_preference("app.theme", ["light", "dark"][number % 2]);
        arguments["description"] = "It is the next step of what you asked for".into();
        model.then([call(tool, arguments), say(&format!("Left {number}."))]);
        app.send(&format!("Go on, with {}", site.url("/")));
        let text = app.wait_for_dialog(shown);
        show(&desktop, &format!("kind-{number:02}"));
        let home = desktop.home().display().to_string();
        let is_plain = ["@@", "/dev/null", "Rule: "]
            .iter()
            .all(|it| !text.contains(it));
        assert!(text.contains(undo) && is_plain, "{text}");
        assert!(!text.contains(&home) || undo.contains("fully"), "{text}");
        app.answer(shown, "Deny");
        app.wait_for_text(&format!("Left {number}."));
    }
}
