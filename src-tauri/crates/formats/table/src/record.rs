//! One row as the file has it.

use std::{borrow::Cow, ops::Range};

use derive_new::new;

#[derive(Debug, Clone, Default)]
pub struct Record {
    /// Where it starts, from 1.
    pub line: u64,
    /// It is a row even if it is empty, as a JSON object of nulls is.
    pub is_explicit: bool,
    pub is_hidden: bool,
    pub(crate) text: String,
    pub(crate) spans: Vec<Span>,
    /// By place, in order.
    pub(crate) extras: Vec<(usize, Extra)>,
    pub(crate) struck: Struck,
}

/// What a sheet says of a cell besides its value.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Extra {
    /// Of a number. With "%" it is still the fraction.
    pub unit: String,
    /// Its number format, if the options ask for that.
    pub format: String,
    /// Its format shows a length of time, as `[h]:mm` does.
    pub is_length: bool,
    pub formula: Option<Formula>,
    /// It is the label of a merged cell above.
    pub is_repeat: bool,
    /// It is the first cell of a table that the sheet marks out.
    pub starts_table: bool,
    /// With the marks of struck text, while no option says what to make of them.
    pub marked: String,
}

/// What a formula makes of the other cells of its own column.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Formula {
    /// Such as their average, or a share of their sum.
    Derived,
    /// Single cells with a plus between them, as a forecast may be too.
    Added,
    Total,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) enum Struck {
    #[default]
    Nothing,
    Row,
    /// The places of the figures that are struck, wholly or in part.
    Figures(Vec<usize>),
}

#[derive(Debug, Clone, Copy, new)]
pub(crate) struct Span {
    pub start: usize,
    pub end: usize,
    pub is_number: bool,
}

#[derive(Debug, Clone, Copy, Default)]
pub struct Cell<'a> {
    pub text: &'a str,
    /// The file itself says so, as a spreadsheet or JSON does. Its text then has a decimal point.
    pub is_number: bool,
    extra: Option<&'a Extra>,
}

impl<'a> Cell<'a> {
    pub(crate) fn unit(&self) -> &'a str {
        self.extra.map_or("", |extra| &extra.unit)
    }

    pub(crate) fn of(text: &'a str) -> Self {
        Self {
            text,
            ..Self::default()
        }
    }

    pub(crate) fn is_length(&self) -> bool {
        self.extra.is_some_and(|extra| extra.is_length)
    }

    pub(crate) fn formula(&self) -> Option<Formula> {
        self.extra?.formula
    }

    pub fn format(&self) -> &'a str {
        self.extra.map_or("", |extra| &extra.format)
    }

    pub(crate) fn marked(&self) -> Option<&'a str> {
        Some(self.extra?.marked.as_str()).filter(|marked| !marked.is_empty())
    }

    /// As a person sees it, with its unit and its marks.
    pub fn written(&self) -> Cow<'a, str> {
        match (self.marked(), self.unit()) {
            (Some(marked), _) => marked.into(),
            (_, "") => self.text.into(),
            (_, "%") => format!("{}%", crate::number::shifted(self.text, 2)).into(),
            (_, unit) => format!("{} {unit}", self.text).into(),
        }
    }
}

impl Record {
    pub fn new(line: u64) -> Self {
        Self {
            line,
            ..Self::default()
        }
    }

    pub fn push(&mut self, text: &str, is_number: bool) {
        let start = self.text.len();
        self.text += text;
        self.spans
            .push(Span::new(start, self.text.len(), is_number));
    }

    /// For the cell that was pushed last.
    pub fn describe(&mut self, extra: Extra) {
        if extra != Extra::default() {
            self.extras.push((self.width().saturating_sub(1), extra));
        }
    }

    pub(crate) fn part(&self, places: &Range<usize>) -> Self {
        let mut part = Self {
            is_hidden: self.is_hidden,
            ..Self::new(self.line)
        };
        for at in places.start..places.end.min(self.width()) {
            let cell = self.cell(at);
            part.push(cell.text, cell.is_number);
            part.describe(cell.extra.cloned().unwrap_or_default());
        }
        part
    }

    /// As it is stored, with a merged cell's label in its first row only.
    pub(crate) fn without_repeats(&self) -> Self {
        let mut stored = self.clone();
        for (at, _) in self.extras.iter().filter(|it| it.1.is_repeat) {
            stored.spans[*at] = Span::new(0, 0, false);
        }
        stored
    }

    /// Among the first `width` cells.
    pub(crate) fn formula(&self, width: usize) -> Option<Formula> {
        let extras = self.extras.iter().filter(|it| it.0 < width);
        extras.filter_map(|it| it.1.formula).max()
    }

    pub(crate) fn starts_table(&self) -> bool {
        self.extras.iter().any(|it| it.1.starts_table)
    }

    pub fn width(&self) -> usize {
        self.spans.len()
    }

    /// Empty past the end.
    #[inline]
    pub(crate) fn cell(&self, at: usize) -> Cell<'_> {
        self.spans.get(at).map_or(Cell::default(), |span| Cell {
            text: &self.text[span.start..span.end],
            is_number: span.is_number,
            extra: (self.extras.binary_search_by_key(&at, |it| it.0).ok())
                .map(|at| &self.extras[at].1),
        })
    }

    pub(crate) fn texts(&self) -> impl Iterator<Item = &str> {
        self.spans
            .iter()
            .map(|span| trimmed(&self.text[span.start..span.end]))
    }

    pub(crate) fn filled(&self) -> impl Iterator<Item = &str> {
        self.texts().filter(|text| !text.is_empty())
    }

    pub(crate) fn words(&self) -> String {
        let cells = (0..self.width()).map(|at| self.cell(at).written());
        let cells: Vec<_> = cells.filter(|text| !trimmed(text).is_empty()).collect();
        deskhand_tool::shortened(&cells.join(" | "), 120)
    }
}

/// As `trim`, but quick where there is nothing to do.
#[inline]
pub(crate) fn trimmed(text: &str) -> &str {
    match text.as_bytes() {
        [b'!'..=b'~', .., b'!'..=b'~'] | [b'!'..=b'~'] | [] => text,
        _ => text
            .trim_matches(|it: char| it.is_whitespace() || matches!(it, '\u{200B}' | '\u{FEFF}')),
    }
}
