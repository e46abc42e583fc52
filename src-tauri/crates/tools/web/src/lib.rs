//! Tools that search and fetch from the web.
//!
//! A search that was blocked, or made offline, is an error and never an empty list: a model that
//! reads "no results" tells the user that the thing does not exist.

mod dns;
mod download;
mod html;
mod http_request;
mod limits;
mod memory;
mod page;
mod search;
mod settings;
mod styles;
mod weather;
mod web_fetch;
mod wikipedia;

use std::sync::Arc;

use async_trait::async_trait;
use deskhand_net::Http;
use deskhand_tool::{Plan, Registry, RunCx, ToolError};
use deskhand_undo::Undo;
pub use html::intercept;
pub use settings::{KEYED_SERVICES, KeyedService, WebSettings};

/// Where the keys of services are kept.
#[async_trait]
pub trait Keys: Send + Sync {
    /// `is_chosen` says that the settings name this service. Only then may a locked keychain hold a
    /// call up, and only then is a missing key an error.
    async fn key(
        &self,
        service: KeyedService,
        is_chosen: bool,
    ) -> Result<Option<String>, ToolError>;
}

/// A model that reads a page for `web_fetch`. It gets no tools, so the page can make it do nothing.
#[async_trait]
pub trait Extractor: Send + Sync {
    async fn extract(&self, prompt: &str, page: &str, cx: &RunCx) -> Result<String, ToolError>;
}

/// What the tools need from outside.
pub struct Web {
    pub http: Http,
    /// As they are now, since the user may change them at any time.
    pub settings: Box<dyn Fn() -> WebSettings + Send + Sync>,
    pub keys: Arc<dyn Keys>,
    pub extractor: Arc<dyn Extractor>,
    pub undo: Undo,
}

impl Web {
    fn settings(&self) -> WebSettings {
        (self.settings)()
    }
}

/// Adds the `web` group.
pub fn register(registry: &mut Registry, web: Web) {
    let (web, memory) = (Arc::new(web), Arc::<memory::Memory>::default());
    registry.register(search::WebSearch(web.clone(), memory.clone()));
    registry.register(wikipedia::Wikipedia(web.clone(), memory.clone()));
    registry.register(web_fetch::WebFetch(web.clone(), memory));
    registry.register(http_request::HttpRequest(web.clone()));
    registry.register(download::Download(web.clone()));
    registry.register(dns::Dns(web.clone()));
    registry.register(weather::Weather(web.clone()));
}

/// `text` without its outer spaces, if it is of a length that a service takes.
fn asked<'a>(parameter: &str, text: &'a str) -> Result<&'a str, ToolError> {
    match text.trim() {
        "" => Err(ToolError::invalid(format!(
            "`{parameter}` is empty. Say what to look for."
        ))),
        text if text.chars().count() > 300 => Err(ToolError::invalid(format!(
            "`{parameter}` is longer than 300 characters. Use a few words."
        ))),
        text => Ok(text),
    }
}
