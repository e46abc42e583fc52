//! The evidence that one column's cells give, gathered in one pass.

use std::collections::HashSet;

use crate::{
    Cell, DateOrder, Decimal, date,
    labels::Label,
    number::{self, Number, Plain},
    record::trimmed,
    spellings::Spellings,
    swapped::Swapped,
    wording::{self, Wording},
    zones::Zones,
};

/// A cell to show, with its line.
pub(crate) type Example = Option<(u64, String)>;

/// What one cell was taken for.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Seen {
    Nothing,
    /// By [`Decimal`].
    Figure([f64; 2]),
    Date,
    Text(Option<Label>),
}

pub(crate) struct Unit {
    pub name: String,
    pub count: usize,
    pub example: Example,
}

#[derive(Default)]
pub(crate) struct Tally {
    pub filled: usize,
    /// Such as "n/a": missing among numbers and dates, but text among text.
    pub marks: usize,
    pub identifiers: usize,
    /// The first few lines in which it is empty, or has such a mark.
    pub gaps: Vec<u64>,
    /// Such as "$1.2M", and the first.
    pub scaled: usize,
    pub scaled_example: Example,
    /// How many of the first numbers could be dates, such as 20260302.
    pub compact: usize,

    pub numbers: usize,
    pub has_fractions: bool,
    /// Some number needs more than its digits to be read.
    pub is_decorated: bool,
    /// By [`Decimal`]: how many numbers can be read only so.
    pub only: [usize; 2],
    pub only_example: [Example; 2],
    /// By the mark that they hold: numbers that differ by the reading.
    pub ambiguous: [Example; 2],
    pub sum: f64,
    pub has_negatives: bool,
    /// Some number has a dash for its cents, as in "12.-".
    pub has_dashes: bool,
    /// The largest number that is written without any mark.
    pub largest_bare: f64,
    /// Some ambiguous number does not end in a zero.
    pub needs_three_places: bool,
    /// Its name says that 7:30 is a length of time, and that it is in hours.
    pub takes_clocks: bool,
    pub is_hours: bool,
    /// How many are written so, without and with seconds.
    pub clocks: [usize; 2],
    pub wording: Wording,
    /// How many numbers need it.
    pub worded: usize,
    /// How many of the first cells are such as "45m", and whether one is such as "1h 30m".
    pub lengths: usize,
    pub has_long_length: bool,
    /// By [`Decimal`].
    latest: [f64; 2],
    pub units: Vec<Unit>,
    /// Without a unit, which a zero does not need.
    pub zeros: usize,
    /// Some unit is a sheet's format, which people often leave off some of the cells.
    pub has_formats: bool,
    /// A sheet's number without a unit is 1 or more, and so no share.
    pub has_bare_whole: bool,
    pub has_written_percent: bool,
    /// How many are marked as debits and as credits, and the first.
    pub sides: [usize; 2],
    pub side_example: Example,
    /// Such as "12E3".
    pub codes: usize,
    /// While all could number sections: what each has before and after its point.
    sections: HashSet<(u16, u8)>,
    is_no_outline: bool,

    pub dates: usize,
    /// By [`DateOrder`]: how many dates can be read so.
    pub fits: [usize; 3],
    pub needs_order: bool,
    pub has_times: bool,
    pub zones: Zones,
    pub swapped: Swapped,
    /// Some time gives an offset other than UTC's.
    pub has_offsets: bool,
    /// A date that differs by the order.
    pub differing: Example,
    /// By [`DateOrder`], a bit for each year that was written with two digits.
    pub short_years: [u128; 3],
    /// The dates that set those bits.
    pub short_dates: Vec<(u64, String)>,
    /// Some date is a month or a quarter that is not written as in ISO 8601.
    pub has_named_periods: bool,

    pub spellings: Spellings,

    /// A word and the sign after it, which neither a date nor a number starts with.
    pub text_start: String,

    /// The rows' values, with NaN for what is no number, which saves a second pass.
    pub values: Option<Vec<f64>>,
}

pub(crate) fn is_missing_mark(text: &str) -> bool {
    const MARKS: [&str; 14] = [
        "na", "n/a", "n.a.", "nan", "null", "none", "nil", "#n/a", "\\n", "-", "--", "–", "—",
        "<na>",
    ];
    text.len() <= 4 && MARKS.iter().any(|mark| mark.eq_ignore_ascii_case(text))
}

#[inline]
fn note(example: &mut Example, line: u64, text: &str) {
    if example.is_none() {
        *example = Some((line, text.into()));
    }
}

