//! A table whose columns are known.

use std::{collections::BTreeSet, ops::ControlFlow};

use deskhand_tool::{ToolError, counted, shortened};

use serde::{Deserialize, Serialize};

use crate::{
    Blanks, Cell, Column, Doubt, Kind, NamedRows, Options, Record, Result, Scope, Source, Value,
    amounts, deciding::Setting, groups, key, layout, regions::Region, rows::Survey, tally::Tally,
};

/// How many cells a message names.
const NAMED: usize = 3;

pub struct Table {
    pub columns: Vec<Column>,
    pub rows: usize,
    /// What was inferred, left out or found odd, in sentences. Every doubt is among them.
    pub notes: Vec<String>,
    pub doubts: Vec<Doubt>,
    source: Source,
    first_line: u64,
    left_out: BTreeSet<u64>,
    summaries: BTreeSet<u64>,
    named_rows: Option<NamedRows>,
    /// How many of the first columns repeat their latest label.
    filled: usize,
    /// Where the source's further tables are, the next one last.
    rest: Vec<Region>,
    /// By column.
    kept: Vec<Option<Vec<f64>>>,
}

/// All that going through a table found out, to be kept for the same content and options.
#[derive(Serialize, Deserialize)]
pub struct Findings {
    columns: Vec<Column>,
    rows: usize,
    notes: Vec<String>,
    doubts: Vec<Doubt>,
    region: Region,
    first_line: u64,
    left_out: BTreeSet<u64>,
    summaries: BTreeSet<u64>,
    named_rows: Option<NamedRows>,
    filled: usize,
    rest: Vec<Region>,
}

/// What a routine has to know about how a table was read.
#[derive(Default)]
pub struct Remarks {
    /// How version 0.1.0 read it otherwise.
    pub new_readings: Vec<String>,
    /// To be saved in place of the options that settled its totals.
    pub named_rows: Option<NamedRows>,
}

pub struct Row<'a>(&'a Record);

impl<'a> Row<'a> {
    pub fn line(&self) -> u64 {
        self.0.line
    }

    pub fn cell(&self, column: &Column) -> Cell<'a> {
        self.0.cell(column.place)
    }

    pub fn value(&self, column: &Column) -> Value<'a> {
        column.value(self.cell(column))
    }
}

impl Table {
    /// Goes through all of it once, in constant memory.
    pub fn open(source: Source, options: &Options) -> Result<Self> {
        Self::picked(source, options, false)
    }

    /// As [`Self::open`], but keeps the numbers on the way, for [`Self::numbers`].
    pub fn load(source: Source, options: &Options) -> Result<Self> {
        Self::picked(source, options, true)
    }

    pub fn findings(&self) -> Findings {
        Findings {
            columns: self.columns.clone(),
            rows: self.rows,
            notes: self.notes.clone(),
            doubts: self.doubts.clone(),
            region: self.source.region.clone(),
            first_line: self.first_line,
            left_out: self.left_out.clone(),
            summaries: self.summaries.clone(),
            named_rows: self.named_rows.clone(),
            filled: self.filled,
            rest: self.rest.clone(),
        }
    }

    /// As [`Self::open`], without going through it again.
    pub fn reopen(mut source: Source, options: &Options, found: Findings) -> Self {
        (source.region, source.struck) = (found.region, options.struck);
        Self {
            kept: vec![None; found.columns.len()],
            columns: found.columns,
            rows: found.rows,
            notes: found.notes,
            doubts: found.doubts,
            source,
            first_line: found.first_line,
            left_out: found.left_out,
            summaries: found.summaries,
            named_rows: found.named_rows,
            filled: found.filled,
            rest: found.rest,
        }
    }

    /// Whether another follows it.
    pub fn is_one_of_several(&self) -> bool {
        !self.rest.is_empty()
    }

    /// The next table of the same sheet or file.
    pub fn following(self, options: &Options) -> Result<Option<Self>> {
        self.next(options, false)
    }

