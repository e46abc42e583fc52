use std::collections::HashSet;

use deskhand_agent::{Image, Message, ToolResult};
use deskhand_protocol::Reply;
use serde_json::{Value, json};

use crate::wire::{Asking, add_turn, arguments, caption, items, portable_name, result_text};

/// What Google's own client sends for a call that another model made.
const NO_SIGNATURE: &str = "skip_thought_signature_validator";

pub(super) fn body(asking: &Asking<'_>) -> Value {
    // A response carries an id only if its call did.
    let (mut turns, mut named) = (Vec::new(), HashSet::new());
    for (index, message) in asking.messages.iter().enumerate() {
        let (role, parts) = match message {
            Message::User(text) => ("user", content(text, asking.pictures_of(index))),
            Message::Assistant(reply) => ("model", assistant(reply, asking, &mut named)),
            Message::Results(all) => ("user", results(index, all, asking, &named)),
        };
        add_turn(&mut turns, role, parts);
    }
    let mut body = json!({});
    if !asking.system.is_empty() {
        body["systemInstruction"] = json!({ "parts": [{ "text": asking.system }] });
    }
    if asking.thinks() {
        body["generationConfig"]["thinkingConfig"]["includeThoughts"] = true.into();
    }
    if let Some(effort) = asking.effort() {
        body["generationConfig"]["thinkingConfig"]["thinkingLevel"] = effort.to_uppercase().into();
    }
    if !asking.tools.is_empty() {
        let tools = asking.tools.iter().map(|tool| {
            json!({ "name": tool.name, "description": tool.description, "parametersJsonSchema": tool.input_schema })
        });
        body["tools"] = json!([{ "functionDeclarations": tools.collect::<Value>() }]);
    }
    body["contents"] = turns
        .into_iter()
        .map(|(role, parts)| json!({ "role": role, "parts": parts }))
        .collect();
    body
}

fn picture(image: &Image) -> Value {
    json!({ "inlineData": { "mimeType": image.media_type, "data": image.base64 } })
}

fn content<'a>(text: &str, images: impl Iterator<Item = &'a Image>) -> Vec<Value> {
    let text = json!({ "text": text });
    [text].into_iter().chain(images.map(picture)).collect()
}

fn assistant<'a>(
    reply: &'a Reply,
    asking: &Asking<'_>,
    named: &mut HashSet<&'a str>,
) -> Vec<Value> {
    let Some(raw) = asking.raw(reply, super::FORMAT) else {
        let words = (!reply.text.trim().is_empty()).then(|| json!({ "text": reply.text }));
        let calls = reply.calls.iter().map(|call| {
            json!({ "functionCall": { "name": portable_name(call), "args": arguments(call) }, "thoughtSignature": NO_SIGNATURE })
        });
        return words.into_iter().chain(calls).collect();
    };
    let mut parts = items(raw).to_vec();
    let calls = parts
        .iter_mut()
        .filter_map(|part| part.get_mut("functionCall"));
    for (part, call) in calls.zip(&reply.calls) {
        if let Some(id) = part.get_mut("id") {
            *id = call.id.as_str().into();
            named.insert(&call.id);
        }
    }
    parts
}

fn results(
    index: usize,
    results: &[ToolResult],
    asking: &Asking<'_>,
    named: &HashSet<&str>,
) -> Vec<Value> {
    // Before Gemini 3 a response could hold no picture.
    let inside = !asking.model.contains("gemini-2");
    let (mut parts, mut pictures) = (Vec::new(), Vec::new());
    for result in results {
        let key = if result.is_error { "error" } else { "output" };
        let mut response = json!({ "name": asking.tool_of(index, result), "response": { key: result_text(result) } });
        if named.contains(result.call.as_str()) {
            response["id"] = result.call.as_str().into();
        }
        match result.images.as_slice() {
            [] => {}
            images if inside => response["parts"] = images.iter().map(picture).collect(),
            images => pictures.extend(content(&caption(result), images.iter())),
        }
        parts.push(json!({ "functionResponse": response }));
    }
    parts.extend(pictures);
    parts
}
