//! Rows under a list that are about it, though no total stands above them: an average and a target,
//! a budget and what is left of it, or the same sum by another breakdown.

use std::collections::VecDeque;

use crate::{
    Formula, Record,
    evidence::{Running, digits},
    labels::{self, Label},
    tally::Seen,
    totals::{Suspect, Verdict, suspect},
};

/// More rows than this are a part of the list.
const ROWS: usize = 8;
/// So many rows make a list.
const LIST: usize = 3;
/// Up to here, a footer is found by its arithmetic alone.
const SHORT_LIST: usize = 400;

#[derive(Default)]
pub(crate) struct Footer {
    last: VecDeque<Row>,
    rows: usize,
    /// Of those, the ones that start with a date.
    dated: usize,
    /// The fewest other cells that one of the first of those has.
    fewest: Option<usize>,
}

struct Row {
    suspect: Suspect,
    seen: Vec<Seen>,
    /// The sums of the rows above it.
    above: Vec<Running>,
    label: Option<Label>,
    formula: Option<Formula>,
    is_apart: bool,
    /// It is the first without a date.
    ends_dates: bool,
    /// A list comes before it, and no total.
    may_start: bool,
}

/// What is known of a row besides its cells.
pub(crate) struct Signs {
    pub label: Option<Label>,
    pub formula: Option<Formula>,
    pub is_apart: bool,
    pub follows_total: bool,
}

impl Footer {
    #[inline]
    pub fn meet(&mut self, record: &Record, seen: &[Seen], above: &[Running], signs: Signs) {
        let filled = || seen[1..].iter().filter(|it| **it != Seen::Nothing).count();
        if self.rows < SHORT_LIST && seen[0] == Seen::Date {
            self.fewest = Some(filled().min(self.fewest.unwrap_or(usize::MAX)));
        }
        let lacks_date = self.dated == self.rows && seen[0] == Seen::Nothing;
        // A footer has a label and its figures. With a payee and a category, it is a pending booking.
        let is_entry = lacks_date
            && !signs.is_apart
            && self
                .fewest
                .is_some_and(|fewest| fewest > 2 && filled() >= fewest)
            && seen.iter().filter(|it| **it == Seen::Text(None)).count() > 1;
        let ends_dates = lacks_date && !is_entry;
        let may_start = self.rows >= LIST && !signs.follows_total;
        self.rows += 1;
        self.dated += usize::from(seen[0] == Seen::Date || is_entry);
        let stands_out =
            |is_apart, ends_dates, label| is_apart || ends_dates || label == Some(Label::Average);
        let is_watched = self.rows <= SHORT_LIST
            || stands_out(signs.is_apart, ends_dates, signs.label)
            || (self.last.iter()).any(|it| stands_out(it.is_apart, it.ends_dates, it.label));
        if !is_watched || seen.contains(&Seen::Date) {
            return self.last.clear();
        }
        if self.last.len() == ROWS {
            self.last.pop_front();
        }
        self.last.push_back(Row {
            suspect: suspect(record, seen),
            seen: seen.into(),
            above: above.into(),
            label: signs.label,
            formula: signs.formula,
            is_apart: signs.is_apart,
            ends_dates,
            may_start,
        });
    }

    pub fn finish(self) -> Vec<Suspect> {
        let rows = Vec::from(self.last);
        let found = (0..rows.len()).find_map(|at| Some((at, verdict(&rows[at..])?)));
        let (at, verdict) = found.unwrap_or((rows.len(), Verdict::Possible));
        let rows = rows.into_iter().skip(at);
        rows.map(|it| it.suspect.is(verdict)).collect()
    }
}

fn verdict(rows: &[Row]) -> Option<Verdict> {
    let first = &rows[0];
    let is_total = |row: &Row| {
        row.formula > Some(Formula::Derived)
            || (row.label > Some(Label::Part) && row.label != Some(Label::Average))
    };
    (first.may_start && !rows.iter().any(is_total)).then_some(())?;
    let stands_out = first.is_apart || first.ends_dates;
    let has_formula = rows.iter().any(|it| it.formula.is_some());
    let columns = first.suspect.places.iter().map(|at| {
        let figures = rows.iter().map(|row| match row.seen.get(*at) {
            Some(Seen::Figure(values)) => *values,
            _ => [0.0; 2],
        });
        (first.above[*at], Vec::from_iter(figures))
    });
    let fits = |(list, figures): &(Running, Vec<[f64; 2]>)| {
        (0..2).any(|way| {
            let figures = Vec::from_iter(figures.iter().map(|it| it[way]));
            let is_measure = first.label == Some(Label::Average) && measures(list, way, figures[0]);
            list.count >= LIST
                && (is_measure || follow(list, way, &figures, stands_out || has_formula))
        })
    };
    let fitting = columns.filter(fits).count();
    let is_named = rows
        .iter()
        .any(|it| labels::is_about_a_list(&it.suspect.name));
    match fitting > 0 && fitting * 2 >= first.suspect.places.len() || (stands_out && has_formula) {
        true => Some(Verdict::Likely),
        false => (first.ends_dates || (first.is_apart && is_named)).then_some(Verdict::Possible),
    }
}

fn is_near(value: f64, other: f64, share: f64) -> bool {
    value != 0.0 && (value - other).abs() <= value.abs() * share
}

/// Whether it is the list's mean or its largest figure.
fn measures(list: &Running, way: usize, figure: f64) -> bool {
    is_near(figure, list.sums[way] / list.count as f64, 0.01) || figure == list.largest
}

/// Whether the figures are worked out from the list's sum. Unless there is a hint, round ones may be chance.
fn follow(list: &Running, way: usize, figures: &[f64], has_hint: bool) -> bool {
    let sum = list.sums[way];
    let is_telling = |figure: f64| digits(figure) >= if has_hint { 2 } else { 3 };
    let is_made = |pair: &[f64]| {
        let made = [sum - pair[0], pair[0] - sum, sum * pair[0]];
        is_telling(pair[1]) && made.iter().any(|it| is_near(pair[1], *it, 5e-5))
    };
    match figures {
        // The rows above it may each be rounded.
        [only] => list.negatives == 0 && digits(*only) >= 3 && is_near(*only, sum, 0.004),
        _ => {
            let is_breakdown = figures.len() < list.count
                && (is_telling(sum) && is_near(sum, figures.iter().sum(), 1e-9));
            let pairs = if has_hint { figures.len() } else { 1 };
            is_breakdown || figures.windows(2).take(pairs).any(is_made)
        }
    }
}
