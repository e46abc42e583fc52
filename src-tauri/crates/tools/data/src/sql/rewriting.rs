//! What a statement does with each of its names, going by the words next to it, and changing it there.

use std::{collections::HashMap, ops::Range};

use deskhand_table::key;
use serde_json::Value;

use super::{
    batch::Params,
    functions::{AS_NUMBER, SAME_UNIT},
    tokens::{self, Clause, Sort, Token, quoted},
};

pub(super) const SUMS: &str = "sum total avg median percentile percentile_cont percentile_disc";
pub(super) const EXTREMES: &str = "min max";
pub(super) const COUNTS: &str = "count group_concat string_agg json_group_array";
pub(super) const MATHS: &str =
    "round abs ceil ceiling floor trunc sign sqrt pow power exp ln log log10 log2 mod";
/// These give one of their arguments as it is.
pub(super) const CHOICES: &str = "coalesce ifnull nullif iif if lag lead first_value last_value";
const GIVING_TEXT: &str =
    "replace substr substring trim ltrim rtrim coalesce ifnull nullif date datetime";
const ARITHMETIC: &str = "+ - * / %";
const ORDERING: &str = "< > <= >= between";
const MATCHING: &str = "= == <> != is isnull notnull in like glob not ||";

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Use {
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

pub(super) struct Rewriting<'a> {
    pub tokens: Vec<Token<'a>>,
    pub texts: Vec<String>,
    /// For the results that end here, and would lose their names to a guard.
    pub aliases: HashMap<usize, String>,
    /// Of the parameters, by where they stand.
    values: HashMap<usize, Value>,
}

impl<'a> Rewriting<'a> {
    pub fn new(sql: &'a str, known: &[String]) -> Self {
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
        Self {
            tokens,
            texts,
            aliases: HashMap::new(),
            values: HashMap::new(),
        }
    }

    /// Takes its share of `params`. If they do not fit, running it says so. Each place gets its
    /// number, since a guard may repeat it.
    pub fn bind(&mut self, params: &mut Params) {
        let (mut places, mut all) = (Vec::new(), Vec::new());
        for (at, token) in self
            .tokens
            .iter()
            .enumerate()
            .filter(|it| it.1.sort == Sort::Parameter)
        {
            let name = Some(token.text).filter(|it| *it != "?");
            let numbered = token
                .text
                .strip_prefix('?')
                .and_then(|it| it.parse::<u16>().ok());
            let known = places.iter().position(|it| name.is_some() && *it == name);
            let place = numbered
                .map(|it| usize::from(it.max(1)) - 1)
                .or(known)
                .unwrap_or(places.len());
            places.resize(places.len().max(place + 1), None);
            places[place] = name;
            self.texts[at] = format!("?{}", place + 1);
            all.push((at, place));
        }
        if let Ok(values) = params.take(&places, false) {
            self.values = all
                .into_iter()
                .map(|(at, place)| (at, values[place].clone()))
                .collect();
        }
    }

    /// The text or the number that is written or bound here.
    pub fn given(&self, at: usize) -> Option<Value> {
        let token = self.tokens.get(at)?;
        match token.sort {
            Sort::Text => Some(token.content().into()),
            Sort::Number => token.text.parse().ok(),
            _ => self.values.get(&at).filter(|it| !it.is_null()).cloned(),
        }
    }

    pub fn is_number(&self, at: usize) -> bool {
        self.is_a(at, Sort::Number) || self.values.get(&at).is_some_and(Value::is_number)
    }

    /// The bracket of the subquery that it is in.
    pub fn query_of(&self, at: usize) -> Option<usize> {
        std::iter::successors(self.tokens[at].within, |open| self.tokens[*open].within)
            .find(|open| self.is(open + 1, "select with"))
    }

    /// Past the `FILTER` and the `OVER` of an aggregate that ends here.
    pub fn past_window(&self, mut end: usize) -> usize {
        for word in ["filter", "over"] {
            if self.is(end, word) {
                end = self.end_of(end).unwrap_or(end + 2).min(self.tokens.len());
            }
        }
        end
    }

    /// Whether the query that `at` is in takes rows from this subquery, directly or by its name.
    pub fn may_read(&self, at: usize, query: &Range<usize>) -> bool {
        let open = self.query_of(at);
        let end = open
            .and_then(|open| self.tokens[open].partner)
            .unwrap_or(self.tokens.len());
        let Some(name) = self.name_of(query.start).map(|at| self.key(at)) else {
            return self.is(query.start.wrapping_sub(1), "from join ,")
                && (open.unwrap_or(0)..end).contains(&query.start);
        };
        (open.unwrap_or(0).max(query.end)..end)
            .any(|at| self.is(at - 1, "from join ,") && self.key(at) == name)
    }

