use std::mem;

use deskhand_agent::Answer;
use deskhand_protocol::{Live, RawReply, Reply, ToolCall, Usage};
use serde_json::Value;

use crate::{
    failure::Failure,
    wire::{Decoder, OUT_OF_TOKENS, REFUSED, add_reasoning, add_text, count, event, items, text},
};

#[derive(Default)]
pub(super) struct Stream {
    reply: Reply,
    /// Only finished items: the copy that announces one may be incomplete.
    output: Vec<Value>,
    piece_bytes: usize,
    item_bytes: usize,
}

impl Decoder for Stream {
    fn bytes(&self) -> usize {
        // A finished item repeats its pieces.
        self.piece_bytes.max(self.item_bytes)
    }

    fn feed(&mut self, data: &str, show: &dyn Fn(Live)) -> Result<Option<Answer>, Failure> {
        let mut event = event(data)?;
        let (piece, response) = (text(&event["delta"]), &event["response"]);
        self.piece_bytes += piece.len();
        match text(&event["type"]).trim_start_matches("response.") {
            "output_text.delta" | "refusal.delta" => add_text(&mut self.reply, piece, show),
            "reasoning_summary_text.delta" | "reasoning_text.delta" => {
                add_reasoning(&mut self.reply, piece, show)
            }
            "reasoning_summary_part.added" if !self.reply.reasoning.is_empty() => {
                add_reasoning(&mut self.reply, "\n\n", show)
            }
            "output_item.added"
                if event["item"]["type"] == "message" && !self.reply.text.is_empty() =>
            {
                add_text(&mut self.reply, "\n\n", show)
            }
            "output_item.done" => {
                self.item_bytes += data.len();
                self.output.push(event["item"].take());
            }
            "completed" => return Ok(Some(self.answer(response, None))),
            "incomplete" => {
                let why = match text(&response["incomplete_details"]["reason"]) {
                    "content_filter" => REFUSED,
                    _ => OUT_OF_TOKENS,
                };
                return Ok(Some(self.answer(response, Some(why))));
            }
            "failed" => return Err(Failure::reported(None, &response["error"].to_string())),
            _ => {}
        }
        Ok(None)
    }
}

impl Stream {
    fn answer(&mut self, response: &Value, cut_short: Option<&str>) -> Answer {
        let (mut reply, mut output) = (mem::take(&mut self.reply), mem::take(&mut self.output));
        if output.is_empty() {
            output = items(&response["output"]).to_vec();
        }
        let calls = output.iter().filter(|item| item["type"] == "function_call");
        let unfinished = calls.clone().any(|item| item["status"] == "incomplete");
        reply.calls.extend(calls.map(|item| ToolCall {
            id: text(&item["call_id"]).to_owned(),
            tool: text(&item["name"]).to_owned(),
            arguments: text(&item["arguments"]).to_owned(),
        }));
        let usage = &response["usage"];
        reply.usage = Usage {
            input_tokens: count(&usage["input_tokens"]),
            cached_tokens: count(&usage["input_tokens_details"]["cached_tokens"]),
            cache_written_tokens: count(&usage["input_tokens_details"]["cache_write_tokens"]),
            output_tokens: count(&usage["output_tokens"]),
        };
        reply.raw = (!output.is_empty()).then(|| RawReply {
            format: super::FORMAT.into(),
            json: output.into(),
        });
        Answer {
            reply,
            cut_short: cut_short
                .or(unfinished.then_some(OUT_OF_TOKENS))
                .map(str::to_owned),
        }
    }
}
