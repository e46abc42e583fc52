//! Files and pictures in a message: dropped, captured, pasted, picked and named after `@`.

use std::{fs, path::Path};

use deskhand_kit::{
    app::{App, COMPOSER, DIALOG},
    desktop::{Desktop, eventually},
    model::{ScriptedModel, Seen, call, say},
};
use serde_json::{Value, json};

use crate::{chats::pick, show};

const CHIPS: &str = "[aria-label=Attachments] .chip";

fn wait_for_chips(app: &App, count: usize) {
    eventually(&format!("{count} attachments"), || {
        (app.count(CHIPS) == count && app.count(".reading") == 0).then_some(())
    });
}

fn drop_on_the_window(desktop: &Desktop, app: &App, file: &Path) {
    desktop.launch(
        "/usr/bin/python3",
        &["-c", include_str!("drag.py"), file.to_str().unwrap()],
    );
    desktop.wait_for_active("Drag from here");
    desktop.xdotool(&["mousemove", "40", "40", "mousedown", "1"]);
    let mut x = 50;
    eventually("the window to offer to take it", || {
        x = 50 + x % 600 + 60;
        desktop.xdotool(&["mousemove", &x.to_string(), "300"]);
        app.text().contains("Drop to attach").then_some(())
    });
    show(desktop, "dropping");
    desktop.xdotool(&["mouseup", "1"]);
}

/// The pictures in the user's messages, as `data:` URLs.
fn pictures(request: &Seen) -> Vec<String> {
    let messages = request.body["messages"].as_array().unwrap().iter();
    let parts = messages
        .filter(|it| it["role"] == "user")
        .filter_map(|it| it["content"].as_array());
    let urls = parts
        .flatten()
        .filter_map(|part| part["image_url"]["url"].as_str());
    urls.map(str::to_owned).collect()
}

/// Its size, and the colour in its middle.
fn looked_at(app: &App, url: &str) -> Value {
    let load = "window.picture = Object.assign(new Image(), { src: arguments[0] })";
    app.script(load, &[url.into()]);
    let look = "if (!picture.complete) return null;
        const canvas = document.createElement('canvas').getContext('2d');
        canvas.drawImage(picture, -picture.width >> 1, -picture.height >> 1);
        return [picture.width, picture.height, ...canvas.getImageData(0, 0, 1, 1).data.slice(0, 3)]";
    eventually("the picture", || {
        Some(app.script(look, &[])).filter(Value::is_array)
    })
}

#[test]
fn task_ask_about_a_dropped_pdf_and_a_screenshot() {
    let desktop = Desktop::start();
    let pdf = desktop.home().join("Rechnung März.pdf");
    let writing = json!({ "path": pdf, "markdown": "# Invoice 4711\n\nTotal due: 312.40 EUR" });
    desktop
        .deskhand(&["call", "doc_write", &writing.to_string(), "--auto"])
        .exits(0);
    desktop.run("xsetroot", &["-solid", "#2060a0"]);
    let model = ScriptedModel::start([
        call("doc_read", json!({ "path": pdf, "pages": "1" })),
        say("Both say **312.40 EUR**."),
    ])
    .titling("Checking invoice 4711");
    let app = App::open(&desktop, &model.options());
    app.wait_for_focus_in_composer();

    drop_on_the_window(&desktop, &app, &pdf);
    wait_for_chips(&app, 1);
    desktop.activate(&app.window());
    app.click("Attach");
    app.click("Capture the screen");
    desktop.wait_for_active("Capture the screen");
    desktop.xdotool(&[
        "mousemove",
        "500",
        "300",
        "mousedown",
        "1",
        "mousemove",
        "800",
        "500",
    ]);
    show(&desktop, "capturing");
    desktop.xdotool(&["mouseup", "1"]);
    wait_for_chips(&app, 2);
    app.wait_for_focus_in_composer();
    app.wait_for_text("Goes to Compatible server at 127.0.0.1");
    desktop.type_text("Do these agree?");
    show(&desktop, "attached");
    desktop.keys("Return");

    // No dialog was answered, so none was needed, not even to read on outside the workspace.
    app.wait_for_text("Both say 312.40 EUR.");
    assert!(desktop.find_window(DIALOG).is_none());
    let first = &model.requests()[0];
    let asked = first.user_texts().concat();
    assert!(
        asked.starts_with("Do these agree?") && asked.contains("Total due: 312.40 EUR"),
        "{asked}"
    );
    assert!(model.last_request().last_result().contains("Invoice 4711"));
    let [screenshot] = &pictures(first)[..] else {
        panic!("not one picture");
    };
    // What lay behind the window.
    assert_eq!(
        looked_at(&app, screenshot),
        json!([300, 200, 0x20, 0x60, 0xA0])
    );
    app.wait_for_text("Checking invoice 4711");
    assert_eq!(app.count(CHIPS), 0);
    show(&desktop, "answered-attachments");
    app.click_on(".chip");
    app.wait_for("dialog [aria-label=Close]:focus");
    app.audit("attachment-opened");
    app.click("Close");
    app.wait_for(".chip:focus");

    model.then([say("Again, yes.")]);
    app.click("Answer again");
    app.wait_for_text("Again, yes.");
    assert_eq!(
        model.last_request().body["messages"][1],
        first.body["messages"][1]
    );
}

