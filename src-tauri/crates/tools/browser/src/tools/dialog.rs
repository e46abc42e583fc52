use super::prelude::*;
use crate::engine::Dialog;

pub struct Answer(pub Browsers);

/// Answer the page's alert, confirm or prompt.
#[derive(Deserialize, JsonSchema, Arguments)]
#[kinds(text = Content)]
pub struct Args {
    accept: bool,
    /// For a prompt.
    text: Option<String>,
}

impl Tool for Answer {
    browser_tool!("browser_dialog");
    const ROLE: Role = Role::Operates(Gesture::AnswerDialog);
    const TITLES: &[&str] = &[
        "Accept the page's dialog{accept}",
        "Dismiss the page's dialog",
    ];
    type Plan = Plan<(Dialog, Args)>;

    async fn plan(&self, args: Args, cx: &PlanCx) -> Result<Self::Plan, ToolError> {
        let browser = self.0.look(cx).await?;
        let dialog = browser.state(|state| state.dialog.clone());
        let dialog = dialog.ok_or_else(|| {
            ToolError::not_found("No dialog is open. Call browser_snapshot to see the page.")
        })?;
        let mut description = match args.accept && dialog.kind != "alert" {
            true => browser
                .site(&dialog.url)?
                .acting("Accept the page's dialog"),
            false => Description::new("Close the page's dialog"),
        };
        description = description.text("Dialog", dialog.headline());
        if let Some(text) = &args.text {
            description = description.text("Answer", text);
        }
        Plan::new(description, (dialog, args))
    }

    async fn run(&self, plan: Approved<Self::Plan>, cx: &RunCx) -> Result<Output, ToolError> {
        let (dialog, args) = &plan.job;
        let mut browser = plan.enter(&self.0, cx).await?;
        let before = browser.begin();
        let text = args.text.as_ref().unwrap_or(&dialog.suggestion);
        let text = (dialog.kind == "prompt").then_some(text.as_str());
        browser.answer(dialog, args.accept, text).await?;
        let settled = browser.react(before, &dialog.tab).await?;
        let did = if args.accept { "Accepted" } else { "Dismissed" };
        Ok(browser
            .report(cx, format!("{did} the dialog"), settled, false)
            .await?)
    }
}
