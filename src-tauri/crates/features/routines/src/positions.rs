//! Picking from a list by position, as in `entries[1].name`. Next time something else is there.

use std::sync::LazyLock;

use deskhand_script::Positions;
use deskhand_tool::{Kind, shortened, unfenced};
use minijinja::{Error, ErrorKind, Value, value::ValueKind};
use regex::{Captures, Regex};

use crate::{
    Step,
    format::each_step,
    template::{Piece, pieces},
};

/// A position in these is a column, a day or a time, which is the same in every run.
const ORDERED: &[&str] = &["row", "cells", "headers", "columns", "forecast", "times"];
/// Even the only one of these is no more than what happens to be in a folder.
pub const LISTINGS: &[&str] = &["entries", "paths", "files", "matches"];
/// The method that stands in for `[0]`.
const ONLY: &str = "only_item";
/// The method that comes before an index that is worked out.
const KEYED: &str = "keyed";
/// A bracket after one of these opens a list.
const KEYWORDS: &[&str] = &["in", "and", "or", "not", "if", "else"];
pub const ADVICE: &str = "picks from a listing by position, and next time something else may be there. Name the one that is meant or make it a parameter, go over them all, or `sort` them first.";

/// Quoted text, which is passed over; or a list's name and then an index and a column, a slice or
/// an index that is worked out; or a filter.
static PICK: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let pattern = r#"(?x)
        (?<list> \b[A-Za-z_]\w* | \[\s*(?:"(?:\\.|[^"\\])*" | '[^']*')\s*\] | \) )
        (?: (?<index> \s*\[\s*-?\d+\s*\] | \.\d+ ) (?<column> \[\s*-?\d+\s*\] )?
          | (?<slice> \[[-\d\s]*:) | (?<computed> \s*\[ (?: [-(\s]*\b | \s*["']-?\d+["']\s*\| ) ) )
        | "(?:\\.|[^"\\])*" | '(?:\\.|[^'\\])*'
        | \|\s* (?: (?<end> first|last|random ) | (?<own> sort|split ) ) \b"#;
    Regex::new(pattern).ok()
});

#[derive(PartialEq)]
enum Pick {
    Harmless,
    /// The first of a list that had one item, which holds while it has one.
    Only,
    /// Harmless as a key, and a pick if it turns out to be of a list.
    Computed,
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
            _ if KEYWORDS.contains(&list) => Pick::Harmless,
            _ if has_own_order || is_statement || ORDERED.contains(&list) => Pick::Harmless,
            _ if LISTINGS.contains(&list) || part("end").is_some() => Pick::ByPosition,
            Some("0") => Pick::Only,
            Some(_) => Pick::ByPosition,
            None if part("computed").is_some() => Pick::Computed,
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

/// The expression with each `[0]` made to fail on a list that has grown, and each `[n]` on any list.
pub fn guarded(expression: &str) -> String {
    rewritten(expression, |pick, found| match pick {
        Pick::Only => {
            let column = found.name("column").map_or("", |it| it.as_str());
            format!("{}.{ONLY}(){column}", &found["list"])
        }
        Pick::Computed => format!("{}.{KEYED}(){}", &found["list"], &found["computed"]),
        _ => found[0].to_owned(),
    })
}

/// The methods that `guarded` puts in.
pub fn guard(list: &Value, method: &str) -> Result<Value, Error> {
    let is_list = matches!(list.kind(), ValueKind::Seq | ValueKind::Iterable);
    match list.len() {
        _ if method == KEYED && is_list => Err(Error::new(
            ErrorKind::InvalidOperation,
            "a routine does not pick by position",
        )),
        _ if method == KEYED => Ok(list.clone()),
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

/// Refuses steps among whose scripts one picks by position.
pub fn check_scripts(steps: &[Step]) -> Result<(), String> {
    let (mut positions, mut found) = (Positions::new(LISTINGS), None);
    each_step(&mut steps.to_vec(), &mut |step| {
        let code = step.argument(Kind::Script).and_then(|it| it.as_str());
        let own = step.script.as_deref().map(crate::template::literal);
        if let Some(code) = code.or(own.as_deref()).filter(|_| found.is_none()) {
            let readable = pieces(code).into_iter().map(|piece| match piece {
                Piece::Text(text) => text,
                Piece::Expression(_) => "$value",
            });
            let code: String = readable.collect();
            found = (positions.pick(unfenced(&code))).map(|pick| shortened(pick, 200));
        }
    });
    found.map_or(Ok(()), |pick| Err(format!("`{pick}` in a script {ADVICE}")))
}

/// As [`guarded`], for a script.
pub fn guarded_script(code: &str) -> String {
    Positions::new(LISTINGS).guarded(unfenced(code))
}
