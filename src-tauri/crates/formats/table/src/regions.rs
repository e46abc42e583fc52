//! Where one table ends and another begins, below it or beside it.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::{
    Record,
    layout::{SAMPLE, Sort, sort},
};

/// In cells. A box of totals has a label, and a figure or two.
const BOX_WIDTH: usize = 4;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Region {
    pub lines: Range<u64>,
    pub places: Range<usize>,
    /// Of a table that is yet to be read: its header's line and cells.
    pub header: (u64, Vec<String>),
    /// Its rows are like those above it, so that its header may be one of them with a word for a figure.
    pub is_alike: bool,
}

impl Default for Region {
    fn default() -> Self {
        Self {
            lines: 0..u64::MAX,
            places: 0..usize::MAX,
            header: (0, Vec::new()),
            is_alike: false,
        }
    }
}

impl Region {
    /// Ends before `next`, and gives the rest.
    pub fn cut(&mut self, next: Next) -> Self {
        let end = std::mem::replace(&mut self.lines.end, next.line);
        Self {
            lines: next.line..end,
            places: self.places.clone(),
            header: names(&next.header),
            is_alike: next.is_alike,
        }
    }
}

fn names(header: &Record) -> (u64, Vec<String>) {
    (header.line, header.filled().map(String::from).collect())
}

/// A table below: its first line, which may hold a title, and its header.
pub(crate) struct Next {
    line: u64,
    header: Record,
    is_alike: bool,
}

/// Watches the rows under a header for a gap, perhaps a title, another header, and data.
#[derive(Default)]
pub(crate) struct Watch {
    header: Option<Record>,
    title: String,
    rows: usize,
    gaps: usize,
    /// By column, the latest number or date among the first rows.
    typed: Vec<Sort>,
    /// Since a gap: the line after it, and the latest lone cell.
    gap: Option<(u64, Option<String>)>,
    candidate: Option<(Next, bool)>,
}

impl Watch {
    pub fn under(header: Option<&Record>, title: &str) -> Self {
        Self {
            header: header.cloned(),
            title: title.into(),
            ..Self::default()
        }
    }

    #[inline]
    pub fn meet(&mut self, record: &Record, is_apart: bool) -> Option<Next> {
        if self.rows > 0 && record.starts_table() {
            let line = self.gap.take().map_or(record.line, |it| it.0);
            let header = record.clone();
            return Some(Next {
                line,
                header,
                is_alike: false,
            });
        }
        if let Some((next, is_titled)) = self.candidate.take()
            && self.is_new(&next.header, is_titled, record)
        {
            let sorts = record
                .texts()
                .map(|it| Some(sort(it)).filter(|it| it.is_typed()));
            let is_alike =
                !is_titled && sorts.eq(self.typed.iter().map(|it| it.is_typed().then_some(*it)));
            return Some(Next { is_alike, ..next });
        }
        self.gaps += usize::from(is_apart);
        let starts_as_header = |header: &Record| {
            let first = header.cell(0).text;
            !first.is_empty() && first == record.cell(0).text
        };
        if (is_apart || self.header.as_ref().is_some_and(starts_as_header)) && self.rows > 0 {
            self.gap.get_or_insert((record.line, None));
        }
        if let Some((line, title)) = self.gap.take() {
            let mut filled = record.filled();
            let first = filled.next().unwrap_or_default();
            if filled.next().is_none() && sort(first) != Sort::Number {
                self.gap = Some((line, Some(first.into())));
                return None;
            }
            let is_titled = title.is_some_and(|title| self.is_other_title(&title));
            if record.filled().any(|text| sort(text) == Sort::Text) {
                let header = record.clone();
                self.candidate = Some((
                    Next {
                        line,
                        header,
                        is_alike: false,
                    },
                    is_titled,
                ));
            }
        }
        if self.rows < SAMPLE && self.candidate.is_none() {
            self.typed
                .resize(record.width().max(self.typed.len()), Sort::Empty);
            for (typed, own) in self.typed.iter_mut().zip(record.texts().map(sort)) {
                *typed = if own.is_typed() { own } else { *typed };
            }
        }
        self.rows += 1;
        None
    }

    /// A printed report repeats its title on each page.
    fn is_other_title(&self, title: &str) -> bool {
        let lower = title.to_lowercase();
        let pages = ["page", "seite", "página", "pagina", "continued", "cont"];
        let mut words = lower.split(|it: char| !it.is_alphabetic());
        title != self.title && !words.any(|word| pages.contains(&word))
    }

