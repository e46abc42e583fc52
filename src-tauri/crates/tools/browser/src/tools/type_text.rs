use super::prelude::*;
use crate::{
    browser::{Element, Manner, password_in},
    limits,
};

pub struct Type(pub Browsers);

targeted! {
    /// Replace a field's or an editor's text. A date field takes an ISO date, a slider a number. For a password type {secret:USERNAME}: the user supplies it, unseen.
    #[kinds(text = Content)]
    pub struct Args {
        text: String,
        /// Press Enter afterwards.
        #[serde(default)]
        submit: bool,
        /// Keep what is there: type at the caret, over the selection, or else at the end.
        #[serde(default)]
        at_caret: bool,
    }
}

pub fn check_length(text: &str) -> Result<(), ToolError> {
    match text.chars().count() > limits::TYPED_CHARACTERS {
        true => Err(ToolError::over_limit(format!(
            "At most {} characters can be typed at once. Shorten the text, or upload it as a file.",
            limits::TYPED_CHARACTERS
        ))),
        false => Ok(()),
    }
}

impl Tool for Type {
    browser_tool!("browser_type");
    const ROLE: Role = Role::Operates(Gesture::Fill);
    const TITLES: &[&str] = &["Type “{text}” into {on}", "Type “{text}”"];
    type Plan = Plan<(Element, Args)>;

    fn role_of(given: &Map<String, Value>) -> Role {
        match given.get("submit") == Some(&true.into()) {
            true => Role::Operates(Gesture::Submit),
            // Doing it twice types it twice.
            false if given.get("at_caret") == Some(&true.into()) => Role::Operates(Gesture::Type),
            false => Self::ROLE,
        }
    }

    async fn plan(&self, args: Args, cx: &PlanCx) -> Result<Self::Plan, ToolError> {
        check_length(&args.text)?;
        let aim = args.target(NO_POINT)?;
        let target = self.0.locate_field(cx, &aim, &args.text).await?;
        password_in(&args.text, &target)?;
        let then = if args.submit { " and press Enter" } else { "" };
        let description = target.acting(&format!("Type into {}{then}", target.label));
        Plan::new(description.text("Text", &args.text), (target, args))
    }

    async fn run(&self, plan: Approved<Self::Plan>, cx: &RunCx) -> Result<Output, ToolError> {
        let (target, args) = &plan.job;
        let mut browser = plan.enter(&self.0, cx).await?;
        browser.aim_at([target]);
        let mut settled = match password_in(&args.text, target)? {
            Some(named) => browser.type_password(target, named, cx).await?,
            None if args.at_caret => browser.insert(target, &args.text).await?,
            None => {
                browser
                    .fill(target, std::slice::from_ref(&args.text), Manner::Types)
                    .await?
            }
        };
        let mut did = format!("Typed into {}", target.label);
        if args.submit && settled.interrupted {
            browser.note("Enter was not pressed, because the page moved on by itself.");
        } else if args.submit {
            settled = browser.submit(target).await?;
            did += " and pressed Enter";
        }
        Ok(browser.report(cx, did, settled, false).await?)
    }
}
