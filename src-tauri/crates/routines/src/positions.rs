//! Picking from a list by position, as in `entries[1].name`. Next time something else is there.

use std::sync::LazyLock;

use minijinja::{Error, ErrorKind, Value};
use regex::{Captures, Regex};

/// A position in these is a column, a day or a time, which is the same in every run.
const ORDERED: &[&str] = &["row", "cells", "headers", "columns", "forecast", "times"];
/// Even the only one of these is no more than what happens to be in a folder.
const LISTINGS: &[&str] = &["entries", "paths", "files", "matches"];
/// The method that stands in for `[0]`.
const ONLY: &str = "only_item";

/// Quoted text, which is passed over; or a list's name and then an index, a column and a slice; or a filter.
static PICK: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let pattern = r#"(?x)
        (?<list> \b[A-Za-z_]\w* | \[\s*(?:"(?:\\.|[^"\\])*" | '[^']*')\s*\] | \) )
        (?: (?<index> \[\s*-?\d+\s*\] | \.\d+ ) (?<column> \[\s*-?\d+\s*\] )? | (?<slice> \[[-\d\s]*:) )
        | "(?:\\.|[^"\\])*" | '(?:\\.|[^'\\])*'
        | \|\s* (?: (?<end> first|last|random ) | (?<own> sort|split ) ) \b"#;
    Regex::new(pattern).ok()
});

#[derive(PartialEq)]
enum Pick {
    Harmless,
    /// The first of a list that had one item, which holds while it has one.
    Only,
    ByPosition,
}

/// Visits what may pick, up to where the expression puts a list in an order of its own.
fn rewritten(expression: &str, mut visit: impl FnMut(Pick, &Captures) -> String) -> String {
    let Some(pattern) = &*PICK else {
        return expression.into();
    };
    let mut has_own_order = false;
    let each = |found: &Captures| {
        has_own_order |= found.name("own").is_some();
        let part = |name| found.name(name).map(|it| it.as_str());
        let list = part("list")
            .unwrap_or_default()
            .trim_matches(['[', ']', '"', '\'', ' ']);
        let index = part("index").map(|it| it.trim_matches(['[', ']', '.', ' ']));
        // One for each statement that the step itself gave.
        let is_statement =
            list == "results" && expression[found.get_match().end()..].starts_with(".rows");
        let pick = match index {
            _ if has_own_order || is_statement || ORDERED.contains(&list) => Pick::Harmless,
            _ if LISTINGS.contains(&list) || part("end").is_some() => Pick::ByPosition,
            Some("0") => Pick::Only,
            Some(_) => Pick::ByPosition,
            None => Pick::Harmless,
        };
        visit(pick, found)
    };
    pattern.replace_all(expression, each).into_owned()
}

pub fn picks_by_position(expression: &str) -> bool {
    let mut picks = false;
    rewritten(expression, |pick, _| {
        picks |= pick == Pick::ByPosition;
        String::new()
    });
    picks
}

/// Whether to take one of these `items`, which the expression `list` gives, is a pick among them.
pub fn is_a_pick(list: &str, items: &[serde_json::Value]) -> bool {
    let is_table = items.first().is_some_and(|it| it["rows"].is_array());
    let (at, part) = (
        usize::from(items.len() > 1),
        if is_table { ".rows" } else { "" },
    );
    picks_by_position(&format!("{list}[{at}]{part}"))
}

/// The expression with each `[0]` made to fail on a list that has grown.
pub fn guarded(expression: &str) -> String {
    rewritten(expression, |pick, found| match pick {
        Pick::Only => {
            let column = found.name("column").map_or("", |it| it.as_str());
            format!("{}.{ONLY}(){column}", &found["list"])
        }
        _ => found[0].to_owned(),
    })
}

pub fn only_item(list: &Value, method: &str) -> Result<Value, Error> {
    match list.len() {
        _ if method != ONLY => Err(ErrorKind::UnknownMethod.into()),
        Some(length @ 2..) if list.as_str().is_none() => Err(Error::new(
            ErrorKind::InvalidOperation,
            format!(
                "there are {length} to choose from this time, and a routine does not pick by position"
            ),
        )),
        _ => list.get_item_by_index(0),
    }
}
