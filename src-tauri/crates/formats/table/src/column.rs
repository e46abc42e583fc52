//! What a column holds, and how its cells are read.

use std::borrow::Cow;

use crate::{
    Cell, DateOrder, Decimal, Moment, Options, date, number,
    record::trimmed,
    tally::{Example, Tally, is_missing_mark},
};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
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

#[derive(Debug, Clone)]
pub struct Column {
    pub name: String,
    pub kind: Kind,
    pub missing: usize,
    pub unreadable: usize,
    /// Its numbers all lack a fraction.
    pub is_whole: bool,
    /// "€", "%", "kg". Numbers are as written: 12% is 12.
    pub unit: Option<String>,
    /// Why its numbers or dates cannot be read, and which option settles it. They stay text.
    pub doubt: Option<String>,
    pub(crate) place: usize,
    pub(crate) decimal: Decimal,
    order: DateOrder,
}

/// What the options and the other columns say.
pub(crate) struct Setting<'a> {
    pub options: &'a Options,
    pub decimal: Option<Decimal>,
    pub order: Option<DateOrder>,
    pub separator: Option<u8>,
    pub line: &'static str,
    pub rows: usize,
}

impl Kind {
    pub fn name(self) -> &'static str {
        ["number", "date", "text", "identifier", "empty"][self as usize]
    }
}

impl Column {
    /// And what was inferred, in words that follow the column's name.
    pub(crate) fn decide(
        name: String,
        place: usize,
        tally: &Tally,
        setting: &Setting,
    ) -> (Self, Vec<String>) {
        let mut column = Self {
            name,
            kind: if tally.filled == 0 {
                Kind::Empty
            } else {
                Kind::Text
            },
            missing: setting.rows - tally.filled,
            unreadable: 0,
            is_whole: !tally.has_fractions,
            unit: None,
            doubt: None,
            place,
            decimal: Decimal::Point,
            order: DateOrder::Dmy,
        };
        let mut notes = Vec::new();
        let readable = if tally.is_numbers() {
            column.as_numbers(tally, setting, &mut notes)
        } else if tally.is_mostly(tally.dates) {
            Some(column.as_dates(tally, setting, &mut notes))
        } else {
            if tally.identifiers > 0 && tally.is_mostly(tally.identifiers + tally.numbers) {
                column.kind = Kind::Identifier;
                notes.push(
                    "kept as text, since leading zeros or the length mark identifiers".into(),
                );
            } else if tally.numbers * 5 > tally.filled {
                notes.push(format!(
                    "read as text, since only {} of {} cells are numbers",
                    tally.numbers, tally.filled
                ));
            }
            None
        };
        if let Some(readable) = readable {
            column.missing += tally.marks;
            column.unreadable = (tally.filled - tally.marks).saturating_sub(readable);
        }
        (column, notes)
    }

    /// How many cells are then readable, or nothing if it stays text.
    fn as_numbers(
        &mut self,
        tally: &Tally,
        setting: &Setting,
        notes: &mut Vec<String>,
    ) -> Option<usize> {
        let with_unit: usize = tally.units.iter().map(|(_, count, _)| count).sum();
        let mut readable = tally.numbers;
        match tally.units.as_slice() {
            [] => {}
            [(unit, count, is_currency)] if *is_currency || *count == tally.numbers => {
                self.unit = Some(unit.clone())
            }
            // A stray "14a" is no number.
            units if !units.iter().any(|it| it.2) && tally.is_mostly(readable - with_unit) => {
                readable -= with_unit
            }
            units => {
                let units: Vec<&str> = units
                    .iter()
                    .take(4)
                    .map(|(unit, ..)| unit.as_str())
                    .collect();
                let bare = if with_unit < tally.numbers {
                    ", none"
                } else {
                    ""
                };
                notes.push(format!(
                    "read as text, since its units differ ({}{bare})",
                    units.join(", ")
                ));
                return None;
            }
        }
        self.kind = Kind::Number;
        let [point, comma] = &tally.ambiguous;
        let is_commas = setting.separator == Some(b',');
        // Where decimal commas are the custom, so are semicolons.
        let customary = match (point, comma) {
            (Some(_), None) => setting.separator != Some(b';'),
            (None, Some(_)) => is_commas,
            _ => false,
        };
        let is_ambiguous = point.is_some() || comma.is_some();
        let settle = "Give `options`: {\"decimal\": \"point\"} or {\"decimal\": \"comma\"}.";
        let at = |example: &Example| shown(example, setting);
        let example = at(if point.is_some() { point } else { comma });
        match (
            setting.options.decimal.or(tally.proven_decimal()),
            setting.decimal,
        ) {
            (Some(decimal), _) => self.decimal = decimal,
            _ if tally.only != [0, 0] => {
                let [first, second] = tally.only_example.each_ref().map(at);
                self.doubt = Some(format!(
                    "Column \"{}\" mixes decimal marks: {first}, but {second}. {settle}",
                    self.name
                ));
            }
            _ if !is_ambiguous => {}
            (_, Some(decimal)) => self.decimal = decimal,
            _ if customary => {
                let mark = if point.is_some() {
                    "point was taken as decimal"
                } else {
                    "comma was taken to mark thousands"
                };
                notes.push(format!(
                    "in {example} the {mark}; `options.decimal` says otherwise"
                ));
            }
            _ => {
                self.doubt = Some(format!(
                    "Column \"{}\" is ambiguous: in {example} the mark may be decimal or for thousands. {settle}",
                    self.name
                ));
            }
        }
        if self.doubt.is_some() {
            return Some(readable);
        }
        if self.decimal == Decimal::Comma && (is_ambiguous || tally.only[1] > 0) {
            notes.push("read with a decimal comma".into());
        } else if (tally.is_decorated || comma.is_some())
            && self.unit.is_none()
            && with_unit == 0
            && notes.is_empty()
        {
            notes.push("read with a decimal point".into());
        }
        let mean = tally.sums[self.decimal as usize] / tally.numbers as f64;
        if self.name.to_lowercase().contains("date") && (25_569.0..73_000.0).contains(&mean) {
            notes.push("numbers, which may be a spreadsheet's dates: days since 1899-12-30".into());
        }
        notes.extend(self.unit.iter().map(|unit| format!("in {unit}")));
        Some(readable.saturating_sub(tally.only[1 - self.decimal as usize]))
    }

