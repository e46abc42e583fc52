//! A file's tables, copied into SQLite as the table reader types them.

use std::{collections::HashSet, ops::ControlFlow};

use deskhand_table::{
    Case, Column, Doubt, Kind, NamedRows, Options, Row, SECTION, Table, Value, key,
    may_hold_a_figure,
};
use deskhand_tool::{ToolError, shortened};
use rusqlite::{Connection, Statement, types::Null};
use serde::{Deserialize, Serialize};

use super::{
    functions::{self, BY_SCALE, ONLY_NUMBER},
    offsets::BY_MOMENT,
    tokens::{literal, quoted},
};
use crate::{
    Result,
    input::{Unread, are_alike},
    work::UserFile,
};

/// What the first table is also called.
pub(super) const ALIAS: &str = "data";
/// SQLite takes a third of the time with so many values in one statement as with one row in each.
const VALUES_AT_ONCE: usize = 256;

#[derive(Serialize, Deserialize)]
pub(super) struct Imported {
    /// Its own, and then those of its views.
    pub names: Vec<String>,
    /// Of those, the ones that say which of a sheet's tables is meant.
    pub numbered: Vec<String>,
    pub columns: Vec<Column>,
    pub notes: Vec<String>,
    /// Each with its rows' ids.
    pub doubts: Vec<(Doubt, Vec<usize>)>,
    /// The table that holds the totals that are left out, if any are.
    pub totals: Option<String>,
    pub named_rows: Option<NamedRows>,
}

#[derive(Clone, Copy)]
enum Part {
    Value,
    Leftover,
    Number,
    Unit,
    Section,
}

pub(super) fn failure(file: &UserFile) -> impl Fn(rusqlite::Error) -> ToolError {
    |error| ToolError::failed(format!("{} could not be loaded: {error}.", file.name))
}

pub(super) fn import(
    database: &Connection,
    file: &UserFile,
    sources: Vec<Unread>,
    options: &Options,
) -> Result<Vec<Imported>> {
    let failed = failure(file);
    let begin = "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; BEGIN";
    database.execute_batch(begin).map_err(&failed)?;
    functions::add_collation(database).map_err(&failed)?;
    let stem = file.path.file_stem().unwrap_or_default().to_string_lossy();
    let stem = deskhand_table::label(&stem).replace(|it: char| !it.is_alphanumeric(), "_");
    let sheets: Vec<String> = sources
        .iter()
        .map(|it| it.sheet.clone().unwrap_or(stem.clone()))
        .collect();
    let mut taken: HashSet<String> = sheets.iter().map(|name| key(name)).collect();
    let mut is_free = |name: &String| taken.insert(key(name));
    let (mut all, mut of_first_sheet) = (Vec::new(), None);
    for (source, sheet) in sources.into_iter().zip(sheets) {
        let bases = match all.is_empty() {
            true => vec![sheet.clone(), ALIAS.into(), stem.clone()],
            false => vec![sheet.clone()],
        };
        // `table` picks among those of the first sheet.
        let picked = options
            .table
            .filter(|number| all.is_empty() || *number == 0);
        let mut next = Some(source.read(|source, options| {
            Table::open(
                source,
                &Options {
                    table: picked,
                    ..options.clone()
                },
            )
        })?);
        let first = picked.unwrap_or(1).max(1);
        for number in first.. {
            let Some(mut table) = next.take() else { break };
            let numbered = bases.iter().map(|base| format!("{base}_{number}"));
            let numbered: Vec<String> = numbered
                .filter(|_| table.is_one_of_several() || number > 1)
                .filter(&mut is_free)
                .collect();
            let mut names = match number == first {
                true => [sheet.clone()]
                    .into_iter()
                    .chain(bases.iter().filter(|it| is_free(it)).cloned())
                    .collect(),
                false => Vec::new(),
            };
            names.extend(numbered.iter().cloned());
            if names.is_empty() {
                names.extend(
                    (2..)
                        .map(|more| format!("{sheet}_{number}_{more}"))
                        .find(&mut is_free),
                );
            }
            let totals = Some(format!("{} (totals)", names[0]))
                .filter(|name| table.has_totals() && is_free(name));
            let doubts = load(
                database,
                &names,
                totals.as_deref(),
                &mut table,
                options.case,
                &failed,
            )?;
            let (columns, notes) = (table.columns.clone(), std::mem::take(&mut table.notes));
            all.push(Imported {
                names,
                numbered,
                columns,
                notes,
                doubts,
                totals,
                named_rows: table.remarks().named_rows,
            });
            next = table.following(options)?;
        }
        of_first_sheet.get_or_insert(all.len());
    }
    if let ([first, ..], others) = all.split_at_mut(of_first_sheet.unwrap_or_default()) {
        withhold_aliases(database, file, first, others).map_err(&failed)?;
    }
    database.execute_batch("COMMIT").map_err(failed)?;
    Ok(all)
}

