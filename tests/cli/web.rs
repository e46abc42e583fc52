use std::{
    fs,
    io::{BufRead, BufReader, Write},
    process::Stdio,
};

use axum::{Json, Router, http::HeaderMap, response::Html, routing::get};
use deskhand_kit::{
    desktop::{Desktop, Options},
    model::{ScriptedModel, call, say},
    server::Server,
};
use serde_json::json;

use crate::{events, home};

#[test]
fn the_model_in_use_extracts_from_a_page_without_tools_and_the_source_is_kept() {
    let home = home();
    let page = format!(
        "<title>Tides</title><p>High water is at 06:12.</p><p>{}</p>",
        "More. ".repeat(20_000)
    );
    let site = Server::start(Router::new().fallback(Html(page)));
    let (url, rule) = (site.url("/"), format!("host(127.0.0.1:{})", site.port));
    let model = ScriptedModel::start([
        call(
            "web_fetch",
            json!({ "url": url, "prompt": "When is high water?" }),
        ),
        say("At 06:12."),
        say("Early."),
    ]);
    home.deskhand_run(&model, &["Look", "--allow", &rule])
        .exits(0)
        .saying("Early.")
        .saying("360 tokens in");

    let requests = model.requests();
    let extraction = requests[1].body.to_string();
    assert!(
        extraction.contains("High water is at 06:12.")
            && extraction.contains("When is high water?")
    );
    assert!(requests[1].body.get("tools").is_none() && !extraction.contains("Look"));
    let result = &requests[2].results()[0];
    assert!(
        result.contains("\nAt 06:12.\n[Only the first ") && !result.contains("More."),
        "{result}"
    );
    let finished = events(&home)
        .into_iter()
        .find(|event| event["type"] == "call_finished")
        .unwrap();
    assert_eq!(
        finished["outcome"]["sources"],
        json!([{ "title": "Tides", "url": url, "read": true }])
    );
}

#[test]
fn a_search_key_comes_from_the_environment_or_the_keychain() {
    let mut home = Desktop::with(Options {
        keyring: true,
        ..Options::default()
    });
    let answer = async |headers: HeaderMap| {
        let title = format!("{} characters", headers["x-subscription-token"].len());
        Json(
            json!({ "query": {}, "web": { "results": [{ "url": "https://one.example/", "title": title }] } }),
        )
    };
    let site = Server::start(Router::new().route("/", get(answer)));
    let settings = home.home().join(".config/deskhand");
    fs::create_dir_all(&settings).unwrap();
    fs::write(
        settings.join("settings.toml"),
        format!("[web]\nsearch = 'brave'\nbrave_url = '{}'\n", site.url("/")),
    )
    .unwrap();
    let search = ["call", "web_search", r#"{"query": "lamps"}"#];
    home.deskhand(&search)
        .exits(1)
        .saying("deskhand secrets set brave");

    let mut saving = home
        .deskhand_command(&["secrets", "set", "brave"])
        .stdin(Stdio::piped())
        .spawn()
        .unwrap();
    saving
        .stdin
        .take()
        .unwrap()
        .write_all(b"twelve-chars\n")
        .unwrap();
    assert!(saving.wait().unwrap().success());
    home.deskhand(&search).exits(0).saying("1. 12 characters");
    home.set_env("BRAVE_API_KEY", "fourteen-chars\n");
    home.deskhand(&search).exits(0).saying("1. 14 characters");
}

#[test]
fn https_needs_a_certificate_that_is_trusted_and_for_that_name() {
    let mut home = home();
    let make = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem -out cert.pem -subj /CN=test -addext subjectAltName=DNS:localhost";
    home.run("openssl", &make.split(' ').collect::<Vec<_>>());
    let mut server = home.command("openssl");
    server.args("s_server -WWW -accept 127.0.0.1:0 -key key.pem -cert cert.pem".split(' '));
    let mut server = server
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let mut printed = BufReader::new(server.stdout.take().unwrap()).lines();
    let port = printed
        .find_map(|line| {
            line.unwrap()
                .strip_prefix("ACCEPT 127.0.0.1:")
                .map(String::from)
        })
        .unwrap();
    fs::write(home.home().join("page.txt"), "Sealed words").unwrap();
    let fetch = |home: &Desktop, host: &str| {
        let arguments = json!({ "url": format!("https://{host}:{port}/page.txt") }).to_string();
        home.deskhand(&[
            "call",
            "web_fetch",
            &arguments,
            "--allow",
            &format!("host({host})"),
        ])
    };
    fetch(&home, "localhost")
        .exits(1)
        .saying("cannot be trusted");
    home.set_env(
        "SSL_CERT_FILE",
        home.home().join("cert.pem").to_str().unwrap(),
    );
    fetch(&home, "localhost").exits(0).saying("Sealed words");
    fetch(&home, "other.localhost")
        .exits(1)
        .saying("cannot be trusted");
    server.kill().unwrap();
    server.wait().unwrap();
}

#[test]
fn the_browser_named_in_the_environment_runs_headless_without_a_display() {
    use std::os::unix::fs::PermissionsExt;

    let mut home = home();
    let wrapper = home.home().join("my-chromium");
    crate::put(
        &home,
        "my-chromium",
        "#!/bin/sh\necho \"$@\" >>\"$0.log\"\nexec chromium \"$@\"\n",
    );
    std::fs::set_permissions(&wrapper, PermissionsExt::from_mode(0o755)).unwrap();
    home.set_env("DESKHAND_BROWSER", wrapper.to_str().unwrap());
    let site = Server::start(Router::new().fallback(Html("<title>Tides</title>")));
    let (visit, rule) = (
        json!({ "url": site.url("/") }),
        format!("host(127.0.0.1:{})", site.port),
    );
    home.deskhand(&[
        "call",
        "browser_visit",
        &visit.to_string(),
        "--allow",
        &rule,
    ])
    .exits(0)
    .saying("Title: Tides");
    let log = std::fs::read_to_string(wrapper.with_extension("log")).unwrap();
    assert!(log.contains("--headless"), "{log}");
}
