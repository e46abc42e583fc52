use std::fmt::Write;

use deskhand_tool::{counted, shortened};
use url::Url;

use super::{check_site, prelude::*, visit};
use crate::browser::Browser;

pub struct Tabs(pub Browsers);

/// List, open, select or close tabs.
#[derive(Deserialize, JsonSchema, Arguments)]
#[kinds(index = Setting, url = Url, action = Setting)]
pub struct Args {
    action: Action,
    /// From 0 (the current tab).
    index: Option<usize>,
    /// For a new tab.
    url: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Action {
    List,
    New,
    Select,
    Close,
}

pub enum Job {
    List,
    New(Option<Url>),
    Select(String),
    Close(String),
}

impl Tool for Tabs {
    browser_tool!("browser_tabs");
    const ROLE: Role = Role::Adjusts;
    const TITLES: &[&str] = &["Open {url} in a new tab", "Tabs: {action}"];
    type Plan = Plan<Job>;

    fn role_of(given: &Map<String, Value>) -> Role {
        match given.get("action") == Some(&"list".into()) {
            true => Role::Looks,
            false => Self::ROLE,
        }
    }

    async fn plan(&self, args: Args, cx: &PlanCx) -> Result<Self::Plan, ToolError> {
        match (&args.action, &args.url) {
            (Action::New, Some(url)) => {
                let (description, url) = visit::describe(&self.0, url, cx).await?;
                Plan::new(description, Job::New(Some(url)))
            }
            (_, Some(_)) => Err(ToolError::invalid("Only the action `new` takes `url`.")),
            (Action::New, _) => self
                .0
                .look(cx)
                .await
                .map_err(Into::into)
                .and_then(|_| Plan::looking("Open a tab", Job::New(None))),
            (Action::List, _) => Plan::looking("List the tabs", Job::List),
            (Action::Select, _) => {
                Plan::looking("Go to a tab", Job::Select(self.tab(args.index, cx).await?))
            }
            (Action::Close, _) => {
                Plan::looking("Close a tab", Job::Close(self.tab(args.index, cx).await?))
            }
        }
    }

    async fn run(&self, plan: Approved<Self::Plan>, cx: &RunCx) -> Result<Output, ToolError> {
        let mut browser = match plan.job {
            Job::New(_) => self.0.start(cx, &plan.description.effects).await?,
            _ => plan.enter(&self.0, cx).await?,
        };
        let did = match &plan.job {
            Job::List => return Ok(list(&mut browser).await),
            Job::New(url) => {
                browser.open_tab().await?;
                if let Some(url) = url {
                    return Ok(visit::go(&mut browser, url, cx).await?);
                }
                "Opened a tab"
            }
            Job::Select(tab) => {
                browser.select_tab(tab).await?;
                browser.forget_told();
                "Went to the tab"
            }
            Job::Close(tab) => {
                browser.close_tab(tab).await?;
                "Closed the tab"
            }
        };
        check_site(cx, &browser)?;
        Ok(browser
            .report(cx, did.into(), Default::default(), true)
            .await?)
    }
}

impl Tabs {
    async fn tab(&self, index: Option<usize>, cx: &PlanCx) -> Result<String, ToolError> {
        self.0.look(cx).await?.state(|state| match index {
            None => Ok(state.current.clone()),
            Some(index) => state
                .tabs
                .get(index)
                .map(|tab| tab.id.clone())
                .ok_or_else(|| {
                    let last = state.tabs.len().saturating_sub(1);
                    ToolError::not_found(format!(
                        "There is no tab {index}. They go from 0 to {last}."
                    ))
                }),
        })
    }
}

async fn list(browser: &mut Browser) -> Output {
    let (mut text, mut data) = (browser.take_notes(), Vec::new());
    for (index, tab) in browser
        .state(|state| state.tabs.clone())
        .into_iter()
        .enumerate()
    {
        let (title, current) = (browser.title_of(&tab.id).await, tab.id == browser.tab());
        let mark = if current { " (current)" } else { "" };
        let _ = writeln!(
            text,
            "{index}{mark}: {:?} {}",
            shortened(&title, 200),
            shortened(&tab.url, 500)
        );
        data.push(json!({ "index": index, "title": title, "url": tab.url, "current": current }));
    }
    let mut output = browser.output(format!("Listed {}", counted(data.len(), "tab")), text);
    output.data["tabs"] = data.into();
    output
}
