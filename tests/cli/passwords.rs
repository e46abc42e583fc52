//! What is typed into a password field stays in nothing that Deskhand stores.

use std::sync::{Arc, Mutex};

use axum::{Router, http::Uri, response::Html};
use deskhand_kit::{
    desktop::{Desktop, eventually},
    mcp_client::McpClient,
    model::{ScriptedModel, Step, call, calls, say},
    server::Server,
};
use serde_json::{Value, json};

use crate::{assert_nowhere, events, home, put, with_keychain};

/// Nothing but the field tells that it is one.
const PASSWORD: &str = "Zq7&wombat";
const TELLTALE: &str = "wombat";
const FORM: &str = "<!doctype html><h1>Summer admin</h1><form action=/did><input id=u name=u>
    <input id=a type=password name=a><input id=b type=password name=b><button>Go</button></form>";

struct Login {
    server: Server,
    sent: Arc<Mutex<Vec<String>>>,
}

impl Login {
    fn start() -> Self {
        let sent = Arc::<Mutex<Vec<String>>>::default();
        let noted = sent.clone();
        let server = Server::start(Router::new().fallback(async move |uri: Uri| {
            noted.lock().unwrap().extend(uri.query().map(String::from));
            Html(FORM)
        }));
        Self { server, sent }
    }

    fn rule(&self) -> String {
        format!("host(127.0.0.1:{})", self.server.port)
    }

    fn visit(&self) -> Step {
        call("browser_visit", json!({ "url": self.server.url("/") }))
    }

    fn run(
        &self,
        home: &Desktop,
        args: &[&str],
        steps: impl IntoIterator<Item = Step>,
    ) -> (ScriptedModel, String) {
        let (model, rule) = (ScriptedModel::start(steps), self.rule());
        let ran = home.deskhand_run(&model, &[args, &["--auto", "--allow", &rule]].concat());
        (model, ran.exits(0).stderr)
    }
}

fn typing(selector: &str, text: &str) -> Value {
    json!({ "selector": selector, "text": text })
}

fn export(home: &Desktop) -> String {
    let chat = home.latest_chat();
    home.deskhand(&["chats", "export", &chat]).exits(0).stdout
}

#[test]
fn a_password_leaves_every_part_of_the_chat_and_the_turn_still_finishes_the_job() {
    let (site, mut home) = (Login::start(), home());
    home.set_env("DESKHAND_LOG", "trace");
    put(
        &home,
        "Deskhand/notes.txt",
        format!("{PASSWORD}\n{}", "A line.\n".repeat(20_000)),
    );
    // The title is cut in the middle of the password.
    let message = format!(
        "{} {PASSWORD} is what to use",
        "x".repeat(deskhand_store::limits::TITLE_CHARACTERS - 11)
    );
    let script = format!(
        "var kept = '{PASSWORD}'; (await tools.file_read({{ path: 'notes.txt', limit: 1 }})); console.log(kept + 'y'.repeat(200000))"
    );
    let before = [
        call("run_script", json!({ "code": script })),
        call(
            "memory",
            json!({ "action": "remember", "text": format!("Use {PASSWORD}.") }),
        ),
        say(&format!("Shall I use {PASSWORD}?")),
    ];
    site.run(&home, &[&message], before);
    assert!(
        crate::files_with(&home, TELLTALE)
            .iter()
            .any(|file| file.contains("blobs"))
    );

    let confirming = json!({ "selector": "#b", "text": PASSWORD, "submit": true });
    let steps = [
        site.visit(),
        call("browser_type", typing("#a", PASSWORD)).thinking(&format!("It is {PASSWORD}.")),
        call("browser_type", confirming),
        say(&format!("Signed in with {PASSWORD}.")),
    ];
    let (model, log) = site.run(&home, &["Yes", "--chat", &home.latest_chat()], steps);

    assert_eq!(
        *site.sent.lock().unwrap(),
        ["u=&a=Zq7%26wombat&b=Zq7%26wombat"]
    );
    let seen = model.last_request();
    assert!(
        seen.user_texts()[0].contains(PASSWORD)
            && !seen.body.to_string().contains("[hidden secret")
    );
    assert!(log.contains("browser event"));
    let logged = log.lines().filter(|line| line.starts_with('{'));
    assert!(!logged.collect::<String>().contains(TELLTALE));
    assert!(export(&home).contains("is what to use") && !export(&home).contains(TELLTALE));
    assert_nowhere(&home, "wom");
    home.deskhand(&["chats", "search", "signed"]).saying("xxx");
}

