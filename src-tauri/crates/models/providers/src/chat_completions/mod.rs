//! OpenAI's Chat Completions, as OpenRouter, DeepSeek and the compatible servers speak it.

mod request;
mod stream;

use async_trait::async_trait;
use serde_json::Value;
use url::Url;

use crate::{
    Endpoint, Price,
    discovery::is_ollama,
    failure::Failure,
    http::Http,
    ollama::Ollama,
    profile::Profile,
    wire::{Asking, Decoder, Wire, has, size, text},
};

pub(crate) use request::tool;

const FORMAT: &str = "chat_completions";

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum ChatCompletions {
    #[default]
    Compatible,
    OpenRouter,
    DeepSeek,
}

#[async_trait]
impl Wire for ChatCompletions {
    fn answer_url(&self, endpoint: &Endpoint, _model: &str) -> Url {
        endpoint.at("/chat/completions")
    }

    fn body(&self, asking: &Asking<'_>) -> Value {
        request::body(*self, asking)
    }

    fn decoder(&self) -> Box<dyn Decoder> {
        Box::new(stream::Stream::new(*self))
    }

    fn leaks_markup(&self) -> bool {
        true
    }

    async fn models(&self, http: &Http) -> Result<Vec<String>, Failure> {
        let all = http.list(http.endpoint.at("/models"), "data").await?;
        Ok(chat_models(&all))
    }

    async fn profile(&self, http: &Http, model: &str) -> Result<Profile, Failure> {
        let all = http.list(http.endpoint.at("/models"), "data").await?;
        let entry = all.iter().find(|entry| entry["id"] == model);
        let sample = entry.or(all.first()).unwrap_or(&Value::Null);
        // Ollama names the model's namespace as its owner, and ends every name with a tag.
        let may_be_ollama = *self == Self::Compatible && text(&sample["id"]).contains(':');
        let own = match text(&sample["owned_by"]) {
            // Its compatible API cannot set the context, and drops old messages without a word.
            "library" => Ollama.profile(http, model).await.ok(),
            "llamacpp" => llama_cpp(http, model).await.ok(),
            _ if may_be_ollama && is_ollama(http).await => Ollama.profile(http, model).await.ok(),
            _ => None,
        };
        let entry = entry.unwrap_or(&Value::Null);
        Ok(own.unwrap_or_else(|| Profile {
            context_tokens: size(&entry["context_length"]).or(size(&entry["max_model_len"])),
            vision: has(&entry["architecture"]["input_modalities"], "image"),
            native_tools: has(&entry["supported_parameters"], "tools"),
            thinks: has(&entry["supported_parameters"], "reasoning") == Some(true),
            ..Profile::default()
        }))
    }
}

pub(crate) fn chat_models(entries: &[Value]) -> Vec<String> {
    let ids = entries.iter().filter_map(|entry| entry["id"].as_str());
    ids.filter(|id| !id.contains("embed"))
        .map(str::to_owned)
        .collect()
}

async fn llama_cpp(http: &Http, model: &str) -> Result<Profile, Failure> {
    let mut url = http.endpoint.at_root("/props");
    url.query_pairs_mut().append_pair("model", model);
    let props = http.get(url).await?;
    Ok(Profile {
        context_tokens: size(&props["default_generation_settings"]["n_ctx"]),
        vision: props["modalities"]["vision"].as_bool(),
        // With a template that has no place for tools, it leaves them out without a word.
        native_tools: props["chat_template_caps"]["supports_tool_calls"].as_bool(),
        price: Some(Price::FREE),
        ..Profile::default()
    })
}
