//! Labels that differ only in case stop a query if it gives another answer once they are spelt alike.
//!
//! A collation would do without a second run, but it is lost in any function such as `trim`.

use std::collections::{BTreeMap, HashMap};

use deskhand_table::{Cases, Column, Kind, key};
use rusqlite::{Connection, Result, types::ValueRef};

use super::{functions::PURE, guarding::Guarded, import::Imported, tokens::quoted};

/// `(label)`: its first spelling.
const SPELT: &str = "deskhand_spelt";

/// The columns in which statements compare labels that have another spelling somewhere.
pub(super) struct Twins<'a> {
    /// By their table's name.
    columns: BTreeMap<&'a str, Vec<&'a str>>,
    pub message: String,
}

impl<'a> Twins<'a> {
    pub fn find(
        database: &Connection,
        tables: &[&'a Imported],
        statements: &[Guarded],
    ) -> Result<Option<Self>> {
        let sought = Vec::from_iter(statements.iter().flat_map(|it| &it.labels));
        let (mut cases, mut spelt) = (Cases::default(), HashMap::<String, String>::new());
        for label in &sought {
            cases.meet(label);
        }
        let (mut columns, mut example) = (BTreeMap::<_, Vec<_>>::new(), None);
        for table in tables {
            let is_compared = |column: &&Column| {
                let name = key(&column.name);
                column.kind == Kind::Text && statements.iter().any(|it| it.compared.contains(&name))
            };
            for column in table.columns.iter().filter(is_compared) {
                let mut has_twins = false;
                each_label(database, table, column, |label| {
                    // A query that spells out both means both.
                    let is_meant = |_: &&str| !sought.iter().any(|it| *it == label);
                    let Some(first) = cases.meet(label).filter(is_meant) else {
                        return;
                    };
                    let is_sought = sought.iter().any(|it| *it == first);
                    if example
                        .as_ref()
                        .is_none_or(|(was_sought, _)| is_sought && !was_sought)
                    {
                        example = Some((is_sought, Cases::doubt(&column.name, label, first)));
                    }
                    spelt.insert(label.into(), first.into());
                    has_twins = true;
                })?;
                if has_twins {
                    (columns.entry(&*table.names[0]).or_default()).push(&*column.name);
                }
            }
        }
        database.create_scalar_function(SPELT, 1, PURE, move |call| {
            let label: Option<String> = call.get(0)?;
            Ok(label.map(|it| spelt.get(&it).cloned().unwrap_or(it)))
        })?;
        Ok(example.map(|(_, message)| Self { columns, message }))
    }

    /// Changes the tables themselves.
    pub fn unite(&self, database: &Connection) -> Result<()> {
        for (table, columns) in &self.columns {
            for (table, name) in columns.iter().map(|it| (quoted(table), quoted(it))) {
                database.execute_batch(&format!("UPDATE {table} SET {name} = {SPELT}({name})"))?;
            }
        }
        Ok(())
    }

    /// A query that gives the table with one spelling for each label.
    pub fn view(&self, database: &Connection, table: &Imported) -> Result<String> {
        let own = format!("main.{}", quoted(&table.names[0]));
        let twins = self.columns.get(&*table.names[0]);
        let field = |name: &str| match twins.is_some_and(|it| it.contains(&name)) {
            true => format!("CAST({SPELT}({0}) AS TEXT) AS {0}", quoted(name)),
            false => quoted(name),
        };
        let all = database.prepare(&format!("SELECT * FROM {own}"))?;
        let fields = Vec::from_iter(all.column_names().map(field));
        Ok(format!("SELECT {} FROM {own}", fields.join(", ")))
    }
}

fn each_label(
    database: &Connection,
    table: &Imported,
    column: &Column,
    mut visit: impl FnMut(&str),
) -> Result<()> {
    if let Some(labels) = &column.labels {
        labels.iter().for_each(|it| visit(it));
        return Ok(());
    }
    let (name, table) = (quoted(&column.name), quoted(&table.names[0]));
    let mut query = database.prepare(&format!("SELECT {name} FROM main.{table}"))?;
    let mut rows = query.query([])?;
    while let Some(row) = rows.next()? {
        row.get_ref(0)?.as_str().into_iter().for_each(&mut visit);
    }
    Ok(())
}

/// SQLite's own know only the letters from A to Z. A database keeps those, as its indexes may use them.
pub(super) fn add_functions(database: &Connection) -> Result<()> {
    for name in ["lower", "upper"] {
        database.create_scalar_function(name, 1, PURE, move |call| {
            Ok(match call.get_raw(0) {
                ValueRef::Null => None,
                ValueRef::Integer(whole) => Some(whole.to_string()),
                ValueRef::Real(real) => Some(format!("{real:?}")),
                ValueRef::Text(text) | ValueRef::Blob(text) => Some(match name {
                    "lower" => String::from_utf8_lossy(text).to_lowercase(),
                    _ => String::from_utf8_lossy(text).to_uppercase(),
                }),
            })
        })?;
    }
    Ok(())
}
