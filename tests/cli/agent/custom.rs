//! Tools of the user's own.

use std::fs::File;

use axum::{
    Router,
    http::{HeaderMap, Uri},
};
use deskhand_kit::{
    desktop::{Desktop, Options},
    model::{ScriptedModel, call, say},
    programs::Ran,
    server::Server,
};
use serde_json::{Value, json};

use super::run_script;
use crate::{home, put, read, terminal::Terminal};

fn shout() -> Value {
    json!({
        "name": "shout",
        "description": "Save a word in capitals.",
        "input_schema": { "type": "object", "properties": { "word": { "type": "string" } }, "required": ["word"] },
        "code": "const loud = input.word.toUpperCase();\nawait tools.file_write({path: 'loud', content: loud});\nreturn { loud }",
    })
}

#[test]
fn a_script_becomes_a_tool_once_the_user_has_seen_it_and_gains_no_rights() {
    let home = home();
    home.deskhand(&["call", "create_tool", &shout().to_string()])
        .exits(3);
    let model = ScriptedModel::start([
        call("create_tool", shout()),
        call("shout", json!({ "word": "hi" })),
        say("Done."),
    ]);
    let mut terminal = Terminal::start(&home, &format!("run Go {}", model.options().join(" ")));
    let shown = terminal.wait_for("say why not: ");
    assert!(
        shown.contains("| return { loud }") && !shown.contains("lways"),
        "{shown}"
    );
    terminal.type_in("y\n");
    assert!(terminal.wait_for("say why not: ").contains("| HI"));
    terminal.type_in("y\n");
    terminal.wait_for("Done.");
    assert_eq!(read(&home, "loud").unwrap(), "HI");

    run_script(&home, "(await tools.shout({word: 'ho'})).loud", &["--auto"])
        .exits(0)
        .saying("HO");
    home.deskhand(&["call", "shout", r#"{"word": "x"}"#])
        .exits(1)
        .saying("--allow 'write(");
    home.deskhand(&["call", "shout", r#"{"word": 1}"#])
        .exits(1)
        .saying("is not of type \"string\" at /word");
    home.deskhand(&["tools"]).saying("Save a word in capitals.");
}

#[test]
fn a_bad_tool_is_refused_with_its_fault() {
    let home = home();
    for (field, value, told) in [
        ("name", json!("file_read"), "own names"),
        ("name", json!("../x"), "cannot be a tool's name"),
        ("name", json!("github__push"), "cannot be a tool's name"),
        (
            "input_schema",
            json!({ "type": "array" }),
            "must describe an object",
        ),
        ("code", json!("1\nif ("), "line 2"),
    ] {
        let mut tool = shout();
        tool[field] = value;
        home.deskhand(&["call", "create_tool", &tool.to_string(), "--auto"])
            .exits(1)
            .saying(told);
    }
    put(
        &home,
        ".config/deskhand/tools/broken.toml",
        "description = 'x'\nscrip = '1'",
    );
    put(
        &home,
        ".config/deskhand/tools/calculator.toml",
        "description = 'x'\nscript = '0'",
    );
    home.deskhand(&["tools"])
        .exits(0)
        .saying("broken.toml has a mistake")
        .saying("line 2");
    home.deskhand(&["call", "calculator", r#"{"expression": "6*7"}"#])
        .exits(0)
        .saying("42");
}

const WORD: &str = "[input_schema.properties]\nword = { type = 'string' }\ncount = { type = 'integer', default = 2 }\nnote = { type = 'string' }\n";

#[test]
fn a_command_gets_its_arguments_as_they_are_and_a_secret_that_the_model_never_sees() {
    let mut home = home();
    let command = r#"[command]
        program = "sh"
        args = ["-c", "printf '%s|' \"$@\" $TOKEN ${#TOKEN}; touch made", "sh", "{word}", "n={count}", "{note}"]
        env = { TOKEN = "{secret:shop}" }"#;
    put(
        &home,
        ".config/deskhand/tools/echo.toml",
        format!("description = 'Echo.'\n{WORD}{command}"),
    );
    let word = r#"{"word": "a; $(b) {secret:shop}"}"#;
    home.deskhand(&["call", "echo", word]).exits(3);
    home.deskhand(&["call", "echo", word, "--auto"])
        .exits(1)
        .saying("deskhand secrets set shop");
    assert_eq!(read(&home, "made"), None);

    home.set_env("DESKHAND_SECRET_SHOP", "hunter2");
    home.deskhand(&["call", "echo", word, "--auto"])
        .exits(0)
        .saying("a; $(b) {secret:shop}|n=2|[key hidden]|7|");
    home.deskhand(&["undo"]).exits(0);
    assert_eq!(read(&home, "made"), None);
    home.deskhand(&["call", "echo", r#"{"word": "--help"}"#, "--auto"])
        .exits(1)
        .saying("taken for an option");
}

#[test]
fn an_http_call_goes_to_its_own_host_with_a_secret_from_the_keychain() {
    let desktop = Desktop::with(Options {
        keyring: true,
        ..Options::default()
    });
    let echo = async |uri: Uri, headers: HeaderMap, body: String| {
        let key = headers["authorization"].to_str().unwrap();
        json!({ "to": uri.to_string(), "right": key == "Bearer hun+ter/2=", "key": key, "body": body })
            .to_string()
    };
    let server = Server::start(Router::new().fallback(echo));
    let http = format!(
        "[http]\nmethod = 'post'\nurl = '{}'\nheaders = {{ Authorization = 'Bearer {{secret:shop}}' }}\nquery = {{ n = '{{note}}', k = '{{secret:shop}}' }}\nbody = {{ count = '{{count}}', note = '{{note}}' }}",
        server.url("/items/{word}")
    );
    put(
        &desktop,
        ".config/deskhand/tools/order.toml",
        format!("description = 'Order.'\n{WORD}{http}"),
    );
    put(&desktop, "secret", "hun+ter/2=\n");
    let file = File::open(desktop.home().join("secret")).unwrap();
    Ran::of(
        desktop
            .deskhand_command(&["secrets", "set", "shop"])
            .stdin(file),
    )
    .exits(0);

    let order = |word: &str, flags: &[&str]| {
        desktop.deskhand(
            &[
                &["call", "order", &json!({ "word": word }).to_string()],
                flags,
            ]
            .concat(),
        )
    };
    order("x", &[]).exits(3);
    order("..", &["--auto"]).exits(1);
    assert_eq!(
        order("a/b c?", &["--auto", "--json"]).exits(0).json()["data"],
        json!({ "to": "/items/a%2Fb%20c%3F?k=[key hidden]", "right": true, "key": "Bearer [key hidden]", "body": "{\"count\":2}" })
    );
    desktop.deskhand(&["secrets", "forget", "shop"]).exits(0);
    order("x", &["--auto"]).exits(1).saying("is missing");

    put(
        &desktop,
        ".config/deskhand/tools/order.toml",
        format!("description = 'Order.'\n{WORD}[http]\nurl = 'https://{{word}}/'"),
    );
    order("x", &["--auto"])
        .exits(1)
        .saying("cannot hold a parameter");
}
