//! Totals that only the arithmetic of a whole statement shows: a profit that is one total less
//! another, or headings that each hold the sum of the rows below them.
//!
//! One such match is often chance. Several that build on each other are not.

use crate::{labels::Label, tally::Seen};

/// A longer table is a list, and no statement.
pub(crate) const ROWS: usize = 400;
/// Of matches and their significant digits together.
const BEYOND_CHANCE: usize = 7;

pub(crate) struct Line {
    pub seen: Vec<Seen>,
    pub label: Option<Label>,
    /// A gap or a heading comes before it.
    pub is_apart: bool,
    pub is_total: bool,
}

/// A row that no later one has summed up yet.
struct Term {
    at: usize,
    is_total: bool,
    may_start: bool,
}

/// The places among `lines` of those that are worked out from others.
pub(crate) fn totals(lines: &[Line]) -> Vec<usize> {
    let mut all: Vec<&Line> = lines.iter().collect();
    let below = reduce(&all, false);
    all.reverse();
    let above = reduce(&all, true);
    match above.len() > below.len() {
        true => above.into_iter().map(|at| lines.len() - 1 - at).collect(),
        false => below,
    }
}

fn reduce(lines: &[&Line], is_upward: bool) -> Vec<usize> {
    let (mut open, mut matches, mut telling) = (Vec::<Term>::new(), Vec::new(), Vec::new());
    let (mut sums, mut score) = (0, 0);
    for (at, line) in lines.iter().enumerate() {
        let is_result = !is_upward && line.label >= Some(Label::Result);
        let is_match = |start: &usize| {
            let terms: Vec<&Line> = open[*start..].iter().map(|it| lines[it.at]).collect();
            let may_subtract = !is_upward && (is_result || matches.contains(&open[*start].at));
            match terms.len() {
                1 if open[*start].is_total && !line.is_total => false,
                // Two equal rows are more often both part of a longer sum.
                1 => {
                    makes(&terms, 0, line)
                        && (line.is_total || !starts_a_sum(&lines[open[*start].at..]))
                }
                ..=4 if is_result => {
                    (0..1 << (terms.len() - 1)).any(|signs| makes(&terms, signs << 1, line))
                }
                _ => makes(&terms, 0, line) || (may_subtract && makes(&terms, !1, line)),
            }
        };
        let mut starts = (0..open.len()).rev().filter(|start| open[*start].may_start);
        let start = starts
            .find(is_match)
            .filter(|_| !line.seen.contains(&Seen::Date));
        let terms = open.split_off(start.unwrap_or(open.len()));
        if terms.len() > 1 && line.is_total {
            telling.push(at);
        } else if terms.len() > 1 {
            let digits = digits(line);
            (sums, score) = (sums + 1, score + 1 + digits);
            let is_of_totals = terms
                .iter()
                .all(|it| lines[it.at].is_total || telling.contains(&it.at));
            let is_confirmed = digits > 0 && (is_result || is_of_totals);
            telling.extend(is_confirmed.then_some(at));
        }
        matches.extend(start.map(|_| at));
        let is_total = start.is_some() || line.is_total;
        let is_apart = match is_upward {
            true => at > 0 && lines[at - 1].is_apart,
            false => line.is_apart,
        };
        let may_start = is_total || is_apart || open.last().is_none_or(|it| it.is_total);
        open.push(Term {
            at,
            is_total,
            may_start,
        });
    }
    let is_whole = open.iter().all(|it| it.is_total);
    match sums > 1 && score + 2 * usize::from(is_whole) >= BEYOND_CHANCE {
        true => matches,
        false => telling,
    }
}

fn starts_a_sum(lines: &[&Line]) -> bool {
    (2..lines.len().min(30)).any(|end| makes(&lines[..end], 0, lines[end]))
}

/// Whether `terms` make most of the line's figures, with a minus where `signs` has a bit.
fn makes(terms: &[&Line], signs: u32, line: &Line) -> bool {
    let (mut matched, mut others) = (0, 0);
    for (place, values) in figures(line) {
        let sum = |way: usize| -> f64 {
            let value = |(at, term): (usize, &&Line)| match term.seen.get(place) {
                Some(Seen::Figure(own)) if signs >> at.min(31) & 1 == 1 => -own[way],
                Some(Seen::Figure(own)) => own[way],
                _ => 0.0,
            };
            terms.iter().enumerate().map(value).sum()
        };
        let has_it = |term: &&&Line| matches!(term.seen.get(place), Some(Seen::Figure(own)) if own[0] != 0.0);
        let is_sum = terms.iter().filter(has_it).count() >= terms.len().min(2);
        match (0..2).any(|way| (sum(way) - values[way]).abs() <= values[way].abs() * 1e-9) {
            true => matched += usize::from(is_sum),
            false => others += 1,
        }
    }
    matched > 0 && matched >= others
}

fn figures(line: &Line) -> impl Iterator<Item = (usize, [f64; 2])> {
    let figure = |(place, seen): (usize, &Seen)| match *seen {
        Seen::Figure(values) if values[0] != 0.0 => Some((place, values)),
        _ => None,
    };
    line.seen.iter().enumerate().filter_map(figure)
}

/// The significant digits of its largest figure. A small number matches too easily to count.
fn digits(line: &Line) -> usize {
    let largest = figures(line).map(|it| it.1[0].abs()).fold(0.0, f64::max);
    match largest >= 10.0 {
        true => crate::evidence::digits(largest),
        false => 0,
    }
}
