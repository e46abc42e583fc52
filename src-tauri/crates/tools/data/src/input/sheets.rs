//! A workbook's sheets as tables.

use std::collections::{BTreeMap, BTreeSet};

use deskhand_documents::{
    Address, Cell, Content, Document, Format, Sheet, Value, Wanted, notation,
};
use deskhand_office::workbook;
use deskhand_table::{
    Choice, Extra, Formula, Options, Record, Source, is_figure, is_summary_label, is_year,
    names_an_amount,
};
use deskhand_tool::{Places, ToolError};

use super::{Pick, Unread, formulas};
use crate::{Result, limits, work::UserFile};

pub(super) fn of_sheets(
    name: &str,
    mut sheets: Vec<Sheet>,
    pick: &Pick,
    options: &Options,
) -> Result<Vec<Unread>> {
    if let Some(at) = pick.named(name, &sheets)? {
        sheets = vec![sheets.swap_remove(at)];
    }
    for sheet in &mut sheets {
        sheet
            .cells
            .retain(|cell| pick.area.is_none_or(|area| cell.at.is_within(area)));
    }
    sheets.retain(|sheet| !sheet.cells.is_empty());
    if sheets.is_empty() {
        let part = if pick.is_given() { " there" } else { "" };
        return Err(ToolError::invalid(format!(
            "{name} has no filled cells{part}."
        )));
    }
    // A cover sheet has no rows of several cells.
    let is_table = |sheet: &Sheet| rows(sheet).filter(|row| row.len() > 1).nth(1).is_some();
    sheets.sort_by_cached_key(|sheet| (sheet.is_hidden, !is_table(sheet)));
    sheets
        .into_iter()
        .map(|sheet| of_sheet(name, sheet, options))
        .collect()
}

pub(crate) fn rows(sheet: &Sheet) -> impl Iterator<Item = &[Cell]> {
    sheet.cells.chunk_by(|a, b| a.at.row == b.at.row)
}

/// The columns that hold something, in order.
pub(crate) fn used_columns(sheet: &Sheet) -> Vec<u32> {
    let used: BTreeSet<u32> = sheet.cells.iter().map(|cell| cell.at.column).collect();
    used.into_iter().collect()
}

pub(crate) fn uncalculated(sheet: &Sheet) -> Option<String> {
    let first = sheet
        .cells
        .iter()
        .find(|cell| cell.value == Value::Uncalculated)?;
    Some(format!(
        "The file holds no results for its formulas, such as the one in {}. A spreadsheet program calculates them when it opens and saves the file.",
        first.at
    ))
}

/// Gives results to the formulas that were saved without. Any that the calculator is not sure of
/// stay as they are, and stop what computes with them.
pub(super) async fn calculate(
    document: &mut Document,
    file: &UserFile,
    wanted: &Wanted,
    places: &Places,
) -> Option<()> {
    let (Format::Xlsx, Content::Sheets(sheets)) = (document.format, &mut document.content) else {
        return None;
    };
    sheets.iter().find_map(uncalculated)?;
    let calculated = workbook::calculate(&file.name, &file.bytes().await.ok()?)
        .await
        .ok()?;
    let read = deskhand_documents::read(places, &file.name, calculated.bytes, wanted);
    let Content::Sheets(results) = read.await.ok()?.content else {
        return None;
    };
    for (sheet, results) in sheets.iter_mut().zip(results) {
        for cell in sheet
            .cells
            .iter_mut()
            .filter(|it| it.value == Value::Uncalculated)
        {
            if let Ok(at) = results.cells.binary_search_by_key(&cell.at, |it| it.at) {
                cell.clone_from(&results.cells[at]);
            }
        }
    }
    let note = "The file holds no results for some formulas, so they were calculated here.";
    document.notes.push(note.into());
    document.notes.extend(calculated.warnings);
    Some(())
}

/// By row and column, the merged cell that covers it from above. A label belongs to each of its
/// rows, while a figure counts once. A number in the first column, or a year, is a label,
/// unless the column is named as one of amounts.
fn merged_labels<'a>(sheet: &'a Sheet, columns: &[u32]) -> BTreeMap<(u32, u32), &'a Cell> {
    let numbers: Vec<u32> = rows(sheet).map(|row| row[0].at.row).collect();
    let names = rows(sheet)
        .take(30)
        .flatten()
        .filter(|_| !sheet.merged.is_empty());
    let names = names.filter(|cell| matches!(&cell.value, Value::Text(name) if name.len() < 30 && !is_summary_label(name) && names_an_amount(name)));
    let amounts: BTreeSet<u32> = names.map(|cell| cell.at.column).collect();
    let mut repeats = BTreeMap::new();
    for (from, to) in sheet.merged.iter().filter(|(from, to)| from.row < to.row) {
        let Ok(at) = sheet.cells.binary_search_by_key(from, |cell| cell.at) else {
            continue;
        };
        let (cell, place) = (
            &sheet.cells[at],
            columns.partition_point(|it| *it < from.column),
        );
        let whole = cell.marked().trim().parse::<u64>().ok();
        let is_amount = cell.unit.is_some() || amounts.contains(&from.column);
        let is_key =
            !is_amount && whole.is_some_and(|it| place == 0 || (place == 1 && is_year(it)));
        let is_label = match &cell.value {
            Value::Text(text) => !is_figure(text),
            value => matches!(value, Value::Bool(_)),
        };
        if is_key || is_label {
            let below = numbers[numbers.partition_point(|row| *row <= from.row)..].iter();
            repeats.extend(
                below
                    .take_while(|row| **row <= to.row)
                    .map(|row| ((*row, from.column), cell)),
            );
        }
    }
    repeats
}

