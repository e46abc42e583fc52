mod providers;

use std::sync::Arc;

use deskhand_net::{Planned, Url, parse_url};
use deskhand_protocol::Source;
use deskhand_tool::{counted, prelude::*, shortened};

use crate::{Plan, Web, asked, memory::Memory, settings::SearchProvider};

const MOST_RESULTS: usize = 20;

pub(crate) struct WebSearch(pub Arc<Web>, pub Arc<Memory>);

/// Search the web. Read a result with web_fetch.
#[derive(Deserialize, JsonSchema, Arguments)]
#[kinds(query = Plain, max_results = Part, allowed_domains = Plain)]
#[kinds(blocked_domains = Plain)]
pub(crate) struct Args {
    query: String,
    /// Default: 5.
    max_results: Option<usize>,
    #[serde(default)]
    allowed_domains: Vec<String>,
    #[serde(default)]
    blocked_domains: Vec<String>,
}

pub(crate) struct Query {
    words: String,
    most: usize,
    allowed: Vec<String>,
    blocked: Vec<String>,
}

#[derive(Serialize)]
pub(crate) struct Hit {
    pub title: String,
    pub url: String,
    pub snippet: String,
}

impl Tool for WebSearch {
    const NAME: &'static str = "web_search";
    const GROUP: Group = Group::Web;
    const ROLE: Role = Role::Reads;
    const ICON: Icon = Icon::Globe;
    const TITLES: &[&str] = &["Search the web for {query}"];
    const RANK: Option<u8> = Some(6);
    type Args = Args;
    type Plan = Plan<(SearchProvider, Planned, Query)>;

    async fn plan(&self, args: Args, cx: &PlanCx) -> Result<Self::Plan, ToolError> {
        let query = Query {
            words: asked("query", &args.query)?.into(),
            most: args
                .max_results
                .filter(|most| *most > 0)
                .unwrap_or(5)
                .min(MOST_RESULTS),
            allowed: domains(&args.allowed_domains)?,
            blocked: domains(&args.blocked_domains)?,
        };
        let (provider, request) = providers::request(&self.0, &query).await?;
        let request = self
            .0
            .http
            .plan(request.for_service().only_looking(), cx)
            .await?;
        let summary = format!(
            "Search {} for {}",
            provider.name(),
            shortened(&query.words, 80)
        );
        let description = request.describe(Description::new(summary).fact("Search", &query.words));
        Ok(Plan {
            description,
            work: (provider, request, query),
        })
    }

    async fn run(&self, plan: Approved<Self::Plan>, cx: &RunCx) -> Result<Output, ToolError> {
        let (provider, request, query) = &plan.work;
        let answer = async { provider.hits(request.send().await?).await };
        let found = answer.await.map_err(not_searched)?;
        let (given, mut hits) = (found.len(), Vec::<Hit>::new());
        for mut hit in found {
            // A result must be a link that is safe to show and to follow.
            let url = Url::parse(&hit.url)
                .ok()
                .and_then(|url| parse_url(url.as_str()).ok());
            let url = url.filter(|url| {
                query.admits(url) && hits.iter().all(|known| known.url != url.as_str())
            });
            if let Some(url) = url.filter(|_| hits.len() < query.most) {
                hit.url = url.into();
                hits.push(hit);
            }
        }
        let mut output = listing(&query.words, hits, &self.1, cx);
        if given > 0 && output.sources.is_empty() {
            output.text = format!(
                "There were {}, but none within those domains.",
                counted(given, "result")
            );
        }
        Ok(output)
    }
}

pub(crate) fn not_searched(error: ToolError) -> ToolError {
    let message =
        format!("The search could not be made, so whether there are results is unknown. {error}");
    ToolError { message, ..error }
}

/// The hits for the model, as sources, and as addresses that may be fetched unasked.
pub(crate) fn listing(words: &str, hits: Vec<Hit>, memory: &Memory, cx: &RunCx) -> Output {
    let entries = hits
        .iter()
        .zip(1..)
        .map(|(hit, number)| format!("{number}. {}\n{}\n{}", hit.title, hit.url, hit.snippet));
    let text = match hits.is_empty() {
        true => "No results. Try other words.".into(),
        false => entries.collect::<Vec<_>>().join("\n\n"),
    };
    let summary = format!(
        "Searched for {}: {}",
        shortened(words, 80),
        counted(hits.len(), "result")
    );
    let mut output = Output::new(summary, text).data(json!({ "results": hits }));
    output
        .sources
        .extend(hits.into_iter().map(|Hit { title, url, .. }| Source {
            title,
            url,
            read: false,
        }));
    memory.note_results(cx.chat(), &output.sources);
    output
}

fn domains(given: &[String]) -> Result<Vec<String>, ToolError> {
    let domain = |text: &String| {
        let url = parse_url(text.trim().trim_start_matches(['*', '.'])).ok();
        let name = url
            .as_ref()
            .and_then(Url::host_str)
            .map(|name| name.trim_start_matches("www.").trim_end_matches('.').into());
        name.ok_or_else(|| {
            ToolError::invalid(format!(
                "“{}” is not a domain. Write it as in example.com.",
                shortened(text, 60)
            ))
        })
    };
    given.iter().map(domain).collect()
}

impl Query {
    fn admits(&self, url: &Url) -> bool {
        let host = url.host_str().unwrap_or_default().trim_end_matches('.');
        let is_under = |domain: &String| {
            host.strip_suffix(domain.as_str())
                .is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
        };
        (self.allowed.is_empty() || self.allowed.iter().any(is_under))
            && !self.blocked.iter().any(is_under)
    }

    /// With `site:`, as far as there is room. The results are filtered in any case.
    fn with_operators(&self) -> String {
        // A word that starts with ! would make DuckDuckGo and SearXNG redirect to another site.
        let words = self.words.split_whitespace().map(|word| {
            if word.starts_with('!') {
                format!("\"{word}\"")
            } else {
                word.into()
            }
        });
        let plain = words.collect::<Vec<_>>().join(" ");
        let allowed: Vec<String> = self
            .allowed
            .iter()
            .map(|domain| format!(" site:{domain}"))
            .collect();
        let blocked: String = self
            .blocked
            .iter()
            .map(|domain| format!(" -site:{domain}"))
            .collect();
        Some(format!("{plain}{}{blocked}", allowed.join(" OR")))
            .filter(|all| all.chars().count() < 400)
            .unwrap_or(plain)
    }
}
