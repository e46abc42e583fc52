//! Tables that come as JSON, or as text in the call itself.

use std::{collections::HashMap, io::Cursor};

use deskhand_table::{Options, Record, Source};
use deskhand_tool::ToolError;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::Unread;
use crate::{Result, data_query::json, limits, show};

pub(super) const NAME: &str = "the data";

/// Inline: CSV, a pipe table, JSON or a list of numbers.
#[derive(Deserialize, JsonSchema)]
pub(crate) struct Inline(#[schemars(with = "String")] pub Value);

pub(super) fn unread(data: Value, options: Options) -> Result<Unread> {
    let Value::String(text) = data else {
        return of_json(NAME, data, options);
    };
    let text = text.trim();
    if text.starts_with(['[', '{']) {
        return of_json_file(NAME, text.as_bytes(), options);
    }
    if text.contains(['\n', '\r']) {
        return Ok(Unread::new(
            Source::text(NAME, Cursor::new(text.to_owned()), &options)?,
            options,
        ));
    }
    if !text.starts_with(|first: char| first.is_ascii_digit() || "-+.$€£".contains(first)) {
        return Err(ToolError::invalid(
            "`data` is one line, but no list of numbers. A table needs a line for each row; a file goes in `data_source`.",
        ));
    }
    // In "1,5; 2,5" and "1,5 2,5" the comma is part of the number.
    let separator = [";", ", ", "\t", " "]
        .into_iter()
        .find(|it| text.contains(it))
        .unwrap_or(",");
    let items = text
        .split(separator)
        .filter(|item| separator != " " || !item.is_empty());
    of_json(
        NAME,
        items.map(|item| Value::from(item.trim())).collect(),
        options,
    )
}

pub(super) fn of_json_file(name: &str, bytes: &[u8], options: Options) -> Result<Unread> {
    let (text, _) = deskhand_table::decoded(name, bytes, options.encoding.as_deref())?;
    let mut notes = Vec::new();
    let data = json::parse(&text, &mut notes)
        .map_err(|why| ToolError::invalid(format!("{name} {why}")))?;
    let mut unread = of_json(name, data, options)?;
    unread.notes.extend(notes);
    Ok(unread)
}

fn of_json(name: &str, data: Value, mut options: Options) -> Result<Unread> {
    let is_rows = |value: &Value| {
        value
            .as_array()
            .is_some_and(|all| all.iter().any(|it| it.is_object() || it.is_array()))
    };
    let rows: Vec<Vec<Value>> = match data {
        Value::Array(items) if !items.is_empty() && items.iter().all(Value::is_array) => {
            items.into_iter().map(cells).collect()
        }
        Value::Array(items) => {
            options.header_row = Some(1);
            of_objects(items)?
        }
        // What csv_read and sql give.
        Value::Object(mut map)
            if map.get("headers").is_some_and(Value::is_array) && map.contains_key("rows") =>
        {
            options.header_row = Some(1);
            [map["headers"].take()]
                .into_iter()
                .chain(cells(map["rows"].take()))
                .map(cells)
                .collect()
        }
        Value::Object(map) if map.values().filter(|value| is_rows(value)).count() == 1 => {
            let (key, rows) = map
                .into_iter()
                .find(|(_, value)| is_rows(value))
                .unwrap_or_default();
            let mut unread = of_json(name, rows, options)?;
            unread
                .notes
                .push(format!("The rows are those under \"{key}\"."));
            return Ok(unread);
        }
        Value::Object(map)
            if !map.is_empty() && map.values().all(|it| it.is_array() && !is_rows(it)) =>
        {
            options.header_row = Some(1);
            of_columns(&map)
        }
        _ => {
            return Err(ToolError::invalid(format!(
                "{name} is JSON, but not one table: a list of objects, of rows or of numbers, or an object of columns. Pick the table out with data_query."
            )));
        }
    };
    let record = |(line, row): (u64, Vec<Value>)| {
        let mut record = Record::new(line);
        record.is_explicit = true;
        for cell in &row {
            record.push(&show::plain(cell), cell.is_number());
        }
        record
    };
    Ok(Unread::new(
        Source::records(name, (1..).zip(rows).map(record).collect()),
        options,
    ))
}

fn cells(row: Value) -> Vec<Value> {
    match row {
        Value::Array(cells) => cells,
        other => vec![other],
    }
}

fn of_columns(columns: &Map<String, Value>) -> Vec<Vec<Value>> {
    let length = columns
        .values()
        .filter_map(Value::as_array)
        .map(Vec::len)
        .max()
        .unwrap_or(0);
    let row = |at: usize| columns.values().map(|column| column[at].clone()).collect();
    let headers = columns.keys().map(|key| key.as_str().into()).collect();
    [headers].into_iter().chain((0..length).map(row)).collect()
}

fn of_objects(items: Vec<Value>) -> Result<Vec<Vec<Value>>> {
    let (mut rows, mut places) = (vec![Vec::new()], HashMap::new());
    for item in items {
        let (mut fields, mut row) = (Vec::new(), Vec::new());
        flatten(None, item, &mut fields);
        for (key, value) in fields {
            let next = places.len();
            let place = *places.entry(key.clone()).or_insert(next);
            if place == next {
                rows[0].push(key.into());
            }
            row.resize(row.len().max(place + 1), Value::Null);
            row[place] = value;
        }
        if places.len() > limits::TABLE_COLUMNS {
            return Err(ToolError::over_limit(format!(
                "The objects have more keys than the limit of {} columns.",
                limits::TABLE_COLUMNS
            )));
        }
        rows.push(row);
    }
    Ok(rows)
}

/// A nested key becomes "address.city".
fn flatten(key: Option<String>, value: Value, fields: &mut Vec<(String, Value)>) {
    let Value::Object(map) = value else {
        return fields.push((key.unwrap_or_else(|| "value".into()), value));
    };
    for (inner, value) in map {
        flatten(
            Some(
                key.as_ref()
                    .map_or(inner.clone(), |outer| format!("{outer}.{inner}")),
            ),
            value,
            fields,
        );
    }
}
