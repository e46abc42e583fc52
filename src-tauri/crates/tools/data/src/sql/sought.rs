//! What a query on a file looks for, spelt as the imported table has it.

use std::collections::HashMap;

use deskhand_table::{Column, Kind, Scale, label, truth};
use deskhand_tool::ToolError;

use super::{
    rewriting::Rewriting,
    tokens::{self, Sort, literal},
};
use crate::Result;

const EQUAL: &str = "= == in when";
const COMPARING: &str = "= == <> != < > <= >=";

/// Text that a column is to equal, or to be `LIKE`.
#[derive(Clone)]
pub(super) struct Sought {
    pub column: String,
    pub text: String,
    pub is_pattern: bool,
}

/// If this is a value that something is compared with. Says so if it picks the rows.
pub(super) fn respell(
    it: &mut Rewriting,
    at: usize,
    meant: &HashMap<String, &Column>,
) -> Result<Option<Sought>> {
    let Some((given, (sign, other))) = it.given(at).zip(comparison(it, at)) else {
        return Ok(None);
    };
    if it.is(at.wrapping_sub(1), "||") || it.is(at + 1, "||") {
        return Ok(None);
    }
    // The other side may be a call, such as `lower(name)`.
    let open = it
        .is(other, ")")
        .then(|| it.tokens[other].partner)
        .flatten();
    let column = it
        .keys(open.unwrap_or(other)..other + 1)
        .find_map(|name| meant.get(&name));
    let is_whole = open.is_none_or(|open| it.is(open.wrapping_sub(1), "date datetime min max"));
    let is_pattern = it.is(sign, "like glob");
    let text = crate::show::plain(&given);
    // A day sorts before its own midnight.
    let is_from = it.is(at.wrapping_sub(1), ">= < between");
    let is_ranked = it.is(sign, "< > <= >= between");
    let has_figure = given.is_string() && !is_pattern && text.contains(char::is_numeric);
    if let Some((column, scale)) = column.and_then(|it| Some((it, it.scale?)))
        && (open.is_none_or(|open| it.is(open.wrapping_sub(1), "min max")))
        && (is_ranked && given.is_string() || has_figure && scale <= Scale::Month)
        && Scale::of(&text).is_none_or(|it| it.0 != scale)
    {
        return Err(ToolError::invalid(format!(
            "'{text}' cannot be compared with the cells of \"{}\". Write it like '{}'.",
            column.name,
            scale.example()
        )));
    }
    let is_computed = |at: usize| it.is(at.wrapping_sub(1), "* /") || it.is(at + 1, "* /");
    if let Some(column) = column.filter(|it| it.is_percent)
        && given.as_f64().is_some_and(|number| number > 1.0)
        && (open.is_none() && !is_computed(at) && !is_computed(other))
    {
        return Err(ToolError::invalid(format!(
            "\"{}\" holds percentages as fractions, so {text} would mean {text} times 100%. Write it with its sign, like '{text}%'.",
            column.name
        )));
    }
    let spelt = match column {
        Some(column)
            if column.kind == Kind::Number
                && has_figure
                && open.is_none_or(|open| it.is(open.wrapping_sub(1), "min max sum avg"))
                && column.doubt.is_none()
                && !column.has_own_units() =>
        {
            let number = text.trim().parse().ok().filter(|it: &f64| it.is_finite());
            match number.or_else(|| column.number_of(&text)) {
                Some(number) => put(it, at, format!("({number})")),
                None if column.unreadable > 0 && !is_ranked => {}
                None => {
                    return Err(ToolError::invalid(format!(
                        "\"{}\" holds numbers here, and no dates or text, so '{text}' would pick the wrong rows. Look at some of them, and compare it with a number of that form.",
                        column.name
                    )));
                }
            }
            return Ok(None);
        }
        Some(column) if column.kind == Kind::Date && column.doubt.is_none() && is_whole => {
            let is_kept = column.unreadable > 0 && !text.contains(char::is_numeric);
            date(column, &text, is_pattern).map(|date| if is_from { date.trim_end_matches("T00:00:00").into() } else { date }).or(is_kept.then(|| text.clone())).ok_or_else(|| {
                ToolError::invalid(format!(
                    "The dates under \"{}\" are in ISO 8601 here, however the file writes them, so '{text}' would pick the wrong rows. Write it like '2026-03-31', or LIKE '2026-03%' for a month.",
                    column.name
                ))
            })?
        }
        // As text, 123 is not 00123.
        Some(column)
            if column.kind == Kind::Identifier
                && given.is_u64()
                && open.is_none()
                && !is_ranked =>
        {
            let is_it = |label: &&String| label.parse().ok() == given.as_u64();
            let labels = column
                .labels
                .as_ref()
                .map(|all| Vec::from_iter(all.iter().filter(is_it)));
            match labels.as_deref() {
                Some([]) => return Ok(None),
                Some([only]) => only.to_string(),
                _ => {
                    return Err(ToolError::invalid(format!(
                        "\"{}\" holds codes, whose leading zeros count. Write {text} in quotes, as the table has it.",
                        column.name
                    )));
                }
            }
        }
        _ if !given.is_string() || is_ranked => return Ok(None),
        Some(column) if it.is(sign, "like") => {
            let twin = |sign: char| {
                if !sign.is_alphanumeric() && column.respelt.replaces(sign) {
                    '_'
                } else {
                    sign
                }
            };
            pattern(&text).chars().map(twin).collect()
        }
        _ if is_pattern => pattern(&text),
        Some(column)
            if open.is_none()
                && let Some(own) = own_truth(column, &text) =>
        {
            own.into()
        }
        Some(column) => column
            .respelt
            .of(&text)
            .map_or_else(|| label(&text).into(), String::from),
        None => label(&text).into(),
    };
    if spelt != text {
        put(it, at, literal(&spelt));
    }
    let is_filter = (0..at)
        .rfind(|at| it.is(*at, "select from where group order"))
        .is_some_and(|at| it.is(at, "where"))
        && it.around(at).next().is_none()
        && !it.is(sign.wrapping_sub(1), "not");
    let picks = |column: &&&Column| {
        column.kind == Kind::Text && is_filter && (it.is(sign, EQUAL) || it.is(sign, "like"))
    };
    Ok(column.filter(picks).map(|column| Sought {
        column: column.name.clone(),
        text: spelt,
        is_pattern,
    }))
}

