//! What a step is, going by what its tool declares.

use std::sync::Arc;

use deskhand_tool::{Gesture, Group, Kind, Registry, Role};
use serde_json::Value;

use super::{Routine, Step, walk};

impl Step {
    pub fn of(tool: &str, registry: &Registry) -> Self {
        Self {
            tool: Some(tool.into()),
            declared: registry.declaration(tool),
            ..Self::default()
        }
    }

    /// This step with other values, from its changed JSON, which has no declarations.
    pub(crate) fn rebuilt(&self, json: Value) -> Option<Self> {
        fn carry_over(old: &Step, new: &mut Step) {
            new.declared = Arc::clone(&old.declared);
            (old.steps.iter().zip(&mut new.steps)).for_each(|(old, new)| carry_over(old, new));
        }
        let mut new = serde_json::from_value(json).ok()?;
        carry_over(self, &mut new);
        Some(new)
    }

    pub(crate) fn role(&self) -> Role {
        self.declared.role(&self.with)
    }

    pub(crate) fn does(&self, gesture: Gesture) -> bool {
        self.role() == Role::Operates(gesture)
    }

    /// It only puts something into a field.
    pub(crate) fn only_fills(&self) -> bool {
        self.does(Gesture::Fill)
    }

    pub(crate) fn is_in_browser(&self) -> bool {
        let looks = self.read.is_some() || self.for_each.is_some();
        self.app.is_none() && (looks || self.declared.is_in(Group::Browser))
    }

    /// It acts on a page or in an app.
    pub(crate) fn operates(&self) -> bool {
        let has_a_place = self.app.is_some() || self.locators().next().is_some();
        self.tool.is_some() && (has_a_place || matches!(self.role(), Role::Operates(_)))
    }

    pub(crate) fn uses_model(&self) -> bool {
        self.model.is_some() || self.role() == Role::Delegates
    }

    pub(crate) fn clicks_on_a_page(&self) -> bool {
        self.does(Gesture::Click) && self.is_in_browser()
    }

    pub(crate) fn clicks_a_link(&self) -> bool {
        self.clicks_on_a_page() && self.on.as_ref().is_some_and(|on| on.role == "link")
    }

    /// Its argument of this kind.
    pub(crate) fn argument(&self, kind: Kind) -> Option<&Value> {
        self.declared.given(kind, &self.with).next()
    }
}

impl Routine {
    /// The argument with the file that this step writes whole, unless another step then uses that.
    pub(crate) fn lasting_file<'a>(&self, step: &'a Step) -> Option<(&'a str, &'a str)> {
        let name = step
            .declared
            .parameter(Kind::Path)
            .filter(|_| step.role() == Role::Writes)?;
        let (path, mut is_used) = (step.with.get(name)?.as_str()?, false);
        let has_it = |other: &Step| {
            serde_json::json!(other.with)
                .to_string()
                .contains(&deskhand_redact::in_json(path))
        };
        let uses = |other: &Step| {
            !std::ptr::eq(other, step) && other.role() != Role::Writes && has_it(other)
        };
        walk(&self.steps, &mut |_, other| {
            is_used = is_used || uses(other)
        });
        (!is_used).then_some((name, path))
    }
}
