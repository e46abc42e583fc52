use deskhand_agent::{Image, Message, ToolResult};
use deskhand_protocol::Reply;
use serde_json::{Value, json};

use crate::wire::{
    Asking, arguments, data_url, digest, items, portable_id, portable_name, result_text,
};

pub(super) fn body(asking: &Asking<'_>) -> Value {
    let mut input = Vec::new();
    for (index, message) in asking.messages.iter().enumerate() {
        match message {
            Message::User(text) => {
                let content = content(text, asking.pictures_of(index));
                input.push(json!({ "role": "user", "content": content }));
            }
            Message::Assistant(reply) => input.extend(assistant(reply, asking)),
            Message::Results(all) => input.extend(all.iter().map(result)),
        }
    }
    // Otherwise the provider keeps the chat.
    let mut body = json!({
        "model": asking.model, "stream": true, "store": false, "instructions": asking.system,
    });
    if !asking.omit.fields.caching {
        body["prompt_cache_key"] = digest(asking.system).into();
    }
    if asking.thinks() {
        body["reasoning"] = json!({ "summary": "auto" });
        body["include"] = json!(["reasoning.encrypted_content"]);
    }
    if let Some(effort) = asking.effort() {
        body["reasoning"]["effort"] = effort.into();
    }
    if !asking.tools.is_empty() {
        // Strict mode, the default, would make every optional argument required.
        let tools = asking.tools.iter().map(|tool| {
            json!({
                "type": "function", "name": tool.name, "description": tool.description,
                "parameters": tool.input_schema, "strict": false,
            })
        });
        body["tools"] = tools.collect();
    }
    body["input"] = input.into();
    body
}

fn content<'a>(text: &str, images: impl Iterator<Item = &'a Image>) -> Vec<Value> {
    let images = images.map(
        |image| json!({ "type": "input_image", "image_url": data_url(image), "detail": "auto" }),
    );
    let text = json!({ "type": "input_text", "text": text });
    [text].into_iter().chain(images).collect()
}

fn assistant(reply: &Reply, asking: &Asking<'_>) -> Vec<Value> {
    let mut output: Vec<Value> = match asking.raw(reply, super::FORMAT) {
        Some(raw) => items(raw).to_vec(),
        None => {
            let words = (!reply.text.trim().is_empty())
                .then(|| json!({ "type": "message", "role": "assistant", "content": reply.text }));
            let calls = reply.calls.iter();
            let calls =
                calls.map(|call| json!({ "type": "function_call", "name": portable_name(call) }));
            words.into_iter().chain(calls).collect()
        }
    };
    let calls = output
        .iter_mut()
        .filter(|item| item["type"] == "function_call");
    for (item, call) in calls.zip(&reply.calls) {
        item["call_id"] = portable_id(&call.id).into();
        item["arguments"] = Value::from(arguments(call)).to_string().into();
    }
    output
}

fn result(result: &ToolResult) -> Value {
    let output = match result.images.is_empty() {
        true => json!(result_text(result)),
        false => json!(content(result_text(result), result.images.iter())),
    };
    json!({ "type": "function_call_output", "call_id": portable_id(&result.call), "output": output })
}
