//! IronCalc as a calculator: it gets some formulas and the values that they use, and never the file.

use std::{
    collections::{HashMap, HashSet},
    sync::mpsc,
    thread,
};

use deskhand_documents::Address;
use ironcalc_base::{
    Model,
    expressions::{
        parser::{
            Node, Parser, new_parser_english, static_analysis::add_implicit_intersection,
            stringify::to_english_string,
        },
        token::{Error, get_error_by_english_name},
        types::CellReferenceRC,
    },
    types::{Cell, FormulaValue},
};

use super::{
    area::{Area, Axis},
    book::Book,
    cell::{Kind, Value},
    resolving::Resolved,
};

use crate::limits;

pub(super) type Place = (usize, Address);

pub(super) enum Outcome {
    Value(Value),
    /// It gives a block of values.
    Spills,
    Circular,
    /// A function has too few or too many.
    WrongArguments,
    Unknown,
}

pub(super) struct Task {
    pub place: Place,
    pub resolved: Resolved,
    pub kind: Kind,
    pub is_new: bool,
}

fn parser(book: &Book) -> Parser<'static> {
    new_parser_english(
        book.sheets.iter().map(|it| it.name.clone()).collect(),
        Vec::new(),
        HashMap::new(),
    )
}

/// The formula as it reads in an ordinary cell, where a range that stands for one value gives that of its own row.
fn intersected(
    parser: &mut Parser,
    book: &Book,
    text: &str,
    (sheet, at): Place,
) -> Result<String, String> {
    let context = CellReferenceRC {
        sheet: book.sheets[sheet].name.clone(),
        row: at.row as i32 + 1,
        column: at.column as i32 + 1,
    };
    let node = parser.parse(text, &context);
    if let Node::ParseErrorKind { message, .. } = node {
        return Err(message);
    }
    let mut marked = node.clone();
    add_implicit_intersection(&mut marked, true);
    Ok(if marked == node {
        text.into()
    } else {
        to_english_string(&marked, &context)
    })
}

/// The error completes "The formula …".
pub(super) fn require_readable(book: &Book, text: &str, place: Place) -> Result<(), String> {
    let read = intersected(&mut parser(book), book, text, place);
    read.map(drop)
        .map_err(|why| format!("cannot be read ({why})"))
}

/// In the order of the tasks. Every other formula counts with its stored result.
pub(super) fn evaluate(book: &Book, tasks: &[Task]) -> Vec<Outcome> {
    let model = Model::new_empty("", "en", "UTC", "en").map(|mut model| {
        let zone = jiff::tz::TimeZone::system();
        let _ = model.set_timezone(zone.iana_name().unwrap_or("UTC"));
        model
    });
    let results = model.and_then(|model| results(model, book, tasks));
    results.unwrap_or_else(|_| tasks.iter().map(|_| Outcome::Unknown).collect())
}

