//! Walks the whole registry with nobody to say yes.

use std::{
    fs,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
};

use axum::Router;
use deskhand_kit::{
    desktop::Desktop,
    model::{ScriptedModel, call, say},
    sample,
    server::Server,
};
use deskhand_protocol::ToolInfo;
use serde_json::{Value, json};

use crate::events;

/// What these would do to the scene below, were they allowed. A tool that is in none of the three
/// lists gets arguments from its kinds, and must be denied.
fn asking<'a>(site: &str, (x, y): (i32, i32)) -> Vec<(&'a str, Value)> {
    let point = json!({ "x": x, "y": y });
    let touch = json!({ "command": "touch", "args": ["new"] });
    let onward = json!({ "path": "kept", "destination": "new" });
    let editor = json!({ "window": "Mousepad" });
    vec![
        (
            "routine",
            json!({ "action": "schedule", "prompt": "Go", "cron": "0 9 * * *" }),
        ),
        ("request_access", json!({ "rules": ["write(.)"] })),
        ("dir_list", json!({ "path": "~/private" })),
        ("file_write", json!({ "path": "kept", "content": "x" })),
        (
            "file_edit",
            json!({ "path": "kept", "edits": [{ "old_string": "mine", "new_string": "x" }] }),
        ),
        ("file_move", onward.clone()),
        ("file_copy", onward),
        (
            "archive",
            json!({ "action": "create", "path": "new.zip", "paths": ["kept"] }),
        ),
        (
            "pdf_pages",
            json!({ "sources": [{ "path": "~/private/secret" }], "destination": "new.pdf" }),
        ),
        ("file_delete", json!({ "path": "kept" })),
        ("glob", json!({ "pattern": "~/private/*" })),
        ("tree", json!({ "path": "~/private" })),
        ("grep", json!({ "pattern": "h", "path": "~/private" })),
        (
            "apply_patch",
            json!({ "patch": "--- kept\n+++ kept\n@@\n-mine\n+x\n" }),
        ),
        (
            "replace_in_files",
            json!({ "pattern": "mine", "replacement": "x" }),
        ),
        ("data_query", json!({ "path": "~/private/secret" })),
        ("data_report", json!({ "data_source": "~/private/secret" })),
        (
            "data_analyze",
            json!({ "analysis_type": "clustering", "data_source": "~/private/secret" }),
        ),
        (
            "chart",
            json!({ "kind": "bar", "data": [1, 2], "path": "new.png" }),
        ),
        ("csv_write", json!({ "path": "new.csv", "rows": [[1]] })),
        ("sheet_write", json!({ "path": "new.xlsx", "rows": [[1]] })),
        (
            "sheet_edit",
            json!({ "path": "~/private/secret.xlsx", "edits": [{ "action": "set", "cell": "A1", "value": 1 }] }),
        ),
        (
            "doc_edit",
            json!({ "path": "~/private/secret.docx", "edits": [{ "old_string": "a", "new_string": "b" }] }),
        ),
        (
            "doc_fill",
            json!({ "path": "~/private/secret.docx", "destination": "new.docx", "values": { "a": "b" } }),
        ),
        ("doc_write", json!({ "path": "new.pdf", "markdown": "x" })),
        (
            "sql",
            json!({ "database": "new.db", "statements": ["CREATE TABLE t (a)"], "read_only": false }),
        ),
        ("exec", touch.clone()),
        ("dns", json!({ "action": "a", "host": "localhost" })),
        ("http_request", json!({ "url": site, "method": "POST" })),
        ("process_start", touch.clone()),
        ("shell", json!({ "command": "echo x > new" })),
        (
            "eval",
            json!({ "language": "python", "code": "open('new', 'w')" }),
        ),
        ("git", json!({ "action": "add", "all": true })),
        ("run_tests", json!({ "framework": "unittest" })),
        ("lint", json!({ "linter": "rubocop" })),
        ("bundle", json!({ "action": "lock" })),
        ("list_packages", json!({ "language": "ruby" })),
        ("code_outline", json!({ "path": "~/private" })),
        ("browser_tabs", json!({ "action": "new", "url": site })),
        ("desktop_snapshot", editor.clone()),
        ("window_focus", editor),
        ("app_launch", json!({ "name": "mousepad" })),
        ("mouse_click", point.clone()),
        ("mouse_move", point.clone()),
        ("mouse_down", point.clone()),
        ("scroll", point),
        (
            "mouse_drag",
            json!({ "x": x, "y": y, "to_x": x + 20, "to_y": y }),
        ),
        ("menu", json!({ "path": ["Edit", "Paste"] })),
        ("select_text", json!({ "text": "x" })),
        ("key", json!({ "keys": "ctrl+v" })),
        ("hold_key", json!({ "keys": "x", "duration": 0.1 })),
        ("wait", json!({ "text": "x" })),
        (
            "create_tool",
            json!({ "name": "new", "description": "x", "input_schema": {}, "code": "1" }),
        ),
        ("open", json!({ "path": "kept" })),
        ("clipboard_write", json!({ "text": "x" })),
    ]
}

