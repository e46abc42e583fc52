//! A form that the chat filled in for each row, though not with the same steps for each.
//!
//! A list that already shows the row's value is not set, and a box is ticked only for a yes. Such
//! fields become one step that sets them from their columns.

use deskhand_outline::Outline;
use deskhand_tool::{Gesture, Registry};
use serde_json::Value;

use super::{
    Chat,
    calls::Call,
    draft::Line,
    forms::{self, is_a_box, shown, spelling},
    targets,
    texts::Needle,
    tokens::key,
};
use crate::{
    Locator, Step,
    format::{Field, ROW},
    template::{expression, yes},
};

const LONGEST_FORM: usize = 40;

impl Step {
    /// The fields that it sets. Empty if it does something else.
    pub(crate) fn settings(&self) -> Vec<Field> {
        let ticks = |on: &Locator| {
            let state = self
                .expect
                .makes
                .as_deref()
                .filter(|_| is_a_box(&on.role) && self.does(Gesture::Click));
            state
                .filter(|it| it.ends_with("checked"))
                .map(|it| Value::from(it == "checked"))
        };
        let own = self.on.as_ref().and_then(|on| {
            let value = ticks(on).or(forms::set_by(&self.declared, &self.with).cloned())?;
            Some(Field {
                on: on.clone(),
                value,
            })
        });
        own.into_iter().chain(self.fields.iter().cloned()).collect()
    }
}

/// The first `count` runs of lines: each is one step, or all that fill in one form.
pub fn runs(mut lines: &[Line], count: usize) -> Vec<&[Line]> {
    let mut all = Vec::new();
    while all.len() < count && !lines.is_empty() {
        let sets = |line: &&Line| line.step.is_in_browser() && !line.step.settings().is_empty();
        let length = lines
            .iter()
            .take(LONGEST_FORM)
            .take_while(sets)
            .count()
            .max(1);
        all.push(&lines[..length]);
        lines = &lines[length..];
    }
    all
}

/// The steps of each round, alike for all. `forms` has this run of lines of each round.
pub fn evened(
    forms: &[&[Line]],
    rows: &[Vec<Needle>],
    (chat, registry): (&Chat, &Registry),
) -> Option<Vec<Vec<Step>>> {
    let steps = |form: &&[Line]| Vec::from_iter(form.iter().map(|line| line.step.clone()));
    let mut rounds: Vec<Vec<Step>> = forms.iter().map(steps).collect();
    let set: Vec<Vec<Field>> = (rounds.iter())
        .map(|steps| steps.iter().flat_map(Step::settings).collect())
        .collect();
    let calls: Vec<&Call> = forms.iter().map(|form| &chat.calls[form[0].call]).collect();
    if set.iter().any(Vec::is_empty) || !calls[0].is_in_browser() {
        return Some(rounds);
    }
    let is_same = |a: &Locator, b: &Locator| (&a.role, &a.name) == (&b.role, &b.name);
    let mut controls: Vec<Locator> = Vec::new();
    let untouched = named_after_columns(&calls[0].before, &rows[0], chat);
    for on in set
        .iter()
        .flatten()
        .map(|field| &field.on)
        .chain(&untouched)
    {
        controls.extend((!controls.iter().any(|it| is_same(it, on))).then(|| on.clone()));
    }
    let mut fields = Vec::new();
    for on in controls {
        let given = |round: &Vec<Field>| {
            round
                .iter()
                .find(|it| is_same(&it.on, &on))
                .map(|it| match yes(&spelling(&it.value)) {
                    // Models also write a tick as "true".
                    Some(is_ticked) if is_a_box(&on.role) => is_ticked.into(),
                    _ => it.value.clone(),
                })
        };
        let given: Vec<Option<Value>> = set.iter().map(given).collect();
        let is_constant = given.iter().all(|it| *it == given[0]);
        let is_regular = given.iter().all(Option::is_some);
        if is_regular && !is_constant && !is_a_box(&on.role) {
            continue;
        }
        let value = |(given, call): (&Option<Value>, &&Call)| {
            given
                .clone()
                .or_else(|| Some(shown(&call.before.lines[on.find(&call.before).ok()?].node)))
        };
        let values: Option<Vec<Value>> = given.iter().zip(&calls).map(value).collect();
        match values.and_then(|values| column_of(&on, &values, rows)) {
            Some(value) => fields.push(Field {
                on,
                value: value.into(),
            }),
            None if is_constant => {}
            None => return None,
        }
    }
    for steps in &mut rounds {
        let is_taken = |on: &Locator| fields.iter().any(|field| is_same(&field.on, on));
        steps.retain_mut(|step| {
            step.fields.retain(|field| !is_taken(&field.on));
            step.on
                .as_ref()
                .map_or(!step.fields.is_empty(), |on| !is_taken(on))
        });
        steps.extend((!fields.is_empty()).then(|| Step {
            fields: fields.clone(),
            ..filling(registry)
        }));
    }
    Some(rounds)
}

/// A step of the tool that sets several fields of a page at once.
fn filling(registry: &Registry) -> Step {
    let takes_fields =
        |it: &Step| it.declared.info.input_schema["properties"]["fields"].is_object();
    let mut all = registry
        .names()
        .into_iter()
        .map(|it| Step::of(&it, registry));
    all.find(|it| it.only_fills() && it.is_in_browser() && takes_fields(it))
        .unwrap_or_default()
}

fn is_column(part: &Needle, label: &str) -> bool {
    key(&part.expression) == key(&format!("{ROW} {label}"))
}

fn named_after_columns(page: &Outline, row: &[Needle], chat: &Chat) -> Vec<Locator> {
    let fields = page.nodes().enumerate().filter(|(_, node)| {
        let is_a_field = is_a_box(&node.role)
            || ["textbox", "combobox", "spinbutton"].contains(&node.role.as_str());
        is_a_field && node.reference.is_some() && row.iter().any(|part| is_column(part, &node.name))
    });
    fields
        .map(|(at, _)| targets::describe(page, at, chat))
        .collect()
}

/// The expression that gives each round its value. A column that never varies needs the field's name.
fn column_of(on: &Locator, values: &[Value], rows: &[Vec<Needle>]) -> Option<String> {
    let cell = |row: &'_ Vec<Needle>, part: &Needle| {
        row.iter()
            .find(|own| own.expression == part.expression)
            .map(|own| own.text.clone())
    };
    let fits = |part: &&Needle| {
        values.iter().zip(rows).all(|(value, row)| {
            let cell = cell(row, part).unwrap_or_default();
            match value.as_bool() {
                Some(is_ticked) => yes(&cell) == Some(is_ticked),
                None => spelling(value).eq_ignore_ascii_case(&cell),
            }
        })
    };
    let named = rows[0]
        .iter()
        .filter(|part| !part.expression.contains(".cells["));
    let fitting: Vec<&Needle> = named.filter(fits).collect();
    let varies = values.iter().any(|it| *it != values[0]);
    let only = fitting.first().filter(|_| fitting.len() == 1 && varies);
    let part = fitting
        .iter()
        .find(|part| is_column(part, &on.name))
        .or(only)?;
    let filter = if values[0].is_boolean() { " | yes" } else { "" };
    Some(expression(&format!("{}{filter}", part.expression)))
}
