use deskhand_tool::shortened;

use super::{prelude::*, type_text::check_length};
use crate::browser::Element;

pub struct SelectText(pub Browsers);

targeted! {
    /// Select words in an editor or field, to format them or type over them with at_caret.
    #[kinds(text = Plain)]
    pub struct Args {
        text: String,
        /// Which of several, from 1.
        occurrence: Option<u32>,
    }
}

impl Tool for SelectText {
    browser_tool!("browser_select_text");
    const ROLE: Role = Role::Operates(Gesture::Fill);
    const TITLES: &[&str] = &["Select “{text}” in {on}", "Select “{text}”"];
    type Plan = Plan<(Element, Args)>;

    async fn plan(&self, args: Args, cx: &PlanCx) -> Result<Self::Plan, ToolError> {
        check_length(&args.text)?;
        if args.text.trim().is_empty() || args.occurrence == Some(0) {
            return Err(ToolError::invalid(
                "Give the words as `text`. `occurrence` counts from 1.",
            ));
        }
        let target = match args.target(NO_POINT)?.given() {
            Some(aim) => self.0.locate(cx, &aim, Use::Fill).await?,
            None => self.0.look(cx).await?.holder_of(&args.text, cx).await?,
        };
        let deed = format!("Select {:?} in {}", shortened(&args.text, 60), target.label);
        Plan::new(target.acting(&deed), (target, args))
    }

    async fn run(&self, plan: Approved<Self::Plan>, cx: &RunCx) -> Result<Output, ToolError> {
        let (
            target,
            Args {
                text, occurrence, ..
            },
        ) = &plan.job;
        let mut browser = plan.enter(&self.0, cx).await?;
        browser.aim_at([target]);
        let settled = browser.select_text(target, text, *occurrence).await?;
        let did = format!("Selected {:?} in {}", shortened(text, 60), target.label);
        Ok(browser.report(cx, did, settled, false).await?)
    }
}
