//! A table whose columns are known.

use std::{
    collections::BTreeSet,
    ops::{ControlFlow, Deref, DerefMut},
};

use deskhand_tool::{ToolError, shortened};
use serde::{Deserialize, Serialize};

use crate::{
    Case, Cell, Column, Doubt, Kind, NamedRows, Options, Record, Result, Source, Value, groups,
    key, opening::unanimous, regions::Region,
};

/// Its findings, with the source that they are about.
pub struct Table {
    pub(crate) found: Findings,
    pub(crate) source: Source,
    /// By column.
    pub(crate) kept: Vec<Option<Vec<f64>>>,
}

/// All that going through a table found out, to be kept for the same content and options.
#[derive(Serialize, Deserialize)]
pub struct Findings {
    pub columns: Vec<Column>,
    pub rows: usize,
    /// What was inferred, left out or found odd, in sentences. Every doubt is among them.
    pub notes: Vec<String>,
    pub doubts: Vec<Doubt>,
    pub(crate) region: Region,
    pub(crate) first_line: u64,
    pub(crate) left_out: BTreeSet<u64>,
    pub(crate) summaries: BTreeSet<u64>,
    pub(crate) named_rows: Option<NamedRows>,
    pub(crate) case: Option<Case>,
    /// The places that repeat their latest label.
    pub(crate) filled: Vec<usize>,
    pub(crate) dittos: groups::Dittos,
    /// The headings that part income from expenses, with their lines.
    pub sections: Vec<(u64, String)>,
    /// Where the source's further tables are, the next one last.
    pub(crate) rest: Vec<Region>,
}

impl Deref for Table {
    type Target = Findings;

    fn deref(&self) -> &Findings {
        &self.found
    }
}

impl DerefMut for Table {
    fn deref_mut(&mut self) -> &mut Findings {
        &mut self.found
    }
}

/// What a routine has to know about how a table was read.
#[derive(Default)]
pub struct Remarks {
    /// How version 0.1.0 read it otherwise.
    pub new_readings: Vec<String>,
    /// The columns of figures that it used although they have words, which count as missing.
    pub with_words: Vec<String>,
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

    pub fn findings(&self) -> &Findings {
        &self.found
    }

    /// As [`Self::open`], without going through it again.
    pub fn reopen(mut source: Source, options: &Options, found: Findings) -> Self {
        (source.region, source.struck) = (found.region.clone(), options.struck);
        source.dittos = found.dittos.clone();
        Self {
            kept: vec![None; found.columns.len()],
            found,
            source,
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

    pub fn remarks(&self) -> Remarks {
        Remarks {
            new_readings: self
                .columns
                .iter()
                .filter_map(|it| it.new_reading.clone())
                .collect(),
            named_rows: self.named_rows.clone(),
            ..Remarks::default()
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
        let mut labels = vec![String::new(); self.filled.len()];
        let found = &self.found;
        self.source.scan(|record, _| {
            let is_left_out = found.left_out.contains(&record.line);
            if record.line < found.first_line
                || (is_left_out && !found.summaries.contains(&record.line))
            {
                return ControlFlow::Continue(());
            }
            seen += usize::from(!is_left_out);
            let filled = (!found.filled.is_empty() && !is_left_out)
                .then(|| groups::filled(record, &found.filled, &mut labels));
            let flow = visit(
                &found.columns,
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
}
