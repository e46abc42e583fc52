//! Taking a routine through its steps without acting: to prove it, or to preview it.

use serde_json::{Value, json};

use super::{Progress, Sight};
use crate::{
    Step,
    format::Field,
    pattern::exactly,
    template::{Filled, Values, fill, fill_text},
};

/// It stands in for pages and apps. Calls of tools go to the session's own stand-in.
pub(crate) trait Rehearsal: Send + Sync {
    /// The step's result, or nothing to have it taken as usual.
    fn take(&self, at: &Progress, step: &Step) -> Option<Result<Value, String>>;

    /// What later steps get of a step's result. Nothing where it cannot be known.
    fn took(
        &self,
        at: &Progress,
        step: &Step,
        result: Result<Value, String>,
    ) -> Result<Option<Value>, String>;

    /// What the step may be looking at, the likeliest first.
    fn sights(&self, _: &Step) -> Vec<Sight> {
        Vec::new()
    }

    /// Says whether there was another page.
    fn turn_page(&self, _: &crate::Locator) -> bool {
        false
    }
}

impl Step {
    /// A step with a tool, as it is with these values.
    pub(crate) fn filled(&self, values: &Values) -> Result<Self, String> {
        let pattern = |text: &Option<String>| {
            let filled = text.as_ref().map(|text| fill_text(text, values, exactly));
            filled.transpose()
        };
        let field = |field: &Field| {
            let (on, value) = (field.on.filled(values)?, fill(&field.value, values)?);
            Ok(Field { on, value })
        };
        let mut step = self.clone();
        for locator in step.on.iter_mut().chain(&mut step.to) {
            *locator = locator.filled(values)?;
        }
        step.fields = self
            .fields
            .iter()
            .map(field)
            .collect::<Result<_, String>>()?;
        if let Value::Object(with) = fill(&json!(self.with), values)? {
            step.with = with;
        }
        (step.expect.shows, step.expect.row) =
            (pattern(&self.expect.shows)?, pattern(&self.expect.row)?);
        Ok(step)
    }
}