    fn next(mut self, options: &Options, keeps_values: bool) -> Result<Option<Self>> {
        let Some(region) = self.rest.pop() else {
            return Ok(None);
        };
        self.source.go_to(region)?;
        let options = Options {
            header_row: None,
            ..options.clone()
        };
        Self::surveyed(self.source, self.rest, &options, keeps_values).map(Some)
    }

    fn picked(mut source: Source, options: &Options, keeps_values: bool) -> Result<Self> {
        source.struck = options.struck;
        let mut table = Self::surveyed(source, Vec::new(), options, keeps_values)?;
        let wanted = options.table.unwrap_or(1).max(1);
        for count in 1..wanted {
            let lack = format!(
                "{} has only {} there. Give a smaller `table`.",
                table.name(),
                counted(count, "table")
            );
            table = table
                .next(options, keeps_values)?
                .ok_or_else(|| ToolError::invalid(lack))?;
        }
        let Some(Region {
            header: (line, names),
            is_alike,
            ..
        }) = table.rest.last()
        else {
            return Ok(table);
        };
        let next = format!(
            "{} {line} ({})",
            table.source.line(),
            shortened(&names.join(" | "), 120)
        );
        table.notes.push(format!(
            "This is table {wanted} of several. The next has its header in {next}, and `options` {{\"table\": {}}} picks it.",
            wanted + 1
        ));
        let others = || table.rest.iter().flat_map(|region| &region.header.1);
        let is_shared =
            |at: &usize| others().any(|name| key(name) == key(&table.columns[*at].name));
        let mut shared: Vec<usize> = (0..table.columns.len()).collect();
        if !shared.iter().all(is_shared) {
            shared = table.of_kind(Kind::Number);
            shared.retain(|at| *is_alike || is_shared(at));
        }
        if !shared.is_empty() && options.table.is_none() {
            let message = format!(
                "{} holds several tables with such columns; the second has its header in {next}. Give `options`: {{\"table\": 1}} or {{\"table\": 2}}, or {{\"table\": 0}} to read all as one. In sql they are also data_1, data_2 and so on.",
                table.name(),
            );
            table.doubts.push(Doubt {
                scope: Scope::Table,
                lines: Vec::new(),
                columns: shared,
                message,
            });
        }
        Ok(table)
    }

