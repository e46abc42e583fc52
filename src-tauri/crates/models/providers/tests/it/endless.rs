//! Streams that would never end.

use std::time::Duration;

use deskhand_kit::model::{ScriptedModel, Step};
use serde_json::{Value, json};

use crate::{ask_with, client, failures::hello};

fn event(data: Value) -> String {
    format!("data: {data}\n\n")
}

fn delta(delta: Value) -> String {
    event(json!({ "id": "1", "choices": [{ "delta": delta }] }))
}

/// What the client says of a stream that repeats its last chunk. It must not try again.
async fn failure(provider: &str, chunks: Vec<String>, stall: Duration) -> String {
    let model = ScriptedModel::start([Step::Drip(chunks, Duration::from_millis(1))]);
    let url = match provider {
        "gemini" => model.url().replace("/v1", "/v1beta"),
        _ => model.url(),
    };
    let (client, hello) = (client(provider, &url).with_stall_limit(stall), hello());
    let asking = tokio::time::timeout(Duration::from_secs(60), ask_with(&client, &hello));
    let error = asking.await.expect("it went on").0.unwrap_err();
    assert_eq!(model.requests().len(), 1, "{error}");
    error.message
}

#[tokio::test]
async fn keep_alives_alone_do_not_keep_a_stream_alive() {
    let no_text = json!({ "candidates": [{ "content": { "parts": [{ "text": "" }] } }] });
    let streams = [
        ("compatible", ": processing\n\n".into()),
        ("compatible", "\n".into()),
        ("compatible", delta(json!({ "content": "" }))),
        ("anthropic", event(json!({ "type": "ping" }))),
        ("openai", event(json!({ "type": "keepalive" }))),
        ("gemini", event(no_text)),
    ];
    let ending = |(provider, chunk)| failure(provider, vec![chunk], Duration::from_secs(1));
    for message in futures::future::join_all(streams.map(ending)).await {
        assert!(message.contains("keep-alives for 1 s"), "{message}");
    }
}

#[tokio::test]
async fn a_call_that_grows_slowly_is_no_stall() {
    let piece = |function| delta(json!({ "tool_calls": [{ "index": 0, "function": function }] }));
    let mut chunks = vec![piece(json!({ "name": "look", "arguments": "{" }))];
    chunks.extend(vec![piece(json!({ "arguments": " " })); 30]);
    chunks.extend([
        piece(json!({ "arguments": "}" })),
        "data: [DONE]\n\n".into(),
    ]);
    let model = ScriptedModel::start([Step::Drip(chunks, Duration::from_millis(100))]);
    let client = client("compatible", &model.url()).with_stall_limit(Duration::from_secs(2));
    let answer = ask_with(&client, &hello()).await.0.unwrap();
    assert_eq!(answer.reply.calls[0].tool, "look");
}

#[tokio::test]
async fn an_answer_is_cut_off_at_16_mib_wherever_it_grows() {
    let much = "word ".repeat(200_000);
    let call = json!([{ "index": 0, "function": { "arguments": much } }]);
    let block = json!({ "type": "content_block_start", "content_block": { "type": "tool_use" } });
    let input = json!({ "type": "input_json_delta", "partial_json": much });
    let input = json!({ "type": "content_block_delta", "delta": input });
    let item = json!({ "type": "response.output_item.done", "item": { "arguments": much } });
    let part = json!({ "candidates": [{ "content": { "parts": [{ "text": much }] } }] });
    for (provider, mut chunks) in [
        ("compatible", vec![delta(json!({ "reasoning": much }))]),
        ("compatible", vec![delta(json!({ "tool_calls": call }))]),
        ("compatible", vec!["data: ".into(), much.clone()]),
        ("anthropic", vec![event(block), event(input)]),
        ("openai", vec![event(item)]),
        ("gemini", vec![event(part)]),
    ] {
        // 20 MB, and then no more.
        chunks.extend(vec![chunks.last().unwrap().clone(); 19]);
        chunks.push("\n".into());
        let message = failure(provider, chunks, Duration::from_secs(20)).await;
        assert!(message.contains("larger than 16 MiB"), "{message}");
    }
}
