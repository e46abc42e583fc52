//! The settings file and the window's pages over it.

use std::{fs, os::unix::fs::PermissionsExt};

use axum::{Json, Router};
use deskhand_kit::{
    app::App,
    desktop::{Desktop, Options, eventually},
    model::{ScriptedModel, call, say},
    server::Server,
};
use serde_json::json;

use crate::settings_file;

const SEARCH: &str = "[aria-label='Search the settings']";

fn field(key: &str) -> String {
    format!("[data-key='{key}'] input")
}

#[test]
fn a_setting_is_found_checked_confirmed_and_followed_at_once() {
    let desktop = Desktop::with(Options {
        keyring: true,
        ..Options::default()
    });
    let file = settings_file(&desktop);
    let saved = || fs::read_to_string(&file).unwrap();
    fs::write(&file, "# Mine\n").unwrap();
    fs::write(desktop.workspace().join("key.pem"), "private").unwrap();
    let hits = json!({ "results": [{ "title": "From my server", "url": "https://example.org/" }] });
    let searxng = Server::start(Router::new().fallback(Json(hits)));
    let model = ScriptedModel::start([
        call("web_search", json!({ "query": "lamps" })),
        call("file_read", json!({ "path": "key.pem" })),
        say("Over."),
    ]);
    let app = App::open(&desktop, &model.options());
    app.click("Settings");

    app.fill(SEARCH, "searx");
    let address = field("web.searxng_url");
    app.fill(&address, "localhost\u{E007}");
    app.wait_for_text("Start it with http://");
    app.audit("settings-search");
    app.fill(&address, &format!("{}\u{E007}", searxng.url("/")));
    app.answer(&searxng.url("/"), "Deny");
    app.wait_for_text("not confirmed");
    assert!(!saved().contains("searxng"));
    app.fill(&address, &format!("{}\u{E007}", searxng.url("/")));
    app.answer(&searxng.url("/"), "Allow from now on");
    app.wait_for("[aria-label='Reset: SearXNG server']");

    app.click("Files");
    app.fill(&field("files.read.never"), "*.pem\u{E007}");
    app.answer("files.read.never", "Allow from now on");
    app.wait_for("[aria-label='Reset: Never these extensions']");

    app.click("Databases");
    app.fill("[placeholder=shop]", "shop");
    app.fill(".address input", "postgres://clerk@127.0.0.1/shop");
    app.fill("[type=password]", "sesame\u{E007}");
    assert!(
        !app.answer("clerk@127.0.0.1", "Allow from now on")
            .contains("sesame")
    );
    app.wait_for_text("Password in the keychain");
    app.audit("settings-database");
    let lookup = |name| {
        desktop.run(
            "secret-tool",
            &["lookup", "service", "deskhand", "username", name],
        )
    };
    assert_eq!(lookup("database:shop"), "sesame");

    app.click("New chat");
    app.send("Go");
    app.wait_for_text("Over.");
    let results = model.last_request().results();
    assert!(
        results[0].contains("From my server") && results[1].contains("Denied"),
        "{results:?}"
    );
    assert!(saved().contains("# Mine") && !saved().contains("sesame"));

    fs::write(&file, "[web]\nsearch = 'brave'\n").unwrap();
    app.click("Settings");
    app.click("Web");
    app.fill("[type=password]", "brave-key\u{E007}");
    app.wait_for_text("It is in the keychain.");
    assert_eq!(lookup("secret:brave"), "brave-key");
}

#[test]
fn the_file_opens_explained_and_a_mistake_in_it_is_shown_with_its_line() {
    let mut desktop = Desktop::start();
    let (opener, opened) = (
        desktop.home().join("xdg-open"),
        desktop.home().join("opened"),
    );
    fs::write(
        &opener,
        format!("#!/bin/sh\ncp \"$1\" {}\n", opened.display()),
    )
    .unwrap();
    fs::set_permissions(&opener, fs::Permissions::from_mode(0o755)).unwrap();
    desktop.set_env(
        "PATH",
        format!("{}:{}", desktop.home().display(), desktop.env()["PATH"]),
    );
    let file = settings_file(&desktop);
    fs::write(&file, "[app]\nzoom = 5\n").unwrap();
    let app = App::open(&desktop, &ScriptedModel::start([]).options());
    app.wait_for_text("line 2");
    crate::show(&desktop, "settings-mistake");
    assert_eq!(app.findings(), [""; 0]);

    // The menu needs nothing that the mistake has stopped.
    desktop.click_widget("deskhand-app", "menu", "File");
    desktop.click_widget("deskhand-app", "menu item", "Open the settings file");
    eventually("the editor", || {
        let text = fs::read_to_string(&opened).ok()?;
        (text.starts_with("[app]\nzoom = 5\n") && text.contains("# close_to_tray = true"))
            .then_some(())
    });

    fs::write(&file, "[web]\n\nrdap_url = 'rdap.org'\n").unwrap();
    app.script("dispatchEvent(new Event('focus'))", &[]);
    app.wait_for("[aria-label=Examples]");
    app.click("Settings");
    app.click("Web");
    app.wait_for_text("Line 3 of the settings file");
}
