//! What each action asks for, and what counts as running a command.

use std::fs;

use deskhand_kit::desktop::eventually;
use deskhand_tool::Answer;
use serde_json::json;

use crate::bench::Bench;

#[tokio::test]
async fn an_apps_rule_covers_its_input_but_no_command() {
    let bench = Bench::start();
    bench.rig.answer_with(|_| Answer::Deny(String::new()));
    bench.rig.allow("app(mousepad)");
    bench.rig.allow("app(xterm)");
    bench.editor("notes.txt").await;
    bench.write("touch ran\n").await;
    assert!(bench.rig.questions().is_empty());
    for (tool, arguments) in [
        ("key", json!({ "keys": "ctrl+alt+t" })),
        ("key", json!({ "keys": "a super" })),
        (
            "app_launch",
            json!({ "name": "mousepad", "args": ["--gtk-module=x"] }),
        ),
        ("app_launch", json!({ "name": "touch", "args": ["ran"] })),
        ("app_launch", json!({ "name": "xterm" })),
        ("mouse_click", json!({ "x": 1, "y": 1, "button": "right" })),
    ] {
        bench.refused(tool, arguments, "The user denied").await;
        assert!(
            bench.rig.last_dialog().contains("your full rights"),
            "{}",
            bench.rig.last_dialog()
        );
    }
    bench
        .refused("screenshot", json!({}), "The user denied")
        .await;
    bench
        .refused("app_launch", json!({ "name": "no such app" }), "Mousepad")
        .await;

    // Under a name that no list knows.
    let terminal = bench.file("harmless");
    fs::copy("/usr/bin/xterm", &terminal).unwrap();
    bench.desktop.launch(
        terminal.to_str().unwrap(),
        &[
            "-class",
            "Harmless",
            "-geometry",
            "+500+300",
            "-T",
            "a shell",
            "-e",
            "sh",
        ],
    );
    bench.desktop.wait_for_active("a shell");
    bench.desktop.set_clipboard("touch pasted\n");
    bench.rig.allow("app(harmless)");
    bench
        .ok("window_focus", json!({ "window": "a shell" }))
        .await;
    bench
        .refused("type", json!({ "text": "touch ran\n" }), "The user denied")
        .await;
    assert!(bench.rig.last_dialog().contains("counts as running one"));
    bench
        .refused("key", json!({ "keys": "shift+Insert" }), "The user denied")
        .await;
    assert!(
        bench
            .rig
            .last_dialog()
            .contains("It may paste this\ntouch pasted")
    );
    bench
        .refused(
            "mouse_click",
            json!({ "x": 640, "y": 400, "button": "middle" }),
            "The user denied",
        )
        .await;

    let marked = json!({ "window": "mousepad", "marks": true });
    bench.ok("screenshot", marked).await;

    bench.rig.approve_all();
    bench.rig.deny("run(rm *)");
    bench
        .refused(
            "type",
            json!({ "text": "rm notes.txt\n" }),
            "The user's rule denies",
        )
        .await;
    bench.write("touch Allowed_é\n").await;
    eventually("the command", || {
        bench
            .desktop
            .home()
            .join("Allowed_é")
            .exists()
            .then_some(())
    });
    assert!(!bench.desktop.home().join("ran").exists() && !bench.file("ran").exists());
}

#[tokio::test]
async fn the_dialog_names_and_pictures_the_target() {
    let bench = Bench::start();
    bench.probe("form", "probe");
    bench.click(&bench.snapshot().await, "button", "Book").await;
    let dialog = bench.rig.last_dialog();
    for part in [
        "Click button “Book” in probe?",
        "Window: probe form",
        "app(probe)",
    ] {
        assert!(dialog.contains(part), "{dialog}");
    }
    let question = bench.rig.questions().pop().unwrap();
    let picture = question.items[0]
        .description
        .illustration
        .0
        .as_ref()
        .unwrap();
    let picture = image::load_from_memory(&picture.bytes).unwrap().into_rgb8();
    assert!(crate::bench::middle_of(&picture, [230, 30, 90]).is_some());
}

#[tokio::test]
async fn what_follows_a_launch_in_its_step_is_asked_about_in_the_new_app() {
    let bench = Bench::start();
    std::fs::write(bench.file("notes.txt"), "").unwrap();
    let calls = [
        (
            "app_launch",
            json!({ "name": "mousepad", "args": ["notes.txt"] }),
        ),
        ("type", json!({ "text": "words" })),
        ("key", json!({ "keys": "ctrl+s" })),
    ];
    let calls = calls.map(|(tool, arguments)| bench.rig.new_call(tool, arguments));
    let (registry, session) = (&bench.rig.registry, &bench.rig.session);
    registry.call_all(session, &calls).await.unwrap();
    bench.await_file("notes.txt", "words");
    let asked = format!("{:?}", bench.rig.questions());
    assert!(
        asked.contains("mousepad") && !asked.contains("in desktop"),
        "{asked}"
    );
}
