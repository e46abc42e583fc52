use deskhand_tool::shortened;

use super::prelude::*;
use crate::browser::{Element, Manner};

pub struct Select(pub Browsers);

targeted! {
    /// Leave exactly these options chosen in a list, by text or value.
    #[kinds(values = Plain)]
    pub struct Args {
        values: Vec<String>,
    }
}

impl Tool for Select {
    browser_tool!("browser_select");
    const ROLE: Role = Role::Operates(Gesture::Fill);
    const TITLES: &[&str] = &["Choose “{values}” in {on}", "Choose “{values}”"];
    type Plan = Plan<(Element, Vec<String>)>;

    async fn plan(&self, args: Args, cx: &PlanCx) -> Result<Self::Plan, ToolError> {
        let target = self
            .0
            .locate(cx, &required(args.target(NO_POINT)?)?, Use::Fill)
            .await?;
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
        let settled = browser.fill(target, values, Manner::Chooses).await?;
        let did = format!(
            "Chose {:?} in {}",
            shortened(&values.join(", "), 60),
            target.label
        );
        Ok(browser.report(cx, did, settled, false).await?)
    }
}
