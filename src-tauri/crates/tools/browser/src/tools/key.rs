use deskhand_tool::{Access, shortened};

use super::{prelude::*, type_text::check_length};
use crate::{
    browser::Element,
    engine::{Input, Key},
};

pub struct Press(pub Browsers);

targeted! {
    /// Press keys, in the target or at the focus.
    #[kinds(keys = Keys)]
    pub struct Args {
        /// As in "Enter", "ctrl+a" or "ArrowDown ArrowDown Tab".
        #[serde(alias = "key")]
        keys: String,
    }
}

pub struct Job {
    target: Element,
    takes_focus: bool,
    keys: String,
    inputs: Vec<Input>,
}

impl Tool for Press {
    browser_tool!("browser_key");
    const ROLE: Role = Role::Operates(Gesture::Press);
    const TITLES: &[&str] = &["Press {keys} in {on}", "Press {keys}"];
    type Plan = Plan<Job>;

    async fn plan(&self, args: Args, cx: &PlanCx) -> Result<Self::Plan, ToolError> {
        check_length(&args.keys)?;
        let (inputs, aim) = (Key::presses(&args.keys)?, args.target(NO_POINT)?);
        let target = self.0.locate(cx, &aim, Use::Look).await?;
        if target.password {
            cx.secrets().add_keystrokes(&args.keys);
        }
        let keys = shortened(&args.keys, 40);
        let mut description = target
            .acting(&format!("Press {keys} in {}", target.label))
            .fact("Keys", &args.keys);
        if uses_clipboard(&inputs) {
            description = description
                .effect(Effect::Clipboard(Access::Look))
                .effect(Effect::Clipboard(Access::Act));
        }
        let takes_focus = aim.given().is_some();
        Plan::new(
            description,
            Job {
                target,
                takes_focus,
                keys,
                inputs,
            },
        )
    }

    async fn run(&self, plan: Approved<Self::Plan>, cx: &RunCx) -> Result<Output, ToolError> {
        let Job {
            target,
            takes_focus,
            keys,
            inputs,
        } = &plan.job;
        let mut browser = plan.enter(&self.0, cx).await?;
        browser.aim_at([target]);
        match takes_focus {
            true => browser.focus(target).await?,
            false => browser.watch(&target.frame, Some(target)).await?,
        }
        if target.password {
            browser.sign_in();
        }
        let settled = browser.press(target, inputs).await?;
        if let Some(focus) = settled
            .focus
            .as_ref()
            .filter(|now| !now.ends_with(&format!("[e{}]", target.reference)))
        {
            browser.note(format!("The focus is now on {focus}."));
        }
        let did = format!("Pressed {keys} in {}", target.label);
        Ok(browser.report(cx, did, settled, false).await?)
    }
}

/// A browser with a window copies to and pastes from the user's own clipboard.
fn uses_clipboard(inputs: &[Input]) -> bool {
    let mut held: Vec<&str> = Vec::new();
    inputs.iter().any(|input| {
        match input {
            Input::KeyDown(key) => held.push(&key.code),
            _ => held.clear(),
        }
        let any = |codes: &[&str]| held.iter().any(|code| codes.contains(code));
        any(&["ControlLeft", "MetaLeft"]) && any(&["KeyC", "KeyV", "KeyX", "Insert"])
            || any(&["ShiftLeft"]) && any(&["Insert", "Delete"])
    })
}
