//! Each provider's request, and its ways of answering and of refusing.

use deskhand_net::{Method, Reply, Request, StatusCode, Url};
use deskhand_tool::{ToolError, shortened};
use dom_query::Document;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Hit, MOST_RESULTS, Query};
use crate::{
    Web,
    html::text_of,
    settings::{BRAVE, SearchProvider, TAVILY},
};

/// To the provider that is chosen, else to the first that is set up, else to DuckDuckGo.
pub(super) async fn request(
    web: &Web,
    query: &Query,
) -> Result<(SearchProvider, Request), ToolError> {
    use SearchProvider::{Brave, DuckDuckGo, Searxng, Tavily};
    let (settings, words) = (&web.settings(), query.with_operators());
    let may_be = |provider| settings.search.is_none_or(|chosen| chosen == provider);
    if let Some(url) = settings.searxng_url.as_ref().filter(|_| may_be(Searxng)) {
        let base = Request::get(url.trim_end_matches('/').trim_end_matches("/search"))?;
        return Ok((
            Searxng,
            base.segment("search")
                .query("q", words)
                .query("format", "json"),
        ));
    }
    if may_be(Brave)
        && let Some(key) = web.keys.key(BRAVE, settings.search.is_some()).await?
    {
        let request = Request::get(&settings.brave_url)?
            .query("q", words)
            .query("count", MOST_RESULTS);
        return Ok((
            Brave,
            request
                .header("accept", "application/json")?
                .secret_header("x-subscription-token", &key)?,
        ));
    }
    if may_be(Tavily)
        && let Some(key) = web.keys.key(TAVILY, settings.search.is_some()).await?
    {
        let body = json!({ "query": query.words, "max_results": query.most, "include_domains": query.allowed, "exclude_domains": query.blocked });
        let request = Request::new(Method::POST, &settings.tavily_url)?.json(&body);
        return Ok((
            Tavily,
            request.secret_header("authorization", &format!("Bearer {key}"))?,
        ));
    }
    match settings.search {
        Some(Searxng) => Err(ToolError::unavailable(
            "The settings choose SearXNG, but give no web.searxng_url. Ask the user to add it.",
        )),
        Some(keyed @ (Brave | Tavily)) => Err(ToolError::unavailable(format!(
            "{} needs a key. Ask the user for one.",
            keyed.name()
        ))),
        Some(DuckDuckGo) | None => {
            let request = Request::new(Method::POST, &settings.duckduckgo_url)?;
            Ok((
                DuckDuckGo,
                request.form([("q", words.as_str()), ("b", ""), ("kl", "wt-wt")]),
            ))
        }
    }
}

#[derive(Deserialize)]
struct Results {
    results: Vec<Listed>,
    #[serde(default)]
    unresponsive_engines: Vec<Value>,
}

/// It has no `web` if nothing was found.
#[derive(Deserialize)]
struct BraveResults {
    #[serde(rename = "query")]
    _query: Value,
    web: Option<Results>,
}

#[derive(Deserialize)]
struct Listed {
    url: Option<String>,
    title: Option<String>,
    #[serde(alias = "description")]
    content: Option<String>,
}

impl SearchProvider {
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::DuckDuckGo => "DuckDuckGo",
            Self::Searxng => "SearXNG",
            Self::Brave => "Brave",
            Self::Tavily => "Tavily",
        }
    }

    pub(super) async fn hits(self, reply: Reply) -> Result<Vec<Hit>, ToolError> {
        match (self, reply.status) {
            (Self::DuckDuckGo, StatusCode::ACCEPTED) => return Err(throttled()),
            (Self::Searxng, StatusCode::FORBIDDEN) => {
                return Err(ToolError::unavailable(
                    "SearXNG blocked the request. Ask the user to add `json` to search.formats in its settings.yml.",
                ));
            }
            _ => {}
        }
        let mut reply = reply.success().await?;
        let found = match self {
            Self::DuckDuckGo => return duckduckgo(&reply.text().await?, &reply.url),
            Self::Brave => reply.json::<BraveResults>().await?.web,
            Self::Searxng | Self::Tavily => Some(reply.json::<Results>().await?),
        };
        let Some(Results {
            results,
            unresponsive_engines,
        }) = found
        else {
            return Ok(Vec::new());
        };
        if results.is_empty() && !unresponsive_engines.is_empty() {
            let engines = shortened(&json!(unresponsive_engines).to_string(), 200);
            return Err(ToolError::retryable(format!(
                "SearXNG's engines were blocked or did not answer: {engines}. Try again later."
            )));
        }
        // Brave alone answers in HTML.
        let plain = |text: Option<String>| match (self, text.unwrap_or_default()) {
            (Self::Brave, html) => text_of(&html),
            (_, text) => shortened(&text, 500),
        };
        let hit = |it: Listed| {
            Some(Hit {
                url: it.url?,
                title: plain(it.title),
                snippet: plain(it.content),
            })
        };
        Ok(results.into_iter().filter_map(hit).collect())
    }
}

fn throttled() -> ToolError {
    ToolError::retryable(
        "DuckDuckGo blocked the request, as it does after many searches. Wait a minute, use the browser, or ask the user to set up SearXNG, Brave or Tavily.",
    )
}

fn duckduckgo(html: &str, page: &Url) -> Result<Vec<Hit>, ToolError> {
    let document = Document::from(html);
    if document.select("form#challenge-form").exists() {
        return Err(throttled());
    }
    let hit = |result: dom_query::Selection| {
        let link = result.select_single("h2 a");
        let url = page.join(&link.attr("href")?).ok()?;
        let is_own = |url: &Url| {
            url.host_str()
                .is_some_and(|host| host.ends_with("duckduckgo.com"))
                || url.origin() == page.origin()
        };
        let wrapped = url
            .query_pairs()
            .find(|(name, _)| name == "uddg")
            .filter(|_| is_own(&url));
        let url = wrapped.map_or(Some(url.clone()), |(_, target)| Url::parse(&target).ok())?;
        (!is_own(&url) || url.path() != "/y.js").then(|| Hit {
            title: shortened(&link.text(), 200),
            url: url.into(),
            snippet: shortened(&result.select_single(".result__snippet").text(), 500),
        })
    };
    let hits: Vec<Hit> = document
        .select("#links .web-result:not(.result--ad)")
        .iter()
        .filter_map(hit)
        .collect();
    let says_none = document.select(".no-results, .result--no-result").exists()
        || document.select("#links").exists() && !document.select("#links a[href]").exists();
    match hits.is_empty() && !says_none {
        true => Err(ToolError::failed(
            "DuckDuckGo's answer was not a list of results. The request may have been blocked. Try the browser.",
        )),
        false => Ok(hits),
    }
}