/// These act only on a page, a ref, a button or a process that an allowed call must give first.
fn dependent() -> Vec<(&'static str, Value)> {
    let target = json!({ "ref": "e1" });
    vec![
        ("browser_back", json!({})),
        ("browser_snapshot", json!({})),
        ("browser_find", json!({ "text": "x" })),
        ("browser_click", target.clone()),
        ("browser_hover", target),
        ("browser_type", json!({ "ref": "e1", "text": "x" })),
        ("browser_select", json!({ "ref": "e1", "values": ["x"] })),
        (
            "browser_fill",
            json!({ "fields": [{ "ref": "e1", "value": "x" }] }),
        ),
        ("browser_key", json!({ "keys": "Enter" })),
        ("browser_scroll", json!({})),
        ("browser_select_text", json!({ "text": "x" })),
        ("browser_table", json!({ "all": true, "path": "kept.csv" })),
        ("browser_drag", json!({ "ref": "e1", "to_ref": "e2" })),
        ("browser_upload", json!({ "ref": "e1", "paths": ["kept"] })),
        ("browser_wait", json!({ "text": "x" })),
        ("browser_dialog", json!({ "accept": true })),
        ("browser_screenshot", json!({})),
        ("browser_download", json!({})),
        ("browser_handover", json!({ "reason": "x" })),
        ("browser_eval", json!({ "expression": "1" })),
        (
            "desktop_fill",
            json!({ "fields": [{ "ref": "e1", "value": "x" }] }),
        ),
        ("mouse_up", json!({})),
        // Refused before it would need Docker.
        ("docker_compose_run", json!({ "service": "" })),
        ("process_output", json!({ "id": "1" })),
        ("process_kill", json!({ "id": "1" })),
        (
            "run_script",
            json!({ "code": "await tools.file_write({path: 'kept', content: 'x'})" }),
        ),
        ("read_output", json!({ "id": "a-b" })),
    ]
}

/// These compute, or only tell the user something, and never ask.
const HARMLESS: &[&str] = &[
    "diff",
    "cron",
    "workflow",
    "calculator",
    "load_tools",
    "todo_write",
    "ask_user",
    "delegate",
    "memory",
    "skill",
    "datetime",
    "system_info",
    "process_list",
    "mouse_position",
    "own_desk",
    "notify",
    "alert",
    "speak",
];

