use std::sync::Arc;

use deskhand_net::{Planned, Reply, Request};
use deskhand_tool::{prelude::*, shortened};

use crate::{
    Plan, Web, asked,
    html::text_of,
    memory::Memory,
    search::{Hit, listing, not_searched},
};

pub(crate) struct Wikipedia(pub Arc<Web>, pub Arc<Memory>);

/// Search Wikipedia. The best match comes with its introduction.
#[derive(Deserialize, JsonSchema, Arguments)]
#[kinds(query = Plain, language = Setting)]
pub(crate) struct Args {
    query: String,
    /// A code such as de. Default: en.
    language: Option<String>,
}

pub(crate) struct Search {
    site: Request,
    request: Planned,
    words: String,
}

impl Tool for Wikipedia {
    const NAME: &'static str = "wikipedia";
    const GROUP: Group = Group::Web;
    const ROLE: Role = Role::Reads;
    const ICON: Icon = Icon::Globe;
    type Args = Args;
    type Plan = Plan<Search>;

    async fn plan(&self, args: Args, cx: &PlanCx) -> Result<Self::Plan, ToolError> {
        let words = asked("query", &args.query)?.to_owned();
        let language = args
            .language
            .filter(|it| !it.is_empty())
            .unwrap_or("en".into())
            .to_lowercase();
        let is_code = |first: &str| (2..=3).contains(&first.len()) || first == "simple";
        if !language.split('-').next().is_some_and(is_code)
            || language.len() > 12
            || !language
                .bytes()
                .all(|byte| byte.is_ascii_lowercase() || byte == b'-')
        {
            return Err(ToolError::invalid(
                "`language` is not a language's code. Write it as in en, de or zh-yue.",
            ));
        }
        let site = Request::get(
            &self
                .0
                .settings()
                .wikipedia_url
                .replace("{language}", &language),
        )?
        .for_service();
        let request = api(&site)
            .query("list", "search")
            .query("srlimit", 5)
            .query("srsearch", &words);
        let request = self.0.http.plan(request, cx).await?;
        let description = request.describe(Description::new(format!(
            "Search Wikipedia for {}",
            shortened(&words, 80)
        )));
        Ok(Plan {
            description,
            work: Search {
                site,
                request,
                words,
            },
        })
    }

    async fn run(&self, plan: Approved<Self::Plan>, cx: &RunCx) -> Result<Output, ToolError> {
        let Search {
            site,
            request,
            words,
        } = &plan.work;
        let found = async { answer(request.send().await?, "search").await };
        let found = found.await.map_err(not_searched)?;
        let hit = |page: &Value| {
            let title = page["title"].as_str()?;
            let parts = title.replace(' ', "_");
            let article = parts
                .split('/')
                .fold(site.clone().segment("wiki"), Request::segment);
            let snippet = text_of(page["snippet"].as_str().unwrap_or_default());
            Some(Hit {
                title: title.into(),
                url: article.url().to_string(),
                snippet,
            })
        };
        let mut hits: Vec<Hit> = found.iter().filter_map(hit).collect();
        let mut is_read = false;
        if let Some(best) = hits.first_mut() {
            let request = api(site)
                .query("prop", "extracts")
                .query("exintro", 1)
                .query("explaintext", 1)
                .query("titles", &best.title);
            // The list is worth having without it.
            let pages =
                async { answer(self.0.http.follow_up(request, cx).await?, "pages").await }.await;
            let pages = pages.unwrap_or_default();
            if let Some(introduction) = pages
                .first()
                .and_then(|page| page["extract"].as_str())
                .filter(|it| !it.is_empty())
            {
                (best.snippet, is_read) = (introduction.trim().into(), true);
            }
        }
        let mut output = listing(words, hits, &self.1, cx);
        output
            .sources
            .iter_mut()
            .take(1)
            .for_each(|best| best.read = is_read);
        Ok(output)
    }
}

fn api(site: &Request) -> Request {
    let api = site.clone().segment("w").segment("api.php");
    api.query("action", "query")
        .query("format", "json")
        .query("formatversion", 2)
}

/// An error comes with the status 200.
async fn answer(reply: Reply, list: &str) -> Result<Vec<Value>, ToolError> {
    let answer: Value = reply.success().await?.json().await?;
    answer["query"][list].as_array().cloned().ok_or_else(|| {
        let said = shortened(
            answer["error"]["info"]
                .as_str()
                .unwrap_or("nothing that was understood"),
            300,
        );
        ToolError::retryable(format!("Wikipedia answered: {said}"))
    })
}
