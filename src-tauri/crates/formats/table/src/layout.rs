//! Where the header is, judged from the first rows.

use std::ops::ControlFlow;

use deskhand_tool::{ToolError, counted};

use crate::{
    Options, Record, Result, Source, date, number,
    regions::{self, Region},
    tally::is_missing_mark,
};

pub(crate) const SAMPLE: usize = 200;
/// How many rows a title and its like may take.
const PREAMBLE: usize = 30;

#[derive(Default)]
pub(crate) struct Layout {
    /// By place in the record. Empty where a column has none.
    pub names: Vec<String>,
    pub header: Option<Record>,
    /// The first cell above the header.
    pub title: String,
    /// The data starts here or later.
    pub first_line: u64,
    pub notes: Vec<String>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Sort {
    Empty,
    Number,
    Date,
    Text,
}

struct Sample {
    /// Each with whether a blank row comes before it.
    rows: Vec<(Record, bool)>,
    sorts: Vec<Vec<Sort>>,
    /// The columns that mostly hold numbers or dates.
    typed: Vec<(usize, Sort)>,
    usually_filled: usize,
}

/// Narrows the source to its first table, and adds the other regions that it finds to `rest`.
pub(crate) fn find(
    source: &mut Source,
    options: &Options,
    rest: &mut Vec<Region>,
) -> Result<Layout> {
    let header_row = options.header_row;
    let mut rows = sample(source, header_row)?;
    // Tables may stand side by side above a wide one.
    for is_beside in [true, false, true] {
        let other = match is_beside {
            _ if options.table == Some(0) => None,
            true => regions::beside(&rows, &mut source.region),
            false => regions::below(&rows).map(|next| source.region.cut(next)),
        };
        if let Some(other) = other {
            rest.push(other);
            rows = sample(source, header_row)?;
        }
    }
    let (name, line) = (&source.name, source.line());
    match (header_row, rows.first()) {
        (None | Some(0), None) => Err(ToolError::invalid(format!("{name} is empty."))),
        (Some(0), _) => Ok(Layout::default()),
        (Some(wanted), Some((first, _))) if first.line == wanted => Ok(Layout::under(first)),
        (Some(wanted), _) => Err(ToolError::invalid(format!(
            "{name} has nothing in {line} {wanted}. Give another `header_row`."
        ))),
        (None, _) => Ok(Sample::new(rows).layout(line)),
    }
}

/// Each row with whether a blank one comes before it.
fn sample(source: &mut Source, header_row: Option<u64>) -> Result<Vec<(Record, bool)>> {
    let mut rows = Vec::new();
    source.scan(|record, blanks| {
        if record.line >= header_row.unwrap_or(0) {
            rows.push((record.without_repeats(), blanks > 0));
        }
        if rows.len() < SAMPLE {
            ControlFlow::Continue(())
        } else {
            ControlFlow::Break(())
        }
    })?;
    Ok(rows)
}

impl Sort {
    pub fn is_typed(self) -> bool {
        matches!(self, Self::Number | Self::Date)
    }
}

impl Layout {
    fn under(header: &Record) -> Self {
        let name = |text: &str| {
            crate::label(text)
                .split_whitespace()
                .collect::<Vec<_>>()
                .join(" ")
        };
        Self {
            names: header.texts().map(name).collect(),
            first_line: header.line + 1,
            header: Some(header.clone()),
            ..Self::default()
        }
    }
}

pub(crate) fn sort(text: &str) -> Sort {
    match text {
        _ if text.is_empty() || is_missing_mark(text) => Sort::Empty,
        _ if date::read(text).is_some() => Sort::Date,
        _ if number::read(text).is_some() => Sort::Number,
        _ => Sort::Text,
    }
}

impl Sample {
    fn new(rows: Vec<(Record, bool)>) -> Self {
        let sorts: Vec<Vec<Sort>> = rows
            .iter()
            .map(|(row, _)| row.texts().map(sort).collect())
            .collect();
        // A preamble can be as long as a short table, so the end counts.
        let from = (rows.len() / 2).min(PREAMBLE);
        let typed = |at: usize| {
            let count = |sort| {
                sorts[from..]
                    .iter()
                    .filter(|row| row.get(at) == Some(&sort))
                    .count()
            };
            let most = [Sort::Date, Sort::Number]
                .into_iter()
                .max_by_key(|sort| count(*sort))?;
            (count(most) > 0 && count(most) >= count(Sort::Text)).then_some((at, most))
        };
        let typed = (0..sorts.iter().map(Vec::len).max().unwrap_or(0))
            .filter_map(typed)
            .collect();
        let mut filled: Vec<usize> = rows[from..]
            .iter()
            .map(|(row, _)| row.filled().count())
            .collect();
        // A text may run on in rows of its own.
        if filled.iter().filter(|count| **count > 2).count() * 3 >= filled.len() {
            filled.retain(|count| *count > 1);
        }
        filled.sort_unstable();
        Self {
            usually_filled: filled[filled.len() / 2],
            rows,
            sorts,
            typed,
        }
    }

