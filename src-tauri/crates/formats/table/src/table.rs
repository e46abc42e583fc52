//! A table whose columns are known.

use std::{collections::BTreeSet, ops::ControlFlow};

use deskhand_tool::{ToolError, counted, shortened};

use crate::{
    Cell, Column, Kind, Options, Record, Result, Source, Value, column::Setting, layout,
    rows::Survey, tally::Tally,
};

pub struct Table {
    pub columns: Vec<Column>,
    pub rows: usize,
    /// What was inferred, left out or found odd, in sentences. A column's doubt is among them.
    pub notes: Vec<String>,
    source: Source,
    first_line: u64,
    left_out: BTreeSet<u64>,
    /// By column.
    kept: Vec<Option<Vec<f64>>>,
}

pub struct Row<'a>(&'a Record);

impl<'a> Row<'a> {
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
        Self::surveyed(source, options, false)
    }

    /// As [`Self::open`], but keeps the numbers on the way, for [`Self::numbers`].
    pub fn load(source: Source, options: &Options) -> Result<Self> {
        Self::surveyed(source, options, true)
    }

    fn surveyed(mut source: Source, options: &Options, keeps_values: bool) -> Result<Self> {
        let layout = layout::find(&mut source, options.header_row)?;
        let survey = Survey::of(&mut source, &layout, keeps_values)?;
        let mut notes = [source.notes(), layout.notes, survey.notes(source.line())].concat();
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
            kept.push(tally.into_values(column.decimal, column.unit.is_some()));
            columns.push(column);
        }
        notes.extend(
            inferred
                .iter()
                .map(|(saying, names)| format!("{}: {saying}.", names.join(", "))),
        );
        notes.extend(columns.iter().filter_map(|column| column.doubt.clone()));
        let (rows, first_line, left_out) = (survey.rows, layout.first_line, survey.left_out);
        let mut table = Self {
            columns,
            rows,
            notes,
            source,
            first_line,
            left_out,
            kept,
        };
        table.name_unreadable()?;
        Ok(table)
    }

    fn name_unreadable(&mut self) -> Result<()> {
        let mut open: Vec<usize> = (0..self.columns.len()).collect();
        open.retain(|at| self.columns[*at].unreadable > 0 && self.columns[*at].doubt.is_none());
        if open.is_empty() {
            return Ok(());
        }
        let (mut notes, line) = (Vec::new(), self.source.line());
        self.each_row(|columns, row| {
            open.retain(|at| {
                let column = &columns[*at];
                let Value::Unreadable(text) = row.value(column) else {
                    return true;
                };
                notes.push(format!(
                    "\"{}\": {} cannot be read as a {}, first \"{}\" ({line} {}).",
                    column.name,
                    counted(column.unreadable, "cell"),
                    column.kind.name(),
                    shortened(text, 40),
                    row.0.line
                ));
                false
            });
            if open.is_empty() {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        })?;
        self.notes.append(&mut notes);
        Ok(())
    }

    pub fn name(&self) -> &str {
        &self.source.name
    }

    pub fn each_row(
        &mut self,
        mut visit: impl FnMut(&[Column], Row) -> ControlFlow<()>,
    ) -> Result<()> {
        let (mut seen, mut is_whole) = (0, true);
        self.source.scan(|record, _| {
            if record.line < self.first_line || self.left_out.contains(&record.line) {
                return ControlFlow::Continue(());
            }
            seen += 1;
            let flow = visit(&self.columns, Row(record));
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
        let loose = |name: &str| name.to_lowercase().replace([' ', '_', '-'], "");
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
        column
            .doubt
            .clone()
            .map_or(Ok(()), |doubt| Err(ToolError::invalid(doubt)))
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
        let mut all = Vec::with_capacity(self.rows);
        self.each_row(|columns, row| {
            all.push(map(row.value(&columns[at])));
            ControlFlow::Continue(())
        })?;
        Ok(all)
    }
}

fn unanimous<T: PartialEq>(mut votes: impl Iterator<Item = T>) -> Option<T> {
    let first = votes.next()?;
    votes.all(|vote| vote == first).then_some(first)
}
