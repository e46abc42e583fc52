use deskhand_agent::{Message, Model, ModelErrorKind};
use deskhand_kit::model::{Format, ScriptedModel, raw_stream, refuse, say};
use deskhand_providers::ModelSettings;
use serde_json::json;

use crate::{ask, ask_with, client};

#[tokio::test]
async fn the_context_is_set_and_never_beyond_the_models_own() {
    let model = ScriptedModel::start([]).as_ollama(&["tools", "thinking"]);
    for (wanted, set) in [(None, 8192), (Some(6000), 6000), (Some(100_000), 8192)] {
        let client = client("ollama", &model.url()).with_settings(ModelSettings {
            context_tokens: wanted,
            ..ModelSettings::default()
        });
        model.then([say("Hello")]);
        let answer = ask_with(&client, &[Message::User("Hi".into())]).await.0;
        assert_eq!(answer.unwrap().reply.cost, Some(0.0));
        let (body, abilities) = (model.last_request().body, client.abilities().await);
        assert_eq!(body["options"]["num_ctx"], set);
        assert_eq!(
            [&body["truncate"], &body["shift"], &body["think"]],
            [false, false, true]
        );
        assert_eq!(
            (abilities.context_tokens, abilities.blind),
            (Some(set), true)
        );
    }
}

#[tokio::test]
async fn overflow_is_reported_even_by_a_version_that_cuts_the_prompt() {
    let cut = json!({ "message": { "content": "Who?" }, "done": true, "prompt_eval_count": 8192 });
    let refused = refuse(
        400,
        json!({ "error": "the input length exceeds the context length" }),
    );
    let model =
        ScriptedModel::start([raw_stream([cut.to_string()]), refused]).as_ollama(&["tools"]);
    for _ in 0..2 {
        assert_eq!(
            ask("ollama", &model).await.unwrap_err().kind,
            ModelErrorKind::ContextFull
        );
    }
}

#[tokio::test]
async fn too_little_memory_is_not_retried_and_names_the_setting() {
    let model = ScriptedModel::start([refuse(
        500,
        json!({ "error": "model requires more system memory" }),
    )]);
    let error = ask("ollama", &model).await.unwrap_err();
    assert!(error.message.contains("Lower `context_tokens`"), "{error}");
    assert_eq!(model.requests().len(), 1);
}

#[tokio::test]
async fn entered_as_a_compatible_server_it_still_gets_its_context() {
    let model = ScriptedModel::start([say("Hello")])
        .as_ollama(&["tools"])
        .describing(
            "/v1/models",
            json!({ "data": [{ "id": "scripted", "owned_by": "library" }] }),
        );
    ask("compatible", &model).await.unwrap();
    assert_eq!(model.last_request().format, Format::Ollama);
}
