use deskhand_agent::{Image, Message, ToolResult};
use deskhand_protocol::{Reply, ToolInfo};
use serde_json::{Value, json};

use super::ChatCompletions::{self, DeepSeek, OpenRouter};
use crate::wire::{Asking, arguments, caption, data_url, portable_id, portable_name, result_text};

pub(super) fn body(dialect: ChatCompletions, asking: &Asking<'_>) -> Value {
    let mut messages = vec![json!({ "role": "system", "content": asking.system })];
    for (index, message) in asking.messages.iter().enumerate() {
        match message {
            Message::User(text) => {
                let parts = parts(text, asking.pictures_of(index));
                let content = match parts.len() {
                    1 => json!(text),
                    _ => json!(parts),
                };
                messages.push(json!({ "role": "user", "content": content }));
            }
            Message::Assistant(reply) => messages.push(assistant(reply, dialect, asking)),
            Message::Results(all) => messages.extend(results(all)),
        }
    }
    let mut body = json!({ "model": asking.model, "stream": true });
    if !asking.omit.fields.usage {
        body["stream_options"] = json!({ "include_usage": true });
    }
    // The other makers cache unasked.
    if dialect == OpenRouter && asking.model.contains("anthropic/") && !asking.omit.fields.caching {
        body["cache_control"] = json!({ "type": "ephemeral" });
    }
    match (dialect, asking.effort()) {
        (OpenRouter, Some(effort)) => body["reasoning"] = json!({ "effort": effort }),
        (OpenRouter, None) if asking.thinks() => body["reasoning"] = json!({ "enabled": true }),
        (_, Some(effort)) => body["reasoning_effort"] = effort.into(),
        _ => {}
    }
    if !asking.tools.is_empty() {
        body["tools"] = asking.tools.iter().map(tool).collect();
    }
    body["messages"] = messages.into();
    body
}

pub(crate) fn tool(tool: &ToolInfo) -> Value {
    json!({
        "type": "function",
        "function": { "name": tool.name, "description": tool.description, "parameters": tool.input_schema },
    })
}

fn assistant(reply: &Reply, dialect: ChatCompletions, asking: &Asking<'_>) -> Value {
    let mut message = json!({ "role": "assistant", "content": reply.text });
    let raw = asking.raw(reply, super::FORMAT).unwrap_or(&Value::Null);
    // It demands the field on every answer, another model's too.
    if dialect == DeepSeek {
        message["reasoning_content"] = "".into();
    }
    // A server wants back the field that it sent, and refuses the others.
    for field in ["reasoning_content", "reasoning_details"] {
        if !raw[field].is_null() {
            message[field] = raw[field].clone();
        }
    }
    if !reply.calls.is_empty() {
        let calls = reply.calls.iter().enumerate().map(|(index, call)| {
            let function =
                json!({ "name": portable_name(call), "arguments": Value::from(arguments(call)).to_string() });
            let mut call =
                json!({ "id": portable_id(&call.id), "type": "function", "function": function });
            if let extra @ Value::Object(_) = &raw["extra_content"][index.to_string()] {
                call["extra_content"] = extra.clone();
            }
            call
        });
        message["tool_calls"] = calls.collect();
    }
    message
}

fn parts<'a>(text: &str, images: impl Iterator<Item = &'a Image>) -> Vec<Value> {
    let images =
        images.map(|image| json!({ "type": "image_url", "image_url": { "url": data_url(image) } }));
    let text = json!({ "type": "text", "text": text });
    [text].into_iter().chain(images).collect()
}

/// A tool message cannot hold images, so they follow in one user message after all the results.
fn results(results: &[ToolResult]) -> Vec<Value> {
    let (mut messages, mut pictures) = (Vec::new(), Vec::new());
    for result in results {
        let id = portable_id(&result.call);
        messages
            .push(json!({ "role": "tool", "tool_call_id": id, "content": result_text(result) }));
        if !result.images.is_empty() {
            pictures.extend(parts(&caption(result), result.images.iter()));
        }
    }
    if !pictures.is_empty() {
        messages.push(json!({ "role": "user", "content": pictures }));
    }
    messages
}
