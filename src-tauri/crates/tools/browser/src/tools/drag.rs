use deskhand_outline::keys::Modifier;

use super::{held, prelude::*};
use crate::browser::{Browser, Element};

pub struct Drag(pub Browsers);

targeted! {
    /// Drag from one element or point to another.
    #[kinds(x = Target, y = Target, to_ref = Target, to_selector = Plain)]
    #[kinds(to_x = Target, to_y = Target, to = Plain, modifiers = Setting)]
    pub struct Args {
        /// In the latest screenshot, or with a target in pixels from its top left corner.
        x: Option<f64>,
        y: Option<f64>,
        to_ref: Option<String>,
        #[serde(alias = "to_on")]
        to: Option<On>,
        to_selector: Option<String>,
        to_x: Option<f64>,
        to_y: Option<f64>,
        #[serde(default)]
        modifiers: Vec<Modifier>,
    }
}

impl Tool for Drag {
    browser_tool!("browser_drag");
    const ROLE: Role = Role::Operates(Gesture::Drag);
    const TITLES: &[&str] = &["Drag {on} to {to}", "Drag"];
    type Plan = Plan<(Element, Element, Vec<Modifier>)>;

    async fn plan(&self, args: Args, cx: &PlanCx) -> Result<Self::Plan, ToolError> {
        let from = required(args.target((args.x, args.y))?)?;
        let to = Target::new(
            args.to_ref.as_deref(),
            args.to_selector.as_deref(),
            (args.to_x, args.to_y),
        );
        let to = to.and_then(|to| to.or_named(args.to.as_ref()));
        let to = to.map_err(ToolError::invalid)?.given().ok_or_else(|| {
            ToolError::invalid(
                "Say where to: give `to_ref`, `to`, `to_selector`, or `to_x` and `to_y`.",
            )
        })?;
        let (from, to) = (
            self.0.locate(cx, &from, Use::Look).await?,
            self.0.locate(cx, &to, Use::Look).await?,
        );
        let deed = format!(
            "Drag {} to {}{}",
            from.label,
            to.label,
            held(&args.modifiers)
        );
        Plan::new(to.also(from.acting(&deed)), (from, to, args.modifiers))
    }

    async fn run(&self, plan: Approved<Self::Plan>, cx: &RunCx) -> Result<Output, ToolError> {
        let (from, to, modifiers) = &plan.job;
        let mut browser = plan.enter(&self.0, cx).await?;
        browser.aim_at([from, to]);
        let drag = async |browser: &mut Browser| browser.drag(from, to).await;
        let settled = browser.holding(modifiers, drag).await?;
        let did = format!("Dragged {} to {}{}", from.label, to.label, held(modifiers));
        Ok(browser.report(cx, did, settled, false).await?)
    }
}