    fn surveyed(
        mut source: Source,
        mut rest: Vec<Region>,
        options: &Options,
        keeps_values: bool,
    ) -> Result<Self> {
        let layout = layout::find(&mut source, options, &mut rest)?;
        let mut survey = Survey::of(&mut source, &layout, &mut rest, options, keeps_values)?;
        let mut notes = [source.notes(), layout.notes, survey.notes(source.line())].concat();
        let mut doubts = std::mem::take(&mut survey.doubts);
        let mut qualifiers = Vec::new();
        let numeric = survey.tallies.iter().filter(|tally| tally.is_numbers());
        let dated = survey
            .tallies
            .iter()
            .filter(|tally| tally.needs_order && tally.is_mostly(tally.dates));
        let setting = Setting {
            options,
            decimal: unanimous(numeric.filter_map(Tally::proven_decimal)),
            order: unanimous(dated.filter_map(|tally| unanimous(tally.orders().into_iter()))),
            separator: source.separator(),
            line: source.line(),
            rows: survey.rows,
        };
        let (mut columns, mut kept) = (Vec::<Column>::new(), Vec::new());
        let (mut taken, mut inferred) = (BTreeSet::new(), Vec::<(String, Vec<String>)>::new());
        for (place, tally) in survey.tallies.into_iter().enumerate() {
            let given = layout.names.get(place).filter(|name| !name.is_empty());
            if given.is_none() && tally.filled == 0 {
                continue;
            }
            let base = given
                .cloned()
                .unwrap_or_else(|| format!("column_{}", columns.len() + 1));
            let numbered = (2..).map(|number| format!("{base}_{number}"));
            let mut names = [base.clone()].into_iter().chain(numbered);
            let name = names
                .find(|name| taken.insert(name.to_lowercase()))
                .unwrap_or_default();
            if name != base {
                notes.push(format!("A further column \"{base}\" is called \"{name}\"."));
            }
            let (column, sayings) = Column::decide(name, place, &tally, &setting);
            let (saying, name) = (sayings.join(", "), format!("\"{}\"", column.name));
            match inferred.iter_mut().find(|(other, _)| *other == saying) {
                Some((_, names)) => names.push(name),
                None if saying.is_empty() => {}
                None => inferred.push((saying, vec![name])),
            }
            if column.kind == Kind::Text && options.units.is_none() {
                qualifiers.extend(tally.spellings.codes().map(|codes| (columns.len(), codes)));
            }
            kept.push(tally.into_values(column.decimal, column.unit.is_some()));
            columns.push(column);
        }
        notes.extend(
            inferred
                .iter()
                .map(|(saying, names)| format!("{}: {saying}.", names.join(", "))),
        );
        for (at, codes) in qualifiers {
            amounts::apply(&mut columns, at, &codes);
        }
        for doubt in &mut doubts {
            let places = std::mem::take(&mut doubt.columns);
            let is_meant = |at: &usize| {
                columns[*at].kind == Kind::Number && places.contains(&columns[*at].place)
            };
            doubt.columns = (0..columns.len()).filter(is_meant).collect();
        }
        let mut gaps = survey.groups.found();
        // A column of figures with gaps is one of debits, say. The last column holds the entries.
        let is_label = |(at, column): &(usize, &Column)| {
            let is_figures = column.kind == Kind::Number
                && !amounts::has_word(&column.name, "id no nr number order invoice year week");
            column.place == *at && at + 1 < columns.len() && !is_figures
        };
        gaps.truncate(columns.iter().enumerate().take_while(is_label).count());
        for (at, line) in gaps.iter().enumerate().filter(|_| options.blanks.is_none()) {
            doubts.push(Doubt {
                scope: Scope::Columns,
                lines: Vec::new(),
                columns: vec![at],
                message: format!(
                    "Column \"{}\" seems to name each group only in its first row, and is empty in {} {line}. Give `options`: {{\"blanks\": \"fill\"}} to repeat the label above, or {{\"blanks\": \"keep\"}}.",
                    columns[at].name,
                    source.line()
                ),
            });
        }
        if options.blanks == Some(Blanks::Fill) {
            kept[..gaps.len()].fill(None);
        }
        notes.extend(columns.iter().filter_map(|column| column.doubt.clone()));
        notes.extend(
            columns
                .iter()
                .flat_map(Column::mixtures)
                .map(|it| it.message.clone()),
        );
        notes.extend(doubts.iter().map(|doubt| doubt.message.clone()));
        let (rows, first_line, left_out) = (survey.rows, layout.first_line, survey.left_out);
        let mut table = Self {
            columns,
            rows,
            notes,
            doubts,
            rest,
            source,
            first_line,
            left_out,
            summaries: survey.summaries,
            named_rows: survey.named_rows,
            filled: if options.blanks == Some(Blanks::Fill) {
                gaps.len()
            } else {
                0
            },
            kept,
        };
        table.name_unreadable(options.unreadable.is_some())?;
        Ok(table)
    }

