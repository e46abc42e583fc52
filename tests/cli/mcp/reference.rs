//! The reference servers, through a chat.

use deskhand_kit::{
    installed,
    model::{ScriptedModel, call, calls, say},
};
use serde_json::json;

use crate::{events, home, read, terminal::Terminal};

fn server(name: &str) -> String {
    let script = installed(&format!(
        "mcp-servers/node_modules/@modelcontextprotocol/server-{name}/dist/index.js"
    ));
    assert!(
        script.exists(),
        "{} is missing: run scripts/mcp-peers",
        script.display()
    );
    format!("node {}", script.display())
}

#[test]
fn everything_gives_text_pictures_structure_progress_resources_and_prompts() {
    let home = home();
    let model = ScriptedModel::start([
        calls([
            (
                "everything__get-sum",
                json!({ "a": 2, "b": 40, "description": "To add" }),
            ),
            ("everything__get-tiny-image", json!({})),
            (
                "everything__trigger-long-running-operation",
                json!({ "duration": 0.4, "steps": 4 }),
            ),
            ("everything__list_resources", json!({})),
            (
                "everything__read_resource",
                json!({ "uri": "demo://resource/dynamic/text/7" }),
            ),
            ("everything__list_prompts", json!({})),
            (
                "everything__get_prompt",
                json!({ "name": "args-prompt", "arguments": { "city": "Bern" } }),
            ),
            ("everything__get-sum", json!({ "a": "x" })),
        ]),
        call(
            "run_script",
            json!({ "code": "typeof (await tools['everything__get-structured-content']({location: 'Chicago'})).humidity" }),
        ),
        say("Done."),
    ]);
    let flags = [
        "Go",
        "--json",
        "--mcp",
        &server("everything"),
        "--allow",
        "mcp(everything)",
    ];
    home.deskhand_run(&model, &flags)
        .exits(0)
        .saying(r#""text":"25%"#);
    let seen = model.last_request();
    assert!(seen.tool_names().contains(&"everything__echo".into()));
    assert!(seen.body.to_string().contains("data:image/png"));
    let told = [
        "is 42",
        "image",
        "completed",
        "demo://resource/dynamic/text/{resourceId}",
        "Resource 7",
        "args-prompt(city, state?)",
        "Bern",
        "nvalid",
        "number",
    ];
    assert_eq!(seen.results().len(), told.len());
    for (result, told) in seen.results().iter().zip(told) {
        assert!(result.contains(told), "no {told} in {result}");
    }
    let failed = events(&home)
        .into_iter()
        .filter(|event| event["outcome"]["status"] == "failed");
    assert_eq!(failed.count(), 1);
}

#[test]
fn everythings_form_is_filled_in_by_the_user() {
    let home = home();
    let model = ScriptedModel::start([
        call("everything__trigger-elicitation-request", json!({})),
        say("Done."),
    ]);
    let line = format!(
        "run Go --auto --mcp '{}' {}",
        server("everything"),
        model.options().join(" ")
    );
    let mut terminal = Terminal::start(&home, &line);
    let mut answers = ["1\n", "Ada\n", "yes\n"].into_iter();
    loop {
        let shown = terminal.wait_for_any(&["own answer: ", "Your answer: ", "Done."]);
        if shown.ends_with("Done.") {
            break;
        }
        assert!(
            shown.contains("| The MCP server everything asks"),
            "{shown}"
        );
        terminal.type_in(answers.next().unwrap_or("Leave it out\n"));
    }
    let result = model.last_request().last_result();
    assert!(
        result.contains(r#""name": "Ada""#) && result.contains(r#""check": true"#),
        "{result}"
    );
}

#[test]
fn filesystem_does_what_a_rule_allows_and_no_more() {
    let home = home();
    let path = home.workspace().join("note.txt");
    let model = ScriptedModel::start([
        call(
            "filesystem__write_file",
            json!({ "path": path, "content": "Hello" }),
        ),
        call("filesystem__read_text_file", json!({ "path": path })),
        say("Done."),
    ]);
    let command = format!("{} {}", server("filesystem"), home.workspace().display());
    home.deskhand_run(
        &model,
        &[
            "Go",
            "--mcp",
            &command,
            "--allow",
            "mcp(filesystem/write_file)",
        ],
    )
    .exits(0);
    assert_eq!(read(&home, "note.txt").unwrap(), "Hello");
    assert!(
        model
            .last_request()
            .last_result()
            .contains("--allow 'mcp(filesystem/read_text_file)'")
    );
}
