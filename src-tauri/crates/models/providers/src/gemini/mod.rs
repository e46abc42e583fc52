//! Google's `generateContent`.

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
    wire::{Asking, Decoder, Wire, has, size, text},
};

const FORMAT: &str = "gemini";

pub(crate) struct Gemini;

fn model_url(endpoint: &Endpoint, model: &str, method: &str) -> Url {
    let model = model.trim_start_matches("models/");
    endpoint.at(&format!("/v1beta/models/{model}{method}"))
}

#[async_trait]
impl Wire for Gemini {
    fn answer_url(&self, endpoint: &Endpoint, model: &str) -> Url {
        let mut url = model_url(endpoint, model, ":streamGenerateContent");
        url.query_pairs_mut().append_pair("alt", "sse");
        url
    }

    fn headers(&self, endpoint: &Endpoint) -> Vec<(&'static str, String)> {
        let header = |key: &String| ("x-goog-api-key", key.clone());
        endpoint.key.iter().map(header).collect()
    }

    fn body(&self, asking: &Asking<'_>) -> Value {
        request::body(asking)
    }

    fn decoder(&self) -> Box<dyn Decoder> {
        Box::<stream::Stream>::default()
    }

    async fn models(&self, http: &Http) -> Result<Vec<String>, Failure> {
        let mut url = http.endpoint.at("/v1beta/models");
        url.query_pairs_mut().append_pair("pageSize", "1000");
        let all = http.list(url, "models").await?;
        let names = all
            .iter()
            .filter(|model| {
                has(&model["supportedGenerationMethods"], "generateContent") != Some(false)
            })
            .map(|model| {
                text(&model["name"])
                    .trim_start_matches("models/")
                    .to_owned()
            });
        Ok(names
            .filter(|name| !name.contains("-tts") && !name.contains("-image"))
            .collect())
    }

    async fn profile(&self, http: &Http, model: &str) -> Result<Profile, Failure> {
        let info = http.get(model_url(&http.endpoint, model, "")).await?;
        Ok(Profile {
            context_tokens: size(&info["inputTokenLimit"]),
            thinks: info["thinking"] == true,
            ..Profile::default()
        })
    }
}
