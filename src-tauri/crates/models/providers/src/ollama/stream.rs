use std::mem;

use deskhand_agent::Answer;
use deskhand_protocol::{Live, Reply, ToolCall};

use crate::{
    failure::Failure,
    wire::{Decoder, OUT_OF_TOKENS, add_reasoning, add_text, count, event, items, text},
};

#[derive(Default)]
pub(super) struct Stream {
    reply: Reply,
    call_bytes: usize,
}

impl Decoder for Stream {
    fn bytes(&self) -> usize {
        self.reply.text.len() + self.reply.reasoning.len() + self.call_bytes
    }

    fn feed(&mut self, data: &str, show: &dyn Fn(Live)) -> Result<Option<Answer>, Failure> {
        let chunk = event(data)?;
        let message = &chunk["message"];
        add_reasoning(&mut self.reply, text(&message["thinking"]), show);
        add_text(&mut self.reply, text(&message["content"]), show);
        let calls = items(&message["tool_calls"]).iter().map(|call| ToolCall {
            id: text(&call["id"]).to_owned(),
            tool: text(&call["function"]["name"]).to_owned(),
            arguments: match &call["function"]["arguments"] {
                arguments if arguments.is_null() => "{}".into(),
                arguments => arguments.to_string(),
            },
        });
        for call in calls {
            self.call_bytes += call.tool.len() + call.arguments.len();
            self.reply.calls.push(call);
        }
        if chunk["done"] != true {
            return Ok(None);
        }
        let mut reply = mem::take(&mut self.reply);
        reply.usage.input_tokens = count(&chunk["prompt_eval_count"]);
        reply.usage.output_tokens = count(&chunk["eval_count"]);
        let cut_short = (chunk["done_reason"] == "length").then(|| OUT_OF_TOKENS.to_owned());
        Ok(Some(Answer { reply, cut_short }))
    }
}
