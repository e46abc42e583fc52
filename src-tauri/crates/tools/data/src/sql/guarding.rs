//! Puts guards into a query wherever SQLite would take text for a number or mix units.
//!
//! A guard stops the query only when it meets such a value, so one that filters those rows out goes
//! through. It goes by the words next to a name, as SQLite shows nobody its parse tree.

use std::{
    collections::{BTreeSet, HashMap},
    ops::Range,
};

use deskhand_table::{Column, Kind, Moment, Scale, key};
use deskhand_tool::ToolError;

use super::{
    batch::{Batch, Params},
    blanks,
    comparisons::{self, Comparison, Names, Twin},
    days, divisions,
    functions::{self, AS_NUMBER, AS_TIME, BY_SCALE, FILLED, ON_SCALE, ONLY_NUMBER},
    nulls, offsets, repeats,
    rewriting::{CHOICES, COUNTS, EXTREMES, Rewriting, SUMS, Use},
    slips,
    sought::{self, Sought},
    sqlite::Known,
    tokens::{self, Clause, Sort, literal, quoted},
    truths,
    units::Units,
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
    pub twins: Vec<Twin>,
    /// Or picks the first rows of an order.
    pub aggregates: bool,
    pub computes: bool,
    /// The keys of the results that it only lists.
    pub listed: BTreeSet<String>,
    /// What picks its rows, if it is a single `SELECT`.
    pub sought: Vec<Sought>,
    /// The columns that it sorts by and that may be text, each with whether in `min` or `max`.
    pub ranked: Vec<(String, bool)>,
    /// The keys of a file's columns whose values it may compare with each other, or with `labels`.
    pub compared: BTreeSet<String>,
    pub labels: Vec<String>,
    /// The keys of all its names.
    pub names: BTreeSet<String>,
}

pub(super) fn names(sql: &str) -> BTreeSet<String> {
    let names = tokens::of(sql)
        .into_iter()
        .filter(|it| matches!(it.sort, Sort::Name | Sort::Keyword));
    names.map(|it| key(&it.content())).collect()
}

/// `columns` gives those of a file's tables that a statement uses, and nothing for a database, whose
/// columns may hold anything. With `folds_case`, `LIKE` ignores the case of any letter.
pub(super) fn guard_all<'c>(
    batch: &Batch,
    known: &Known,
    folds_case: bool,
    columns: impl Fn(&str) -> Option<Vec<&'c Column>>,
) -> Result<Vec<Guarded>> {
    let mut params = batch.params.clone();
    let each = |(number, sql): (usize, &String)| {
        guard(
            sql,
            number,
            &mut params,
            known,
            folds_case,
            columns(sql).as_deref(),
        )
    };
    batch.statements.iter().enumerate().map(each).collect()
}

