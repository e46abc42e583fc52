use deskhand_outline::keys::Modifier;
use deskhand_tool::Access;

use super::{held, prelude::*};
use crate::{
    browser::{Browser, Element},
    engine::Button,
};

pub struct Click(pub Browsers);

targeted! {
    /// Click an element or a point. Returns what changed: + new, ~ changed, - gone.
    #[kinds(x = Target, y = Target, count = Setting, button = Setting, modifiers = Setting)]
    pub struct Args {
        /// In the latest screenshot, or with a target in pixels from its top left corner.
        x: Option<f64>,
        y: Option<f64>,
        button: Option<Button>,
        /// 2 for a double click.
        count: Option<u8>,
        #[serde(default)]
        modifiers: Vec<Modifier>,
    }
}

fn verb(button: Button, count: u8) -> &'static str {
    match (button, count) {
        (Button::Right, _) => "Right-click",
        (Button::Middle, _) => "Middle-click",
        (Button::Left, 1) => "Click",
        (Button::Left, 2) => "Double-click",
        (Button::Left, _) => "Triple-click",
    }
}

impl Tool for Click {
    browser_tool!("browser_click");
    const ROLE: Role = Role::Operates(Gesture::Click);
    const TITLES: &[&str] = &["Click {on}", "Click"];
    type Plan = Plan<(Element, Button, u8, Vec<Modifier>)>;

    async fn plan(&self, args: Args, cx: &PlanCx) -> Result<Self::Plan, ToolError> {
        let (button, count) = (args.button.unwrap_or_default(), args.count.unwrap_or(1));
        if !(1..=3).contains(&count) {
            return Err(ToolError::invalid("`count` is 1, 2 or 3."));
        }
        let aim = required(args.target((args.x, args.y))?)?;
        let target = self.0.locate(cx, &aim, Use::Click).await?;
        let mut description = target.acting(&format!(
            "{} {}{}",
            verb(button, count),
            target.label,
            held(&args.modifiers)
        ));
        if let Some((x, y)) = args.x.zip(args.y) {
            description = description.fact("At", format!("{x}, {y}"));
        }
        // On Linux it pastes whatever the user has selected.
        if button == Button::Middle && target.link.is_none() {
            description = description.effect(Effect::Clipboard(Access::Look));
        }
        Plan::new(description, (target, button, count, args.modifiers))
    }

    async fn run(&self, plan: Approved<Self::Plan>, cx: &RunCx) -> Result<Output, ToolError> {
        let (target, button, count, modifiers) = &plan.job;
        let mut browser = plan.enter(&self.0, cx).await?;
        browser.aim_at([target]);
        let click = async |browser: &mut Browser| browser.click(target, *button, *count).await;
        let settled = browser.holding(modifiers, click).await?;
        let did = format!(
            "{}ed {}{}",
            verb(*button, *count),
            target.label,
            held(modifiers)
        );
        Ok(browser.report(cx, did, settled, false).await?)
    }
}
