//! Cells in columns.

use super::{Layout, Style};
use crate::visible;

/// One longer cell stands out of its column, instead of widening all of it.
const WIDEST_COLUMN: usize = 32;

impl Layout<'_> {
    pub(super) fn table(&mut self, label: &str, headers: &[String], rows: &[Vec<String>]) {
        let head = (!headers.is_empty()).then_some((Style::Columns, headers));
        let all = || {
            head.into_iter()
                .chain(rows.iter().map(|row| (Style::Row, &row[..])))
        };
        let mut widths: Vec<usize> = Vec::new();
        for (_, cells) in all() {
            widths.resize(widths.len().max(cells.len()), 0);
            for (width, cell) in widths.iter_mut().zip(cells) {
                *width = (visible(cell).chars().count()).clamp(*width, WIDEST_COLUMN);
            }
        }
        self.push(Style::Label, label);
        for (style, cells) in all() {
            let padded = cells.iter().zip(&widths);
            let padded = padded.map(|(cell, &width)| format!("{:width$}", visible(cell)));
            self.push(style, &Vec::from_iter(padded).join(" │ "));
        }
    }
}
