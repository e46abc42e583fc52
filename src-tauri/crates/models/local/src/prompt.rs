//! From a request to the worker's job.

use deskhand_agent::{
    Message, PlainRequest, Request, ToolResult,
    signature::{bare, signatures},
    written_call,
};
use deskhand_protocol::{Reply, ToolCall};
use serde_json::{Map, Value};

use crate::{
    grammar, limits,
    wire::{Job, Role, Said},
};

/// How a model writes its calls.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    /// `<function=NAME><parameter=KEY>`, as in the catalogue's models.
    Tags,
    Json,
    /// JSON, from a model that was never trained on tools and must be shown how.
    Untrained,
}

impl Dialect {
    /// A chat template shows what its model was trained on.
    pub fn of(template: &str) -> Self {
        if template.contains("<parameter=") {
            Self::Tags
        } else if template.contains("tool") {
            Self::Json
        } else {
            Self::Untrained
        }
    }

    pub fn job(self, request: &Request<'_>, temperature: f32) -> Job {
        let has_calculator = request.tools.iter().any(|tool| tool.name == "calculator");
        let examples = if self == Self::Untrained && has_calculator {
            examples()
        } else {
            Vec::new()
        };
        let history = examples.iter().chain(request.messages);
        let history: Vec<Message> = history
            .map(|message| self.with_calls_as_text(message))
            .collect();
        let plain = PlainRequest::new(&Request {
            messages: &history,
            tools: &[],
            ..*request
        });
        let mut messages = vec![Said {
            role: Role::System,
            content: self.system(request),
        }];
        messages.extend(
            plain
                .messages
                .into_iter()
                .filter_map(|message| match message {
                    Message::User(content) => Some(Said {
                        role: Role::User,
                        content,
                    }),
                    Message::Assistant(reply) => Some(Said {
                        role: Role::Assistant,
                        content: reply.text,
                    }),
                    Message::Results(_) => None,
                }),
        );
        // A new chat differs after the system prompt, and the next step after the last message.
        // The next turn differs after this one's question, as templates drop past reasoning.
        let question = messages.iter().rposition(|said| {
            said.role == Role::User && !said.content.ends_with("</tool_response>")
        });
        Job {
            marks: vec![0, question.unwrap_or(0), messages.len() - 1],
            messages,
            grammar: match (self, [request.tools, request.loaded].concat().as_slice()) {
                (_, []) => None,
                (Self::Tags, tools) => Some(grammar::tagged_calls(tools)),
                (_, tools) => Some(grammar::json_calls(tools)),
            },
            temperature,
            most_tokens: limits::BUILT_IN_ANSWER_TOKENS,
        }
    }

    /// The tools come first: they are the longest part, and the same in every workspace.
    fn system(self, request: &Request<'_>) -> String {
        if request.tools.is_empty() {
            return request.system.to_owned();
        }
        let form = self.written(&call("FUNCTION", r#"{"PARAMETER": "VALUE"}"#));
        format!(
            "# Tools

You have access to the following functions. A parameter is a string unless its type is given, and optional if it has a ?.

<tools>
{}</tools>

To call a function, reply in this format, with nothing after it:

{form}

The result comes back in <tool_response> tags. If no function is needed, just answer.

{}",
            signatures(request.tools),
            request.system
        )
    }

    fn with_calls_as_text(self, message: &Message) -> Message {
        let Message::Assistant(reply) = message else {
            return message.clone();
        };
        let calls: Vec<String> = reply.calls.iter().map(|call| self.written(call)).collect();
        Message::Assistant(Reply {
            text: format!("{}\n\n{}", reply.text.trim(), calls.join("\n")),
            ..Reply::default()
        })
    }

    fn written(self, call: &ToolCall) -> String {
        if self != Self::Tags {
            return written_call(call);
        }
        let arguments: Map<String, Value> =
            serde_json::from_str(&call.arguments).unwrap_or_default();
        let parameter =
            |(name, value)| format!("<parameter={name}>\n{}\n</parameter>\n", bare(value));
        let parameters: String = arguments.iter().map(parameter).collect();
        format!(
            "<tool_call>\n<function={}>\n{parameters}</function>\n</tool_call>",
            call.tool
        )
    }
}

/// Past turns to imitate. They use the calculator, because copying that call can do no harm.
fn examples() -> Vec<Message> {
    let turn = |(question, expression, result): (&str, &str, &str)| {
        let arguments = serde_json::json!({ "expression": expression }).to_string();
        [
            Message::User(question.into()),
            Message::Assistant(Reply {
                calls: vec![call("calculator", &arguments)],
                ..Reply::default()
            }),
            Message::Results(vec![ToolResult::new(String::new(), result.into())]),
            Message::Assistant(Reply {
                text: format!("The result is {result}."),
                ..Reply::default()
            }),
        ]
    };
    let turns = [
        ("What is 58 + 67?", "58 + 67", "125"),
        ("What is 912 / 38?", "912 / 38", "24"),
    ];
    turns.into_iter().flat_map(turn).collect()
}

fn call(tool: &str, arguments: &str) -> ToolCall {
    ToolCall {
        id: String::new(),
        tool: tool.into(),
        arguments: arguments.into(),
    }
}
