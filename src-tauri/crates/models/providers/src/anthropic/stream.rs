use std::{collections::BTreeMap, mem};

use deskhand_agent::Answer;
use deskhand_protocol::{Live, RawReply, Reply, ToolCall, Usage};
use serde_json::{Map, Value};

use crate::{
    failure::Failure,
    wire::{Decoder, MALFORMED, OUT_OF_TOKENS, REFUSED, arguments, event, text},
};

#[derive(Default)]
pub(super) struct Stream {
    blocks: BTreeMap<u64, Block>,
    /// Counts are cumulative, so a later one replaces an earlier.
    usage: BTreeMap<String, u64>,
    stop_reason: String,
    bytes: usize,
}

#[derive(Default)]
struct Block {
    fields: Map<String, Value>,
    partial_json: String,
}

impl Decoder for Stream {
    fn bytes(&self) -> usize {
        self.bytes
    }

    fn feed(&mut self, data: &str, show: &dyn Fn(Live)) -> Result<Option<Answer>, Failure> {
        let event = event(data)?;
        let index = event["index"].as_u64().unwrap_or_default();
        for field in ["text", "thinking", "signature", "partial_json"] {
            self.bytes += text(&event["delta"][field]).len();
        }
        match text(&event["type"]) {
            "message_start" => self.count(&event["message"]["usage"]),
            "content_block_start" => {
                self.bytes += data.len();
                let fields = event["content_block"]
                    .as_object()
                    .cloned()
                    .unwrap_or_default();
                self.blocks.insert(
                    index,
                    Block {
                        fields,
                        ..Block::default()
                    },
                );
            }
            "content_block_delta" => self
                .blocks
                .get_mut(&index)
                .ok_or_else(Failure::broken_off)?
                .add(&event["delta"], show),
            "message_delta" => {
                self.count(&event["usage"]);
                text(&event["delta"]["stop_reason"]).clone_into(&mut self.stop_reason);
            }
            "message_stop" => return Ok(Some(self.answer())),
            _ => {}
        }
        Ok(None)
    }
}

impl Block {
    fn add(&mut self, delta: &Value, show: &dyn Fn(Live)) {
        let field = match text(&delta["type"]) {
            "text_delta" => "text",
            "thinking_delta" => "thinking",
            "signature_delta" => "signature",
            "input_json_delta" => return self.partial_json.push_str(text(&delta["partial_json"])),
            _ => return,
        };
        let piece = text(&delta[field]).to_owned();
        match self.fields.get_mut(field) {
            Some(Value::String(before)) => before.push_str(&piece),
            _ => drop(self.fields.insert(field.into(), piece.as_str().into())),
        }
        match field {
            "text" => show(Live::Text { delta: piece }),
            "thinking" => show(Live::Reasoning { delta: piece }),
            _ => {}
        }
    }
}

impl Stream {
    fn count(&mut self, usage: &Value) {
        let counts = usage.as_object().into_iter().flatten();
        self.usage
            .extend(counts.filter_map(|(name, count)| Some((name.clone(), count.as_u64()?))));
    }

    fn answer(&mut self) -> Answer {
        let count = |name: &str| self.usage.get(name).copied().unwrap_or_default();
        let prompt = [
            "input_tokens",
            "cache_creation_input_tokens",
            "cache_read_input_tokens",
        ];
        let usage = Usage {
            input_tokens: prompt.into_iter().map(count).fold(0, u64::saturating_add),
            cached_tokens: count("cache_read_input_tokens"),
            cache_written_tokens: count("cache_creation_input_tokens"),
            output_tokens: count("output_tokens"),
        };
        let mut reply = Reply {
            usage,
            ..Reply::default()
        };
        let mut raw = Vec::new();
        for streamed in mem::take(&mut self.blocks).into_values() {
            let (mut block, partial_json) = (Value::Object(streamed.fields), streamed.partial_json);
            reply.text += text(&block["text"]);
            reply.reasoning += text(&block["thinking"]);
            if block["type"] == "tool_use" {
                let call = ToolCall {
                    id: text(&block["id"]).to_owned(),
                    tool: text(&block["name"]).to_owned(),
                    arguments: match partial_json.is_empty() {
                        true => block.get("input").map_or("{}".into(), Value::to_string),
                        false => partial_json,
                    },
                };
                block["input"] = arguments(&call).into();
                reply.calls.push(call);
            }
            raw.push(block);
        }
        reply.raw = Some(RawReply {
            format: super::FORMAT.into(),
            json: raw.into(),
        });
        let cut_short = match self.stop_reason.as_str() {
            "max_tokens" | "model_context_window_exceeded" => Some(OUT_OF_TOKENS),
            "refusal" => Some(REFUSED),
            "pause_turn" => Some("The provider paused this answer. Continue to go on."),
            "schema_enforcement_failed" => Some(MALFORMED),
            _ => None,
        };
        Answer {
            reply,
            cut_short: cut_short.map(str::to_owned),
        }
    }
}