/// A parameter has to stay, as its value is bound.
fn put(it: &mut Rewriting, at: usize, value: String) {
    it.texts[at] = match it.is_a(at, Sort::Parameter) {
        true => format!("coalesce({value}, {})", it.texts[at]),
        false => value,
    };
}

/// "TRUE" for "Yes", in a column that has only one word for each truth value.
fn own_truth<'c>(column: &'c Column, text: &str) -> Option<&'c str> {
    let wanted = truth(text)?;
    let [one, other] = column.labels.as_deref()? else {
        return None;
    };
    let (first, second) = truth(one).zip(truth(other))?;
    (first != second).then_some(if first == wanted { one } else { other })
}

/// The text that something is compared with here, as [`respell`] has left it.
pub(super) fn compared(it: &Rewriting, at: usize) -> Option<String> {
    let (given, (sign, _)) = it.given(at).zip(comparison(it, at))?;
    let given = given
        .as_str()
        .filter(|_| !it.is(sign, "< > <= >= between glob"))?;
    let spelt = tokens::of(&it.texts[at])
        .into_iter()
        .find(|it| it.sort == Sort::Text);
    Some(spelt.map_or(given.into(), |it| it.content()))
}

/// The spaces at its ends count.
fn pattern(text: &str) -> String {
    if text.is_ascii() {
        text.into()
    } else {
        label(text).into()
    }
}

/// Where the sign is, and where the other side ends.
pub(super) fn comparison(it: &Rewriting, at: usize) -> Option<(usize, usize)> {
    let before = at.checked_sub(1)?;
    let list = it.tokens[at]
        .within
        .filter(|open| it.is(open.wrapping_sub(1), "in") && it.is(before, "( ,"));
    let sign = match list {
        Some(open) => open - 1,
        None if it.is(before, "and") && it.is(at.wrapping_sub(3), "between") => at - 3,
        None if it.is(before, COMPARING) || it.is(before, "like glob between") => before,
        None if it.is(at + 1, COMPARING) => {
            return Some((at + 1, at + 2 + 2 * usize::from(it.is(at + 3, "."))))
                .filter(|found| found.1 < it.tokens.len());
        }
        None if it.is(before, "when") => {
            let case = (0..at).rev().find(|at| it.is(*at, "case"))?;
            return Some((before, (case..at).find(|at| it.is(*at, "when"))? - 1));
        }
        None => return None,
    };
    Some((
        sign,
        sign.checked_sub(1 + usize::from(it.is(sign.wrapping_sub(1), "not")))?,
    ))
}

/// Nothing if it cannot be compared with ISO 8601.
fn date(column: &Column, text: &str, is_pattern: bool) -> Option<String> {
    let digits = |part: &str| {
        part.bytes()
            .all(|it| it.is_ascii_digit())
            .then_some(part.len())
    };
    let parts: Vec<&str> = text.split('-').collect();
    if is_pattern {
        let has_iso_signs = text
            .chars()
            .all(|it| it.is_ascii_digit() || "-:+TQZtqz%_*?[] ".contains(it));
        let is_year_late = parts[1..]
            .iter()
            .any(|part| digits(part.trim_end_matches('%')) == Some(4));
        let is_day_first = parts.len() > 1 && matches!(digits(parts[0]), Some(1 | 2));
        let is_compact = (text.split(|it: char| !it.is_ascii_digit())).any(|run| run.len() > 4);
        return (has_iso_signs && !is_compact && !is_year_late && !is_day_first)
            .then(|| text.into());
    }
    let is_start = digits(parts[0]) == Some(4) && parts[1..].iter().all(|part| part.len() == 2);
    match text.is_empty() || is_start {
        true => Some(text.into()),
        false => column.date_of(text),
    }
}
