//! A workbook under its own letters and numbers.

use deskhand_documents::{Address, Cell, Sheet, Value};
use deskhand_tool::{Output, counted};
use serde_json::json;

use crate::{
    Result,
    input::{self, Pick},
    limits,
    show::{self, Grid},
};

pub(super) fn of_sheets(name: &str, mut sheets: Vec<Sheet>, pick: &Pick) -> Result<Output> {
    let mut parts = Vec::new();
    if sheets.len() > 1 {
        parts.push(format!(
            "{name} has {}: {}.",
            counted(sheets.len(), "sheet"),
            input::names(sheets.iter())
        ));
    }
    let first = || {
        sheets
            .iter()
            .position(|sheet| !sheet.is_hidden && !sheet.cells.is_empty())
    };
    if let Some(at) = pick
        .named(name, &sheets)?
        .or(pick.area.and_then(|_| first()))
    {
        sheets = vec![sheets.swap_remove(at)];
    }
    // Every sheet gets its share, so that a long one hides none that follows it.
    let room = match pick.area {
        Some(_) => limits::ROW_BYTES_IN_A_RESULT,
        None => (limits::RESULT_BYTES * 3 / 4 / sheets.len().max(1)).max(2000),
    };
    let (mut view, mut data) = (None, Vec::new());
    for sheet in &mut sheets {
        let whole = span(sheet);
        if let Some(area) = pick.area {
            sheet.cells.retain(|cell| cell.at.is_within(area));
            sheet
                .merged
                .retain(|(from, to)| from.is_within(area) || to.is_within(area));
        }
        let (grid, shown) = grid(sheet, room);
        parts.push(described(sheet, whole, &grid, shown));
        let shown = &sheet.cells[..shown];
        let keyed = |value: &dyn Fn(&Cell) -> Option<serde_json::Value>| -> serde_json::Map<_, _> {
            shown
                .iter()
                .filter_map(|cell| Some((cell.at.to_string(), value(cell)?)))
                .collect()
        };
        data.push(json!({
            "name": sheet.name,
            "hidden": sheet.is_hidden,
            "range": span(sheet),
            "complete": shown.len() == sheet.cells.len(),
            "cells": keyed(&|cell| Some(value(cell))),
            "formulas": keyed(&|cell| Some(format!("={}", cell.formula.as_ref()?).into())),
        }));
        view = view.or((!shown.is_empty()).then(|| grid.view()));
    }
    let extent = match sheets.as_slice() {
        [only] => format!("sheet {}", only.name),
        all => counted(all.len(), "sheet"),
    };
    let mut output = Output::new(format!("Read {name}, {extent}"), parts.join("\n\n"))
        .data(json!({ "sheets": data }));
    output.view = view.filter(|_| {
        sheets
            .iter()
            .filter(|sheet| !sheet.cells.is_empty())
            .count()
            == 1
    });
    Ok(output)
}

fn value(cell: &Cell) -> serde_json::Value {
    match &cell.value {
        Value::Number(number) => show::number(*number),
        Value::Bool(truth) => (*truth).into(),
        Value::Text(text) => text.as_str().into(),
        Value::Uncalculated => serde_json::Value::Null,
    }
}

/// "B4:F20".
fn span(sheet: &Sheet) -> Option<String> {
    let columns = input::used_columns(sheet);
    let from = Address {
        row: sheet.cells.first()?.at.row,
        column: *columns.first()?,
    };
    let to = Address {
        row: sheet.cells.last()?.at.row,
        column: *columns.last()?,
    };
    Some(format!("{from}:{to}"))
}

/// Under their own letters and beside their own numbers. And how many cells fit in `room`.
fn grid(sheet: &Sheet, room: usize) -> (Grid, usize) {
    let columns = input::used_columns(sheet);
    let mut grid = Grid::new(
        ["Row".into()]
            .into_iter()
            .chain(columns.iter().map(|it| Address::letters(*it))),
    );
    let (mut bytes, mut shown) = (0, 0);
    for row in input::rows(sheet) {
        let mut texts = vec![String::new(); columns.len()];
        for cell in row {
            texts[columns.partition_point(|column| *column < cell.at.column)] = cell.to_string();
        }
        bytes += texts.iter().map(|text| text.len() + 3).sum::<usize>() + 8;
        grid.row(u64::from(row[0].at.row) + 1, texts);
        shown += row.len();
        if bytes > room {
            break;
        }
    }
    (grid, shown)
}

fn described(sheet: &Sheet, whole: Option<String>, grid: &Grid, shown: usize) -> String {
    const LISTED: usize = 20;
    let hidden = if sheet.is_hidden { " (hidden)" } else { "" };
    let title = format!("Sheet \"{}\"{hidden}", sheet.name);
    let Some(span) = span(sheet) else {
        return match whole {
            Some(whole) => format!("{title} has nothing in that range. Its cells lie in {whole}."),
            None if sheet.is_chart => format!("{title} is a chart."),
            None => format!("{title} is empty."),
        };
    };
    let list = |label: &str, mut items: Vec<String>| {
        let more = items.len().checked_sub(LISTED).filter(|more| *more > 0);
        items.truncate(LISTED);
        items.extend(more.map(|more| format!("and {more} more")));
        (!items.is_empty()).then(|| format!("{label}: {}", items.join("; ")))
    };
    let calculated = sheet.cells[..shown]
        .iter()
        .filter(|cell| cell.value != Value::Uncalculated);
    let formulas =
        calculated.filter_map(|cell| Some(format!("{} ={}", cell.at, cell.formula.as_ref()?)));
    let onward = sheet.cells.get(shown).zip(sheet.cells.last()).map(|(next, last)| {
        let (next, last) = (u64::from(next.at.row) + 1, u64::from(last.at.row) + 1);
        format!("[Rows {next}–{last} are not shown. Read on with `range` \"{next}:{}\", or query them with sql.]", last.min(next + 199))
    });
    let lines = [
        Some(format!("{title}, {span}")),
        Some(grid.text()),
        onward,
        list(
            "Merged",
            sheet
                .merged
                .iter()
                .map(|(from, to)| format!("{from}:{to}"))
                .collect(),
        ),
        list("Formulas", formulas.collect()),
        input::uncalculated(sheet),
    ];
    lines.into_iter().flatten().collect::<Vec<_>>().join("\n")
}
