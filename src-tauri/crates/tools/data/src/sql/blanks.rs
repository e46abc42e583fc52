//! An empty cell in a file's arithmetic, which a spreadsheet counts as 0 while SQL drops the row.

use std::{collections::HashMap, ops::Range};

use deskhand_table::{Column, Kind};

use super::{
    functions::{FILLED, SUM_OR_ZERO},
    rewriting::{EXTREMES, MATHS, Rewriting, SUMS},
    tokens::{Clause, Sort, literal, quoted},
};

/// SQLite limits the arguments of a function.
pub(super) const NEIGHBOURS: usize = 30;

/// A product that is only listed shows its gap, and goes through.
pub(super) fn guard(it: &mut Rewriting, meant: &HashMap<String, &Column>, aggregates: bool) {
    let column = |at: usize| Some((it.column_at(at)?, *meant.get(&it.key(at))?));
    let (mut guards, mut sums, is_outer) = (Vec::new(), Vec::new(), it.has_outer_join());
    for (span, own) in (0..it.tokens.len()).filter_map(column) {
        let has_gaps = own.missing + own.unreadable > 0 && !own.has_own_units();
        if !matches!(own.kind, Kind::Number | Kind::Empty) {
            continue;
        }
        sums.extend(added_sum(it, span.start).filter(|_| has_gaps || is_outer));
        if !has_gaps {
            continue;
        }
        let operand = operand(it, &span);
        if !it.is_arithmetic(operand.start.wrapping_sub(1)) && !it.is_arithmetic(operand.end) {
            continue;
        }
        let whole = it.expression(&operand);
        let adds = whole.clone().any(|at| is_addition(it, at));
        if !(adds || aggregates) || is_handled(it, &span, &whole) {
            continue;
        }
        let others = whole.filter_map(column).filter(|(other, column)| {
            column.kind == Kind::Number
                && column.name != own.name
                && it.query_of(other.start) == it.query_of(span.start)
        });
        let others: Vec<String> = others
            .take(NEIGHBOURS)
            .map(|(other, column)| format!("{}, {}", literal(&column.name), it.joined(other)))
            .collect();
        if !others.is_empty() {
            let more = format!("{}, {}", literal(&message(own)), others.join(", "));
            guards.push((span, more));
        }
    }
    for (span, more) in guards {
        it.wrap(&span, FILLED, &more);
    }
    for call in sums {
        it.texts[call] = SUM_OR_ZERO.into();
    }
}

fn message(column: &Column) -> String {
    let (name, mut places) = (quoted(&column.name), column.gaps.clone());
    let more = (column.missing + column.unreadable).saturating_sub(places.len());
    places.extend((more > 0).then(|| match places.is_empty() {
        true => format!("{more} of the rows"),
        false => format!("and {more} more"),
    }));
    format!(
        "Column {name} has no number in {}. Arithmetic with an empty cell gives NULL, and the row would not count. Write coalesce({name}, 0) if empty means 0, or add WHERE {name} IS NOT NULL to leave such rows out",
        places.join(", ")
    )
}

fn is_addition(it: &Rewriting, at: usize) -> bool {
    it.is(at, "+ -") && it.ends_value(at.wrapping_sub(1))
}

/// The `sum` that this is in, if it is added to something. A group of empty cells then sums to 0.
fn added_sum(it: &Rewriting, at: usize) -> Option<usize> {
    let call = it.around(at).find(|call| it.is(*call, "sum"))?;
    let end = it.past_window(it.end_of(call)?);
    (is_addition(it, call.wrapping_sub(1)) || it.is(end, "+ -")).then_some(call)
}

/// With the brackets and functions around it that hand its NULL on, as in `abs(cost)`.
fn operand(it: &Rewriting, span: &Range<usize>) -> Range<usize> {
    let mut span = span.clone();
    while let Some(call) = span.start.checked_sub(2)
        && let is_call = it.is_call(call, &[MATHS, "cast nullif"])
        && (is_call || (it.is(call + 1, "(") && !it.is_a(call, Sort::Name)))
        && it.is(span.end, ") , as")
        && let Some(end) = it.end_of(call)
    {
        span = call + usize::from(!is_call)..end;
    }
    span
}

/// A filter's conditions are tried in any order, so there a test for NULL counts wherever it stands.
pub(super) fn is_handled(it: &Rewriting, span: &Range<usize>, whole: &Range<usize>) -> bool {
    const TESTS: &str = "is isnull notnull";
    let name = it.key(span.end - 1);
    let is_tested = |at: usize| it.is(at + 1, TESTS) && it.key(at) == name;
    let mut calls =
        (it.around(span.start)).take_while(|call| !it.is_call(*call, &[SUMS, EXTREMES]));
    // In `coalesce(a, b - c)`, nothing stands in for the last.
    let has_fallback = |call: usize| {
        let rest = span.end..it.end_of(call).unwrap_or_default();
        it.is(call, "coalesce ifnull")
            && rest
                .into_iter()
                .any(|at| it.is(at, ",") && it.tokens[at].within == Some(call + 1))
    };
    calls.any(has_fallback)
        || it.is(whole.end, TESTS)
        || (it.tokens[span.start].clause == Clause::Other && (0..it.tokens.len()).any(is_tested))
}
