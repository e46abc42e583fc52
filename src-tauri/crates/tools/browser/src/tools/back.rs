use super::prelude::*;

pub struct Back(pub Browsers);

/// Go back a page.
#[derive(Deserialize, JsonSchema, Arguments)]
pub struct Args {}

impl Tool for Back {
    browser_tool!("browser_back");
    const ROLE: Role = Role::Operates(Gesture::Back);
    const TITLES: &[&str] = &["Go back"];
    const ASKS: bool = false;
    type Plan = Plan<()>;

    async fn plan(&self, _: Args, _: &PlanCx) -> Result<Self::Plan, ToolError> {
        Plan::looking("Go back a page", ())
    }

    async fn run(&self, plan: Approved<Self::Plan>, cx: &RunCx) -> Result<Output, ToolError> {
        let mut browser = plan.enter(&self.0, cx).await?;
        let settled = browser.back().await?;
        Ok(browser
            .report(cx, "Went back".into(), settled, false)
            .await?)
    }
}
