//! JSON, YAML and TOML as one kind of value. Errors follow the file's name.

use deskhand_tool::unfenced;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::json;
use crate::limits;

#[derive(Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(super) enum Format {
    Json,
    Yaml,
    Toml,
}

impl Format {
    pub fn of(extension: &str) -> Option<Self> {
        match extension {
            "json" | "jsonl" | "ndjson" | "jsonc" | "geojson" | "ipynb" => Some(Self::Json),
            "yaml" | "yml" => Some(Self::Yaml),
            "toml" => Some(Self::Toml),
            _ => None,
        }
    }
}

pub(super) fn parse(
    text: &str,
    format: Option<Format>,
    notes: &mut Vec<String>,
) -> Result<Value, String> {
    // Old Macs end lines with a lone CR.
    let text = &text.replace("\r\n", "\n").replace('\r', "\n");
    let text = unfenced(text);
    if text.trim().is_empty() {
        return Err("is empty.".into());
    }
    // It looks like a space, so the parser's own message would make no sense.
    let is_misspaced = |line: &str| {
        line.trim_start_matches(' ').starts_with('\u{A0}')
            || [":\u{A0}", "=\u{A0}", "\u{A0}=", "-\u{A0}"]
                .iter()
                .any(|it| line.contains(it))
    };
    let warning = text.lines().position(is_misspaced).filter(|_| !matches!(format, Some(Format::Json))).map(|at| {
        format!("Line {} has a no-break space, which YAML and TOML take for a letter. Replace it with a plain one.", at + 1)
    });
    notes.extend(warning.clone());
    parse_as(text, format, notes).map_err(|why| {
        format!("{why}\n{}", warning.unwrap_or_default())
            .trim_end()
            .into()
    })
}

fn parse_as(text: &str, format: Option<Format>, notes: &mut Vec<String>) -> Result<Value, String> {
    match format {
        Some(Format::Json) => json::parse(text, notes),
        Some(Format::Yaml) => yaml(text, notes),
        Some(Format::Toml) => toml(text),
        // YAML would take nearly anything, a broken JSON included.
        None if text.trim_start().starts_with(['{', '[']) => {
            json::parse(text, notes).or_else(|why| toml(text).map_err(|_| why))
        }
        None => toml(text).or_else(|_| match yaml(text, notes)? {
            Value::String(_) => Err(
                "is neither JSON, YAML nor TOML. Give its `format` to learn what is wrong with it."
                    .into(),
            ),
            data => Ok(data),
        }),
    }
}

fn yaml(text: &str, notes: &mut Vec<String>) -> Result<Value, String> {
    // Norway's NO stays text, and so does the postcode 01234.
    let mut options =
        serde_saphyr::options! { strict_booleans: true, leading_zero_numbers_as_strings: true };
    if let Some(budget) = &mut options.budget {
        budget.max_depth = limits::DATA_NESTING;
        // The child's memory is the limit.
        (
            budget.max_nodes,
            budget.max_events,
            budget.max_total_scalar_bytes,
        ) = (usize::MAX, usize::MAX, usize::MAX);
        (budget.max_documents, budget.enforce_alias_anchor_ratio) = (usize::MAX, false);
    }
    let mut documents: Vec<Value> = serde_saphyr::from_multiple_with_options(text, options)
        .map_err(|error| match error.to_string() {
            why if why.contains("budget breached: Depth") || why.contains("recursion limit") => {
                json::too_deep()
            }
            why if why.contains("budget breached") => {
                "has aliases that repeat so much of it that it cannot be unfolded.".into()
            }
            why => format!("is not valid YAML: {}", why.trim_start_matches("error: ")),
        })?;
    if documents.len() > 1 {
        notes.push(format!(
            "Its {} documents were read as a list.",
            documents.len()
        ));
        return Ok(documents.into());
    }
    Ok(documents.pop().unwrap_or_default())
}

fn toml(text: &str) -> Result<Value, String> {
    fn converted(value: &toml_edit::Value) -> Value {
        use toml_edit::Value as Toml;
        match value {
            Toml::String(text) => text.value().as_str().into(),
            Toml::Integer(number) => (*number.value()).into(),
            Toml::Float(number) if number.value().is_finite() => (*number.value()).into(),
            Toml::Float(number) => number.value().to_string().into(),
            Toml::Boolean(truth) => (*truth.value()).into(),
            Toml::Datetime(moment) => moment.value().to_string().into(),
            Toml::Array(items) => items.iter().map(converted).collect(),
            Toml::InlineTable(table) => table
                .iter()
                .map(|(key, value)| (key, converted(value)))
                .collect(),
        }
    }
    // Unlike the `toml` crate, this keeps the order of the keys.
    let document: toml_edit::DocumentMut =
        text.parse().map_err(|error: toml_edit::TomlError| {
            match error.message().contains("recurs") {
                true => format!(
                    "is nested deeper than the limit of {} for TOML.",
                    limits::TOML_NESTING
                ),
                false => format!("is not valid TOML: {error}"),
            }
        })?;
    Ok(converted(&document.into_table().into_inline_table().into()))
}
