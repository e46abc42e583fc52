use super::prelude::*;
use crate::browser::Element;

pub struct Hover(pub Browsers);

targeted! {
    /// Hover over an element or a point.
    #[kinds(x = Target, y = Target)]
    pub struct Args {
        /// In the latest screenshot, or with a target in pixels from its top left corner.
        x: Option<f64>,
        y: Option<f64>,
    }
}

impl Tool for Hover {
    browser_tool!("browser_hover");
    const ROLE: Role = Role::Operates(Gesture::Hover);
    const TITLES: &[&str] = &["Point at {on}", "Point"];
    const ASKS: bool = false;
    type Plan = Plan<Element>;

    async fn plan(&self, args: Args, cx: &PlanCx) -> Result<Self::Plan, ToolError> {
        self.0.may_look(cx, None).await?;
        let aim = required(args.target((args.x, args.y))?)?;
        let target = self.0.locate(cx, &aim, Use::Look).await?;
        Plan::looking(format!("Hover over {}", target.label), target)
    }

    async fn run(&self, plan: Approved<Self::Plan>, cx: &RunCx) -> Result<Output, ToolError> {
        let mut browser = plan.enter(&self.0, cx).await?;
        browser.aim_at([&plan.job]);
        let settled = browser.hover(&plan.job).await?;
        let did = format!("Hovered over {}", plan.job.label);
        Ok(browser.report(cx, did, settled, true).await?)
    }
}
