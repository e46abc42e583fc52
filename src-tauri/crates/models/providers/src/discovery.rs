//! Finding the model servers that are running.

use deskhand_protocol::FoundServer;
use futures::future::join_all;

use crate::{
    Endpoint, Provider,
    http::Http,
    limits,
    wire::{items, text},
};

/// Those of Ollama, LM Studio and llama.cpp.
pub const USUAL_ADDRESSES: [&str; 3] = [
    "http://127.0.0.1:11434",
    "http://127.0.0.1:1234",
    "http://127.0.0.1:8080",
];

/// Asks each address for its list of models, without a key. Fails only for a bad address.
pub async fn discover(addresses: &[String]) -> Result<Vec<FoundServer>, String> {
    let mut probes = Vec::new();
    for address in addresses {
        let ollama = Endpoint::new(Provider::named("ollama")?, address)?;
        probes.push(tokio::time::timeout(limits::CONNECT_TIMEOUT, probe(ollama)));
    }
    Ok(join_all(probes)
        .await
        .into_iter()
        .flatten()
        .flatten()
        .collect())
}

/// Other servers imitate Ollama's list of models, but not its version.
pub(crate) async fn is_ollama(http: &Http) -> bool {
    let version = http.get(http.endpoint.at_root("/api/version")).await;
    version.is_ok_and(|reply| reply["version"].is_string())
}

async fn probe(endpoint: Endpoint) -> Option<FoundServer> {
    let http = Http::new(&endpoint).ok()?;
    if is_ollama(&http).await
        && let Ok(models) = endpoint.provider.wire.models(&http).await
    {
        return Some(FoundServer {
            name: "Ollama".into(),
            provider: "ollama".into(),
            base_url: endpoint.to_string(),
            models,
        });
    }
    let list = http.get(endpoint.at("/v1/models")).await.ok()?;
    list["data"].as_array()?;
    let name = match text(&list["data"][0]["owned_by"]) {
        "llamacpp" => "llama.cpp",
        "organization_owner" => "LM Studio",
        "vllm" => "vLLM",
        _ => "A model server",
    };
    Some(FoundServer {
        name: name.into(),
        provider: "compatible".into(),
        base_url: endpoint.at("/v1").into(),
        models: crate::chat_completions::chat_models(items(&list["data"])),
    })
}
