//! Which of a table's doubts bear on a statement, or on the rows that it lists.

use deskhand_table::{Column, Doubt, Kind, Scope, key};
use serde_json::{Value, json};

use super::{batch::Answer, guarding::Guarded, import::Imported};

pub(super) fn touches(doubt: &Doubt, table: &Imported, statement: &Guarded) -> bool {
    let mut names = doubt.columns.iter().map(|at| key(&table.columns[*at].name));
    names.any(|name| statement.names.contains(&name))
}

pub(super) fn affects(doubt: &Doubt, table: &Imported, statement: &Guarded) -> bool {
    let picks = statement.aggregates
        || ["where", "group", "join"]
            .iter()
            .any(|it| statement.names.contains(*it));
    let touches = touches(doubt, table, statement);
    match doubt.scope {
        Scope::Rows => statement.aggregates,
        Scope::Cells => statement.aggregates && touches,
        Scope::Columns => picks && touches,
        Scope::Table if doubt.columns.len() == table.columns.len() => picks,
        Scope::Table => statement.aggregates && touches,
    }
}

fn place_of(name: &str, answer: &Answer) -> Option<usize> {
    answer.headers.iter().position(|it| key(it) == key(name))
}

/// A single row is looked up, and nothing is added to it.
pub(super) fn of_listed_rows(doubt: &Doubt, table: &Imported, answer: &Answer) -> Option<Value> {
    let is_rows = doubt.scope == Scope::Rows;
    let columns: Vec<usize> = match is_rows {
        true => (0..answer.headers.len())
            .filter(|at| answer.rows.iter().any(|row| row[*at].is_number()))
            .collect(),
        false => doubt
            .columns
            .iter()
            .filter_map(|at| place_of(&table.columns[*at].name, answer))
            .collect(),
    };
    let about = if is_rows { "rows" } else { "cells" };
    (answer.rows.len() > 1)
        .then(|| json!({ "columns": columns, "about": about, "message": doubt.message }))
}

pub(super) fn of_listed_column<'a>(
    column: &'a Column,
    answer: &Answer,
    statement: &Guarded,
) -> Vec<(&'a String, Value)> {
    let Some(at) =
        place_of(&column.name, answer).filter(|_| statement.listed.contains(&key(&column.name)))
    else {
        return Vec::new();
    };
    let has_text = column.kind == Kind::Number && answer.rows.iter().any(|row| row[at].is_string());
    let cells = column
        .doubt
        .iter()
        .chain(column.flaw.iter().filter(|_| has_text));
    let cells = cells.map(|it| {
        (
            it,
            json!({ "columns": [at], "about": "cells", "message": it }),
        )
    });
    let units = column.mixtures().filter_map(|mixed| {
        let name = (mixed.by.clone()).unwrap_or(format!("{} (unit)", column.name));
        let by = place_of(&name, answer);
        let is_one = match by {
            Some(by) => answer
                .rows
                .windows(2)
                .all(|pair| pair[0][by] == pair[1][by]),
            None => answer.rows.len() < 2 || statement.names.contains(&key(&name)),
        };
        let about = if by.is_some() { "units" } else { "cells" };
        (!is_one).then(|| {
            (
                &mixed.message,
                json!({ "columns": [at], "about": about, "by": by, "message": mixed.message }),
            )
        })
    });
    cells.chain(units).collect()
}