    fn is_new(&self, header: &Record, is_titled: bool, next: &Record) -> bool {
        let is_capital = |text: &str| !text.starts_with(char::is_lowercase);
        if let Some(first) = &self.header {
            if first.filled().eq(header.filled()) {
                return is_titled;
            }
            // A word among numbers, such as "absent", is no column's name.
            if header.filled().take(1).all(is_capital) && !header.filled().skip(1).any(is_capital) {
                return false;
            }
        }
        let above = |at: usize| self.typed.get(at).copied().unwrap_or(Sort::Empty);
        let is_awaited =
            |text| crate::amounts::has_word(text, "tbd tbc tba pending unknown absent");
        if !is_titled
            && header
                .texts()
                .enumerate()
                .any(|(at, text)| above(at).is_typed() && !text.contains(' ') && is_awaited(text))
        {
            return false;
        }
        let below = |at: usize| sort(next.cell(at).text.trim());
        let changes =
            |at: usize| below(at).is_typed() || (above(at).is_typed() && below(at) == Sort::Text);
        let is_spaced_out = self.gaps > 3 && self.gaps * 3 > self.rows * 2;
        is_header(header, next)
            && !is_spaced_out
            && (is_titled || self.typed.iter().any(|it| it.is_typed()))
            && (1..next.width()).all(|at| !below(at).is_typed() || !header.cell(at).text.is_empty())
            && (0..header.width())
                .any(|at| !header.cell(at).text.is_empty() && (changes(at) || above(at).is_typed()))
    }
}

/// Words, or years or months above other figures.
fn is_header(row: &Record, next: &Record) -> bool {
    let is_year = |text: &str| text.parse().is_ok_and(crate::is_year);
    let years = row.filled().filter(|text| is_year(text)).count();
    let is_name = |(at, text): (usize, &str)| match sort(text) {
        Sort::Text => !text.ends_with(':') && !text.starts_with('='),
        Sort::Empty => text.is_empty(),
        Sort::Date => sort(next.cell(at).text) == Sort::Number,
        Sort::Number => years > 1 && is_year(text) && !is_year(next.cell(at).text),
    };
    row.filled().count() > 1 && next.filled().count() > 1 && row.texts().enumerate().all(is_name)
}

/// The second table among the first rows. Each row comes with whether a gap is above it.
pub(crate) fn below(rows: &[(Record, bool)]) -> Option<Next> {
    let top = (1..rows.len()).find(|at| is_header(&rows[at - 1].0, &rows[*at].0))?;
    let header = &rows[top - 1].0;
    let title = rows[0].0.filled().next().unwrap_or_default();
    let mut watch = Watch::under(Some(header), title);
    let mut rest = rows[top..].iter();
    let next = rest.find_map(|(row, is_apart)| watch.meet(row, *is_apart))?;
    // A list of facts above a table has two columns, with a different sort of thing in each row.
    let body = || rows[top..].iter().take_while(|it| it.0.line < next.line);
    let is_even = |at: usize| {
        let sorts = || body().map(|(row, _)| sort(row.cell(at).text.trim()));
        let count = |wanted: Sort| sorts().filter(|it| *it == wanted).count();
        let most = count(Sort::Number).max(count(Sort::Date));
        most > 1 && most * 4 >= (sorts().count() - count(Sort::Empty)) * 3
    };
    // A letterhead has its facts at both ends of a line.
    let is_spread = header
        .texts()
        .skip_while(|it| it.is_empty())
        .take(header.filled().count())
        .any(str::is_empty);
    let is_letterhead = is_spread && header.filled().count() < next.header.filled().count();
    let is_table =
        (header.filled().count() > 2 && !is_letterhead) || (0..header.width()).any(is_even);
    (is_table || next.header.starts_table()).then_some(next)
}

/// Labels with a figure each, such as a total and an average, beside a list that has a header.
fn is_box(list: &[Record], rows: &[Record]) -> bool {
    let is_pair = |row: &Record| {
        let (label, figure) = (row.cell(0).text.trim(), row.cell(1).text.trim());
        sort(label) == Sort::Text && (sort(figure) == Sort::Number || figure.starts_with('='))
    };
    let is_summary = |row: &Record| is_pair(row) && crate::is_summary_label(row.cell(0).text);
    let Some(first) = rows.first() else {
        return false;
    };
    let is_short = rows.len() + 1 < list.len();
    list.windows(2).any(|pair| is_header(&pair[0], &pair[1]))
        && (rows.iter().all(is_pair)
            || (is_short
                && !is_header(first, rows.get(1).unwrap_or(first))
                && rows.iter().any(is_pair))
            || (is_short
                && rows
                    .iter()
                    .any(|row| is_summary(row) && row.cell(1).text.starts_with('='))))
}

