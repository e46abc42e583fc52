//! `{{ expression }}` in a routine's texts. What is filled in is never read again, so a page or a
//! parameter cannot name a secret.

mod order;

use std::sync::LazyLock;

use deskhand_redact::in_json;
use deskhand_tool::shortened;
use minijinja::{Environment, Error, ErrorKind, UndefinedBehavior, value::Serde};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use regex::Regex;
use serde_json::{Map, Value};

use crate::{
    Locator,
    format::{Phrases, ROW},
    pattern::exactly,
    positions,
    reading::row_value,
    tables::{self, Grid},
};

/// Parameters, and the results of steps, by name.
pub type Values = Map<String, Value>;

/// In a list, `{{ ...rows }}` stands for each of the items.
const SPREAD: &str = "...";
/// In a list, a table of these two keys stands for one item for each row.
pub const EACH: &str = "for_each_of";
pub const ITEM: &str = "item";
const FUEL: u64 = 1_000_000;
const IN_AN_ADDRESS: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'-')
    .remove(b'_')
    .remove(b'.')
    .remove(b'~');
const TAKEN: &str =
    "and or not in is if else true false none True False None range dict debug namespace self loop";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Piece<'a> {
    Text(&'a str),
    Expression(&'a str),
}

static LANGUAGE: LazyLock<Environment<'static>> = LazyLock::new(|| {
    let mut language = Environment::new();
    language.set_undefined_behavior(UndefinedBehavior::Strict);
    language.set_fuel(Some(FUEL));
    for (name, escape) in ESCAPES {
        language.add_filter(*name, move |value: Serde<Value>| escape(&words(&value)));
    }
    language.add_filter("url", |value: Serde<Value>| match words(&value).as_str() {
        // Escaped or not, these lead to another path.
        "." | ".." => Err(Error::new(
            ErrorKind::InvalidOperation,
            "only dots cannot stand in an address",
        )),
        text => Ok(in_an_address(text)),
    });
    // At least two places, and never rounded.
    language.add_filter("cents", |value: Serde<Value>| {
        let text = words(&value);
        match (
            text.split_once('.').unwrap_or((&text, "")),
            value.is_number(),
        ) {
            ((whole, fraction), true) => Ok(format!("{whole}.{fraction:0<2}")),
            _ => Err(Error::new(
                ErrorKind::InvalidOperation,
                format!("“{text}” is not a number"),
            )),
        }
    });
    language.add_test("like", |text: String, pattern: String| {
        crate::pattern::is_exactly(&pattern.to_lowercase(), &text.to_lowercase())
    });
    language.add_filter("yes", |value: Serde<Value>| {
        let why = format!("“{}” is neither a yes nor a no", words(&value));
        yes(&words(&value)).ok_or(Error::new(ErrorKind::InvalidOperation, why))
    });
    language.add_filter("as_table", |text: String| {
        let grid = crate::rows::grid_in(&text);
        let grid = grid.map_err(|why| Error::new(ErrorKind::InvalidOperation, why))?;
        Ok(minijinja::Value::from(Serde(grid)))
    });
    language.set_unknown_method_callback(|_, list, method, _| positions::guard(list, method));
    tables::add_filters(&mut language);
    order::add_filters(&mut language);
    language
});

type Escape = fn(&str) -> String;

/// Each makes a value safe to stand in another language's text.
const ESCAPES: &[(&str, Escape)] = &[
    ("text", str::to_owned),
    ("shell", |text| format!("'{}'", text.replace('\'', r"'\''"))),
    ("sql", |text| text.replace('\'', "''")),
    ("json", in_json),
    ("filename", |text| {
        let is_unfit = |it: char| it.is_control() || r#"/\:*?"<>|"#.contains(it);
        text.replace(is_unfit, "-").trim_matches([' ', '.']).into()
    }),
    ("code", |text| {
        let escape = |letter: char| match letter {
            '\\' | '\'' | '"' | '`' | '$' | '{' | '}' | '\0'..' ' => {
                format!("\\x{:02x}", u32::from(letter))
            }
            _ => letter.into(),
        };
        text.chars().map(escape).collect()
    }),
];

