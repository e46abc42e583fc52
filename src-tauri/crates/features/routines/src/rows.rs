//! A table whose rows each give one run its parameters.

use std::{collections::HashMap, fs::File, io::Cursor, ops::ControlFlow, path::Path};

use deskhand_protocol::Params;
use deskhand_table::{Kind, Options, Source, Table};
use deskhand_tool::{ToolError, counted};

use crate::{Routine, limits, tables::Grid};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Row {
    /// From 1.
    pub number: u32,
    /// The same for the same values, wherever the row has moved to.
    pub key: String,
    pub params: Params,
}

/// Also gives what was left out of the file. `shared` holds for every row that has no column for it.
pub fn read_rows(
    file: &Path,
    routine: &Routine,
    shared: &Params,
) -> Result<(Vec<Row>, Vec<String>), String> {
    let name = file.display().to_string();
    if !file.is_file() {
        return Err(format!(
            "{name} is not a file. Give a CSV file with a column for each parameter."
        ));
    }
    let opened = File::open(file).map_err(|error| ToolError::io("read", file, &error));
    let source = opened.and_then(|file| Source::text(&name, file, &Options::default()));
    let table = source.and_then(|source| Table::open(source, &Options::default()));
    let mut table = table.map_err(|error| error.message)?;
    if table.rows > limits::ROUTINE_ROWS {
        return Err(format!(
            "{name} has more rows than the limit of {}. Split it.",
            limits::ROUTINE_ROWS
        ));
    }
    if table.is_one_of_several() {
        return Err(format!(
            "{name} holds several tables. Give a file with only one."
        ));
    }
    let letters = |text: &str| {
        text.to_lowercase()
            .replace(|it: char| !it.is_alphanumeric(), "")
    };
    let param_of = |column: &str| {
        routine
            .params
            .keys()
            .find(|name| letters(name) == letters(column))
    };
    let params: Vec<Option<&String>> = table
        .columns
        .iter()
        .map(|column| param_of(&column.name))
        .collect();
    if params.iter().all(Option::is_none) {
        let wanted: Vec<&str> = routine.params.keys().map(String::as_str).collect();
        let found: Vec<&str> = table
            .columns
            .iter()
            .map(|column| column.name.as_str())
            .collect();
        return Err(format!(
            "No column of {name} is named after a parameter. It has {}, and the routine takes {}.",
            found.join(", "),
            if wanted.is_empty() {
                "none".into()
            } else {
                wanted.join(", ")
            }
        ));
    }
    let unused = table
        .columns
        .iter()
        .zip(&params)
        .filter(|(_, param)| param.is_none());
    let unused: Vec<String> = unused.map(|(column, _)| column.name.clone()).collect();
    let absent = routine.params.iter().filter(|(name, param)| {
        !params.contains(&Some(*name)) && !shared.contains_key(*name) && param.default.is_some()
    });
    let absent: Vec<&String> = absent.map(|(name, _)| name).collect();
    // It may be misspelt, and then every row would get the chat's value.
    if let Some((column, param)) = unused.first().zip(absent.first()) {
        return Err(format!(
            "{name} has no column {param}, and its column {column} is no parameter. Rename or remove that column, or give {param} one value for all rows."
        ));
    }
    let dates = table.columns.iter().zip(&params).filter(|(column, param)| {
        column.kind == Kind::Date && param.is_some_and(|name| routine.params[name].date.is_some())
    });
    let mut changed =
        dates.filter(|(column, _)| column.new_reading.is_some() && !routine.new_reading);
    if let Some((column, _)) = changed.next() {
        return Err(format!(
            "The dates under {} in {name} are read otherwise than by version 0.1.0. Write them in full, as in 2030-03-15.",
            column.name
        ));
    }
    let mut notes: Vec<String> = table
        .notes
        .iter()
        .filter(|note| note.contains("Left out"))
        .cloned()
        .collect();
    notes.extend(
        unused
            .iter()
            .map(|column| format!("The column {column} is not used.")),
    );
    notes.extend(
        absent.iter().map(|name| {
            format!("There is no column {name}, so every row has the same value for it.")
        }),
    );

    let (mut rows, mut seen) = (Vec::new(), HashMap::new());
    let reading = table.each_row(|columns, row| {
        let given = columns.iter().zip(&params).filter_map(|(column, name)| {
            let (name, cell) = ((*name)?, row.cell(column));
            let is_date = routine.params[name].date.is_some() && column.kind == Kind::Date;
            let text = if is_date {
                column.plain(cell)
            } else {
                cell.written()
            };
            Some((name.clone(), text.into_owned()))
        });
        let params: Params = shared.clone().into_iter().chain(given).collect();
        let mut known = routine.without_secrets(&params);
        known.values_mut().for_each(without_last_zeros);
        let known = serde_json::json!(known).to_string();
        let hash = blake3::hash(known.as_bytes());
        let repeat: &mut u32 = seen.entry(hash).or_default();
        *repeat += 1;
        let (number, key) = (rows.len() as u32 + 1, format!("{hash}-{repeat}"));
        rows.push(Row {
            number,
            key,
            params,
        });
        ControlFlow::Continue(())
    });
    reading.map_err(|error| error.message)?;
    let is_total =
        |value: &String| ["total", "sum", "grandtotal"].contains(&letters(value).as_str());
    if let Some(last) = rows
        .last()
        .filter(|row| rows.len() > 1 && row.params.values().any(is_total))
    {
        return Err(format!(
            "Row {} of {name} looks like a total, and would be run as the others. Remove it.",
            last.number
        ));
    }
    for param in params.iter().flatten() {
        let empty = rows.iter().filter(|row| {
            row.params
                .get(*param)
                .is_some_and(|it| it.trim().is_empty())
        });
        let count = empty.count();
        notes
            .extend((count > 0).then(|| format!("{param} is empty in {}.", counted(count, "row"))));
    }
    Ok((rows, notes))
}

/// The text in a result that is of a CSV file.
pub(crate) fn csv_in(result: &serde_json::Value) -> Option<&str> {
    let path = result["path"].as_str()?.to_lowercase();
    let is_csv = [".csv", ".tsv"].iter().any(|it| path.ends_with(it));
    result["content"].as_str().filter(|_| is_csv)
}

/// The table in the text of a CSV file, with its cells as they are written.
pub(crate) fn grid_in(text: &str) -> Result<Grid, String> {
    let (text, options) = (Cursor::new(text.to_owned()), Options::default());
    let table = Source::text("The text", text, &options).and_then(|it| Table::open(it, &options));
    let mut table = table.map_err(|error| error.message)?;
    if let Some(doubt) = table.doubts.iter().find(|it| table.bears_on_count(it)) {
        return Err(doubt.message.clone());
    }
    let mut grid = Grid {
        headers: table.columns.iter().map(|it| it.name.clone()).collect(),
        ..Grid::default()
    };
    let reading = table.each_row(|columns, row| {
        let cells = columns.iter().map(|it| row.cell(it).written().into());
        grid.rows.push(cells.collect());
        ControlFlow::Continue(())
    });
    reading.map(|()| grid).map_err(|error| error.message)
}

/// A spreadsheet that saves the file again turns 10.50 into 10.5, and the row is still the same.
fn without_last_zeros(value: &mut String) {
    if value.contains('.') && value.parse::<f64>().is_ok() {
        *value = value.trim_end_matches('0').trim_end_matches('.').to_owned();
    }
}
