//! The tools, one to a file, and what their plans share.

/// Arguments that start with a target. Flattening a struct in would hide misspelled parameters.
macro_rules! targeted {
    ($(#[$about:meta])* pub struct $name:ident { $($fields:tt)* }) => {
        #[derive(Deserialize, JsonSchema, Arguments)]
        #[kinds(reference = Target, on = Plain, selector = Plain)]
        $(#[$about])*
        pub struct $name {
            /// From the outline: e12.
            #[serde(rename = "ref")]
            reference: Option<String>,
            /// By name instead, unseen too: {"name":"Save"}, or a cell by a text in its `row` and its `column`. Exactly one must fit; * is any text.
            on: Option<On>,
            /// CSS, instead of ref.
            selector: Option<String>,
            $($fields)*
        }

        impl $name {
            fn target(&self, point: (Option<f64>, Option<f64>)) -> Result<Target, ToolError> {
                let (reference, selector) = (self.reference.as_deref(), self.selector.as_deref());
                let target = Target::new(reference, selector, point);
                (target.and_then(|it| it.or_named(self.on.as_ref()))).map_err(ToolError::invalid)
            }
        }
    };
}

/// What every browser tool declares alike.
macro_rules! browser_tool {
    ($name:literal) => {
        browser_tool!($name, Globe);
    };
    ($name:literal, $icon:ident) => {
        const ICON: Icon = Icon::$icon;
        const NAME: &'static str = $name;
        const GROUP: Group = Group::Browser;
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
mod select_text;
mod snapshot;
mod table;
mod tabs;
mod type_text;
mod upload;
mod visit;
mod wait;

use deskhand_outline::{Target, Use, keys::Modifier};
use deskhand_redact::{SitePassword, names_a_password};
use deskhand_tool::{Decision, Describe, Description, PlanCx, Registry, RunCx, ToolError};

use crate::{
    Browsers,
    browser::{Browser, Element, host_of},
    fault::Step,
    fence::looking_at,
    pool::Held,
};

pub fn register(registry: &mut Registry, browsers: &Browsers) {
    registry.register(visit::Visit(browsers.clone()));
    registry.register(back::Back(browsers.clone()));
    registry.register(snapshot::Snapshot(browsers.clone()));
    registry.register(find::Find(browsers.clone()));
    registry.register(table::Table(browsers.clone()));
    registry.register(click::Click(browsers.clone()));
    registry.register(hover::Hover(browsers.clone()));
    registry.register(type_text::Type(browsers.clone()));
    registry.register(select::Select(browsers.clone()));
    registry.register(select_text::SelectText(browsers.clone()));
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

pub const NO_POINT: (Option<f64>, Option<f64>) = (None, None);

pub fn required(target: Target) -> Result<Target, ToolError> {
    let advice =
        "Say which element: give `ref` from the outline, `on` with its name, or a CSS `selector`.";
    target.given().ok_or_else(|| ToolError::invalid(advice))
}

/// ` with Ctrl and Shift held`, or nothing.
fn held(modifiers: &[Modifier]) -> String {
    let names: Vec<&str> = modifiers.iter().map(|it| it.name()).collect();
    match names.is_empty() {
        true => String::new(),
        false => format!(" with {} held", names.join(" and ")),
    }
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
    async fn locate(&self, cx: &PlanCx, aim: &Target, purpose: Use) -> Step<Element> {
        let mut browser = self.look(cx).await?;
        // Its error tells of the page.
        if aim.on.is_some() {
            check_site(cx, &browser)?;
        }
        browser.locate(aim, purpose, cx).await
    }

    /// Locates a field, and has the chat hide what is to be typed there if that is a password.
    async fn locate_field(&self, cx: &PlanCx, aim: &Target, text: &str) -> Step<Element> {
        let target = self.locate(cx, aim, Use::Fill).await;
        let is_password = match &target {
            Ok(target) => target.password,
            Err(_) => {
                let name = aim.on.as_ref().and_then(|on| on.name.as_deref());
                name.or(aim.selector.as_deref())
                    .is_some_and(names_a_password)
            }
        };
        if is_password && SitePassword::in_text(text).is_none() {
            cx.secrets().add_secret(text);
        }
        target
    }

    /// For tools without effects.
    async fn may_look(&self, cx: &PlanCx, aim: Option<Target>) -> Step<Option<Element>> {
        self.may_look_for(cx, aim, Use::Look).await
    }

    async fn may_look_for(
        &self,
        cx: &PlanCx,
        aim: Option<Target>,
        purpose: Use,
    ) -> Step<Option<Element>> {
        let mut browser = self.look(cx).await?;
        check_site(cx, &browser)?;
        match aim {
            Some(aim) => browser.locate(&aim, purpose, cx).await.map(Some),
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
    pub use deskhand_outline::{On, Target, Use};
    pub use deskhand_tool::prelude::*;

    pub use super::{NO_POINT, Plan, required};
    pub use crate::Browsers;
}
