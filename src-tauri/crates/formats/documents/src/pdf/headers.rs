//! Tables that go on without their header, further down or on the next page.

use std::mem;

use super::{
    grid::{self, Extent, Row, column_of, extent, has_figure, is_aligned, overlap},
    lines::{self, Piece},
};

/// How many of the latest headers are tried.
const TRIED: usize = 8;
/// In points. Facing pages and scans have all their columns shifted by up to this.
const SHIFT: f64 = 40.0;

/// Those of this page and the one before.
#[derive(Default)]
pub(super) struct Headers {
    known: Vec<Header>,
    is_one_missing: bool,
}

struct Header {
    text: String,
    columns: Vec<Extent>,
    is_on_page: bool,
}

impl Headers {
    pub fn turn_page(&mut self) {
        self.known.retain_mut(|it| mem::take(&mut it.is_on_page));
        self.is_one_missing = false;
    }

    pub fn add(&mut self, text: String, columns: Vec<Extent>) {
        self.known.push(Header {
            text,
            columns,
            is_on_page: true,
        });
    }

    pub fn is_empty(&self) -> bool {
        self.known.is_empty()
    }

    /// Whether the page has a table of figures for which none is known.
    pub fn is_one_missing(&self) -> bool {
        self.is_one_missing
    }

    /// The lines of rows without a header, if they go on with a table that had one.
    pub fn continued(&mut self, rows: &[Row]) -> Option<Vec<String>> {
        let least = if rows.iter().any(|row| row.len() > 2) {
            3
        } else {
            2
        };
        let full: Vec<&Row> = rows.iter().filter(|row| row.len() >= least).collect();
        // One row alone may be the page's foot.
        let is_table = match full[..] {
            [only] => only.len() > 2 && only.iter().any(|cell| is_amount(&lines::text(cell))),
            _ => 2 * full.iter().filter(|row| has_figure(row)).count() >= full.len(),
        };
        if !is_table {
            return None;
        }
        let mut known = self.known.iter_mut().rev().take(TRIED);
        let Some((columns, header)) = known.find_map(|it| Some((it.over(&full)?, it))) else {
            self.is_one_missing = true;
            return None;
        };
        let mut lines = grid::joined(rows, &columns);
        if !mem::replace(&mut header.is_on_page, true) {
            lines[0] = format!(
                "[Header from an earlier page:]\n{}\n{}",
                header.text, lines[0]
            );
        }
        Some(lines)
    }
}

impl Header {
    /// Its columns, if nearly all of these rows keep to them.
    fn over(&self, rows: &[&Row]) -> Option<Vec<Extent>> {
        let left = rows
            .iter()
            .map(|row| row[0][0].left)
            .fold(f64::MAX, f64::min);
        let shifts = [left - self.columns[0].0, 0.0].into_iter();
        let tried = shifts.filter(|by| by.abs() < SHIFT).map(|by| {
            let columns: Vec<Extent> = self
                .columns
                .iter()
                .map(|it| (it.0 + by, it.1 + by))
                .collect();
            (
                rows.iter().filter(|row| fits(row, &columns)).count(),
                columns,
            )
        });
        let (fitting, columns) = tried.max_by_key(|it| it.0)?;
        (5 * fitting >= 4 * rows.len()).then_some(columns)
    }
}

/// Each cell has a column of its own, and most are aligned with theirs.
fn fits(row: &Row, columns: &[Extent]) -> bool {
    let own = |cell: &[Piece]| columns[column_of(cell, columns)];
    let aligned = row
        .iter()
        .filter(|cell| is_aligned(cell, own(cell)))
        .count();
    let touched = |cell| {
        columns
            .iter()
            .filter(|it| overlap(cell, **it) > 0.0)
            .count()
    };
    row.is_sorted_by(|a, b| own(a).0 < own(b).0)
        && row
            .iter()
            .all(|cell| (1..=2).contains(&touched(extent(cell))))
        && 3 * aligned >= 2 * row.len()
}

/// It ends in two decimals.
pub(super) fn is_amount(text: &str) -> bool {
    let digits = text.trim_end_matches(|it: char| !it.is_ascii_digit());
    matches!(digits.as_bytes(), [.., b'0'..=b'9', b'.' | b',', _, _])
}
