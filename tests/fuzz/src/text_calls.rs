//! A model's text with calls in it. It reads the same however it is cut, and runs nothing if it breaks off.

use deskhand_agent::{Answer, Request, TextReader};
use deskhand_protocol::ToolInfo;
use serde_json::json;

pub fn check(input: &[u8]) -> bool {
    let text = String::from_utf8_lossy(input);
    let properties = json!({ "path": { "type": "string" }, "limit": { "type": "integer" } });
    let tools = [ToolInfo {
        name: "file_read".into(),
        group: "files".into(),
        description: String::new(),
        input_schema: json!({ "type": "object", "properties": properties }),
        read_only: true,
        ..ToolInfo::default()
    }];
    let request = Request {
        system: "",
        messages: &[],
        tools: &tools,
        loaded: &[],
    };
    let characters = Vec::from_iter(text.chars());
    let read = |size: usize| -> Answer {
        let mut reader = TextReader::new(&request);
        for piece in characters.chunks(size) {
            reader.push(&String::from_iter(piece), &|_| {});
        }
        reader.finish(&|_| {})
    };
    let whole = read(usize::MAX);
    assert_eq!(whole, read(1));
    assert_eq!(whole, read(2 + input.len() % 7));
    assert!(whole.cut_short.is_none() || whole.reply.calls.is_empty());
    !whole.reply.calls.is_empty()
}
