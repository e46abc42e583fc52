//! Ollama's own API, the only one through which its context can be set.

mod request;
mod stream;

use async_trait::async_trait;
use deskhand_agent::ModelErrorKind;
use deskhand_protocol::Usage;
use serde_json::{Value, json};
use url::Url;

use crate::{
    Endpoint, Price,
    failure::Failure,
    http::Http,
    limits,
    profile::Profile,
    wire::{Asking, Decoder, Wire, has, size, text},
};

pub(crate) struct Ollama;

#[async_trait]
impl Wire for Ollama {
    fn answer_url(&self, endpoint: &Endpoint, _model: &str) -> Url {
        endpoint.at_root("/api/chat")
    }

    fn body(&self, asking: &Asking<'_>) -> Value {
        request::body(asking)
    }

    fn decoder(&self) -> Box<dyn Decoder> {
        Box::<stream::Stream>::default()
    }

    fn streams_lines(&self) -> bool {
        true
    }

    fn leaks_markup(&self) -> bool {
        true
    }

    async fn models(&self, http: &Http) -> Result<Vec<String>, Failure> {
        let all = http
            .list(http.endpoint.at_root("/api/tags"), "models")
            .await?;
        let names = all.iter().map(|model| text(&model["name"]).to_owned());
        Ok(names.filter(|name| !name.contains("embed")).collect())
    }

    async fn profile(&self, http: &Http, model: &str) -> Result<Profile, Failure> {
        let url = http.endpoint.at_root("/api/show");
        let shown = http.post(url, &json!({ "model": model })).await?;
        let (info, can) = (&shown["model_info"], &shown["capabilities"]);
        let architecture = text(&info["general.architecture"]);
        let longest_context = size(&info[format!("{architecture}.context_length")]);
        let in_modelfile = text(&shown["parameters"])
            .lines()
            .find_map(|line| line.strip_prefix("num_ctx")?.trim().parse().ok());
        let in_cloud = shown["remote_host"].is_string()
            || model.ends_with("cloud")
            || http.endpoint.url.domain() == Some("ollama.com");
        let usual = longest_context.filter(|_| in_cloud);
        Ok(Profile {
            context_tokens: in_modelfile.or(usual).or(Some(limits::OLLAMA_CONTEXT)),
            longest_context,
            vision: has(can, "vision"),
            native_tools: has(can, "tools"),
            thinks: has(can, "thinking") == Some(true),
            price: (!in_cloud).then_some(Price::FREE),
            ollama: true,
            ..Profile::default()
        })
    }
}

fn context(profile: &Profile) -> usize {
    profile.context_tokens.unwrap_or(limits::OLLAMA_CONTEXT)
}

/// A version that does not know `truncate` cuts the prompt to the context and answers all the same.
pub(crate) fn check_fit(usage: &Usage, profile: &Profile) -> Result<(), Failure> {
    if usage.input_tokens < context(profile) as u64 {
        return Ok(());
    }
    Err(Failure::new(
        ModelErrorKind::ContextFull,
        "The prompt filled the context.",
    ))
}

/// The context is Deskhand's to set here, so a failure that it causes says how.
pub(crate) fn with_advice(mut failure: Failure, profile: &Profile) -> Failure {
    let tokens = context(profile);
    if failure.kind == ModelErrorKind::ContextFull && profile.longest_context != Some(tokens) {
        failure.advice = Some(format!(
            "Its context is set to {tokens} tokens. Raise `context_tokens` in the settings file, or start a new chat."
        ));
    } else if failure.mentions(&["memory"]) {
        (failure.kind, failure.retry) = (ModelErrorKind::Rejected, false);
        failure.advice = Some(format!(
            "The model and its context of {tokens} tokens do not fit in memory. Lower `context_tokens` in the settings file, or choose a smaller model."
        ));
    }
    failure
}
