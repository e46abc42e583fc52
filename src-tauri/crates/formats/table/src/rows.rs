//! The pass that tells data from totals and footnotes, and tallies every column.
//!
//! Whether a row is a total may show only later, as an opening balance does at the closing one. So
//! the first pass counts them all, and a table that has any is gone through again without them.

use std::{
    collections::{BTreeMap, BTreeSet},
    ops::ControlFlow,
};

use deskhand_tool::counted;

use crate::{
    Choice, Options, Record, Result, Source, amounts,
    groups::Groups,
    key,
    layout::{Layout, sort},
    questions::{Asked, Doubt, Named, NamedRows, Question},
    record::Struck,
    regions::{Region, Watch},
    shifts::Shifts,
    tally::{Seen, Tally},
    totals::{Suspect, Totals, Verdict},
    twice,
    wording::Wording,
};

/// More rows than this, with only their first cell filled, are data and no footnotes.
const FOOTNOTES: usize = 12;
/// Under these names, 7:30 is a length of time and no time of day.
const HOURS: &str =
    "hours hrs overtime worked stunden std arbeitszeit überstunden heures horas ore uren timer";
const DURATIONS: &str = "duration elapsed spent dauer durée duración durata duur";

#[derive(Default)]
pub(crate) struct Survey {
    pub tallies: Vec<Tally>,
    pub rows: usize,
    /// The lines below the header that are not data.
    pub left_out: BTreeSet<u64>,
    /// Those of them that are totals or balances.
    pub summaries: BTreeSet<u64>,
    pub groups: Groups,
    pub named_rows: Option<NamedRows>,
    /// The labels of `skip_rows` that name no total.
    pub idle_labels: BTreeSet<String>,
    /// With places for columns.
    pub doubts: Vec<Doubt>,
    keeps_values: bool,
    /// Rows that are footnotes, unless data follows them.
    held: Vec<Record>,
    blanks: u64,
    odd: [Odd; 8],
    seen: Vec<Seen>,
    /// In the first pass.
    totals: Option<Totals>,
    /// In the first pass, by [`Question`].
    questions: [Asked; Question::ALL.len()],
    shifts: Shifts,
    is_one_table: bool,
    /// In the second, the lines to leave out.
    settled: BTreeMap<u64, Sort>,
}

/// Rows of one unusual sort: how many, and the first.
#[derive(Default)]
struct Odd(usize, u64, String);

#[derive(Clone, Copy)]
enum Sort {
    Total,
    Skipped,
    Footnote,
    RepeatedHeader,
    Long,
    Short,
    Names,
    Stale,
}

impl Survey {
    /// Ends the source's region where another table starts, and adds that one to `rest`.
    pub fn of(
        source: &mut Source,
        layout: &Layout,
        rest: &mut Vec<Region>,
        options: &Options,
        keeps_values: bool,
    ) -> Result<Self> {
        let first = Self {
            keeps_values,
            totals: Some(Totals::default()),
            ..Self::default()
        };
        let tables = rest.len();
        let mut first = first.pass(source, layout, rest, options)?;
        let [kept, skipped] =
            [&options.keep_rows, &options.skip_rows].map(|it| Named::of(it.as_deref()));
        let mut settled: BTreeMap<u64, Sort> = skipped
            .lines
            .iter()
            .map(|line| (*line, Sort::Skipped))
            .collect();
        let mut summaries = BTreeSet::new();
        let stale = first.totals.as_mut().and_then(|it| it.stale.take());
        let mut totals: Vec<Suspect> = first
            .totals
            .take()
            .into_iter()
            .flat_map(Totals::finish)
            .collect();
        if let Some(header) = &layout.header
            && first.odd[Sort::RepeatedHeader as usize].0 > 0
        {
            let mut repeats = twice::overlaps(source, header)?;
            repeats.retain(|it| !first.left_out.contains(&it.line));
            totals.extend(repeats);
        }
        let named_rows = NamedRows::of(&totals, options);
        let mut idle_labels = skipped.labels.clone();
        for total in totals {
            let name = key(&total.name);
            idle_labels.remove(&name);
            let question = match total.verdict {
                _ if kept.lines.contains(&total.line) => continue,
                Verdict::Sure => {
                    settled.entry(total.line).or_insert(Sort::Total);
                    None
                }
                _ if kept.labels.contains(&name) => continue,
                _ if skipped.labels.contains(&name) || settled.contains_key(&total.line) => {
                    settled.insert(total.line, Sort::Skipped);
                    None
                }
                verdict => verdict.question(),
            };
            summaries.insert(total.line);
            if let Some(asked) = question.map(|it| &mut first.questions[it as usize]) {
                asked.add_total(total);
            }
        }
        first.questions[Question::Shifted as usize] =
            std::mem::take(&mut first.shifts).finish(&first.tallies);
        let mut open = Vec::new();
        for (question, mut asked) in Question::ALL
            .into_iter()
            .zip(std::mem::take(&mut first.questions))
        {
            let is_open = |line: &u64| !kept.lines.contains(line) && !skipped.lines.contains(line);
            asked.lines.retain(is_open);
            asked.words.retain(|it| is_open(&it.0));
            match question.choice(options) {
                None => open.push((question, asked)),
                Some(Choice::Skip) if question != Question::StruckFigure => {
                    for line in asked.lines {
                        settled.entry(line).or_insert(Sort::Skipped);
                    }
                }
                Some(_) => {}
            }
        }
        open.retain(|(_, asked)| asked.lines.iter().any(|line| !settled.contains_key(line)));
        summaries.retain(|line| settled.contains_key(line));
        let mut survey = match settled.is_empty() && rest.len() == tables {
            true => first,
            false => {
                let second = Self {
                    keeps_values,
                    settled,
                    ..Self::default()
                };
                drop(first);
                second.pass(source, layout, rest, options)?
            }
        };
        (survey.summaries, survey.named_rows) = (summaries, named_rows);
        survey.idle_labels = idle_labels;
        if let Some(total) = stale {
            survey.odd[Sort::Stale as usize] = Odd(1, total.line, total.words);
        }
        survey.doubts = open
            .into_iter()
            .map(|(question, asked)| question.doubt(asked, source.line()))
            .collect();
        Ok(survey)
    }

