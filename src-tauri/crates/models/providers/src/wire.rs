//! What differs between wire formats.

use async_trait::async_trait;
use deskhand_agent::{Answer, Image, Message, ToolResult};
use deskhand_protocol::{Live, Reply, ToolCall, ToolInfo};
use serde_json::{Map, Value};
use url::Url;

use crate::{Endpoint, failure::Failure, http::Http, profile::Profile};

#[async_trait]
pub(crate) trait Wire: Send + Sync {
    fn answer_url(&self, endpoint: &Endpoint, model: &str) -> Url;
    fn body(&self, asking: &Asking<'_>) -> Value;
    fn decoder(&self) -> Box<dyn Decoder>;
    /// The models that can chat.
    async fn models(&self, http: &Http) -> Result<Vec<String>, Failure>;

    /// What the server says of one model.
    async fn profile(&self, http: &Http, model: &str) -> Result<Profile, Failure>;

    /// For every request.
    fn headers(&self, endpoint: &Endpoint) -> Vec<(&'static str, String)> {
        let bearer = |key| ("authorization", format!("Bearer {key}"));
        endpoint.key.iter().map(bearer).collect()
    }

    fn answer_header(&self, _asking: &Asking<'_>) -> Option<(&'static str, &'static str)> {
        None
    }

    /// The stream is one JSON value a line, not server-sent events.
    fn streams_lines(&self) -> bool {
        false
    }

    /// Its servers run open models, and pass on as text what they fail to parse.
    fn leaks_markup(&self) -> bool {
        false
    }
}

pub(crate) trait Decoder: Send {
    /// Takes one event's data. Gives the answer once the stream's end marker has come.
    fn feed(&mut self, data: &str, show: &dyn Fn(Live)) -> Result<Option<Answer>, Failure>;

    /// About how much of the answer has come, without what the format wraps it in.
    fn bytes(&self) -> usize;

    /// For a format in which more may follow the end marker.
    fn end(&mut self) -> Option<Answer> {
        None
    }
}

/// One request, with all that shapes it.
pub(crate) struct Asking<'a> {
    pub model: &'a str,
    /// `provider/model`, as replies carry it.
    pub label: &'a str,
    pub system: &'a str,
    pub messages: &'a [Message],
    pub tools: &'a [ToolInfo],
    /// Pictures for user messages, by their index: attachments, and results in the text protocol.
    pub pictures: &'a [(usize, Image)],
    pub profile: &'a Profile,
    pub omit: Omit,
}

/// What a server has refused, and later requests leave out.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Omit {
    pub images: bool,
    /// The calls are then written as text.
    pub tools: bool,
    /// Signed reasoning is bound to all before it, so a new tool or workspace makes it invalid.
    pub reasoning: bool,
    pub fields: Fields,
}

/// Optional fields of a request.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Fields {
    /// What Anthropic should do with stale reasoning.
    pub binding: bool,
    pub thinking: bool,
    pub caching: bool,
    pub usage: bool,
}

impl Asking<'_> {
    /// Reasoning means nothing to another model, and its signature would be refused.
    pub fn is_own(&self, reply: &Reply) -> bool {
        reply.model == self.label && !self.omit.reasoning
    }

    pub fn raw<'r>(&self, reply: &'r Reply, format: &str) -> Option<&'r Value> {
        let raw = reply.raw.as_ref().filter(|raw| raw.format == format)?;
        self.is_own(reply).then_some(&raw.json)
    }

    pub fn pictures_of(&self, message: usize) -> impl Iterator<Item = &Image> {
        let own = self.pictures.iter().filter(move |(at, _)| *at == message);
        own.map(|(_, image)| image)
    }

    pub fn thinks(&self) -> bool {
        self.profile.thinks && !self.omit.fields.thinking
    }

    pub fn effort(&self) -> Option<&str> {
        self.profile.effort.as_deref()
    }

    /// The tool that a result in this message came from, for formats that name it.
    pub fn tool_of(&self, message: usize, result: &ToolResult) -> String {
        let calls = match self.messages[..message].last() {
            Some(Message::Assistant(reply)) => reply.calls.as_slice(),
            _ => &[],
        };
        let call = calls.iter().find(|call| call.id == result.call);
        call.map(portable_name).unwrap_or_default()
    }
}

