//! Refusals that asking for less can mend.

use deskhand_agent::{Message, ModelErrorKind, Request};

use crate::{failure::Failure, wire::Omit};

const PICTURES: &[&str] = &[
    "image",
    " vision",
    "multimodal",
    "multi-modal",
    "'input text'",
];
const TOOLS: &[&str] = &[
    "support tool",
    "support function",
    "tools is not supported",
    "tools are not supported",
    "function calling is not",
    "--jinja",
    "--enable-auto-tool-choice",
];
const SIGNATURES: &[&str] = &["signature", "encrypted", "`thinking`", "type 'reasoning'"];
const UNKNOWN_FIELD: &str = "The server does not know an optional field, so that is left out.";

/// What to leave out next, and why. One screenshot or stale signature in the history would
/// otherwise end the chat for good.
pub(crate) fn with_less(
    request: &Request<'_>,
    omit: Omit,
    failure: &Failure,
) -> Option<(&'static str, Omit)> {
    let signed =
        |message: &Message| matches!(message, Message::Assistant(reply) if reply.raw.is_some());
    let mut less = omit;
    // llama.cpp refuses pictures with a 500, but so does a server that merely stumbled over one.
    let is_refusal =
        failure.kind == ModelErrorKind::Rejected || failure.mentions(&["support", "missing data"]);
    let reason =
        if !omit.images && has_pictures(request) && is_refusal && failure.mentions(PICTURES) {
            less.images = true;
            BLIND
        } else if !omit.tools && failure.mentions(TOOLS) {
            less.tools = true;
            "This model has no tool calls of its own, so it will write them as text."
        } else if failure.kind != ModelErrorKind::Rejected {
            return None;
        } else if !omit.reasoning
            && request.messages.iter().any(signed)
            && failure.mentions(SIGNATURES)
        {
            less.reasoning = true;
            "The model's earlier reasoning is no longer valid, so it is left out."
        } else {
            // Only the field that is named goes: without caching, a long chat costs ten times as much.
            let gone = &mut less.fields;
            let fields: [(_, &[&str]); 4] = [
                (&mut gone.binding, &["block_binding", "anthropic-beta"]),
                (&mut gone.caching, &["cache_control", "prompt_cache_key"]),
                (&mut gone.usage, &["stream_options"]),
                (&mut gone.thinking, &["thinking", "reasoning"]),
            ];
            let mut fields = fields.into_iter();
            *fields
                .find(|(gone, words)| !**gone && failure.mentions(words))?
                .0 = true;
            UNKNOWN_FIELD
        };
    Some((reason, less))
}

pub(crate) const BLIND: &str = "The model refused the pictures, so it gets words instead.";

pub(crate) fn has_pictures(request: &Request<'_>) -> bool {
    let mut results = request.messages.iter().flat_map(Message::results);
    results.any(|result| !result.images.is_empty())
}
