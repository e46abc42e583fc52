//! A routine as text: a section for each step, under a comment that says what it does.

use std::fmt::Write;

use deskhand_config::VERSION;
use serde_json::{Map, Value, json};
use toml_edit::Key;

use super::{Param, Phrases, Routine, Step};

/// A longer value is spread over several lines.
const LINE: usize = 100;

impl Routine {
    pub fn text(&self) -> String {
        let mut text = format!("version = {VERSION}\n");
        if !self.about.is_empty() {
            entry(&mut text, "about", &json!(self.about));
        }
        if self.new_reading {
            entry(&mut text, "new_reading", &json!(true));
        }
        if !self.rights.is_empty() {
            text +=
                "# What it asks you to grant. A rule that is added here is not granted by that.\n";
            entry(&mut text, "rights", &json!(self.rights));
        }
        for (name, param) in &self.params {
            let _ = writeln!(text, "\n[params.{}]", Key::new(name));
            let Param {
                about,
                default,
                date,
                secret,
            } = param;
            let about = Some(about.clone()).filter(|about| !about.is_empty());
            for (key, value) in [
                ("about", &about),
                ("default", default),
                ("date", date),
                ("secret", secret),
            ] {
                value
                    .iter()
                    .for_each(|value| entry(&mut text, key, &json!(value)));
            }
        }
        steps(&mut text, &self.steps, "steps", &Phrases::of(self));
        text
    }
}

fn steps(text: &mut String, all: &[Step], section: &str, phrases: &Phrases) {
    for step in all {
        let _ = writeln!(text, "\n# {}\n[[{section}]]", phrases.text(&step.words()));
        let Value::Object(mut keys) = json!(step) else {
            continue;
        };
        for key in ["steps", "with", "fields"] {
            keys.shift_remove(key);
        }
        let after: Map<String, Value> = (["answer", "expect", "as", "signs_in", "wait"].iter())
            .filter_map(|key| keys.shift_remove_entry(*key))
            .collect();
        set_entries(text, keys);
        let fields = step.fields.iter();
        let fields: Vec<Value> = fields
            .map(|it| json!({ "on": pruned(json!(it.on)), "value": it.value }))
            .collect();
        if !fields.is_empty() {
            entry(text, "fields", &fields.into());
        }
        // One line for each argument, so that a diff shows which changed.
        for (key, value) in step.with.iter().filter(|(_, value)| !value.is_null()) {
            let _ = write!(text, "with.");
            entry(text, key, value);
        }
        set_entries(text, after);
        steps(text, &step.steps, &format!("{section}.steps"), phrases);
    }
}

fn set_entries(text: &mut String, keys: Map<String, Value>) {
    for (key, value) in keys {
        let value = pruned(value);
        // An empty `dialog` is one without a name.
        if is_set(&value) || value.is_string() {
            entry(text, &key, &value);
        }
    }
}

fn is_set(value: &Value) -> bool {
    match value {
        Value::Null | Value::Bool(false) => false,
        Value::String(text) => !text.is_empty(),
        Value::Array(items) => !items.is_empty(),
        Value::Object(map) => !map.is_empty(),
        _ => true,
    }
}

/// Without the keys that hold their default.
fn pruned(value: Value) -> Value {
    let Value::Object(map) = value else {
        return value;
    };
    let entries = map.into_iter().map(|(key, value)| (key, pruned(value)));
    let kept = entries.filter(|(key, value)| is_set(value) || value.is_string() && key != "name");
    Value::Object(kept.collect())
}

fn entry(text: &mut String, key: &str, value: &Value) {
    let mut written = inline(value);
    if let (true, Value::Array(items)) = (key.len() + written.len() > LINE, value) {
        let lines: String = items
            .iter()
            .map(|it| format!("  {},\n", inline(it)))
            .collect();
        written = format!("[\n{lines}]");
    }
    let _ = writeln!(text, "{} = {written}", Key::new(key));
}

fn inline(value: &Value) -> String {
    match value {
        // TOML has no null, and no integers past 64 bits with a sign.
        Value::Null => inline(&"{{ none }}".into()),
        Value::Number(number) if number.is_u64() && !number.is_i64() => {
            inline(&format!("{{{{ {number} }}}}").into())
        }
        Value::String(text) => toml_edit::Value::from(text).to_string(),
        Value::Array(items) => format!(
            "[{}]",
            items.iter().map(inline).collect::<Vec<_>>().join(", ")
        ),
        Value::Object(map) if map.is_empty() => "{}".into(),
        Value::Object(map) => {
            let pair =
                |(key, value): (&String, &Value)| format!("{} = {}", Key::new(key), inline(value));
            format!(
                "{{ {} }}",
                map.iter().map(pair).collect::<Vec<_>>().join(", ")
            )
        }
        plain => plain.to_string(),
    }
}