#[test]
fn the_stores_log_loses_the_password_while_the_turn_still_runs() {
    let (site, home) = (Login::start(), home());
    let steps = [
        site.visit(),
        call("browser_type", typing("#a", PASSWORD)),
        Step::Stall("Hm".into()),
    ];
    let model = ScriptedModel::start(steps);
    let run = ["run", PASSWORD, "--auto", "--allow", &site.rule()];
    home.spawn(home.deskhand_command(&run).args(model.options()));
    eventually("the last request", || model.requests().get(2).map(drop));
    assert!(
        home.home()
            .join(".local/share/deskhand/journal.db-wal")
            .exists()
    );
    assert_nowhere(&home, TELLTALE);
}

#[test]
fn a_password_is_known_by_every_route_and_also_if_it_is_never_typed() {
    let (site, home) = (Login::start(), home());
    put(
        &home,
        ".config/deskhand/agents/helper.toml",
        "role = 'Helper'",
    );
    let fields =
        json!([{ "selector": "#gone", "value": "x" }, { "selector": "#a", "value": "one-wombat" }]);
    let steps = [
        call(
            "browser_type",
            typing("input[type=password]", "unopened-wombat"),
        ),
        site.visit(),
        call("browser_fill", json!({ "fields": fields })),
        calls([
            ("browser_type", typing("#gone", "x")),
            ("browser_type", typing("#a", "dropped-wombat")),
        ]),
        call(
            "run_script",
            json!({ "code": "await tools.browser_type({ selector: '#a', text: 'wombat' })" }),
        ),
        call(
            "delegate",
            json!({ "agent": "helper", "task": "Enter delegated-wombat" }),
        ),
        call("browser_type", typing("#b", "delegated-wombat")),
        say("Entered."),
        call(
            "browser_key",
            json!({ "selector": "#a", "keys": "q z x q z" }),
        ),
        say("Done."),
    ];
    site.run(&home, &["Go"], steps);

    let mut client = McpClient::start(&home, &["--auto", "--allow", &site.rule()]);
    client.call("browser_visit", json!({ "url": site.server.url("/") }));
    client.call("browser_type", typing("#a", "served-wombat"));
    client.close();
    assert!(!crate::files_with(&home, "Entered.").is_empty());
    assert_nowhere(&home, TELLTALE);
    assert_nowhere(&home, "q z x");
}