/// Where other sheets have the first one's columns, the names that stand for the whole file stop.
fn withhold_aliases(
    database: &Connection,
    file: &UserFile,
    first: &mut Imported,
    others: &[Imported],
) -> rusqlite::Result<()> {
    let is_alike = |other: &&Imported| are_alike(&first.columns, &other.columns);
    let alike: Vec<String> = (others.iter().filter(is_alike))
        .map(|it| quoted(&it.names[0]))
        .collect();
    let (Some(second), own) = (alike.first(), quoted(&first.names[0])) else {
        return Ok(());
    };
    let numbered = &first.numbered;
    for alias in first.names.extract_if(1.., |name| !numbered.contains(name)) {
        let view = quoted(&alias);
        let message = literal(&format!(
            "{} has several tables with these columns, so {view} could mean any of them: {own}, {}. Name one, as in FROM {own}, or join them, as in FROM (SELECT * FROM {own} UNION ALL SELECT * FROM {second})",
            file.name,
            shortened(&alike.join(", "), 500)
        ));
        database.execute_batch(&format!(
            "DROP VIEW {view}; CREATE VIEW {view} AS SELECT * FROM {own} WHERE {ONLY_NUMBER}('', {message})"
        ))?;
    }
    Ok(())
}

/// SQLite would count text among numbers as 0 in an average, and as the largest of all.
pub(super) fn has_leftovers(column: &Column) -> bool {
    column.unreadable > 0 && column.doubt.is_none()
}

fn fields(table: &Table, case: Option<Case>) -> Vec<(usize, Part, String)> {
    let (columns, mut fields) = (&table.columns, Vec::new());
    for (at, column) in columns.iter().enumerate() {
        let kind = match column.kind {
            _ if column.doubt.is_some() || column.has_own_units() => "TEXT",
            Kind::Number if column.is_whole => "INTEGER",
            Kind::Number => "REAL",
            Kind::Date if column.has_offsets => &format!("TEXT COLLATE {BY_MOMENT}"),
            Kind::Text if column.scale.is_some() => &format!("TEXT COLLATE {BY_SCALE}"),
            Kind::Text if case == Some(Case::Ignore) => "TEXT COLLATE NOCASE",
            _ => "TEXT",
        };
        fields.push((at, Part::Value, format!("{} {kind}", quoted(&column.name))));
    }
    for (at, column) in columns.iter().enumerate() {
        let name = |part: &str| quoted(&format!("{} ({part})", column.name));
        fields.extend(has_leftovers(column).then(|| (at, Part::Leftover, name("text"))));
        if column.has_own_units() && column.doubt.is_none() {
            fields.push((at, Part::Number, name("number") + " REAL"));
            fields.push((at, Part::Unit, name("unit") + " TEXT"));
        }
    }
    if !table.sections.is_empty() {
        fields.push((0, Part::Section, quoted(SECTION) + " TEXT COLLATE NOCASE"));
    }
    fields
}

