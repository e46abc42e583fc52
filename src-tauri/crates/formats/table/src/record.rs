//! One row as the file has it.

use derive_new::new;

#[derive(Debug, Clone, Default)]
pub struct Record {
    /// Where it starts, from 1.
    pub line: u64,
    /// It is a row even if it is empty, as a JSON object of nulls is.
    pub is_explicit: bool,
    pub(crate) text: String,
    pub(crate) spans: Vec<Span>,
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

    pub fn width(&self) -> usize {
        self.spans.len()
    }

    /// Empty past the end.
    #[inline]
    pub(crate) fn cell(&self, at: usize) -> Cell<'_> {
        self.spans.get(at).map_or(Cell::default(), |span| Cell {
            text: &self.text[span.start..span.end],
            is_number: span.is_number,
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
        deskhand_tool::shortened(&self.filled().collect::<Vec<_>>().join(" | "), 120)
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