fn guard(
    sql: &str,
    number: usize,
    params: &mut Params,
    known: &Known,
    folds_case: bool,
    columns: Option<&[&Column]>,
) -> Result<Guarded> {
    let sql = &with_places_named(sql, columns.unwrap_or_default());
    let mut it = Rewriting::new(sql, &known.names);
    let all = 0..it.tokens.len();
    let mut guarded = Guarded {
        plain: it.joined(all.clone()),
        names: names(sql),
        ..Guarded::default()
    };
    it.bind(params);
    let has = |words| all.clone().any(|at| it.is(at, words));
    let sums_up = has("over")
        || all
            .clone()
            .any(|at| it.is_call(at, &[SUMS, EXTREMES, COUNTS]));
    guarded.aggregates = sums_up || (has("order") && has("limit"));
    guarded.computes = sums_up || all.clone().any(|at| it.is_arithmetic(at));
    // A guard must not end up in the schema, as it would in a view or a CHECK.
    let is_copy = it.is(0, "create") && has("select") && !has("view trigger");
    if !is_copy && !it.is(0, "select with values insert replace update delete") {
        guarded.guarded.clone_from(&guarded.plain);
        return Ok(guarded);
    }
    let is_single =
        it.is(0, "select") && !has("filter") && !(1..all.end).any(|at| it.is(at, "select"));
    let merges = has("group partition except intersect")
        || (has("union") && !has("all"))
        || (has("distinct") && (sums_up || has("join")));
    // These compare columns that they do not name.
    if has("natural") || (merges && all.clone().any(|at| it.is_star(at))) {
        let columns = columns.unwrap_or_default().iter();
        guarded.compared.extend(columns.map(|it| key(&it.name)));
    }
    let items = it.items();
    let (meant, computed) = it.meanings(&items, columns.unwrap_or_default());
    let stored = known.names.iter().map(|name| key(name));
    guarded.listed = stored
        .chain(meant.keys().cloned())
        .filter(|name| !computed.contains(name))
        .collect();
    let mut units = Units::trace(&it, &items, &meant, number);
    let nulls = nulls::guards(&it, &items, &computed, guarded.aggregates);
    blanks::guard(&mut it, &meant, guarded.aggregates);
    refuse_clocks(&it, &meant)?;
    for at in all.clone() {
        let Some(span) = it.column_at(at) else {
            it.guard_call(at, columns.is_some());
            if columns.is_some() {
                guarded
                    .sought
                    .extend(sought::respell(&mut it, at, &meant)?.filter(|_| is_single));
                guarded.labels.extend(sought::compared(&it, at));
            }
            continue;
        };
        let (name, used, table) = (it.key(at), it.use_of(&span), it.joined(span.start..at));
        let is_compared = merges || !matches!(used, Use::Listed | Use::Ordered);
        let column = meant.get(&name).filter(|_| is_compared);
        guarded.compared.extend(column.map(|it| key(&it.name)));
        // There it names a result, which is guarded where it is computed.
        let is_result = computed.contains(&name)
            && used == Use::Ordered
            && it.tokens[at].clause == Clause::Order
            && items.iter().any(|item| {
                item.has_alias
                    && item.names == [name.clone()]
                    && it.tokens[item.value.start].within == it.tokens[at].within
            });
        if let Some(column) = meant.get(&name).filter(|_| !computed.contains(&name)) {
            slips::check(&mut it, &span, column, &meant)?;
        }
        let is_indexed = known.numeric.contains(&name) && !computed.contains(&name);
        match meant.get(&name) {
            Some(_) if is_result => {}
            column if !is_indexed && truths::guard(&mut it, &span, column.copied(), used) => {}
            Some(column) => guard_column(&mut it, &span, column, used, &mut guarded.doubt)?,
            None => {
                // A guard would keep a comparison from using the column's index.
                let is_figured = used == Use::Calculated
                    || (used == Use::Compared { is_number: true } && !is_indexed);
                if used == Use::Ordered && !is_indexed && !computed.contains(&name) {
                    let is_extreme = it.around(at).any(|call| it.is(call, EXTREMES));
                    guarded.ranked.push((it.tokens[at].content(), is_extreme));
                }
                // In a database, CAST is how one asks for SQLite's own reading.
                if is_figured && (columns.is_some() || !it.is(span.start.wrapping_sub(2), "cast")) {
                    it.wrap(&span, AS_NUMBER, &literal(&it.tokens[at].content()));
                }
            }
        }
        if !is_result {
            units.guard(&mut it, &span, &table);
        }
    }
    days::widen(&mut it, &meant, &items);
    if meant.values().any(|it| it.has_offsets) {
        offsets::keep_clocks(&mut it);
    }
    slips::match_date_parts(&mut it, &items);
    for (span, more) in nulls {
        it.wrap(&span, FILLED, &more);
    }
    let comparisons = Comparison::all(&it);
    for comparison in comparisons.iter().filter(|_| folds_case) {
        comparison.fold_case(&mut it);
    }
    let names = Names {
        meant: &meant,
        computed: &computed,
        items: &items,
        known,
    };
    let twins = [
        repeats::counted(&mut it, &items, known),
        comparisons::filled(&mut it, &comparisons, &names),
        divisions::exact(&mut it),
    ];
    guarded.twins = twins.into_iter().flatten().collect();
    divisions::guard_write(&mut it);
    guarded.doubt = units.message.or(guarded.doubt);
    guarded.guarded = it.joined(all);
    guarded.probe = (!units.calls.is_empty()).then(|| it.probe(units.calls));
    Ok(guarded)
}

/// In `SELECT * FROM t ORDER BY 2`, only a name could be guarded.
fn with_places_named(sql: &str, columns: &[&Column]) -> String {
    let mut it = Rewriting::new(sql, &[]);
    let all = 0..it.tokens.len();
    let is_one_table = it.is_a(3, Sort::Name)
        && it.is(4, "where order")
        && !all.clone().skip(1).any(|at| it.is(at, "select"));
    if !(it.is(0, "select") && it.is(1, "*") && is_one_table) {
        return sql.into();
    }
    for at in 5..all.end {
        let is_place = it.tokens[at].clause == Clause::Order
            && it.tokens[at].within.is_none()
            && it.is(at - 1, "by ,")
            && !it.is_arithmetic(at + 1);
        let place = it.tokens[at]
            .text
            .parse::<usize>()
            .ok()
            .filter(|_| is_place);
        if let Some(column) = place.and_then(|place| columns.get(place.wrapping_sub(1))) {
            it.texts[at] = quoted(&column.name);
        }
    }
    it.joined(all)
}

