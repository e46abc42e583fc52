use deskhand_agent::{Image, Message, ToolResult};
use deskhand_protocol::Reply;
use serde_json::{Value, json};

use crate::wire::{
    Asking, add_turn, arguments, items, portable_id, portable_name, result_text, text,
};

const MAX_TOKENS: usize = 32_000;

pub(super) fn body(asking: &Asking<'_>) -> Value {
    let mut turns = Vec::new();
    for (index, message) in asking.messages.iter().enumerate() {
        let (role, blocks) = match message {
            Message::User(text) => ("user", content(text, asking.pictures_of(index))),
            Message::Assistant(reply) => ("assistant", assistant(reply, asking)),
            Message::Results(all) => ("user", all.iter().map(result).collect()),
        };
        add_turn(&mut turns, role, blocks);
    }
    let longest = asking.profile.longest_answer;
    let max_tokens = longest.map_or(MAX_TOKENS, |most| most.min(MAX_TOKENS));
    let mut body = json!({ "model": asking.model, "max_tokens": max_tokens, "stream": true });
    if !asking.system.is_empty() {
        body["system"] = json!([text_block(asking.system)]);
    }
    if !asking.omit.fields.caching {
        // One mark moves with the chat. The other lets a new chat reuse the tools and the prompt.
        body["cache_control"] = json!({ "type": "ephemeral" });
        if let Some(system) = body.pointer_mut("/system/0") {
            system["cache_control"] = json!({ "type": "ephemeral" });
        }
    }
    if asking.thinks() {
        body["thinking"] = match asking.profile.needs_budget {
            true => json!({ "type": "enabled", "budget_tokens": max_tokens / 2 }),
            false => json!({ "type": "adaptive", "display": "summarized" }),
        };
    }
    if drops_stale_blocks(asking) {
        body["thinking"]["block_binding"] = json!({ "prefix_mismatch_behavior": "drop_block" });
    }
    if let Some(effort) = asking.effort() {
        body["output_config"] = json!({ "effort": effort });
    }
    if !asking.tools.is_empty() {
        let tools = asking.tools.iter().map(|tool| {
            json!({ "name": tool.name, "description": tool.description, "input_schema": tool.input_schema })
        });
        body["tools"] = tools.collect();
    }
    body["messages"] = turns
        .into_iter()
        .map(|(role, content)| json!({ "role": role, "content": content }))
        .collect();
    body
}

/// A signature is bound to all before it, which changes with the tools and the workspace.
pub(super) fn drops_stale_blocks(asking: &Asking<'_>) -> bool {
    asking.thinks() && !asking.profile.needs_budget && !asking.omit.fields.binding
}

fn text_block(text: &str) -> Value {
    json!({ "type": "text", "text": text })
}

fn content<'a>(text: &str, images: impl Iterator<Item = &'a Image>) -> Vec<Value> {
    let images = images.map(|image| {
        json!({ "type": "image", "source": { "type": "base64", "media_type": image.media_type, "data": image.base64 } })
    });
    [text_block(text)].into_iter().chain(images).collect()
}

fn assistant(reply: &Reply, asking: &Asking<'_>) -> Vec<Value> {
    let mut blocks: Vec<Value> = match asking.raw(reply, super::FORMAT) {
        Some(raw) => items(raw).to_vec(),
        None => {
            let calls = reply.calls.iter().map(|call| {
                json!({ "type": "tool_use", "id": "", "name": portable_name(call), "input": arguments(call) })
            });
            [text_block(&reply.text)].into_iter().chain(calls).collect()
        }
    };
    let uses = blocks
        .iter_mut()
        .filter(|block| block["type"] == "tool_use");
    for (block, call) in uses.zip(&reply.calls) {
        block["id"] = portable_id(&call.id).into();
    }
    // Empty text is refused. Empty thinking is not, and must stay for its signature.
    blocks.retain(|block| block["type"] != "text" || !text(&block["text"]).trim().is_empty());
    blocks
}

fn result(result: &ToolResult) -> Value {
    json!({
        "type": "tool_result",
        "tool_use_id": portable_id(&result.call),
        "content": content(result_text(result), result.images.iter()),
        // An error result may hold only text.
        "is_error": result.is_error && result.images.is_empty(),
    })
}
