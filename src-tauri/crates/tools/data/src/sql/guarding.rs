//! Puts guards into a query wherever SQLite would take text for a number or mix units.
//!
//! A guard stops the query only when it meets such a value, so one that filters those rows out goes
//! through. It goes by the words next to a name, as SQLite shows nobody its parse tree.

use std::{
    collections::{BTreeSet, HashMap},
    ops::Range,
};

use deskhand_table::{Column, Kind, key};
use deskhand_tool::ToolError;

use super::{
    functions::{AS_NUMBER, LABEL, ONE_UNIT, ONLY_NUMBER, SAME_UNIT},
    tokens::{self, Clause, Sort, Token, literal, quoted},
};
use crate::Result;

const SUMS: &str = "sum total avg median percentile percentile_cont percentile_disc";
const EXTREMES: &str = "min max";
const COUNTS: &str = "count group_concat string_agg json_group_array";
const MATHS: &str =
    "round abs ceil ceiling floor trunc sign sqrt pow power exp ln log log10 log2 mod";
/// These give one of their arguments as it is.
const CHOICES: &str = "coalesce ifnull nullif iif if lag lead first_value last_value";
const GIVING_TEXT: &str =
    "replace substr substring trim ltrim rtrim coalesce ifnull nullif date datetime";
const ARITHMETIC: &str = "+ - * / %";
const ORDERING: &str = "< > <= >= between";
const MATCHING: &str = "= == <> != is isnull notnull in like glob not ||";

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

#[derive(Clone, Copy, PartialEq)]
enum Use {
    Listed,
    Matched,
    /// It is an argument of a function for text or dates.
    Read,
    Ordered,
    /// With a number, or with what may be anything.
    Compared {
        is_number: bool,
    },
    Calculated,
}

struct Rewriting<'a> {
    tokens: Vec<Token<'a>>,
    texts: Vec<String>,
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

impl<'a> Rewriting<'a> {
    fn new(sql: &'a str, known: &[String]) -> Self {
        let tokens = tokens::of(sql);
        let keys: HashMap<String, &String> = known.iter().map(|name| (key(name), name)).collect();
        let spelt = |token: &Token| {
            let name = token.content();
            let is_exact = || known.iter().any(|it| it.eq_ignore_ascii_case(&name));
            match keys.get(&key(&name)) {
                Some(own) if token.sort == Sort::Name && !is_exact() => quoted(own),
                _ => token.text.into(),
            }
        };
        let texts = tokens.iter().map(spelt).collect();
        Self { tokens, texts }
    }

    fn joined(&self, span: Range<usize>) -> String {
        span.flat_map(|at| [self.tokens[at].gap, &self.texts[at]])
            .collect()
    }

    fn wrap(&mut self, span: &Range<usize>, function: &str, more: &str) {
        let comma = if more.is_empty() { "" } else { ", " };
        self.texts[span.start].insert_str(0, &format!(" {function}("));
        self.texts[span.end - 1] += &format!("{comma}{more})");
    }

    /// False past either end, which `at - 1` wraps to.
    fn is(&self, at: usize, words: &str) -> bool {
        self.tokens.get(at).is_some_and(|token| token.is(words))
    }

    fn is_a(&self, at: usize, sort: Sort) -> bool {
        self.tokens.get(at).is_some_and(|token| token.sort == sort)
    }

    fn is_call(&self, at: usize, lists: &[&str]) -> bool {
        lists.iter().any(|names| self.is(at, names)) && self.is(at + 1, "(")
    }

    fn ends_value(&self, at: usize) -> bool {
        let sorts = [Sort::Name, Sort::Text, Sort::Number, Sort::Parameter];
        sorts.iter().any(|sort| self.is_a(at, *sort)) || self.is(at, ") end null")
    }

    /// The star of `SELECT *` and `count(*)` is none.
    fn is_arithmetic(&self, at: usize) -> bool {
        self.is(at, "-") || (self.is(at, ARITHMETIC) && self.ends_value(at.wrapping_sub(1)))
    }

    /// Where the call that starts here ends.
    fn end_of(&self, call: usize) -> Option<usize> {
        Some(self.tokens.get(call + 1)?.partner? + 1)
    }

    /// With its table, if this is a column that is read.
    fn column_at(&self, at: usize) -> Option<Range<usize>> {
        let mut start = at;
        while self.is(start.wrapping_sub(1), ".") && start >= 2 {
            start -= 2;
        }
        let before = start.wrapping_sub(1);
        let is_named = self.is(before, "as from join over collate") || self.ends_value(before);
        (self.is_a(at, Sort::Name) && !self.is(at + 1, "( .") && !is_named).then_some(start..at + 1)
    }

