//! Entries that a table holds twice: whole and in their parts, or in two exports that overlap.

use std::{
    collections::HashMap,
    hash::{BuildHasher, RandomState},
    ops::{ControlFlow, Range},
};

use crate::{
    Record, Result, Source,
    evidence::digits,
    layout::{Sort, sort},
    tally::Seen,
    totals::{Suspect, Verdict},
};

/// Watches for a booking whose parts follow it without a date.
#[derive(Default)]
pub(crate) struct Splits {
    /// The latest row that starts with a date.
    line: u64,
    whole: Vec<Seen>,
    parts: Vec<Vec<Seen>>,
    found: Vec<Suspect>,
    is_beyond_chance: bool,
}

impl Splits {
    #[inline]
    pub fn meet(&mut self, line: u64, seen: &[Seen]) {
        if seen[0] == Seen::Nothing && !self.whole.is_empty() && self.parts.len() < 50 {
            return self.parts.push(seen.into());
        }
        self.end();
        self.whole.clear();
        if seen[0] == Seen::Date {
            self.line = line;
            self.whole.extend_from_slice(seen);
        }
    }

    #[inline]
    fn end(&mut self) {
        if self.parts.len() > 1 {
            let parts = Vec::from_iter(self.parts.iter().map(Vec::as_slice));
            let sums = Vec::from_iter(sums(&self.whole, &parts));
            self.is_beyond_chance |= sums.iter().any(|it| digits(it.1) >= 3);
            self.found.extend(sums.first().map(|first| Suspect {
                line: self.line,
                words: format!("{}, which the rows below it split up", first.1),
                name: "split".into(),
                places: sums.iter().map(|it| it.0).collect(),
                verdict: Verdict::Likely,
            }));
        }
        self.parts.clear();
    }

    pub fn finish(mut self) -> Vec<Suspect> {
        self.end();
        self.found.retain(|_| self.is_beyond_chance);
        self.found
    }
}

/// Those of its figures that the parts add up to, with their places.
fn sums(whole: &[Seen], parts: &[&[Seen]]) -> impl Iterator<Item = (usize, f64)> {
    let value = |row: &[Seen], at: usize, way: usize| match row.get(at) {
        Some(Seen::Figure(values)) => values[way],
        _ => 0.0,
    };
    (0..whole.len()).filter_map(move |at| {
        let sum = |way| parts.iter().map(|it| value(it, at, way)).sum::<f64>();
        let mut own = (0..2).map(|way| (value(whole, at, way), sum(way)));
        let own = own.find(|(own, sum)| (own - sum).abs() < own.abs() * 1e-9)?;
        Some((at, own.0))
    })
}

/// The places of the rows whose number, such as 2, heads rows such as 2.1 that add up to them. Each has
/// the places of all the rows under it.
pub(crate) fn parents(rows: &[(&str, &[Seen])]) -> Vec<(usize, Range<usize>)> {
    let number = |at: usize| {
        let first = rows[at].0.split(' ').next().unwrap_or_default();
        first.trim_end_matches('.').trim_end_matches(".0")
    };
    let (mut found, mut is_beyond_chance) = (Vec::new(), false);
    for at in (0..rows.len()).filter(|at| number(*at).starts_with(char::is_alphanumeric)) {
        let rest = |below: usize| number(below).strip_prefix(number(at))?.strip_prefix('.');
        let below = (at + 1..rows.len()).map_while(|below| Some((rest(below)?, rows[below].1)));
        let children = below.clone().filter(|it| !it.0.contains('.'));
        let is_counted = children
            .clone()
            .zip(1..)
            .all(|(it, count)| it.0.parse() == Ok(count));
        let parts = Vec::from_iter(children.map(|it| it.1));
        if is_counted && sums(rows[at].1, &parts).next().is_some() {
            found.push((at, at + 1..at + 1 + below.count()));
            is_beyond_chance |= parts.len() > 1;
        }
    }
    found.retain(|_| is_beyond_chance);
    found
}

/// The dated rows that also stand above a repeat of the header.
pub(crate) fn overlaps(source: &mut Source, header: &Record) -> Result<Vec<Suspect>> {
    let (hasher, mut parts) = (RandomState::new(), HashMap::new());
    let (mut part, mut found) = (0, Vec::new());
    source.scan(|record, _| {
        part += usize::from(record.texts().eq(header.texts()));
        let texts = Vec::from_iter(record.texts());
        let has = |wanted: Sort| texts.iter().any(|it| sort(it) == wanted);
        if *parts.entry(hasher.hash_one(&texts)).or_insert(part) < part
            && has(Sort::Date)
            && has(Sort::Number)
            && !texts.iter().any(|it| crate::is_summary_label(it))
        {
            found.push(Suspect {
                line: record.line,
                words: record.words(),
                name: "repeat".into(),
                places: (0..texts.len()).collect(),
                verdict: Verdict::Repeated,
            });
        }
        ControlFlow::Continue(())
    })?;
    Ok(found)
}