    fn name_unreadable(&mut self, is_settled: bool) -> Result<()> {
        // For each such column: its first unreadable cell, and the first few that may hold a figure.
        let is_open =
            |at: &usize| self.columns[*at].unreadable > 0 && self.columns[*at].doubt.is_none();
        let open = (0..self.columns.len()).filter(is_open);
        let mut open: Vec<(usize, Option<String>, Vec<String>)> =
            open.map(|at| (at, None, Vec::new())).collect();
        if open.is_empty() {
            return Ok(());
        }
        let line = self.source.line();
        self.each_row(|columns, row| {
            for (at, first, figures) in &mut open {
                if let Value::Unreadable(text) = row.value(&columns[*at]) {
                    let cell = || format!("\"{}\" ({line} {})", shortened(text, 40), row.line());
                    first.get_or_insert_with(cell);
                    figures.extend((figures.len() < NAMED && may_hold_a_figure(text)).then(cell));
                }
            }
            match open.iter().all(|it| it.2.len() == NAMED) {
                true => ControlFlow::Break(()),
                false => ControlFlow::Continue(()),
            }
        })?;
        for (at, first, figures) in open {
            let column = &mut self.columns[at];
            let (name, kind) = (&column.name, column.kind.name());
            self.notes.extend(first.map(|first| {
                let cells = counted(column.unreadable, "cell");
                format!("\"{name}\": {cells} cannot be read as a {kind}, first {first}.")
            }));
            column.flaw = (!is_settled && !figures.is_empty()).then(|| format!(
                "Column \"{name}\" has cells that may hold a {kind}, but cannot be read as one: {}. Correct them, or give `options`: {{\"unreadable\": \"skip\"}} to count them as missing, or {{\"text_columns\": [\"{name}\"]}} if it holds codes.",
                figures.join(", ")
            ));
        }
        Ok(())
    }

    pub fn remarks(&self) -> Remarks {
        Remarks {
            new_readings: self
                .columns
                .iter()
                .filter_map(|it| it.new_reading.clone())
                .collect(),
            named_rows: self.named_rows.clone(),
        }
    }

    pub fn name(&self) -> &str {
        &self.source.name
    }

    pub fn each_row(
        &mut self,
        mut visit: impl FnMut(&[Column], Row) -> ControlFlow<()>,
    ) -> Result<()> {
        self.each_row_or_total(|columns, row, is_total| match is_total {
            true => ControlFlow::Continue(()),
            false => visit(columns, row),
        })
    }

    pub fn has_totals(&self) -> bool {
        !self.summaries.is_empty()
    }

    /// Also visits the totals and balances that are left out, and says which those are.
    pub fn each_row_or_total(
        &mut self,
        mut visit: impl FnMut(&[Column], Row, bool) -> ControlFlow<()>,
    ) -> Result<()> {
        let (mut seen, mut is_whole) = (0, true);
        let mut labels = vec![String::new(); self.filled];
        self.source.scan(|record, _| {
            let is_left_out = self.left_out.contains(&record.line);
            if record.line < self.first_line
                || (is_left_out && !self.summaries.contains(&record.line))
            {
                return ControlFlow::Continue(());
            }
            seen += usize::from(!is_left_out);
            let filled =
                (self.filled > 0 && !is_left_out).then(|| groups::filled(record, &mut labels));
            let flow = visit(
                &self.columns,
                Row(filled.as_ref().unwrap_or(record)),
                is_left_out,
            );
            is_whole = flow.is_continue();
            flow
        })?;
        match is_whole && seen != self.rows {
            true => Err(ToolError::retryable(format!(
                "{} changed while it was read. Try again.",
                self.name()
            ))),
            false => Ok(()),
        }
    }

    /// A column by its name, which may differ in case and spacing.
    pub fn find(&self, name: &str) -> Result<usize> {
        let loose = |name: &str| key(name).replace([' ', '_', '-'], "");
        let names = || self.columns.iter().map(|column| column.name.as_str());
        let exact = names().position(|other| other == name);
        let near = unanimous(
            names()
                .enumerate()
                .filter(|(_, other)| loose(other) == loose(name)),
        );
        exact.or(near.map(|(at, _)| at)).ok_or_else(|| {
            let all = shortened(&names().collect::<Vec<_>>().join(", "), 1000);
            ToolError::invalid(format!(
                "{} has no column \"{name}\". It has: {all}.",
                self.name()
            ))
        })
    }

    pub fn of_kind(&self, kind: Kind) -> Vec<usize> {
        (0..self.columns.len())
            .filter(|at| self.columns[*at].kind == kind)
            .collect()
    }

