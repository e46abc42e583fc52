use std::time::{Duration, Instant};

use deskhand_tool::shortened;

use super::prelude::*;
use crate::{
    browser::{Browser, GLANCE, Settled},
    fault::{Fault, Step, unless_interrupted},
    limits,
};

pub struct Wait(pub Browsers);

/// Wait for text, an element or else any change. Actions already wait for their own effects.
#[derive(Deserialize, JsonSchema, Arguments)]
#[kinds(text = Plain, selector = Plain, timeout = Setting)]
pub struct Args {
    text: Option<String>,
    selector: Option<String>,
    /// Wait for it to go instead.
    #[serde(default)]
    gone: bool,
    /// Seconds (10).
    #[serde(alias = "duration")]
    timeout: Option<f64>,
}

impl Tool for Wait {
    browser_tool!("browser_wait");
    const ROLE: Role = Role::Operates(Gesture::Wait);
    const TITLES: &[&str] = &[
        "Wait until “{text}” is gone{gone}",
        "Wait for “{text}”",
        "Wait for the page",
    ];
    const ASKS: bool = false;
    type Plan = Plan<(Args, Duration)>;

    fn role_of(given: &Map<String, Value>) -> Role {
        match !given.contains_key("text") && !given.contains_key("selector") {
            true => Role::Looks,
            false => Self::ROLE,
        }
    }

    async fn plan(&self, args: Args, cx: &PlanCx) -> Result<Self::Plan, ToolError> {
        let most = limits::LONGEST_PAGE_WAIT;
        let patience = Duration::try_from_secs_f64(args.timeout.unwrap_or(10.0))
            .ok()
            .filter(|patience| *patience <= most);
        let patience = patience.ok_or_else(|| {
            ToolError::over_limit(format!(
                "`timeout` is from 0 to {} seconds.",
                most.as_secs()
            ))
        })?;
        self.0.may_look(cx, None).await?;
        Plan::looking("Wait for the page", (args, patience))
    }

    async fn run(&self, plan: Approved<Self::Plan>, cx: &RunCx) -> Result<Output, ToolError> {
        let (args, patience) = &plan.job;
        let mut browser = plan.enter(&self.0, cx).await?;
        let started = Instant::now();
        let came = loop {
            let looked = Instant::now();
            match has_come(&mut browser, args).await {
                Err(Fault::Dialog(_)) => break false,
                Ok(false) if started.elapsed() < *patience => {}
                other => break other?,
            }
            // A long page is looked at less often, so that it has time to do its own work.
            cx.unless_stopped(tokio::time::sleep(GLANCE.max(looked.elapsed())))
                .await?;
        };
        let mut did = format!("Waited {:.1} s", started.elapsed().as_secs_f64());
        let wanted = args.text.as_ref().or(args.selector.as_ref());
        if let Some(wanted) = wanted {
            let state = match (came, args.gone) {
                (true, false) => "is there",
                (true, true) => "is gone",
                (false, false) => "has not appeared",
                (false, true) => "is still there",
            };
            did += &format!(": {:?} {state}", shortened(wanted, 60));
        }
        let mut settled = Settled::default();
        settled.failed = wanted.is_some() && !came;
        Ok(browser.report(cx, did, settled, false).await?)
    }
}

async fn has_come(browser: &mut Browser, args: &Args) -> Step<bool> {
    let outline = browser.read(true).await?;
    let is_there = match (&args.text, &args.selector) {
        (Some(text), _) => !outline.find(text).is_empty(),
        (None, Some(selector)) => {
            let mut is_there = false;
            for frame in browser.frames() {
                let showing = browser
                    .call(&frame, "showing", json!({ "selector": selector }))
                    .await;
                is_there |= unless_interrupted(showing)? == Some(true);
            }
            is_there
        }
        (None, None) => return Ok(browser.has_news(&outline)),
    };
    Ok(is_there != args.gone)
}
