//! The network, for one endpoint.

use std::{io, time::Duration};

use deskhand_agent::ModelErrorKind;
use futures::TryStreamExt;
use reqwest::{RequestBuilder, Response, header::CONTENT_TYPE, redirect};
use serde_json::Value;
use tokio::io::{AsyncRead, AsyncReadExt};
use tokio_util::io::StreamReader;
use url::Url;

use crate::{Endpoint, failure::Failure, limits};

const BODY_BYTES: u64 = 32 << 20;

pub(crate) struct Http {
    pub endpoint: Endpoint,
    pub silence: Duration,
    pub stall: Duration,
    client: reqwest::Client,
}

impl Http {
    pub fn new(endpoint: &Endpoint) -> Result<Self, Failure> {
        let local = endpoint.is_local();
        let builder = reqwest::Client::builder()
            .user_agent(concat!("Deskhand/", env!("CARGO_PKG_VERSION")))
            .connect_timeout(limits::CONNECT_TIMEOUT)
            // A key header would follow a redirect to any host.
            .redirect(redirect::Policy::none());
        let client = if local { builder.no_proxy() } else { builder }
            .build()
            .map_err(|error| Failure::unreachable(&error, local))?;
        Ok(Self {
            endpoint: endpoint.clone(),
            silence: match local || !endpoint.provider.needs_key {
                true => limits::LOCAL_MODEL_SILENCE,
                false => limits::REMOTE_MODEL_SILENCE,
            },
            stall: limits::MODEL_STALL,
            client,
        })
    }

    pub async fn get(&self, url: Url) -> Result<Value, Failure> {
        self.json(self.client.get(url)).await
    }

    pub async fn post(&self, url: Url, body: &Value) -> Result<Value, Failure> {
        self.json(self.client.post(url).json(body)).await
    }

    /// The entries of a list of models, which stand under `key`.
    pub async fn list(&self, url: Url, key: &str) -> Result<Vec<Value>, Failure> {
        match self.get(url).await?.get_mut(key).map(Value::take) {
            Some(Value::Array(entries)) => Ok(entries),
            Some(Value::Null) => Ok(Vec::new()),
            _ => Err(Failure::new(
                ModelErrorKind::Rejected,
                "Its answer is not a list of models.",
            )),
        }
    }

    pub async fn stream(
        &self,
        url: Url,
        header: Option<(&str, &str)>,
        body: &Value,
    ) -> Result<impl AsyncRead + Unpin + use<>, Failure> {
        let mut request = self.client.post(url).json(body);
        if let Some((name, value)) = header {
            request = request.header(name, value);
        }
        let response = self.send(request).await?;
        let kind = response.headers().get(CONTENT_TYPE);
        let is = |name: &str| kind.is_some_and(|kind| kind.as_bytes().starts_with(name.as_bytes()));
        if is("application/json") || is("text/html") {
            let mut failure = Failure::reported(None, &self.body_of(response).await?);
            failure
                .detail
                .insert_str(0, "It did not answer with a stream: ");
            return Err(failure);
        }
        Ok(reader(response))
    }

    async fn json(&self, request: RequestBuilder) -> Result<Value, Failure> {
        let body = self.body_of(self.send(request).await?).await?;
        Ok(serde_json::from_str(&body).unwrap_or_default())
    }

    async fn send(&self, request: RequestBuilder) -> Result<Response, Failure> {
        let headers = self.endpoint.provider.wire.headers(&self.endpoint);
        let request = headers.into_iter().fold(request, |request, (name, value)| {
            request.header(name, value)
        });
        let response = tokio::time::timeout(self.silence, request.send())
            .await
            .map_err(|_| Failure::silent(self.silence))?
            .map_err(|error| Failure::unreachable(&error, self.endpoint.is_local()))?;
        if response.status().is_success() {
            return Ok(response);
        }
        let (status, headers) = (response.status().as_u16(), response.headers().clone());
        let body = self.body_of(response).await.unwrap_or_default();
        Err(Failure::reported(Some(status), &body).with_headers(&headers))
    }

    async fn body_of(&self, response: Response) -> Result<String, Failure> {
        let (mut reader, mut bytes) = (reader(response).take(BODY_BYTES), Vec::new());
        tokio::time::timeout(self.silence, reader.read_to_end(&mut bytes))
            .await
            .map_err(|_| Failure::silent(self.silence))?
            .map_err(|_| Failure::broken_off())?;
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    }
}

fn reader(response: Response) -> impl AsyncRead + Unpin {
    StreamReader::new(response.bytes_stream().map_err(io::Error::other))
}