    fn filled(&self, at: usize) -> usize {
        self.rows[at].0.filled().count()
    }

    /// What a row has in each typed column, and what belongs there.
    fn in_typed(&self, row: usize) -> impl Iterator<Item = (Sort, Sort)> {
        let found = move |at: usize| self.sorts[row].get(at).copied().unwrap_or(Sort::Empty);
        self.typed
            .iter()
            .map(move |(at, wanted)| (found(*at), *wanted))
    }

    fn is_data(&self, row: usize) -> bool {
        self.in_typed(row).any(|(found, wanted)| found == wanted)
            && self
                .in_typed(row)
                .all(|(found, wanted)| found == wanted || found == Sort::Empty)
            && !self.is_years(row)
    }

    /// As in: country, 2023, 2024.
    fn is_years(&self, row: usize) -> bool {
        let years = |row: usize| -> Option<Vec<u64>> {
            let year = |(at, _): &(usize, Sort)| self.rows.get(row)?.0.cell(*at).text.parse().ok();
            let numeric = self.typed.iter().filter(|(at, sort)| {
                *sort == Sort::Number
                    && self
                        .sorts
                        .get(row)
                        .and_then(|row| row.get(*at))
                        .is_some_and(|it| *it != Sort::Empty)
            });
            numeric
                .map(|it| year(it).filter(|year| date::is_year(*year)))
                .collect()
        };
        let has_label = self.sorts[row].contains(&Sort::Text);
        // A heading may follow, which has no figures.
        years(row + 1).is_none_or(|next| next.is_empty() && row + 2 < self.rows.len())
            && years(row).is_some_and(|years| years.len() > 1 || (has_label && !years.is_empty()))
    }

    fn is_names(&self, row: usize) -> bool {
        self.in_typed(row).any(|(found, _)| found == Sort::Text)
            && self.in_typed(row).all(|(found, wanted)| found != wanted)
    }

    /// A title, a comment, or a line such as "Exported:, 2026-01-05".
    fn is_preamble(&self, row: usize) -> bool {
        let first = self.rows[row].0.filled().next().unwrap_or_default();
        let is_narrow = self.filled(row) < self.usually_filled;
        (is_narrow && (self.filled(row) == 1 || first.starts_with("# ")))
            || self.filled(row) * 2 < self.usually_filled
            || (first.ends_with(':')
                && self.filled(row) <= 2
                && row + 1 < self.rows.len()
                && (is_narrow
                    || self.rows[row + 1..]
                        .iter()
                        .take(PREAMBLE)
                        .any(|(_, apart)| *apart)))
    }

    fn header(&self) -> usize {
        let reach = self.rows.len().min(PREAMBLE);
        let first = (0..reach).find(|row| !self.is_preamble(*row)).unwrap_or(0);
        // What comes above a blank row or is narrower, and holds next to no data, is still preamble.
        let is_better = |row: &usize| {
            let is_wider = (first..*row).all(|above| self.filled(above) < self.filled(*row));
            let data = (first..*row).filter(|above| self.is_data(*above)).count();
            let is_apart = self.rows[*row].1;
            self.filled(*row) >= self.usually_filled
                && row + 1 < self.rows.len()
                && match self.typed.is_empty() {
                    true => is_wider && is_apart,
                    false => {
                        // A row that a stray separator has shifted is wider too.
                        let may_name = is_apart
                            || !self.sorts[*row][self.filled(first).min(self.sorts[*row].len())..]
                                .contains(&Sort::Number);
                        ((self.is_names(*row) && may_name) || self.is_years(*row))
                            && ((is_wider && (data == 0 || is_apart))
                                || (is_apart && data == 0 && !self.is_units(*row)))
                    }
                }
        };
        let best = (first + 1..reach).find(is_better).unwrap_or(first);
        // A sparse header looks like a title.
        match best.checked_sub(1) {
            Some(above) if self.is_data(best) && self.is_names(above) => above,
            _ => best,
        }
    }

