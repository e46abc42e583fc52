//! Steps in plain words.

use deskhand_protocol::StepInfo;
use deskhand_tool::shortened;
use serde_json::Value;

use super::{Expect, Read, Routine, Step, walk};
use crate::template::words;

impl Routine {
    /// Every step in order, those inside loops included.
    pub fn outline(&self) -> Vec<StepInfo> {
        let mut all = Vec::new();
        walk(&self.steps, &mut |number, step| {
            all.push(StepInfo {
                number: number.into(),
                words: step.words(),
                check: step.expect.words(),
                note: step.note.clone(),
                by_model: step.uses_model(),
                parts: step.parts(),
            })
        });
        all
    }
}

impl Step {
    pub fn words(&self) -> String {
        let pages = self.next_page.as_ref().map_or("", |_| ", on every page");
        let about = |otherwise: &str| shortened(self.about.as_deref().unwrap_or(otherwise), 100);
        let deed = if let Some(task) = &self.model {
            match self.answer {
                Some(_) => format!("Ask the assistant: {}", about(task)),
                None => format!("Have the assistant do this: {}", about(task)),
            }
        } else if let Some(script) = &self.script {
            format!("Run a script: {}", about(script))
        } else if let Some(message) = &self.stop {
            format!("Stop, and say “{}”", shortened(message, 100))
        } else if let Some(control) = &self.for_each {
            format!("For each row with {control}{pages}")
        } else if let Some(list) = &self.for_each_of {
            match &self.about {
                Some(_) => format!("For each of these: {}", about("")),
                None => format!("For each row of {list}"),
            }
        } else if let Some(read) = &self.read {
            match read {
                Read::Table(headers) => format!("Read the table of {}{pages}", headers.join(", ")),
                Read::Text(text) => format!("Read the text “{text}”"),
                Read::After(label) => format!("Read what follows “{label}”"),
                Read::Field(field) => format!("Read {field}"),
                Read::Page => "Read all that shows".into(),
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
        let name = self
            .name
            .as_ref()
            .filter(|name| !self.is(name) && self.about.is_none());
        let name = name.map(|name| format!(", as {name}"));
        let all = deed + &place.unwrap_or_default() + &name.unwrap_or_default();
        all.replace(char::is_control, " ")
    }

    fn deed(&self) -> String {
        let title = (self.declared.titles.iter()).find_map(|title| self.titled(title));
        let title = title.unwrap_or_else(|| {
            let tool = self.tool.as_deref().unwrap_or_default();
            let on = self.on.as_ref().map(|on| format!(" on {on}"));
            let first = self.with.values().next();
            let first = first.map(|value| format!(": {}", shortened(&brief(value), 100)));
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
                ("on", _) => self.on.as_ref()?.to_string(),
                ("fields", _) => {
                    let fields = self.fields.iter().map(|it| it.on.to_string());
                    fields.reduce(|all, one| format!("{all}, {one}"))?
                }
                (_, Some(Value::Bool(is_on))) => is_on.then(String::new)?,
                (_, given) => shortened(&brief(given?), 100),
            };
            text += rest;
        }
        Some(text)
    }
}

fn brief(value: &Value) -> String {
    match value {
        Value::Array(items) => items.iter().map(words).collect::<Vec<_>>().join(" "),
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
            self.download.then(|| "a file is downloaded".into()),
            self.change.then(|| "something changes".into()),
        ];
        let parts: Vec<String> = parts.into_iter().flatten().collect();
        (!parts.is_empty()).then(|| parts.join(", and "))
    }
}
