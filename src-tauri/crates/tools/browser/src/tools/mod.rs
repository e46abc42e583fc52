//! The tools, one to a file, and what their plans share.

/// Arguments that start with a target. Flattening a struct in would hide misspelled parameters.
macro_rules! targeted {
    ($(#[$about:meta])* pub struct $name:ident { $($fields:tt)* }) => {
        $(#[$about])*
        #[derive(serde::Deserialize, schemars::JsonSchema)]
        pub struct $name {
            /// From the outline: e12.
            #[serde(rename = "ref")]
            reference: Option<String>,
            /// CSS, instead of ref.
            selector: Option<String>,
            $($fields)*
        }

        impl $name {
            fn aim(&self) -> Result<crate::browser::Aim, deskhand_tool::ToolError> {
                crate::browser::Aim::new(self.reference.clone(), self.selector.clone())
            }
        }
    };
}

/// What every browser tool declares alike.
macro_rules! browser_tool {
    ($name:literal) => {
        const NAME: &'static str = $name;
        const GROUP: deskhand_tool::Group = deskhand_tool::Group::Browser;
        type Args = Args;

        fn unavailable(&self) -> Option<String> {
            self.0.available().err()
        }
    };
}

mod back;
mod click;
mod dialog;
mod download;
mod drag;
mod eval;
mod fill;
mod find;
mod handover;
mod hover;
mod key;
mod screenshot;
mod scroll;
mod select;
mod snapshot;
mod tabs;
mod type_text;
mod upload;
mod visit;
mod wait;

use deskhand_redact::names_a_password;
use deskhand_tool::{Decision, Describe, Description, PlanCx, Registry, RunCx, ToolError};

use crate::{
    Browsers,
    browser::{Aim, Browser, Target, host_of},
    fault::Step,
    fence::looking_at,
    pool::Held,
};

pub fn register(registry: &mut Registry, browsers: &Browsers) {
    registry.register(visit::Visit(browsers.clone()));
    registry.register(back::Back(browsers.clone()));
    registry.register(snapshot::Snapshot(browsers.clone()));
    registry.register(find::Find(browsers.clone()));
    registry.register(click::Click(browsers.clone()));
    registry.register(hover::Hover(browsers.clone()));
    registry.register(type_text::Type(browsers.clone()));
    registry.register(select::Select(browsers.clone()));
    registry.register(fill::Fill(browsers.clone()));
    registry.register(key::Press(browsers.clone()));
    registry.register(scroll::Scroll(browsers.clone()));
    registry.register(drag::Drag(browsers.clone()));
    registry.register(upload::Upload(browsers.clone()));
    registry.register(download::Download(browsers.clone()));
    registry.register(wait::Wait(browsers.clone()));
    registry.register(dialog::Answer(browsers.clone()));
    registry.register(tabs::Tabs(browsers.clone()));
    registry.register(screenshot::Screenshot(browsers.clone()));
    registry.register(handover::Handover(browsers.clone()));
    registry.register(eval::Eval(browsers.clone()));
}

pub struct Plan<Job> {
    description: Description,
    job: Job,
}

impl<Job> Plan<Job> {
    fn new(description: Description, job: Job) -> Result<Self, ToolError> {
        Ok(Self { description, job })
    }

    /// Looking at a page that is already there sends nothing, so it has no effect to ask about.
    fn looking(summary: impl Into<String>, job: Job) -> Result<Self, ToolError> {
        Self::new(Description::new(summary), job)
    }

    async fn enter(&self, browsers: &Browsers, cx: &RunCx) -> Step<Held> {
        browsers.enter(cx, &self.description.effects).await
    }
}

impl<Job> Describe for Plan<Job> {
    fn describe(&self) -> Description {
        self.description.clone()
    }
}

impl Browsers {
    async fn locate(&self, cx: &PlanCx, aim: &Aim) -> Step<Target> {
        self.look(cx).await?.locate(aim).await
    }

    /// Locates a field, and has the chat hide what is to be typed there if that is a password.
    async fn locate_field(&self, cx: &PlanCx, aim: &Aim, text: &str) -> Step<Target> {
        let target = self.locate(cx, aim).await;
        let is_password = match &target {
            Ok(target) => target.password,
            Err(_) => aim.selector().is_some_and(names_a_password),
        };
        if is_password {
            cx.secrets().add_secret(text);
        }
        target
    }

    /// For tools without effects.
    async fn may_look(&self, cx: &PlanCx, aim: Option<Aim>) -> Step<Option<Target>> {
        let mut browser = self.look(cx).await?;
        check_site(cx, &browser)?;
        match aim {
            Some(aim) => browser.locate(&aim).await.map(Some),
            None => Ok(None),
        }
    }
}

/// A rule that denies a site covers a page of it that is already open, too.
fn check_site(cx: &PlanCx, browser: &Browser) -> Result<(), ToolError> {
    let effects = Vec::from_iter(host_of(&browser.url()).map(|host| looking_at(&host, false)));
    match cx.permissions().judge(&effects, false) {
        Decision::Deny(why) => Err(ToolError::denied(format!("Denied. {why}"))),
        _ => Ok(()),
    }
}

/// What every tool's file needs.
mod prelude {
    pub use deskhand_tool::{Approved, Output, PlanCx, RunCx, Tool, ToolError};

    pub use super::Plan;
    pub use crate::Browsers;
}
