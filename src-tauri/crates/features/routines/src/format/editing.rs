//! Changing a step without touching the file's text.

use deskhand_protocol::{Params, StepChange, StepPart};
use deskhand_tool::Kind;
use serde_json::{Value, json};

use super::{Routine, Step};
use crate::{tables::number, template::words};

/// Those of a step that are plain texts, by their place in its JSON.
const TEXTS: &[(&str, &str)] = &[
    ("/when", "Only if"),
    ("/stop", "Message"),
    ("/model", "For the assistant"),
    ("/script", "Script"),
    ("/for_each_of", "For each of"),
    ("/for_each/beside", "Only rows that say"),
    ("/beside_in", "In the column"),
    ("/on/name", "Name of the control"),
    ("/on/beside", "Beside"),
    ("/on/under", "Under the heading"),
    ("/on/column", "In the column"),
    ("/expect/shows", "Afterwards it must show"),
    ("/expect/row", "Afterwards its row must say"),
    ("/expect/extent", "Extent that it relies on"),
];
/// A longer list is data, and no form.
const MOST_PARTS: usize = 40;

impl Step {
    pub(super) fn parts(&self) -> Vec<StepPart> {
        fn add(key: String, label: String, value: &Value, all: &mut Vec<StepPart>) {
            match value {
                Value::Null => {}
                Value::Array(items) => (items.iter().zip(0..)).for_each(|(item, at)| {
                    add(
                        format!("{key}/{at}"),
                        format!("{label} {}", at + 1),
                        item,
                        all,
                    )
                }),
                Value::Object(map) => map.iter().for_each(|(name, item)| {
                    let part = name.replace('~', "~0").replace('/', "~1");
                    let label = format!("{label} {}", name.replace('_', " "));
                    add(format!("{key}/{part}"), label, item, all)
                }),
                _ => {
                    let mut letters = label.trim().chars();
                    let first = letters.next().into_iter().flat_map(char::to_uppercase);
                    let (label, value) = (first.chain(letters).collect(), words(value));
                    all.push(StepPart { key, label, value })
                }
            }
        }
        let (mut all, mut given) = (Vec::new(), self.with.clone());
        given.retain(|name, _| self.declared.kind(std::slice::from_ref(name)) != Kind::Target);
        add("/with".into(), String::new(), &given.into(), &mut all);
        for (at, field) in self.fields.iter().enumerate() {
            let key = format!("/fields/{at}/value");
            add(key, field.on.name.clone(), &field.value, &mut all);
        }
        all.truncate(MOST_PARTS);
        let own = self.own_json();
        for (key, label) in TEXTS {
            let value = own.pointer(key).unwrap_or(&Value::Null);
            add((*key).into(), (*label).into(), value, &mut all);
        }
        all
    }

    fn own_json(&self) -> Value {
        json!(Self {
            steps: Vec::new(),
            ..self.clone()
        })
    }

    fn set(&mut self, values: &Params) -> Result<(), String> {
        let (parts, mut own) = (self.parts(), self.own_json());
        for (key, text) in values {
            let part = parts.iter().find(|part| part.key == *key);
            let (Some(part), Some(value)) = (part, own.pointer_mut(key)) else {
                return Err(format!("The step has no part {key}."));
            };
            if part.value == *text {
                continue;
            }
            // A value that the user has written over is theirs.
            let was = |value: &String| part.value.contains(value) && !text.contains(value);
            (self.unsettled).retain(|open| !open.value.as_ref().is_some_and(was));
            let is_optional = !key.starts_with("/with") && !key.starts_with("/fields");
            *value = match value {
                _ if is_optional && text.is_empty() && key != "/on/name" => Value::Null,
                Value::Number(_) => number(text).unwrap_or(text.as_str().into()),
                Value::Bool(_) => text
                    .parse::<bool>()
                    .map_or(text.as_str().into(), Value::from),
                _ => text.as_str().into(),
            };
        }
        let changed = self
            .rebuilt(own)
            .ok_or("The step cannot take these values.")?;
        *self = Self {
            steps: std::mem::take(&mut self.steps),
            unsettled: std::mem::take(&mut self.unsettled),
            ..changed
        };
        Ok(())
    }
}

impl Routine {
    /// The steps among which the one of this number stands, and its place there.
    pub(crate) fn siblings(&mut self, number: &str) -> Option<(&mut Vec<Step>, usize)> {
        let path = super::path_of(number);
        let (at, outer) = path.split_last()?;
        let steps = (outer.iter()).try_fold(&mut self.steps, |steps, at| {
            Some(&mut steps.get_mut(*at)?.steps)
        })?;
        (*at < steps.len()).then_some((steps, *at))
    }

    pub(crate) fn change(&mut self, number: &str, change: &StepChange) -> Result<(), String> {
        let (steps, at) = (self.siblings(number)).ok_or(format!("There is no step {number}."))?;
        match change {
            StepChange::Set { values } => steps[at].set(values)?,
            StepChange::Remove => drop(steps.remove(at)),
            StepChange::MoveUp if at > 0 => steps.swap(at, at - 1),
            StepChange::MoveDown if at + 1 < steps.len() => steps.swap(at, at + 1),
            _ => return Err("The step cannot move further.".into()),
        }
        self.check()
            .map_err(|why| format!("That would leave a mistake: {why}"))
    }
}