/// What a cell means for a check box.
pub fn yes(cell: &str) -> Option<bool> {
    let is_among = |words: &str| words.split('|').any(|it| it == cell.trim().to_lowercase());
    match is_among("yes|y|true|1|x|on|✓|✔|☑|ja|oui|sí|si|sim") {
        true => Some(true),
        false => is_among("|no|n|false|0|off|-|☐|nein|nee|non|não").then_some(false),
    }
}

pub fn in_an_address(text: &str) -> String {
    utf8_percent_encode(text, IN_AN_ADDRESS).to_string()
}

/// An unclosed `{{` is text.
pub fn pieces(template: &str) -> Vec<Piece<'_>> {
    let (mut pieces, mut rest) = (Vec::new(), template);
    // Of three braces, the first is text.
    let opening = |text: &str| {
        let at = text.find("{{")?;
        Some(
            at + text[at + 2..]
                .bytes()
                .take_while(|byte| *byte == b'{')
                .count(),
        )
    };
    while let Some(open) = opening(rest) {
        let Some(length) = closing(&rest[open + 2..]) else {
            break;
        };
        let (inside, after) = rest[open + 2..].split_at(length);
        pieces.extend([Piece::Text(&rest[..open]), Piece::Expression(inside.trim())]);
        rest = &after[2..];
    }
    pieces.push(Piece::Text(rest));
    pieces.retain(|piece| *piece != Piece::Text(""));
    pieces
}

/// An expression's texts in quotes, names, parts with their dots, signs and spaces.
pub fn tokens(expression: &str) -> impl Iterator<Item = &str> {
    static TOKEN: LazyLock<Option<Regex>> = LazyLock::new(|| {
        let pattern = r#"(?s)"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|\.?\w+|[<>=!]=|."#;
        Regex::new(pattern).ok()
    });
    let found = TOKEN.iter().flat_map(move |it| it.find_iter(expression));
    found.map(|it| it.as_str())
}

/// Where `}}` comes, outside quotes.
fn closing(text: &str) -> Option<usize> {
    let (mut quote, mut escaped) = (None, false);
    for (at, letter) in text.char_indices() {
        match (quote, letter) {
            _ if escaped => escaped = false,
            (Some(_), '\\') => escaped = true,
            (Some(open), _) if open == letter => quote = None,
            (None, '"' | '\'') => quote = Some(letter),
            (None, '}') if text[at..].starts_with("}}") => return Some(at),
            _ => {}
        }
    }
    None
}

/// The template that gives exactly this text.
pub fn literal(text: &str) -> String {
    text.replace("{{", r#"{{ "{{" }}"#)
}

pub fn expression(inside: &str) -> String {
    format!("{{{{ {inside} }}}}")
}

/// As an expression writes a text.
pub fn quoted(text: &str) -> String {
    Value::from(text).to_string()
}

pub fn words(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Null => String::new(),
        Value::Number(number) if number.is_f64() => number.as_f64().unwrap_or_default().to_string(),
        other => other.to_string(),
    }
}

pub fn evaluate(expression: &str, values: &Values) -> Result<Value, String> {
    let failed = |why: &dyn std::fmt::Display| {
        let why = why.to_string();
        let (first, rest) = why.split_at(why.ceil_char_boundary(1.min(why.len())));
        format!(
            "{}{rest}. The expression is `{expression}`.",
            first.to_uppercase()
        )
    };
    let missing = || {
        let row = values.get(ROW).and_then(Value::as_object);
        let row = row.filter(|_| tokens(expression).any(|it| it == ROW));
        let names = row
            .into_iter()
            .flat_map(Map::keys)
            .filter(|it| *it != "cells");
        let names = Vec::from_iter(names.map(|it| format!("“{it}”"))).join(", ");
        let key = row.and_then(|it| it.values().next()?.as_str());
        let parts = key.map(|it| format!(". The row “{}” has {names}", shortened(it, 40)));
        let parts = parts.unwrap_or_default();
        let what = Phrases::default().phrase(expression);
        failed(&format!("a value for ⟨{what}⟩ is missing this time{parts}"))
    };
    let guarded = order::with_comparisons(&positions::guarded(expression));
    let compiled = LANGUAGE
        .compile_expression(&guarded)
        .map_err(|error| failed(&why(&error)))?;
    // Only these, as the others may be whole tables.
    let used = compiled.undeclared_variables(false);
    let used: Values = (used
        .into_iter()
        .chain([crate::new_reading::UNCONFIRMED.into()]))
    .filter_map(|name| values.get(&name).map(|value| (name, value.clone())))
    .collect();
    match compiled.eval(Serde(used)) {
        Ok(value) if value.is_undefined() => Err(missing()),
        Err(error) if error.kind() == ErrorKind::UndefinedError => Err(missing()),
        Ok(value) => serde_json::to_value(value).map_err(|error| failed(&error)),
        Err(error) => Err(failed(&why(&error))),
    }
}

