use deskhand_kit::model::{ScriptedModel, Step, say};
use serde_json::{Value, json};

use crate::{after, ask, ask_with, client, events};

fn stream(parts: &[Value], finish: &str) -> Step {
    let chunks = parts
        .iter()
        .map(|part| json!({ "candidates": [{ "content": { "parts": [part] } }] }));
    let usage = json!({ "usageMetadata": { "promptTokenCount": 9, "cachedContentTokenCount": 4 } });
    events(chunks.chain([json!({ "candidates": [{ "finishReason": finish }] }), usage]))
}

#[tokio::test]
async fn each_signature_goes_back_on_the_part_that_carried_it() {
    let parts = [
        json!({ "text": "Hmm", "thought": true }),
        json!({ "text": "I " }),
        json!({ "text": "will" }),
        json!({ "text": "", "thoughtSignature": "one" }),
        json!({ "text": "." }),
        json!({ "functionCall": { "name": "look", "id": "own" }, "thoughtSignature": "two" }),
        json!({ "functionCall": { "name": "look", "args": { "at": 1 } } }),
    ];
    let model = ScriptedModel::start([stream(&parts, "STOP"), say("Done")])
        .describing("/v1beta/models/scripted", json!({ "thinking": true }));
    let reply = ask("gemini", &model).await.unwrap().reply;
    assert_eq!(
        (reply.usage.cached_tokens, &*reply.calls[0].arguments),
        (4, "{}")
    );
    ask_with(&client("gemini", &model.url()), &after(reply))
        .await
        .0
        .unwrap();

    let body = model.last_request().body;
    let joined = [&[json!({ "text": "I will" })], &parts[3..]].concat();
    assert_eq!(body["contents"][1]["parts"], json!(joined));
    assert_eq!(
        body["contents"][2]["parts"],
        json!([
            { "functionResponse": { "name": "look", "response": { "output": "ok" }, "id": "own" } },
            { "functionResponse": { "name": "look", "response": { "output": "ok" } } },
        ])
    );
    assert_eq!(
        body["generationConfig"]["thinkingConfig"]["includeThoughts"],
        true
    );
}

#[tokio::test]
async fn no_call_survives_an_answer_that_did_not_end_well() {
    let call = [json!({ "functionCall": { "name": "look" } })];
    for (step, told) in [
        (stream(&call, "MAX_TOKENS"), "cut off"),
        (stream(&call, "MALFORMED_FUNCTION_CALL"), "valid call"),
        (stream(&call, "RECITATION"), "RECITATION"),
        (
            events([json!({ "promptFeedback": { "blockReason": "SAFETY" } })]),
            "SAFETY",
        ),
    ] {
        let answer = ask("gemini", &ScriptedModel::start([step])).await.unwrap();
        assert!(answer.cut_short.unwrap().contains(told) && answer.reply.calls.is_empty());
    }
}
