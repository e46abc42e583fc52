use super::prelude::*;
use crate::{
    browser::{Browser, Element},
    fault::{Fault, Step},
};

pub struct Snapshot(pub Browsers);

targeted! {
    /// Read the page, or one element, as an outline. A long page starts at the viewport.
    #[kinds(offset = Part)]
    pub struct Args {
        /// The line to start from.
        offset: Option<usize>,
        /// HTML instead of the outline.
        #[serde(default)]
        full_html: bool,
    }
}

impl Tool for Snapshot {
    browser_tool!("browser_snapshot");
    const ROLE: Role = Role::Looks;
    const ASKS: bool = false;
    type Plan = Plan<(Option<Element>, Args)>;

    async fn plan(&self, args: Args, cx: &PlanCx) -> Result<Self::Plan, ToolError> {
        let target = self.0.may_look(cx, args.target(NO_POINT)?.given()).await?;
        Plan::looking("Read the page", (target, args))
    }

    async fn run(&self, plan: Approved<Self::Plan>, cx: &RunCx) -> Result<Output, ToolError> {
        let mut browser = plan.enter(&self.0, cx).await?;
        let (target, args) = &plan.job;
        let page = match read(&mut browser, target.as_ref(), args, cx.result_bytes()).await {
            // The notes say what it asks.
            Err(Fault::Dialog(_)) => String::new(),
            other => other?,
        };
        let text = browser.take_notes() + &page;
        let mut output = browser.output("Read the page".into(), text);
        if args.offset.is_none_or(|offset| offset == 0) {
            output.trace = browser.seen();
        }
        Ok(output)
    }
}

/// For the notes, and how to read on.
const MARGIN: usize = 300;

async fn read(
    browser: &mut Browser,
    target: Option<&Element>,
    args: &Args,
    room: usize,
) -> Step<String> {
    let room = room.saturating_sub(MARGIN);
    // Reading on must not start all over, or a long page would cost its square.
    let outline = browser
        .read(args.offset.is_none_or(|offset| offset == 0))
        .await?;
    match (target, args.full_html) {
        (None, false) => browser.show(outline, args.offset, room).await,
        (None, true) => browser.call(&browser.tab(), "html", json!({})).await,
        (Some(target), true) => browser.call(&target.frame, "html", target.args()).await,
        (Some(target), false) => {
            let part = match outline.subtree(target.reference) {
                Some(part) => part,
                None => {
                    Browser::outline_of(browser.call(&target.frame, "part", target.args()).await?)
                }
            };
            Ok(part
                .page(args.offset.unwrap_or(0), room)
                .with_note("browser_snapshot"))
        }
    }
}
