//! Labels that are written once, in the first row of their group.

use crate::{
    Record,
    record::{Span, trimmed},
    tally::Seen,
};

/// Watches the first columns, where such labels stand.
#[derive(Default)]
pub(crate) struct Groups {
    columns: [Runs; 3],
    has_figures: bool,
}

#[derive(Default)]
struct Runs {
    is_ruled_out: bool,
    label: String,
    labels: usize,
    blanks: usize,
    first_blank: u64,
    has_label_after_blank: bool,
}

impl Groups {
    #[inline]
    pub fn meet(&mut self, record: &Record, seen: &[Seen]) {
        if self.columns[0].is_ruled_out {
            return;
        }
        let has_figure = seen.iter().any(|it| matches!(it, Seen::Figure(_)));
        self.has_figures |= has_figure;
        for (at, runs) in self.columns.iter_mut().enumerate() {
            match trimmed(record.cell(at).text) {
                // A text that runs on over several rows is no member of a group.
                "" if self.has_figures && !has_figure => {}
                "" if at > 0 && runs.labels == 0 && !has_figure => {}
                "" => {
                    runs.is_ruled_out |= runs.labels == 0;
                    runs.blanks += 1;
                    if runs.blanks == 1 {
                        runs.first_blank = record.line;
                    }
                }
                text => {
                    runs.is_ruled_out |= text == runs.label || runs.labels > 1000 + 2 * runs.blanks;
                    runs.has_label_after_blank |= runs.blanks > 0;
                    runs.labels += 1;
                    text.clone_into(&mut runs.label);
                }
            }
        }
    }

    /// For each of the first columns that is written so, the line of its first gap.
    pub fn found(&self) -> Vec<u64> {
        let is_so = |runs: &&Runs| {
            !runs.is_ruled_out
                && runs.has_label_after_blank
                && runs.blanks > 1
                && runs.blanks * 2 >= runs.labels
        };
        self.columns
            .iter()
            .take_while(is_so)
            .map(|it| it.first_blank)
            .collect()
    }
}

/// With the latest labels in its first cells, where they are empty. A label ends those to its right.
pub(crate) fn filled(record: &Record, latest: &mut [String]) -> Record {
    let mut filled = record.clone();
    for at in 0..latest.len().min(record.width()) {
        let text = trimmed(record.cell(at).text);
        if text.is_empty() {
            let start = filled.text.len();
            filled.text += &latest[at];
            filled.spans[at] = Span::new(start, filled.text.len(), false);
        } else {
            latest[at..].fill(String::new());
            latest[at] = text.into();
        }
    }
    filled
}
