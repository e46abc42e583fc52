use deskhand_agent::ModelErrorKind;
use deskhand_kit::model::{SIGNATURE, ScriptedModel, call, refuse, say};
use serde_json::json;

use crate::{after, ask, ask_with, client, events};

#[tokio::test]
async fn nothing_is_stored_so_every_finished_item_is_sent_again() {
    let model = ScriptedModel::start([
        call("look", json!({})).saying("So").thinking("Hmm"),
        say("Done"),
    ]);
    let reply = ask("openai", &model).await.unwrap().reply;
    ask_with(&client("openai", &model.url()), &after(reply))
        .await
        .0
        .unwrap();
    let body = model.last_request().body;
    assert_eq!(
        [&body["store"], &body["tools"][0]["strict"]],
        [false, false]
    );
    assert_eq!(
        [&body["instructions"], &body["reasoning"]["summary"]],
        ["Be brief.", "auto"]
    );
    let input = &body["input"];
    assert_eq!(
        [&input[1]["encrypted_content"], &input[2]["phase"]],
        [SIGNATURE, "commentary"]
    );
    assert_eq!(
        input[4],
        json!({ "type": "function_call_output", "call_id": "id_1_0", "output": "ok" })
    );
}

#[tokio::test]
async fn an_account_that_may_not_see_reasoning_goes_on_without() {
    let unverified = json!({ "error": { "message": "Your organization must be verified to generate reasoning summaries." } });
    let model = ScriptedModel::start([refuse(400, unverified), say("Hello")]);
    assert_eq!(ask("openai", &model).await.unwrap().reply.text, "Hello");
    assert!(model.last_request().body["reasoning"].is_null());
}

#[tokio::test]
async fn an_incomplete_answer_loses_its_calls_and_a_failed_one_is_sorted() {
    let item =
        json!({ "type": "function_call", "call_id": "a", "name": "look", "arguments": "{}" });
    let model = ScriptedModel::start([
        events([
            json!({ "type": "response.output_item.done", "item": item }),
            json!({ "type": "response.incomplete", "response": { "incomplete_details": { "reason": "max_output_tokens" } } }),
        ]),
        events([
            json!({ "type": "response.failed", "response": { "error": { "code": "context_length_exceeded" } } }),
        ]),
        events([json!({ "type": "error", "code": "insufficient_quota", "message": "Pay." })]),
    ]);
    let answer = ask("openai", &model).await.unwrap();
    assert!(answer.cut_short.is_some() && answer.reply.calls.is_empty());
    for kind in [ModelErrorKind::ContextFull, ModelErrorKind::NoCredit] {
        assert_eq!(ask("openai", &model).await.unwrap_err().kind, kind);
    }
}
