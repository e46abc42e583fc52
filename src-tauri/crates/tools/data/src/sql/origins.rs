//! Whose rows a figure is from, through joins and subqueries.

use std::{collections::BTreeSet, ops::Range};

use super::{rewriting::Rewriting, sqlite::Known, tokens::Sort, tracing::Item};

/// Such a figure is looked up, and is meant to count for each match.
const PER_MATCH: &str = "price rate fee tariff fare points weight unit each preis prix";
/// Of subqueries within subqueries. The work multiplies with each.
const DEEPEST: usize = 6;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Origin {
    /// Without one, the rows are those that the first step sums up.
    pub table: Option<Table>,
    /// The subqueries that hand it on, from the inside.
    pub steps: Vec<Step>,
    is_joined: bool,
    is_looked_up: bool,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Table {
    pub at: usize,
    /// Its alias, or its own name.
    pub called: usize,
    pub stored: String,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Step {
    pub open: usize,
    /// Of the `SELECT` that gives the figure, since a `UNION` has several.
    pub list_end: usize,
    pub called: Option<usize>,
}

/// The origins of what a value adds up, but for products of several tables' figures, which count for
/// each match. A constant and a text have nothing in their place.
type Parts = Option<BTreeSet<Origin>>;

/// A table or a subquery after `FROM` or `JOIN`.
struct Source {
    at: usize,
    called: Option<usize>,
}

pub(super) struct Origins<'a> {
    pub it: &'a Rewriting<'a>,
    pub items: &'a [Item],
    pub known: &'a Known,
}

/// What is added or subtracted here, or is an argument of `coalesce`.
pub(super) fn terms(it: &Rewriting, span: Range<usize>) -> Vec<Range<usize>> {
    let own = || (span.clone()).filter(|at| it.tokens[*at].within == it.tokens[span.start].within);
    let is_whole = own().any(|at| it.is(at, "case select"));
    let signs = own().filter(|at| !is_whole && it.is(*at, "+ - ,") && it.ends_value(at - 1));
    let bounds = Vec::from_iter([span.start - 1].into_iter().chain(signs).chain([span.end]));
    bounds.windows(2).map(|it| it[0] + 1..it[1]).collect()
}

fn sum(all: impl Iterator<Item = Parts>) -> Parts {
    all.flatten().reduce(|all, it| &all | &it)
}

fn product(one: BTreeSet<Origin>, other: BTreeSet<Origin>) -> BTreeSet<Origin> {
    let pairs = one.iter().flat_map(|a| other.iter().map(move |b| (a, b)));
    let alike = pairs.filter(|(a, b)| (&a.table, &a.steps) == (&b.table, &b.steps));
    // Of a quantity and its price, the quantity comes first.
    alike.map(|(a, b)| a.min(b).clone()).collect()
}

impl Origins<'_> {
    /// Those of the term that a join may repeat against its meaning.
    pub fn repeated(&self, term: &Range<usize>) -> impl Iterator<Item = Origin> {
        let all = self.of_term(term.clone(), 0).into_iter().flatten();
        all.filter(|it| it.is_joined && !it.is_looked_up)
    }

    fn of_sum(&self, span: Range<usize>, depth: usize) -> Parts {
        let terms = terms(self.it, span).into_iter();
        sum(terms.map(|term| self.of_term(term, depth)))
    }

    fn of_term(&self, term: Range<usize>, depth: usize) -> Parts {
        const TESTS: &str = "= == <> != < > <= >= is in like between";
        let it = self.it;
        let is_meant = |at: usize| {
            it.is(at, "select over")
                || it.is_call(at, &["avg"])
                || (it.is(at, "*") && it.is(at + 1, "1"))
        };
        if term.clone().any(is_meant) {
            return Some(BTreeSet::new());
        }
        let (mut factors, mut at) = (Vec::new(), term.start);
        while at < term.end {
            let is_summed = it.is_call(at, &["sum total count"]);
            let is_bracket = it.is(at, "(") && !it.is_a(at - 1, Sort::Name);
            let is_group = is_bracket || it.is_call(at, &["round coalesce ifnull"]);
            let open = at + usize::from(!is_bracket);
            let close = (is_summed || is_group).then(|| it.tokens[open].partner);
            let column = it.column_at(at);
            let (start, last) = (
                column.as_ref().map_or(at, |it| it.start),
                close.flatten().unwrap_or(at),
            );
            factors.extend(match column {
                _ if it.is(start - 1, TESTS) || it.is(last + 1, TESTS) => None,
                _ if is_summed => Some(BTreeSet::from([Origin {
                    table: None,
                    steps: Vec::new(),
                    is_joined: false,
                    is_looked_up: false,
                }])),
                _ if last > at => self.of_sum(open + 1..last, depth),
                Some(span) => {
                    let found = self.of_column(&span, &it.key(at), depth);
                    found.unwrap_or(Some(BTreeSet::new()))
                }
                None => None,
            });
            at = last + 1;
        }
        factors.into_iter().reduce(product)
    }

    /// Nothing if no source has that name. `span` is a column or a star, with its table.
    fn of_column(&self, span: &Range<usize>, name: &str, depth: usize) -> Option<Parts> {
        let (it, sources) = (self.it, self.sources(span.start));
        let is_meant = |source: &&Source| {
            span.len() == 1 || (source.called).is_some_and(|at| it.key(at) == it.key(span.start))
        };
        let mut meant = sources.iter().filter(is_meant);
        let parts = meant.find_map(|source| match self.query_at(source.at) {
            Some(open) => self.in_query(open, source.called, name, depth + 1),
            None => self.in_table(source, name),
        })?;
        let joined = |origin: Origin| Origin {
            is_joined: origin.is_joined || sources.len() > 1,
            ..origin
        };
        Some(parts.map(|all| all.into_iter().map(joined).collect()))
    }

    fn in_table(&self, source: &Source, name: &str) -> Option<Parts> {
        let (stored, columns) = self.known.stored.get(&self.it.key(source.at))?;
        columns.contains(name).then_some(())?;
        let mut words = name.split([' ', '_']);
        let origin = Origin {
            table: Some(Table {
                at: source.at,
                called: source.called?,
                stored: stored.clone(),
            }),
            steps: Vec::new(),
            is_joined: false,
            is_looked_up: words.any(|word| PER_MATCH.split(' ').any(|it| it == word)),
        };
        Some((self.known.numeric.contains(name)).then(|| BTreeSet::from([origin])))
    }

    fn in_query(
        &self,
        open: usize,
        called: Option<usize>,
        name: &str,
        depth: usize,
    ) -> Option<Parts> {
        (depth <= DEEPEST).then_some(())?;
        let is_star = |item: &Item| self.it.is(item.value.end - 1, "*");
        let items = Vec::from_iter(Item::all_in(self.items, open));
        let selects = Vec::from_iter(items.chunk_by(|a, b| a.list == b.list));
        let is_named = |item: &&Item| !is_star(item) && item.names == [name];
        let place = selects.first()?.iter().position(is_named);
        let of_select = |select: &&[&Item]| {
            let parts = match place.and_then(|at| select.get(at)) {
                Some(item) if !is_star(item) => self.of_sum(item.value.clone(), depth),
                _ => (select.iter().filter(|item| is_star(item)))
                    .find_map(|star| self.of_column(&star.value, name, depth))?,
            };
            let handed_on = |mut origin: Origin| {
                origin.steps.push(Step {
                    open,
                    list_end: select[0].list.end,
                    called,
                });
                origin
            };
            Some(parts.map(|all| all.into_iter().map(handed_on).collect()))
        };
        let all = Vec::from_iter(selects.iter().filter_map(of_select));
        (!all.is_empty()).then(|| sum(all.into_iter()))
    }

    /// Those of the `SELECT` that `at` is in.
    fn sources(&self, at: usize) -> Vec<Source> {
        let (it, within) = (self.it, self.it.query_of(at));
        let level = || (0..it.tokens.len()).filter(|at| it.tokens[*at].within == within);
        let select = level().rfind(|own| *own < at && it.is(*own, "select"));
        let ends = "where group having window order limit union except intersect";
        let own = level().skip_while(|at| Some(*at) <= select);
        let own = own.take_while(|at| !it.is(*at, ends));
        let from = own.skip_while(|at| !it.is(*at, "from") || it.is(at - 1, "distinct"));
        let starts = from.filter(|at| it.is(*at, "from join ,")).map(|at| at + 1);
        let source = |at: usize| {
            let last = it.tokens.get(at)?.partner.unwrap_or(at);
            let alias = last + 1 + usize::from(it.is(last + 1, "as"));
            let is_alias =
                it.is_a(alias, Sort::Name) && !it.is(alias, "left right full outer natural");
            let called = is_alias.then_some(alias).or((last == at).then_some(at));
            Some(Source { at, called })
        };
        starts.filter_map(source).collect()
    }

    /// The bracket of the subquery that stands here, or that a `WITH` has given this name.
    fn query_at(&self, at: usize) -> Option<usize> {
        let it = self.it;
        let is_it = |open: &usize| {
            let has_ended = it.tokens[*open].partner.is_some_and(|close| close < at);
            has_ended && (it.name_of(*open)).is_some_and(|name| it.key(name) == it.key(at))
        };
        let mut opens = (0..=at).filter(|at| it.is(*at, "(") && it.is(at + 1, "select with"));
        opens.rfind(|open| *open == at || is_it(open))
    }
}
