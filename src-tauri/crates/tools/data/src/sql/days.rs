//! A day stands for all of its hours, though as text it sorts before the first of them.

use std::{
    collections::{BTreeSet, HashMap},
    ops::Range,
};

use deskhand_table::{Column, Kind, Moment};

use super::{
    nulls::operand_end,
    rewriting::{CHOICES, EXTREMES, Rewriting},
    tokens::Sort,
    tracing::Item,
};

const SIGNS: &str = "= == <> != < > <= >= between in is";
const DAY: usize = "2026-03-31".len();
const MONTH: usize = "2026-03".len();

/// Compares a file's dates only as far as the other side goes.
pub(super) fn widen(it: &mut Rewriting, meant: &HashMap<String, &Column>, items: &[Item]) {
    let mut dates = meant.clone();
    dates.retain(|_, column| column.kind == Kind::Date);
    for Item { value, names, .. } in items {
        let is_passed_on = it.is_call(value.start, &[EXTREMES, CHOICES])
            && operand_end(it, value.start) == Some(value.end);
        let inner = value.start + 2..value.end;
        let column = inner
            .into_iter()
            .find(|at| !it.is(at + 1, ".") && !it.is(*at, "."));
        if let Some(column) = column
            .filter(|_| is_passed_on)
            .and_then(|at| dates.get(&it.key(at)).copied())
        {
            dates.extend(names.iter().map(|name| (name.clone(), column)));
        }
    }
    let mut done = BTreeSet::new();
    for at in 0..it.tokens.len() {
        let Some((span, column)) = it.column_at(at).zip(dates.get(&it.key(at))) else {
            continue;
        };
        let side = side(it, span);
        let Some((sign, other)) = other(it, &side).filter(|_| done.insert(side.start)) else {
            continue;
        };
        // SQLite's own has a space where the file's dates have a T.
        let is_spaced = |span: &Range<usize>| it.is_call(span.start, &["datetime"]);
        let is_upper = it.is(sign, "between") && sign >= side.end;
        let takes_all =
            is_upper || it.is(sign, "= == <> != in") || it.is(sign, "<=") && sign >= side.end;
        let length = length(it, other.start, column, &dates).filter(|length| match *length {
            DAY => column.has_times,
            _ => takes_all,
        });
        match length {
            // This sign sorts after any that a date has.
            Some(_) if is_upper => it.texts[other.end - 1] += " || '~'",
            Some(length) => it.wrap(&side, "substr", &format!("1, {length}")),
            None if column.has_times && is_spaced(&other) && !is_spaced(&side) => {
                it.wrap(&side, "replace", "'T', ' '");
            }
            None if is_spaced(&side) && it.given(other.start).is_some() => {
                it.wrap(&side, "replace", "' ', 'T'");
            }
            None => {}
        }
    }
}

/// With the calls around it that give it as it is.
fn side(it: &Rewriting, mut span: Range<usize>) -> Range<usize> {
    while let Some(open) = it.tokens[span.start]
        .within
        .filter(|open| open + 1 == span.start)
        && it.is_call(open.wrapping_sub(1), &[EXTREMES, CHOICES, "datetime"])
        && it.is(span.end, ", )")
        && let Some(end) = operand_end(it, open - 1)
    {
        span = open - 1..end;
    }
    span
}

/// The sign, and what it is compared with. Of a range, that is the upper end.
fn other(it: &Rewriting, side: &Range<usize>) -> Option<(usize, Range<usize>)> {
    let sign = side.end + usize::from(it.is(side.end, "not"));
    if it.is(sign, SIGNS) {
        let start = match it.is(sign, "between") {
            true => operand_end(it, sign + 1).filter(|end| it.is(*end, "and"))? + 1,
            false => sign + 1,
        };
        let end = operand_end(it, start).filter(|end| !it.is(*end, "||"))?;
        return Some((sign, start..end));
    }
    let sign = side.start.checked_sub(1).filter(|at| it.is(*at, SIGNS))?;
    let start = (0..sign).rfind(|at| {
        operand_end(it, *at) == Some(sign)
            && !it.is(at.wrapping_sub(1), ".")
            && !it.is_a(at.wrapping_sub(1), Sort::Name)
    })?;
    (!it.is(start.wrapping_sub(1), "||") && !it.is(side.end, "||")).then_some((sign, start..sign))
}

/// Of what starts here in ISO 8601, if it is a day or a month.
fn length(
    it: &Rewriting,
    at: usize,
    own: &Column,
    dates: &HashMap<String, &Column>,
) -> Option<usize> {
    if let Some(given) = it.given(at) {
        let text = given.as_str()?;
        let is_month = text.len() == MONTH && Moment::certain(text).is_some();
        let length = own.date_of(text).map(|it| it.len());
        return length.filter(|it| *it == DAY || is_month);
    }
    if it.is_call(at, &["date"]) || it.is(at, "current_date") {
        return Some(DAY);
    }
    if it.is(at, "( select distinct .")
        || it.is(at + 1, ".")
        || it.is_call(at, &[EXTREMES, CHOICES])
    {
        return length(it, at + 1, own, dates);
    }
    it.tokens.get(at)?;
    dates
        .get(&it.key(at))
        .filter(|it| !it.has_times)
        .map(|_| DAY)
}
