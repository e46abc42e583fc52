//! Secrets in a call's arguments, whose label may be a field, an option or a column.

use serde_json::{Map, Value};

use super::{
    Found, find,
    spans::as_written,
    values::{is_field, is_quoted_password, is_reference, is_setting, looks_random, scheme_of},
};
use crate::names::{Label, label};

/// Each secret costs an entry in the keychain and a search of all that the chat stores.
const MOST_ROWS: usize = 100;

/// The secrets in a program's arguments, each with the argument that holds it.
pub fn find_in_list(arguments: &[impl AsRef<str>]) -> Vec<(usize, Found)> {
    let arguments: Vec<&str> = arguments.iter().map(AsRef::as_ref).collect();
    let mut found = Vec::new();
    for (at, argument) in arguments.iter().enumerate() {
        let option = arguments[..at]
            .last()
            .filter(|it| it.starts_with('-') && !it.contains('='));
        // An option and its value are read as if they stood on one line with their command.
        let is_in_a_command = option.is_some() || argument.starts_with('-');
        let is_word =
            |it: &&&str| is_in_a_command && !it.starts_with('-') && !it.contains([' ', '=']);
        let command = arguments[..at].iter().take(2).take_while(is_word);
        let lead: String = command.chain(option).flat_map(|it| [it, " "]).collect();
        let whole = option.filter(|_| !argument.starts_with('-'));
        let whole = whole.and_then(|option| named(option, argument, is_setting));
        let within = || {
            let all = find(&format!("{lead}{argument}")).into_iter();
            all.filter_map(|Found { range, value }| {
                let range = range.start.checked_sub(lead.len())?..range.end - lead.len();
                Some(Found { range, value })
            })
            .collect()
        };
        let all = whole.map_or_else(within, |one| vec![one]);
        found.extend(all.into_iter().map(|one| (at, one)));
    }
    found
}

/// The values of the secrets anywhere in a call's arguments.
pub fn find_in_json(value: &Value) -> Vec<String> {
    match value {
        Value::String(text) => find(text).into_iter().map(|it| it.value).collect(),
        Value::Array(items) => in_items(None, items),
        Value::Object(fields) => {
            let of_field = |(key, field): (&String, &Value)| {
                let name = match key.as_str() {
                    "value" => value["name"].as_str().unwrap_or(key),
                    key => key,
                };
                match (name, field) {
                    ("args", Value::Array(items)) => in_items(value["command"].as_str(), items),
                    (_, Value::String(text)) => match named(name, text, is_field) {
                        Some(whole) => vec![whole.value],
                        None => [find_in_json(field), in_a_body(name, text)].concat(),
                    },
                    _ => find_in_json(field),
                }
            };
            let named = fields.iter().flat_map(of_field);
            named.chain(in_columns(fields)).collect()
        }
        _ => Vec::new(),
    }
}

fn in_items(program: Option<&str>, items: &[Value]) -> Vec<String> {
    let texts = program
        .map(Some)
        .into_iter()
        .chain(items.iter().map(Value::as_str));
    match texts.collect::<Option<Vec<_>>>() {
        Some(list) => find_in_list(&list)
            .into_iter()
            .map(|it| it.1.value)
            .collect(),
        None => items.iter().flat_map(find_in_json).collect(),
    }
}

/// What a request sends as its password is one, however it reads.
fn in_a_body(name: &str, text: &str) -> Vec<String> {
    let body = (name == "body").then(|| serde_json::from_str(text).ok());
    body.flatten().iter().flat_map(find_in_json).collect()
}

/// The cells under a header such as `password`, which may be the first row.
fn in_columns(table: &Map<String, Value>) -> Vec<String> {
    let list = |name| table.get(name).and_then(Value::as_array);
    let rows = list("rows").into_iter().flatten();
    let mut rows = list("headers")
        .into_iter()
        .chain(rows.filter_map(Value::as_array));
    let headers = rows.next().into_iter().flatten();
    let labels: Vec<_> = headers.map(|it| it.as_str().and_then(label)).collect();
    let cells = rows.take(MOST_ROWS).flat_map(|row| labels.iter().zip(row));
    let secret = |(label, cell): (&Option<Label>, &Value)| match (*label, cell.as_str()?) {
        (Some(Label::Password), cell) => is_quoted_password(cell).then(|| cell.into()),
        // A column of tokens may hold words or coins, and one of keys holds ids.
        (Some(Label::Token), cell) => looks_random(cell).then(|| cell.into()),
        _ => None,
    };
    cells.filter_map(secret).collect()
}

/// A value that stands alone under its name.
fn named(name: &str, value: &str, fits: fn(Label, &str) -> bool) -> Option<Found> {
    let (label, start) = match (label(name)?, scheme_of(value)) {
        (Label::Password, _) => (Label::Password, 0),
        (_, Some(start)) => (Label::Token, start),
        (_, None) if name.eq_ignore_ascii_case("cookie") && value.contains('=') => {
            (Label::Password, 0)
        }
        (label, None) => (label, 0),
    };
    let found = as_written(value, start..value.len());
    let is_secret = label == Label::Password && !is_reference(value) || fits(label, &found.value);
    is_secret.then_some(found)
}
