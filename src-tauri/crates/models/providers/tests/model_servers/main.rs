//! Each wire format that a real server speaks, against it. `scripts/suites/model-servers` runs this.

#![cfg(test)]

mod servers;

use std::sync::{Arc, Mutex};

use deskhand_agent::{Image, Message, Model, ModelError, ModelErrorKind, Request, ToolResult};
use deskhand_protocol::{Live, Reply, ToolCall, ToolInfo};
use deskhand_providers::{Captioned, Client, Endpoint, ModelSettings, Provider};
use serde_json::{Value, json};
use servers::{CONTEXT, Server};

const PIXEL: &str =
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGNgAAAAAgABSK+kcQAAAABJRU5ErkJggg==";

async fn connect(
    provider: &str,
    server: &Server,
    model: &str,
    context_tokens: Option<usize>,
) -> Captioned {
    let address = format!("{}/v1", server.address);
    let endpoint = Endpoint::new(Provider::named(provider).unwrap(), &address).unwrap();
    let client = Client::new(endpoint, model)
        .unwrap()
        .with_settings(ModelSettings {
            context_tokens,
            ..ModelSettings::default()
        });
    assert!(!client.list_models().await.unwrap().is_empty());
    Captioned {
        model: Arc::new(client),
        memory: Arc::default(),
    }
}

async fn answer(
    model: &dyn Model,
    messages: &[Message],
    tools: &[ToolInfo],
) -> Result<Reply, ModelError> {
    let pieces = Mutex::new(Vec::new());
    let show = |live| match live {
        Live::Text { delta } => pieces.lock().unwrap().push(delta),
        other => println!("{other:?}"),
    };
    let request = Request {
        loaded: &[],
        system: "Answer in one sentence.",
        messages,
        tools,
    };
    let reply = model.answer(&request, &show).await?.reply;
    let pieces = pieces.into_inner().unwrap();
    println!(
        "{}: {:?} {:?} {:?}",
        reply.model, reply.text, reply.calls, reply.usage
    );
    assert!(pieces.len() > 1 || !tools.is_empty(), "it did not stream");
    assert_eq!(pieces.concat().trim(), reply.text.trim());
    assert!(reply.usage.input_tokens > 0 && reply.usage.output_tokens > 0);
    Ok(reply)
}

fn results(call: &str, text: &str, images: Vec<Image>) -> Message {
    Message::Results(vec![ToolResult {
        call: call.into(),
        text: text.into(),
        images,
        is_error: false,
    }])
}

async fn holds_a_chat(model: &dyn Model) {
    let mut chat = vec![Message::User("What is the capital of France?".into())];
    let first = answer(model, &chat, &[]).await.unwrap();
    assert!(first.text.contains("Paris"));
    chat.extend([
        Message::Assistant(first),
        Message::User("And what is the capital of Italy?".into()),
    ]);
    assert!(
        answer(model, &chat, &[])
            .await
            .unwrap()
            .text
            .contains("Rome")
    );
}

/// So small a model calls a tool only by imitation, so the history shows it how.
async fn calls_a_tool(model: &dyn Model) {
    let tools = [ToolInfo {
        name: "weather".into(),
        group: "web".into(),
        description: "The weather.".into(),
        input_schema: json!({ "type": "object", "properties": { "city": { "type": "string" } }, "required": ["city"] }),
        read_only: true,
        ..ToolInfo::default()
    }];
    let mut chat = Vec::new();
    for city in ["Oslo", "Lima", "Cairo"] {
        let calls = vec![ToolCall {
            id: city.into(),
            tool: "weather".into(),
            arguments: json!({ "city": city }).to_string(),
        }];
        let reply = |text: &str, calls| {
            Message::Assistant(Reply {
                text: text.into(),
                calls,
                ..Reply::default()
            })
        };
        chat.extend([
            Message::User(format!("Call the weather tool for {city}.")),
            reply("", calls),
            results(city, "Sunny", Vec::new()),
            reply("It is sunny.", Vec::new()),
        ]);
    }
    chat.push(Message::User("Call the weather tool for Rome.".into()));
    let mut reply = answer(model, &chat, &tools).await.unwrap();
    let arguments: Value = serde_json::from_str(&reply.calls[0].arguments).unwrap();
    assert_eq!(
        (&*reply.calls[0].tool, arguments),
        ("weather", json!({ "city": "Rome" }))
    );

    // The model has no vision, so the server takes the result but not its picture.
    reply.calls[0].id = "own".into();
    let picture = Image {
        media_type: "image/png".into(),
        base64: PIXEL.into(),
    };
    chat.extend([
        Message::Assistant(reply),
        results("own", "Rainy", vec![picture]),
    ]);
    let reply = answer(model, &chat, &tools).await.unwrap();
    // In this format llama.cpp drops the picture itself, without a word.
    assert!(model.abilities().await.blind || reply.model.starts_with("anthropic/"));
}

/// Many short messages, of which a server could quietly drop the oldest.
async fn reports_overflow(model: &dyn Model) -> String {
    let said = Message::Assistant(Reply {
        text: "Noted.".into(),
        ..Reply::default()
    });
    let told = Message::User("word ".repeat(CONTEXT / 8));
    let mut chat = vec![[told.clone(), said]; 10].concat();
    chat.push(told);
    let error = answer(model, &chat, &[]).await.unwrap_err();
    assert_eq!(error.kind, ModelErrorKind::ContextFull, "{error}");
    error.message
}

#[tokio::test]
async fn llama_cpp_speaks_three_formats() {
    let server = Server::llama_cpp(true).await;
    for provider in ["compatible", "openai", "anthropic"] {
        let model = connect(provider, &server, "test", None).await;
        holds_a_chat(&model).await;
        calls_a_tool(&model).await;
        reports_overflow(&model).await;
    }
}

#[tokio::test]
async fn llama_cpp_without_a_template_for_tools_gets_the_text_protocol() {
    let server = Server::llama_cpp(false).await;
    let model = connect("compatible", &server, "test", None).await;
    assert_eq!(model.abilities().await.context_tokens, Some(CONTEXT));
    calls_a_tool(&model).await;
}

#[tokio::test]
async fn ollama_speaks_its_own_format_in_the_context_that_is_set() {
    let server = Server::ollama().await;
    for (provider, name) in [("ollama", "tools"), ("compatible", "plain")] {
        let model = connect(provider, &server, name, Some(CONTEXT)).await;
        holds_a_chat(&model).await;
        calls_a_tool(&model).await;
        assert!(
            reports_overflow(&model)
                .await
                .contains("set to 1024 tokens")
        );
    }
    let unset = connect("ollama", &server, "plain", None).await;
    holds_a_chat(&unset).await;
    let loaded = reqwest::Client::builder()
        .no_proxy()
        .build()
        .unwrap()
        .get(format!("{}/api/ps", server.address));
    let loaded: Value = loaded.send().await.unwrap().json().await.unwrap();
    assert_eq!(loaded["models"][0]["context_length"], 8192);
}
