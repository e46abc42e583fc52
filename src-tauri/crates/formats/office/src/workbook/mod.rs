//! Editing a workbook as a spreadsheet program would: what refers to a cell follows it, and what
//! depends on it is calculated anew.

mod appending;
mod area;
mod blocks;
mod book;
mod calculating;
mod carrying;
mod cell;
mod charts;
mod doubts;
mod engine;
mod extent;
mod following;
mod formatting;
mod formula;
mod growing;
mod joining;
mod labels;
mod omissions;
mod pattern;
mod report;
mod resolving;
mod scanning;
mod setting;
mod sheet;
mod sheets;
mod shifting;
mod sorting;
mod styles;
mod tables;
mod typed;

pub use appending::Line;
pub use area::{Area, Axis, Shift};
use book::Book;
use deskhand_documents::{
    Address,
    child::{self, Failure},
    nodes::child,
    write::Entry,
};
use deskhand_tool::ToolError;
pub use formula::copied;
use serde::{Deserialize, Serialize};
pub use styles::Look;
pub use typed::in_format;

use crate::{
    Edited, Result, chart,
    package::{Package, Writer},
    patch::prefix,
};

pub(crate) const JOB: &str = "--edit-workbook";

/// With its own number format, if it has one.
pub type Given = (Entry, Option<String>);

#[derive(Debug, Serialize, Deserialize)]
pub struct Edit {
    pub sheet: Option<String>,
    pub action: Action,
}

/// Where a `cell` or an `area` may be absent, it is needed only if the sheet has several tables.
#[derive(Debug, Serialize, Deserialize)]
pub enum Action {
    Set {
        cell: Address,
        rows: Vec<Vec<Given>>,
    },
    /// A formula is given for the first cell, and copied to the others.
    Fill {
        area: Area,
        given: Given,
    },
    Append {
        axis: Axis,
        cell: Option<Address>,
        lines: Vec<Line>,
    },
    Shift(Shift),
    Sort {
        area: Option<Area>,
        by: Vec<String>,
        is_descending: bool,
    },
    Format {
        area: Area,
        look: Look,
        width: Option<f64>,
    },
    Chart {
        kind: chart::Kind,
        is_stacked: bool,
        title: String,
        areas: Vec<Area>,
        cell: Option<Address>,
    },
    /// A copy of the edit's sheet, if it names one.
    AddSheet {
        name: String,
    },
    RenameSheet {
        name: String,
    },
    DeleteSheet,
}

/// All of them, or none.
pub async fn edit(
    name: &str,
    bytes: &[u8],
    edits: &[Edit],
) -> std::result::Result<Edited, ToolError> {
    child::ask(JOB, name, &Some(edits), bytes).await
}

/// Gives a new workbook the results of its formulas.
pub async fn calculate(name: &str, bytes: &[u8]) -> std::result::Result<Edited, ToolError> {
    child::ask(JOB, name, &None::<&[Edit]>, bytes).await
}

/// `why` goes on from "Edit 2: ".
fn refusal(why: String) -> Failure {
    Failure::Invalid(why)
}

struct Editor<'a> {
    package: Package<'a>,
    book: Book,
    /// As it came, to try the calculator on.
    original: Book,
    /// Cells have moved, or sheets come or gone, since it was last calculated.
    has_moved: bool,
    /// Some formula was left without a result.
    is_uncalculated: bool,
    /// What was done that no list of cells shows, and what that deletes.
    steps: Vec<String>,
    warnings: Vec<String>,
}

pub(crate) fn run(edits: Option<Vec<Edit>>, bytes: Vec<u8>) -> Result<Edited> {
    let mut package = Package::open(&bytes)?;
    let book = Book::read(&mut package)?;
    let mut editor = Editor {
        package,
        original: book.clone(),
        book,
        has_moved: false,
        is_uncalculated: false,
        steps: Vec::new(),
        warnings: Vec::new(),
    };
    for sheet in (0..editor.book.sheets.len()).filter(|_| edits.is_none()) {
        editor.mark_arrays(sheet);
        editor.book.sheets[sheet].note_changed(Area::ALL);
    }
    let unchanged = |place: String| {
        move |failure| match failure {
            Failure::Invalid(why) if !why.starts_with("is ") => {
                Failure::Invalid(format!("was not changed{place}: {why}."))
            }
            other => other,
        }
    };
    for (number, edit) in (1..).zip(edits.unwrap_or_default()) {
        editor
            .apply(edit)
            .map_err(unchanged(format!(". Edit {number}")))?;
    }
    editor
        .join_what_was_set()
        .map_err(unchanged(String::new()))?;
    editor.check_omissions();
    editor.confirm().map_err(unchanged(String::new()))?;
    editor.finish()
}

