use deskhand_net::{is_local_name, is_private, parse_url};
use deskhand_tool::{Decision, Host};
use url::Url;

use super::prelude::*;
use crate::{
    browser::{Browser, site_name},
    fault::Step,
    fence::looking_at,
};

pub struct Visit(pub Browsers);

/// Open a page. Returns the start of its outline, where [e12] is a ref.
#[derive(Deserialize, JsonSchema, Arguments)]
#[kinds(url = Url)]
pub struct Args {
    url: String,
}

impl Tool for Visit {
    browser_tool!("browser_visit");
    const ROLE: Role = Role::Operates(Gesture::Visit);
    const TITLES: &[&str] = &["Visit {url}"];
    type Plan = Plan<Url>;

    async fn plan(&self, args: Args, cx: &PlanCx) -> Result<Self::Plan, ToolError> {
        let (description, url) = describe(&self.0, &args.url, cx).await?;
        Plan::new(description, url)
    }

    async fn run(&self, plan: Approved<Self::Plan>, cx: &RunCx) -> Result<Output, ToolError> {
        let mut browser = self.0.start(cx, &plan.description.effects).await?;
        Ok(go(&mut browser, &plan.job, cx).await?)
    }
}

pub async fn describe(
    browsers: &Browsers,
    url: &str,
    cx: &PlanCx,
) -> Result<(Description, Url), ToolError> {
    let url = parse_url(url).map_err(|error| ToolError::invalid(error.to_string()))?;
    let host = Host::of(&url).ok_or_else(|| ToolError::invalid("The address names no host."))?;
    // A look-up tells the name's owner something, so a name that needs a yes waits for it. Should
    // that one turn out to be private, the guard refuses it then.
    let unasked = || {
        matches!(
            cx.permissions().judge(&[looking_at(&host, false)], false),
            Decision::Allow(_)
        )
    };
    let private = is_local_name(&host.name)
        || unasked()
            && browsers
                .guard()
                .resolve(&host.name)
                .await
                .is_ok_and(|found| found.into_iter().any(is_private));
    let description = Description::new(format!("Visit {}", site_name(&host)))
        .fact("Address", &url)
        .effect(looking_at(&host, private));
    Ok((description, url))
}

pub async fn go(browser: &mut Browser, url: &Url, cx: &RunCx) -> Step<Output> {
    let settled = browser.visit(url).await?;
    browser.forget_told();
    let site = Host::of(url).as_ref().map(site_name).unwrap_or_default();
    browser
        .report(cx, format!("Visited {site}"), settled, false)
        .await
}
