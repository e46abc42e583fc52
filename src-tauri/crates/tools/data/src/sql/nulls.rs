//! A NULL that the query itself makes, by an outer join, a `CASE` or a subquery, and that takes the
//! figure beside it out of a sum or a filter.

use std::{collections::BTreeSet, ops::Range};

use deskhand_tool::shortened;

use super::{
    blanks::{NEIGHBOURS, is_handled},
    rewriting::{EXTREMES, Rewriting, SUMS, Use},
    tokens::{Clause, Sort, literal},
    tracing::Item,
};

/// Their NULL is meant: there is no row before the first, no share of nothing, and no time span yet.
const MEANT: &str = "over nullif julianday unixepoch strftime";

/// Each operand that may be such a NULL, with the further arguments of its guard.
pub(super) fn guards(
    it: &Rewriting,
    items: &[Item],
    computed: &BTreeSet<String>,
    aggregates: bool,
) -> Vec<(Range<usize>, String)> {
    let (mut guards, is_outer) = (Vec::new(), it.has_outer_join());
    let columns = |span: &Range<usize>| span.clone().filter(|at| it.column_at(*at).is_some());
    let may_be_null = |span: &Range<usize>| {
        let is_made = span.clone().any(|at| it.is(at, "case select iif if"))
            || columns(span).any(|at| is_outer || computed.contains(&it.key(at)));
        is_made && !is_meant(it, items, span)
    };
    for start in (1..it.tokens.len()).filter(|_| it.is(0, "select with")) {
        let all = operands(it, start);
        let [first, .., last] = all.as_slice() else {
            continue;
        };
        let whole = first.start..last.end;
        if !counts(it, &whole, items, aggregates) {
            continue;
        }
        for own in all.iter().filter(|it| may_be_null(it)).take(NEIGHBOURS) {
            let others =
                (all.iter()).filter(|other| *other != own && columns(other).next().is_some());
            let other = |span: &Range<usize>| {
                format!("{}, {}", literal(&words(it, span)), it.joined(span.clone()))
            };
            let others = Vec::from_iter(others.take(NEIGHBOURS).map(other));
            if !others.is_empty() && !is_handled(it, own, &whole) {
                let message = literal(&message(&words(it, own)));
                guards.push((own.clone(), format!("{message}, {}", others.join(", "))));
            }
        }
    }
    guards
}

/// Whether it has one of [`MEANT`], or names a result that has.
pub(super) fn is_meant(it: &Rewriting, items: &[Item], span: &Range<usize>) -> bool {
    let has_word = |span: &Range<usize>| span.clone().any(|at| it.is(at, MEANT));
    let is_named = |item: &&Item| it.keys(span.clone()).any(|name| item.names.contains(&name));
    has_word(span) || (items.iter().filter(is_named)).any(|item| has_word(&item.value))
}

pub(super) fn words(it: &Rewriting, span: &Range<usize>) -> String {
    let written = it.tokens[span.clone()]
        .iter()
        .flat_map(|it| [it.gap, it.text]);
    shortened(written.collect::<String>().trim(), 80)
}

fn message(value: &str) -> String {
    format!(
        "{value} is NULL in some rows, as where a join finds no match or no WHEN fits. Arithmetic with NULL gives NULL, and the row would not count. Write coalesce(…, 0) around it if that means 0, or add WHERE … IS NOT NULL to leave such rows out"
    )
}

/// Whether a NULL in its place would go unseen. One that is only listed shows.
fn counts(it: &Rewriting, whole: &Range<usize>, items: &[Item], aggregates: bool) -> bool {
    let is_tested =
        |at: usize| it.is(at, "is isnull notnull") && it.tokens[at].clause == Clause::Other;
    if (it.around(whole.start)).any(|call| it.is_call(call, &[SUMS, EXTREMES])) {
        return true;
    }
    match it.tokens[whole.start].clause {
        Clause::Order => aggregates,
        // A filter's conditions are tried in any order, so one that sees to the NULL may come later.
        Clause::Other => !(0..it.tokens.len()).any(is_tested),
        Clause::Select => {
            let Some(item) = items.iter().find(|it| it.value.contains(&whole.start)) else {
                return false;
            };
            let others = (0..item.list.start).chain(item.list.end..it.tokens.len());
            let named = others.filter(|at| item.names.contains(&it.key(*at)));
            let uses = Vec::from_iter(named.filter_map(|at| it.column_at(at)));
            let is_computed = |span: &Range<usize>| match it.use_of(span) {
                Use::Calculated | Use::Compared { .. } => true,
                used => used == Use::Ordered && aggregates,
            };
            (uses.iter().any(is_computed) && !uses.iter().any(|span| is_handled(it, span, span)))
                || (aggregates && it.sort_key(item).is_some())
        }
    }
}

/// Of the arithmetic that starts here, if any does.
pub(super) fn operands(it: &Rewriting, mut at: usize) -> Vec<Range<usize>> {
    let mut all = Vec::new();
    if it.ends_value(at - 1) || it.is(at - 1, "+ - * / % .") {
        return all;
    }
    loop {
        at += usize::from(it.is(at, "+ -"));
        let Some(end) = operand_end(it, at) else {
            return all;
        };
        all.push(at..end);
        if !it.is(end, "+ - * / %") {
            return all;
        }
        at = end + 1;
    }
}

pub(super) fn operand_end(it: &Rewriting, mut at: usize) -> Option<usize> {
    let token = it.tokens.get(at)?;
    match token.sort {
        Sort::Number | Sort::Parameter | Sort::Text => Some(at + 1),
        Sort::Name if it.is(at + 1, "(") => Some(it.past_window(it.end_of(at)?)),
        Sort::Name => {
            while it.is(at + 1, ".") && it.is_a(at + 2, Sort::Name) {
                at += 2;
            }
            Some(at + 1)
        }
        _ if token.is("(") => Some(token.partner? + 1),
        _ if token.is("case") => {
            let mut depth = 0;
            let end = (at..it.tokens.len()).find(|at| {
                depth += i32::from(it.is(*at, "case")) - i32::from(it.is(*at, "end"));
                depth == 0
            });
            Some(end? + 1)
        }
        _ => None,
    }
}
