//! A workbook under its own letters and numbers.

use std::collections::BTreeMap;

use deskhand_documents::{Address, Cell, Sheet, Value};
use deskhand_office::workbook::copied;
use deskhand_tool::{Done, Output, counted};
use serde_json::json;

use crate::{
    Result,
    input::{self, Pick},
    limits,
    show::{self, Grid},
};

pub(super) fn of_sheets(
    name: &str,
    mut sheets: Vec<Sheet>,
    pick: &Pick,
    bytes: usize,
) -> Result<Output> {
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
        None => (bytes * 3 / 4 / sheets.len().max(1)).max(2000),
    };
    let (mut view, mut data) = (None, Vec::new());
    for sheet in &mut sheets {
        let (whole, merged) = (span(sheet), merged(sheet, pick.area));
        if let Some(area) = pick.area {
            sheet.cells.retain(|cell| cell.at.is_within(area));
            sheet.remarks.retain(|(at, _)| at.is_within(area));
        }
        let (grid, end) = grid(sheet, room);
        parts.push(described(sheet, whole, merged, &grid, end));
        let shown = sheet.cells.partition_point(|cell| cell.at.row <= end);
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
            "units": keyed(&|cell| Some(cell.unit.as_deref()?.into())),
            "struck": shown.iter().filter(|cell| cell.is_struck).map(|cell| cell.at.to_string()).collect::<Vec<_>>(),
            "links": keyed(&|cell| Some(sheet.link_at(cell.at)?.into())),
            "remarks": remarks(sheet, end),
            "hidden_rows": sheet.hidden_rows.iter().filter(|row| **row <= end).map(|row| u64::from(*row) + 1).collect::<Vec<_>>(),
            "hidden_columns": sheet.hidden_columns.iter().map(|it| Address::letters(*it)).collect::<Vec<_>>(),
        }));
        view = view.or((!shown.is_empty()).then(|| grid.view()));
    }
    let extent = match sheets.as_slice() {
        [only] => format!("sheet {}", only.name),
        all => counted(all.len(), "sheet"),
    };
    let is_whole = data.iter().all(|it| it["complete"] == true);
    let mut output = Output::new(format!("Read {name}, {extent}"), parts.join("\n\n"))
        .data(json!({ "sheets": data, "complete": is_whole }))
        .done(Done::part_if(!is_whole));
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

fn remarks(sheet: &Sheet, end: u32) -> serde_json::Map<String, serde_json::Value> {
    let shown = sheet
        .remarks
        .chunk_by(|a, b| a.0 == b.0)
        .take_while(|same| same[0].0.row <= end);
    shown
        .map(|same| {
            (
                same[0].0.to_string(),
                same.iter().map(|it| it.1.as_str()).collect(),
            )
        })
        .collect()
}

/// Each with its first row. One that starts outside `area` gives its value here.
fn merged(sheet: &Sheet, area: Option<(Address, Address)>) -> Vec<(u32, String)> {
    let area = area.unwrap_or(Address::EVERYWHERE);
    let reaching = sheet
        .merged
        .iter()
        .filter(|it| Address::overlap(**it, area));
    let described = |(from, to): &(Address, Address)| {
        let words = match sheet.cells.binary_search_by_key(from, |cell| cell.at) {
            Ok(at) if !from.is_within(area) => {
                format!("{from}:{to}, which holds {}", sheet.cells[at].marked())
            }
            _ => format!("{from}:{to}"),
        };
        (from.row, words)
    };
    reaching.map(described).collect()
}

/// And the last row that fits in `room`.
fn grid(sheet: &Sheet, room: usize) -> (Grid, u32) {
    let (headers, rows) = sheet.shown();
    let (mut grid, mut bytes) = (Grid::new(headers), 0);
    for (row, texts) in rows {
        bytes += texts.iter().map(|text| text.len() + 3).sum::<usize>() + 2;
        grid.rows.push(texts);
        if bytes > room {
            return (grid, row);
        }
    }
    (grid, u32::MAX)
}