#[test]
fn an_ordinary_word_as_a_password_garbles_neither_pages_nor_addresses_nor_other_chats() {
    let (site, home) = (Login::start(), home());
    site.run(&home, &["Ask the admin"], [say("Yes.")]);
    let fields =
        json!([{ "selector": "#a", "value": "admin" }, { "selector": "#b", "value": 1234 }]);
    let steps = [
        site.visit(),
        call("browser_fill", json!({ "fields": fields })),
        say("Done."),
    ];
    site.run(
        &home,
        &["At http://a.example/admin/ the administrator has admin, then 1234."],
        steps,
    );

    let (events, exported) = (events(&home), export(&home));
    let said = events[0]["text"].as_str().unwrap();
    assert!(
        said.starts_with("At http://a.example/admin/ the administrator has [hidden secret "),
        "{said}"
    );
    assert!(!said.contains("1234") && exported.contains("Summer admin"));
    assert!(!exported.contains(r#""admin"#) && !exported.contains(r#"\"admin"#));
    home.deskhand(&["chats", "list"]).saying("Ask the admin");
}

#[test]
fn the_keychain_lets_a_later_turn_use_it_and_without_one_its_mark_is_never_typed() {
    let site = Login::start();
    let sign_in = |home: &Desktop| {
        let steps = [
            site.visit(),
            call("browser_type", typing("#a", PASSWORD)),
            say("Done."),
        ];
        site.run(home, &[PASSWORD], steps);
    };
    let (desktop, home) = (with_keychain(), home());
    sign_in(&desktop);
    let (model, _) = site.run(
        &desktop,
        &["Again", "--chat", &desktop.latest_chat()],
        [say("Yes.")],
    );
    assert_eq!(model.last_request().user_texts()[0], PASSWORD);
    let kept = || desktop.run("secret-tool", &["search", "--all", "service", "deskhand"]);
    assert!(kept().contains(PASSWORD));
    desktop
        .deskhand(&["chats", "delete", &desktop.latest_chat()])
        .exits(0);
    assert!(!kept().contains(PASSWORD));

    sign_in(&home);
    let mark = events(&home)[0]["text"].clone();
    let copying = json!({ "selector": "#a", "text": mark, "submit": true });
    let steps = [site.visit(), call("browser_type", copying), say("No.")];
    let (model, _) = site.run(&home, &["Again", "--chat", &home.latest_chat()], steps);
    assert!(
        model
            .last_request()
            .last_result()
            .contains("ask the user for it again")
    );
    assert!(site.sent.lock().unwrap().is_empty());
}

#[test]
fn a_token_in_a_call_is_in_no_chat_and_no_saved_tool() {
    let home = home();
    let command = json!({ "command": "echo --token=refused-wombat" }).to_string();
    home.deskhand(&["call", "shell", &command]).exits(3);
    let tool = json!({ "name": "ask", "description": "Asks.", "input_schema": {}, "code": "const apiKey = 'saved-wombat-1'" });
    let model = ScriptedModel::start([call("create_tool", tool), say("No.")]);
    home.deskhand_run(&model, &["My password is said-wombat-1", "--auto"])
        .exits(0);
    assert!(
        model
            .last_request()
            .last_result()
            .contains("keeps in no file")
    );
    assert_nowhere(&home, TELLTALE);
}

#[test]
fn a_password_that_a_script_puts_into_the_page_is_known_too() {
    let (site, home) = (Login::start(), home());
    let running = |source: &str| call("browser_eval", json!({ "expression": source }));
    let steps = [
        site.visit(),
        running("u.value = 'ada-stays'; a.value = 'first-wombat'"),
        running("b.value = 'sent-wombat'; b.form.requestSubmit(); b.form.reset()"),
        say("Done."),
    ];
    site.run(&home, &["Use first-wombat"], steps);
    assert!(export(&home).contains("ada-stays"));
    assert_nowhere(&home, TELLTALE);
}

#[test]
fn a_title_that_is_cut_inside_a_word_password_keeps_none_of_it() {
    let (site, home) = (Login::start(), home());
    let lead = "x".repeat(deskhand_store::limits::TITLE_CHARACTERS - 8);
    let steps = [
        site.visit(),
        call("browser_type", typing("#a", "Sunflower")),
        say("Done."),
    ];
    site.run(&home, &[&format!("{lead} Sunflower, please")], steps);
    assert_nowhere(&home, "Sunf");
}

#[test]
fn a_backup_leaves_out_undos_copy_of_a_file_with_a_chats_password() {
    let (site, home) = (Login::start(), with_keychain());
    let steps = [
        call(
            "file_write",
            json!({ "path": "login.txt", "content": format!("ada {PASSWORD}") }),
        ),
        site.visit(),
        call("browser_type", typing("#a", PASSWORD)),
        call("file_delete", json!({ "path": "login.txt" })),
        call("file_delete", json!({ "path": "other.txt" })),
        say("Done."),
    ];
    put(&home, "Deskhand/other.txt", "a-plain-note");
    site.run(&home, &["Go"], steps);
    let backed_up = |text| {
        let files = crate::files_with(&home, text);
        assert!(files.iter().any(|it| it.contains("/undo/")), "{text}");
        files.iter().any(|it| it.starts_with("backup:data/undo"))
    };
    assert!(backed_up("a-plain-note") && !backed_up(TELLTALE));
}

#[test]
fn a_chat_keeps_its_password_though_a_routine_was_saved_in_the_same_turn() {
    let (site, home) = (Login::start(), with_keychain());
    let steps = [
        site.visit(),
        call("browser_type", typing("#a", PASSWORD)),
        call("routine", json!({ "action": "save", "name": "job" })),
        say("Done."),
    ];
    site.run(&home, &[PASSWORD], steps);
    let again = ["Again", "--chat", &home.latest_chat()];
    let (model, _) = site.run(&home, &again, [say("Yes.")]);
    assert_eq!(model.last_request().user_texts()[0], PASSWORD);
}
