use std::mem;

use deskhand_agent::{Answer, ModelErrorKind};
use deskhand_protocol::{Live, RawReply, Reply, ToolCall, Usage};
use serde_json::Value;

use crate::{
    failure::Failure,
    wire::{
        Decoder, MALFORMED, OUT_OF_TOKENS, REFUSED, add_reasoning, add_text, count, event, items,
        text,
    },
};

#[derive(Default)]
pub(super) struct Stream {
    reply: Reply,
    parts: Vec<Value>,
    bytes: usize,
    finish_reason: Option<String>,
}

impl Decoder for Stream {
    fn bytes(&self) -> usize {
        self.bytes
    }

    fn feed(&mut self, data: &str, show: &dyn Fn(Live)) -> Result<Option<Answer>, Failure> {
        let chunk = event(data)?;
        let (candidate, usage) = (&chunk["candidates"][0], &chunk["usageMetadata"]);
        if usage["promptTokenCount"].is_u64() {
            self.reply.usage = Usage {
                input_tokens: count(&usage["promptTokenCount"]),
                cached_tokens: count(&usage["cachedContentTokenCount"]),
                cache_written_tokens: 0,
                output_tokens: count(&usage["candidatesTokenCount"])
                    .saturating_add(count(&usage["thoughtsTokenCount"])),
            };
        }
        for part in items(&candidate["content"]["parts"]) {
            self.bytes += (part["text"].as_str()).map_or_else(|| part.to_string().len(), str::len);
            self.part(part, show);
        }
        let blocked = chunk["promptFeedback"]["blockReason"].as_str();
        if candidate["finishReason"] == "MISSING_THOUGHT_SIGNATURE" {
            return Err(Failure::new(
                ModelErrorKind::Rejected,
                "A thought signature is missing.",
            ));
        }
        if let Some(reason) = candidate["finishReason"].as_str().or(blocked) {
            self.finish_reason = Some(reason.to_owned());
        }
        Ok(None)
    }

    fn end(&mut self) -> Option<Answer> {
        let cut_short = match self.finish_reason.as_deref()? {
            "STOP" => None,
            "MAX_TOKENS" => Some(OUT_OF_TOKENS.into()),
            "MALFORMED_FUNCTION_CALL" | "UNEXPECTED_TOOL_CALL" => Some(MALFORMED.into()),
            reason => Some(format!("{REFUSED} ({reason})")),
        };
        let mut reply = mem::take(&mut self.reply);
        reply.raw = (!self.parts.is_empty()).then(|| RawReply {
            format: super::FORMAT.into(),
            json: mem::take(&mut self.parts).into(),
        });
        Some(Answer { reply, cut_short })
    }
}

impl Stream {
    fn part(&mut self, part: &Value, show: &dyn Fn(Live)) {
        let (piece, is_thought) = (text(&part["text"]), part["thought"] == true);
        match is_thought {
            true => add_reasoning(&mut self.reply, piece, show),
            false => add_text(&mut self.reply, piece, show),
        }
        if let Some(call) = part.get("functionCall") {
            self.reply.calls.push(ToolCall {
                id: text(&call["id"]).to_owned(),
                tool: text(&call["name"]).to_owned(),
                arguments: call.get("args").map_or("{}".into(), Value::to_string),
            });
        }
        // A signature must go back on the very part that carried it, so only unsigned text is joined.
        let is_plain =
            |part: &Value| part["text"].is_string() && part["thoughtSignature"].is_null();
        let last = self.parts.last_mut().filter(|last| is_plain(last));
        match last.and_then(|last| last.get_mut("text")) {
            _ if is_plain(part) && (is_thought || piece.is_empty()) => {}
            Some(Value::String(before)) if is_plain(part) => before.push_str(piece),
            _ => self.parts.push(part.clone()),
        }
    }
}
