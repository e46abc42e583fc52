use deskhand_agent::{Message, Request, TextReader, ToolResult};
use deskhand_local_model::{Dialect, wire::Job};
use deskhand_protocol::{Reply, ToolCall, ToolInfo};
use serde_json::json;

fn tool(name: &str) -> ToolInfo {
    let change = json!({ "type": "object", "required": ["old"], "properties": { "old": { "type": "string" } } });
    ToolInfo {
        name: name.into(),
        group: "files".into(),
        description: "Edit a file.".into(),
        input_schema: json!({ "type": "object", "required": ["path"], "properties": {
            "mode": { "type": "string", "enum": ["a", "b"], "default": "a" },
            "path": { "type": "string", "description": "From the workspace." },
            "changes": { "type": "array", "items": change },
        } }),
        read_only: false,
        ..ToolInfo::default()
    }
}

fn job(dialect: Dialect, messages: &[Message], tools: &[ToolInfo]) -> Job {
    dialect.job(
        &Request {
            loaded: &[],
            system: "Be brief.",
            messages,
            tools,
        },
        0.0,
    )
}

#[test]
fn a_tool_takes_one_line_and_a_shared_parameter_is_explained_once() {
    let job = job(
        Dialect::Tags,
        &[Message::User("Hi".into())],
        &[tool("edit"), tool("patch")],
    );
    let lines = r#"<tools>
edit(path, mode?: "a"|"b" = "a", changes?: [{old}]) Edit a file. path: From the workspace.
patch(path, mode?: "a"|"b" = "a", changes?: [{old}]) Edit a file.
</tools>"#;
    assert!(
        job.messages[0].content.contains(lines),
        "{}",
        job.messages[0].content
    );
}

#[test]
fn a_past_call_is_written_so_that_it_reads_back_the_same() {
    let call = ToolCall {
        id: String::new(),
        tool: "edit".into(),
        arguments: json!({ "path": "\n12 \"é\"\n", "changes": [{ "old": "<a>\n" }] }).to_string(),
    };
    let messages = [
        Message::User("Edit it".into()),
        Message::Assistant(Reply {
            calls: vec![call.clone()],
            ..Reply::default()
        }),
        Message::Results(vec![ToolResult {
            call: String::new(),
            text: "Done".into(),
            images: Vec::new(),
            is_error: false,
        }]),
    ];
    let tools = [tool("edit")];
    for dialect in [Dialect::Tags, Dialect::Json] {
        let job = job(dialect, &messages, &tools);
        assert_eq!(job.marks, [0, 1, 3]);
        let request = Request {
            loaded: &[],
            system: "",
            messages: &[],
            tools: &tools,
        };
        let mut reader = TextReader::new(&request);
        reader.push(&job.messages[2].content, &drop);
        assert_eq!(
            reader.finish(&drop).reply.calls,
            std::slice::from_ref(&call),
            "{dialect:?}"
        );
    }
}
