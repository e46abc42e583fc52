use deskhand_agent::Message;
use deskhand_kit::model::{ScriptedModel, Step, raw_stream, say};
use deskhand_protocol::{Live, ToolCall, Usage};
use serde_json::{Value, json};

use crate::{
    KEY, after, ask, ask_with, client, client_of, events, history_with_a_picture, result, tool_call,
};

fn stream(deltas: impl IntoIterator<Item = Value>, finish: &str) -> Step {
    let chunks = deltas
        .into_iter()
        .map(|delta| json!({ "choices": [{ "delta": delta }] }));
    let end = json!({ "choices": [{ "delta": {}, "finish_reason": finish }] });
    raw_stream(
        chunks
            .chain([end])
            .map(|chunk| format!("data: {chunk}\n\n"))
            .chain(["data: [DONE]\n\n".into()]),
    )
}

async fn calls_of(pieces: Value) -> Vec<ToolCall> {
    let deltas = pieces
        .as_array()
        .unwrap()
        .iter()
        .map(|piece| json!({ "tool_calls": [piece] }));
    ask(
        "compatible",
        &ScriptedModel::start([stream(deltas, "stop")]),
    )
    .await
    .unwrap()
    .reply
    .calls
}

#[tokio::test]
async fn pictures_follow_all_the_results() {
    let model = ScriptedModel::start([say("Fine")]);
    ask_with(
        &client("compatible", &model.url()),
        &history_with_a_picture(),
    )
    .await
    .0
    .unwrap();
    let seen = model.last_request();
    assert_eq!(seen.headers["authorization"], format!("Bearer {KEY}"));
    let function = |id: &str, arguments: &str| json!({ "id": id, "type": "function", "function": { "name": "look", "arguments": arguments } });
    assert_eq!(
        seen.body,
        json!({
            "model": "scripted", "stream": true, "stream_options": { "include_usage": true },
            "tools": [{ "type": "function", "function": { "name": "look", "description": "Look.", "parameters": { "type": "object", "properties": {} } } }],
            "messages": [
                { "role": "system", "content": "Be brief." },
                { "role": "user", "content": "Look" },
                { "role": "assistant", "content": "", "tool_calls": [function("a", "{\"at\":1}"), function("b", "{}")] },
                { "role": "tool", "tool_call_id": "a", "content": "Seen" },
                { "role": "tool", "tool_call_id": "b", "content": "(no output)" },
                { "role": "user", "content": [
                    { "type": "text", "text": "A picture from the result of call a, not from the user:" },
                    { "type": "image_url", "image_url": { "url": "data:image/png;base64,AAAA" } },
                ] },
            ],
        })
    );
}

#[tokio::test]
async fn a_stream_may_arrive_a_byte_at_a_time_in_any_dress() {
    let text = "\u{FEFF}data:{\"choices\":[{\"delta\":{\"content\":\"Grüß 🙂\",\"novel\":1}}]}\r\n\r\n: comment\r\n\r\nid: 7\r\n\
        data: {\"choices\":[],\r\ndata: \"usage\":{\"prompt_tokens\":9,\"completion_tokens\":2,\"prompt_tokens_details\":{\"cached_tokens\":4}}}\r\n\r\ndata: [DONE]";
    let model = ScriptedModel::start([raw_stream(text.bytes().map(|byte| [byte]))]);
    let (answer, shown) = ask_with(
        &client("compatible", &model.url()),
        &[Message::User("Hi".into())],
    )
    .await;
    let reply = answer.unwrap().reply;
    assert_eq!(
        (reply.text.as_str(), reply.model.as_str()),
        ("Grüß 🙂", "compatible/scripted")
    );
    assert_eq!(
        reply.usage,
        Usage {
            input_tokens: 9,
            cached_tokens: 4,
            cache_written_tokens: 0,
            output_tokens: 2
        }
    );
    assert_eq!(
        shown,
        [Live::Text {
            delta: "Grüß 🙂".into()
        }]
    );
}

#[tokio::test]
async fn calls_are_put_together_however_a_server_labels_their_pieces() {
    let piece = |index: Option<u32>, id: Option<&str>, name: Option<&str>, arguments: &str| json!({ "index": index, "id": id, "function": { "name": name, "arguments": arguments } });
    let index_on_the_first_only = json!([
        piece(Some(0), Some("a"), Some("x"), "{\"n\""),
        piece(None, None, None, ":1"),
        piece(None, None, None, "}")
    ]);
    assert_eq!(
        calls_of(index_on_the_first_only).await,
        [tool_call("a", "x", "{\"n\":1}")]
    );

    let both = [tool_call("a", "x", "{}"), tool_call("b", "y", "{}")];
    let interleaved = json!([
        piece(Some(0), Some("a"), Some("x"), "{"),
        piece(Some(1), Some("b"), Some("y"), "{"),
        piece(Some(0), None, None, "}"),
        piece(Some(1), Some("b"), Some("y"), "}"),
    ]);
    assert_eq!(calls_of(interleaved).await, both);
    let all_at_index_0 = json!([
        piece(Some(0), Some("a"), Some("x"), "{}"),
        piece(Some(0), Some("b"), Some("y"), "{"),
        piece(Some(0), None, None, "}")
    ]);
    assert_eq!(calls_of(all_at_index_0).await, both);

    let without_ids = json!([piece(None, None, Some("x"), "{\"n\":1}"), { "function": { "name": "x", "arguments": { "n": 2 } } }]);
    assert_eq!(
        calls_of(without_ids).await,
        [
            tool_call("", "x", "{\"n\":1}"),
            tool_call("", "x", "{\"n\":2}")
        ]
    );
}