fn results(mut model: Model<'static>, book: &Book, tasks: &[Task]) -> Result<Vec<Outcome>, String> {
    for (at, sheet) in book.sheets.iter().enumerate() {
        match at {
            0 => model.rename_sheet_by_index(0, &sheet.name)?,
            _ => model.add_sheet(&sheet.name)?,
        }
    }
    load_values(&mut model, book, tasks)?;
    let (mut parser, spot) = (parser(book), |(sheet, at): Place| {
        (sheet as u32, at.row as i32 + 1, at.column as i32 + 1)
    });
    let mut are_given = Vec::new();
    for Task {
        place,
        resolved,
        kind,
        is_new,
    } in tasks
    {
        let ((sheet, row, column), text) = (spot(*place), &resolved.text);
        let given = match kind {
            _ if resolved.is_opaque => Err(String::new()),
            Kind::Array(area) if area.from != area.to => Err(String::new()),
            Kind::Table(..) => Err(String::new()),
            // So that it shows whether it gives one value.
            Kind::Array(_) if *is_new => {
                model.update_cell_with_formula(sheet, row, column, format!("={text}"))
            }
            Kind::Array(_) => {
                model.set_user_array_formula(sheet, row, column, 1, 1, &format!("={text}"))
            }
            _ => intersected(&mut parser, book, text, *place).and_then(|it| {
                model.update_cell_with_formula(sheet, row, column, format!("={it}"))
            }),
        };
        are_given.push(given.is_ok());
    }
    // The calculator cannot be stopped, but this process ends with the edit.
    let (done, waiting) = mpsc::channel();
    let calculation = move || {
        model.evaluate();
        let _ = done.send(model);
    };
    (thread::Builder::new()
        .stack_size(64 << 20)
        .spawn(calculation))
    .map_err(|error| error.to_string())?;
    let model = (waiting.recv_timeout(limits::RECALCULATION)).map_err(|error| error.to_string())?;
    let outcome = |(task, is_given): (&Task, bool)| {
        let (sheet, row, column) = spot(task.place);
        let cell = model
            .workbook
            .worksheet(sheet)
            .ok()
            .and_then(|it| it.cell(row, column))
            .filter(|_| is_given);
        let value = match cell.as_deref() {
            Some(Cell::ArrayFormula { r, .. }) if *r != (1, 1) => return Outcome::Spills,
            Some(Cell::CellFormula { v, .. } | Cell::ArrayFormula { v, .. }) => v,
            _ => return Outcome::Unknown,
        };
        Outcome::Value(match value {
            FormulaValue::Number(number) if number.is_finite() => Value::Number(*number),
            FormulaValue::Boolean(truth) => Value::Bool(*truth),
            FormulaValue::Text(text) => Value::Text(text.clone()),
            FormulaValue::Error {
                ei: Error::SPILL, ..
            } => return Outcome::Spills,
            FormulaValue::Error {
                ei: Error::ERROR,
                d,
            } if d.m.contains("arguments") => return Outcome::WrongArguments,
            FormulaValue::Error {
                ei: Error::CIRC, ..
            } => return Outcome::Circular,
            FormulaValue::Error {
                ei: ei @ (Error::REF | Error::VALUE | Error::DIV | Error::NA | Error::NUM),
                ..
            } => Value::Error(ei.to_string()),
            _ => return Outcome::Unknown,
        })
    };
    Ok(tasks.iter().zip(are_given).map(outcome).collect())
}

fn load_values(model: &mut Model, book: &Book, tasks: &[Task]) -> Result<(), String> {
    // By sheet and stretch of columns, the rows that any task uses.
    let mut used = HashMap::<(usize, (u32, u32)), Area>::new();
    for (sheet, area) in tasks.iter().flat_map(|it| &it.resolved.areas) {
        used.entry((*sheet, area.span(Axis::Columns)))
            .and_modify(|it| *it = it.around(*area))
            .or_insert(*area);
    }
    let own: HashSet<Place> = tasks.iter().map(|it| it.place).collect();
    let has_subtotal = tasks.iter().any(|it| it.resolved.has_subtotal);
    for (index, sheet) in book.sheets.iter().enumerate() {
        let areas: Vec<Area> = used
            .iter()
            .filter(|it| it.0.0 == index)
            .map(|it| *it.1)
            .collect();
        let Some(all) = areas.iter().copied().reduce(Area::around) else {
            continue;
        };
        let (mut loading, number) = (Ok(()), index as u32);
        sheet.visit(all, |at, cell| {
            if own.contains(&(index, at))
                || !areas.iter().any(|it| it.contains(at))
                || loading.is_err()
            {
                return;
            }
            let (row, column) = (at.row as i32 + 1, at.column as i32 + 1);
            loading = match book.value(cell) {
                Value::Empty => Ok(()),
                Value::Text(text) => model.update_cell_with_text(number, row, column, &text),
                value => model
                    .workbook
                    .worksheet_mut(number)
                    .and_then(|sheet| match value {
                        Value::Number(value) => sheet.set_cell_with_number(row, column, value, 0),
                        Value::Bool(truth) => sheet.set_cell_with_boolean(row, column, truth, 0),
                        Value::Error(name) => sheet.set_cell_with_error(
                            row,
                            column,
                            get_error_by_english_name(&name).unwrap_or(Error::ERROR),
                            0,
                        ),
                        _ => Ok(()),
                    }),
            };
        });
        loading?;
        for row in sheet
            .rows(all.from.row, all.to.row)
            .iter()
            .filter(|it| has_subtotal && sheet.is_hidden(it))
        {
            model.set_row_hidden(number, row.number as i32 + 1, true)?;
        }
    }
    Ok(())
}