    /// It is all of an item after SELECT.
    fn is_bare(&self, span: &Range<usize>) -> bool {
        let is_argument = self.around(span.start).next().is_some();
        let ends = span.end == self.tokens.len()
            || self.is(span.end, ", as from )")
            || self.is_a(span.end, Sort::Name);
        self.tokens[span.start].clause == Clause::Select
            && self.is(span.start.wrapping_sub(1), "select distinct all ,")
            && ends
            && !is_argument
    }

    /// The functions that it is an argument of, from the inside, up to the query that it is in.
    fn around(&self, at: usize) -> impl Iterator<Item = usize> {
        let brackets =
            std::iter::successors(self.tokens[at].within, |open| self.tokens[*open].within);
        let brackets = brackets.take_while(|open| !self.is(open + 1, "select with"));
        brackets
            .filter_map(|open| open.checked_sub(1))
            .filter(|name| self.is_a(*name, Sort::Name))
    }

    /// The column that each name stands for, by its key, and the keys of all aliases.
    fn meanings<'c>(
        &self,
        columns: &[&'c Column],
    ) -> (HashMap<String, &'c Column>, BTreeSet<String>) {
        // Of namesakes in several tables, the one that needs most care.
        let mut columns = columns.to_vec();
        columns.sort_by_key(|it| {
            (
                it.doubt.is_some(),
                it.mixed.is_some(),
                it.flaw.is_some(),
                it.kind != Kind::Number,
            )
        });
        let mut meant: HashMap<_, _> = columns.into_iter().map(|it| (key(&it.name), it)).collect();
        let mut aliases = BTreeSet::new();
        for at in (1..self.tokens.len()).filter(|at| self.is_a(*at, Sort::Name)) {
            let value = at.saturating_sub(1 + usize::from(self.is(at - 1, "as")));
            if self.tokens[at].clause != Clause::Select || !self.ends_value(value) {
                continue;
            }
            let name = key(&self.tokens[at].content());
            let bare = self.column_at(value).filter(|span| self.is_bare(span));
            match bare.and_then(|_| meant.get(&key(&self.tokens[value].content()))) {
                Some(column) => drop(meant.insert(name, *column)),
                None => drop(aliases.insert(name)),
            }
        }
        (meant, aliases)
    }

    fn use_of(&self, span: &Range<usize>) -> Use {
        let (before, after) = (span.start.wrapping_sub(1), span.end);
        let is_number = |at: usize| {
            self.is_a(at, Sort::Number) || (self.is(at, "-") && self.is_a(at + 1, Sort::Number))
        };
        let after = after + usize::from(self.is(after, "not") && self.is(after + 1, "between"));
        if self.is(before, "||") || self.is(after, "|| -> ->>") {
            return Use::Read;
        }
        if self.is_arithmetic(before) || self.is_arithmetic(after) {
            return Use::Calculated;
        }
        if self.is(before, ORDERING) || self.is(after, ORDERING) {
            let is_number = match self.is(after, ORDERING) {
                true => is_number(after + 1),
                false => self.is_a(before.wrapping_sub(1), Sort::Number),
            };
            return Use::Compared { is_number };
        }
        if self.is(before, MATCHING) || self.is(after, MATCHING) {
            return Use::Matched;
        }
        let clause = self.tokens[span.start].clause;
        match self
            .around(span.start)
            .find(|call| !self.is(*call, CHOICES))
        {
            Some(call) if self.is_call(call, &[SUMS, MATHS]) && !self.is(before, "case when") => {
                Use::Calculated
            }
            Some(call) if self.is(call, "cast") && self.casts_to_number(call) => Use::Calculated,
            Some(call) if self.is(call, EXTREMES) => Use::Ordered,
            Some(call) if self.is(call, COUNTS) => Use::Matched,
            Some(_) => Use::Read,
            None if clause == Clause::Order => Use::Ordered,
            None if self.is_bare(span) && self.is_ordered_by_place(span) => Use::Ordered,
            // As a subquery's answer, it may be used for anything.
            None if self.is_bare(span) && !self.is_operand(span.start) => Use::Listed,
            None => Use::Matched,
        }
    }

    fn casts_to_number(&self, call: usize) -> bool {
        let kind = self.end_of(call).map_or(0, |end| end - 2);
        self.is(kind, "real integer int float double numeric decimal )")
    }