/// With no digit lost, and never with the three places that could mark thousands.
fn with_cents(number: f64) -> String {
    let digits = number.to_string();
    match digits.split_once('.').map(|it| it.1.len()) {
        None => digits + ".00",
        Some(1 | 3) => digits + "0",
        Some(_) => digits,
    }
}

fn of_sheet(name: &str, sheet: Sheet, options: &Options) -> Result<Unread> {
    let columns = used_columns(&sheet);
    // Each empty cell takes room too.
    if (columns.len() * rows(&sheet).count()) as u64 > limits::DOCUMENT_UNPACKED_BYTES / 32 {
        return Err(ToolError::over_limit(format!(
            "Sheet \"{}\" of {name} spans too many cells. Give a `range`, or export it as CSV.",
            sheet.name
        )));
    }
    let (repeats, formulas) = (merged_labels(&sheet, &columns), formulas::summaries(&sheet));
    let is_start =
        |at: Address| sheet.tables.len() > 1 && sheet.tables.iter().any(|it| it.area.0 == at);
    let is_totals = |at: Address| {
        let mut tables = sheet.tables.iter().filter(|it| it.has_totals);
        tables.any(|it| at.row == it.area.1.row && at.is_within(it.area))
    };
    // One empty cell stands for each run of empty columns, which may part two tables.
    let mut places = Vec::new();
    for column in columns {
        let is_edge = sheet.tables.iter().any(|it| it.area.1.column + 1 == column)
            && sheet.tables.iter().any(|it| it.area.0.column == column);
        if places
            .last()
            .is_some_and(|last| *last != Some(column - 1) || is_edge)
        {
            places.push(None);
        }
        places.push(Some(column));
    }
    let is_length = |code: &str| code.contains("[h") || code.contains("[H");
    let has_lengths = sheet.formats.iter().any(|it| is_length(&it.1));
    let formats = sheet
        .formats
        .iter()
        .filter(|_| options.keeps_formats || has_lengths);
    let formats = BTreeMap::from_iter(formats.map(|(at, code)| ((at.column, at.row), code)));
    let format = |at: Address| {
        let above = formats
            .range((at.column, 0)..=(at.column, at.row))
            .next_back();
        above.map_or_else(String::new, |it| it.1.to_string())
    };
    let record = |row: &[Cell]| {
        let number = row[0].at.row;
        let mut record = Record::new(u64::from(number) + 1);
        record.is_hidden = sheet.hidden_rows.binary_search(&number).is_ok();
        let (mut cells, mut above) = (
            row.iter().peekable(),
            repeats.range((number, 0)..=(number, u32::MAX)).peekable(),
        );
        for place in &places {
            if cells.peek().is_none() && above.peek().is_none() {
                break;
            }
            let own = cells.next_if(|cell| Some(cell.at.column) == *place);
            let repeated = above.next_if(|((_, column), _)| Some(*column) == *place);
            let Some(cell) = own.or(repeated.map(|it| *it.1)) else {
                record.push("", false);
                continue;
            };
            let side = cell.unit.as_deref().filter(|unit| {
                let last = unit.rsplit(' ').next().unwrap_or_default();
                ["Dr", "Cr", "DR", "CR"].contains(&last)
            });
            let (text, unit) = match cell.value {
                // The reader knows a debit from a credit as people write them.
                Value::Number(number) if let Some(side) = side => {
                    (format!("{} {side}", with_cents(number)), None)
                }
                Value::Number(number) if cell.is_percent => (number.to_string(), Some("%")),
                Value::Number(number) => (number.to_string(), cell.unit.as_deref()),
                Value::Uncalculated if options.keeps_formats => (String::new(), None),
                _ => (cell.to_string(), None),
            };
            let text = if cell.is_struck {
                notation::struck(text.trim())
            } else {
                text
            };
            record.push(
                &text,
                side.is_none() && matches!(cell.value, Value::Number(_)),
            );
            let formula = formulas.get(&(number, cell.at.column)).copied();
            record.describe(Extra {
                unit: unit.unwrap_or_default().into(),
                is_length: has_lengths && !options.keeps_formats && is_length(&format(cell.at)),
                format: if options.keeps_formats {
                    format(cell.at)
                } else {
                    String::new()
                },
                formula: is_totals(cell.at).then_some(Formula::Total).or(formula),
                is_repeat: own.is_none(),
                starts_table: own.is_some() && is_start(cell.at),
                ..Extra::default()
            });
        }
        record
    };
    let source = Source::records(name, rows(&sheet).map(record).collect());
    let notes = uncalculated(&sheet).into_iter().collect();
    let is_open = options.struck != Some(Choice::Keep);
    let doubt = |rule| {
        format!(
            "{rule}. Give `options`: {{\"struck\": \"keep\"}} to count them, and filter out any that should not count."
        )
    };
    Ok(Unread {
        notes,
        doubts: sheet
            .may_strike
            .iter()
            .filter(|_| is_open)
            .map(doubt)
            .collect(),
        sheet: Some(sheet.name),
        ..Unread::new(source, options.clone())
    })
}
