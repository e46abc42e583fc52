//! Steps in plain words.

use deskhand_protocol::StepInfo;
use deskhand_tool::shortened;
use serde_json::Value;

use super::{Expect, Phrases, Read, Routine, Step, walk};
use crate::{
    Locator,
    positions::LISTINGS,
    record::texts::{has, with_text},
    template::{EACH, ITEM, literal, words},
};

/// Of a text between expressions.
const LONGEST: usize = 100;

impl Routine {
    /// Every step in order, those inside loops included.
    pub fn outline(&self) -> Vec<StepInfo> {
        let (mut all, phrases) = (Vec::new(), Phrases::of(self));
        walk(&self.steps, &mut |number, step| {
            all.push(StepInfo {
                number: number.into(),
                words: phrases.text(&step.words()),
                check: step.expect.words().map(|it| phrases.text(&it)),
                note: step.note.clone(),
                by_model: step.uses_model(),
                parts: step.parts(),
            })
        });
        all
    }
}

impl Step {
    /// A template, whose expressions [`Phrases`] puts into words.
    pub fn words(&self) -> String {
        let pages = self.next_page.as_ref().map_or("", |_| ", on every page");
        let about = |otherwise: &str| short(self.about.as_deref().unwrap_or(otherwise));
        let deed = if let Some(task) = &self.model {
            match self.answer {
                Some(_) => format!("Ask the assistant: {}", about(task)),
                None => format!("Have the assistant do this: {}", about(task)),
            }
        } else if let Some(script) = &self.script {
            let code = || literal(&shortened(script, LONGEST));
            format!("Run a script: {}", self.about.clone().unwrap_or_else(code))
        } else if let Some(message) = &self.stop {
            format!("Stop, and say “{}”", short(message))
        } else if let Some(each) = &self.for_each {
            let column = self
                .beside_in
                .as_ref()
                .map(|it| format!(" in the column “{it}”"));
            format!(
                "For each row with {}{}{pages}",
                control(each),
                column.unwrap_or_default()
            )
        } else if let Some(list) = &self.for_each_of {
            match &self.about {
                Some(it) if it.starts_with("each ") || it.starts_with("every ") => {
                    format!("For {}", about(""))
                }
                Some(_) => format!("For each of these: {}", about("")),
                None if LISTINGS.iter().any(|it| has(list, it)) => format!("For each of {list}"),
                None => format!("For each row of {list}"),
            }
        } else if let Some(read) = &self.read {
            match read {
                Read::Table(headers) => format!("Read the table of {}{pages}", headers.join(", ")),
                Read::Text(text) => format!("Read the text “{text}”"),
                Read::After(label) => format!("Read what follows “{label}”"),
                Read::Field(field) => format!("Read {}", control(field)),
                Read::Page if self.app.is_some() => "Read the window".into(),
                Read::Page => "Read the page".into(),
            }
        } else if self.tool.is_some() {
            self.deed()
        } else {
            String::new()
        };
        let deed = match &self.when {
            Some(when) if deed.is_empty() => format!("Only if {}", about(when)),
            Some(when) if self.tool.is_some() || self.stop.is_some() => {
                format!("{deed}, only if {}", about(when))
            }
            Some(when) => format!("{deed}, only if {when}"),
            None => deed,
        };
        let place = self.app.as_ref().map(|app| format!(" in {app}"));
        let all = deed + &place.unwrap_or_default();
        all.replace(char::is_control, " ")
    }

    fn deed(&self) -> String {
        let title = (self.declared.titles.iter()).find_map(|title| self.titled(title));
        let title = title.unwrap_or_else(|| {
            let tool = self.tool.as_deref().unwrap_or_default();
            let on = self.on.as_ref().map(|on| format!(" on {on}"));
            let first = self.with.values().next();
            let first = first.map(|value| format!(": {}", short(&brief(value))));
            format!(
                "Call {tool}{}{}",
                on.unwrap_or_default(),
                first.unwrap_or_default()
            )
        });
        title.trim_end().to_owned()
    }

