//! Puts guards into a query wherever SQLite would take text for a number or mix units.
//!
//! A guard stops the query only when it meets such a value, so one that filters those rows out goes
//! through. It goes by the words next to a name, as SQLite shows nobody its parse tree.

use std::collections::BTreeSet;

use deskhand_table::{Column, Kind, key};
use deskhand_tool::ToolError;

use super::{
    functions::{AS_NUMBER, ONE_UNIT, ONLY_NUMBER},
    rewriting::{COUNTS, EXTREMES, Rewriting, SUMS, Use},
    tokens::{self, Clause, Sort, literal, quoted},
};
use crate::Result;

/// A statement, and what it does.
#[derive(Default, Clone)]
pub(super) struct Guarded {
    /// With the names as the database spells them.
    pub plain: String,
    pub guarded: String,
    /// Fails if an aggregate mixes units. It is apart, as its `min` and `max` change other answers.
    pub probe: Option<String>,
    /// What to say if those two cannot be prepared, as in a subquery that drops the units.
    pub doubt: Option<String>,
    pub aggregates: bool,
    pub computes: bool,
    /// The keys of all its names.
    pub names: BTreeSet<String>,
}

pub(super) fn names(sql: &str) -> BTreeSet<String> {
    let names = tokens::of(sql)
        .into_iter()
        .filter(|it| matches!(it.sort, Sort::Name | Sort::Keyword));
    names.map(|it| key(&it.content())).collect()
}

/// `known` are all the database's names. `columns` are those of a file's tables that it uses, and
/// nothing for a database, whose columns may hold anything. `number` tells it from others.
pub(super) fn guard(
    sql: &str,
    number: usize,
    known: &[String],
    columns: Option<&[&Column]>,
) -> Result<Guarded> {
    let mut it = Rewriting::new(sql, known);
    let mut guarded = Guarded {
        plain: it.joined(0..it.tokens.len()),
        names: names(sql),
        ..Guarded::default()
    };
    let all = 0..it.tokens.len();
    guarded.aggregates = all
        .clone()
        .any(|at| it.is_call(at, &[SUMS, EXTREMES, COUNTS]) || it.is(at, "over"));
    guarded.computes = guarded.aggregates || all.clone().any(|at| it.is_arithmetic(at));
    if !it.is(0, "select with values") {
        guarded.guarded.clone_from(&guarded.plain);
        return Ok(guarded);
    }
    let (meant, aliases) = it.meanings(columns.unwrap_or_default());
    let mut mixed = Vec::new();
    for at in all.clone() {
        let Some(span) = it.column_at(at) else {
            it.guard_other(at, columns.is_some());
            continue;
        };
        let name = it.tokens[at].content();
        let is_alias = aliases.contains(&key(&name));
        let (column, used) = (meant.get(&key(&name)), it.use_of(&span));
        let is_figured = matches!(used, Use::Calculated | Use::Compared { is_number: true });
        let is_ranked = is_figured || matches!(used, Use::Ordered | Use::Compared { .. });
        let Some(column) = column else {
            // In a database, CAST is how one asks for SQLite's own reading.
            if is_figured && (columns.is_some() || !it.is(span.start.wrapping_sub(2), "cast")) {
                it.wrap(&span, AS_NUMBER, &literal(&name));
            }
            continue;
        };
        if let Some(doubt) = column.doubt.as_ref().filter(|_| used != Use::Listed) {
            return Err(ToolError::invalid(doubt));
        }
        match (&column.flaw, column.kind) {
            (Some(flaw), Kind::Date) if is_ranked || used == Use::Read => {
                return Err(ToolError::invalid(flaw));
            }
            (_, Kind::Date) if used != Use::Calculated => continue,
            (_, Kind::Number) if column.doubt.is_none() => {}
            _ if is_figured => {
                it.wrap(&span, AS_NUMBER, &literal(&name));
                continue;
            }
            _ => continue,
        }
        // There it names a result, and a position has no name to guard.
        if is_alias && used == Use::Ordered && it.tokens[at].clause == Clause::Order {
            continue;
        }
        let table = it.joined(span.start..at);
        if column.has_own_units() && is_ranked {
            it.texts[at] = quoted(&format!("{} (number)", column.name));
            guarded.doubt = column.mixed.as_ref().map(|mixed| mixed.message.clone());
            if it.tokens[at].clause == Clause::Select && used == Use::Ordered && it.is_bare(&span) {
                return Err(ToolError::invalid(guarded.doubt.unwrap_or_default()));
            }
        }
        if let Some(flaw) = column.flaw.as_ref().filter(|_| is_ranked) {
            it.wrap(&span, ONLY_NUMBER, &literal(flaw));
        }
        let Some(units) = &column.mixed else { continue };
        let unit = units
            .by
            .clone()
            .unwrap_or(format!("{} (unit)", column.name));
        let (unit, message) = (format!("{table}{}", quoted(&unit)), literal(&units.message));
        if let Some(call) = it
            .around(at)
            .find(|call| it.is_call(*call, &[SUMS, EXTREMES]))
        {
            mixed.push((call, unit, message));
        } else if it.ranks_across(&span, used) {
            it.wrap(
                &span,
                ONE_UNIT,
                &format!("{unit}, {message}, {}", number << 24 | at),
            );
        } else {
            continue;
        }
        guarded.doubt = Some(units.message.clone());
    }
    guarded.guarded = it.joined(all);
    guarded.probe = (!mixed.is_empty()).then(|| it.probe(mixed));
    Ok(guarded)
}
