//! The live panel: watching a chat's browser, taking it over for a login, and handing it back.

use std::{fs, sync::mpsc};

use axum::{
    Router,
    http::{HeaderMap, StatusCode},
    response::{Html, IntoResponse},
    routing::{get, post},
};
use deskhand_kit::{
    app::App,
    desktop::{Desktop, Options, eventually},
    mcp_client::McpClient,
    model::{ScriptedModel, call, say},
    server::Server,
};
use serde_json::json;

use crate::show;

const SIGN_IN: &str = r#"<!doctype html><title>Sign in</title>
<form method="post" action="/in" style="font: 40px system-ui; text-align: center">
<h1>Sign in</h1>
<input type="password" name="password" placeholder="Password"
  style="font: inherit; position: fixed; inset: 0; margin: auto; width: 14em; height: 2em">
</form>"#;

#[test]
fn the_user_signs_in_through_the_panel_and_the_model_never_sees_the_password() {
    let (record, posted) = mpsc::channel();
    let sign_in = async move |body: String| {
        record.send(body).unwrap();
        Html("<h1>Three invoices are due</h1>")
    };
    let site = Server::start(
        Router::new()
            .route("/", get(Html(SIGN_IN)))
            .route("/in", post(sign_in)),
    );
    let model = ScriptedModel::start([
        call("browser_visit", json!({ "url": site.url("/") })),
        call("browser_handover", json!({ "reason": "Please sign in." })),
        say("You have three to pay."),
    ]);
    let desktop = Desktop::with(Options {
        size: (1400, 820),
        ..Options::default()
    });
    let app = App::open(&desktop, &model.options());

    app.click("Settings");
    app.click("Browser");
    app.wait_for("input[name=window]:checked");
    app.script("document.querySelector('input[name=window]').click()", &[]);
    app.click("Save");
    app.wait_for_text("Saved");
    show(&desktop, "browser-settings");
    let file = app.dispatch(json!({ "command": "GetSettings" }));
    let settings = fs::read_to_string(file["value"]["file"].as_str().unwrap()).unwrap();
    assert!(settings.contains("headless = true"), "{settings}");
    app.click("Back to chat");

    app.send(&format!("What is due at {} ?", site.url("/")));
    app.answer("on your own computer", "Allow for this chat");
    app.wait_for_text("Please sign in.");
    app.wait_for_text("Waiting for you");
    app.wait_for("aside[aria-label=Browser] img");
    show(&desktop, "browser-request");
    app.click("Take over");
    app.answer("Take over this chat's browser", "Allow once");
    app.wait_for_text("You have the browser");

    assert_eq!(
        app.count("nav[aria-label=Sidebar]"),
        0,
        "the sidebar makes room"
    );
    let (x, y) = app.centre_of("img[alt='The page']");
    desktop.click(x, y);
    desktop.type_text("Hunter 2!");
    show(&desktop, "browser-taken-over");
    desktop.keys("Return");
    assert_eq!(
        eventually("the sign-in", || posted.try_recv().ok()),
        "password=Hunter+2%21"
    );
    app.wait_for_text(&site.url("/in"));
    app.click("Hand back");
    app.wait_for_text("You have three to pay.");
    app.wait_for("nav[aria-label=Sidebar]");
    let seen = format!("{:?}", model.last_request());
    assert!(seen.contains("Three invoices are due") && !seen.contains("Hunter"));

    app.click("Close the browser");
    eventually("the panel to go", || {
        (app.count("aside[aria-label=Browser]") == 0).then_some(())
    });
}

#[test]
fn a_browser_with_its_own_window_is_watched_and_the_user_answers_its_dialog() {
    let page = r#"<!doctype html><h1>Old files</h1>
        <button style="position: fixed; inset: 30%; font-size: 40px"
          onclick="this.textContent = confirm('Delete them all?') ? 'Deleted' : 'Kept'">Delete</button>"#;
    let site = Server::start(Router::new().route("/", get(Html(page))));
    let model = ScriptedModel::start([
        call("browser_visit", json!({ "url": site.url("/") })),
        say("It is open."),
        call("browser_snapshot", json!({})),
        say("I have looked."),
    ]);
    let mut desktop = Desktop::with(Options {
        size: (1400, 820),
        ..Options::default()
    });
    desktop.set_env("GTK_THEME", "Adwaita:dark");
    let app = App::open(&desktop, &model.options());
    app.send(&format!("Open {}", site.url("/")));
    app.answer("on your own computer", "Allow for this chat");
    app.wait_for_text("It is open.");
    app.wait_for("img[alt='The page']");
    desktop.run(
        "xdotool",
        &["search", "--name", "^Deskhand$", "windowactivate", "%@"],
    );
    show(&desktop, "browser-dark");

    app.click("Take over");
    app.answer("Take over this chat's browser", "Allow once");
    app.wait_for_text("You have the browser");
    let (x, y) = app.centre_of("img[alt='The page']");
    desktop.click(x, y);
    app.wait_for_text("Delete them all?");
    show(&desktop, "browser-dialog-dark");
    app.click("Cancel");
    app.click("Hand back");
    app.send("What now?");
    app.wait_for_text("I have looked.");
    assert!(format!("{:?}", model.last_request()).contains("Kept"));
}

