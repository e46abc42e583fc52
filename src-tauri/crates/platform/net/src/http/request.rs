use deskhand_redact::{Context, KEY_MARK, Redactor};
use deskhand_tool::{Access, Description, ToolError};
use reqwest::{
    Method, StatusCode,
    header::{CONTENT_TYPE, HeaderMap, HeaderName, HeaderValue},
};
use url::Url;

use crate::parse_url;

/// The client's to set: each could lead a request to another site, or hide a second one in it.
const RESERVED: [&str; 6] = [
    "host",
    "content-length",
    "transfer-encoding",
    "connection",
    "upgrade",
    "te",
];
/// All that follows a redirect to another origin. Any other header may be a credential.
const HARMLESS: [&str; 4] = ["accept", "accept-language", "content-type", "user-agent"];

#[derive(Clone)]
pub struct Request {
    method: Method,
    pub(super) url: Url,
    headers: HeaderMap,
    secret_query: Vec<(String, String)>,
    keys: Redactor,
    body: Option<Vec<u8>>,
    only_looks: bool,
    pub(super) is_service: bool,
    pub(super) is_unasked: bool,
    pub(super) is_download: bool,
}

impl Request {
    /// Takes the address as people write it, and refuses any but http and https without credentials.
    pub fn new(method: Method, url: &str) -> Result<Self, ToolError> {
        let mut url = parse_url(url).map_err(|error| ToolError::invalid(error.to_string()))?;
        url.set_fragment(None);
        if method == Method::CONNECT {
            return Err(ToolError::invalid(
                "CONNECT opens a tunnel, which is not allowed. Use another method.",
            ));
        }
        Ok(Self {
            method,
            url,
            headers: HeaderMap::new(),
            secret_query: Vec::new(),
            keys: Redactor::default(),
            body: None,
            only_looks: false,
            is_service: false,
            is_unasked: false,
            is_download: false,
        })
    }

    pub fn get(url: &str) -> Result<Self, ToolError> {
        Self::new(Method::GET, url)
    }

    pub fn url(&self) -> &Url {
        &self.url
    }

    /// Adds one segment to the path. A slash in it is escaped.
    pub fn segment(mut self, segment: &str) -> Self {
        if let Ok(mut path) = self.url.path_segments_mut() {
            path.pop_if_empty().push(segment);
        }
        self
    }

    pub fn query(mut self, name: &str, value: impl ToString) -> Self {
        self.url
            .query_pairs_mut()
            .append_pair(name, &value.to_string());
        self
    }

    /// It is shown in no dialog, error or reply, and follows no redirect.
    pub fn secret_query(mut self, name: &str, key: &str) -> Self {
        self.secret_query.push((name.into(), key.into()));
        self.keys.add_key(key);
        self
    }

    pub fn header(self, name: &str, value: &str) -> Result<Self, ToolError> {
        self.with_header(name, value, false)
    }

    /// It is shown in no dialog, error or reply.
    pub fn secret_header(self, name: &str, value: &str) -> Result<Self, ToolError> {
        // A reply would quote the key without its "Bearer".
        let is_scheme = |word: &str| ["bearer", "basic", "token"].contains(&&*word.to_lowercase());
        let key = value
            .trim()
            .split_once(' ')
            .filter(|(first, _)| is_scheme(first));
        self.keys.add_key(key.map_or(value, |(_, key)| key).trim());
        self.keys
            .add_key(value.split_whitespace().last().unwrap_or_default());
        self.with_header(name, value, true)
    }

    fn with_header(mut self, name: &str, value: &str, is_secret: bool) -> Result<Self, ToolError> {
        let bad = |why: &str| ToolError::invalid(format!("The header {name:?} {why}."));
        let name = HeaderName::try_from(name.trim())
            .map_err(|_| bad("has no valid name. Use letters, digits and dashes"))?;
        if RESERVED.contains(&name.as_str()) {
            return Err(bad("is set by Deskhand. Leave it out"));
        }
        let mut value = HeaderValue::from_str(value.trim()).map_err(|_| {
            bad("holds a line break, a control character or a letter outside ASCII. Remove it")
        })?;
        value.set_sensitive(is_secret);
        self.headers.insert(name, value);
        Ok(self)
    }

