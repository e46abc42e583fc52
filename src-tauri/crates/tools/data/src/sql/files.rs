//! CSV and spreadsheet files, copied into a temporary SQLite database as the table reader types them.

use std::ops::ControlFlow;

use deskhand_table::{Column, Kind, Row, Table, Value};
use deskhand_tool::{CancellationToken, ToolError};
use rusqlite::{Connection, params_from_iter, types};

use super::{
    batch::{Answer, Batch},
    sqlite,
};
use crate::{Result, input::Unread, work::UserFile};

/// What the first table is also called.
const ALIAS: &str = "data";

pub(super) fn run(
    file: &UserFile,
    sources: Vec<Unread>,
    batch: Batch,
    stop: &CancellationToken,
) -> Result<(Vec<Answer>, Vec<String>)> {
    let failed = |error: rusqlite::Error| {
        ToolError::failed(format!("{} could not be loaded: {error}.", file.name))
    };
    // With no name it is in memory while it is small, and in a file of its own after that.
    let database = Connection::open("").map_err(failed)?;
    database
        .execute_batch("PRAGMA journal_mode = OFF; BEGIN")
        .map_err(failed)?;
    let stem = file.path.file_stem().unwrap_or_default().to_string_lossy();
    let stem = stem.replace(|it: char| !it.is_alphanumeric(), "_");
    let (mut names, mut notes) = (Vec::new(), Vec::new());
    let (is_many, all_sql) = (sources.len() > 1, batch.statements.join(" ").to_lowercase());
    for source in sources {
        let name = source.sheet.clone().unwrap_or_else(|| stem.clone());
        let mut table = source.read(Table::open)?;
        load(&database, &name, &mut table, &failed)?;
        let is_used = names.is_empty() || mentions(&all_sql, &name);
        for column in &table.columns {
            // Text can be shown, but SQLite would also sum it, and read it in its own way.
            match &column.doubt {
                Some(doubt)
                    if column.kind == Kind::Number
                        && is_used
                        && mentions(&all_sql, &column.name) =>
                {
                    return Err(ToolError::invalid(doubt));
                }
                Some(_) => table.notes.push(format!(
                    "Until then \"{}\" is text, which sorts and compares wrongly.",
                    column.name
                )),
                None => {}
            }
            if column.kind == Kind::Number
                && column.is_whole
                && all_sql.contains('/')
                && mentions(&all_sql, &column.name)
            {
                table.notes.push(format!(
                    "\"{0}\" holds whole numbers, and / between two of those drops the fraction. To keep it, write 1.0 * \"{0}\" / ….",
                    column.name
                ));
            }
            if has_leftovers(column) {
                table.notes.push(format!(
                    "Those cells of \"{0}\" are NULL, and their text is in \"{0} (text)\".",
                    column.name
                ));
            }
        }
        if is_used {
            notes.extend(table.notes.iter().map(|note| {
                if is_many {
                    format!("{name}: {note}")
                } else {
                    note.clone()
                }
            }));
        }
        names.push(name);
    }
    for alias in [ALIAS, &stem] {
        if !names
            .iter()
            .any(|name| name.to_lowercase() == alias.to_lowercase())
        {
            let view = format!(
                "CREATE VIEW IF NOT EXISTS {} AS SELECT * FROM {}",
                quoted(alias),
                quoted(&names[0])
            );
            database.execute_batch(&view).map_err(failed)?;
        }
    }
    if is_many {
        notes.insert(
            0,
            format!(
                "The sheets are the tables {}.",
                names
                    .iter()
                    .map(|it| quoted(it))
                    .collect::<Vec<_>>()
                    .join(", ")
            ),
        );
    }
    database.execute_batch("COMMIT").map_err(failed)?;
    Ok((sqlite::run(database, batch, stop)?, notes))
}

/// `sql` is in lower case.
fn mentions(sql: &str, name: &str) -> bool {
    let is_wordy = |it: char| it.is_alphanumeric() || it == '_';
    let is_whole = |(at, name): (usize, &str)| {
        !sql[..at].ends_with(is_wordy) && !sql[at + name.len()..].starts_with(is_wordy)
    };
    sql.match_indices(&name.to_lowercase()).any(is_whole)
}

fn quoted(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}

/// SQLite would count text among numbers as 0 in an average, and as the largest of all.
fn has_leftovers(column: &Column) -> bool {
    column.unreadable > 0 && column.doubt.is_none()
}

fn load(
    database: &Connection,
    name: &str,
    table: &mut Table,
    failed: &impl Fn(rusqlite::Error) -> ToolError,
) -> Result<()> {
    let own = table.columns.iter().map(|column| {
        let kind = match column.kind {
            Kind::Number if column.doubt.is_none() && column.is_whole => "INTEGER",
            Kind::Number if column.doubt.is_none() => "REAL",
            _ => "TEXT",
        };
        format!("{} {kind}", quoted(&column.name))
    });
    let leftovers = table
        .columns
        .iter()
        .filter(|it| has_leftovers(it))
        .map(|it| quoted(&format!("{} (text)", it.name)));
    let fields: Vec<String> = own.chain(leftovers).collect();
    database
        .execute_batch(&format!(
            "CREATE TABLE {} ({})",
            quoted(name),
            fields.join(", ")
        ))
        .map_err(failed)?;
    let places = vec!["?"; fields.len()].join(", ");
    let mut insert = database
        .prepare(&format!("INSERT INTO {} VALUES ({places})", quoted(name)))
        .map_err(failed)?;
    let mut outcome = Ok(0);
    table.each_row(|columns, row| {
        let leftover = |column: &Column| match row.value(column) {
            Value::Unreadable(text) => text.to_owned().into(),
            _ => types::Value::Null,
        };
        let leftovers = columns.iter().filter(|it| has_leftovers(it)).map(leftover);
        outcome = insert.execute(params_from_iter(
            columns.iter().map(|it| cell(&row, it)).chain(leftovers),
        ));
        if outcome.is_ok() {
            ControlFlow::Continue(())
        } else {
            ControlFlow::Break(())
        }
    })?;
    outcome.map(drop).map_err(failed)
}

fn cell(row: &Row, column: &Column) -> types::Value {
    match row.value(column) {
        Value::Missing | Value::Unreadable(_) => types::Value::Null,
        Value::Number(number) => number.into(),
        Value::Date(_) | Value::Text(_) => column.plain(row.cell(column)).into_owned().into(),
    }
}