    /// Fails unless the column holds this kind, beyond doubt.
    pub fn require(&self, at: usize, kind: Kind) -> Result<()> {
        let column = &self.columns[at];
        if column.kind != kind {
            let about = self
                .notes
                .iter()
                .filter(|note| note.contains(&format!("\"{}\"", column.name)));
            let about: String = about.map(|note| format!(" {note}")).collect();
            return Err(ToolError::invalid(format!(
                "Column \"{}\" is of the kind {}, not {}. Choose another.{about}",
                column.name,
                column.kind.name(),
                kind.name()
            )));
        }
        let mixed = column.mixtures().map(|mixed| &mixed.message);
        let of_rows = self
            .doubts
            .iter()
            .filter(|doubt| doubt.columns.contains(&at));
        let all = (column.doubt.iter().chain(mixed).chain(&column.flaw))
            .chain(of_rows.map(|it| &it.message));
        stop_for(all)
    }

    /// Fails unless it is beyond doubt which rows count.
    pub fn require_count(&self) -> Result<()> {
        let doubts = self
            .doubts
            .iter()
            .filter(|doubt| self.bears_on_count(doubt));
        stop_for(doubts.map(|doubt| &doubt.message))
    }

    pub fn bears_on_count(&self, doubt: &Doubt) -> bool {
        doubt.scope == Scope::Rows
            || (doubt.scope == Scope::Table && doubt.columns.len() == self.columns.len())
    }

    /// Each column's numbers by row, with NaN for what is missing or unreadable.
    pub fn numbers(&mut self, wanted: &[usize]) -> Result<Vec<Vec<f64>>> {
        wanted
            .iter()
            .try_for_each(|at| self.require(*at, Kind::Number))?;
        let kept = wanted
            .iter()
            .map(|at| self.kept[*at].take().unwrap_or_default());
        let mut all: Vec<Vec<f64>> = kept.collect();
        let rows = self.rows;
        let mut unread: Vec<_> = wanted
            .iter()
            .zip(&mut all)
            .filter(|(_, it)| it.len() < rows)
            .collect();
        if !unread.is_empty() {
            self.each_row(|columns, row| {
                for (at, values) in &mut unread {
                    values.push(match row.value(&columns[**at]) {
                        Value::Number(number) => number,
                        _ => f64::NAN,
                    });
                }
                ControlFlow::Continue(())
            })?;
        }
        Ok(all)
    }

    /// What `map` makes of each of a column's values.
    pub fn collect<T>(&mut self, at: usize, mut map: impl FnMut(Value) -> T) -> Result<Vec<T>> {
        let doubts = self
            .doubts
            .iter()
            .filter(|it| it.scope == Scope::Columns && it.columns.contains(&at));
        stop_for(doubts.map(|doubt| &doubt.message))?;
        let mut all = Vec::with_capacity(self.rows);
        self.each_row(|columns, row| {
            all.push(map(row.value(&columns[at])));
            ControlFlow::Continue(())
        })?;
        Ok(all)
    }
}

/// All at once, so that one more call settles them.
fn stop_for<'a>(doubts: impl Iterator<Item = &'a String>) -> Result<()> {
    match doubts.map(String::as_str).collect::<Vec<_>>().join("\n") {
        all if all.is_empty() => Ok(()),
        all => Err(ToolError::invalid(all)),
    }
}

/// "about 12", "twelve", "#DIV/0!" and a ditto mark may, and "absent" does not.
pub fn may_hold_a_figure(text: &str) -> bool {
    const WORDS: &str = "one two three four five six seven eight nine ten eleven twelve fifteen twenty thirty forty fifty sixty seventy eighty ninety hundred thousand million half dozen ditto same inf infinity";
    let is_number = |word: &str| WORDS.split(' ').any(|it| it.eq_ignore_ascii_case(word));
    text.contains(char::is_numeric)
        || text.starts_with(['#', '=', '"', '〃'])
        || text.split([' ', '-']).any(is_number)
}

fn unanimous<T: PartialEq>(mut votes: impl Iterator<Item = T>) -> Option<T> {
    let first = votes.next()?;
    votes.all(|vote| vote == first).then_some(first)
}
