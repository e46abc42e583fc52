use super::prelude::*;
use crate::browser::{Element, Framing};

pub struct Screenshot(pub Browsers);

targeted! {
    /// A picture of the viewport, the whole page or one element.
    pub struct Args {
        #[serde(default)]
        full_page: bool,
        /// Draw the refs on it.
        #[serde(default)]
        marks: bool,
    }
}

impl Tool for Screenshot {
    browser_tool!("browser_screenshot", Camera);
    const ROLE: Role = Role::Looks;
    const READ_ONLY: bool = false;
    const ASKS: bool = false;
    type Plan = Plan<(Option<Element>, Args)>;

    async fn plan(&self, args: Args, cx: &PlanCx) -> Result<Self::Plan, ToolError> {
        let target = self.0.may_look(cx, args.target(NO_POINT)?.given()).await?;
        Plan::looking("Take a screenshot of the page", (target, args))
    }

    async fn run(&self, plan: Approved<Self::Plan>, cx: &RunCx) -> Result<Output, ToolError> {
        let (target, args) = &plan.job;
        let mut browser = plan.enter(&self.0, cx).await?;
        let framing = match target {
            Some(target) => Framing::Element(target),
            None if args.full_page => Framing::Page,
            None => Framing::Viewport,
        };
        let (picture, what) = browser.capture(framing, args.marks, cx.sight()).await?;
        let text = browser.take_notes() + &what;
        Ok(browser
            .output("Took a screenshot of the page".into(), text)
            .picture(picture))
    }
}
