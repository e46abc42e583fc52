use std::mem;

use deskhand_agent::Answer;
use deskhand_protocol::{Live, RawReply, Reply, ToolCall, Usage};
use serde_json::{Map, Value};

use super::ChatCompletions;
use crate::{
    failure::Failure,
    wire::{Decoder, OUT_OF_TOKENS, REFUSED, add_reasoning, add_text, count, event, items, text},
};

#[derive(Default)]
pub(super) struct Stream {
    dialect: ChatCompletions,
    reply: Reply,
    /// The `index` that each call came with.
    indexes: Vec<Option<u64>>,
    wants_reasoning_back: bool,
    /// OpenRouter's signed reasoning.
    details: Vec<Value>,
    /// Gemini's signatures, by the position of their call.
    extras: Map<String, Value>,
    other_bytes: usize,
    finished: bool,
    cut_short: Option<&'static str>,
}

impl Decoder for Stream {
    fn bytes(&self) -> usize {
        self.reply.text.len() + self.reply.reasoning.len() + self.other_bytes
    }

    fn feed(&mut self, data: &str, show: &dyn Fn(Live)) -> Result<Option<Answer>, Failure> {
        if data.trim() == "[DONE]" {
            // Without a reason for the end, a call's arguments may simply not have come yet.
            let is_bare = |call: &ToolCall| call.arguments.trim().is_empty();
            if !self.finished && self.reply.calls.iter().any(is_bare) {
                return Err(Failure::broken_off());
            }
            return Ok(Some(self.answer()));
        }
        let chunk = event(data)?;
        if let usage @ Value::Object(_) = &chunk["usage"] {
            self.count(usage);
        }
        let choice = &chunk["choices"][0];
        self.delta(&choice["delta"], show);
        let reason = text(&choice["finish_reason"]);
        self.finished |= !reason.is_empty();
        match reason {
            "length" => self.cut_short = Some(OUT_OF_TOKENS),
            "content_filter" => self.cut_short = Some(REFUSED),
            "error" | "abort" | "insufficient_system_resource" => return Err(Failure::broken_off()),
            _ => {}
        }
        Ok(None)
    }
}

impl Stream {
    pub fn new(dialect: ChatCompletions) -> Self {
        Self {
            dialect,
            ..Self::default()
        }
    }

    fn count(&mut self, usage: &Value) {
        let details = &usage["prompt_tokens_details"];
        self.reply.usage = Usage {
            input_tokens: count(&usage["prompt_tokens"]),
            cached_tokens: count(&details["cached_tokens"])
                .max(count(&usage["prompt_cache_hit_tokens"])),
            cache_written_tokens: count(&details["cache_write_tokens"]),
            output_tokens: count(&usage["completion_tokens"]),
        };
        // Another server's `cost` may be in any currency.
        if self.dialect == ChatCompletions::OpenRouter {
            let own_key = usage["cost_details"]["upstream_inference_cost"].as_f64();
            let own_key = own_key
                .filter(|_| usage["is_byok"] == true)
                .unwrap_or_default();
            let cost = usage["cost"].as_f64().map(|cost| cost + own_key);
            self.reply.cost = cost.filter(|cost| *cost >= 0.0);
        }
    }

    fn delta(&mut self, delta: &Value, show: &dyn Fn(Live)) {
        let first_of = |keys: [&str; 2]| {
            keys.into_iter()
                .map(|key| text(&delta[key]))
                .find(|piece| !piece.is_empty())
        };
        self.wants_reasoning_back |= delta["reasoning_content"].is_string();
        if let Some(piece) = first_of(["reasoning_content", "reasoning"]) {
            add_reasoning(&mut self.reply, piece, show);
        }
        if let Some(piece) = first_of(["content", "refusal"]) {
            add_text(&mut self.reply, piece, show);
        }
        for piece in items(&delta["reasoning_details"]) {
            self.other_bytes += piece.to_string().len();
            self.detail_piece(piece);
        }
        for piece in items(&delta["tool_calls"]) {
            self.other_bytes += piece.to_string().len();
            self.call_piece(piece);
        }
    }

    /// A block's text comes in pieces and its signature last, and they are valid only together.
    fn detail_piece(&mut self, piece: &Value) {
        let continued = self.details.last_mut().filter(|last| {
            (&last["type"], &last["index"]) == (&piece["type"], &piece["index"])
                && piece["type"] != "reasoning.encrypted"
                && text(&last["signature"]).is_empty()
        });
        let (Some(Value::Object(last)), Some(fields)) = (continued, piece.as_object()) else {
            return self.details.push(piece.clone());
        };
        for (name, value) in fields.iter().filter(|(_, value)| !value.is_null()) {
            match (name.as_str(), last.get_mut(name)) {
                ("text" | "summary", Some(Value::String(before))) => before.push_str(text(value)),
                _ => drop(last.insert(name.clone(), value.clone())),
            }
        }
    }

    /// Servers leave out `index` or `id`, or send every call at index 0, so none decides alone.
    fn call_piece(&mut self, piece: &Value) {
        let (index, id, name) = (
            piece["index"].as_u64(),
            text(&piece["id"]),
            text(&piece["function"]["name"]),
        );
        let calls = &mut self.reply.calls;
        let continued = calls
            .iter()
            .zip(&self.indexes)
            .rposition(|(call, its_index)| {
                (index.is_none() || index == *its_index)
                    && (id.is_empty() || call.id.is_empty() || call.id == id)
            });
        let is_whole = |call: &ToolCall| serde_json::from_str::<Value>(&call.arguments).is_ok();
        let has_arguments = !matches!(piece["function"]["arguments"].as_str(), Some(""));
        let starts_another = |call: &ToolCall| {
            id.is_empty()
                && !name.is_empty()
                && !call.tool.is_empty()
                && (name != call.tool || has_arguments && is_whole(call))
        };
        let at = continued
            .filter(|at| !starts_another(&calls[*at]))
            .unwrap_or_else(|| {
                calls.push(ToolCall {
                    id: String::new(),
                    tool: String::new(),
                    arguments: String::new(),
                });
                self.indexes.push(index);
                calls.len() - 1
            });
        if let Some(extra) = piece.get("extra_content") {
            self.extras.insert(at.to_string(), extra.clone());
        }
        let call = &mut calls[at];
        for (field, value) in [(&mut call.id, id), (&mut call.tool, name)] {
            if field.is_empty() {
                value.clone_into(field);
            }
        }
        match &piece["function"]["arguments"] {
            Value::String(arguments) => call.arguments += arguments,
            Value::Null => {}
            arguments => call.arguments = arguments.to_string(),
        }
    }

    fn answer(&mut self) -> Answer {
        let mut reply = mem::take(&mut self.reply);
        let mut raw = Map::new();
        let always = self.dialect == ChatCompletions::DeepSeek;
        if self.wants_reasoning_back && (always || !reply.calls.is_empty()) {
            raw.insert("reasoning_content".into(), reply.reasoning.as_str().into());
        }
        if !self.details.is_empty() {
            raw.insert(
                "reasoning_details".into(),
                mem::take(&mut self.details).into(),
            );
        }
        if !self.extras.is_empty() {
            raw.insert("extra_content".into(), mem::take(&mut self.extras).into());
        }
        reply.raw = (!raw.is_empty()).then(|| RawReply {
            format: super::FORMAT.into(),
            json: raw.into(),
        });
        Answer {
            reply,
            cut_short: self.cut_short.map(str::to_owned),
        }
    }
}
