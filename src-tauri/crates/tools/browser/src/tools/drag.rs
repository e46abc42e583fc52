use super::prelude::*;
use crate::browser::{Aim, Target};

pub struct Drag(pub Browsers);

targeted! {
    /// Drag from an element or a point to another.
    pub struct Args {
        /// In the latest screenshot, or with a target from its top left corner.
        x: Option<f64>,
        y: Option<f64>,
        to_ref: Option<String>,
        to_selector: Option<String>,
        to_x: Option<f64>,
        to_y: Option<f64>,
    }
}

impl Tool for Drag {
    browser_tool!("browser_drag");
    type Plan = Plan<(Target, Target)>;

    async fn plan(&self, args: Args, cx: &PlanCx) -> Result<Self::Plan, ToolError> {
        let from = args.aim()?.at(args.x, args.y)?.required()?;
        let to = Aim::new(args.to_ref, args.to_selector)?.at(args.to_x, args.to_y)?;
        let to = to.given().ok_or_else(|| {
            ToolError::invalid("Say where to: give `to_ref`, `to_selector`, or `to_x` and `to_y`.")
        })?;
        let (from, to) = (
            self.0.locate(cx, &from).await?,
            self.0.locate(cx, &to).await?,
        );
        let description = to.also(from.acting(&format!("Drag {} to {}", from.label, to.label)));
        Plan::new(description, (from, to))
    }

    async fn run(&self, plan: Approved<Self::Plan>, cx: &RunCx) -> Result<Output, ToolError> {
        let (from, to) = &plan.job;
        let mut browser = plan.enter(&self.0, cx).await?;
        browser.aim_at([from, to]);
        let settled = browser.drag(from, to).await?;
        let did = format!("Dragged {} to {}", from.label, to.label);
        Ok(browser.report(cx, did, settled, false).await?)
    }
}
