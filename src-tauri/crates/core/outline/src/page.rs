//! A long outline is read a page at a time, and every page says what it leaves out.

use std::{fmt::Write, ops::Range};

use crate::Outline;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Page {
    pub text: String,
    pub lines: Range<usize>,
    pub total: usize,
}

impl Outline {
    /// Whole lines from `offset` on, within `bytes`. One line longer than that is given whole.
    pub fn page(&self, offset: usize, bytes: usize) -> Page {
        let total = self.lines.len();
        let start = offset.min(total);
        let (mut text, mut end) = (String::new(), start);
        for unit in self.units(start) {
            let before = text.len();
            text += &self.indented(unit.clone());
            if text.len() > bytes && end > start {
                text.truncate(before);
                break;
            }
            end = unit.end;
        }
        Page {
            text,
            lines: start..end,
            total,
        }
    }
}

impl Page {
    pub fn is_whole(&self) -> bool {
        self.lines.len() == self.total
    }

    /// The text, then how to get the rest from `tool`, which takes `offset`.
    pub fn with_note(&self, tool: &str) -> String {
        let Self { text, lines, total } = self;
        if self.is_whole() {
            return text.clone();
        }
        let mut note = match lines.is_empty() {
            true => format!("The outline has only {total} lines."),
            false => format!("Lines {} to {} of {total}.", lines.start + 1, lines.end),
        };
        if lines.end < *total {
            let _ = write!(note, " Read on with {tool} offset {}.", lines.end);
        }
        if lines.start > 0 {
            note += " The start is at offset 0.";
        }
        format!("{text}[{note}]\n")
    }
}
