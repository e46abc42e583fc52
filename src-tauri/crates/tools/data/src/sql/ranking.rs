//! A database's figures that are stored as text, where "9" ranks above "10".

use deskhand_table::{is_figure, key, names_an_amount};
use deskhand_tool::{ToolError, shortened};
use rusqlite::Connection;

use super::{guarding::Guarded, sqlite::Known, tokens::quoted};
use crate::Result;

/// How many of a table's first rows show what a column holds.
const SAMPLE: usize = 2000;

/// A guard in the statement would keep it from using the column's index.
pub(super) fn check(database: &Connection, known: &Known, statement: &Guarded) -> Result<()> {
    let tables = || (known.tables.iter()).filter(|name| statement.names.contains(&key(name)));
    for (column, is_extreme) in &statement.ranked {
        let name = quoted(column);
        for texts in tables().filter_map(|table| sample(database, &quoted(table), &name).ok()) {
            let figures: Vec<&String> = texts.iter().filter(|it| is_figure(it)).collect();
            // Bare digits may be codes, which a list is sorted by in any order.
            let is_amount =
                names_an_amount(column) || (figures.iter()).any(|it| it.contains(['.', ',']));
            // Those of one shape, such as years, rank alike either way.
            let shape = |text: &str| text.replace(|it: char| it.is_ascii_digit(), "0");
            let odd =
                (figures.iter()).find(|it| it.contains('-') || shape(it) != shape(figures[0]));
            if let Some(odd) = odd
                && figures.len() * 5 >= texts.len() * 4
                && (*is_extreme || is_amount)
            {
                return Err(ToolError::invalid(format!(
                    "Column {name} holds figures as text, such as \"{}\", so \"9\" would rank above \"10\". Write 1 * {name} to rank them as numbers, with replace() for any commas or signs, or CAST({name} AS TEXT) to rank them as text.",
                    shortened(odd, 40)
                )));
            }
        }
    }
    Ok(())
}

fn sample(database: &Connection, table: &str, column: &str) -> rusqlite::Result<Vec<String>> {
    let query = format!(
        "SELECT cell FROM (SELECT t.{column} AS cell FROM {table} t LIMIT {SAMPLE}) WHERE typeof(cell) = 'text' AND cell <> ''"
    );
    database
        .prepare(&query)?
        .query_map([], |row| row.get(0))?
        .collect()
}