#[test]
fn a_password_leaves_the_page_once_the_model_aims_it_at_a_field_even_if_that_is_denied() {
    let site = Server::start(Router::new().route("/", get(Html(SIGN_IN))));
    let typing = json!({ "selector": "input", "text": "Zq7-wombat" });
    let model = ScriptedModel::start([
        say("Noted."),
        call("browser_visit", json!({ "url": site.url("/") })),
        call("browser_type", typing),
        say("I did not sign in."),
    ]);
    let desktop = Desktop::start();
    let app = App::open(&desktop, &model.options());
    app.send("Use Zq7-wombat");
    app.wait_for_text("Noted.");
    assert!(app.text().contains("wombat"));
    app.send(&format!("Sign in at {}", site.url("/")));
    app.answer("127.0.0.1", "Allow once");
    app.answer("Zq7-wombat", "Deny");
    app.wait_for_text("I did not sign in.");
    app.wait_for_text("Use [hidden secret ");
    eventually("a page without it", || {
        (!app.text().contains("wombat")).then_some(())
    });
}

#[test]
fn the_native_dialog_takes_passwords_for_a_chat_and_a_client_but_no_stray_typing() {
    const DIALOG: &str = "Deskhand needs a password";
    let (record, posted) = mpsc::channel();
    let sign_in = async move |body: String| record.send(body).unwrap();
    let staff_only = async |headers: HeaderMap| match headers.get("authorization") {
        // ada:tulip-77
        Some(given) if given == "Basic YWRhOnR1bGlwLTc3" => Html("Invoices").into_response(),
        _ => {
            let challenge = [("www-authenticate", r#"Basic realm="Staff""#)];
            (StatusCode::UNAUTHORIZED, challenge).into_response()
        }
    };
    let site = Server::start(
        Router::new()
            .route("/", get(Html(SIGN_IN)))
            .route("/in", post(sign_in))
            .route("/staff", get(staff_only)),
    );
    let typing = json!({ "selector": "input", "text": "{secret:ada}", "submit": true });
    let model = ScriptedModel::start([
        call("browser_visit", json!({ "url": site.url("/") })),
        call("browser_type", typing),
        say("Signed in."),
    ]);
    let desktop = Desktop::with(Options {
        keyring: true,
        ..Options::default()
    });
    let settings = desktop.home().join(".config/deskhand/settings.toml");
    fs::create_dir_all(settings.parent().unwrap()).unwrap();
    fs::write(settings, "[browser]\nheadless = true\n").unwrap();
    let rule = format!("host(127.0.0.1:{})", site.port);
    desktop.deskhand(&["rules", "allow", &rule]).exits(0);
    let app = App::open(&desktop, &model.options());
    let after_a_pause = |keys: &str| {
        std::thread::sleep(std::time::Duration::from_secs(1));
        desktop.keys(keys);
    };

    app.send(&format!("Sign in at {} as ada", site.url("/")));
    desktop.wait_for_active(DIALOG);
    for key in ["Return", "Tab", "Tab"] {
        desktop.type_text("my draft");
        desktop.keys(key);
    }
    after_a_pause("alt+k");
    after_a_pause("alt+p");
    desktop.type_text("Zq7&wombat");
    show(&desktop, "password-dialog");
    desktop.keys("Return");
    app.wait_for_text("Signed in.");
    assert_eq!(
        posted.try_iter().collect::<Vec<_>>(),
        ["password=Zq7%26wombat"]
    );
    let saved = || desktop.deskhand(&["secrets", "sites"]).exits(0).stdout;
    assert_eq!(saved(), format!("{}  ada  form\n", site.url("")));

    let mut client = McpClient::start(&desktop, &[]);
    let visit = json!({ "name": "browser_visit", "arguments": { "url": site.url("/staff") } });
    let visit = client.send("tools/call", visit);
    desktop.wait_for_active(DIALOG);
    show(&desktop, "password-dialog-basic");
    after_a_pause("alt+u");
    for (text, key) in [("ada", "Tab"), ("tulip-77", "Return")] {
        desktop.type_text(text);
        desktop.keys(key);
    }
    let result = client.result(visit).to_string();
    assert!(result.contains("Invoices"), "{result}");
    client.close();

    app.dispatch(json!({ "command": "ForgetLogins" }));
    assert_eq!(saved(), "");
}