/// What follows the row `end`.
fn onward(sheet: &Sheet, end: u32) -> Option<String> {
    let next = u64::from(sheet.row_from(end.checked_add(1)?)?) + 1;
    let last = (sheet.cells.last().map(|it| it.at)).max(sheet.remarks.last().map(|it| it.0))?;
    let last = u64::from(last.row) + 1;
    let counts = [
        (
            sheet.hidden_rows.iter().filter(|row| **row > end).count(),
            "hidden row",
        ),
        (
            sheet
                .cells
                .iter()
                .filter(|it| it.at.row > end && it.is_struck)
                .count(),
            "struck cell",
        ),
        (
            sheet.remarks.iter().filter(|it| it.0.row > end).count(),
            "marker",
        ),
    ];
    let counts = counts.into_iter().filter(|it| it.0 > 0);
    let counts: Vec<String> = counts.map(|(count, noun)| counted(count, noun)).collect();
    let with = match counts.is_empty() {
        true => String::new(),
        false => format!(" They include {}.", counts.join(", ")),
    };
    Some(format!(
        "[Rows {next}–{last} are not shown.{with} Read on with `range` \"{next}:{}\", or query them with sql.]",
        last.min(next + 199)
    ))
}

/// Copies of one formula, down or across, are given once. One without a result shows in its cell.
fn formulas(sheet: &Sheet) -> Vec<String> {
    let calculated = sheet
        .cells
        .iter()
        .filter(|it| it.value != Value::Uncalculated);
    let mut left: BTreeMap<Address, &str> = calculated
        .filter_map(|it| Some((it.at, it.formula.as_deref()?)))
        .collect();
    let mut all = Vec::new();
    while let Some((from, text)) = left.pop_first() {
        let mut run = |down: u32, across: u32| {
            let cells = (1..).map(|it| Address {
                row: from.row + it * down,
                column: from.column + it * across,
            });
            let copies = cells.take_while(|at| {
                left.get(at)
                    .is_some_and(|it| *it == copied(text, from, *at))
            });
            let copies = Vec::from_iter(copies);
            for at in &copies {
                left.remove(at);
            }
            copies.last().copied()
        };
        all.push(match run(1, 0).or_else(|| run(0, 1)) {
            Some(to) => format!("{from} ={text}, copied to {to}"),
            None => format!("{from} ={text}"),
        });
    }
    all
}

fn described(
    sheet: &Sheet,
    whole: Option<String>,
    merged: Vec<(u32, String)>,
    grid: &Grid,
    end: u32,
) -> String {
    const FORMULAS: usize = 40;
    const MERGES: usize = 200;
    let title = sheet.title();
    let head = match (span(sheet), whole) {
        (Some(span), _) => format!("{title}, {span}"),
        (None, Some(whole)) => {
            format!("{title} has no values in that range. Its cells lie in {whole}.")
        }
        _ if sheet.is_chart => format!("{title} is a chart."),
        _ if sheet.remarks.is_empty() && sheet.notes.is_empty() => format!("{title} is empty."),
        _ => format!("{title} has no values."),
    };
    let list = |label: &str, mut items: Vec<String>, most: usize| {
        let more = items.len().checked_sub(most).filter(|more| *more > 0);
        items.truncate(most);
        items.extend(more.map(|more| format!("and {more} more")));
        (!items.is_empty()).then(|| format!("{label}: {}", items.join("; ")))
    };
    let merged = merged.into_iter().filter(|it| it.0 <= end).map(|it| it.1);
    let lines = [
        Some(head),
        (!grid.rows.is_empty()).then(|| grid.text()),
        onward(sheet, end),
        (!sheet.notes.is_empty()).then(|| sheet.notes.join("\n")),
        list("Merged", merged.collect(), MERGES),
        list("Formulas", formulas(sheet), FORMULAS),
        input::uncalculated(sheet),
    ];
    lines.into_iter().flatten().collect::<Vec<_>>().join("\n")
}