fn why(error: &Error) -> String {
    let why = error
        .detail()
        .map_or_else(|| error.kind().to_string(), str::to_owned);
    why.trim_end_matches('.').to_owned()
}

/// `escape` is applied to each value that is filled in.
pub fn fill_text(template: &str, values: &Values, escape: Escape) -> Result<String, String> {
    let filled = |piece| match piece {
        Piece::Text(text) => Ok(text.to_owned()),
        Piece::Expression(inside) => match evaluate(inside, values)? {
            // As the sum of no rows is.
            Value::Null if inside.contains(".rows[") => Err(format!(
                "The query gave nothing this time. The expression is `{inside}`."
            )),
            value => Ok(escape(&words(&value))),
        },
    };
    pieces(template).into_iter().map(filled).collect()
}

/// A locator or a reading, whose texts are templates.
pub trait Filled: Sized {
    fn filled(&self, values: &Values) -> Result<Self, String>;
}

impl Filled for Locator {
    fn filled(&self, values: &Values) -> Result<Self, String> {
        self.map(|text| fill_text(text, values, exactly))
    }
}

/// A text that is one expression and no more becomes its value, of whatever type.
pub fn fill(template: &Value, values: &Values) -> Result<Value, String> {
    Ok(match template {
        Value::String(text) => match pieces(text).as_slice() {
            [Piece::Expression(inside)] => evaluate(inside, values)?,
            _ => fill_text(text, values, str::to_owned)?.into(),
        },
        Value::Array(items) => {
            let mut filled = Vec::new();
            for item in items {
                if let Some((list, each)) = for_each_row(item) {
                    let mut values = values.clone();
                    for row in rows_of(list, &values)? {
                        values.insert(ROW.into(), row);
                        filled.push(fill(each, &values)?);
                    }
                    continue;
                }
                match spread(item).map(|inside| (inside, evaluate(inside, values))) {
                    None => filled.push(fill(item, values)?),
                    Some((_, Ok(Value::Array(more)))) => filled.extend(more),
                    Some((inside, other)) => {
                        return other.and(Err(format!("`{inside}` is not a list.")));
                    }
                }
            }
            filled.into()
        }
        Value::Object(map) => {
            let entry = |(key, value): (&String, &Value)| Ok((key.clone(), fill(value, values)?));
            Value::Object(map.iter().map(entry).collect::<Result<_, String>>()?)
        }
        plain => plain.clone(),
    })
}

/// Only those of the values that it names, as the others may be whole tables.
pub fn used_in(template: &Value, values: &Values) -> Result<Values, String> {
    let names = names(template)?.into_iter();
    let names = names.chain([crate::new_reading::UNCONFIRMED.into()]);
    let used = names.filter_map(|name| values.get(&name).map(|value| (name, value.clone())));
    Ok(used.collect())
}

/// The items of a list, or the rows of a table.
pub fn rows_of(list: &Value, values: &Values) -> Result<Vec<Value>, String> {
    match fill(list, values)? {
        Value::Array(items) => Ok(items),
        table => {
            let grid: Grid = serde_json::from_value(table)
                .map_err(|_| format!("{list} is neither a list nor a table."))?;
            grid.require_rows()?;
            Ok((grid.rows.iter())
                .map(|cells| row_value(&grid.headers, cells).into())
                .collect())
        }
    }
}

fn for_each_row(item: &Value) -> Option<(&Value, &Value)> {
    item.get(EACH).zip(item.get(ITEM))
}