impl Tally {
    #[inline]
    pub fn add(&mut self, cell: Cell, line: u64) -> Seen {
        let (numbers, dates, debits) = (self.numbers, self.dates, self.sides[0]);
        let value = self.count(cell, line);
        // A column of text or dates needs none.
        if value.is_none() && self.filled > 1000 + 2 * (self.numbers + self.marks) {
            self.values = None;
        }
        if let Some(values) = &mut self.values {
            values.push(value.unwrap_or(f64::NAN));
        }
        match value {
            _ if self.numbers > numbers => {
                self.has_negatives |= self.latest[0] < 0.0 && self.sides[0] == debits;
                if self.compact == numbers {
                    self.compact += usize::from(date::compact(trimmed(cell.text)).is_some());
                }
                Seen::Figure(self.latest)
            }
            Some(_) => {
                self.gaps.extend((self.gaps.len() < 3).then_some(line));
                Seen::Nothing
            }
            None if self.dates > dates => Seen::Date,
            None => Seen::Text(self.spellings.add(cell.text)),
        }
    }

    fn count(&mut self, cell: Cell, line: u64) -> Option<f64> {
        let text = trimmed(cell.text);
        if text.is_empty() {
            return Some(f64::NAN);
        }
        self.filled += 1;
        if cell.is_number
            && let Ok(value) = text.parse::<f64>()
        {
            self.has_fractions |= value.fract() != 0.0 || value.abs() >= 9e15;
            // JSON can hold more digits than a number does.
            self.identifiers +=
                usize::from(number::is_identifier(text) && value >= 9e15 && !text.ends_with("000"));
            self.numbers += 1;
            (self.sum, self.latest) = (self.sum + value, [value; 2]);
            self.add_section(text);
            match cell.unit() {
                "" => {
                    self.zeros += usize::from(value == 0.0);
                    self.has_bare_whole |= value.abs() >= 1.0;
                }
                unit => {
                    self.has_formats = true;
                    self.add_unit(unit, line, || cell.written().into());
                }
            }
            return Some(value);
        }
        let starts_as_number = text.as_bytes()[0] <= b'9';
        if cell.is_length() {
            (self.takes_clocks, self.is_hours) = (true, true);
        }
        if self.lengths + self.marks + 1 == self.filled
            && let Some((hours, parts)) = wording::length(text)
        {
            self.lengths += 1;
            if parts > 1 {
                (self.has_long_length, self.latest) = (true, [hours; 2]);
                self.numbers += 1;
                return Some(hours);
            }
        }
        if let Some(moment) = date::usual(text) {
            self.dates += 1;
            self.has_times |= moment.has_time;
            self.swapped.add_real(moment.civil.date());
            if moment.offset.is_some() {
                self.zones.add_offset();
            }
            self.fits = self.fits.map(|fits| fits + 1);
        } else if number::is_identifier(text) {
            self.identifiers += 1;
        } else if starts_as_number && let Some(plain) = number::plain(text, Decimal::Point) {
            return Some(self.add_plain(plain, Decimal::Point, line, text));
        } else if starts_as_number && let Some(plain) = number::plain(text, Decimal::Comma) {
            return Some(self.add_plain(plain, Decimal::Comma, line, text));
        } else if is_missing_mark(text) {
            self.marks += 1;
            return Some(f64::NAN);
        } else if self.takes_clocks
            && let Some(hours) = number::hours(text)
        {
            self.clocks[usize::from(text.matches(':').count() > 1)] += 1;
            (self.numbers, self.has_fractions, self.latest) = (self.numbers + 1, true, [hours; 2]);
            return Some(hours);
        } else if let Some(value) = self.add_worded(text, line) {
            return Some(value);
        } else if self.is_plainly_text(text) {
            return None;
        } else if let Some(readings) = date::read_from(text, 2000) {
            self.add_date(readings, line, text);
        } else if let Some(number) = number::read(text) {
            return self.add_number(&number, line, text);
        } else if number::is_scaled(text) {
            self.scaled += 1;
            note(&mut self.scaled_example, line, text);
        }
        None
    }

