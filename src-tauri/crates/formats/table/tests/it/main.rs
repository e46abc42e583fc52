#![cfg(test)]

mod cells;
mod layouts;
mod random;
mod totals;

use std::{io::Cursor, ops::ControlFlow};

use deskhand_table::{Options, Source, Table};
use deskhand_tool::ToolError;

/// A table as a clean file would have it, with `|` between cells and `/` between rows, and its notes.
fn read_with(bytes: impl Into<Vec<u8>>, options: &Options) -> Result<(String, String), ToolError> {
    let mut table = Table::load(
        Source::text("a.csv", Cursor::new(bytes.into()), options)?,
        options,
    )?;
    let mut rows = vec![
        table
            .columns
            .iter()
            .map(|it| it.name.as_str())
            .collect::<Vec<_>>()
            .join("|"),
    ];
    table.each_row(|columns, row| {
        rows.push(
            columns
                .iter()
                .map(|it| it.plain(row.cell(it)))
                .collect::<Vec<_>>()
                .join("|"),
        );
        ControlFlow::Continue(())
    })?;
    Ok((rows.join(" / "), table.notes.join("\n")))
}

#[track_caller]
fn check(bytes: impl Into<Vec<u8>>, expected: &str, said: &str) {
    let (table, notes) = read_with(bytes, &Options::default()).unwrap();
    assert_eq!(table, expected, "{notes}");
    assert!(notes.contains(said), "no {said:?} in {notes:?} for {table}");
}
