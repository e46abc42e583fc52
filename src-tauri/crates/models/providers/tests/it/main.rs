#![cfg(test)]

mod anthropic;
#[cfg(target_os = "linux")]
mod captions;
mod chat_completions;
#[cfg(target_os = "linux")]
mod embedding;
mod endless;
mod failures;
mod formats;
mod gemini;
mod ollama;
mod prices;
mod recovery;
mod responses;
mod servers;
mod text;

use std::sync::Mutex;

use deskhand_agent::{Answer, Image, Message, Model, ModelError, Request, ToolResult};
use deskhand_kit::model::{ScriptedModel, Step, raw_stream};
use deskhand_protocol::{Live, Reply, ToolCall, ToolInfo};
use deskhand_providers::{Client, Endpoint, Provider};
use serde_json::{Value, json};

const KEY: &str = "sk-a-long-secret-key";

fn client(provider: &str, url: &str) -> Client {
    client_of(provider, url, "scripted")
}

fn client_of(provider: &str, url: &str, model: &str) -> Client {
    let mut endpoint = Endpoint::new(Provider::named(provider).unwrap(), url).unwrap();
    endpoint.key = Some(KEY.into());
    Client::new(endpoint, model).unwrap()
}

async fn ask_with(
    client: &dyn Model,
    messages: &[Message],
) -> (Result<Answer, ModelError>, Vec<Live>) {
    let tools = [ToolInfo {
        name: "look".into(),
        group: "system".into(),
        description: "Look.".into(),
        input_schema: json!({ "type": "object", "properties": {} }),
        read_only: true,
        ..ToolInfo::default()
    }];
    let shown = Mutex::new(Vec::new());
    let request = Request {
        loaded: &[],
        system: "Be brief.",
        messages,
        tools: &tools,
    };
    let answer = client
        .answer(&request, &|live| shown.lock().unwrap().push(live))
        .await;
    (answer, shown.into_inner().unwrap())
}

async fn ask(provider: &str, model: &ScriptedModel) -> Result<Answer, ModelError> {
    ask_with(
        &client(provider, &model.url()),
        &[Message::User("Hi".into())],
    )
    .await
    .0
}

/// Gives up as soon as the client says that it will wait.
async fn first_answer_or_wait(client: &Client) -> Result<Reply, Live> {
    let (waits, mut waited) = tokio::sync::mpsc::unbounded_channel();
    let request = Request {
        loaded: &[],
        system: "",
        messages: &[Message::User("Hi".into())],
        tools: &[],
    };
    let show = |live| {
        if matches!(live, Live::Retrying { .. }) {
            waits.send(live).unwrap();
        }
    };
    tokio::select! {
        answer = client.answer(&request, &show) => Ok(answer.unwrap().reply),
        wait = waited.recv() => Err(wait.unwrap()),
    }
}

fn events(all: impl IntoIterator<Item = Value>) -> Step {
    raw_stream(all.into_iter().map(|event| format!("data: {event}\n\n")))
}

/// A chat in which this reply's calls have been answered.
fn after(mut reply: Reply) -> Vec<Message> {
    for (index, call) in reply.calls.iter_mut().enumerate() {
        if call.id.is_empty() {
            call.id = format!("call_{index}");
        }
    }
    let results = reply
        .calls
        .iter()
        .map(|call| result(&call.id, "ok"))
        .collect();
    vec![
        Message::User("Hi".into()),
        Message::Assistant(reply),
        Message::Results(results),
    ]
}

fn tool_call(id: &str, tool: &str, arguments: &str) -> ToolCall {
    ToolCall {
        id: id.into(),
        tool: tool.into(),
        arguments: arguments.into(),
    }
}

fn result(call: &str, text: &str) -> ToolResult {
    ToolResult {
        call: call.into(),
        text: text.into(),
        images: Vec::new(),
        is_error: false,
    }
}

/// Two calls: the first gave a picture, and the second had broken arguments.
fn history_with_a_picture() -> Vec<Message> {
    let calls = vec![
        tool_call("a", "look", "{\"at\":1}"),
        tool_call("b", "look", "{\"at\":"),
    ];
    let image = Image {
        media_type: "image/png".into(),
        base64: "AAAA".into(),
    };
    vec![
        Message::User("Look".into()),
        Message::Assistant(Reply {
            calls,
            ..Reply::default()
        }),
        Message::Results(vec![
            ToolResult {
                images: vec![image],
                ..result("a", "Seen")
            },
            ToolResult {
                is_error: true,
                ..result("b", "")
            },
        ]),
    ]
}
