use deskhand_protocol::{Reply, ToolCall};
use serde_json::{Map, Value, json};

use crate::{Image, Message, Request, ToolResult};

/// A request with its tools, calls and results written as text. The roles take turns.
pub struct PlainRequest {
    pub system: String,
    /// Only `User` and `Assistant`, and no reply has calls.
    pub messages: Vec<Message>,
    /// The results' pictures, each with the index of the message that it belongs to.
    pub images: Vec<(usize, Image)>,
}

impl PlainRequest {
    pub fn new(request: &Request<'_>) -> Self {
        Self::of(request, true)
    }

    /// For a model with calls of its own. `None` if nothing is attached, so that nothing need change.
    pub fn with_attachments(request: &Request<'_>) -> Option<Self> {
        let attached = |pair: &[Message]| matches!(pair, [Message::User(_), Message::Results(_)]);
        (request.messages.windows(2).any(attached)).then(|| Self::of(request, false))
    }

    fn of(request: &Request<'_>, calls_as_text: bool) -> Self {
        let mut plain = Self {
            system: match calls_as_text {
                true => system(request),
                false => request.system.to_owned(),
            },
            messages: Vec::new(),
            images: Vec::new(),
        };
        let mut after_user = false;
        for message in request.messages {
            match message {
                Message::User(text) => plain.user(text),
                Message::Results(all) if after_user => {
                    all.iter().for_each(|one| plain.result(one, "attachment"));
                }
                _ if !calls_as_text => plain.messages.push(message.clone()),
                Message::Assistant(reply) => plain.assistant(reply),
                Message::Results(all) => {
                    all.iter()
                        .for_each(|one| plain.result(one, "tool_response"));
                }
            }
            after_user = matches!(message, Message::User(_));
        }
        plain
    }

    fn user(&mut self, text: &str) {
        match self.messages.last_mut() {
            Some(Message::User(before)) => *before += &format!("\n\n{text}"),
            _ => self.messages.push(Message::User(text.to_owned())),
        }
    }

    fn assistant(&mut self, reply: &Reply) {
        let words = Some(reply.text.trim().to_owned()).filter(|text| !text.is_empty());
        let parts: Vec<String> = words
            .into_iter()
            .chain(reply.calls.iter().map(written_call))
            .collect();
        self.messages.push(Message::Assistant(Reply {
            text: parts.join("\n"),
            ..Reply::default()
        }));
    }

    fn result(&mut self, result: &ToolResult, tag: &str) {
        // A page must not be able to close its own result and go on as the user.
        let text = result
            .text
            .replace("<tool_", "&lt;tool_")
            .replace("</tool_", "&lt;/tool_")
            .replace("</attachment", "&lt;/attachment");
        self.user(&format!("<{tag}>\n{text}\n</{tag}>"));
        let at = self.messages.len() - 1;
        self.images
            .extend(result.images.iter().map(|image| (at, image.clone())));
    }
}

/// A call as the model is asked to write it.
pub fn written_call(call: &ToolCall) -> String {
    let arguments: Map<String, Value> = serde_json::from_str(&call.arguments).unwrap_or_default();
    let call = json!({ "name": call.tool, "arguments": arguments });
    format!("<tool_call>\n{call}\n</tool_call>")
}

/// The form is Hermes', which more open models were trained on than any other.
fn system(request: &Request<'_>) -> String {
    if request.tools.is_empty() {
        return request.system.to_owned();
    }
    let tools: Vec<String> = request
        .tools
        .iter()
        .map(|tool| {
            json!({ "name": tool.name, "description": tool.description, "parameters": tool.input_schema })
                .to_string()
        })
        .collect();
    format!(
        r#"{}

You can call these tools:
<tools>
{}
</tools>

To call one, write this and end your answer:
<tool_call>
{{"name": "TOOL", "arguments": {{...}}}}
</tool_call>
The result comes back in <tool_response> tags. Never write a result yourself."#,
        request.system,
        tools.join("\n")
    )
}
