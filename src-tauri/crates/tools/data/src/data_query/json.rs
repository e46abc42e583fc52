//! JSON as people and programs leave it: with comments, trailing commas, NaN, or one value a line.

use std::collections::HashSet;

use deskhand_tool::unfenced;
use serde_json::{Deserializer, Error, Value};

use crate::limits;

/// The error follows the file's name.
pub(crate) fn parse(text: &str, notes: &mut Vec<String>) -> Result<Value, String> {
    let mut found = Vec::new();
    let strict = tidied(unfenced(text), &mut found)?;
    let values: Result<Vec<Value>, _> = Deserializer::from_str(&strict).into_iter().collect();
    let values = values.or_else(|error| Ok::<_, Error>(vec![at_the_limit(&strict, error)?]));
    let mut values = values.map_err(|error| match error.to_string() {
        why if error.is_eof() => format!("is not valid JSON: it is cut off ({why})."),
        why => {
            let line = strict
                .lines()
                .nth(error.line().saturating_sub(1))
                .unwrap_or_default();
            let from = line.floor_char_boundary(error.column().saturating_sub(30));
            format!(
                "is not valid JSON: {why}, near: {}",
                deskhand_tool::shortened(&line[from..], 60)
            )
        }
    })?;
    notes.append(&mut found);
    if values.len() > 1 {
        notes.push(format!("Its {} values were read as a list.", values.len()));
        return Ok(values.into());
    }
    values.pop().ok_or_else(|| "is empty.".into())
}

/// For text that is known to be within our limit on nesting, which serde_json's is one short of.
pub(super) fn at_the_limit(text: &str, error: Error) -> Result<Value, Error> {
    match error.to_string().contains("recursion limit") {
        true => jsonc_parser::parse_to_serde_value(text, &Default::default()).map_err(|_| error),
        false => Err(error),
    }
}

pub(super) fn too_deep() -> String {
    format!(
        "is nested deeper than the limit of {}.",
        limits::DATA_NESTING
    )
}

pub(super) fn is_deeper(value: &Value, levels: usize) -> bool {
    let inside = |item| is_deeper(item, levels - 1);
    match value {
        Value::Array(items) => levels == 0 || items.iter().any(inside),
        Value::Object(map) => levels == 0 || map.values().any(inside),
        _ => false,
    }
}

/// Strict JSON with the same lines.
fn tidied(mut rest: &str, notes: &mut Vec<String>) -> Result<String, String> {
    let (mut strict, mut depth) = (String::with_capacity(rest.len()), 0usize);
    let mut note = |text: String| {
        if notes.len() < 5 && !notes.contains(&text) {
            notes.push(text);
        }
    };
    let (mut keys, mut last_text): (Vec<HashSet<&str>>, &str) = (Vec::new(), "");
    while let Some(first) = rest.chars().next() {
        let until = |end: &str| {
            rest.get(2..)
                .and_then(|it| it.find(end))
                .map(|at| at + 2 + end.len())
        };
        let length = match first {
            '"' => text_length(rest),
            '/' if rest.starts_with("//") => until("\n").unwrap_or(rest.len()),
            '/' if rest.starts_with("/*") => until("*/").unwrap_or(1),
            '-' | '0'..='9' | 'A'..='Z' => rest
                .find(|it: char| !it.is_ascii_alphanumeric() && !"+-.".contains(it))
                .unwrap_or(rest.len()),
            _ => first.len_utf8(),
        };
        let token;
        (token, rest) = rest.split_at(length);
        match first {
            '{' | '[' if depth == limits::DATA_NESTING => return Err(too_deep()),
            '{' | '[' => depth += 1,
            '}' | ']' => depth = depth.saturating_sub(1),
            _ => {}
        }
        match first {
            '"' => last_text = token,
            '{' => keys.push(HashSet::new()),
            ':' if keys.last_mut().is_some_and(|seen| !seen.insert(last_text)) => {
                note(format!(
                    "The key {last_text} is given twice in one object; the later value counts."
                ));
            }
            '}' | ']' => {
                let end = strict.trim_end().len();
                if strict[..end].ends_with(',') {
                    strict.remove(end - 1);
                }
                if first == '}' {
                    keys.pop();
                }
            }
            '/' if length > 1 => {
                strict.extend(token.matches('\n').chain([" "]));
                continue;
            }
            '\u{A0}' | '\u{FEFF}' | '\u{3000}' => {
                strict.push(' ');
                continue;
            }
            _ if ["NaN", "Infinity", "-Infinity"].contains(&token) => {
                note(format!("{token}, which JSON lacks, was read as null."));
                strict += "null";
                continue;
            }
            _ if is_too_long(token) => {
                note("Whole numbers too long to hold exactly were kept as text.".into());
                strict += &format!("\"{token}\"");
                continue;
            }
            _ => {}
        }
        strict += token;
    }
    Ok(strict)
}

fn text_length(rest: &str) -> usize {
    let mut is_escaped = true;
    let closes = |byte: u8| {
        let closes = byte == b'"' && !is_escaped;
        is_escaped = byte == b'\\' && !is_escaped;
        closes
    };
    rest.bytes()
        .position(closes)
        .map_or(rest.len(), |at| at + 1)
}

fn is_too_long(token: &str) -> bool {
    token.len() > 18
        && token
            .trim_start_matches('-')
            .bytes()
            .all(|byte| byte.is_ascii_digit())
        && token.parse::<i64>().is_err()
        && token.parse::<u64>().is_err()
}
