//! The one pass that tells data from totals and footnotes, and tallies every column.

use std::{collections::BTreeSet, ops::ControlFlow};

use deskhand_tool::counted;

use crate::{Decimal, Record, Result, Source, layout::Layout, number, tally::Tally};

const TOTALS: [&str; 14] = [
    "total",
    "totals",
    "subtotal",
    "sub-total",
    "sum",
    "summe",
    "gesamt",
    "zwischensumme",
    "totale",
    "totaal",
    "somme",
    "suma",
    "合计",
    "合計",
];
/// More rows than this, with only their first cell filled, are data and no footnotes.
const FOOTNOTES: usize = 12;

#[derive(Default)]
pub(crate) struct Survey {
    pub tallies: Vec<Tally>,
    pub rows: usize,
    /// The lines below the header that are not data.
    pub left_out: BTreeSet<u64>,
    keeps_values: bool,
    /// Each column's sums at the latest total.
    subtotalled: Vec<[f64; 2]>,
    /// Rows that are footnotes, unless data follows them.
    held: Vec<Record>,
    blanks: u64,
    odd: [Odd; 7],
}

/// Rows of one unusual sort: how many, and the first.
#[derive(Default)]
struct Odd(usize, u64, String);

#[derive(Clone, Copy)]
enum Sort {
    Total,
    Footnote,
    RepeatedHeader,
    FalseTotal,
    Long,
    Short,
    SecondTable,
}

impl Survey {
    pub fn of(source: &mut Source, layout: &Layout, keeps_values: bool) -> Result<Self> {
        let mut survey = Self {
            keeps_values,
            ..Self::default()
        };
        survey.widen(layout.names.len());
        let named = layout.names.iter().rposition(|name| !name.is_empty());
        let mut width = named.map(|last| last + 1);
        let is_text = source.separator().is_some();
        source.scan(|record, blanks| {
            if record.line >= layout.first_line {
                let width = *width.get_or_insert(record.width());
                survey.meet(record, blanks, layout, width, is_text);
            }
            ControlFlow::Continue(())
        })?;
        for footnote in std::mem::take(&mut survey.held) {
            survey.leave_out(Sort::Footnote, &footnote);
        }
        Ok(survey)
    }

    fn meet(&mut self, record: &Record, blanks: u64, layout: &Layout, width: usize, is_text: bool) {
        let mut filled = record.filled();
        let (first, second) = (filled.next().unwrap_or_default(), filled.next());
        let is_alone = width > 1 && !record.is_explicit && second.is_none();
        let is_apart = blanks > 0 || !self.held.is_empty();
        if is_alone && record.width() == 1 && first.starts_with('#') {
            return self.leave_out(Sort::Footnote, record);
        }
        let is_prose = || first.contains(' ') && first.contains(char::is_alphabetic);
        if is_alone
            && is_prose()
            && (is_apart || (is_text && record.width() == 1 && first.contains(':')))
            && self.held.len() < FOOTNOTES
        {
            return self.held.push(record.clone());
        }
        for row in std::mem::take(&mut self.held) {
            self.add(&row);
        }
        if width > 1
            && layout.header.as_ref().is_some_and(|header| {
                header.filled().next() == Some(first) && header.texts().eq(record.texts())
            })
        {
            return self.leave_out(Sort::RepeatedHeader, record);
        }
        if is_total_label(first) || second.is_some_and(is_total) {
            let label = first.trim_end_matches(':');
            let is_sure = is_total(label)
                || label.eq_ignore_ascii_case("grand total")
                || second.is_some_and(is_total);
            if self.adds_up(record, is_sure) {
                self.subtotalled = self.tallies.iter().map(|tally| tally.sums).collect();
                return self.leave_out(Sort::Total, record);
            }
            self.remark(Sort::FalseTotal, record);
        }
        if record.width() > width && record.texts().skip(width).any(|text| !text.is_empty()) {
            self.remark(Sort::Long, record);
        } else if is_text && record.width() < width {
            self.remark(Sort::Short, record);
        }
        if is_apart && self.is_names(record) {
            self.remark(Sort::SecondTable, record);
        }
        self.blanks += blanks;
        self.add(record);
    }

    fn add(&mut self, record: &Record) {
        self.widen(record.width());
        for (at, tally) in self.tallies.iter_mut().enumerate() {
            tally.add(record.cell(at), record.line);
        }
        self.rows += 1;
    }

    fn widen(&mut self, width: usize) {
        while self.tallies.len() < width {
            let values = (self.keeps_values && self.rows == 0).then(Vec::new);
            self.tallies.push(Tally {
                values,
                ..Tally::default()
            });
        }
    }

