//! Guards against adding up or ranking different units, or debits and credits without a sign.

use std::{
    collections::{BTreeSet, HashMap},
    ops::Range,
};

use deskhand_table::{Column, is_exchange_rate, key};

use super::{
    functions::ONE_UNIT,
    rewriting::{COUNTS, EXTREMES, Rewriting, SUMS},
    tokens::{Sort, literal, quoted},
    tracing::Item,
};

/// Of a value whose unit may differ from row to row.
#[derive(Clone)]
struct Mixture {
    /// The column that holds the unit.
    by: String,
    message: String,
    takes_price: bool,
    /// Debits and credits can be ranked.
    is_sides: bool,
    /// The subquery's result that has to be of one unit, as it does not hand that on, and its table.
    last_seen: Option<(usize, String)>,
}

pub(super) struct Units<'a> {
    items: &'a [Item],
    meant: &'a HashMap<String, &'a Column>,
    /// What subqueries give, each with where it is not meant.
    derived: Vec<(String, Range<usize>, Vec<Mixture>)>,
    /// Tells this statement's guards from those of others.
    number: usize,
    wrapped: BTreeSet<(usize, String)>,
    /// Each aggregate that is to be probed, with the unit and the message.
    pub calls: Vec<(usize, String, String)>,
    /// Of the last guard.
    pub message: Option<String>,
}

impl<'a> Units<'a> {
    pub fn trace(
        it: &Rewriting,
        items: &'a [Item],
        meant: &'a HashMap<String, &'a Column>,
        number: usize,
    ) -> Self {
        let (derived, wrapped, calls, message) = Default::default();
        let mut units = Self {
            items,
            meant,
            derived,
            number,
            wrapped,
            calls,
            message,
        };
        for (place, item) in items.iter().enumerate() {
            let (Some(query), [name]) = (&item.query, item.names.as_slice()) else {
                continue;
            };
            let mut all = Vec::new();
            for span in item.value.clone().filter_map(|at| it.column_at(at)) {
                let at = span.end - 1;
                if it.around(at).any(|call| it.is(call, COUNTS)) || it.is(span.start - 1, "when by")
                {
                    continue;
                }
                for mut mixture in units.of(it, at) {
                    let is_handed_on = items.iter().any(|other| {
                        other.list == item.list
                            && (it.is_star(other.value.end - 1)
                                || other.names == [key(&mixture.by)])
                    });
                    if !is_handed_on {
                        mixture
                            .last_seen
                            .get_or_insert((place, it.joined(span.start..at)));
                    }
                    all.extend((!converts(it, &item.value, &mixture)).then_some(mixture));
                }
            }
            units.derived.push((name.clone(), query.clone(), all));
        }
        units
    }

    fn of(&self, it: &Rewriting, at: usize) -> Vec<Mixture> {
        let name = it.key(at);
        let mut derived = self.derived.iter().rev();
        if let Some(found) = derived
            .find(|(own, query, _)| *own == name && !query.contains(&at) && it.may_read(at, query))
        {
            return found.2.clone();
        }
        let Some(column) = self.meant.get(&name) else {
            return Vec::new();
        };
        let both = [(&column.mixed, false), (&column.sides, true)];
        let mixture = |(mixed, is_sides): (&Option<deskhand_table::Mixed>, bool)| {
            let mixed = mixed.as_ref()?;
            Some(Mixture {
                by: (mixed.by.clone()).unwrap_or(format!("{} (unit)", column.name)),
                message: mixed.message.clone(),
                takes_price: mixed.takes_price,
                is_sides,
                last_seen: None,
            })
        };
        both.into_iter().filter_map(mixture).collect()
    }

    /// For the column that is read at `span`.
    pub fn guard(&mut self, it: &mut Rewriting, span: &Range<usize>, table: &str) {
        let at = span.end - 1;
        for mixture in self.of(it, at) {
            let aggregates = [SUMS, if mixture.is_sides { SUMS } else { EXTREMES }];
            let call = it.around(at).find(|call| it.is_call(*call, &aggregates));
            let value = match call {
                Some(call) => call..it.end_of(call).unwrap_or(call),
                None => it.expression(span),
            };
            let mut results = self.items.iter().filter(|item| item.value == value);
            let sorted = results.find_map(|item| it.sort_key(item));
            let is_ranked = !mixture.is_sides
                && (sorted.is_some() || it.ranks_across(&value, it.use_of(&value)));
            if converts(it, &value, &mixture) || (call.is_none() && !is_ranked) {
                continue;
            }
            let (by, message) = (quoted(&mixture.by), literal(&mixture.message));
            let more = |table: &str| format!("{table}{by}, {message}, '{} {at}'", self.number);
            match (&mixture.last_seen, call) {
                (Some((place, table)), _) if self.wrapped.insert((*place, by.clone())) => {
                    let item = &self.items[*place];
                    let last = item.value.end - 1;
                    if !item.has_alias && it.is_column(&item.value) {
                        it.aliases.insert(last, it.tokens[last].text.into());
                    }
                    it.wrap(&item.value, ONE_UNIT, &more(table));
                }
                (Some(_), _) => {}
                (None, Some(call)) => self.calls.push((call, format!("{table}{by}"), message)),
                (None, None) => {
                    let ties = it.ties(sorted.unwrap_or(value.start), self.items);
                    let ties = ties
                        .into_iter()
                        .map(|tie| format!(" || ',' || quote({})", it.joined(tie)));
                    let more = more(table) + &ties.collect::<String>();
                    it.wrap(span, ONE_UNIT, &more);
                }
            }
            self.message = Some(mixture.message);
        }
    }
}

/// Whether this value brings the units to one by itself.
fn converts(it: &Rewriting, value: &Range<usize>, mixture: &Mixture) -> bool {
    let names = || it.keys(value.clone());
    let looks_at_unit = names().any(|name| name == key(&mixture.by));
    let products = || {
        value
            .clone()
            .filter(|at| it.is(*at, "* /") && it.is_arithmetic(*at))
    };
    let is_factor = |at: usize| {
        let is_number = it.is_a(at, Sort::Number) && it.tokens[at].text.parse() != Ok(1.0);
        is_number || it.is_a(at, Sort::Parameter) || it.is(at, "case end ( )")
    };
    // Kilos times the price of one are money.
    let is_priced = |at: usize| {
        mixture.takes_price && it.is_a(at - 1, Sort::Name) && it.is_a(at + 1, Sort::Name)
    };
    match mixture.is_sides {
        true => looks_at_unit,
        false => products().any(|at| {
            (looks_at_unit && (is_factor(at - 1) || is_factor(at + 1)))
                || is_priced(at)
                || names().any(|name| is_exchange_rate(&name))
        }),
    }
}
