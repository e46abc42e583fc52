//! A join repeats a row for each of its matches, so an invoice with two payments is summed twice.

use std::{collections::BTreeSet, ops::Range};

use super::{
    comparisons::Twin,
    functions::SAME_UNIT,
    nulls::words,
    rewriting::Rewriting,
    sqlite::Known,
    tokens::{Sort, literal, quoted},
};

/// Such a figure is looked up, and is meant to count for each match.
const PER_MATCH: &str = "price rate fee tariff fare points weight unit each preis prix";

/// A table after `FROM` or `JOIN`.
struct Source<'k> {
    at: usize,
    /// Its alias, or its own name.
    called: usize,
    stored: &'k str,
    columns: &'k BTreeSet<String>,
}

/// The statement with each such sum made to fail if it meets a row twice. Leaves `it` as it is.
pub(super) fn counted(it: &mut Rewriting, known: &Known) -> Option<Twin> {
    let mut checks = Vec::new();
    for call in (0..it.tokens.len()).filter(|at| it.is_call(*at, &["sum total avg"])) {
        let end = it.end_of(call).filter(|end| !it.is(*end, "over filter"));
        let Some(end) = end.filter(|_| !it.is(call + 2, "distinct")) else {
            continue;
        };
        let sources = sources(it, call, known);
        for term in terms(it, call + 1) {
            if let Some(source) = only_source(it, &term, &sources, known) {
                let (value, table) = (words(it, &term), it.tokens[source.at].content());
                let row = format!(
                    "CASE WHEN ({}) <> 0 THEN {}._rowid_ END",
                    it.joined(term),
                    it.tokens[source.called].text
                );
                let message = literal(&format!(
                    "The join repeats some rows of \"{table}\", once for each of their matches, so {value} would count several times. Sum up the other table first, as in JOIN (SELECT id, sum(paid) AS paid FROM payments GROUP BY id). If it is to count for each match, write {value} * 1"
                ));
                let alias = (source.called == source.at).then(|| it.tokens[source.at].text);
                let stored = format!(" {} {}", quoted(source.stored), alias.unwrap_or_default());
                let more = format!("count({row}), count(DISTINCT {row}), {message}");
                checks.push((call..end, more, source.at, stored));
            }
        }
    }
    checks.first()?;
    let texts = it.texts.clone();
    for (call, more, at, stored) in checks {
        it.wrap(&call, SAME_UNIT, &more);
        it.texts[at] = stored;
    }
    let sql = it.joined(0..it.tokens.len());
    it.texts = texts;
    Some(Twin { sql, doubt: None })
}

/// Those of the `SELECT` that the call is in, if that has a join.
fn sources<'k>(it: &Rewriting, call: usize, known: &'k Known) -> Vec<Source<'k>> {
    let within = it.query_of(call);
    let level = || (0..it.tokens.len()).filter(|at| it.tokens[*at].within == within);
    let select = level().rfind(|at| *at < call && it.is(*at, "select"));
    let from = level().skip_while(|at| Some(*at) <= select || !it.is(*at, "from"));
    let from = from.take_while(|at| !it.is(*at, "where group having order union except intersect"));
    let starts = Vec::from_iter(from.filter(|at| it.is(*at, "from join ,")).map(|at| at + 1));
    let source = |at: &usize| {
        it.is_a(*at, Sort::Name).then_some(())?;
        let (stored, columns) = known.stored.get(&it.key(*at))?;
        let alias = at + 1 + usize::from(it.is(at + 1, "as"));
        let is_alias = it.is_a(alias, Sort::Name) && !it.is(alias, "left right full outer natural");
        Some(Source {
            at: *at,
            called: if is_alias { alias } else { *at },
            stored,
            columns,
        })
    };
    let joined = starts.iter().filter(|_| starts.len() > 1);
    joined.filter_map(source).collect()
}

/// What is added or subtracted inside this bracket.
fn terms(it: &Rewriting, open: usize) -> Vec<Range<usize>> {
    let close = it.tokens[open].partner.unwrap_or(open);
    let own = || (open + 1..close).filter(|at| it.tokens[*at].within == Some(open));
    let is_whole = own().any(|at| it.is(at, "case"));
    let signs = own().filter(|at| !is_whole && it.is(*at, "+ -") && it.ends_value(at - 1));
    let bounds = Vec::from_iter([open].into_iter().chain(signs).chain([close]));
    bounds.windows(2).map(|it| it[0] + 1..it[1]).collect()
}

/// The table that all of the term's figures are from. A product with another's is per match.
fn only_source<'s>(
    it: &Rewriting,
    term: &Range<usize>,
    sources: &'s [Source<'s>],
    known: &Known,
) -> Option<&'s Source<'s>> {
    let is_meant = |at: usize| it.is(at, "select") || (it.is(at, "*") && it.is(at + 1, "1"));
    (!term.clone().any(is_meant)).then_some(())?;
    let mut found = BTreeSet::new();
    for span in term.clone().filter_map(|at| it.column_at(at)) {
        let name = it.key(span.end - 1);
        let has_it = |source: &Source| match span.len() {
            1 => source.columns.contains(&name),
            _ => it.key(source.called) == it.key(span.start),
        };
        let source = sources.iter().position(has_it)?;
        let mut words = name.split([' ', '_']);
        let is_looked_up = words.any(|word| PER_MATCH.split(' ').any(|it| it == word));
        let is_tested = it.is(span.end, "= == <> != < > <= >= is in like between");
        if known.numeric.contains(&name) && !is_tested {
            found.insert((source, is_looked_up));
        }
    }
    let (source, is_looked_up) = found.pop_first()?;
    (!is_looked_up && found.iter().all(|it| it.0 == source)).then(|| &sources[source])
}
