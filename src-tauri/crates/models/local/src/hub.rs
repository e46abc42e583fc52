//! Hugging Face, or a mirror of it.

use std::{error::Error as _, iter};

use reqwest::{RequestBuilder, Response, StatusCode, header::RANGE};
use serde::Deserialize;
use url::Url;

use crate::{
    Error, limits,
    name::{first_part, is_gguf, is_plain, pick},
};

pub struct Hub {
    address: String,
    token: Option<String>,
    http: reqwest::Client,
}

#[derive(Debug, Clone, Deserialize)]
pub(crate) struct RemoteFile {
    pub path: String,
    #[serde(default)]
    pub size: u64,
    lfs: Option<Lfs>,
}

#[derive(Debug, Clone, Deserialize)]
struct Lfs {
    oid: String,
}

impl RemoteFile {
    pub fn sha256(&self) -> Result<&str, Error> {
        let given = self.lfs.as_ref().map(|lfs| lfs.oid.as_str());
        given
            .filter(|hex| hex.len() == 64 && hex.bytes().all(|digit| digit.is_ascii_hexdigit()))
            .ok_or_else(|| {
                Error(format!(
                    "The hub gives no checksum for {}, so it was not downloaded. If the model is gated, accept its terms and set HF_TOKEN.",
                    self.path
                ))
            })
    }
}

impl Hub {
    pub const USUAL_ADDRESS: &str = "https://huggingface.co";

    pub fn new(address: &str, token: Option<String>) -> Result<Self, Error> {
        let url = Url::parse(address)
            .ok()
            .filter(|url| matches!(url.scheme(), "http" | "https"))
            .ok_or_else(|| {
                Error(format!(
                    "`{address}` is not the address of a model hub. Correct HF_ENDPOINT, or `hub` in the settings."
                ))
            })?;
        let mut builder = reqwest::Client::builder()
            .user_agent(concat!("Deskhand/", env!("CARGO_PKG_VERSION")))
            .connect_timeout(limits::CONNECT_TIMEOUT)
            .read_timeout(limits::MODEL_DOWNLOAD_SILENCE);
        if matches!(url.host_str(), Some("localhost" | "127.0.0.1" | "[::1]")) {
            builder = builder.no_proxy();
        }
        Ok(Self {
            address: url.as_str().trim_end_matches('/').to_owned(),
            token,
            http: builder.build().map_err(|error| Error(cause(&error)))?,
        })
    }

    /// The model's file, or its parts in order. Never empty.
    pub(crate) async fn find(
        &self,
        repository: &str,
        wanted: Option<&str>,
    ) -> Result<Vec<RemoteFile>, Error> {
        let request = self.get(&format!("api/models/{repository}/tree/main?recursive=true"));
        let response = request
            .send()
            .await
            .map_err(|error| self.unreachable(&error))?;
        let mut files: Vec<RemoteFile> = accepted(response, repository)?.json().await.map_err(|_| {
            Error(format!(
                "{} did not answer with a list of files. Check the hub's address, and sign in if this network asks you to.",
                self.address
            ))
        })?;
        files.retain(|file| is_gguf(&file.path) && is_plain(&file.path));
        files.sort_by(|one, other| one.path.cmp(&other.path));
        let paths: Vec<&str> = files.iter().map(|file| file.path.as_str()).collect();
        let Some(first) = pick(&paths, wanted).map(str::to_owned) else {
            return Err(Error(match paths[..] {
                [] => format!(
                    "{repository} has no GGUF file. Look for a repository whose name ends in -GGUF."
                ),
                _ => format!(
                    "Name one file, as {repository}/FILE. It has: {}.",
                    paths.join(", ")
                ),
            }));
        };
        files.retain(|file| first_part(&file.path) == first);
        Ok(files)
    }

    pub(crate) async fn fetch(
        &self,
        repository: &str,
        file: &str,
        from: u64,
    ) -> reqwest::Result<Response> {
        let request = self.get(&format!("{repository}/resolve/main/{file}"));
        request.header(RANGE, format!("bytes={from}-")).send().await
    }

    /// reqwest drops the token when a redirect leads to another host.
    fn get(&self, path: &str) -> RequestBuilder {
        let request = self.http.get(format!("{}/{path}", self.address));
        match &self.token {
            Some(token) => request.bearer_auth(token),
            None => request,
        }
    }

    fn unreachable(&self, error: &reqwest::Error) -> Error {
        Error(format!(
            "{} cannot be reached: {}. Check the connection and try again.",
            self.address,
            cause(error)
        ))
    }
}

pub(crate) fn accepted(response: Response, repository: &str) -> Result<Response, Error> {
    match response.status() {
        status if status.is_success() => Ok(response),
        status @ (StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN | StatusCode::NOT_FOUND) => {
            Err(Error(format!(
                "The hub does not give out {repository} ({status}). Check the name. If the model is gated, accept its terms and set HF_TOKEN."
            )))
        }
        status => Err(Error(format!(
            "The hub answered {status}. Try again later."
        ))),
    }
}

/// The innermost one, which says what happened and holds no signed address.
pub(crate) fn cause(error: &reqwest::Error) -> String {
    let innermost = iter::successors(error.source(), |cause| (*cause).source()).last();
    innermost.map_or_else(|| "the request failed".into(), ToString::to_string)
}
