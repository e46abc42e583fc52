//! Whether a row's figures are sums of those above them.

use std::collections::VecDeque;

use crate::{Record, tally::Seen};

/// One column's figures so far, by [`crate::Decimal`].
#[derive(Clone, Copy, Default)]
pub(crate) struct Running {
    pub sums: [f64; 2],
    pub count: usize,
    pub negatives: usize,
    pub last: f64,
    pub largest: f64,
}

/// How a row's figures compare with the sums above them.
#[derive(Default)]
pub(crate) struct Evidence {
    pub matched: usize,
    pub others: usize,
    /// The most of each among the matches: rows summed, significant digits, and size.
    pub rows: usize,
    pub digits: usize,
    pub size: f64,
    /// A sum of mixed signs wanders, and meets some figure sooner or later.
    pub has_one_sign: bool,
    pub is_since_last_start: bool,
}

impl Evidence {
    /// `starts` has the sums at each row that a total may start from.
    pub fn of(
        running: &[Running],
        starts: &VecDeque<Vec<Running>>,
        record: &Record,
        seen: &[Seen],
        is_labelled: bool,
    ) -> Self {
        let mut evidence = Self::default();
        for (at, cell) in seen.iter().enumerate() {
            let Seen::Figure(values) = *cell else {
                continue;
            };
            // A zero is the sum of any empty column.
            if values[0] == 0.0 {
                continue;
            }
            let (now, text) = (running[at], record.cell(at).text);
            let digits: String = text.chars().filter(char::is_ascii_digit).collect();
            let digits = digits.trim_matches('0').len();
            let starts = starts.iter().rev();
            let starts = starts.map(|start| start.get(at).copied().unwrap_or_default());
            let starts = starts.chain([Running::default()]);
            let mut starts = starts.filter(|start| start.count < now.count).enumerate();
            let fits = |(_, start): &(usize, Running)| {
                (0..2).any(|way| {
                    let (sum, value) = (now.sums[way] - start.sums[way], values[way]);
                    // Each figure above may have been rounded.
                    let rounding =
                        last_place(text, way, sum) * ((now.count - start.count) as f64).sqrt();
                    let may_round = is_labelled || digits > 3 || rounding < value.abs() * 1e-3;
                    let slack = if may_round { rounding * 0.6 } else { 0.0 };
                    (sum - value).abs() <= slack + value.abs() * 1e-9
                })
            };
            let Some((back, start)) = starts.find(fits) else {
                evidence.others += 1;
                continue;
            };
            let (rows, negatives) = (now.count - start.count, now.negatives - start.negatives);
            evidence.matched += 1;
            evidence.rows = evidence.rows.max(rows);
            // The third of any even steps from zero is the sum of the first two.
            let is_step = rows == 2 && (now.last * 1.5 - values[0]).abs() < 1e-9;
            evidence.digits = evidence.digits.max(if is_step { 0 } else { digits });
            evidence.size = evidence.size.max(values[0].abs());
            evidence.has_one_sign |= negatives == 0 || negatives == rows;
            evidence.is_since_last_start |= back == 0 && start.count > 0;
        }
        evidence
    }
}

/// What one in the last written place is worth. Nothing, if it and the sum are whole.
fn last_place(text: &str, way: usize, sum: f64) -> f64 {
    match text.rsplit_once(['.', ','][way]) {
        Some((_, fraction)) => {
            0.1f64.powi(fraction.bytes().take_while(u8::is_ascii_digit).count() as i32)
        }
        None if sum.fract() != 0.0 => 1.0,
        None => 0.0,
    }
}

/// How many significant ones it has, without the noise of a sum.
pub(crate) fn digits(figure: f64) -> usize {
    format!("{:.6}", figure.abs())
        .replace('.', "")
        .trim_matches('0')
        .len()
}
