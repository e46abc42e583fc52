//! A routine's file. These types are a stored format: add to them, never reshape them.

mod checks;
mod declared;
mod editing;
mod phrases;
mod splicing;
mod unsettled;
mod words;
mod writing;

use std::{collections::BTreeMap, path::Path, sync::Arc};

use deskhand_config::parse_toml;
use deskhand_tool::{Declaration, Registry};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Map, Value};

pub(crate) use checks::ROW;
pub(crate) use phrases::Phrases;
pub use unsettled::{Lacks, Unsettled};

use crate::{Locator, template::words};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Routine {
    pub about: String,
    /// It expects tables to be read as they are since version 0.1.0, with 12% as 0.12.
    pub new_reading: bool,
    /// The rules that it asks for. It has only those that the user granted.
    pub rights: Vec<String>,
    pub params: BTreeMap<String, Param>,
    pub steps: Vec<Step>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Param {
    pub about: String,
    #[serde(deserialize_with = "as_text")]
    pub default: Option<String>,
    /// Makes it a date, written in this `strftime` form.
    pub date: Option<String>,
    /// The keychain entry that it comes from unless it is given.
    pub secret: Option<String>,
}

/// It has one of `tool`, `read`, `script`, `model`, `stop`, `for_each` and `for_each_of`, or else
/// only `when` and `steps`.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Step {
    pub note: Option<String>,
    /// What a script, a question or a condition is for, in its author's words.
    pub about: Option<String>,
    pub unsettled: Vec<Unsettled>,
    /// It is taken only if this gives true.
    pub when: Option<String>,
    pub tool: Option<String>,
    #[serde(skip)]
    pub declared: Arc<Declaration>,
    /// A model has just written it, so its proof asks more of it.
    #[serde(skip)]
    pub is_written: bool,
    pub read: Option<Read>,
    /// JavaScript, which has parameters and results as variables.
    pub script: Option<String>,
    /// A task for the model.
    pub model: Option<String>,
    /// The type of the model's answer. With it the model has no tools.
    pub answer: Option<Value>,
    /// Ends the run as not done, with this message.
    pub stop: Option<String>,
    /// Repeats `steps` for each row that has such a control.
    pub for_each: Option<Locator>,
    /// The column that must have the `beside` of `for_each`. Without it, any cell will do.
    pub beside_in: Option<String>,
    /// Repeats `steps` for each row of a table, or item of a list.
    pub for_each_of: Option<String>,
    /// What tells one row from the others.
    pub key: Option<String>,
    pub next_page: Option<Locator>,
    /// With it the step is on the desktop, and without it in the browser.
    pub app: Option<String>,
    /// An id or a title.
    pub window: Option<String>,
    /// What a step without a target answers.
    pub dialog: Option<String>,
    pub on: Option<Locator>,
    pub to: Option<Locator>,
    pub with: Map<String, Value>,
    pub fields: Vec<Field>,
    pub expect: Expect,
    /// The name by which later steps use its result.
    #[serde(rename = "as")]
    pub name: Option<String>,
    /// It is skipped while the site asks for no password.
    pub signs_in: bool,
    /// In seconds.
    pub wait: Option<f64>,
    pub steps: Vec<Step>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Field {
    pub on: Locator,
    pub value: Value,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Expect {
    /// A heading, a dialog or a message.
    pub shows: Option<String>,
    /// A state of the target, or "not" and a state. A target that is so already is left alone.
    pub makes: Option<String>,
    /// The toggle that `makes` is about, where a key or a menu switches it.
    pub of: Option<Locator>,
    /// A cell of the target's row.
    pub row: Option<String>,
    /// The target is no longer there.
    pub gone: bool,
    /// Each list that it sets shows that very value, and not the nearest option.
    pub exact: bool,
    /// The window's title no longer has the mark for unsaved changes.
    pub saved: bool,
    pub download: bool,
    pub change: bool,
    /// The list has no other page, before the step acts on all of it.
    pub one_page: bool,
    /// How far the sheets or the table that it reads reach, as later steps name cells.
    pub extent: Option<String>,
    /// The headers of what it reads, as later steps take all columns or go by their order.
    pub columns: Vec<String>,
    /// A site's error status is an answer too.
    pub any_status: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Read {
    /// The table that has these columns.
    Table(Vec<String>),
    /// The part of a line that `*` stands for.
    Text(String),
    /// The cell or line that follows this label.
    After(String),
    /// A field's value.
    Field(Locator),
    /// All of it, as `text`.
    Page,
}

impl Routine {
    /// The error names `file` and the line or the step.
    pub fn parse(text: &str, file: &Path, registry: &Registry) -> Result<Self, String> {
        let mut routine: Self = parse_toml(text, file)?;
        each_step(&mut routine.steps, &mut |step| {
            if let Some(tool) = &step.tool {
                step.declared = registry.declaration(tool);
            }
            step.upgrade_note();
            let given = step.fields.iter_mut().map(|field| &mut field.value);
            given.chain(step.with.values_mut()).for_each(undate);
        });
        let checked = routine.check();
        checked.map_err(|why| format!("{} has a mistake: {why}", file.display()))?;
        Ok(routine)
    }

    /// Whether one of its steps may be in the dialog of this name.
    pub(crate) fn answers(&self, dialog: &str) -> bool {
        let mut answers = false;
        walk(&self.steps, &mut |_, step| {
            let mut named = step
                .dialog
                .iter()
                .chain(step.locators().flat_map(|it| &it.dialog));
            answers |= named.any(|it| it.contains("{{") || crate::pattern::matches(it, dialog));
        });
        answers
    }

    pub fn needs_model(&self) -> bool {
        let mut needs = false;
        walk(&self.steps, &mut |_, step| needs |= step.uses_model());
        needs
    }
}

impl Step {
    pub fn is(&self, tool: &str) -> bool {
        self.tool.as_deref() == Some(tool)
    }

    pub(crate) fn is_loop(&self) -> bool {
        self.for_each.is_some() || self.for_each_of.is_some()
    }

    pub(crate) fn locators(&self) -> impl Iterator<Item = &Locator> {
        let fields = self.fields.iter().map(|field| &field.on);
        self.on.iter().chain(&self.to).chain(fields)
    }
}

/// Those inside loops too.
pub(crate) fn each_step(steps: &mut [Step], visit: &mut impl FnMut(&mut Step)) {
    for step in steps {
        visit(step);
        each_step(&mut step.steps, visit);
    }
}

/// Each step with its number, those inside others too.
pub(crate) fn walk<'a>(steps: &'a [Step], visit: &mut impl FnMut(&str, &'a Step)) {
    fn inside<'a>(steps: &'a [Step], outer: &str, visit: &mut impl FnMut(&str, &'a Step)) {
        for (step, nth) in steps.iter().zip(1..) {
            let number = format!("{outer}{nth}");
            visit(&number, step);
            inside(&step.steps, &(number + "."), visit);
        }
    }
    inside(steps, "", visit);
}

/// "3.1" for the first step inside the third.
pub(crate) fn number(path: &[usize]) -> String {
    let parts: Vec<String> = path.iter().map(|at| (at + 1).to_string()).collect();
    parts.join(".")
}

/// The other way round. Empty for what is no step's number.
pub(crate) fn path_of(number: &str) -> Vec<usize> {
    let place = |part: &str| part.parse::<usize>().ok()?.checked_sub(1);
    (number.split('.').map(place).collect::<Option<_>>()).unwrap_or_default()
}

/// A date without quotes arrives as a table of one private key.
fn undate(value: &mut Value) {
    match value {
        Value::Object(map) => match map.get("$__toml_private_datetime") {
            Some(date) => *value = date.clone(),
            None => map.values_mut().for_each(undate),
        },
        Value::Array(items) => items.iter_mut().for_each(undate),
        _ => {}
    }
}

fn as_text<'de, D: Deserializer<'de>>(from: D) -> Result<Option<String>, D::Error> {
    let mut value = Value::deserialize(from)?;
    undate(&mut value);
    Ok((!value.is_null()).then(|| words(&value)))
}