/// Ends `region` at an empty column, if what lies to its right has a header and labels of its own.
/// Many a single table has an empty column between its labels and its figures.
pub(crate) fn beside(rows: &[(Record, bool)], region: &mut Region) -> Option<Region> {
    let rows = || {
        rows.iter()
            .map(|it| &it.0)
            .filter(|row| row.filled().nth(1).is_some())
    };
    let width = rows().map(Record::width).max()?;
    let is_used = |at: &usize| rows().any(|row| !row.cell(*at).text.trim().is_empty());
    let used: Vec<usize> = (0..width).filter(is_used).collect();
    let groups: Vec<&[usize]> = used.chunk_by(|a, b| a + 1 == *b).collect();
    let part = |places: Range<usize>| -> Vec<Record> {
        let parts = rows().map(|row| row.part(&places));
        parts.filter(|row| row.filled().nth(1).is_some()).collect()
    };
    let has_figures = |rows: &[Record]| {
        rows.iter()
            .flat_map(Record::texts)
            .any(|it| sort(it) == Sort::Number)
    };
    let box_in = |group: &[usize], list: &[Record]| {
        let own = part(group[0]..group[0] + group.len());
        let filled = rows().filter(|row| !row.cell(group[0]).text.trim().is_empty());
        // Only its title stands alone.
        let is_tight = group.len() <= BOX_WIDTH && filled.count() <= own.len() + 1;
        // Its first row names no columns.
        (is_tight && has_figures(list) && is_box(list, &own))
            .then(|| ((own[0].line, vec![own[0].words()]), own))
    };
    // A list may go on beside itself, under the same names.
    let top = rows().next()?;
    let names_at = |at: usize, count: usize| top.texts().skip(at).take(count);
    let is_repeat = |count: &usize| {
        names_at(0, *count).eq(names_at(*count, *count))
            && names_at(0, *count).all(|it| sort(it) == Sort::Text)
            && names_at(1, 1).ne(names_at(0, 1))
    };
    if let Some(count) = (2..=top.width() / 2).find(is_repeat) {
        let start = region.places.start + count;
        return Some(Region {
            lines: region.lines.clone(),
            places: start..std::mem::replace(&mut region.places.end, start),
            header: names(&top.part(&(count..2 * count))),
            is_alike: true,
        });
    }
    // The list is what is meant, though a box stands to its left.
    if let [first, second, ..] = groups[..]
        && let list = part(second[0]..width)
        && let Some((header, own)) = box_in(first, &list)
        && own.len() + 1 < list.len()
        && own
            .iter()
            .any(|row| crate::is_summary_label(row.cell(0).text))
    {
        let start = region.places.start + second[0];
        return Some(Region {
            lines: region.lines.clone(),
            places: std::mem::replace(&mut region.places.start, start)..start,
            header,
            is_alike: false,
        });
    }
    let (start, header) = groups.iter().skip(1).find_map(|group| {
        let start = group[0];
        let (left, right) = (part(0..start), part(start..start + group.len()));
        if let Some((header, _)) = box_in(group, &left) {
            return Some((start, header));
        }
        let (top, [header, first, ..]) = (left.first()?, right.as_slice()) else {
            return None;
        };
        let labels = right[1..]
            .iter()
            .filter(|row| matches!(sort(row.cell(0).text.trim()), Sort::Text | Sort::Date));
        let is_labelled = labels.count() * 2 >= right.len();
        let is_level = |row: &Record| {
            row.line == header.line && row.filled().all(|it| sort(it) != Sort::Number)
        };
        let stands_alone = (is_labelled && has_figures(&left) && has_figures(&right))
            || (is_labelled && top.filled().next() == header.filled().next())
            || (has_figures(&right)
                && (!left.iter().any(is_level) || right.len() > left.len() + 1));
        let is_table = header.starts_table() || (is_header(header, first) && stands_alone);
        is_table.then(|| (start, names(header)))
    })?;
    let start = region.places.start + start;
    Some(Region {
        lines: region.lines.clone(),
        places: start..std::mem::replace(&mut region.places.end, start),
        header,
        is_alike: false,
    })
}
