//! Browsers that are missing, lack their driver, or are on a server.

use std::{fs, path::Path};

use axum::{Json, Router, http::StatusCode};
use deskhand_kit::server::Server;
use deskhand_process::{Command, Stdio};
use deskhand_tools_browser::BrowserSettings;
use serde_json::json;
use tokio::io::{AsyncBufReadExt, BufReader};

use crate::user::{User, chromium, says};

/// Only the download is left out: `npx` puts the installed driver where the real one would.
#[cfg(unix)]
#[tokio::test]
async fn the_command_for_a_driver_that_does_not_match_mends_it_without_a_restart() {
    use std::os::unix::fs::PermissionsExt;

    let user = User::new().await;
    let script = |name: &str, body: &str| {
        let path = user.home().join(name);
        fs::write(&path, format!("#!/bin/sh\n{body}\n")).unwrap();
        fs::set_permissions(&path, fs::Permissions::from_mode(0o755)).unwrap();
        path
    };
    let message = "session not created: This version of ChromeDriver only supports Chrome version 90\nCurrent browser version is 120.0.1.2";
    let refusal = json!({ "value": { "error": "session not created", "message": message, "stacktrace": "" } });
    let refuse = (StatusCode::INTERNAL_SERVER_ERROR, Json(refusal));
    let old = Server::start(Router::new().fallback(async move || refuse.clone()));
    let port = old.port;
    script(
        "chromedriver",
        &format!("echo 'ChromeDriver was started successfully on port {port}.'; exec sleep 600"),
    );
    let chrome = script(
        "google-chrome",
        r#"[ "$1" = --version ] && echo 'Google Chrome 120.0.1.2 ' || exec chromium "$@""#,
    );
    script(
        "npx",
        r#"echo "$3"; to=$5/chromedriver/linux-120.0.1.2/chromedriver-linux64
        mkdir -p "$to" && ln -s /usr/bin/chromedriver "$to""#,
    );
    user.browsers.set_settings(BrowserSettings {
        executable: Some(chrome),
        ..chromium()
    });

    let advice = user
        .cannot("visit", json!({ "url": "http://shop.test/" }))
        .await;
    says(&advice, "does not match version 120");
    let command = format!(
        "PATH=\"$0:$PATH\"; {}",
        advice.split_once("with: ").unwrap().1
    );
    let shell = Command::new("sh").args(["-c", &command]).arg(user.home());
    assert_eq!(shell.output().await.unwrap().stdout, b"chromedriver@120\n");
    says(&user.open("Driven").await, "Driven");
}

#[cfg(unix)]
#[tokio::test]
async fn a_missing_browser_or_driver_says_how_to_get_it() {
    let user = User::new().await;
    let with = |browser: &Path| {
        user.browsers.set_settings(BrowserSettings {
            executable: Some(browser.into()),
            ..chromium()
        });
    };
    let program = |name: &str| {
        let path = user.home().join(name);
        std::os::unix::fs::symlink("/bin/false", &path).unwrap();
        path
    };
    let visit = json!({ "url": "http://shop.test/" });
    with(Path::new("/nowhere/chrome"));
    says(
        &user.cannot("visit", visit.clone()).await,
        "/nowhere/chrome was not found",
    );
    for tool in user.registry.list() {
        assert_eq!(tool.unavailable.is_some(), tool.group == "browser");
    }
    with(&program("microsoft-edge"));
    says(&user.cannot("visit", visit.clone()).await, "npx edgedriver");
    program("msedgedriver");
    with(&user.home().join("microsoft-edge"));
    says(
        &user.cannot("visit", visit.clone()).await,
        "msedgedriver did not start listening",
    );
    with(&program("google-chrome"));
    says(
        &user.cannot("visit", visit).await,
        "google-chrome did not start",
    );
}

#[tokio::test]
async fn a_remote_browser_is_driven_and_guarded() {
    let mut server = Command::new("chromedriver")
        .args(["--port=0", "--url-base=wd/hub"])
        .stdout(Stdio::piped())
        .spawn()
        .await
        .unwrap();
    let mut lines = BufReader::new(server.stdout.take().unwrap()).lines();
    let port = loop {
        if let Some((_, port)) = lines
            .next_line()
            .await
            .unwrap()
            .unwrap()
            .split_once("successfully on port ")
        {
            break port.trim_end_matches('.').to_owned();
        }
    };
    let user = User::new().await;
    let arguments = [
        "--no-sandbox".into(),
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost".into(),
        format!("--user-data-dir={}", user.root.join("remote").display()),
    ];
    user.browsers.set_settings(BrowserSettings {
        remote: Some(format!("http://127.0.0.1:{port}/wd/hub")),
        arguments: arguments.into(),
        ..chromium()
    });
    let local = user.web.local;
    let page = format!(
        "<input aria-label=Name oninput='out.textContent = value'><p id=out></p><img src='http://localhost:{}/other'>",
        local.port()
    );
    user.web.page(&format!("{local}/"), &page);
    user.allow(&format!("host({local})"));
    says(&user.visit(&local.to_string()).await, "was blocked");
    says(&user.types("Name", "Ada").await, "+ Ada");
    assert!(user.web.seen("localhost").is_empty());
    user.browsers.shut_down().await;

    server.kill().await;
    says(
        &user
            .cannot("visit", json!({ "url": local.to_string() }))
            .await,
        "gave no browser",
    );
}