#[tokio::test]
async fn an_answer_cut_at_the_limit_keeps_its_text_and_loses_its_calls() {
    let call = json!({ "tool_calls": [{ "index": 0, "id": "a", "function": { "name": "x", "arguments": "{}" } }] });
    let model = ScriptedModel::start([stream([json!({ "content": "I will" }), call], "length")]);
    let answer = ask("compatible", &model).await.unwrap();
    assert_eq!(
        (answer.reply.text.as_str(), answer.reply.calls.len()),
        ("I will", 0)
    );
    assert!(answer.cut_short.unwrap().contains("cut off"));
}

#[tokio::test]
async fn reasoning_goes_back_to_a_server_that_sent_it_with_a_call() {
    let call = json!({ "tool_calls": [{ "index": 0, "id": "a", "function": { "name": "x", "arguments": "{}" } }] });
    let model = ScriptedModel::start([
        stream([json!({ "reasoning_content": "Hmm" }), call], "tool_calls"),
        say("Done"),
    ]);
    let reply = ask("compatible", &model).await.unwrap().reply;
    assert_eq!(reply.reasoning, "Hmm");
    let history = [
        Message::User("Hi".into()),
        Message::Assistant(reply),
        Message::Results(vec![result("a", "ok")]),
    ];
    ask_with(&client("compatible", &model.url()), &history)
        .await
        .0
        .unwrap();
    assert_eq!(
        model.last_request().body["messages"][2]["reasoning_content"],
        "Hmm"
    );
}

#[tokio::test]
async fn openrouter_gets_its_signed_reasoning_back_whole_and_says_what_it_cost() {
    let detail = |detail| json!({ "choices": [{ "delta": { "reasoning_details": [detail] } }] });
    let sealed = json!({ "type": "reasoning.encrypted", "data": "opaque", "index": 0 });
    let call = json!({ "index": 0, "id": "a", "function": { "name": "look", "arguments": "{}" } });
    let mut answer = events([
        detail(json!({ "type": "reasoning.text", "text": "Hm", "index": 0 })),
        detail(json!({ "type": "reasoning.text", "text": "m", "signature": null, "index": 0 })),
        detail(json!({ "type": "reasoning.text", "signature": "sealed", "index": 0 })),
        detail(sealed.clone()),
        json!({ "choices": [{ "delta": { "tool_calls": [call] } }] }),
        json!({ "choices": [], "usage": { "prompt_tokens": 9, "completion_tokens": 2, "cost": 0.25 } }),
    ]);
    if let Step::Raw { chunks, .. } = &mut answer {
        chunks.push(": OPENROUTER PROCESSING\n\ndata: [DONE]\n\n".into());
    }
    let listed =
        json!({ "id": "anthropic/claude", "supported_parameters": ["tools", "reasoning"] });
    let model = ScriptedModel::start([answer, say("Done")])
        .describing("/v1/models", json!({ "data": [listed] }));
    let client = client_of("openrouter", &model.url(), "anthropic/claude");
    let reply = ask_with(&client, &[Message::User("Hi".into())])
        .await
        .0
        .unwrap()
        .reply;
    assert_eq!(reply.cost, Some(0.25));
    ask_with(&client, &after(reply)).await.0.unwrap();
    let body = model.last_request().body;
    let signed =
        json!({ "type": "reasoning.text", "text": "Hmm", "signature": "sealed", "index": 0 });
    assert_eq!(
        body["messages"][2]["reasoning_details"],
        json!([signed, sealed])
    );
    assert_eq!(body["cache_control"]["type"], "ephemeral");
    assert_eq!(body["reasoning"]["enabled"], true);
}

#[tokio::test]
async fn deepseek_gets_reasoning_on_every_answer_even_another_models() {
    let model = ScriptedModel::start([say("Hello").thinking("Hmm"), say("Done")]);
    let own = ask("deepseek", &model).await.unwrap().reply;
    let mut history = history_with_a_picture();
    history.extend([Message::Assistant(own), Message::User("And?".into())]);
    ask_with(&client("deepseek", &model.url()), &history)
        .await
        .0
        .unwrap();
    let body = model.last_request().body;
    let answers = body["messages"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|message| message["role"] == "assistant");
    let reasoning: Vec<&Value> = answers.map(|answer| &answer["reasoning_content"]).collect();
    assert_eq!(reasoning, ["", "Hmm"]);
}