    #[inline(always)]
    fn add_plain(&mut self, plain: Plain, decimal: Decimal, line: u64, text: &str) -> f64 {
        let way = decimal as usize;
        self.numbers += 1;
        self.has_fractions |= plain.has_mark;
        self.sum += plain.value;
        self.latest = [plain.value * if plain.is_ambiguous { 1000.0 } else { 1.0 }; 2];
        self.latest[way] = plain.value;
        self.zeros += usize::from(plain.value == 0.0);
        if plain.has_mark && !self.is_no_outline {
            self.add_section(text);
        }
        if plain.is_ambiguous {
            self.needs_three_places |= !text.ends_with('0');
            note(&mut self.ambiguous[way], line, text);
        } else if plain.has_mark {
            self.only[way] += 1;
            note(&mut self.only_example[way], line, text);
        } else {
            self.largest_bare = self.largest_bare.max(plain.value.abs());
        }
        plain.value
    }

    fn add_worded(&mut self, text: &str, line: u64) -> Option<f64> {
        let (figure, has_point) = self.wording.figure(text)?;
        let value = match has_point {
            true => {
                let value: f64 = figure.parse().ok()?;
                (self.numbers, self.latest) = (self.numbers + 1, [value; 2]);
                self.zeros += usize::from(value == 0.0);
                self.has_fractions |= value.fract() != 0.0;
                value
            }
            false => self.add_number(&number::read(&figure)?, line, text)?,
        };
        self.worded += 1;
        Some(value)
    }

    /// All are lengths of time in words, and not in one unit.
    pub fn is_lengths(&self) -> bool {
        self.lengths + self.marks == self.filled
            && (self.has_long_length || (self.takes_clocks && self.units.len() > 1))
    }

    fn add_section(&mut self, text: &str) {
        if self.is_no_outline || !text.contains(['.', ',']) {
            return;
        }
        let parts = text
            .split_once('.')
            .filter(|it| it.1.len() == 1 || !it.1.starts_with('0'));
        let section =
            parts.and_then(|(whole, part)| Some((whole.parse().ok()?, part.parse().ok()?)));
        match section {
            Some(section @ (..1000, ..=40)) => drop(self.sections.insert(section)),
            _ => self.is_no_outline = true,
        }
    }

    /// As numbers, 1.1 and 1.10 would be the same, and 1.10 would come before 1.9.
    pub fn is_outline(&self) -> bool {
        let has = |whole: u16, part: u8| self.sections.contains(&(whole, part));
        let is_tenth = |(whole, part): &(u16, u8)| {
            *part == 10 && (has(*whole, 9) || (has(*whole, 1) && has(*whole, 2)))
        };
        !self.is_no_outline && self.units.is_empty() && self.sections.iter().any(is_tenth)
    }

    fn add_unit(&mut self, name: &str, line: u64, text: impl FnOnce() -> String) {
        let is_it = |unit: &Unit| number::usual_unit(&unit.name) == number::usual_unit(name);
        // Past so many they are mixed anyway, and the last stands for the rest.
        let known = self.units.iter().position(is_it);
        match known.or(self.units.len().checked_sub(1).filter(|last| *last > 30)) {
            Some(at) => self.units[at].count += 1,
            None => self.units.push(Unit {
                name: name.into(),
                count: 1,
                example: Some((line, text())),
            }),
        }
    }

    /// The values that were kept, unless one was read with the other mark, or its unit matters.
    pub fn into_values(self, decimal: Decimal, has_unit: bool) -> Option<Vec<f64>> {
        let other = 1 - decimal as usize;
        let is_lengths = self.is_lengths();
        self.values.filter(|_| {
            !is_lengths
                && !self.has_dashes
                && (has_unit || self.units.is_empty())
                && !self.has_written_percent
                && self.identifiers == 0
                && self.sides == [0, 0]
                && self.only[other] == 0
                && self.ambiguous[other].is_none()
        })
    }

    /// Most text has no digit, or starts as the cell above did: "order-17".
    fn is_plainly_text(&mut self, text: &str) -> bool {
        let length = text.bytes().take_while(u8::is_ascii_alphabetic).count();
        let is_accounting_zero = || text.ends_with('-') && number::read(text).is_some();
        // An accent would cut the word short.
        let start = text.get(..=length).filter(|_| length > 0);
        if start == Some(&self.text_start) {
            return true;
        }
        if text
            .bytes()
            .all(|byte| byte.is_ascii() && !byte.is_ascii_digit())
        {
            return !is_accounting_zero();
        }
        let Some(start) = start else {
            return !text.chars().any(char::is_numeric) && !is_accounting_zero();
        };
        let word = &text[..length];
        let is_text = text.contains('@')
            || !(date::may_start_with(word) || number::may_start_with(word, start));
        if is_text && !text.contains('@') {
            start.clone_into(&mut self.text_start);
        }
        is_text
    }

