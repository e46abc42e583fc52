//! Text that stands for a truth value. SQLite takes "TRUE" and "Yes" for 0.

use std::ops::Range;

use deskhand_table::{Column, Kind, truth};

use super::{
    functions::AS_TRUTH,
    rewriting::{Rewriting, Use},
    tokens::literal,
};

/// Whether it is used as one, and so has got a guard. A database has no `column`.
pub(super) fn guard(
    it: &mut Rewriting,
    span: &Range<usize>,
    column: Option<&Column>,
    used: Use,
) -> bool {
    if column.is_some_and(|it| it.kind != Kind::Text) {
        return false;
    }
    let labels = column
        .and_then(|it| it.labels.as_deref())
        .unwrap_or_default();
    let truths = Vec::from_iter(labels.iter().filter_map(|it| truth(it)));
    let is_words = !labels.is_empty() && !labels.iter().any(|it| it.contains(char::is_numeric));
    let is_truth = |at: usize| {
        it.is(at, "true false")
            || it.given(at).is_some_and(|it| it.is_boolean())
            || (is_words && it.is_number(at))
    };
    let (before, signs) = (span.start.wrapping_sub(1), "= == <> != is in");
    let after = (span.end..).find(|at| !it.is(*at, signs) && !it.is(*at, "not ("));
    let is_equated = (it.is(span.end, signs) || it.is(span.end, "not"))
        && after.is_some_and(is_truth)
        || it.is(before, signs) && is_truth(before.wrapping_sub(1));
    let is_figured = matches!(used, Use::Calculated | Use::Compared { is_number: true });
    let is_set = (0..span.start).rfind(|at| it.is(*at, "set where when select"));
    let is_meant = (is_equated && !is_set.is_some_and(|at| it.is(at, "set")))
        || is_condition(it, span.clone())
        || (is_figured && !truths.is_empty() && truths.len() * 2 > labels.len());
    if is_meant {
        let name = literal(&it.tokens[span.end - 1].content());
        it.wrap(span, AS_TRUTH, &name);
        // An empty cell is not ticked, and where nothing says no, it does.
        let is_negated =
            it.is(before, "not") || it.is(span.end, "<> !=") && it.is(span.end + 1, "true 1");
        if column.is_some() && (is_negated || !truths.contains(&false)) {
            it.wrap(span, "coalesce", "0");
        }
    }
    is_meant
}

fn is_condition(it: &Rewriting, mut span: Range<usize>) -> bool {
    while it.is(span.start.wrapping_sub(1), "(") {
        let call = span.start.wrapping_sub(2);
        if it.is(call, "iif if") {
            return it.is(span.end, ",");
        }
        if it.is(call, "coalesce ifnull") && it.is(span.end, ",") {
            return it.is(span.end + 1, "true false")
                || it
                    .end_of(call)
                    .is_some_and(|end| is_condition(it, call..end));
        }
        if !it.is(span.end, ")") || !it.is(call, "where having on when and or not (") {
            return it.is(span.end, "and or");
        }
        span = span.start - 1..span.end + 1;
    }
    let before = span.start.wrapping_sub(1);
    let level = || {
        (0..before)
            .rev()
            .filter(|at| it.tokens[*at].within == it.tokens[before].within)
    };
    let starts = match () {
        _ if it.is(before, "and") => !level()
            .find(|at| it.is(*at, "and between"))
            .is_some_and(|at| it.is(at, "between")),
        _ if it.is(before, "when") => level()
            .find(|at| it.is(*at, "case"))
            .is_some_and(|at| it.is(at + 1, "when")),
        _ if it.is(before, "not") => !it.is(before.wrapping_sub(1), "is"),
        _ => it.is(before, "where having on or"),
    };
    let ends = ") , ; and or then else end as from where group order limit union except intersect window returning";
    starts && (span.end == it.tokens.len() || it.is(span.end, ends))
}