    fn pass(
        mut self,
        source: &mut Source,
        layout: &Layout,
        rest: &mut Vec<Region>,
        options: &Options,
    ) -> Result<Self> {
        self.widen(layout.names.len());
        for (tally, name) in self.tallies.iter_mut().zip(&layout.names) {
            let is_forced = options
                .number_columns
                .iter()
                .flatten()
                .any(|it| key(it) == key(name));
            tally.wording = Wording::under(name);
            tally.is_hours = is_forced || amounts::has_word(name, HOURS);
            tally.takes_clocks = tally.is_hours || amounts::has_word(name, DURATIONS);
        }
        self.is_one_table = options.table == Some(0);
        let header = layout
            .header
            .as_ref()
            .map_or(0, Record::width)
            .max(layout.names.len());
        let named = layout.names.iter().rposition(|name| !name.is_empty());
        let mut width = named.map(|last| last + 1);
        let is_text = source.is_text();
        let (mut watch, mut next) = (Watch::under(layout.header.as_ref(), &layout.title), None);
        let is_first = self.totals.is_some();
        source.scan(|record, blanks| {
            if record.line < layout.first_line {
                return ControlFlow::Continue(());
            }
            next = (is_first && !self.is_one_table)
                .then(|| watch.meet(record, blanks > 0))
                .flatten();
            if next.is_some() {
                return ControlFlow::Break(());
            }
            let width = *width.get_or_insert(record.width());
            let rows = self.rows;
            self.meet(record, blanks, layout, width, is_text);
            if is_first && self.rows > rows && self.held.is_empty() {
                if record.is_hidden || record.struck != Struck::Nothing {
                    self.ask(record);
                }
                if is_text && header > 1 {
                    self.shifts.meet(record, &self.seen, header);
                }
            }
            ControlFlow::Continue(())
        })?;
        rest.extend(next.map(|next| source.region.cut(next)));
        for row in std::mem::take(&mut self.held) {
            self.leave_out(Sort::Footnote, &row);
        }
        Ok(self)
    }

    fn meet(&mut self, record: &Record, blanks: u64, layout: &Layout, width: usize, is_text: bool) {
        if let Some(sort) = self.settled.get(&record.line) {
            return self.leave_out(*sort, record);
        }
        let mut filled = record.filled();
        let (first, second) = (filled.next().unwrap_or_default(), filled.next());
        let is_alone = width > 1 && !record.is_explicit && second.is_none();
        let is_apart = blanks > 0 || !self.held.is_empty();
        if is_alone && record.width() == 1 && first.starts_with('#') {
            return self.leave_out(Sort::Footnote, record);
        }
        if is_alone
            && (is_prose(record) || (self.is_one_table && sort(first) == crate::layout::Sort::Text))
            && (is_apart || (is_text && record.width() == 1 && first.contains(':')))
            && self.held.len() < FOOTNOTES
        {
            return self.held.push(record.clone());
        }
        let is_header = width > 1
            && layout.header.as_ref().is_some_and(|header| {
                header.filled().next() == Some(first) && header.texts().eq(record.texts())
            });
        // Above a repeated header they are the head of a page.
        for row in std::mem::take(&mut self.held) {
            match is_header {
                true => self.leave_out(Sort::RepeatedHeader, &row),
                false => self.add(&row, width, true),
            }
        }
        if is_header {
            return self.leave_out(Sort::RepeatedHeader, record);
        }
        if is_text
            && record.width() > width
            && record.texts().skip(width).any(|text| !text.is_empty())
        {
            self.remark(Sort::Long, record);
        } else if is_text && record.width() < width {
            self.remark(Sort::Short, record);
        }
        if is_apart && !self.is_one_table && self.is_names(record) {
            self.remark(Sort::Names, record);
        }
        self.blanks += blanks;
        self.add(record, width, is_apart);
    }