    pub fn joined(&self, span: Range<usize>) -> String {
        let alias = |at| {
            self.aliases
                .get(&at)
                .map_or(["", ""], |name| [" AS ", name])
        };
        span.flat_map(|at| {
            [self.tokens[at].gap, &self.texts[at]]
                .into_iter()
                .chain(alias(at))
        })
        .collect()
    }

    pub fn wrap(&mut self, span: &Range<usize>, function: &str, more: &str) {
        let comma = if more.is_empty() { "" } else { ", " };
        self.texts[span.start].insert_str(0, &format!(" {function}("));
        self.texts[span.end - 1] += &format!("{comma}{more})");
    }

    /// False past either end, which `at - 1` wraps to.
    pub fn is(&self, at: usize, words: &str) -> bool {
        self.tokens.get(at).is_some_and(|token| token.is(words))
    }

    pub fn is_a(&self, at: usize, sort: Sort) -> bool {
        self.tokens.get(at).is_some_and(|token| token.sort == sort)
    }

    pub fn is_call(&self, at: usize, lists: &[&str]) -> bool {
        lists.iter().any(|names| self.is(at, names)) && self.is(at + 1, "(")
    }

    pub fn ends_value(&self, at: usize) -> bool {
        let sorts = [Sort::Name, Sort::Text, Sort::Number, Sort::Parameter];
        sorts.iter().any(|sort| self.is_a(at, *sort)) || self.is(at, ") end null")
    }

    /// The star of `SELECT *` and `count(*)` is none.
    pub fn is_arithmetic(&self, at: usize) -> bool {
        self.is(at, "-") || (self.is(at, ARITHMETIC) && self.ends_value(at.wrapping_sub(1)))
    }

    /// That of `SELECT *`.
    pub fn is_star(&self, at: usize) -> bool {
        self.is(at, "*") && self.is(at.wrapping_sub(1), "select distinct , .")
    }

    /// Whether a second run may give another answer.
    pub fn varies(&self) -> bool {
        (0..self.tokens.len()).any(|at| self.is_call(at, &["random randomblob"]))
    }

    pub fn has_outer_join(&self) -> bool {
        (1..self.tokens.len())
            .any(|at| self.is(at, "join") && self.is(at - 1, "left right full outer"))
    }

    /// Where the call that starts here ends.
    pub fn end_of(&self, call: usize) -> Option<usize> {
        Some(self.tokens.get(call + 1)?.partner? + 1)
    }

    /// With its table, if this is a column that is read.
    pub fn column_at(&self, at: usize) -> Option<Range<usize>> {
        let mut start = at;
        while self.is(start.wrapping_sub(1), ".") && start >= 2 {
            start -= 2;
        }
        let before = start.wrapping_sub(1);
        let is_named = self.is(before, "as from join over collate") || self.ends_value(before);
        (self.is_a(at, Sort::Name) && !self.is(at + 1, "( .") && !is_named).then_some(start..at + 1)
    }

    /// It is all of an item after SELECT.
    pub fn is_bare(&self, span: &Range<usize>) -> bool {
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
    pub fn around(&self, at: usize) -> impl Iterator<Item = usize> {
        let brackets =
            std::iter::successors(self.tokens[at].within, |open| self.tokens[*open].within);
        let brackets = brackets.take_while(|open| !self.is(open + 1, "select with"));
        brackets
            .filter_map(|open| open.checked_sub(1))
            .filter(|name| self.is_a(*name, Sort::Name))
    }

    pub fn use_of(&self, span: &Range<usize>) -> Use {
        let (before, after) = (span.start.wrapping_sub(1), span.end);
        let is_number =
            |at: usize| self.is_number(at) || (self.is(at, "-") && self.is_number(at + 1));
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
                false => self.is_number(before.wrapping_sub(1)),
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
    pub fn ranks_across(&self, span: &Range<usize>, used: Use) -> bool {
        let before = span.start.wrapping_sub(1);
        match used {
            Use::Ordered => true,
            Use::Compared { is_number } => {
                is_number && !self.is(span.end + 1, "0") && !self.is(before.wrapping_sub(1), "0")
            }
            _ => false,
        }
    }

    /// What a function gives.
    pub fn guard_call(&mut self, at: usize, is_file: bool) {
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
    }

    /// Each of these aggregates also looks at the units of the rows that count in it.
    pub fn probe(mut self, mut calls: Vec<(usize, String, String)>) -> String {
        calls.sort();
        calls.dedup();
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
            let end = self.past_window(close);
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
