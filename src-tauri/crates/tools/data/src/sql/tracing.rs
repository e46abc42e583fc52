//! What each `SELECT` of a statement gives, and under which names, so that a column can be followed
//! through subqueries.

use std::{
    collections::{BTreeSet, HashMap},
    ops::Range,
};

use deskhand_table::{Column, Kind, key};

use super::{
    rewriting::{CHOICES, MATHS, Rewriting},
    tokens::{Clause, Sort},
};

/// One of the results after a `SELECT`.
pub(super) struct Item {
    pub value: Range<usize>,
    pub has_alias: bool,
    /// The key of its name, or several for a star that a `WITH` renames.
    pub names: Vec<String>,
    /// All of that `SELECT`'s results.
    pub list: Range<usize>,
    /// From bracket to bracket, unless it is the outermost.
    pub query: Option<Range<usize>>,
}

impl Item {
    /// Those of the subquery in this bracket.
    pub fn all_in(items: &[Self], open: usize) -> impl Iterator<Item = &Self> {
        let is_its = move |item: &&Self| item.query.as_ref().is_some_and(|it| it.start == open);
        items.iter().filter(is_its)
    }
}

impl Rewriting<'_> {
    /// Those of a subquery come before those of the query around it.
    pub fn items(&self) -> Vec<Item> {
        let mut items = Vec::new();
        for select in (0..self.tokens.len()).filter(|at| self.is(*at, "select")) {
            let within = self.tokens[select].within;
            let close = within.and_then(|open| self.tokens[open].partner);
            let start = select + 1 + usize::from(self.is(select + 1, "distinct all"));
            let last = close.unwrap_or(self.tokens.len()).max(start);
            let level = || (start..last).filter(|at| self.tokens[*at].within == within);
            let ends = "from where group order limit union except intersect window ;";
            let end = level().find(|at| self.is(*at, ends)).unwrap_or(last);
            let commas = level().filter(|at| *at < end && self.is(*at, ","));
            let (mut from, mut renamed) = (start, self.renamed(within).into_iter());
            for to in commas.chain([end]) {
                let span = std::mem::replace(&mut from, to + 1)..to;
                if span.is_empty() {
                    continue;
                }
                let name = to - 1;
                let before =
                    name.wrapping_sub(1 + usize::from(self.is(name.wrapping_sub(1), "as")));
                let is_named = self.is_a(name, Sort::Name);
                let has_alias = is_named && span.contains(&before) && self.ends_value(before);
                let own = (has_alias || self.column_at(name) == Some(span.clone()))
                    .then(|| self.key(name));
                items.push(Item {
                    names: match self.is(name, "*") {
                        true => renamed.by_ref().collect(),
                        false => renamed.next().or(own).into_iter().collect(),
                    },
                    value: span.start..if has_alias { before + 1 } else { to },
                    has_alias,
                    list: start..end,
                    query: within.zip(close).map(|(open, close)| open..close),
                });
            }
        }
        items.sort_by_key(|item| item.query.as_ref().map_or(usize::MAX, |it| it.end));
        items
    }

    fn renamed(&self, open: Option<usize>) -> Vec<String> {
        let list = open.and_then(|open| self.renaming(open));
        self.keys(list.unwrap_or_default()).collect()
    }

    /// What comes before the `AS` of a `WITH`, given its subquery's bracket.
    fn before_as(&self, open: usize) -> Option<usize> {
        let word = (0..open).rfind(|at| !self.is(*at, "not materialized"))?;
        word.checked_sub(1).filter(|_| self.is(word, "as"))
    }

    /// The list in `WITH t(a, b) AS (`, up to its closing bracket.
    pub fn renaming(&self, open: usize) -> Option<Range<usize>> {
        let close = self.before_as(open).filter(|at| self.is(*at, ")"))?;
        Some(self.tokens[close].partner?..close)
    }

    /// Where a `WITH` names the subquery in this bracket.
    pub fn name_of(&self, open: usize) -> Option<usize> {
        match self.renaming(open) {
            Some(list) => list.start.checked_sub(1),
            None => self.before_as(open),
        }
    }

    pub fn key(&self, at: usize) -> String {
        key(&self.tokens[at].content())
    }

    pub fn keys(&self, span: Range<usize>) -> impl Iterator<Item = String> {
        span.filter(|at| self.is_a(*at, Sort::Name))
            .map(|at| self.key(at))
    }

    pub fn is_column(&self, span: &Range<usize>) -> bool {
        self.column_at(span.end - 1).as_ref() == Some(span)
    }

    /// The column that each name stands for, by its key, and the keys of what is computed.
    pub fn meanings<'c>(
        &self,
        items: &[Item],
        columns: &[&'c Column],
    ) -> (HashMap<String, &'c Column>, BTreeSet<String>) {
        // Of namesakes in several tables, the one that needs most care.
        let mut sorted = columns.to_vec();
        sorted.sort_by_key(|it| {
            (
                it.doubt.is_some(),
                it.mixtures().count(),
                it.flaw.is_some(),
                it.kind != Kind::Number,
                it.missing > 0,
            )
        });
        let mut meant: HashMap<_, _> = sorted.into_iter().map(|it| (key(&it.name), it)).collect();
        let mut computed = BTreeSet::new();
        for Item { value, names, .. } in items {
            let last = value.end - 1;
            let names = names.iter().cloned();
            if self.is(last, "*") {
                meant.extend(names.zip(columns.iter().copied()));
            } else if !self.is_column(value) || computed.contains(&self.key(last)) {
                computed.extend(names);
            } else if let Some(column) = meant.get(&self.key(last)).copied() {
                meant.extend(names.map(|name| (name, column)));
            }
        }
        (meant, computed)
    }

    /// With all the arithmetic that it is part of, as in `abs(-cost * 2)`.
    pub fn expression(&self, span: &Range<usize>) -> Range<usize> {
        let Range { mut start, mut end } = *span;
        let is_part = |at: usize| {
            let sorts = [Sort::Name, Sort::Number, Sort::Parameter];
            self.is(at, "+ - * / % .") || sorts.iter().any(|sort| self.is_a(at, *sort))
        };
        loop {
            let (before, partner) = (start.wrapping_sub(1), |at: usize| self.tokens[at].partner);
            let is_open = self.is(start, "+ - * / % .") || self.is(before, "+ - * / % .");
            let goes_on = self.is(end, "+ - * / % . (") || self.is(end - 1, "+ - * / % .");
            if is_open && is_part(before) {
                start = before;
            } else if let Some(open) = (is_open && self.is(before, ")"))
                .then(|| partner(before))
                .flatten()
            {
                start = open - usize::from(self.is_a(open.wrapping_sub(1), Sort::Name));
            } else if goes_on && is_part(end) {
                end += 1;
            } else if let Some(close) = self.is(end, "(").then(|| partner(end)).flatten() {
                end = close + 1;
            } else if let Some(open) = self.tokens[start].within
                && let Some(close) = partner(open)
                && let is_call = self.is_call(open.wrapping_sub(1), &[MATHS, CHOICES])
                && (is_call
                    || ((before, end) == (open, close)
                        && !self.is_a(open.wrapping_sub(1), Sort::Name)))
            {
                (start, end) = (open - usize::from(is_call), close + 1);
            } else {
                return start..end;
            }
        }
    }

    /// Where the rows are sorted by it, by its name or its place.
    pub fn sort_key(&self, item: &Item) -> Option<usize> {
        let within = self.tokens[item.value.start].within;
        let level = |at: &usize| self.tokens[*at].within == within;
        let earlier = (item.list.start..item.value.start).filter(level);
        let place = (earlier.filter(|at| self.is(*at, ",")).count() + 1).to_string();
        (item.list.end..self.tokens.len())
            .filter(level)
            .find(|&at| {
                self.tokens[at].clause == Clause::Order
                    && self.is(at - 1, "by ,")
                    && (self.is(at, &place)
                        || (item.has_alias && item.names.contains(&self.key(at))))
            })
    }

    /// The values that rows must share to be ranked by the sort key at `key`: the keys before it,
    /// and those of its window's partition.
    pub fn ties(&self, key: usize, items: &[Item]) -> Vec<Range<usize>> {
        let within = self.tokens[key].within;
        let level = (within.unwrap_or(0)..key).filter(|at| self.tokens[*at].within == within);
        let starts = level.clone().filter(|at| self.is(*at, "partition order"));
        let Some(start) = starts
            .min()
            .filter(|_| self.tokens[key].clause == Clause::Order)
        else {
            return Vec::new();
        };
        let marks = level.filter(|at| *at > start && self.is(*at, "by , order asc desc nulls"));
        let marks = Vec::from_iter(marks);
        let keys = marks.windows(2).filter(|pair| self.is(pair[0], "by ,"));
        let meant = |span: Range<usize>| {
            let named = |item: &&Item| self.sort_key(item) == Some(span.start) && span.len() == 1;
            let item = items.iter().find(named);
            item.map_or(span, |it| it.value.clone())
        };
        keys.map(|pair| meant(pair[0] + 1..pair[1])).collect()
    }
}
