//! A join repeats a row for each of its matches, so an invoice with two payments is summed twice.

use super::{
    comparisons::Twin,
    functions::SAME_UNIT,
    nulls::words,
    origins::{Origin, Origins, terms},
    rewriting::Rewriting,
    sqlite::Known,
    tokens::{literal, quoted},
    tracing::Item,
};

/// The statement with each such sum made to fail if it meets a row twice. Leaves `it` as it is.
pub(super) fn counted(it: &mut Rewriting, items: &[Item], known: &Known) -> Option<Twin> {
    let (origins, mut checks) = (Origins { it, items, known }, Vec::new());
    for call in (0..it.tokens.len()).filter(|at| it.is_call(*at, &["sum total avg"])) {
        let end = it.end_of(call).filter(|end| !it.is(*end, "over filter"));
        let Some(end) = end.filter(|_| !it.is(call + 2, "distinct")) else {
            continue;
        };
        for term in terms(it, call + 2..end - 1) {
            let repeated = origins.repeated(&term);
            let (figure, value) = (it.joined(term.clone()), words(it, &term));
            checks
                .extend(repeated.map(|origin| (call..end, figure.clone(), value.clone(), origin)));
        }
    }
    checks.first()?;
    let texts = it.texts.clone();
    for (number, (call, figure, value, origin)) in checks.into_iter().enumerate() {
        let table = (origin.table.as_ref()).map_or("a subquery".into(), |table| {
            format!("\"{}\"", it.tokens[table.at].content())
        });
        let message = literal(&format!(
            "The join repeats some rows of {table}, once for each of their matches, so {value} would count several times. Sum up the other table first, as in JOIN (SELECT id, sum(paid) AS paid FROM payments GROUP BY id). If it is to count for each match, write {value} * 1"
        ));
        let row = row_of(it, items, &origin, number);
        let row = format!("CASE WHEN ({figure}) <> 0 THEN {row} END");
        let more = format!("count({row}), count(DISTINCT {row}), {message}");
        it.wrap(&call, SAME_UNIT, &more);
    }
    let sql = it.joined(0..it.tokens.len());
    it.texts = texts;
    Some(Twin { sql, doubt: None })
}

/// What tells the origin's rows apart. Each subquery on the way gets a column that hands it on.
fn row_of(it: &mut Rewriting, items: &[Item], origin: &Origin, number: usize) -> String {
    let mut row = "row_number() OVER ()".to_owned();
    if let Some(table) = &origin.table {
        // A view has no rowid.
        let called = it.tokens[table.called].text;
        let alias = if table.called == table.at { called } else { "" };
        it.texts[table.at] = format!(" {} {alias}", quoted(&table.stored));
        row = format!("{called}._rowid_");
    }
    for (depth, step) in origin.steps.iter().enumerate() {
        let name = format!("deskhand_row_{number}_{depth}");
        let mut ends = Vec::from_iter(Item::all_in(items, step.open).map(|it| it.list.end));
        ends.dedup();
        for end in ends {
            let own = if end == step.list_end { &row } else { "NULL" };
            it.texts[end].insert_str(0, &format!(", {own} AS {name} "));
        }
        if let Some(names) = it.renaming(step.open) {
            it.texts[names.end].insert_str(0, &format!(", {name}"));
        }
        row = match step.called {
            Some(at) => format!("{}.{name}", it.tokens[at].text),
            None => name,
        };
    }
    row
}
