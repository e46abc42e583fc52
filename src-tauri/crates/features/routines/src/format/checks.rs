//! Mistakes in a routine that its first run would otherwise find halfway.

use deskhand_tool::{Kind, Pattern, Tool};
use serde_json::{Value, json};

use super::{Routine, Step, number};
use crate::{
    answers, dates, limits, positions,
    service::tool::RoutineTool,
    template::{self, Piece},
};

/// What a loop's steps call the row that they are at.
pub const ROW: &str = "row";

impl Routine {
    pub(crate) fn check(&self) -> Result<(), String> {
        if self.steps.is_empty() {
            return Err("it has no steps. Add a [[steps]] section.".into());
        }
        for rule in &self.rights {
            rule.parse::<Pattern>().map_err(|error| error.to_string())?;
        }
        for (name, param) in &self.params {
            template::check_name(name)?;
            if param.secret.is_some() && param.default.is_some() {
                return Err(format!(
                    "the secret `{name}` has a default. Remove it, as secrets belong in the keychain."
                ));
            }
            if let Some(form) = &param.date {
                dates::check_form(form).map_err(|why| format!("`{name}`: {why}"))?;
            }
        }
        positions::check_scripts(&self.steps)?;
        let mut known = self.params.keys().cloned().collect();
        self.check_steps(&self.steps, &mut Vec::new(), &mut known)
    }

    fn check_steps(
        &self,
        steps: &[Step],
        path: &mut Vec<usize>,
        known: &mut Vec<String>,
    ) -> Result<(), String> {
        if path.len() > limits::ROUTINE_LOOP_DEPTH && !steps.is_empty() {
            return Err(format!("loops may be {} deep.", limits::ROUTINE_LOOP_DEPTH));
        }
        for (at, step) in steps.iter().enumerate() {
            path.push(at);
            let checked = step.check().and_then(|()| self.check_names(step, known));
            checked.map_err(|why| format!("step {}: {why}", number(path)))?;
            if step.is_loop() {
                known.push(ROW.into());
                let outer = known.len() - 1;
                self.check_steps(&step.steps, path, known)?;
                known.remove(outer);
            } else {
                self.check_steps(&step.steps, path, known)?;
            }
            known.extend(step.name.clone());
            path.pop();
        }
        Ok(())
    }

    fn check_names(&self, step: &Step, known: &[String]) -> Result<(), String> {
        if let Some(name) = &step.name {
            template::check_name(name)?;
            if self.params.contains_key(name) {
                return Err(format!(
                    "`{name}` is a parameter already. Choose another `as`."
                ));
            }
        }
        let given = step.names_in_arguments()?;
        let elsewhere = step.names_elsewhere()?;
        let in_key = template::names(&json!(step.key))?;
        let in_key = in_key.iter().filter(|name| *name != ROW);
        if let Some(name) = given
            .iter()
            .chain(&elsewhere)
            .chain(in_key)
            .find(|name| !known.contains(name))
        {
            return Err(format!(
                "`{name}` is neither a parameter nor the `as` of an earlier step."
            ));
        }
        let is_secret =
            |name: &&String| self.params.get(*name).is_some_and(|it| it.secret.is_some());
        match elsewhere.iter().find(is_secret) {
            Some(name) => Err(format!(
                "the secret `{name}` can only be in `with` or `fields`."
            )),
            None => Ok(()),
        }
    }
}

impl Step {
    /// The names that its tool's arguments use.
    pub(crate) fn names_in_arguments(&self) -> Result<Vec<String>, String> {
        let values: Vec<&Value> = self.fields.iter().map(|field| &field.value).collect();
        template::names(&json!([self.with, values]))
    }

    fn names_elsewhere(&self) -> Result<Vec<String>, String> {
        let locators: Vec<_> = self
            .locators()
            .chain(&self.for_each)
            .chain(&self.next_page)
            .collect();
        let texts = [
            &self.model,
            &self.when,
            &self.stop,
            &self.for_each_of,
            &self.app,
            &self.window,
            &self.dialog,
        ];
        template::names(&json!([locators, texts, self.read, self.expect]))
    }

    fn check(&self) -> Result<(), String> {
        let kinds = [
            self.tool.is_some(),
            self.read.is_some(),
            self.script.is_some(),
            self.model.is_some(),
            self.stop.is_some(),
            self.for_each.is_some(),
            self.for_each_of.is_some(),
        ];
        let most = limits::LONGEST_PAGE_WAIT.as_secs_f64();
        let has_target = self.locators().next().is_some();
        let is_a_ref = |key: &&str| {
            self.with.contains_key(*key) && self.declared.kind(&[key.to_string()]) == Kind::Target
        };
        let kinds = kinds.into_iter().filter(|is| *is).count();
        let is_group = kinds == 0 && self.when.is_some();
        let is_no_expression =
            |when: &String| !matches!(template::pieces(when.trim())[..], [Piece::Expression(_)]);
        self.answer.as_ref().map(answers::form).transpose()?;
        let mistake = if kinds != 1 && !is_group {
            "give it exactly one of `tool`, `read`, `script`, `model`, `stop`, `for_each` and `for_each_of`."
        } else if (self.is_loop() || is_group) == self.steps.is_empty() {
            "a loop, or a `when` that stands alone, has steps of its own under [[steps.steps]], and no other step has."
        } else if self.when.as_ref().is_some_and(is_no_expression) {
            "`when` is one expression, as in '{{ total > 100 }}'."
        } else if self.answer.is_some() && (self.model.is_none() || self.name.is_none()) {
            "`answer` goes with `model`, and with an `as` for later steps."
        } else if self.expect.of.is_some() && self.expect.makes.is_none() {
            "say with `makes` which state `of` is to have."
        } else if (self.expect.gone || self.expect.row.is_some()) && self.on.is_none() {
            "`gone` and `row` are about the target, so name one with `on`."
        } else if self.beside_in.is_some() && self.for_each.is_none() {
            "`beside_in` goes with `for_each`."
        } else if self.read.is_some() && self.name.is_none() {
            "say with `as` what later steps call the value that it reads."
        } else if ["ref", "to_ref"].iter().any(is_a_ref) {
            "a ref lasts for one run only. Name the target with `on`."
        } else if has_target && self.tool.is_none() {
            "only a step with a `tool` has `on`, `to` or `fields`."
        } else if has_target && self.app.is_none() && !self.is_in_browser() {
            "name the `app` that its target is in."
        } else if self
            .locators()
            .chain(&self.for_each)
            .any(|it| it.role.is_empty())
        {
            "each target needs a `role`."
        } else if self.is(RoutineTool::NAME) {
            "a routine cannot run another. Copy that one's steps."
        } else if self.wait.is_some_and(|wait| !(0.0..=most).contains(&wait)) {
            return Err(format!("`wait` is from 0 to {most} seconds."));
        } else {
            return Ok(());
        };
        Err(mistake.into())
    }
}
