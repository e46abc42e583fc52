//! OpenAI's Responses. Its Chat Completions refuses tools together with reasoning.

mod request;
mod stream;

use std::cmp::Reverse;

use async_trait::async_trait;
use serde_json::Value;
use url::Url;

use crate::{
    Endpoint,
    chat_completions::chat_models,
    failure::Failure,
    http::Http,
    profile::Profile,
    wire::{Asking, Decoder, Wire, count},
};

const FORMAT: &str = "responses";
/// The list says nothing of a model but its name.
const NOT_FOR_CHAT: [&str; 12] = [
    "audio",
    "babbage",
    "dall-e",
    "davinci",
    "image",
    "live",
    "moderation",
    "realtime",
    "sora",
    "transcribe",
    "tts",
    "whisper",
];

pub(crate) struct Responses;

#[async_trait]
impl Wire for Responses {
    fn answer_url(&self, endpoint: &Endpoint, _model: &str) -> Url {
        endpoint.at("/v1/responses")
    }

    fn body(&self, asking: &Asking<'_>) -> Value {
        request::body(asking)
    }

    fn decoder(&self) -> Box<dyn Decoder> {
        Box::<stream::Stream>::default()
    }

    async fn models(&self, http: &Http) -> Result<Vec<String>, Failure> {
        let mut all = http.list(http.endpoint.at("/v1/models"), "data").await?;
        all.sort_by_key(|model| Reverse(count(&model["created"])));
        let mut models = chat_models(&all);
        models.retain(|id| !NOT_FOR_CHAT.iter().any(|word| id.contains(word)));
        Ok(models)
    }

    async fn profile(&self, _http: &Http, model: &str) -> Result<Profile, Failure> {
        Ok(Profile {
            thinks: !["gpt-3", "gpt-4", "chat"]
                .iter()
                .any(|old| model.contains(old)),
            ..Profile::default()
        })
    }
}
