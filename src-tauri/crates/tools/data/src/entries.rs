//! The headers and rows that `csv_write` and `sheet_write` are given.

use deskhand_tool::ToolError;
use schemars::JsonSchema;
use serde_json::Value;

use crate::Result;

/// Only for the schema, since some providers refuse an item of any type.
#[derive(JsonSchema)]
#[schemars(untagged, description = "")]
#[expect(dead_code)]
pub(crate) enum Scalar {
    Text(String),
    Number(f64),
    Bool(bool),
}

pub(crate) struct Entries {
    pub headers: Vec<String>,
    pub rows: Vec<Vec<Value>>,
}

impl Entries {
    /// A row is a list, or an object whose keys are headers.
    pub fn new(headers: Vec<Value>, rows: Vec<Value>) -> Result<Self> {
        let mut headers: Vec<String> = headers.iter().map(crate::show::plain).collect();
        if headers.is_empty() {
            for key in rows
                .iter()
                .filter_map(Value::as_object)
                .flat_map(|row| row.keys())
            {
                if !headers.contains(key) {
                    headers.push(key.clone());
                }
            }
        }
        let row = |(number, row): (usize, Value)| {
            let problem = match row {
                Value::Array(cells) if headers.is_empty() || cells.len() <= headers.len() => {
                    return Ok(cells);
                }
                Value::Array(cells) => format!(
                    "has {} cells, but there are {} headers",
                    cells.len(),
                    headers.len()
                ),
                Value::Object(map) => match map.keys().find(|key| !headers.contains(key)) {
                    None => {
                        return Ok(headers
                            .iter()
                            .map(|key| map.get(key).cloned().unwrap_or_default())
                            .collect());
                    }
                    Some(key) => format!("has \"{key}\", which is not among the headers"),
                },
                _ => "is not a list of cells".into(),
            };
            Err(ToolError::invalid(format!(
                "Row {number} {problem}. Nothing was written."
            )))
        };
        let rows: Vec<Vec<Value>> = (1..).zip(rows).map(row).collect::<Result<_>>()?;
        match headers.is_empty() && rows.is_empty() {
            true => Err(ToolError::invalid(
                "There is nothing to write. Give `headers` and `rows`.",
            )),
            false => Ok(Self { headers, rows }),
        }
    }
}
