use super::prelude::*;
use crate::{browser::Element, engine::Point};

pub struct Scroll(pub Browsers);

targeted! {
    /// Scroll the page or an element, to load more or for a screenshot. Actions scroll by themselves.
    #[kinds(amount = Setting, direction = Setting)]
    pub struct Args {
        /// Without one, it comes into view.
        direction: Option<Direction>,
        /// Pixels (most of a screen).
        amount: Option<u32>,
    }
}

#[derive(Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Direction {
    Up,
    Down,
    Left,
    Right,
    Top,
    Bottom,
}

const WHEEL_TURN: u32 = 300;

impl Tool for Scroll {
    browser_tool!("browser_scroll");
    const ROLE: Role = Role::Operates(Gesture::Scroll);
    const TITLES: &[&str] = &["Scroll to {on}", "Scroll {direction}", "Scroll"];
    const ASKS: bool = false;
    type Plan = Plan<(Option<Element>, Args)>;

    async fn plan(&self, args: Args, cx: &PlanCx) -> Result<Self::Plan, ToolError> {
        let target = self.0.may_look(cx, args.target(NO_POINT)?.given()).await?;
        Plan::looking("Scroll the page", (target, args))
    }

    async fn run(&self, plan: Approved<Self::Plan>, cx: &RunCx) -> Result<Output, ToolError> {
        let (target, args) = &plan.job;
        let mut browser = plan.enter(&self.0, cx).await?;
        browser.aim_at(target);
        let direction = args
            .direction
            .or(target.is_none().then_some(Direction::Down));
        let frame = target
            .as_ref()
            .map_or_else(|| browser.tab(), |target| target.frame.clone());
        browser.watch(&frame, None).await?;
        let before = browser.begin();
        let reference = target.as_ref().map(|target| target.reference);
        let asked = json!({ "ref": reference, "direction": direction, "amount": args.amount });
        let did = match browser.call(&frame, "scroll", asked).await? {
            Some(did) => did,
            None => {
                let turn = f64::from(args.amount.unwrap_or(WHEEL_TURN));
                let (x, y) = match direction {
                    Some(Direction::Up | Direction::Top) => (0.0, -turn),
                    Some(Direction::Left) => (-turn, 0.0),
                    Some(Direction::Right) => (turn, 0.0),
                    _ => (0.0, turn),
                };
                browser.wheel(target.as_ref(), Point { x, y }).await?;
                "Turned the mouse wheel, as nothing there has a scroll bar".into()
            }
        };
        let settled = browser.react(before, &frame).await?;
        Ok(browser.report(cx, did, settled, false).await?)
    }
}