    fn add_number(&mut self, number: &Number, line: u64, text: &str) -> Option<f64> {
        let values = [Decimal::Point, Decimal::Comma].map(|decimal| number.value(decimal));
        match values {
            [None, None] => return None,
            [Some(point), Some(comma)] if point == comma => {}
            [Some(_), Some(_)] => note(
                &mut self.ambiguous[usize::from(text.contains(','))],
                line,
                text,
            ),
            [point, _] => {
                let way = usize::from(point.is_none());
                self.only[way] += 1;
                note(&mut self.only_example[way], line, text);
            }
        }
        self.numbers += 1;
        self.is_decorated = true;
        let bare = text.trim_end_matches(['-', '–', '—']);
        self.has_dashes |= bare.len() < text.len() && bare.ends_with(['.', ',']);
        self.has_fractions |= values
            .iter()
            .flatten()
            .any(|it| it.fract() != 0.0 || it.abs() >= 9e15);
        let either = values[0].or(values[1]).unwrap_or_default();
        self.latest = values.map(|value| value.unwrap_or(either));
        self.sum += either;
        self.codes += usize::from(number::is_code(text));
        if let Some(is_credit) = number.is_credit {
            self.sides[usize::from(is_credit)] += 1;
            self.latest = self.latest.map(|it| if is_credit { it } else { -it });
            note(&mut self.side_example, line, text);
        }
        match number.unit.as_str() {
            "" => self.zeros += usize::from(either == 0.0),
            unit => self.add_unit(unit, line, || text.into()),
        }
        self.has_written_percent |= number.unit == "%";
        // With its own mark as the decimal one, if it can be read so.
        values[usize::from(text.contains(','))]
            .or(values[0])
            .or(values[1])
    }

    fn add_date(
        &mut self,
        (mut readings, is_short): (date::Readings, bool),
        line: u64,
        text: &str,
    ) {
        self.dates += 1;
        self.has_times |= readings.iter().flatten().any(|it| it.has_time);
        self.zones.add(text);
        if let Some(offset) = readings.iter().flatten().find_map(|it| it.offset) {
            self.zones.add_offset();
            self.has_offsets |= offset != 0;
        }
        let is_certain = readings[0] == readings[1] && readings[1] == readings[2];
        self.needs_order |= !is_certain;
        if let Some(moment) = readings.iter().flatten().next().filter(|_| !is_certain) {
            self.swapped.add_text(moment.civil.date());
        }
        // With slashes or dots, a year of two digits comes last unless nothing else fits.
        if !is_certain && !text.contains('-') && (readings[0].is_some() || readings[1].is_some()) {
            readings[DateOrder::Ymd as usize] = None;
        }
        for (fits, reading) in self.fits.iter_mut().zip(readings) {
            *fits += usize::from(reading.is_some());
        }
        self.has_named_periods |=
            readings[0].is_some_and(|it| it.is_period && *text != date::period(&it, text));
        let known = self.short_years;
        for (years, reading) in self.short_years.iter_mut().zip(readings) {
            *years |= reading
                .filter(|_| is_short)
                .map_or(0, |it| 1 << (it.civil.year() % 100));
        }
        if known != self.short_years {
            self.short_dates.push((line, text.into()));
        }
        let mut possible = readings.iter().flatten();
        if possible
            .next()
            .is_some_and(|first| possible.any(|other| other != first))
        {
            note(&mut self.differing, line, text);
        }
    }

    /// The reading that some cell demands and none forbids.
    pub fn proven_decimal(&self) -> Option<Decimal> {
        match self.only {
            [(1..), 0] => Some(Decimal::Point),
            [0, (1..)] => Some(Decimal::Comma),
            _ => None,
        }
    }

    /// The orders that fit every date.
    pub fn orders(&self) -> Vec<DateOrder> {
        DateOrder::ALL
            .into_iter()
            .filter(|order| self.fits[*order as usize] == self.dates)
            .collect()
    }

    pub fn is_numbers(&self) -> bool {
        // Beside 1:02:03, the length 45:10 may be in minutes, and so may a bare 45.
        let are_clocks_alike =
            self.is_hours || self.clocks == [0, 0] || self.clocks.contains(&self.numbers);
        self.identifiers == 0
            && are_clocks_alike
            && self.worded < self.numbers
            && (!self.has_long_length || self.is_lengths())
            && (self.codes == 0 || self.has_fractions)
            && self.is_mostly(self.numbers)
    }

    pub fn is_mostly(&self, count: usize) -> bool {
        count * 2 > self.filled - self.marks
    }
}