    /// `content_type` holds unless a header names another.
    pub fn body(mut self, content_type: &'static str, body: impl Into<Vec<u8>>) -> Self {
        let usual = HeaderValue::from_static(content_type);
        self.headers.entry(CONTENT_TYPE).or_insert(usual);
        self.body = Some(body.into());
        self
    }

    pub fn json(self, body: &serde_json::Value) -> Self {
        self.body("application/json", body.to_string())
    }

    pub fn form<'a>(self, fields: impl IntoIterator<Item = (&'a str, &'a str)>) -> Self {
        let body = url::form_urlencoded::Serializer::new(String::new())
            .extend_pairs(fields)
            .finish();
        self.body("application/x-www-form-urlencoded", body)
    }

    /// Its host comes from the user's settings and not from the model, so it may be a private one,
    /// and may redirect to any public one.
    pub fn for_service(mut self) -> Self {
        self.is_service = true;
        self
    }

    /// It changes nothing, whatever its method, as a search by POST does.
    pub fn only_looking(mut self) -> Self {
        self.only_looks = true;
        self
    }

    /// The model wrote no part of it, so it can carry no data away, and a public host needs no yes.
    pub fn unasked(mut self) -> Self {
        self.is_unasked = true;
        self
    }

    /// Its body is not unpacked, may be large, and may take any time while it keeps coming.
    pub fn for_download(mut self) -> Self {
        self.is_download = true;
        self
    }

    pub(super) fn access(&self) -> Access {
        let overrides = self
            .headers
            .keys()
            .any(|name| name.as_str().contains("method"));
        let reads =
            matches!(self.method, Method::GET | Method::HEAD) && self.body.is_none() && !overrides;
        match reads || self.only_looks {
            true => Access::Look,
            false => Access::Act,
        }
    }

    pub(super) fn has_credentials(&self) -> bool {
        let is_harmless = |name: &HeaderName| HARMLESS.contains(&name.as_str());
        !self.keys.is_empty() || !self.headers.keys().all(is_harmless)
    }

    pub(super) fn describe(&self, mut description: Description) -> Description {
        if self.method != Method::GET {
            description = description.fact("Method", &self.method);
        }
        description = description.fact("Address", &self.url);
        let in_query = self
            .secret_query
            .iter()
            .map(|(name, _)| format!("{name}={KEY_MARK}"));
        let headers = self
            .headers
            .iter()
            .map(|(name, value)| match value.is_sensitive() {
                true => format!("{name}: {KEY_MARK}"),
                false => format!("{name}: {}", String::from_utf8_lossy(value.as_bytes())),
            });
        let more: Vec<String> = headers.chain(in_query).collect();
        if !more.is_empty() {
            description = description.text("Sent with it", more.join("\n"));
        }
        match &self.body {
            Some(body) => description.text("Body", String::from_utf8_lossy(body)),
            None => description,
        }
    }

    pub(super) fn redact_keys(&self, text: &mut String) {
        self.keys.redact(text, Context::Anywhere);
    }

    pub(super) fn on(&self, client: &reqwest::Client) -> reqwest::RequestBuilder {
        let mut url = self.url.clone();
        if !self.secret_query.is_empty() {
            url.query_pairs_mut().extend_pairs(&self.secret_query);
        }
        let request = client
            .request(self.method.clone(), url)
            .headers(self.headers.clone());
        match &self.body {
            Some(body) => request.body(body.clone()),
            None => request,
        }
    }

    /// The request that a browser would send next.
    pub(super) fn redirected(mut self, status: StatusCode, to: Url) -> Self {
        let becomes_get = match status.as_u16() {
            301 | 302 => self.method == Method::POST,
            303 => self.method != Method::HEAD,
            _ => false,
        };
        if becomes_get {
            (self.method, self.body) = (Method::GET, None);
            self.headers.remove(CONTENT_TYPE);
        }
        if to.origin() != self.url.origin() {
            let kept = self
                .headers
                .iter()
                .filter(|(name, value)| HARMLESS.contains(&name.as_str()) && !value.is_sensitive());
            self.headers = kept
                .map(|(name, value)| (name.clone(), value.clone()))
                .collect();
        }
        self.secret_query.clear();
        self.url = to;
        self
    }
}