    /// Nothing if it lacks an argument that the title names. A flag must be on, and adds no word.
    fn titled(&self, title: &str) -> Option<String> {
        let mut parts = title.split('{');
        let mut text = parts.next()?.to_owned();
        for part in parts {
            let (name, rest) = part.split_once('}')?;
            text += &match (name, self.with.get(name)) {
                ("on", _) => control(self.on.as_ref()?),
                ("to", _) => control(self.to.as_ref()?),
                ("fields", _) => {
                    let fields = self.fields.iter().map(|it| control(&it.on));
                    fields.reduce(|all, one| format!("{all}, {one}"))?
                }
                (_, Some(Value::Bool(is_on))) => is_on.then(String::new)?,
                (_, given) => short(&brief(given?)),
            };
            text += rest;
        }
        Some(text)
    }
}

/// With the everyday word for its role.
fn control(on: &Locator) -> String {
    let role = match on.role.as_str() {
        "textbox" | "searchbox" | "spinbutton" => "field",
        "combobox" | "listbox" => "list",
        "gridcell" => "cell",
        "generic" | "listitem" | "treeitem" | "menuitem" => "item",
        role => role,
    };
    let name = on.column.as_ref().filter(|_| on.name == "*");
    let plain = Locator {
        role: role.into(),
        name: name.unwrap_or(&on.name).trim_end_matches(':').into(),
        ..on.clone()
    };
    plain.to_string()
}

/// Its expressions stay whole.
fn short(template: &str) -> String {
    let edge = |part: Option<&str>| part.map_or("", |_| " ");
    with_text(template, |text, _| match text.chars().count() > LONGEST {
        true => edge(text.strip_prefix(' ')).to_owned() + &shortened(text, LONGEST),
        false => text.into(),
    })
}

fn brief(value: &Value) -> String {
    let part = |(name, value): (&String, &Value)| match (name.as_str(), value) {
        ("action", _) => words(value).replace('_', " "),
        ("path" | "old_string" | ITEM, _) => brief(value),
        (EACH, _) => format!("for each of {},", brief(value)),
        ("destination" | "new_string", _) => format!("to {}", brief(value)),
        (_, Value::Bool(true)) => name.replace('_', " "),
        _ => format!("{} {}", name.replace('_', " "), brief(value)),
    };
    match value {
        Value::Array(items) => {
            let is_flat = items.iter().all(|it| !it.is_object() && !it.is_array());
            Vec::from_iter(items.iter().map(brief)).join(if is_flat { " " } else { "; " })
        }
        Value::Object(parts) => Vec::from_iter(parts.iter().map(part)).join(" "),
        other => words(other),
    }
}

impl Expect {
    pub(crate) fn words(&self) -> Option<String> {
        let parts = [
            self.shows.as_ref().map(|text| format!("“{text}” shows")),
            self.makes.as_ref().map(|state| match &self.of {
                Some(toggle) => format!("“{}” is {state}", toggle.name),
                None => format!("it is {state}"),
            }),
            self.row
                .as_ref()
                .map(|text| format!("its row says “{text}”")),
            self.gone.then(|| "it is gone afterwards".into()),
            self.one_page.then(|| "the list has only one page".into()),
            (self.extent.as_ref()).map(|extent| format!("it still covers {extent}")),
            (!self.columns.is_empty())
                .then(|| format!("its columns are {}", self.columns.join(", "))),
            self.exact.then(|| "each list has that very option".into()),
            self.saved.then(|| "the document is saved".into()),
            self.download.then(|| "a file is downloaded".into()),
            self.change.then(|| "something changes".into()),
        ];
        let parts: Vec<String> = parts.into_iter().flatten().collect();
        (!parts.is_empty()).then(|| parts.join(", and "))
    }
}
