//! A tool in few tokens: a signature in the style of TypeScript, which models know well.

use std::{collections::HashSet, fmt::Write};

use deskhand_protocol::ToolInfo;
use serde_json::Value;

pub(crate) const HOW_TO_READ: &str =
    "A parameter is a string unless its type is given, and optional if it has a ?.";

pub struct Parameter<'a> {
    pub name: &'a str,
    pub schema: &'a Value,
    pub required: bool,
}

/// Those of an object's schema, the required ones first.
pub fn parameters(schema: &Value) -> Vec<Parameter<'_>> {
    let required = schema["required"].as_array();
    let properties = schema["properties"].as_object().into_iter().flatten();
    let mut all: Vec<Parameter<'_>> = properties
        .map(|(name, schema)| Parameter {
            name,
            schema,
            required: required.is_some_and(|all| all.iter().any(|one| one == name)),
        })
        .collect();
    all.sort_by_key(|parameter| !parameter.required);
    all
}

/// A schema's values, as far as the prompt and the grammar tell them apart.
pub enum Shape<'a> {
    Exactly(&'a [Value]),
    OneOf(&'a [Value]),
    /// An object with known keys.
    Record,
    List(&'a Value),
    /// `string`, `integer`, `number`, `boolean`, `null`, `object` or `any`.
    Plain(&'a str),
}

impl<'a> Shape<'a> {
    pub fn of(schema: &'a Value) -> Self {
        let list = |key: &str| schema[key].as_array().filter(|all| !all.is_empty());
        if let Some(only) = schema.get("const") {
            return Self::Exactly(std::slice::from_ref(only));
        }
        match (
            list("enum"),
            list("anyOf").or(list("oneOf")),
            schema["type"].as_str(),
        ) {
            (Some(values), ..) => Self::Exactly(values),
            (_, Some(choices), _) => Self::OneOf(choices),
            (.., Some("array")) => Self::List(&schema["items"]),
            (.., Some("object")) if !parameters(schema).is_empty() => Self::Record,
            (
                ..,
                Some(kind @ ("string" | "integer" | "number" | "boolean" | "null" | "object")),
            ) => Self::Plain(kind),
            _ => Self::Plain("any"),
        }
    }
}

/// A value as it stands between tags: text without its quotes, and all else as JSON.
pub fn bare(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}

/// One line a tool. Many tools share a parameter, so each is explained only the first time.
pub fn signatures(tools: &[ToolInfo]) -> String {
    let (mut text, mut explained) = (String::new(), HashSet::new());
    for tool in tools {
        let mut notes = Vec::new();
        let mut list = fields(&tool.input_schema, &mut notes);
        for record in records(&tool.input_schema) {
            if !explained.insert(record.clone()) {
                list = list.replace(&record, "{…}");
            }
        }
        let _ = write!(text, "{}({list}) {}", tool.name, tool.description);
        for note in notes
            .into_iter()
            .filter(|note| explained.insert(note.clone()))
        {
            let _ = write!(text, " {note}");
        }
        text.push('\n');
    }
    text
}

/// The parameters that are records, those of a list's entries too.
fn records(schema: &Value) -> Vec<String> {
    let own = |Parameter { schema, .. }| match Shape::of(schema) {
        Shape::Record => vec![kind(schema, &mut Vec::new())],
        Shape::List(entry) => records(entry),
        _ => Vec::new(),
    };
    parameters(schema).into_iter().flat_map(own).collect()
}

fn fields(schema: &Value, notes: &mut Vec<String>) -> String {
    let field = |Parameter {
                     name,
                     schema,
                     required,
                 }| {
        if let Some(note) = schema["description"].as_str() {
            notes.push(format!("{name}: {note}"));
        }
        let mut field = format!("{name}{}", if required { "" } else { "?" });
        match kind(schema, notes).as_str() {
            "string" => {}
            kind => field += &format!(": {kind}"),
        }
        if let Some(default) = schema.get("default") {
            field += &format!(" = {default}");
        }
        field
    };
    parameters(schema)
        .into_iter()
        .map(field)
        .collect::<Vec<_>>()
        .join(", ")
}

fn kind(schema: &Value, notes: &mut Vec<String>) -> String {
    match Shape::of(schema) {
        Shape::Exactly(values) => values
            .iter()
            .map(Value::to_string)
            .collect::<Vec<_>>()
            .join("|"),
        Shape::OneOf(choices) => {
            let choice = |choice: &Value| {
                let kind = kind(choice, notes);
                notes.extend(
                    choice["description"]
                        .as_str()
                        .map(|note| format!("{kind}: {note}")),
                );
                kind
            };
            choices.iter().map(choice).collect::<Vec<_>>().join("|")
        }
        Shape::Record => format!("{{{}}}", fields(schema, notes)),
        Shape::List(items) => format!("[{}]", kind(items, notes)),
        Shape::Plain(kind) => kind.into(),
    }
}
