//! What SQLite computes without a word, though nobody means it: the month '03' as no 3, or a
//! percentage that is divided by 100 again.

use std::{collections::HashMap, ops::Range};

use deskhand_table::{Column, Kind, Scale, key};
use deskhand_tool::ToolError;

use super::{
    functions::{AS_NUMBER, ONLY_NUMBER},
    import::has_leftovers,
    nulls::operand_end,
    rewriting::Rewriting,
    sought::comparison,
    tokens::{Clause, literal},
    tracing::Item,
};
use crate::Result;

/// The names of a time of day at which something starts.
const STARTS: &str = "in start started begin from arrival arrived came beginn von début";

/// A part of a date is text, which equals no number.
pub(super) fn match_date_parts(it: &mut Rewriting, items: &[Item]) {
    let is_part = |span: &Range<usize>| {
        it.is_call(span.start, &["strftime substr substring"])
            && it.end_of(span.start) == Some(span.end)
    };
    let (mut numbers, mut padded) = (Vec::new(), Vec::new());
    for at in 0..it.tokens.len() {
        let Some((given, (sign, other))) = it.given(at).zip(comparison(it, at)) else {
            continue;
        };
        let span = match it.tokens[other].partner.filter(|_| it.is(other, ")")) {
            Some(open) => open.saturating_sub(1)..other + 1,
            None => other..operand_end(it, other).unwrap_or(other + 1),
        };
        let named = items
            .iter()
            .find(|item| item.has_alias && item.names.contains(&it.key(other)));
        let call = named.map_or(&span, |it| &it.value);
        let is_computed =
            it.is_arithmetic(span.start.wrapping_sub(1)) || it.is_arithmetic(span.end);
        if !is_part(call) || is_computed || it.is(sign, "like glob") {
            continue;
        }
        let has_two_digits = it.is(call.start + 2, "'%m' '%d' '%H' '%W'");
        match given.as_str() {
            None if !numbers.contains(&span) => numbers.push(span),
            Some(digit) if has_two_digits && digit.len() == 1 => padded.push(at),
            _ => {}
        }
    }
    for span in numbers {
        it.wrap(&span, AS_NUMBER, "''");
    }
    for at in padded {
        it.texts[at] = format!("printf('%02d', {})", it.texts[at]);
    }
}

