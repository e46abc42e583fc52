//! Counting tokens without the model's tokenizer.

use derive_new::new;
use deskhand_protocol::{Fill, Reply};

use crate::{Message, ToolResult};

/// Right for code and Chinese, and on the safe side for English. The provider's counts correct it.
const BYTES_IN_A_TOKEN: f64 = 3.0;
/// The roles, ids and marks around a message, a call or a result.
const FRAME_BYTES: usize = 60;
const PICTURE_BYTES: usize = 4500;
/// No model that can use tools has less.
const SMALLEST: usize = 2048;

#[derive(new)]
pub(crate) struct Window {
    /// Absent where the provider does not say, until it refuses a request.
    pub tokens: Option<usize>,
    #[new(default)]
    pub inferred: bool,
    pub blind: bool,
    #[new(value = "BYTES_IN_A_TOKEN")]
    bytes_in_a_token: f64,
}

impl Window {
    pub fn tokens_of(&self, bytes: usize) -> usize {
        (bytes as f64 / self.bytes_in_a_token) as usize
    }

    /// This share of the window, in bytes.
    pub fn share(&self, share: f64) -> usize {
        let bytes = |tokens| (tokens as f64 * share * self.bytes_in_a_token) as usize;
        self.tokens.map_or(usize::MAX, bytes)
    }

    pub fn fill(&self, bytes: usize) -> Fill {
        Fill {
            tokens: self.tokens_of(bytes) as u64,
            window: self.tokens.map(|tokens| tokens as u64),
            inferred: self.inferred,
        }
    }

    /// A request of so many bytes was counted by the provider. Some count only what was not cached.
    pub fn calibrate(&mut self, bytes: usize, tokens: u64) {
        let found = bytes as f64 / tokens.max(1) as f64;
        if found <= 6.0 {
            self.bytes_in_a_token = found.clamp(1.0, 4.0);
        }
    }

    /// The provider found a request of so many bytes too long.
    pub fn refused(&mut self, bytes: usize) {
        let smaller = self.tokens_of(bytes).min(self.tokens.unwrap_or(usize::MAX)) / 4 * 3;
        (self.tokens, self.inferred) = (Some(smaller.max(SMALLEST)), true);
    }

    pub fn size_of(&self, messages: &[Message]) -> usize {
        let size = |message: &Message| match message {
            Message::User(text) => text.len() + FRAME_BYTES,
            Message::Assistant(reply) => size_of_reply(reply),
            Message::Results(all) => all.iter().map(|result| self.size_of_result(result)).sum(),
        };
        messages.iter().map(size).sum()
    }

    pub fn size_of_result(&self, result: &ToolResult) -> usize {
        // A blind model gets a picture's text, cut like any result.
        let picture = match self.blind {
            true => PICTURE_BYTES.min(self.share(0.1)),
            false => PICTURE_BYTES,
        };
        result.text.len() + result.images.len() * picture + FRAME_BYTES
    }
}

fn size_of_reply(reply: &Reply) -> usize {
    let calls = reply.calls.iter();
    let calls: usize = calls
        .map(|call| call.tool.len() + call.arguments.len() + FRAME_BYTES)
        .sum();
    let replayed = reply.raw.as_ref().map_or(0, |_| reply.reasoning.len());
    reply.text.len() + replayed + calls + FRAME_BYTES
}