#[test]
fn files_and_pictures_are_pasted_picked_and_named_and_the_page_takes_none_by_itself() {
    let desktop = Desktop::start();
    let (home, workspace) = (desktop.home(), desktop.workspace());
    fs::create_dir(workspace.join("notes")).unwrap();
    for name in [
        "notes/plan.md",
        "notes/plan-secret.md",
        "../copied.txt",
        "../picked.txt",
    ] {
        fs::write(workspace.join(name), format!("Inside {name}")).unwrap();
    }
    fs::write(home.join("song.bin"), [0, 1, 2, 0, 255, 0, 0, 7]).unwrap();
    let picture = home.join("red.png");
    desktop.run(
        "convert",
        &["-size", "64x48", "xc:red", picture.to_str().unwrap()],
    );
    let uris = ["copied.txt", "song.bin", ".local/share/deskhand/journal.db"];
    let uris = uris.map(|name| format!("file://{}/{name}\r\n", home.display()));
    fs::write(home.join("uris"), uris.concat()).unwrap();
    let hold = |kind: &str, file: &Path| {
        desktop.launch(
            "xclip",
            &[
                "-selection",
                "clipboard",
                "-t",
                kind,
                file.to_str().unwrap(),
            ],
        );
        eventually("the clipboard", || {
            let mut ask = desktop.command("xclip");
            let kinds = ask
                .args(["-selection", "clipboard", "-o", "-t", "TARGETS"])
                .output()
                .ok()?;
            String::from_utf8_lossy(&kinds.stdout)
                .contains(kind)
                .then_some(())
        });
    };
    let model = ScriptedModel::start([say("Seen.")]);
    let mut options = model.options().to_vec();
    options.extend(["--deny".into(), "read(notes/plan-secret.md)".into()]);
    let app = App::open(&desktop, &options);
    app.wait_for_focus_in_composer();

    hold("image/png", &picture);
    let chat = app.dispatch(json!({ "command": "NewChat" }))["value"]["id"].clone();
    let attach = |source: Value| {
        app.dispatch(json!({ "command": "Attach", "chat": chat, "source": source }))
    };
    let named = |path: &str| attach(json!({ "from": "workspace", "path": path }));
    assert!(
        attach(json!({ "from": "clipboard" }))["error"]
            .to_string()
            .contains("Ctrl+V")
    );
    assert_eq!(
        attach(json!({ "from": "drop" }))["value"]["staged"],
        json!([])
    );
    assert!(
        named("../copied.txt")["error"]
            .to_string()
            .contains("out of the workspace")
    );
    assert_eq!(named("notes/plan-secret.md")["value"]["staged"], json!([]));

    desktop.keys("ctrl+v");
    wait_for_chips(&app, 1);
    hold("text/uri-list", &home.join("uris"));
    desktop.keys("ctrl+v");
    wait_for_chips(&app, 3);
    app.wait_for_text("journal.db: Denied");
    app.wait_for_text("Name only");
    desktop.set_clipboard("Read ");
    desktop.keys("ctrl+v");
    eventually("the text", || (app.draft() == "Read ").then_some(()));
    desktop.type_text("@plan");
    app.wait_for("[role=option]");
    assert!(!app.text().contains("plan-secret"));
    show(&desktop, "mention");
    desktop.keys("Return");
    wait_for_chips(&app, 4);
    assert_eq!(app.draft(), "Read @notes/plan.md ");
    app.click("Attach");
    app.click("Attach files");
    pick(&desktop, "Attach files", &home.join("picked.txt"));
    wait_for_chips(&app, 5);
    app.click("Remove song.bin");
    wait_for_chips(&app, 4);
    app.quit();

    let app = App::open(&desktop, &options);
    wait_for_chips(&app, 4);
    app.fill(COMPOSER, "All of these\u{E007}");
    app.wait_for_text("Seen.");
    let asked = model.last_request().user_texts().concat();
    for name in ["notes/plan.md", "../copied.txt", "../picked.txt"] {
        assert!(asked.contains(&format!("Inside {name}")), "{asked}");
    }
    assert!(!asked.contains("song.bin"));
    assert_eq!(
        looked_at(&app, &pictures(&model.last_request())[0]),
        json!([64, 48, 255, 0, 0])
    );
}
