use std::{num::NonZeroUsize, sync::Arc, time::Duration};

use deskhand_agent::{Message, ModelErrorKind as Kind};
use deskhand_kit::{
    model::{ScriptedModel, Step, raw_stream, refuse, say},
    server::free_port,
};
use deskhand_protocol::Live;
use deskhand_providers::Memory;
use serde_json::json;

use crate::{KEY, ask, ask_with, client, first_answer_or_wait};

pub fn hello() -> [Message; 1] {
    [Message::User("Hi".into())]
}

#[tokio::test]
async fn what_waiting_cannot_mend_is_explained_at_once() {
    let elsewhere = ScriptedModel::start([]);
    for (step, kind, told) in [
        (
            refuse(
                401,
                json!({ "error": { "message": format!("Bad key {KEY}") } }),
            ),
            Kind::BadKey,
            "Bad key [key hidden]",
        ),
        (
            refuse(429, json!({ "error": { "type": "insufficient_quota" } })),
            Kind::NoCredit,
            "Add credit",
        ),
        (
            refuse(
                429,
                json!({ "error": { "details": { "error_code": "enforced_spend_limit_reached" } } }),
            ),
            Kind::NoCredit,
            "spending limit",
        ),
        (
            refuse(429, json!({})).with_header("retry-after", "3600"),
            Kind::RateLimit,
            "limiting",
        ),
        (
            refuse(500, json!({})).with_header("x-should-retry", "false"),
            Kind::Overloaded,
            "HTTP 500",
        ),
        (
            refuse(
                400,
                json!({ "error": { "code": 400, "type": "exceed_context_size_error" } }),
            ),
            Kind::ContextFull,
            "new chat",
        ),
        (
            refuse(
                400,
                json!({ "error": { "details": [{ "reason": "API_KEY_INVALID" }] } }),
            ),
            Kind::BadKey,
            "valid key",
        ),
        (
            refuse(
                429,
                json!([{ "error": { "details": [{ "quotaId": "RequestsPerDay" }] } }]),
            ),
            Kind::RateLimit,
            "tomorrow",
        ),
        (
            refuse(
                400,
                json!({ "error": "The number of tokens to keep from the initial prompt is greater than the context length" }),
            ),
            Kind::ContextFull,
            "Load the model in LM Studio",
        ),
        (
            refuse(
                403,
                json!({ "error": { "message": "Your input was flagged" } }),
            ),
            Kind::Rejected,
            "Reword",
        ),
        (
            refuse(
                400,
                json!({ "error": { "message": "Provider returned error", "metadata": { "raw": "The true cause" } } }),
            ),
            Kind::Rejected,
            "The true cause",
        ),
        (
            refuse(404, json!({ "error": "model 'x' not found" })),
            Kind::Rejected,
            "model 'x' not found",
        ),
        (
            refuse(200, json!({ "error": { "message": "No such route" } })),
            Kind::Rejected,
            "No such route",
        ),
        (
            refuse(307, json!({}))
                .with_header("location", &format!("{}/chat/completions", elsewhere.url())),
            Kind::Rejected,
            "HTTP 307",
        ),
        (
            raw_stream(["data: {\"error\":{\"code\":402,\"message\":\"Top up\"}}\n\n"]),
            Kind::NoCredit,
            "Top up",
        ),
        (
            raw_stream(["error: {\"code\":400,\"message\":\"Bad template\"}\n\n"]),
            Kind::Rejected,
            "Bad template",
        ),
    ] {
        let model = ScriptedModel::start([step]);
        let error = ask("compatible", &model).await.unwrap_err();
        assert_eq!((error.kind, model.requests().len()), (kind, 1), "{error}");
        assert!(error.message.contains(told), "{error}");
    }
    assert!(elsewhere.requests().is_empty());
}

#[tokio::test]
async fn passing_trouble_is_retried_with_the_wait_shown_and_at_most_four_times() {
    let busy = || refuse(529, json!({})).with_header("retry-after-ms", "5");
    let in_stream = raw_stream([
        "event: error\ndata: {\"type\":\"error\",\"error\":{\"type\":\"overloaded_error\"}}\n\n",
    ]);
    let past_date =
        refuse(429, json!({})).with_header("retry-after", "Wed, 21 Oct 2015 07:28:00 GMT");
    let model = ScriptedModel::start([in_stream, busy(), past_date, say("Hi")]);
    let (answer, shown) = ask_with(&client("anthropic", &model.url()), &hello()).await;
    assert_eq!(answer.unwrap().reply.text, "Hi");
    let waits: Vec<u64> = shown
        .iter()
        .filter_map(|live| match live {
            Live::Retrying { wait_ms, .. } => Some(*wait_ms),
            _ => None,
        })
        .collect();
    assert!(matches!(waits.as_slice(), [375..=625, 5, 0]), "{waits:?}");

    let model = ScriptedModel::start((0..9).map(|_| busy()));
    assert_eq!(
        ask("anthropic", &model).await.unwrap_err().kind,
        Kind::Overloaded
    );
    assert_eq!(model.requests().len(), 5);
}

#[tokio::test]
async fn a_silent_or_absent_server_is_named() {
    let model = ScriptedModel::start([Step::Stall("So".into())]);
    let impatient = client("compatible", &model.url()).with_silence_limit(Duration::from_secs(1));
    assert!(
        ask_with(&impatient, &hello())
            .await
            .0
            .unwrap_err()
            .message
            .contains("silent for 1 s")
    );

    let url = format!("http://127.0.0.1:{}/v1", free_port());
    let error = client("compatible", &url).list_models().await.unwrap_err();
    assert!(
        error
            .message
            .starts_with(&format!("{url} cannot be reached. Start the server")),
        "{error}"
    );
}

#[tokio::test]
async fn the_limit_on_requests_makes_the_next_one_wait_whichever_chat_it_is_from() {
    let (model, memory) = (
        ScriptedModel::start([say("1"), say("2")]),
        Arc::new(Memory::default()),
    );
    let limited =
        || client("compatible", &model.url()).with_memory(memory.clone(), NonZeroUsize::new(1));
    ask_with(&limited(), &hello()).await.0.unwrap();
    let waiting = first_answer_or_wait(&limited()).await.unwrap_err();
    assert!(
        matches!(&waiting, Live::Retrying { reason, wait_ms: 1..=60_000 } if reason.contains("a minute")),
        "{waiting:?}"
    );
    assert_eq!(model.requests().len(), 1);
}

#[tokio::test]
async fn a_wait_is_taken_from_wherever_the_provider_puts_it() {
    let in_body = refuse(
        429,
        json!({ "error": { "details": [{ "retryDelay": "7s" }] } }),
    );
    let in_flight = refuse(402, json!({})).with_header("retry-after", "7");
    for (provider, step) in [("gemini", in_body), ("openrouter", in_flight)] {
        let model = ScriptedModel::start([step]);
        let waiting = first_answer_or_wait(&client(provider, &model.url())).await;
        assert!(
            matches!(waiting, Err(Live::Retrying { wait_ms: 7000, .. })),
            "{waiting:?}"
        );
    }
}
