//! Models that have no calls of their own.

use deskhand_agent::Message;
use deskhand_kit::model::{ScriptedModel, call, refuse, say};
use deskhand_protocol::Live;
use serde_json::json;

use crate::{after, ask, ask_with, client, tool_call};

const CALL: &str = r#"<tool_call>{"name":"look","arguments":{"at":1}}</tool_call>"#;

#[tokio::test]
async fn a_call_that_the_server_left_in_the_text_is_a_call_and_not_prose() {
    for provider in ["compatible", "ollama"] {
        let model = ScriptedModel::start([say(&format!("<think>Hmm</think>So.\n{CALL}"))]);
        let (answer, shown) = ask_with(
            &client(provider, &model.url()),
            &[Message::User("Hi".into())],
        )
        .await;
        let reply = answer.unwrap().reply;
        assert_eq!((&*reply.reasoning, &*reply.text), ("Hmm", "So."));
        assert_eq!(reply.calls, [tool_call("", "look", r#"{"at":1}"#)]);
        assert!(
            !shown
                .iter()
                .any(|live| matches!(live, Live::Text { delta } if delta.contains('<')))
        );
    }
}

#[tokio::test]
async fn a_call_given_both_ways_runs_once_and_hosted_models_are_taken_at_their_word() {
    let model = ScriptedModel::start([call("look", json!({ "at": 1 })).saying(CALL), say(CALL)]);
    assert_eq!(
        ask("compatible", &model).await.unwrap().reply.calls.len(),
        1
    );
    let reply = ask("anthropic", &model).await.unwrap().reply;
    assert_eq!((&*reply.text, reply.calls.len()), (CALL, 0));
}

#[tokio::test]
async fn a_model_without_calls_of_its_own_is_given_its_tools_in_the_prompt() {
    let refusal = refuse(
        400,
        json!({ "error": { "message": "\"auto\" tool choice requires --enable-auto-tool-choice" } }),
    );
    for (provider, model) in [
        ("compatible", ScriptedModel::start([refusal])),
        (
            "ollama",
            ScriptedModel::start([]).as_ollama(&["completion"]),
        ),
    ] {
        model.then([say(CALL), say("Done")]);
        let client = client(provider, &model.url());
        let reply = ask_with(&client, &[Message::User("Hi".into())])
            .await
            .0
            .unwrap()
            .reply;
        ask_with(&client, &after(reply)).await.0.unwrap();
        let seen = model.last_request();
        assert!(seen.tool_names().is_empty());
        assert!(
            seen.body["messages"][0]["content"]
                .as_str()
                .unwrap()
                .contains("<tools>")
        );
        assert_eq!(
            seen.user_texts(),
            ["Hi", "<tool_response>\nok\n</tool_response>"]
        );
    }
}
