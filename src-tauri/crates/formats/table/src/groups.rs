//! Labels that are written once: in the first row of their group, or as a heading above it.

use serde::{Deserialize, Serialize};

use crate::{
    Column, Kind, Record, amounts,
    record::{Span, trimmed},
    tally::Seen,
    wording::is_ditto,
};

/// Most rows have nothing under these names.
const REMARKS: &str = "note notes comment comments remark remarks memo ref reference description details flag status tag tags code coupon middle suffix title phone email bemerkung notiz kommentar";

/// Watches the first columns, where such labels stand.
#[derive(Default)]
pub(crate) struct Groups {
    columns: [Runs; 6],
    has_figures: bool,
    /// Those that say whether money comes or goes, or that it does not count, with their lines.
    pub headings: Vec<(u64, String)>,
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
        let has_figure = seen.iter().any(|it| matches!(it, Seen::Figure(_)));
        self.has_figures |= has_figure;
        if !has_figure
            && let mut filled = record.filled()
            && let (Some(text), None) = (filled.next(), filled.next())
            && self.headings.len() < 1000
            && (amounts::flow(text).is_some()
                || (seen.len() > 2 && self.has_figures && amounts::sets_apart(text))
                || (self.headings.last()).is_some_and(|it| amounts::sets_apart(&it.1)))
        {
            self.headings.push((record.line, text.into()));
        }
        let open = self.columns.iter_mut().enumerate();
        for (at, runs) in open.filter(|it| !it.1.is_ruled_out) {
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

    /// The columns that are written so, each with the line of its first gap.
    pub fn found(&self, columns: &[Column]) -> Vec<(usize, u64)> {
        let mut found = Vec::new();
        for (at, column) in columns.iter().enumerate() {
            let runs = self.columns.get(column.place).filter(|runs| {
                !runs.is_ruled_out
                    && runs.has_label_after_blank
                    && runs.blanks > 1
                    && runs.blanks * 2 >= runs.labels
            });
            let is_label = match found.len() == column.place {
                // The last column holds the entries.
                true => may_be_labels(column) && at + 1 < columns.len(),
                // Further right, a date or a remark is often one that only some rows have.
                false => {
                    matches!(column.kind, Kind::Text | Kind::Identifier)
                        && !amounts::has_word(&column.name, REMARKS)
                        && columns[at..].iter().any(|it| it.kind == Kind::Number)
                }
            };
            found.extend(runs.filter(|_| is_label).map(|it| (at, it.first_blank)));
        }
        found
    }
}

/// A column of figures with gaps is one of debits, say.
fn may_be_labels(column: &Column) -> bool {
    column.kind != Kind::Number
        || amounts::has_word(&column.name, "id no nr number order invoice year week")
}

/// What to fill if that is asked for where no column looks the part.
pub(crate) fn first_with_gaps(columns: &[Column]) -> Option<usize> {
    columns.iter().position(|it| {
        it.missing > 0
            && it.kind != Kind::Empty
            && may_be_labels(it)
            && !amounts::has_word(&it.name, REMARKS)
    })
}

/// With the latest labels at these places, where they are empty. A label ends those to its right.
pub(crate) fn filled(record: &Record, places: &[usize], latest: &mut [String]) -> Record {
    let mut filled = record.clone();
    for (at, place) in places
        .iter()
        .enumerate()
        .filter(|it| *it.1 < record.width())
    {
        let text = trimmed(record.cell(*place).text);
        if text.is_empty() {
            filled.replace(*place, &latest[at], false);
        } else {
            latest[at..].fill(String::new());
            latest[at] = text.into();
        }
    }
    filled
}

/// Where a ditto mark stands for the cell above it.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Dittos {
    pub first_line: u64,
    pub places: Vec<usize>,
}

impl Dittos {
    /// `above` is the row before, and becomes this one.
    pub fn resolve(&self, record: &Record, above: &mut Record) {
        let mut own = record.clone();
        for place in &self.places {
            let cell = above.cell(*place);
            if above.line >= self.first_line
                && !cell.text.is_empty()
                && is_ditto(trimmed(record.cell(*place).text))
            {
                own.replace(
                    *place,
                    &cell.written(),
                    cell.is_number && cell.unit().is_empty(),
                );
            }
        }
        *above = own;
    }
}

impl Record {
    fn replace(&mut self, place: usize, text: &str, is_number: bool) {
        let start = self.text.len();
        self.text += text;
        self.spans[place] = Span::new(start, self.text.len(), is_number);
    }
}