/// Names all the times that it computes with, so that one more call settles them.
fn refuse_clocks(it: &Rewriting, meant: &HashMap<String, &Column>) -> Result<()> {
    let figured = (0..it.tokens.len()).filter_map(|at| {
        let column = meant
            .get(&it.key(at))
            .filter(|it| it.scale == Some(Scale::Clock))?;
        let used = it.use_of(&it.column_at(at)?);
        matches!(used, Use::Calculated | Use::Compared { is_number: true }).then_some(&column.name)
    });
    match &Vec::from_iter(BTreeSet::from_iter(figured))[..] {
        [] => Ok(()),
        names => Err(ToolError::invalid(functions::as_hours("7:30", names) + ".")),
    }
}

fn guard_column(
    it: &mut Rewriting,
    span: &Range<usize>,
    column: &Column,
    used: Use,
    doubt: &mut Option<String>,
) -> Result<()> {
    let at = span.end - 1;
    let is_figured = matches!(used, Use::Calculated | Use::Compared { is_number: true });
    let is_ranked = is_figured || matches!(used, Use::Ordered | Use::Compared { .. });
    let is_timed = it
        .around(at)
        .next()
        .is_some_and(|call| it.is(call, "julianday unixepoch strftime time timediff"));
    if let Some(doubt) = column.doubt.as_ref().filter(|_| used != Use::Listed) {
        return Err(ToolError::invalid(doubt));
    }
    if let Some(why) = column.unranked.as_ref().filter(|_| is_ranked) {
        return Err(ToolError::invalid(why));
    }
    let is_date = |sign: usize, other: usize| {
        let given = (it.given(other)).filter(|_| it.is(sign, "= == <> != < > <= >= between like"));
        given.is_some_and(|it| {
            it.as_str()
                .and_then(|it| Moment::certain(it.trim_end_matches(['%', '-'])))
                .is_some()
        })
    };
    let is_read_as_date =
        is_timed || (it.around(at).take(1)).any(|call| it.is(call, "date datetime"));
    let is_dated = (column.may_be_dates && is_read_as_date)
        || is_date(span.end, span.end + 1)
        || is_date(span.start.wrapping_sub(1), span.start.wrapping_sub(2));
    match (&column.flaw, column.kind) {
        (_, Kind::Number) if is_dated => Err(ToolError::invalid(format!(
            "\"{}\" holds numbers here, and no dates. Look at some of them, and compare it with a number of that form.",
            column.name
        ))),
        (Some(flaw), Kind::Date)
            if is_ranked || used == Use::Read || it.is(span.end, "= == <> != like glob in") =>
        {
            Err(ToolError::invalid(flaw))
        }
        (_, Kind::Date) if used != Use::Calculated => Ok(()),
        (_, Kind::Number)
            if column.is_duration
                && used == Use::Read
                && !it.around(at).any(|call| it.is(call, "printf format cast")) =>
        {
            Err(ToolError::invalid(format!(
                "\"{}\" holds numbers here, with 7:30 as 7.5, and no text. Compute with it as it is.",
                column.name
            )))
        }
        (flaw, Kind::Number) => {
            let is_equated = it.is(span.end, "= == <> !=") && it.is_number(span.end + 1);
            if column.has_own_units() && (is_ranked || is_equated) {
                it.texts[at] = quoted(&format!("{} (number)", column.name));
                *doubt = column.mixed.as_ref().map(|mixed| mixed.message.clone());
                if it.tokens[at].clause == Clause::Select
                    && used == Use::Ordered
                    && it.is_bare(span)
                {
                    return Err(ToolError::invalid(doubt.take().unwrap_or_default()));
                }
            }
            if let Some(flaw) = flaw.as_ref().filter(|_| is_ranked) {
                it.wrap(span, ONLY_NUMBER, &literal(flaw));
            }
            Ok(())
        }
        _ => {
            let is_extreme =
                used == Use::Ordered && it.around(at).any(|call| it.is(call, EXTREMES));
            let is_figured = is_figured || (is_extreme && column.has_numbers);
            if is_figured || is_timed {
                it.wrap(
                    span,
                    if is_figured { AS_NUMBER } else { AS_TIME },
                    &literal(&column.name),
                );
            } else if column.scale.is_some() && (is_extreme || matches!(used, Use::Compared { .. }))
            {
                it.wrap(span, ON_SCALE, "");
            }
            // A column's own collation is lost in a function or a CASE, and one that is written is not.
            let is_passed_on = is_ranked && used != Use::Ordered
                || it.is(span.start.wrapping_sub(1), "then else")
                || (it.around(at).take(1))
                    .any(|call| it.is_call(call, &[EXTREMES, CHOICES, "time trim"]));
            if column.scale.is_some() && is_passed_on {
                it.texts[at] += &format!(" COLLATE {BY_SCALE}");
            }
            Ok(())
        }
    }
}