pub fn spreading(inside: &str) -> String {
    expression(&format!("{SPREAD}{inside}"))
}

fn spread(item: &Value) -> Option<&str> {
    match pieces(item.as_str()?).as_slice() {
        [Piece::Expression(inside)] => inside.strip_prefix(SPREAD),
        _ => None,
    }
}

/// The language's own search for names misses what is sliced, but not what is indexed.
fn with_slices_as_indexes(expression: &str) -> String {
    static SLICE: LazyLock<Option<Regex>> =
        LazyLock::new(|| Regex::new(r#"\[([^\[\]{}'"]*:[^\[\]{}'"]*)\]"#).ok());
    let index = |slice: &regex::Captures| {
        let ends = slice[1].split(':').filter(|end| !end.trim().is_empty());
        format!("[[{}]]", ends.collect::<Vec<_>>().join(","))
    };
    (SLICE.as_ref()).map_or(expression.into(), |it| {
        it.replace_all(expression, index).into()
    })
}

/// The names that the expressions anywhere in `template` use, or the mistake in one of them.
pub fn names(template: &Value) -> Result<Vec<String>, String> {
    let all = |items: &mut dyn Iterator<Item = &Value>| {
        items
            .map(names)
            .collect::<Result<Vec<_>, _>>()
            .map(|all| all.concat())
    };
    if let Some((list, each)) = for_each_row(template) {
        let inside = names(each)?.into_iter().filter(|name| name != ROW);
        return Ok(names(list)?.into_iter().chain(inside).collect());
    }
    match template {
        Value::Array(items) => all(&mut items.iter()),
        Value::Object(map) => all(&mut map.values()),
        Value::String(text) => {
            let mut found = Vec::new();
            for piece in pieces(text) {
                let Piece::Expression(inside) = piece else {
                    continue;
                };
                if positions::picks_by_position(inside) {
                    return Err(format!("`{inside}` {}", positions::ADVICE));
                }
                let indexed = with_slices_as_indexes(inside.trim_start_matches(SPREAD));
                let compiled = LANGUAGE.compile_expression(&indexed);
                let compiled = compiled
                    .map_err(|error| format!("`{inside}` cannot be read: {}.", why(&error)))?;
                found.extend(
                    compiled
                        .undeclared_variables(false)
                        .into_iter()
                        .filter(|name| name != "range"),
                );
            }
            Ok(found)
        }
        _ => Ok(Vec::new()),
    }
}

pub fn check_name(name: &str) -> Result<(), String> {
    let is_word = name.starts_with(|first: char| first.is_ascii_alphabetic())
        && name
            .chars()
            .all(|one| one.is_ascii_alphanumeric() || one == '_');
    if !is_word {
        return Err(format!(
            "`{name}` cannot name a value. Start with a letter, and use letters, digits and _."
        ));
    }
    match name == ROW || TAKEN.split(' ').any(|taken| taken == name) {
        true => Err(format!(
            "`{name}` has a meaning of its own in a routine. Choose another name."
        )),
        false => Ok(()),
    }
}

/// A name made of these words, which `is_taken` does not know yet.
pub fn name_from(words: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let words = words.split(|letter: char| !letter.is_ascii_alphanumeric());
    let words: Vec<&str> = words.filter(|word| !word.is_empty()).take(3).collect();
    let name = Some(words.join("_").to_lowercase()).filter(|name| check_name(name).is_ok());
    let name = name.unwrap_or("value".into());
    let numbered = (2..).map(|number| format!("{name}{number}"));
    let mut choices = [name.clone()].into_iter().chain(numbered);
    choices.find(|name| !is_taken(name)).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    #[test]
    fn dots_do_not_lead_an_address_elsewhere() {
        let values = super::Values::from_iter([("who".into(), "..".into())]);
        assert!(
            super::evaluate("who | url", &values)
                .unwrap_err()
                .contains("Only dots")
        );
    }

    #[test]
    fn a_name_is_found_where_it_is_only_sliced() {
        let template = "{{ (token | tojson)[1:-1] }} {{ x.path[:end] }}".into();
        let mut names = super::names(&template).unwrap();
        names.sort();
        assert_eq!(names, ["end", "token", "x"]);
    }
}
