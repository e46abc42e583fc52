//! Chats that would be stuck, or dearer, if a refusal or an odd answer were taken as it comes.

use std::sync::Arc;

use deskhand_agent::{Message, Model};
use deskhand_kit::model::{ScriptedModel, raw_stream, refuse, say};
use deskhand_protocol::Reply;
use deskhand_providers::Memory;
use serde_json::{Value, json};

use crate::{after, ask, ask_with, client, client_of, history_with_a_picture, tool_call};

fn chunks(arguments: &str, finish_reason: Value) -> deskhand_kit::model::Step {
    let call =
        json!({ "index": 0, "id": "a", "function": { "name": "look", "arguments": arguments } });
    let chunk = json!({ "choices": [{ "delta": { "tool_calls": [call] }, "finish_reason": finish_reason }] });
    raw_stream([format!("data: {chunk}\n\ndata: [DONE]\n\n")])
}

#[tokio::test]
async fn only_the_refused_field_goes_and_it_stays_away() {
    let refusal =
        json!({ "error": { "message": "thinking.block_binding: Extra inputs are not permitted" } });
    let model = ScriptedModel::start([refuse(400, refusal), say("1"), say("2")]);
    let memory = Arc::new(Memory::default());
    for _ in 0..2 {
        let client =
            client_of("anthropic", &model.url(), "claude").with_memory(memory.clone(), None);
        ask_with(&client, &[Message::User("Hi".into())])
            .await
            .0
            .unwrap();
        let body = model.last_request().body;
        assert_eq!(
            body["thinking"],
            json!({ "type": "adaptive", "display": "summarized" })
        );
        assert_eq!(body["cache_control"]["type"], "ephemeral");
    }
    assert_eq!(model.requests().len(), 3);
}

#[tokio::test]
async fn a_passing_fault_does_not_make_a_model_blind() {
    let fault = refuse(
        500,
        json!({ "error": { "message": "Could not process image" } }),
    );
    let model = ScriptedModel::start([fault.with_header("retry-after", "0"), say("Seen")]);
    let client = client("openai", &model.url());
    ask_with(&client, &history_with_a_picture())
        .await
        .0
        .unwrap();
    assert!(!client.abilities().await.blind);
}

#[tokio::test]
async fn a_call_whose_arguments_never_came_does_not_run() {
    for finish_reason in [Value::Null, "abort".into()] {
        let model = ScriptedModel::start([chunks("", finish_reason), say("Again")]);
        assert_eq!(ask("compatible", &model).await.unwrap().reply.calls, []);
    }
    let model = ScriptedModel::start([chunks("", "tool_calls".into())]);
    assert_eq!(
        ask("compatible", &model).await.unwrap().reply.calls.len(),
        1
    );
}

#[tokio::test]
async fn a_name_that_a_model_made_up_is_made_fit_for_every_provider() {
    let history = after(Reply {
        calls: vec![
            tool_call("a", "fn.look<|channel|>", "{}"),
            tool_call("b", "", "{}"),
        ],
        ..Reply::default()
    });
    for provider in ["anthropic", "openai", "gemini", "ollama", "compatible"] {
        let model = ScriptedModel::start([say("Fine")]);
        ask_with(&client(provider, &model.url()), &history)
            .await
            .0
            .unwrap();
        let body = model.last_request().body.to_string();
        assert!(
            body.contains("fn_look__channel__") && body.contains(r#""name":"_""#),
            "{body}"
        );
        assert!(!body.contains("<|"), "{body}");
    }
}

#[tokio::test]
async fn under_a_cap_an_answer_of_unknown_cost_ends_the_turn() {
    for (capped, calls) in [(true, 0), (false, 1)] {
        let model = ScriptedModel::start([chunks("{}", "tool_calls".into())]);
        let client = client("openrouter", &model.url()).needing_cost(capped);
        let answer = ask_with(&client, &[Message::User("Hi".into())])
            .await
            .0
            .unwrap();
        assert_eq!(
            (answer.reply.calls.len(), answer.cut_short.is_some()),
            (calls, capped)
        );
    }
}

#[tokio::test]
async fn ollama_is_recognised_by_a_model_from_any_namespace() {
    let name = "hf.co/someone/model:Q4_K_M";
    let listed = json!({ "data": [{ "id": name, "owned_by": "someone" }] });
    let model = ScriptedModel::start([say("Hi")])
        .as_ollama(&["tools"])
        .describing("/v1/models", listed);
    let client = client_of("compatible", &model.url(), name);
    ask_with(&client, &[Message::User("Hi".into())])
        .await
        .0
        .unwrap();
    assert!(model.last_request().body["options"]["num_ctx"].is_u64());
}

#[tokio::test]
async fn an_example_from_a_hosted_model_stays_an_example() {
    let example = "Like this:\n```json\n{\"name\": \"look\", \"arguments\": {}}\n```";
    for (provider, calls) in [("deepseek", 0), ("compatible", 1)] {
        let model = ScriptedModel::start([say(example)]);
        assert_eq!(
            ask(provider, &model).await.unwrap().reply.calls.len(),
            calls
        );
    }
}