    /// A firm may be called Total, so the figures must be the sums of those above.
    /// One is enough if the label `is_sure`, since the others may be averages.
    fn adds_up(&self, record: &Record, is_sure: bool) -> bool {
        let matches = |(at, text): (usize, &str)| {
            let (tally, number) = (self.tallies.get(at)?, number::read(text)?);
            let fits = |decimal: Decimal| {
                let (digits, value) = (number.digits(decimal)?, number.value(decimal)?);
                let places = digits
                    .split_once('.')
                    .map_or(0, |(_, fraction)| fraction.len());
                // Each figure above may have been rounded.
                let last_place = if places == 0 && !tally.has_fractions {
                    0.0
                } else {
                    0.1f64.powi(places as i32)
                };
                let slack =
                    last_place * (tally.numbers as f64).sqrt().max(1.0) / 2.0 + value.abs() * 1e-9;
                let sum = tally.sums[decimal as usize];
                let earlier = self
                    .subtotalled
                    .get(at)
                    .map_or(0.0, |sums| sums[decimal as usize]);
                Some(
                    [sum, sum - earlier]
                        .iter()
                        .any(|sum| (sum - value).abs() <= slack),
                )
            };
            value_is_telling(&number).then(|| {
                let mut decimals = [Decimal::Point, Decimal::Comma].into_iter();
                decimals.any(|it| fits(it) == Some(true))
            })
        };
        let figures: Vec<bool> = record.texts().enumerate().filter_map(matches).collect();
        let is_uncalculated = record
            .filled()
            .any(|text| text.starts_with("=SUM") || text.starts_with("=SUBTOTAL"));
        let is_sum = figures.contains(&true) && (is_sure || !figures.contains(&false));
        self.rows > 0 && (is_uncalculated || is_sum)
    }

    /// Words where the rows so far have numbers.
    fn is_names(&self, record: &Record) -> bool {
        let numeric = || {
            self.tallies
                .iter()
                .zip(record.texts())
                .filter(|(tally, _)| tally.is_numbers())
        };
        let is_word = |text: &str| {
            text.len() > 2 && text.starts_with(char::is_alphabetic) && number::read(text).is_none()
        };
        numeric().next().is_some() && numeric().all(|(_, text)| is_word(text))
    }

    fn leave_out(&mut self, sort: Sort, record: &Record) {
        self.left_out.insert(record.line);
        self.remark(sort, record);
    }

    fn remark(&mut self, sort: Sort, record: &Record) {
        match &mut self.odd[sort as usize] {
            odd @ Odd(0, ..) => *odd = Odd(1, record.line, record.words()),
            Odd(count, ..) => *count += 1,
        }
    }

    pub fn notes(&self, line: &str) -> Vec<String> {
        let sayings = [
            "Left out, as a total of the rows above",
            "Left out, as a comment or footnote",
            "Left out, as a repeat of the header",
            "Kept as data, though labelled as a total, since it is not the sum of the rows above",
            "More cells than the header, so a separator inside a value may have shifted the rest",
            "Fewer cells than the header; the rest count as missing",
            "A second table may start here, and was read as part of the first",
        ];
        let note = |(Odd(count, first, words), saying): (&Odd, &str)| {
            let more = if *count > 1 {
                format!(", and {} more", count - 1)
            } else {
                String::new()
            };
            (*count > 0).then(|| format!("{saying}: {line} {first} ({words}){more}."))
        };
        let blanks = (self.blanks > 0).then(|| {
            format!(
                "Skipped {}.",
                counted(self.blanks as usize, &format!("blank {line}"))
            )
        });
        self.odd
            .iter()
            .zip(sayings)
            .filter_map(note)
            .chain(blanks)
            .collect()
    }
}

/// A zero is the sum of any empty column.
fn value_is_telling(number: &number::Number) -> bool {
    number
        .value(Decimal::Point)
        .or(number.value(Decimal::Comma))
        != Some(0.0)
}

fn is_total(word: &str) -> bool {
    !word.starts_with(|first: char| first.is_ascii_digit())
        && TOTALS.iter().any(|total| total.eq_ignore_ascii_case(word))
}

fn is_total_label(text: &str) -> bool {
    let text = text.trim_end_matches(':');
    // Most rows start with a number or a date.
    text.bytes().any(|byte| byte > b'9')
        && text.len() < 40
        && (text.split(' ').next().is_some_and(is_total)
            || text.rsplit(' ').next().is_some_and(is_total))
}
