//! A cell's address and value.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::notation;

/// Both count from 0.
#[derive(
    Debug, Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize,
)]
pub struct Address {
    pub row: u32,
    pub column: u32,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Cell {
    pub at: Address,
    pub value: Value,
    /// Without its `=`.
    pub formula: Option<String>,
    /// Its sheet shows the number 0.2 as 20%.
    pub is_percent: bool,
    /// The currency or other unit that its format shows beside the number: "€", "USD", "kg".
    pub unit: Option<String>,
    /// All of it is struck through. Where only a part is, the text has the marks.
    pub is_struck: bool,
}

impl Cell {
    pub fn new(at: Address, value: Value) -> Self {
        Self {
            at,
            value,
            formula: None,
            is_percent: false,
            unit: None,
            is_struck: false,
        }
    }

    /// With its unit, and with the marks of struck text.
    pub fn marked(&self) -> String {
        let text = self.to_string();
        let text = match (&self.unit, text.strip_prefix('-')) {
            (None, _) => text,
            (Some(unit), _) if !unit.ends_with(is_currency_sign) => format!("{text} {unit}"),
            (Some(unit), Some(amount)) => format!("-{unit}{amount}"),
            (Some(unit), None) => format!("{unit}{text}"),
        };
        if !self.is_struck {
            return text;
        }
        let mut runs = notation::Runs::default();
        let look = notation::Look {
            is_struck: true,
            ..Default::default()
        };
        runs.push(&text, look);
        runs.text()
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Value {
    Number(f64),
    Bool(bool),
    /// Dates and times are in ISO 8601, and errors as a spreadsheet shows them.
    Text(String),
    /// A formula whose result the file does not hold.
    Uncalculated,
}

impl Value {
    /// What is no number after all stays text.
    pub(super) fn of_digits(text: &str) -> Self {
        let number = text.parse().ok().filter(|it: &f64| it.is_finite());
        number.map_or_else(|| Self::Text(text.into()), Self::Number)
    }
}

impl Address {
    pub const EVERYWHERE: (Self, Self) = (
        Self { row: 0, column: 0 },
        Self {
            row: u32::MAX,
            column: u32::MAX,
        },
    );

    /// "B4", as files write it. Faster than [`Self::range`].
    pub fn of(text: &str) -> Option<Self> {
        let count = text
            .bytes()
            .take(3)
            .take_while(u8::is_ascii_alphabetic)
            .count();
        let letters = text.bytes().take(count);
        let column = letters.fold(0, |sum, it| sum * 26 + u32::from(it & 31));
        Some(Self {
            row: text[count..].parse::<u32>().ok()?.checked_sub(1)?,
            column: column.checked_sub(1)?,
        })
    }

    pub fn overlap(one: (Self, Self), other: (Self, Self)) -> bool {
        let starts_by = |from: Self, to: Self| from.row <= to.row && from.column <= to.column;
        starts_by(one.0, other.1) && starts_by(other.0, one.1)
    }

    pub fn letters(column: u32) -> String {
        let last = char::from(b'A' + (column % 26) as u8);
        match column / 26 {
            0 => last.into(),
            rest => format!("{}{last}", Self::letters(rest - 1)),
        }
    }

    /// The corners of "A2:C9", "B4", "A:C" or "2:9".
    pub fn range(text: &str) -> Option<(Self, Self)> {
        let corner = |text: &str, open: u32| {
            let text = text.trim().replace('$', "").to_ascii_uppercase();
            let digits = text.trim_start_matches(|it: char| it.is_ascii_uppercase());
            let letters = &text[..text.len() - digits.len()];
            let column = match letters.len() {
                0 if !digits.is_empty() => open,
                1..=3 => {
                    letters
                        .bytes()
                        .fold(0, |sum, it| sum * 26 + u32::from(it - b'@'))
                        - 1
                }
                _ => return None,
            };
            let row = match digits {
                "" => open,
                digits => digits.parse::<u32>().ok()?.checked_sub(1)?,
            };
            Some((row, column))
        };
        let (from, to) = text.split_once(':').unwrap_or((text, text));
        let (from, to) = (corner(from, 0)?, corner(to, u32::MAX)?);
        Some((
            Self {
                row: from.0.min(to.0),
                column: from.1.min(to.1),
            },
            Self {
                row: from.0.max(to.0),
                column: from.1.max(to.1),
            },
        ))
    }

    pub fn is_within(self, (from, to): (Self, Self)) -> bool {
        (from.row..=to.row).contains(&self.row) && (from.column..=to.column).contains(&self.column)
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{}{}",
            Self::letters(self.column),
            u64::from(self.row) + 1
        )
    }
}

impl fmt::Display for Cell {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.value {
            Value::Number(number) if self.is_percent => write!(f, "{}%", rounded(number * 100.0)),
            Value::Number(number) => write!(f, "{}", rounded(*number)),
            Value::Bool(true) => f.write_str("TRUE"),
            Value::Bool(false) => f.write_str("FALSE"),
            Value::Text(text) => f.write_str(text),
            Value::Uncalculated => write!(f, "={}", self.formula.as_deref().unwrap_or_default()),
        }
    }
}

/// Spreadsheets show 15 digits, which hides the noise in 0.1 + 0.2.
pub(super) fn rounded(number: f64) -> f64 {
    format!("{number:.14e}").parse().unwrap_or(number)
}

pub(super) fn is_currency_sign(sign: char) -> bool {
    matches!(sign, '$' | '¢'..='¥' | '֏' | '฿' | '\u{20A0}'..='\u{20CF}' | '＄' | '￠' | '￡' | '￥' | '￦')
}
