//! What the loop needs of a model, whatever its wire format.

use async_trait::async_trait;
use derive_new::new;
use deskhand_protocol::{Live, Reply, ToolInfo};

/// Where an answer streams to.
pub type Show<'a> = &'a (dyn Fn(Live) + Send + Sync);

#[async_trait]
pub trait Model: Send + Sync {
    /// Streams text, reasoning and retries to `show`, and returns the whole answer.
    ///
    /// Dropping the future ends the request. An answer never holds a half-received call.
    async fn answer(&self, request: &Request<'_>, show: Show<'_>) -> Result<Answer, ModelError>;

    /// It may ask the server, and it may learn more from an answer.
    async fn abilities(&self) -> Abilities {
        Abilities::default()
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Abilities {
    /// Known to take no pictures.
    pub blind: bool,
    /// It points at a picture on a grid of 1,000, and not by its pixels.
    pub points_on_a_grid: bool,
    /// The context in force, for prompt and answer together.
    pub context_tokens: Option<usize>,
}

pub struct Request<'a> {
    pub system: &'a str,
    /// Starts with a user message. Every call in it is followed by its result.
    pub messages: &'a [Message],
    pub tools: &'a [ToolInfo],
    /// Tools that the messages have introduced. They are not declared, which would change the start
    /// of the prompt, but a model that writes its calls as text may call them by name.
    pub loaded: &'a [ToolInfo],
}

#[derive(Debug, Clone, PartialEq)]
#[expect(
    clippy::large_enum_variant,
    reason = "half of all messages are replies"
)]
pub enum Message {
    User(String),
    Assistant(Reply),
    /// One for each call of the reply before, in the order of the calls. After a user's message they
    /// are what was attached to it, which is cut, dropped and put in words as any result is.
    /// [`crate::PlainRequest`] makes them part of that message.
    Results(Vec<ToolResult>),
}

impl Message {
    /// Empty unless it is one of results.
    pub fn results(&self) -> &[ToolResult] {
        match self {
            Self::Results(results) => results,
            _ => &[],
        }
    }

    pub(crate) fn results_mut(&mut self) -> &mut [ToolResult] {
        match self {
            Self::Results(results) => results,
            _ => &mut [],
        }
    }
}

#[derive(Debug, Clone, PartialEq, new)]
pub struct ToolResult {
    pub call: String,
    pub text: String,
    #[new(default)]
    pub images: Vec<Image>,
    #[new(default)]
    pub is_error: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Image {
    pub media_type: String,
    pub base64: String,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Answer {
    /// A call's id may be empty or repeat an earlier one; the loop mends that.
    pub reply: Reply,
    /// Why the answer broke off, for the user: the output limit, a refusal. It then has no calls.
    pub cut_short: Option<String>,
}

/// Names the cause and the next step, for the user.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct ModelError {
    pub kind: ModelErrorKind,
    pub message: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ModelErrorKind {
    BadKey,
    NoCredit,
    RateLimit,
    Overloaded,
    ContextFull,
    Offline,
    /// The provider refused the request as it is: an unknown model, say.
    Rejected,
    /// The stream broke off, fell silent or made no sense.
    BadStream,
}