impl Editor<'_> {
    fn step(&mut self, words: String) {
        self.steps.push(words);
    }

    fn warn(&mut self, words: String) {
        if !self.warnings.contains(&words) {
            self.warnings.push(words);
        }
    }

    fn apply(
        &mut self,
        Edit {
            sheet: named,
            action,
        }: Edit,
    ) -> Result<()> {
        let sheet = self.book.find(named.as_deref())?;
        // A line may be filled cell by cell, so it joins its list only when something else is done.
        match action {
            Action::Set { .. } | Action::Fill { .. } | Action::Format { .. } => {}
            Action::Sort { .. } => self.confirm()?,
            _ => self.join_what_was_set()?,
        }
        match action {
            Action::AddSheet { name } => self.add_sheet(name, named.map(|_| sheet)),
            Action::RenameSheet { name } => self.rename_sheet(sheet, name),
            Action::DeleteSheet if named.is_none() => {
                Err(refusal("name the `sheet` to delete".into()))
            }
            Action::DeleteSheet => self.delete_sheet(sheet),
            _ if self.book.sheets[sheet].prefix.is_none() => Err(refusal(format!(
                "the sheet \"{}\" has no cells",
                self.book.sheets[sheet].name
            ))),
            Action::Set { cell, rows } => self.set(sheet, cell, rows),
            Action::Fill { area, given } => self.fill(sheet, area, given),
            Action::Append { axis, cell, lines } => self.append(sheet, axis, cell, lines),
            Action::Shift(shift) => self.shift(sheet, shift),
            Action::Sort {
                area,
                by,
                is_descending,
            } => self.sort(sheet, area, &by, is_descending),
            Action::Format { area, look, width } => self.format(sheet, area, &look, width),
            Action::Chart {
                kind,
                is_stacked,
                title,
                areas,
                cell,
            } => {
                let chart = self.plotted(sheet, kind, title, &areas)?;
                self.add_chart(
                    sheet,
                    chart::Chart {
                        is_stacked,
                        ..chart
                    },
                    cell,
                )
            }
        }
    }

    fn finish(mut self) -> Result<Edited> {
        self.refresh_charts()?;
        self.refresh_pivots()?;
        self.update_bookkeeping()?;
        let mut edited = self.report();
        let Self {
            package,
            book,
            original,
            ..
        } = self;
        drop(original);
        let changed = || book.sheets.iter().enumerate().filter(|it| it.1.is_changed);
        let writers = changed().map(|(_, sheet)| {
            (
                sheet.part.clone(),
                Box::new(|to: &mut dyn std::io::Write| sheet.write(to)) as Writer,
            )
        });
        edited.bytes = package.finish_with(writers.collect())?;

        let state = |book: &Book, sheet: usize, at: Address| {
            let cell = book.sheets.get(sheet)?.get(at)?;
            Some((
                book.value(&cell),
                cell.style,
                cell.formula.map(|it| it.text),
            ))
        };
        let cells = changed().flat_map(|(sheet, it)| it.log.keys().map(move |at| (sheet, *at)));
        let meant: Vec<_> = cells
            .map(|(sheet, at)| (sheet, at, state(&book, sheet, at)))
            .collect();
        drop(book);
        let written = Book::read(&mut Package::open(&edited.bytes)?)?;
        match meant
            .into_iter()
            .find(|(sheet, at, meant)| state(&written, *sheet, *at) != *meant)
        {
            None => Ok(edited),
            Some((_, at, _)) => Err(Failure::Invalid(format!(
                "was not changed, as {at} did not read back as it was written. Its text may hold a sign that a workbook cannot."
            ))),
        }
    }

    /// What a workbook keeps about its own cells.
    fn update_bookkeeping(&mut self) -> Result<()> {
        for sheet in self.book.sheets.iter_mut().filter(|it| it.is_changed) {
            let (cells, last) = (
                sheet.log.keys().copied().map(Area::cell),
                sheet.rows(0, u32::MAX).last().map(|it| it.number),
            );
            let used = cells.reduce(Area::around);
            sheet.patch(|root, patch| {
                if let Some(node) = child(root, "dimension")
                    && let Some(old) = node.attribute("ref").and_then(Area::parse)
                {
                    let last = old.with_span(
                        Axis::Rows,
                        (old.from.row, last.unwrap_or(0).max(old.from.row)),
                    );
                    let new = used.map_or(last, |it| it.around(last));
                    patch.set_attribute(node, "ref", Some(&new.to_string()));
                }
                Ok(())
            })?;
        }
        // Excel repairs a file whose list of formula cells names one that has none, and makes a missing list anew.
        let part = self.book.part.clone();
        if let Some(chain) = self
            .package
            .relations(&part)?
            .into_iter()
            .find(|it| it.kind == "calcChain")
            && self.has_other_formula_cells()
        {
            self.package.unrelate(&part, &chain.id)?;
        }
        let is_uncalculated = self.is_uncalculated;
        self.package.patch(&part, |root, patch| {
            match child(root, "calcPr") {
                _ if !is_uncalculated => {}
                Some(node) => patch.set_attribute(node, "fullCalcOnLoad", Some("1")),
                None => patch.insert(
                    root,
                    format!("<{}calcPr fullCalcOnLoad=\"1\"/>", prefix(root)),
                    &sheets::AFTER_NAMES[1..],
                ),
            }
            Ok(())
        })
    }

    fn has_other_formula_cells(&self) -> bool {
        let places = |sheet: &sheet::Sheet| {
            let mut places = Vec::new();
            sheet.visit_formulas(|at, _, _| places.push(at));
            places
        };
        let mut pairs = self.book.sheets.iter().zip(&self.original.sheets);
        self.book.sheets.len() < self.original.sheets.len()
            || pairs.any(|(new, old)| {
                new.part != old.part || new.is_changed && places(new) != places(old)
            })
    }
}