    /// As in: , kg, (EUR).
    fn is_units(&self, row: usize) -> bool {
        let is_unit = |(at, text): (usize, &str)| {
            let is_typed = self.typed.iter().any(|(typed, _)| *typed == at);
            matches!(text, "" | "-")
                || text.starts_with(['(', '['])
                || (is_typed && text.chars().count() <= 12)
        };
        self.sorts.len() > row + 1
            && self.is_names(row)
            && self.rows[row].0.texts().enumerate().all(is_unit)
            && (self.filled(row) < self.usually_filled
                || self.typed.len() > 1
                || self.rows[row]
                    .0
                    .filled()
                    .all(|it| it.starts_with(['(', '['])))
    }

    fn layout(&self, line: &str) -> Layout {
        let at = self.header();
        let row = &self.rows[at].0;
        let mut layout = Layout::under(row);
        let mut above = &self.rows[..at];
        let takes = |upper, lower| format!("The header takes {line}s {upper} and {lower}.");
        if self.typed.len() == 1 && self.is_years(at) {
            layout.notes.push(format!(
                "Took {line} {} ({}) for the header, with a year in it. If it is data, give `options.header_row` 0.",
                row.line,
                row.words()
            ));
        }
        if self.is_data(at)
            && self.rows.len() + usize::from(!self.sorts[at].contains(&Sort::Text)) > 1
        {
            layout = Layout {
                first_line: row.line,
                ..Layout::default()
            };
            layout.notes.push(format!(
                "There seems to be no header, since {line} {} looks like data; `options.header_row` sets one.",
                row.line
            ));
        } else if self.is_units(at + 1) {
            let units = &self.rows[at + 1].0;
            layout.first_line = units.line + 1;
            if join_under(&mut layout.names, row, units) {
                layout.notes.push(takes(row.line, units.line));
            } else {
                layout.notes.push(format!(
                    "Left out {line} {} as the header's units: {}.",
                    units.line,
                    units.words()
                ));
            }
        } else if let Some(((groups, _), rest)) = above.split_last()
            && !self.rows[at].1
            && groups.filled().count() > 1
            && (has_repeats(&layout.names)
                || (row.cell(0).text.is_empty()
                    && !groups.cell(0).text.is_empty()
                    && groups.width() == row.width()
                    && !groups.cell(0).text.ends_with(':'))
                || self.in_typed(at).any(|(found, _)| found == Sort::Empty))
        {
            join_under(&mut layout.names, groups, row);
            layout.notes.push(takes(groups.line, row.line));
            above = rest;
        }
        if let Some((title, _)) = above.first() {
            layout.title = title.filled().next().unwrap_or_default().into();
            // Any of them may say what the figures mean.
            let words = Vec::from_iter(above.iter().map(|it| it.0.words()));
            layout.notes.push(format!(
                "The table starts in {line} {}. Left out {} above it: {}.",
                row.line,
                counted(above.len(), line),
                words.join(" / ")
            ));
        }
        layout
    }
}

fn has_repeats(names: &[String]) -> bool {
    (0..names.len()).any(|at| !names[at].is_empty() && names[..at].contains(&names[at]))
}

/// Names columns by both rows, if the upper one has gaps: each of its cells spans those to its right.
fn join_under(names: &mut Vec<String>, upper: &Record, lower: &Record) -> bool {
    let text = |record: &Record, at: usize| record.cell(at).text.trim().to_owned();
    let width = upper.width().max(lower.width());
    if !(0..width).any(|at| text(upper, at).is_empty() && !text(lower, at).is_empty()) {
        return false;
    }
    let mut group = String::new();
    let name = |at| {
        let (upper, lower) = (text(upper, at), text(lower, at));
        if !upper.is_empty() || lower.is_empty() {
            group = upper;
        }
        format!("{group} {lower}").trim().to_owned()
    };
    *names = (0..width).map(name).collect();
    true
}