    /// What stands beyond `width`, such as a remark in the margin, does not make it a total.
    fn add(&mut self, record: &Record, width: usize, is_apart: bool) {
        self.widen(record.width());
        self.seen.clear();
        let tallies = self.tallies.iter_mut().enumerate();
        self.seen
            .extend(tallies.map(|(at, tally)| tally.add(record.cell(at), record.line)));
        self.groups.meet(record, &self.seen);
        if let Some(totals) = &mut self.totals {
            totals.meet(record, &self.seen[..width.min(self.seen.len())], is_apart);
        }
        self.rows += 1;
    }

    /// Of the row that was added last.
    fn ask(&mut self, record: &Record) {
        let figures =
            || (0..self.seen.len()).filter(|at| matches!(self.seen[*at], Seen::Figure(_)));
        let mut ask = |question: Question, places: Vec<usize>| {
            self.questions[question as usize].add(record.line, places, || record.words());
        };
        if record.is_hidden {
            ask(Question::Hidden, figures().collect());
        }
        match &record.struck {
            Struck::Nothing => {}
            Struck::Row => ask(Question::StruckRow, figures().collect()),
            Struck::Figures(places) => ask(Question::StruckFigure, places.clone()),
        }
    }

    fn widen(&mut self, width: usize) {
        while self.tallies.len() < width {
            let mut tally = Tally::default();
            tally.values = (self.keeps_values && self.rows == 0).then(Vec::new);
            self.tallies.push(tally);
        }
    }

    /// Words where the rows so far have numbers.
    fn is_names(&self, record: &Record) -> bool {
        let numeric = || {
            self.tallies
                .iter()
                .zip(record.texts())
                .filter(|(tally, _)| tally.is_numbers())
        };
        let is_word = |text: &str| {
            text.len() > 2
                && text.starts_with(char::is_alphabetic)
                && crate::number::read(text).is_none()
        };
        numeric().next().is_some() && numeric().all(|(_, text)| is_word(text))
    }

    fn leave_out(&mut self, sort: Sort, record: &Record) {
        self.left_out.insert(record.line);
        self.remark(sort, record);
    }

    fn remark(&mut self, sort: Sort, record: &Record) {
        match &mut self.odd[sort as usize] {
            odd @ Odd(0, ..) => *odd = Odd(1, record.line, record.words()),
            // Any of them may say what the figures mean.
            Odd(count @ ..FOOTNOTES, _, words) if matches!(sort, Sort::Footnote) => {
                *count += 1;
                *words += &format!(" / {}", record.words());
            }
            Odd(count, ..) => *count += 1,
        }
    }

    pub fn notes(&self, line: &str) -> Vec<String> {
        let sayings = [
            "Left out, as a total or a balance of the other rows",
            "Left out, as `options` asks",
            "Left out, as a comment or footnote",
            "Left out, as a repeat of the header",
            "More cells than the header, so a separator inside a value may have shifted the rest",
            "Fewer cells than the header; the rest count as missing",
            "A second table may start here, and was read as part of the first",
            "The sheet's own total is not the sum of the rows above it, so its formula may miss some",
        ];
        let note = |(Odd(count, first, words), saying): (&Odd, &str)| {
            let more = if *count > 1 {
                format!(", and {} more", count - 1)
            } else {
                String::new()
            };
            (*count > 0).then(|| format!("{saying}: {line} {first} ({words}){more}."))
        };
        let blanks = (self.blanks > 0).then(|| {
            format!(
                "Skipped {}.",
                counted(self.blanks as usize, &format!("blank {line}"))
            )
        });
        self.odd
            .iter()
            .zip(sayings)
            .filter_map(note)
            .chain(blanks)
            .collect()
    }
}

fn is_prose(record: &Record) -> bool {
    let first = record.filled().next().unwrap_or_default();
    first.contains(' ')
        && first.contains(char::is_alphabetic)
        && crate::number::read(first).is_none()
}
