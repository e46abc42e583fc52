use deskhand_tool::{ToolError, shortened, size};
use encoding_rs::{Encoding, UTF_8};
use reqwest::StatusCode;
use serde::de::DeserializeOwned;
use tokio::time::{Instant, timeout_at};
use url::Url;

use super::{HttpLimits, Request, cause, site, too_slow};

/// An answer whose body is still to be read, within the limits of time and size.
pub struct Reply {
    pub status: StatusCode,
    /// Where the redirects led.
    pub url: Url,
    pub was_redirected: bool,
    /// It came from a private host or for credentials, so it counts as the user's data.
    pub is_personal: bool,
    response: reqwest::Response,
    request: Request,
    deadline: Instant,
    limits: HttpLimits,
    received: u64,
}

impl Reply {
    pub(super) fn new(
        response: reqwest::Response,
        request: &Request,
        url: Url,
        is_private: bool,
        deadline: Instant,
        limits: HttpLimits,
    ) -> Self {
        Self {
            status: response.status(),
            was_redirected: url != request.url,
            is_personal: !request.is_service && (is_private || request.has_credentials()),
            request: request.clone(),
            received: 0,
            url,
            response,
            deadline,
            limits,
        }
    }

    pub fn site(&self) -> String {
        site(&self.url)
    }

    pub fn headers(&self) -> impl Iterator<Item = (&str, String)> {
        self.response.headers().iter().map(|(name, value)| {
            let mut value = String::from_utf8_lossy(value.as_bytes()).into_owned();
            self.request.redact_keys(&mut value);
            (name.as_str(), value)
        })
    }

    pub fn header(&self, name: &str) -> Option<String> {
        let found = self
            .headers()
            .find(|(other, _)| other.eq_ignore_ascii_case(name));
        found.map(|(_, value)| value)
    }

    /// In lower case and without parameters: "text/html". Empty if none is given.
    pub fn media_type(&self) -> String {
        let header = self.header("content-type").unwrap_or_default();
        header
            .split(';')
            .next()
            .unwrap_or_default()
            .trim()
            .to_lowercase()
    }

    /// The one that the header names.
    pub fn encoding(&self) -> Option<&'static Encoding> {
        let header = self.header("content-type")?.to_lowercase();
        let label = header.split_once("charset=")?.1.split(';').next()?;
        Encoding::for_label_no_replacement(label.trim_matches(['"', '\'', ' ']).as_bytes())
    }

    /// The size that the body is said to have.
    pub fn length(&self) -> Option<u64> {
        self.response.content_length()
    }

    /// Makes an error of any status but 2xx, which says whether to try again.
    pub async fn success(mut self) -> Result<Self, ToolError> {
        if self.status.is_success() {
            return Ok(self);
        }
        let start = self
            .chunk()
            .await
            .ok()
            .flatten()
            .filter(|_| self.media_type() != "text/html");
        let mut said = String::from_utf8_lossy(&start.unwrap_or_default()).into_owned();
        self.request.redact_keys(&mut said);
        let said = match shortened(&said, 300) {
            said if said.is_empty() => said,
            said => format!(" ({said})"),
        };
        let answered = format!("{} answered {}{said}", self.site(), self.status);
        Err(match self.status.as_u16() {
            404 | 410 => ToolError::not_found(format!("{answered}. Check the address.")),
            401 | 403 | 451 => ToolError::failed(format!(
                "{answered}: the request was blocked, or needs a login or a key."
            )),
            429 => {
                let wait = self
                    .header("retry-after")
                    .and_then(|wait| wait.parse::<u32>().ok());
                let when = wait.map_or("later".into(), |wait| format!("in {wait} s"));
                ToolError::retryable(format!(
                    "{answered}: requests are blocked for now. Try again {when}."
                ))
            }
            408 | 500.. => ToolError::retryable(format!("{answered}. Try again later.")),
            _ => ToolError::failed(format!("{answered}.")),
        })
    }

    /// The next piece of the body, or `None` at its end.
    pub async fn chunk(&mut self) -> Result<Option<Vec<u8>>, ToolError> {
        let (deadline, most) = match self.request.is_download {
            true => (
                Instant::now() + self.limits.time,
                self.limits.download_bytes,
            ),
            false => (self.deadline, self.limits.body_bytes),
        };
        if self.received == 0 && self.length().is_some_and(|length| length > most) {
            return Err(self.too_large(most));
        }
        let chunk = (timeout_at(deadline, self.response.chunk()).await)
            .map_err(|_| too_slow(&self.url, self.limits.time))?
            .map_err(|error| {
                let (site, cause) = (self.site(), cause(error));
                ToolError::retryable(format!(
                    "The answer of {site} broke off: {cause}. Try again."
                ))
            })?;
        self.received += chunk.as_ref().map_or(0, |chunk| chunk.len() as u64);
        match self.received > most {
            true => Err(self.too_large(most)),
            false => Ok(chunk.map(Vec::from)),
        }
    }

    fn too_large(&self, most: u64) -> ToolError {
        let advice = match self.request.is_download {
            true => "Ask the user to fetch it themselves",
            false => "Save it with `download`, and read the file",
        };
        let (site, most) = (self.site(), size(most));
        ToolError::over_limit(format!(
            "The answer of {site} is over the limit of {most}. {advice}."
        ))
    }

    pub async fn bytes(&mut self) -> Result<Vec<u8>, ToolError> {
        let mut bytes = Vec::new();
        while let Some(chunk) = self.chunk().await? {
            bytes.extend(chunk);
        }
        Ok(bytes)
    }

    /// In the encoding that a byte-order mark or the header names, else UTF-8.
    pub async fn text(&mut self) -> Result<String, ToolError> {
        let bytes = self.bytes().await?;
        let mut text = self
            .encoding()
            .unwrap_or(UTF_8)
            .decode(&bytes)
            .0
            .into_owned();
        self.request.redact_keys(&mut text);
        Ok(text)
    }

    pub async fn json<T: DeserializeOwned>(&mut self) -> Result<T, ToolError> {
        serde_json::from_str(&self.text().await?).map_err(|error| {
            ToolError::failed(format!(
                "{} did not answer in the form expected ({error}). The request may have been blocked, as by a network's sign-in page, or the address in the settings is wrong.",
                self.site()
            ))
        })
    }
}
