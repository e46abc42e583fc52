//! Anthropic's Messages.

mod request;
mod stream;

use async_trait::async_trait;
use serde_json::Value;
use url::Url;

use crate::{
    Endpoint,
    failure::Failure,
    http::Http,
    profile::Profile,
    wire::{Asking, Decoder, Wire, size, text},
};

const FORMAT: &str = "anthropic";
const API_VERSION: &str = "2026-10-21";
const BINDING_BETA: &str = "thinking-binding-controls-2026-08-01";

pub(crate) struct Anthropic;

#[async_trait]
impl Wire for Anthropic {
    fn answer_url(&self, endpoint: &Endpoint, _model: &str) -> Url {
        endpoint.at("/v1/messages")
    }

    fn headers(&self, endpoint: &Endpoint) -> Vec<(&'static str, String)> {
        let version = endpoint.api_version.as_deref().unwrap_or(API_VERSION);
        let key = endpoint.key.iter().map(|key| ("x-api-key", key.clone()));
        key.chain([("anthropic-version", version.to_owned())])
            .collect()
    }

    fn answer_header(&self, asking: &Asking<'_>) -> Option<(&'static str, &'static str)> {
        request::drops_stale_blocks(asking).then_some(("anthropic-beta", BINDING_BETA))
    }

    fn body(&self, asking: &Asking<'_>) -> Value {
        request::body(asking)
    }

    fn decoder(&self) -> Box<dyn Decoder> {
        Box::<stream::Stream>::default()
    }

    async fn models(&self, http: &Http) -> Result<Vec<String>, Failure> {
        let mut url = http.endpoint.at("/v1/models");
        url.query_pairs_mut().append_pair("limit", "1000");
        let all = http.list(url, "data").await?;
        let alive = all.iter().filter(|model| model["lifecycle"] != "retired");
        Ok(alive.map(|model| text(&model["id"]).to_owned()).collect())
    }

    async fn profile(&self, http: &Http, model: &str) -> Result<Profile, Failure> {
        let url = http.endpoint.at(&format!("/v1/models/{model}"));
        let info = match http.get(url).await {
            // A gateway may not describe its models.
            Err(failure) if !failure.retry => Value::Null,
            info => info?,
        };
        let can = &info["capabilities"];
        let thinks = can["thinking"]["supported"].as_bool();
        Ok(Profile {
            context_tokens: size(&info["max_input_tokens"]),
            longest_answer: size(&info["max_tokens"]),
            vision: can["image_input"]["supported"].as_bool(),
            thinks: thinks.unwrap_or(model.contains("claude")),
            needs_budget: can["thinking"]["types"]["adaptive"]["supported"] == false,
            ..Profile::default()
        })
    }
}
