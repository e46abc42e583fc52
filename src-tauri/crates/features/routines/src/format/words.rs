//! Steps in plain words.

use deskhand_protocol::StepInfo;
use deskhand_tool::shortened;
use serde_json::Value;

use super::{Expect, Read, Routine, Step, number};
use crate::template::words;

impl Routine {
    /// Every step in order, those inside loops included.
    pub fn outline(&self) -> Vec<StepInfo> {
        fn add(steps: &[Step], path: &mut Vec<usize>, all: &mut Vec<StepInfo>) {
            for (at, step) in steps.iter().enumerate() {
                path.push(at);
                all.push(StepInfo {
                    number: number(path),
                    words: step.words(),
                    check: step.expect.words(),
                    note: step.note.clone(),
                    by_model: step.model.is_some() || step.is("delegate"),
                });
                add(&step.steps, path, all);
                path.pop();
            }
        }
        let mut all = Vec::new();
        add(&self.steps, &mut Vec::new(), &mut all);
        all
    }
}

impl Step {
    pub fn words(&self) -> String {
        let pages = self.next_page.as_ref().map_or("", |_| ", on every page");
        let deed = if let Some(task) = &self.model {
            format!("Have the model: {}", shortened(task, 100))
        } else if let Some(control) = &self.for_each {
            format!("For each row with {control}{pages}")
        } else if let Some(list) = &self.for_each_of {
            format!("For each row of {list}")
        } else if let Some(read) = &self.read {
            match read {
                Read::Table(headers) => format!("Read the table of {}{pages}", headers.join(", ")),
                Read::Text(text) => format!("Read the text “{text}”"),
                Read::After(label) => format!("Read what follows “{label}”"),
                Read::Field(field) => format!("Read {field}"),
            }
        } else {
            self.deed()
        };
        let place = self.app.as_ref().map(|app| format!(" in {app}"));
        let name = self.name.as_ref().map(|name| format!(", as {name}"));
        let all = deed + &place.unwrap_or_default() + &name.unwrap_or_default();
        all.replace(char::is_control, " ")
    }

    fn deed(&self) -> String {
        let tool = self.tool.as_deref().unwrap_or_default();
        let given = |key: &str| shortened(&self.with.get(key).map(brief).unwrap_or_default(), 100);
        let target = |word: &str| {
            let target = self.on.as_ref().map(|on| format!("{word} {on}"));
            target.unwrap_or_default()
        };
        match tool {
            "browser_visit" => format!("Visit {}", given("url")),
            "browser_back" => "Go back".into(),
            "browser_click" | "mouse_click" => format!("Click{}", target("")),
            "browser_hover" | "mouse_move" => format!("Point{}", target(" at")),
            "browser_type" | "type" => format!("Type “{}”{}", given("text"), target(" into")),
            "browser_select" => format!("Choose “{}”{}", given("values"), target(" in")),
            "browser_key" | "key" => format!("Press {}{}", given("keys"), target(" in")),
            "browser_fill" | "desktop_fill" => {
                let fields: Vec<String> = self.fields.iter().map(|it| it.on.to_string()).collect();
                format!("Fill in {}", fields.join(", "))
            }
            "browser_download" => "Save the download".into(),
            "browser_handover" => "Hand the browser to you".into(),
            "browser_dialog" if given("accept") == "true" => "Accept the page's dialog".into(),
            "browser_dialog" => "Dismiss the page's dialog".into(),
            "browser_eval" => "Run a script in the page".into(),
            "run_script" => "Run a script".into(),
            "app_launch" => format!("Start {} {}", given("name"), given("args")),
            "exec" | "shell" => format!("Run {} {}", given("command"), given("args")),
            "calculator" => format!("Work out {}", given("expression")),
            "file_write" | "csv_write" | "sheet_write" | "doc_write" => {
                format!("Write {}", given("path"))
            }
            "file_read" | "csv_read" | "doc_read" => format!("Read {}", given("path")),
            "file_move" if self.with.contains_key("path") => {
                format!("Move {} to {}", given("path"), given("destination"))
            }
            "file_copy" if self.with.contains_key("path") => {
                format!("Copy {} to {}", given("path"), given("destination"))
            }
            "file_delete" => format!("Delete {}", given("path")),
            _ => {
                let first = self
                    .with
                    .keys()
                    .next()
                    .map(|key| format!(": {}", given(key)));
                format!("Call {tool}{}{}", target(" on"), first.unwrap_or_default())
            }
        }
        .trim_end()
        .to_owned()
    }
}

fn brief(value: &Value) -> String {
    match value {
        Value::Array(items) => items.iter().map(words).collect::<Vec<_>>().join(" "),
        other => words(other),
    }
}

impl Expect {
    fn words(&self) -> Option<String> {
        let parts = [
            self.shows.as_ref().map(|text| format!("“{text}” shows")),
            self.makes.as_ref().map(|state| format!("it is {state}")),
            self.download.then(|| "a file is downloaded".into()),
            self.change.then(|| "something changes".into()),
        ];
        let parts: Vec<String> = parts.into_iter().flatten().collect();
        (!parts.is_empty()).then(|| parts.join(", and "))
    }
}