    fn as_dates(&mut self, tally: &Tally, setting: &Setting, notes: &mut Vec<String>) -> usize {
        self.kind = Kind::Date;
        if !tally.needs_order {
            return tally.dates;
        }
        let orders = tally.orders();
        let elsewhere = setting.order.filter(|order| orders.contains(order));
        // No country writes the month first with dots.
        let is_dotted = tally
            .differing
            .as_ref()
            .is_some_and(|(_, text)| text.matches('.').count() > 1);
        let dotted = orders
            .first()
            .filter(|first| is_dotted && **first == DateOrder::Dmy);
        let alike = orders
            .first()
            .filter(|_| orders.len() == 1 || tally.differing.is_none());
        let Some(order) = setting
            .options
            .date_order
            .or(alike.copied())
            .or(elsewhere)
            .or(dotted.copied())
        else {
            let problem = match orders.as_slice() {
                [first, second, ..] => {
                    let example = shown(&tally.differing, setting);
                    format!(
                        "is ambiguous: {example} may be {} or {}",
                        first.words(),
                        second.words()
                    )
                }
                _ => "mixes dates that have the day first with ones that do not".into(),
            };
            self.doubt = Some(format!(
                "Column \"{}\" {problem}. Give `options`: {{\"date_order\": \"dmy\"}}, or \"mdy\" or \"ymd\".",
                self.name
            ));
            return tally.dates;
        };
        self.order = order;
        notes.push(format!("dates read {}", order.words()));
        tally.fits[order as usize]
    }

    pub fn value<'a>(&self, cell: Cell<'a>) -> Value<'a> {
        let text = trimmed(cell.text);
        let value = match self.kind {
            _ if text.is_empty() => return Value::Missing,
            Kind::Text | Kind::Identifier | Kind::Empty => return Value::Text(cell.text),
            _ if is_missing_mark(text) => return Value::Missing,
            _ if self.doubt.is_some() => return Value::Text(text),
            Kind::Date => date::read(text)
                .and_then(|all| all[self.order as usize])
                .map(Value::Date),
            Kind::Number => match number::plain(text, self.decimal) {
                Some(plain) => Some(plain.value),
                None => self.digits(cell).and_then(|digits| digits.parse().ok()),
            }
            .filter(|value: &f64| value.is_finite())
            .map(Value::Number),
        };
        value.unwrap_or(Value::Unreadable(text))
    }

    fn digits<'a>(&self, cell: Cell<'a>) -> Option<Cow<'a, str>> {
        let text = trimmed(cell.text);
        let is_plain = number::plain(text, Decimal::Point)
            .is_some_and(|it| self.decimal == Decimal::Point || !it.has_mark);
        if cell.is_number || is_plain {
            return Some(text.into());
        }
        let number = number::read(text)?;
        let fits = number.unit.is_empty() || Some(&number.unit) == self.unit.as_ref();
        Some(
            number
                .digits(self.decimal)
                .filter(|_| fits)?
                .to_owned()
                .into(),
        )
    }

    /// The cell as a clean file would have it: bare digits with a point, and ISO 8601.
    pub fn plain<'a>(&self, cell: Cell<'a>) -> Cow<'a, str> {
        match self.value(cell) {
            Value::Number(_) => self.digits(cell).unwrap_or(cell.text.into()),
            Value::Date(moment) if !moment.is_period => moment.to_string().into(),
            _ => cell.text.into(),
        }
    }
}

fn shown(example: &Example, setting: &Setting) -> String {
    let shown = |(line, text): &(u64, String)| format!("\"{text}\" ({} {line})", setting.line);
    example.as_ref().map(shown).unwrap_or_default()
}
