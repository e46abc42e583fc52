//! A column, and how its cells are read.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use crate::{
    Cell, DateOrder, Decimal, Moment, Percent, Scale, Sign, date, label, number,
    record::trimmed,
    spellings::Respelt,
    tally::is_missing_mark,
    wording::{self, Wording},
    zones,
};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Kind {
    Number,
    Date,
    Text,
    /// Digits that are no quantity, such as a postcode.
    Identifier,
    Empty,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Value<'a> {
    Missing,
    Number(f64),
    Date(Moment),
    Text(&'a str),
    /// Text among numbers or dates.
    Unreadable(&'a str),
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Column {
    pub name: String,
    pub kind: Kind,
    pub missing: usize,
    pub unreadable: usize,
    /// Its numbers all lack a fraction.
    pub is_whole: bool,
    /// Its numbers are shown as percentages, and held as fractions.
    pub is_percent: bool,
    /// "€" or "kg".
    pub unit: Option<String>,
    /// Why its numbers or dates cannot be read, and which option settles it. They stay text.
    pub doubt: Option<String>,
    /// Why its unreadable cells cannot be passed over, and which option settles it.
    pub flaw: Option<String>,
    pub mixed: Option<Mixed>,
    /// Another column tells its debits from its credits.
    pub sides: Option<Mixed>,
    /// Some of its numbers are written as 7:30.
    pub is_duration: bool,
    /// It is text, though many of its cells could be numbers.
    pub has_numbers: bool,
    /// Why it cannot be ranked, as text such as $1.2M cannot.
    pub unranked: Option<String>,
    /// What orders its text, if the alphabet does not.
    pub scale: Option<Scale>,
    /// Some of its dates have a time of day.
    pub has_times: bool,
    /// Some of those are ahead of UTC or behind it.
    pub has_offsets: bool,
    /// It holds numbers, though each could be a date such as 20260302.
    pub may_be_dates: bool,
    /// The first few places in which it is missing: "line 3".
    pub gaps: Vec<String>,
    pub(crate) has_negatives: bool,
    /// A dash stands for zeros in it, as in "12.-" and "-.50".
    pub(crate) has_dashes: bool,
    /// How version 0.1.0 read it otherwise, and which option does so still.
    pub new_reading: Option<String>,
    pub respelt: Respelt,
    /// Its different texts, unless they are too many.
    pub labels: Option<Vec<String>>,
    /// In the record, from 0.
    pub place: usize,
    pub(crate) decimal: Decimal,
    pub(crate) order: DateOrder,
    /// The dates or an option gave that order.
    pub(crate) has_order: bool,
    pub(crate) first_year: i16,
    pub(crate) takes_units: bool,
    pub(crate) wording: Wording,
    /// Its numbers are written as 1h 30m.
    pub(crate) is_lengths: bool,
    pub(crate) percent: Percent,
    pub(crate) credit: Option<Sign>,
    /// Whether an amount without a mark is a credit, where only the other side is marked.
    pub(crate) unmarked: Option<bool>,
}

/// Of a column whose numbers are in different units.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Mixed {
    /// Names the cells, and the option.
    pub message: String,
    /// The column that holds the units, unless each cell has its own.
    pub by: Option<String>,
    /// Kilos and litres become money if they are multiplied by a price, and currencies stay mixed.
    pub takes_price: bool,
}

/// Whether it stands in for a name that the header lacks, as `column_1` does.
pub fn is_stand_in(name: &str) -> bool {
    name.strip_prefix("column_")
        .is_some_and(|number| number.parse::<usize>().is_ok())
}

impl Kind {
    pub fn name(self) -> &'static str {
        ["number", "date", "text", "identifier", "empty"][self as usize]
    }
}

impl Column {
    pub fn value<'a>(&self, cell: Cell<'a>) -> Value<'a> {
        let text = self.text(cell);
        let value = match self.kind {
            _ if text.is_empty() => return Value::Missing,
            Kind::Text | Kind::Identifier | Kind::Empty => return Value::Text(cell.text),
            _ if is_missing_mark(text) => return Value::Missing,
            _ if self.doubt.is_some() => return Value::Text(text),
            Kind::Date => date::read_from(text, self.first_year)
                .and_then(|(all, _)| all[self.order as usize])
                .or_else(|| date::compact(text))
                .map(|mut moment| {
                    if self.has_offsets && moment.offset.is_none() {
                        moment.offset = zones::offset(text, moment.civil);
                    }
                    Value::Date(moment)
                }),
            Kind::Number => {
                match number::plain(text, self.decimal).filter(|_| self.unmarked.is_none()) {
                    Some(plain) => Some(plain.value),
                    None => self.digits(cell).and_then(|digits| digits.parse().ok()),
                }
                .filter(|value: &f64| value.is_finite())
                .map(Value::Number)
            }
        };
        value.unwrap_or(Value::Unreadable(text))
    }

    #[inline]
    fn text<'a>(&self, cell: Cell<'a>) -> &'a str {
        match trimmed(cell.text) {
            text if self.has_dashes => number::after_dash(text).unwrap_or(text),
            text => text,
        }
    }

    fn digits<'a>(&self, cell: Cell<'a>) -> Option<Cow<'a, str>> {
        let text = self.text(cell);
        let is_plain = number::plain(text, Decimal::Point)
            .is_some_and(|it| self.decimal == Decimal::Point || !it.has_mark);
        if cell.is_number || is_plain {
            return Some(self.signed(text.into(), None));
        }
        if self.is_duration
            && let Some(hours) = number::hours(text)
        {
            return Some(hours.to_string().into());
        }
        if self.is_lengths {
            return wording::length(text).map(|it| it.0.to_string().into());
        }
        let number = match self.wording.figure(text) {
            Some((digits, true)) => return Some(digits),
            Some((figure, false)) => number::read(&figure)?,
            None => number::read(text)?,
        };
        let fits = number.unit.is_empty() || self.takes_units;
        let digits = number.digits(self.decimal).filter(|_| fits)?;
        let digits = self.signed(digits.to_owned().into(), number.is_credit);
        Some(
            match number.unit == "%" && self.percent == Percent::Fraction {
                true => number::shifted(&digits, -2).into(),
                false => digits,
            },
        )
    }

    fn signed<'a>(&self, digits: Cow<'a, str>, is_credit: Option<bool>) -> Cow<'a, str> {
        let Some((is_credit, sign)) = is_credit.or(self.unmarked).zip(self.credit) else {
            return digits;
        };
        let minus = if is_credit == (sign == Sign::Positive) {
            ""
        } else {
            "-"
        };
        format!("{minus}{}", digits.trim_start_matches('-')).into()
    }

    /// Why its numbers cannot all be added up.
    pub fn mixtures(&self) -> impl Iterator<Item = &Mixed> {
        self.mixed.iter().chain(&self.sides)
    }

    /// A date in ISO 8601, from the way that this column writes it.
    pub fn date_of(&self, text: &str) -> Option<String> {
        let cell = Cell::of(text);
        (self.has_order || Moment::certain(text).is_some()).then_some(())?;
        matches!(self.value(cell), Value::Date(_)).then(|| self.plain(cell).into())
    }

    /// A number, from the way that this column writes it.
    pub fn number_of(&self, text: &str) -> Option<f64> {
        let unit = number::read(text).map(|it| it.unit).unwrap_or_default();
        let own = self.unit.as_deref().unwrap_or("%");
        let fits = unit.is_empty() || number::usual_unit(&unit) == number::usual_unit(own);
        match self.value(Cell::of(text)) {
            Value::Number(number) if fits || self.is_duration => Some(number),
            _ => None,
        }
    }

    /// Whether its cells differ in their own units, and so are shown with them.
    pub fn has_own_units(&self) -> bool {
        self.mixed.as_ref().is_some_and(|mixed| mixed.by.is_none())
    }

    /// One cell's unit, under one name for a currency's sign and its code.
    pub fn unit_of(&self, cell: Cell) -> String {
        let written = || number::read(trimmed(cell.text)).map(|it| it.unit);
        let unit = Some(cell.unit().to_owned()).filter(|unit| !unit.is_empty());
        number::usual_unit(&unit.or_else(written).unwrap_or_default()).into()
    }

    /// The cell as a clean file would have it: bare digits with a point, and ISO 8601. What
    /// would lose its meaning so, such as one of several currencies, stays as written.
    pub fn plain<'a>(&self, cell: Cell<'a>) -> Cow<'a, str> {
        if cell.marked().is_some() || self.has_own_units() {
            return cell.written();
        }
        self.plain_value(cell, self.value(cell))
    }

    /// As [`Self::plain`], for a value that is at hand.
    pub fn plain_value<'a>(&self, cell: Cell<'a>, value: Value<'a>) -> Cow<'a, str> {
        match value {
            Value::Number(_) => self.digits(cell).unwrap_or(cell.text.into()),
            Value::Date(moment) if moment.is_period => date::period(&moment, cell.text).into(),
            // Most dates are written so already.
            Value::Date(_) if cell.text.len() == 10 && date::usual(cell.text).is_some() => {
                cell.text.into()
            }
            Value::Date(moment) => moment.to_string().into(),
            Value::Text(_) if !cell.unit().is_empty() => cell.written(),
            Value::Text(text) => self
                .respelt
                .of(text)
                .map_or_else(|| label(text), |it| it.to_owned().into()),
            _ => cell.written(),
        }
    }
}