/// Never empty.
pub(crate) fn result_text(result: &ToolResult) -> &str {
    match result.text.trim() {
        "" => "(no output)",
        _ => &result.text,
    }
}

/// For a format in which pictures can only follow the results, in the user's name.
pub(crate) fn caption(result: &ToolResult) -> String {
    format!(
        "A picture from the result of call {}, not from the user:",
        result.call
    )
}

pub(crate) fn data_url(image: &Image) -> String {
    format!("data:{};base64,{}", image.media_type, image.base64)
}

/// Servers refuse a history with broken arguments. The call's result has said what was wrong.
pub(crate) fn arguments(call: &ToolCall) -> Map<String, Value> {
    serde_json::from_str(&call.arguments).unwrap_or_default()
}

/// Another provider's id, as in `functions.read:0`, may be too long or hold refused characters.
pub(crate) fn portable_id(id: &str) -> String {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || c == '-' || c == '_';
    match id.len() <= 64 && id.chars().all(is_plain) {
        true => id.to_owned(),
        false => format!("call_{}", digest(id)),
    }
}

/// A model may have called a tool by a name that no provider accepts in a history.
pub(crate) fn portable_name(call: &ToolCall) -> String {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || c == '-';
    let mut name = call.tool.replace(|c| !is_plain(c), "_");
    if !call
        .tool
        .starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
    {
        name.insert(0, '_');
    }
    name.truncate(64);
    name
}

pub(crate) fn digest(text: &str) -> String {
    blake3::hash(text.as_bytes()).to_hex()[..24].to_owned()
}

/// Adds to the last turn if that has the same role, as the roles must take turns.
pub(crate) fn add_turn(turns: &mut Vec<(&str, Vec<Value>)>, role: &'static str, parts: Vec<Value>) {
    match turns.last_mut() {
        Some((last, before)) if *last == role => before.extend(parts),
        _ => turns.push((role, parts)),
    }
}

pub(crate) fn event(data: &str) -> Result<Value, Failure> {
    let event: Value = serde_json::from_str(data).map_err(|_| Failure::garbled())?;
    if !event["error"].is_null() || event["type"] == "error" {
        return Err(Failure::reported(None, data));
    }
    Ok(event)
}

pub(crate) fn add_text(reply: &mut Reply, piece: &str, show: &dyn Fn(Live)) {
    if !piece.is_empty() {
        reply.text += piece;
        show(Live::Text {
            delta: piece.to_owned(),
        });
    }
}

pub(crate) fn add_reasoning(reply: &mut Reply, piece: &str, show: &dyn Fn(Live)) {
    if !piece.is_empty() {
        reply.reasoning += piece;
        show(Live::Reasoning {
            delta: piece.to_owned(),
        });
    }
}

pub(crate) fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

pub(crate) fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

pub(crate) fn count(value: &Value) -> u64 {
    value.as_u64().unwrap_or_default()
}

/// A size that a server states. Some write 0 for unknown.
pub(crate) fn size(value: &Value) -> Option<usize> {
    count(value).try_into().ok().filter(|size| *size > 0)
}

pub(crate) fn has(list: &Value, item: &str) -> Option<bool> {
    Some(list.as_array()?.iter().any(|listed| listed == item))
}

pub(crate) const OUT_OF_TOKENS: &str =
    "The answer was cut off at the model's output or context limit. Continue, or start a new chat.";
pub(crate) const REFUSED: &str =
    "The provider refused to go on with this answer. Reword the request, or choose another model.";
pub(crate) const MALFORMED: &str = "The model could not form a valid call. Try again.";
