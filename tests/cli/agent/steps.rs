//! What one step's calls may still do after a failure or a repetition, by every route.

use std::sync::{
    Arc,
    atomic::{AtomicUsize, Ordering},
};

use axum::{Router, http::StatusCode, response::Html};
use deskhand_kit::{
    model::{ScriptedModel, calls, decide, say},
    server::Server,
};
use serde_json::{Value, json};

use super::{run_script, script};
use crate::{home, put, read};

const NOT_RUN: &str = "Not run, because an earlier call of this step, to file_copy, did not";

/// A backup to `destination`, and then the deletion of the original.
fn archiving(destination: &str) -> [(&'static str, Value); 2] {
    let copying = json!({ "path": "only.txt", "destination": destination });
    [
        ("file_copy", copying),
        ("file_delete", json!({ "path": "only.txt" })),
    ]
}

#[test]
fn the_original_outlives_a_backup_that_failed() {
    let home = home();
    put(&home, "Deskhand/only.txt", "mine");
    put(&home, "Deskhand/taken.txt", "another");
    let together = archiving("taken.txt").map(|(tool, given)| format!("tools.{tool}({given})"));
    let together = format!(
        "(await Promise.allSettled([{}]))[1].reason.text",
        together.join(",")
    );
    let task = json!({ "agent": "tool_calling", "task": "Archive it" });
    let model = ScriptedModel::start([
        calls(archiving("taken.txt")),
        script(&together),
        calls([("delegate", task)]),
        calls(archiving("taken.txt")),
        say("It failed."),
        say("Done."),
    ]);
    home.deskhand_run(&model, &["Archive", "--auto"]).exits(0);
    for request in [1, 2, 4] {
        let result = model.requests()[request].last_result();
        assert!(result.contains(NOT_RUN), "{request}: {result}");
    }
    run_script(&home, &together, &["--auto"]).saying(NOT_RUN);
    assert_eq!(read(&home, "only.txt").unwrap(), "mine");

    let model = ScriptedModel::start([calls(archiving("copy.txt")), say("Done.")]);
    home.deskhand_run(&model, &["Archive", "--auto"]).exits(0);
    assert_eq!(read(&home, "only.txt"), None);
    assert_eq!(read(&home, "copy.txt").unwrap(), "mine");
}

#[test]
fn an_error_status_or_a_failure_that_is_caught_ends_the_step_too() {
    let home = home();
    let server =
        Server::start(Router::new().fallback(async || (StatusCode::INSUFFICIENT_STORAGE, "Full")));
    let request = |method| {
        (
            "http_request",
            json!({ "method": method, "url": server.url("/") }),
        )
    };
    let catching = |call: &str| {
        let code = format!("await tools.{call}.catch(() => 0)");
        ("run_script", json!({ "code": code }))
    };
    let rule = format!("host(127.0.0.1:{})", server.port);
    for (first, is_kept) in [
        (request("PUT"), true),
        (catching("dir_create({ path: 'closed' })"), true),
        (request("GET"), false),
        (("browser_visit", json!({ "url": server.url("/") })), true),
        (
            catching("file_copy({ path: 'absent', destination: 'b' })"),
            true,
        ),
        (catching("file_read({ path: 'absent' })"), false),
    ] {
        put(&home, "Deskhand/only.txt", "mine");
        let deleting = ("file_delete", json!({ "path": "only.txt" }));
        let model = ScriptedModel::start([calls([first, deleting]), say("Done.")]);
        home.deskhand_run(
            &model,
            &["Go", "--auto", "--allow", &rule, "--deny", "write(closed)"],
        )
        .exits(0);
        assert_eq!(read(&home, "only.txt").is_some(), is_kept);
    }
}

#[test]
fn the_brake_on_repeats_holds_within_a_step() {
    let home = home();
    // The method, how many different addresses take turns, and how many requests get through.
    for (method, round, sent) in [
        ("POST", 1, 5),
        ("POST", 2, 10),
        ("POST", 60, 60),
        ("", 1, 5),
    ] {
        let arrived = Arc::new(AtomicUsize::new(0));
        let counter = arrived.clone();
        let server = Server::start(Router::new().fallback(async move || {
            counter.fetch_add(1, Ordering::Relaxed);
            // The same answer in every second.
            [("date", "Thu, 01 Jan 2026 00:00:00 GMT")]
        }));
        let request = |number: usize| {
            let url = server.url(&format!("/order/{}", number % round));
            match method {
                "" => ("web_fetch", json!({ "url": url })),
                _ => (
                    "http_request",
                    json!({ "method": method, "url": url, "description": format!("try {number}") }),
                ),
            }
        };
        let model = ScriptedModel::start([calls((0..60).map(request)), say("Done.")]);
        let rule = format!("host(127.0.0.1:{})", server.port);
        home.deskhand_run(&model, &["Order", "--allow", &rule])
            .exits(i32::from(sent < 60));
        assert_eq!(arrived.load(Ordering::Relaxed), sent, "{method} {round}");
    }
}

#[test]
fn a_key_that_moves_the_focus_is_no_repeat_while_it_gets_somewhere() {
    let home = home();
    let page: String = (0..9).map(|it| format!("<button>B{it}</button>")).collect();
    let server = Server::start(Router::new().fallback(async move || Html(page)));
    let rule = format!("host(127.0.0.1:{})", server.port);
    for (keys, status) in [("Tab", 0), ("ArrowLeft", 1)] {
        let model = ScriptedModel::start([
            calls([("browser_visit", json!({ "url": server.url("/") }))]),
            calls((0..7).map(|_| ("browser_key", json!({ "keys": keys })))),
            say("Done."),
        ]);
        home.deskhand_run(&model, &["Go", "--auto", "--allow", &rule])
            .exits(status);
    }
}

#[test]
fn a_workspace_that_is_renamed_during_a_turn_is_not_made_again() {
    let home = home();
    put(&home, "outside.txt", "text");
    let (workspace, renamed) = (home.workspace(), home.home().join("Renamed"));
    let rows = |path: &str| json!({ "path": path, "rows": [[1]] });
    let from_outside = json!({ "path": "~/outside.txt", "destination": "d/" });
    let table =
        json!({ "database": "a.db", "statements": ["create table a(b)"], "read_only": false });
    let making = [
        ("file_write", crate::writing("d/a.txt", "text")),
        ("dir_create", json!({ "path": "." })),
        ("file_copy", from_outside.clone()),
        ("file_move", from_outside),
        ("csv_write", rows("a.csv")),
        ("sheet_write", rows("a.xlsx")),
        ("sql", table),
    ];
    let count = making.len();
    let model = ScriptedModel::start([decide(move |_| {
        std::fs::rename(workspace, renamed).unwrap();
        calls([("calculator", json!({ "expression": "1" }))])
    })]);
    model.then(making.map(|call| calls([call])));
    model.then([say("Done.")]);
    home.deskhand_run(&model, &["Write", "--auto"]).exits(0);
    let results = model.last_request().results();
    let refused = results.iter().filter(|it| it.contains("has been moved"));
    assert_eq!(refused.count(), count, "{results:?}");
    assert!(!home.home().join("Deskhand").exists());
}