fn load(
    database: &Connection,
    names: &[String],
    totals: Option<&str>,
    table: &mut Table,
    case: Option<Case>,
    failed: &impl Fn(rusqlite::Error) -> ToolError,
) -> Result<Vec<(Doubt, Vec<usize>)>> {
    let (name, fields) = (quoted(&names[0]), fields(table, case));
    let declared: Vec<&str> = fields.iter().map(|field| field.2.as_str()).collect();
    let views = names[1..]
        .iter()
        .map(|view| format!("CREATE VIEW {} AS SELECT * FROM {name};", quoted(view)));
    let totals = totals.map(quoted);
    let tables = totals
        .iter()
        .chain([&name])
        .map(|name| format!("CREATE TABLE {name} ({});", declared.join(", ")));
    let schema: String = tables.chain(views).collect();
    database.execute_batch(&schema).map_err(failed)?;
    let insert = |name: &str, rows: usize| {
        let row = format!("({})", vec!["?"; fields.len()].join(","));
        let values = vec![row; rows].join(",");
        database
            .prepare(&format!("INSERT INTO {name} VALUES {values}"))
            .map_err(failed)
    };
    let at_once = (VALUES_AT_ONCE / fields.len().max(1)).max(1);
    let (mut many, mut one, in_batches) = (
        insert(&name, at_once)?,
        insert(&name, 1)?,
        table.rows - table.rows % at_once,
    );
    let mut apart = totals.map(|name| insert(&name, 1)).transpose()?;
    let mut doubts: Vec<_> = table
        .doubts
        .iter()
        .map(|doubt| (doubt.clone(), Vec::new()))
        .collect();
    let (mut done, mut outcome) = (0, Ok(()));
    let sections = table.sections.clone();
    table.each_row_or_total(|columns, row, is_total| {
        let (insert, rows) = match &mut apart {
            Some(apart) if is_total => (apart, 1),
            None if is_total => return ControlFlow::Continue(()),
            _ if done < in_batches => (&mut many, at_once),
            _ => (&mut one, 1),
        };
        let mut places = (done % rows * fields.len() + 1..).zip(&fields);
        outcome = places.try_for_each(|(place, (at, part, _))| match part {
            Part::Section => {
                let heading = sections.iter().rfind(|it| it.0 <= row.line());
                insert.raw_bind_parameter(place, heading.map_or("", |it| &it.1))
            }
            _ => bind(insert, place, &row, &columns[*at], *part),
        });
        done += usize::from(!is_total);
        if outcome.is_ok() && done % rows == 0 {
            outcome = insert.raw_execute().map(drop);
        }
        for (doubt, ids) in doubts.iter_mut().filter(|_| !is_total) {
            ids.extend(doubt.lines.binary_search(&row.line()).map(|_| done));
        }
        if outcome.is_ok() {
            ControlFlow::Continue(())
        } else {
            ControlFlow::Break(())
        }
    })?;
    outcome.map(|()| doubts).map_err(failed)
}

#[inline]
fn bind(
    insert: &mut Statement,
    place: usize,
    row: &Row,
    column: &Column,
    part: Part,
) -> rusqlite::Result<()> {
    let cell = row.cell(column);
    match (part, column.value(cell)) {
        (Part::Value, Value::Number(_)) if column.has_own_units() => {
            insert.raw_bind_parameter(place, &*cell.written())
        }
        (Part::Value | Part::Number, Value::Number(number)) => {
            insert.raw_bind_parameter(place, number)
        }
        (Part::Value, value @ (Value::Date(_) | Value::Text(_))) => {
            insert.raw_bind_parameter(place, &*column.plain_value(cell, value))
        }
        // It shows in a list, and a guard stops whatever computes with it.
        (Part::Value | Part::Number, Value::Unreadable(text))
            if column.flaw.is_some() && may_hold_a_figure(text) =>
        {
            insert.raw_bind_parameter(place, text)
        }
        (Part::Leftover, Value::Unreadable(text)) => insert.raw_bind_parameter(place, text),
        (Part::Unit, Value::Number(_)) => insert.raw_bind_parameter(place, column.unit_of(cell)),
        _ => insert.raw_bind_parameter(place, Null),
    }
}
