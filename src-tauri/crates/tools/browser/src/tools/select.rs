use deskhand_tool::shortened;

use super::prelude::*;
use crate::browser::Target;

pub struct Select(pub Browsers);

targeted! {
    /// Choose options in a drop-down or a list.
    pub struct Args {
        /// Their texts or values.
        values: Vec<String>,
    }
}

impl Tool for Select {
    browser_tool!("browser_select");
    type Plan = Plan<(Target, Vec<String>)>;

    async fn plan(&self, args: Args, cx: &PlanCx) -> Result<Self::Plan, ToolError> {
        let target = self.0.locate(cx, &args.aim()?.required()?).await?;
        let description = target.acting(&format!("Choose in {}", target.label));
        Plan::new(
            description.text("Options", args.values.join("\n")),
            (target, args.values),
        )
    }

    async fn run(&self, plan: Approved<Self::Plan>, cx: &RunCx) -> Result<Output, ToolError> {
        let (target, values) = &plan.job;
        let mut browser = plan.enter(&self.0, cx).await?;
        browser.aim_at([target]);
        let settled = browser.select(target, values).await?;
        let did = format!(
            "Chose {:?} in {}",
            shortened(&values.join(", "), 60),
            target.label
        );
        Ok(browser.report(cx, did, settled, false).await?)
    }
}
