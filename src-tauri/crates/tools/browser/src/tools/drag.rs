use super::prelude::*;
use crate::browser::Element;

pub struct Drag(pub Browsers);

targeted! {
    /// Drag from an element or a point to another.
    #[kinds(x = Target, y = Target, to_ref = Target, to_selector = Plain)]
    #[kinds(to_x = Target, to_y = Target)]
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
    const ROLE: Role = Role::Operates(Gesture::Drag);
    type Plan = Plan<(Element, Element)>;

    async fn plan(&self, args: Args, cx: &PlanCx) -> Result<Self::Plan, ToolError> {
        let from = required(args.target((args.x, args.y))?)?;
        let to = Target::new(
            args.to_ref.as_deref(),
            args.to_selector.as_deref(),
            (args.to_x, args.to_y),
        );
        let to = to.map_err(ToolError::invalid)?.given().ok_or_else(|| {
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
