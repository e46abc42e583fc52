//! `{secret:NAME}` on a page: the terminal's prompt, the keychain, and routines.

use std::{
    io::Write,
    process::Stdio,
    sync::{Arc, Mutex},
};

use axum::{Router, http::Uri, response::Html};
use deskhand_kit::{
    desktop::Desktop,
    model::{ScriptedModel, call, say},
    server::Server,
};
use serde_json::json;

use crate::{assert_nowhere, terminal::Terminal, with_keychain};

const FORM: &str =
    "<!doctype html><form action=/in><label>Password <input type=password name=p></label></form>";

fn site() -> (Server, Arc<Mutex<Vec<String>>>) {
    let sent = Arc::<Mutex<Vec<String>>>::default();
    let noted = sent.clone();
    let server = Server::start(Router::new().fallback(async move |uri: Uri| {
        noted.lock().unwrap().extend(uri.query().map(String::from));
        Html(
            uri.query()
                .map_or(FORM.into(), |it| format!("<h1>Welcome</h1>{it}")),
        )
    }));
    (server, sent)
}

fn signing_in(site: &Server, name: &str) -> ScriptedModel {
    let typing = json!({ "on": { "name": "Password" }, "text": format!("{{secret:{name}}}"), "submit": true });
    ScriptedModel::start([
        call("browser_visit", json!({ "url": site.url("/") })),
        call("browser_type", typing),
        say("Finished."),
    ])
}

fn set(home: &Desktop, args: &[&str], secret: &str) {
    let mut command = home.deskhand_command(&[&["secrets", "set"], args].concat());
    let mut child = command.stdin(Stdio::piped()).spawn().unwrap();
    (child.stdin.take().unwrap().write_all(secret.as_bytes())).unwrap();
    assert!(child.wait().unwrap().success());
}

#[test]
fn a_password_typed_at_the_terminal_is_kept_for_its_origin_and_serves_a_routine() {
    let ((site, sent), mut home) = (site(), with_keychain());
    home.set_env("DESKHAND_LOG", "trace");
    home.set_env("DISPLAY", "");
    let (origin, rule) = (site.url(""), format!("host(127.0.0.1:{})", site.port));
    let model = signing_in(&site, "ada@shop.test");
    let line = format!(
        "{} run Go --auto --allow '{rule}'",
        model.options().join(" ")
    );
    let mut terminal = Terminal::start(&home, &line);
    terminal.wait_for(&format!("Sign in to {origin}"));
    terminal.wait_for("Enter to cancel: ");
    terminal.type_in("Zq7&wombat\n");
    let mut shown = terminal.wait_for("[y/N] ");
    terminal.type_in("y\n");
    shown += &terminal.wait_for("Finished.");
    assert!(terminal.0.wait().unwrap().success());
    assert!(!shown.contains("wombat"), "{shown}");
    assert!(!format!("{:?}", model.requests()).contains("wombat"));
    let listed = home.deskhand(&["secrets", "sites"]).exits(0).stdout;
    assert_eq!(listed, format!("{origin}  ada@shop.test  form\n"));

    let chat = home.latest_chat();
    let ada = "user=ada@shop.test";
    home.deskhand(&["routine", "save", "in", "--chat", &chat, "--param", ada])
        .exits(0);
    let run = |user| home.deskhand(&["routine", "run", "in", "--allow", &rule, "--param", user]);
    run(ada).exits(0);
    set(&home, &["bob", "--site", &site.url("/login")], "new-wombat");
    run("user=bob").exits(0);
    let expected = ["p=Zq7%26wombat", "p=Zq7%26wombat", "p=new-wombat"];
    assert_eq!(*sent.lock().unwrap(), expected);
    assert_nowhere(&home, "wombat");

    home.deskhand(&["secrets", "forget", "ada@shop.test", "--site", &origin])
        .exits(0);
    let listed = home.deskhand(&["secrets", "sites"]).exits(0).stdout;
    assert_eq!(listed, format!("{origin}  bob  form\n"));
    let ran = run(ada);
    assert!(ran.stderr.contains("no window or terminal"), "{ran:?}");
    assert_eq!(*sent.lock().unwrap(), expected);
}

#[test]
fn neither_a_named_secret_nor_the_password_of_another_port_or_scheme_is_typed() {
    let ((site, sent), mut home) = (site(), with_keychain());
    home.set_env("DESKHAND_SECRET_ADA", "named-wombat");
    let secure = site.url("").replace("http:", "https:");
    for other in ["http://127.0.0.1", &secure] {
        set(&home, &["ada", "--site", other], "other-wombat");
    }
    set(
        &home,
        &["ada", "--site", &site.url(""), "--basic"],
        "basic-wombat",
    );
    let (model, rule) = (
        signing_in(&site, "ada"),
        format!("host(127.0.0.1:{})", site.port),
    );
    home.deskhand_run(&model, &["Go", "--auto", "--allow", &rule]);
    let told = format!("{:?}", model.requests());
    assert!(
        told.contains("needs a password that is not saved for it"),
        "{told}"
    );
    assert!(sent.lock().unwrap().is_empty());
}
