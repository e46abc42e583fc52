use deskhand_tool::shortened;
use tokio::time::timeout;

use super::prelude::*;
use crate::limits;

pub struct Handover(pub Browsers);

/// Hand the page to the user and wait, for a CAPTCHA or a second factor.
#[derive(Deserialize, JsonSchema, Arguments)]
#[kinds(reason = Plain)]
pub struct Args {
    /// What they should do.
    reason: String,
}

impl Tool for Handover {
    browser_tool!("browser_handover");
    const ROLE: Role = Role::Operates(Gesture::HandOver);
    const TITLES: &[&str] = &["Hand the browser to you"];
    const ASKS: bool = false;
    type Plan = Plan<String>;

    async fn plan(&self, args: Args, cx: &PlanCx) -> Result<Self::Plan, ToolError> {
        if !self.0.has_viewer() {
            return Err(ToolError::unavailable(
                "Only Deskhand's window can hand the browser over. Tell the user what to do in the browser's own window, then call browser_wait.",
            ));
        }
        self.0.may_look(cx, None).await?;
        Plan::looking("Hand the browser to you", shortened(&args.reason, 300))
    }

    async fn run(&self, plan: Approved<Self::Plan>, cx: &RunCx) -> Result<Output, ToolError> {
        let slot = self.0.slot(cx.chat());
        slot.change(|seat| seat.request = Some(plan.job.clone()));
        cx.progress("Waiting for you in the browser panel");
        let mut changes = slot.seat.subscribe();
        let answered = async {
            changes
                .wait_for(|seat| seat.request.is_none())
                .await
                .is_ok()
        };
        let answered = cx
            .unless_stopped(timeout(limits::DIALOG_TIMEOUT, answered))
            .await;
        slot.change(|seat| seat.request = None);
        if answered?.is_err() && !self.0.status(cx.chat()).taken_over {
            return Err(ToolError::timed_out(format!(
                "Nobody took over within {} minutes. Tell the user what you need.",
                limits::DIALOG_TIMEOUT.as_secs() / 60
            )));
        }
        let mut browser = plan.enter(&self.0, cx).await?;
        let did = "Got the browser back".into();
        Ok(browser.report(cx, did, Default::default(), true).await?)
    }
}
