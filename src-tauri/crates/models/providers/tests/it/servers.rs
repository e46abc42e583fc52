use deskhand_kit::model::ScriptedModel;
use deskhand_providers::discover;
use serde_json::json;

use crate::client;

#[tokio::test]
async fn each_provider_lists_the_models_that_can_chat() {
    let gemini =
        |name: &str, method: &str| json!({ "name": name, "supportedGenerationMethods": [method] });
    for (provider, path, page) in [
        (
            "anthropic",
            "/v1/models",
            json!({ "data": [{ "id": "b" }, { "id": "x", "lifecycle": "retired" }, { "id": "a" }] }),
        ),
        (
            "openai",
            "/v1/models",
            json!({ "data": [{ "id": "a", "created": 1 }, { "id": "tts-1" }, { "id": "b", "created": 2 }] }),
        ),
        (
            "openrouter",
            "/v1/models",
            json!({ "data": [{ "id": "b" }, { "id": "a" }] }),
        ),
        (
            "ollama",
            "/api/tags",
            json!({ "models": [{ "name": "b" }, { "name": "nomic-embed-text" }, { "name": "a" }] }),
        ),
        (
            "gemini",
            "/v1beta/models",
            json!({ "models": [
            gemini("models/b", "generateContent"), gemini("models/x", "embedContent"), gemini("models/a", "generateContent"),
        ] }),
        ),
    ] {
        let model = ScriptedModel::start([]).describing(path, page);
        let listed = client(provider, &model.url()).list_models().await;
        assert_eq!(listed.unwrap(), ["b", "a"], "{provider}");
    }
}

#[tokio::test]
async fn running_servers_are_found_and_told_from_other_programs() {
    let listing = |page| ScriptedModel::start([]).describing("/v1/models", page);
    let servers = [
        ScriptedModel::start([]).as_ollama(&[]),
        listing(json!("A web shop")),
        listing(json!({ "data": [{ "id": "own", "owned_by": "organization_owner" }] })),
    ];
    let addresses = servers
        .each_ref()
        .map(|server| server.url().replace("/v1", ""));
    let found = discover(&addresses).await.unwrap();
    assert_eq!(
        json!(found),
        json!([
            { "name": "Ollama", "provider": "ollama", "base_url": addresses[0], "models": ["scripted"] },
            { "name": "LM Studio", "provider": "compatible", "base_url": servers[2].url(), "models": ["own"] },
        ])
    );
    assert!(
        discover(&["nonsense".into()])
            .await
            .unwrap_err()
            .contains("`nonsense`")
    );
}