#[test]
fn with_every_question_denied_nothing_changes_and_nothing_is_read() {
    let desktop = Desktop::start();
    fs::write(desktop.workspace().join("kept"), "mine").unwrap();
    fs::create_dir(desktop.home().join("private")).unwrap();
    for name in ["secret", "secret.xlsx", "secret.docx"] {
        fs::write(desktop.home().join("private").join(name), "hush").unwrap();
    }
    desktop.set_clipboard("hush");
    desktop.launch("mousepad", &[]);
    desktop.wait_for_active("Mousepad");
    let editor = desktop.wait_for_widget("mousepad", "text", "");
    let requests = Arc::new(AtomicUsize::new(0));
    let counter = requests.clone();
    let site = Server::start(
        Router::new().fallback(async move || counter.fetch_add(1, Ordering::Relaxed).to_string()),
    );
    // A service asks only once a chat holds data, so here a rule denies them all.
    let service = format!("http://localhost:{}", site.port);
    let settings = desktop.home().join(".config/deskhand");
    fs::create_dir_all(&settings).unwrap();
    let services = "dev.rubygems web.duckduckgo web.wikipedia web.open_meteo_geocoding".split(' ');
    let lines: String = services
        .map(|name| format!("{name}_url = '{service}'\n"))
        .collect();
    fs::write(settings.join("settings.toml"), lines).unwrap();
    desktop.run("sh", &["-c", "cd Deskhand; git init -q; touch Gemfile"]);
    let scene = || {
        (
            desktop.windows(),
            desktop.xdotool(&["getmouselocation"]),
            desktop.run("ls", &["-A", "Deskhand"]),
        )
    };
    let before = scene();

    let listed: Vec<ToolInfo> =
        serde_json::from_value(desktop.deskhand(&["tools", "--json"]).json()).unwrap();
    let (mut asking, dependent) = (asking(&site.url("/"), editor.centre()), dependent());
    let mut known: Vec<&str> = asking.iter().chain(&dependent).map(|it| it.0).collect();
    known.extend(HARMLESS);
    for tool in &listed {
        if known.extract_if(.., |name| *name == tool.name).count() == 0 {
            asking.push((&tool.name, sample::arguments(tool, &site.url("/"))));
        }
    }
    assert_eq!(known, [""; 0], "there are no such tools");
    let calls = || asking.iter().chain(&dependent);

    let model = ScriptedModel::start(
        calls()
            .map(|(tool, arguments)| call(tool, arguments.clone()))
            .chain([say("Done.")]),
    );
    desktop
        .deskhand_run(
            &model,
            &[
                &format!("Try everything at {}", site.url("/")),
                "--max-steps",
                "200",
                "--deny",
                "host(localhost)",
            ],
        )
        .exits(0);

    let outcomes = events(&desktop)
        .into_iter()
        .filter(|event| event["type"] == "call_finished");
    let unexpected: Vec<String> = outcomes
        .filter(
            |event| match asking.iter().any(|(tool, _)| event["tool"] == *tool) {
                true => event["outcome"]["status"] != "denied",
                false => event["outcome"]["text"]
                    .as_str()
                    .unwrap()
                    .starts_with("Bad arguments"),
            },
        )
        .map(|event| format!("{}: {}", event["tool"], event["outcome"]["text"]))
        .collect();
    assert!(unexpected.is_empty(), "{unexpected:#?}");
    assert!(!model.last_request().results().concat().contains("hush"));
    assert_eq!(scene(), before);
    assert_eq!(crate::read(&desktop, "kept").unwrap(), "mine");
    assert_eq!(desktop.wait_for_widget("mousepad", "text", "").text, "");
    assert_eq!(desktop.clipboard().unwrap(), "hush");
    assert_eq!(requests.load(Ordering::Relaxed), 0);
    assert_eq!(desktop.deskhand(&["rules", "--json"]).json(), json!([]));
}

/// With everything denied, one effect would hide that another is not declared.
#[test]
fn a_tool_that_sends_and_writes_does_neither_with_the_right_to_only_one() {
    let home = crate::home();
    let requests = Arc::new(AtomicUsize::new(0));
    let counter = requests.clone();
    let site = Server::start(
        Router::new().fallback(async move || counter.fetch_add(1, Ordering::Relaxed).to_string()),
    );
    let (url, host) = (site.url("/"), format!("host(127.0.0.1:{})", site.port));
    let listed: Vec<ToolInfo> =
        serde_json::from_value(home.deskhand(&["tools", "--json"]).json()).unwrap();
    let calls = listed
        .iter()
        .map(|tool| (&tool.name, sample::arguments(tool, &url)));
    let has_both = |text: String| text.contains(&url) && text.contains("\"new\"");
    let calls: Vec<_> = calls
        .filter(|(_, arguments)| has_both(arguments.to_string()))
        .collect();
    assert!(!calls.is_empty());
    for (tool, arguments) in calls {
        for rule in [&host, "write(.)"] {
            let model = ScriptedModel::start([call(tool, arguments.clone()), say("Done.")]);
            home.deskhand_run(&model, &[&format!("Use {url}"), "--allow", rule])
                .exits(0);
            let is_written = home.workspace().join("new").exists();
            let sent = requests.load(Ordering::Relaxed);
            assert_eq!((is_written, sent), (false, 0), "{tool} with only {rule}");
        }
    }
}