    fn is_operand(&self, at: usize) -> bool {
        let before = self.tokens[at].within.map(|open| open.wrapping_sub(1));
        before.is_some_and(|before| !self.is(before, "from join as materialized"))
    }

    /// As by ORDER BY 2.
    fn is_ordered_by_place(&self, span: &Range<usize>) -> bool {
        let within = self.tokens[span.start].within;
        let level = |at: &usize| self.tokens[*at].within == within;
        let earlier = (0..span.start)
            .rev()
            .filter(level)
            .take_while(|at| !self.is(*at, "select"));
        let place = (earlier.filter(|at| self.is(*at, ",")).count() + 1).to_string();
        let is_it = |at: usize| {
            self.tokens[at].clause == Clause::Order
                && self.is(at, &place)
                && self.is(at - 1, "by ,")
        };
        (span.end..self.tokens.len()).filter(level).any(is_it)
    }

    /// Whether it weighs one row's number against another's, or against a threshold.
    fn ranks_across(&self, span: &Range<usize>, used: Use) -> bool {
        let before = span.start.wrapping_sub(1);
        let is_partitioned = self.tokens[span.start]
            .within
            .is_some_and(|open| self.is(open + 1, "partition"));
        match used {
            Use::Ordered => !self.is(before, ",") && !is_partitioned || self.is_bare(span),
            Use::Compared { is_number } => {
                is_number && !self.is(span.end + 1, "0") && !self.is(before.wrapping_sub(1), "0")
            }
            _ => false,
        }
    }

    /// What a function gives, and text that is looked for.
    fn guard_other(&mut self, at: usize, is_file: bool) {
        let before = at.wrapping_sub(1);
        if let Some(end) = self.end_of(at).filter(|_| self.is_call(at, &[GIVING_TEXT])) {
            let is_asked = !is_file && self.is(before.wrapping_sub(1), "cast");
            if !is_asked
                && matches!(
                    self.use_of(&(at..end)),
                    Use::Calculated | Use::Compared { is_number: true }
                )
            {
                self.wrap(&(at..end), AS_NUMBER, "''");
            }
        }
        let is_given = self.is_a(at, Sort::Text) || self.is_a(at, Sort::Parameter);
        let is_listed = self.tokens[at]
            .within
            .is_some_and(|open| self.is(open.wrapping_sub(1), "in") && self.is(before, "( ,"));
        let is_sought = is_listed
            || self.is(before, "= == <> != like glob when")
            || self.is(at + 1, "= == <> !=");
        let is_joined = self.is(before, "||") || self.is(at + 1, "||");
        let is_pattern_end = self.is(before, "like glob")
            && self.tokens[at].text.is_ascii()
            && self.tokens[at].content().trim() != self.tokens[at].content();
        if is_file && is_given && is_sought && !is_joined && !is_pattern_end {
            self.wrap(&(at..at + 1), LABEL, "");
        }
    }

    /// Each of these aggregates also looks at the units of the rows that count in it.
    fn probe(mut self, mut calls: Vec<(usize, String, String)>) -> String {
        // Some are about to stand there twice.
        let places = (0..self.tokens.len()).filter(|at| self.tokens[*at].text == "?");
        for (number, at) in (1..).zip(places.collect::<Vec<_>>()) {
            self.texts[at] = self.texts[at].replacen('?', &format!("?{number}"), 1);
        }
        calls.dedup_by_key(|call| call.0);
        for (call, unit, message) in calls.into_iter().rev() {
            let Some(close) = self.end_of(call) else {
                continue;
            };
            let is_own =
                |at: &usize| self.is(*at, ",") && self.tokens[*at].within == Some(call + 1);
            let comma = (call..close).find(is_own);
            // With two arguments, `min` and `max` are no aggregates.
            if comma.is_some() && self.is(call, EXTREMES) {
                continue;
            }
            let from = call + 2 + usize::from(self.is(call + 2, "distinct all"));
            let value = self.joined(from..comma.unwrap_or(close - 1));
            let mut end = close;
            for word in ["filter", "over"] {
                if self.is(end, word) {
                    end = self.end_of(end).unwrap_or(end + 2).min(self.tokens.len());
                }
            }
            let of = |extreme| {
                format!(
                    "{extreme}(CASE WHEN ({value}) <> 0 THEN {unit} END) {}",
                    self.joined(close..end)
                )
            };
            let more = format!("{}, {}, {message}", of("min"), of("max"));
            self.wrap(&(call..end), SAME_UNIT, &more);
        }
        self.joined(0..self.tokens.len())
    }
}