/// Of one use of a file's column.
pub(super) fn check(
    it: &mut Rewriting,
    span: &Range<usize>,
    column: &Column,
    meant: &HashMap<String, &Column>,
) -> Result<()> {
    let (name, before) = (&column.name, span.start.wrapping_sub(1));
    let has = |words| (0..it.tokens.len()).any(|at| it.is(at, words));
    let call = Some(before.wrapping_sub(1)).filter(|_| it.is(before, "("));
    let is_in = |names| {
        it.around(span.start)
            .next()
            .is_some_and(|call| it.is(call, names))
    };
    let why = if column.is_percent && takes_hundredths(it, span) {
        format!(
            "\"{name}\" holds percentages as fractions, so 20% is 0.2 already. Leave out the 100, or write * 0.01 if that is meant."
        )
    } else if column.kind == Kind::Date
        && call.is_some_and(|call| it.is(call, "substr substring"))
        && !is_iso_part(it, span.end)
    {
        format!(
            "The dates under \"{name}\" are in ISO 8601 here, however the file writes them. Take their parts with strftime, as in strftime('%m', \"{name}\")."
        )
    } else if column.kind == Kind::Text
        && (matches!(column.scale, Some(Scale::Day | Scale::Month)) || column.unranked.is_some())
        && is_in("strftime date datetime julianday unixepoch")
    {
        format!(
            "\"{name}\" holds no whole dates, so a function for dates would give NULL. Pick its rows by their text, as with LIKE '%Mar%'."
        )
    } else if (column.kind == Kind::Number && !column.may_be_dates && !column.is_duration)
        && is_in("strftime date datetime")
        && (it.is(before, "( ,") && it.is(span.end, ")"))
    {
        format!(
            "\"{name}\" holds numbers here, and no dates. For a spreadsheet's days write date('1899-12-30', \"{name}\" || ' days'), and for seconds date(\"{name}\", 'unixepoch')."
        )
    } else if column.kind == Kind::Number
        && has_leftovers(column)
        && column.flaw.is_none()
        && is_a_label(it, span)
        && !it
            .keys(0..it.tokens.len())
            .any(|it| it == key(&format!("{name} (text)")))
    {
        format!(
            "\"{name}\" has words among its numbers, which are all NULL here. Write coalesce(\"{name}\", \"{name} (text)\"), or give `options`: {{\"text_columns\": [\"{name}\"]}}."
        )
    } else {
        let end = it
            .is(before, "-")
            .then(|| it.column_at(before.checked_sub(1)?))
            .flatten();
        let is_time = |at: usize| meant.get(&it.key(at)).is_some_and(|it| it.is_duration);
        let is_start = key(name)
            .split([' ', '_', '-'])
            .any(|word| STARTS.split(' ').any(|it| it == word));
        if let Some(end) = end.filter(|end| is_time(end.end - 1))
            && (column.is_duration && is_start && !has("24 24.0 12 case iif"))
        {
            let message = literal(&format!(
                "Some time is earlier than its \"{name}\", as after a night shift or at 5:30 in the afternoon, so the difference would be negative. Add 24 or 12 hours to those with a CASE"
            ));
            let (end, start) = (it.joined(end), it.joined(span.clone()));
            it.texts[span.start]
                .insert_str(0, &format!(" {ONLY_NUMBER}(iif({end} < {start}, '', "));
            it.texts[span.end - 1] += &format!("), {message})");
        }
        return Ok(());
    };
    Err(ToolError::invalid(why))
}

/// As in `cost * rate / 100` or `100 + rate`.
fn takes_hundredths(it: &Rewriting, span: &Range<usize>) -> bool {
    let is_hundred = |at: usize| it.is(at, "100 100.0");
    let before = span.start.wrapping_sub(1);
    let mut end = span.end;
    while it.is(end, "*") && !is_hundred(end + 1) {
        end = operand_end(it, end + 1).unwrap_or(end + 1);
    }
    end += usize::from(it.is(end, ")"));
    let follows = |signs| it.is(before, signs) && is_hundred(before.wrapping_sub(1));
    (it.is(end, "/") && is_hundred(end + 1) && !follows("*"))
        || (follows("+ -") && !it.is(span.end, "*"))
}

/// Whether the arguments of `substr` from this comma on take whole parts of 2026-03-31T10:00:00.
fn is_iso_part(it: &Rewriting, comma: usize) -> bool {
    let number = |at: usize| it.given(at)?.as_u64();
    let Some(start) = number(comma + 1) else {
        return !it.is(comma + 2, "4");
    };
    let length = number(comma + 3).filter(|_| it.is(comma + 2, ","));
    [1, 3, 6, 9, 11, 12, 15, 18].contains(&start)
        && length.is_none_or(|it| [5, 8, 11, 14, 17].contains(&(start + it)) || start + it >= 20)
}

/// Whether rows are grouped by it, or picked by a word in it.
fn is_a_label(it: &Rewriting, span: &Range<usize>) -> bool {
    let within = it.tokens[span.start].within;
    let level = || (0..it.tokens.len()).filter(|at| it.tokens[*at].within == within);
    let is_key = it.is_bare(span) && level().any(|at| it.is(at, "group distinct"))
        || it.tokens[span.start].clause != Clause::Order && it.is(span.start.wrapping_sub(1), "by");
    let other = span.end + 1 + usize::from(it.is(span.end, "in"));
    let word = it
        .given(other)
        .filter(|_| it.is(span.end, "= == <> != in like"));
    is_key
        || word.is_some_and(|it| {
            it.as_str()
                .is_some_and(|it| it.starts_with(char::is_alphabetic))
        })
}
