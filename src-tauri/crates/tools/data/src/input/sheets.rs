//! A workbook's sheets as tables.

use deskhand_documents::{Cell, Sheet, Value};
use deskhand_table::{Options, Record, Source};
use deskhand_tool::ToolError;

use super::{Pick, Unread};
use crate::{Result, limits};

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
    let used: std::collections::BTreeSet<u32> =
        sheet.cells.iter().map(|cell| cell.at.column).collect();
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

fn of_sheet(name: &str, sheet: Sheet, options: &Options) -> Result<Unread> {
    let columns = used_columns(&sheet);
    // Each empty cell takes room too.
    if (columns.len() * rows(&sheet).count()) as u64 > limits::DOCUMENT_UNPACKED_BYTES / 32 {
        return Err(ToolError::over_limit(format!(
            "Sheet \"{}\" of {name} spans too many cells. Give a `range`, or export it as CSV.",
            sheet.name
        )));
    }
    let record = |row: &[Cell]| {
        let mut record = Record::new(u64::from(row[0].at.row) + 1);
        for cell in row {
            while columns
                .get(record.width())
                .is_some_and(|column| *column < cell.at.column)
            {
                record.push("", false);
            }
            match cell.value {
                Value::Number(number) => record.push(&number.to_string(), true),
                _ => record.push(&cell.to_string(), false),
            }
        }
        record
    };
    let source = Source::records(name, rows(&sheet).map(record).collect());
    let merged = sheet
        .merged
        .iter()
        .find(|(from, to)| from.row < to.row)
        .map(|(from, to)| {
            format!("Merged cells, such as {from}:{to}, have their value in their first row only.")
        });
    let notes = uncalculated(&sheet).into_iter().chain(merged).collect();
    Ok(Unread {
        sheet: Some(sheet.name),
        source,
        options: options.clone(),
        notes,
    })
}
