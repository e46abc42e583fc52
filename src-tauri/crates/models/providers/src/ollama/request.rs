use deskhand_agent::{Image, Message};
use deskhand_protocol::Reply;
use serde_json::{Value, json};

use crate::{
    chat_completions::tool,
    wire::{Asking, arguments, caption, portable_name, result_text},
};

pub(super) fn body(asking: &Asking<'_>) -> Value {
    let mut messages = vec![json!({ "role": "system", "content": asking.system })];
    for (index, message) in asking.messages.iter().enumerate() {
        match message {
            Message::User(text) => messages.push(user(text, asking.pictures_of(index))),
            Message::Assistant(reply) => messages.push(assistant(reply, asking)),
            Message::Results(all) => {
                messages.extend(all.iter().map(|result| {
                    json!({
                        "role": "tool", "content": result_text(result),
                        "tool_name": asking.tool_of(index, result), "tool_call_id": result.call,
                    })
                }));
                // Most templates show a picture only in a user's message.
                let pictured = all.iter().filter(|result| !result.images.is_empty());
                messages
                    .extend(pictured.map(|result| user(&caption(result), result.images.iter())));
            }
        }
    }
    // Left to itself it has 4,096 tokens, and makes room by dropping the oldest without a word.
    let mut body = json!({
        "model": asking.model, "stream": true, "truncate": false, "shift": false,
        "options": { "num_ctx": super::context(asking.profile) },
    });
    match asking.effort() {
        Some("none") => body["think"] = false.into(),
        Some(effort) => body["think"] = effort.into(),
        None if asking.thinks() => body["think"] = true.into(),
        None => {}
    }
    if !asking.tools.is_empty() {
        body["tools"] = asking.tools.iter().map(tool).collect();
    }
    body["messages"] = messages.into();
    body
}

fn user<'a>(text: &str, images: impl Iterator<Item = &'a Image>) -> Value {
    let mut message = json!({ "role": "user", "content": text });
    let images: Vec<&str> = images.map(|image| image.base64.as_str()).collect();
    if !images.is_empty() {
        message["images"] = images.into();
    }
    message
}

fn assistant(reply: &Reply, asking: &Asking<'_>) -> Value {
    let mut message = json!({ "role": "assistant", "content": reply.text });
    if asking.is_own(reply) && !reply.reasoning.is_empty() {
        message["thinking"] = reply.reasoning.as_str().into();
    }
    if !reply.calls.is_empty() {
        let calls = reply.calls.iter().map(|call| {
            json!({ "id": call.id, "function": { "name": portable_name(call), "arguments": arguments(call) } })
        });
        message["tool_calls"] = calls.collect();
    }
    message
}
