//! Queries on CSV and spreadsheet files.
//!
//! Rows that may be no data stop a query only if they change its answer, which running it again
//! without them shows.

use std::fs::File;

use deskhand_fs::Cache;
use deskhand_table::{Case, Column, Options, Remarks, Scope, is_summary_label, key};
use deskhand_tool::{CancellationToken, RunCx, ToolError, blocking, shortened};
use rusqlite::{Connection, OpenFlags};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{
    batch::{Answer, Batch},
    bearing::{affects, of_listed_column, of_listed_rows, touches},
    cases::{self, Twins},
    functions,
    guarding::{self, Guarded},
    import::{ALIAS, Imported, failure, has_leftovers, import},
    sqlite::{self, Known},
    tokens::{literal, quoted},
};
use crate::{
    Result,
    input::{Input, Pick},
    kept::{self, Kept},
    work::UserFile,
};

const DATABASE: &str = "sql database";
const CONTENTS: &str = "sql contents";

#[derive(Default)]
pub(super) struct Answered {
    pub answers: Vec<Answer>,
    pub notes: Vec<String>,
    pub remarks: Remarks,
    /// About the rows that it lists, for a script or a routine that goes on to compute with them.
    pub doubts: Vec<Value>,
}

#[derive(Serialize, Deserialize)]
struct Contents {
    /// Of the database, as SQLite would answer from a damaged one.
    hash: [u8; blake3::OUT_LEN],
    tables: Vec<Imported>,
}

pub(super) async fn run(
    file: UserFile,
    options: Options,
    batch: Batch,
    cx: &RunCx,
) -> Result<Answered> {
    let (cache, stop) = (Cache::of(cx.places()), cx.cancel().clone());
    let (its_file, its_options) = (file.clone(), options.clone());
    let case = options.case;
    let (kept, found) = blocking(move || {
        // A query that ignores case changes its copy.
        let kept = Kept::of(cache, &its_file, &its_options).filter(|_| case != Some(Case::Ignore));
        let found = kept.as_ref().and_then(reopened);
        Ok((kept, found))
    })
    .await?;
    if let Some((mut database, tables)) = found {
        return blocking(move || query(&mut database, &tables, &batch, case, &stop)).await;
    }
    let sources = Input::file(file.clone(), Pick::default(), options.clone())
        .all(cx)
        .await?;
    blocking(move || {
        let draft = kept
            .as_ref()
            .and_then(|kept| kept.entry(DATABASE).draft().ok());
        // With no name it is in memory while it is small, and in a file of its own after that.
        let mut database =
            Connection::open(draft.as_deref().unwrap_or("".as_ref())).map_err(failure(&file))?;
        let tables = import(&database, &file, sources, &options)?;
        let answered = query(&mut database, &tables, &batch, case, &stop);
        drop(database);
        if let Some((kept, draft)) = kept.zip(draft)
            && let Some(hash) = File::open(&draft).ok().and_then(kept::hash)
            && kept
                .put(
                    CONTENTS,
                    &Contents {
                        hash: hash.into(),
                        tables,
                    },
                )
                .is_some()
        {
            kept.entry(DATABASE).keep(draft);
        }
        answered
    })
    .await
}

fn reopened(kept: &Kept) -> Option<(Connection, Vec<Imported>)> {
    let (contents, path): (Contents, _) = (kept.get(CONTENTS)?, kept.entry(DATABASE).found()?);
    let database = Connection::open_with_flags(
        &path,
        OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_NO_MUTEX,
    )
    .ok()?;
    functions::add_collation(&database).ok()?;
    (kept::hash(File::open(path).ok()?)? == contents.hash).then_some((database, contents.tables))
}

fn query(
    database: &mut Connection,
    tables: &[Imported],
    batch: &Batch,
    case: Option<Case>,
    stop: &CancellationToken,
) -> Result<Answered> {
    let used_by = |sql: &str| -> Vec<&Imported> {
        let names = guarding::names(sql);
        let is_used = |table: &&Imported| table.names.iter().any(|name| names.contains(&key(name)));
        tables.iter().filter(is_used).collect()
    };
    let columns = |sql: &str| {
        Some(
            used_by(sql)
                .into_iter()
                .flat_map(|it| &it.columns)
                .collect(),
        )
    };
    let folds_case = case != Some(Case::Keep);
    let mut statements = guarding::guard_all(batch, &Known::of(database), folds_case, columns)?;
    for (statement, sql) in statements.iter_mut().zip(&batch.statements) {
        if let [table] = used_by(sql)[..] {
            add_sought_totals(database, table, statement);
        }
    }
    let all_sql = batch.statements.join("\n");
    let (used, names) = (used_by(&all_sql), guarding::names(&all_sql));
    functions::add(database, batch.skips_text).map_err(sqlite::broken)?;
    let mut twins = None;
    if folds_case {
        cases::add_functions(database).map_err(sqlite::broken)?;
        twins = Twins::find(database, &used, &statements).map_err(sqlite::broken)?;
    }
    if let Some(twins) = twins.take_if(|_| case == Some(Case::Ignore)) {
        twins.unite(database).map_err(sqlite::broken)?;
    }
    let mut answered = Answered {
        answers: sqlite::run(database, batch.clone(), &statements, stop)?,
        ..Answered::default()
    };
    let mut numbered = tables.iter().flat_map(|it| &it.numbered);
    let is_picked = numbered.any(|name| names.contains(&key(name)));
    let (mut doubts, mut shown) = (Vec::new(), Vec::new());
    if let Some(twins) = &twins {
        let views = used.iter().map(|it| Ok((*it, twins.view(database, it)?)));
        let views: Vec<_> = views
            .collect::<rusqlite::Result<_>>()
            .map_err(sqlite::broken)?;
        let others = with_views(database, &views, |database| {
            sqlite::run(database, batch.clone(), &statements, stop)
        })?;
        let agree = |others: Vec<Answer>| {
            (answered.answers.iter().zip(&others)).all(|(one, other)| one.agrees_with(other))
        };
        if !others.is_ok_and(agree) {
            doubts.push(twins.message.as_str());
        }
    }
    for table in &used {
        for (doubt, ids) in &table.doubts {
            let is_affected = |it: &Guarded| affects(doubt, table, it);
            let (matters, shows) = match doubt.scope {
                Scope::Table if is_picked => (false, false),
                Scope::Table | Scope::Columns => {
                    let is_listed = all_sql.contains('*')
                        || statements.iter().any(|it| touches(doubt, table, it));
                    (statements.iter().any(is_affected), is_listed)
                }
                Scope::Cells
                    if statements
                        .iter()
                        .all(|it| it.aggregates && !is_affected(it)) =>
                {
                    (false, false)
                }
                Scope::Rows | Scope::Cells => {
                    let others =
                        with_views(database, &[(table, without(table, ids))], |database| {
                            sqlite::run(database, batch.clone(), &statements, stop)
                        })?;
                    let pairs = || answered.answers.iter().zip(others.iter().flatten());
                    let matters = match others {
                        Ok(_) => (statements.iter().zip(pairs()))
                            .any(|(it, (with, without))| is_affected(it) && differ(with, without)),
                        Err(_) => statements.iter().any(is_affected),
                    };
                    (
                        matters,
                        others.is_err() || pairs().any(|(with, without)| with.rows != without.rows),
                    )
                }
            };
            doubts.extend(matters.then_some(doubt.message.as_str()));
            if let Some(answer) = answered.answers.last().filter(|_| shows) {
                shown.push(&doubt.message);
                answered.doubts.extend(of_listed_rows(doubt, table, answer));
            }
        }
        if let Some((answer, statement)) = answered.answers.last().zip(statements.last()) {
            for (message, doubt) in table
                .columns
                .iter()
                .flat_map(|it| of_listed_column(it, answer, statement))
            {
                shown.push(message);
                answered.doubts.push(doubt);
            }
        }
    }
    if stop.is_cancelled() {
        return Err(ToolError::stopped());
    }
    if !doubts.is_empty() {
        return Err(ToolError::invalid(doubts.join("\n")));
    }
    if tables.len() > 1 {
        let names: Vec<String> = tables.iter().map(|it| quoted(&it.names[0])).collect();
        answered.notes.push(format!(
            "The tables are {}.",
            shortened(&names.join(", "), 500)
        ));
        if tables[0].names[1..].iter().any(|name| name == ALIAS) {
            answered
                .notes
                .push(format!("\"{ALIAS}\" is only {}.", names[0]));
        }
    }
    if let [table] = used[..] {
        answered.remarks.named_rows.clone_from(&table.named_rows);
    }
    for table in used {
        // A doubt that has no bearing on the answer would read as if it had.
        let of_columns = table
            .columns
            .iter()
            .flat_map(|it| it.mixtures().map(|it| &it.message).chain(&it.doubt));
        let idle: Vec<&String> = table
            .doubts
            .iter()
            .map(|it| &it.0.message)
            .chain(of_columns)
            .filter(|it| !shown.contains(it))
            .collect();
        let totals = table
            .totals
            .iter()
            .map(|name| format!("The totals are in the table {}.", quoted(name)));
        let notes = table
            .notes
            .iter()
            .filter(|note| !idle.contains(note))
            .cloned()
            .chain(totals)
            .chain(table.columns.iter().filter_map(advice));
        let start = if tables.len() > 1 {
            format!("{}: ", table.names[0])
        } else {
            String::new()
        };
        answered
            .notes
            .extend(notes.map(|note| format!("{start}{note}")));
        let is_read = |column: &&Column| {
            names.contains(&key(&column.name)) || all_sql.replace("(*)", "").contains('*')
        };
        let used = table.columns.iter().filter(is_read);
        let with_words = used
            .filter(|it| it.unreadable > 0)
            .map(|it| it.name.clone());
        answered.remarks.with_words.extend(with_words);
        answered.remarks.new_readings.extend(
            table
                .columns
                .iter()
                .filter(is_read)
                .filter_map(|it| it.new_reading.clone()),
        );
    }
    Ok(answered)
}

/// A query that asks for a total by its label gets it, unless a row of data has that label too.
fn add_sought_totals(database: &Connection, table: &Imported, statement: &mut Guarded) {
    let Some(totals) = table.totals.as_deref().map(quoted) else {
        return;
    };
    let own = format!("main.{}", quoted(&table.names[0]));
    let tests = statement.sought.iter().map(|it| {
        let sign = if it.is_pattern { "LIKE" } else { "=" };
        format!("{} {sign} {}", quoted(&it.column), literal(&it.text))
    });
    let has = |from: &str, test: &str| {
        let found = database.prepare(&format!("SELECT 1 FROM {from} WHERE {test}"));
        found.and_then(|mut it| it.exists([])).unwrap_or(false)
    };
    let tests: Vec<String> = tests
        .filter(|test| has(&totals, test) && !has(&own, test))
        .collect();
    let name = table
        .names
        .iter()
        .find(|name| statement.names.contains(&key(name)));
    if let Some(name) = name.filter(|_| !tests.is_empty()) {
        let with = format!(
            "WITH {} AS (SELECT * FROM {own} UNION ALL SELECT * FROM {totals} WHERE {}) ",
            quoted(name),
            tests.join(" OR ")
        );
        let twins = statement.twins.iter_mut().map(|it| &mut it.sql);
        for sql in (statement.probe.iter_mut().chain(twins)).chain([&mut statement.guarded]) {
            sql.insert_str(0, &with);
        }
    }
}

/// A query that gives the table without these rows.
fn without(table: &Imported, ids: &[usize]) -> String {
    let ids: Vec<String> = ids.iter().map(usize::to_string).collect();
    let (own, ids) = (quoted(&table.names[0]), ids.join(","));
    format!("SELECT * FROM main.{own} WHERE _rowid_ NOT IN ({ids})")
}

/// What `work` gives while each of these queries stands in for its table.
fn with_views<T>(
    database: &mut Connection,
    views: &[(&Imported, String)],
    work: impl FnOnce(&mut Connection) -> T,
) -> Result<T> {
    let (mut create, mut drop) = (String::new(), String::new());
    for (table, query) in views {
        for name in table.names.iter().map(|name| quoted(name)) {
            create += &format!("CREATE TEMP VIEW {name} AS {query};");
            drop += &format!("DROP VIEW temp.{name};");
        }
    }
    let run = |database: &Connection, sql: &str| {
        let sql = format!("PRAGMA query_only = OFF; {sql}");
        database.execute_batch(&sql).map_err(sqlite::broken)
    };
    run(database, &create)?;
    let result = work(database);
    run(database, &drop)?;
    Ok(result)
}

/// A total that makes a group of its own, under its label, changes no other and misleads nobody.
fn differ(with: &Answer, without: &Answer) -> bool {
    let is_labelled = |row: &Vec<Value>| {
        row.iter()
            .filter_map(|it| it.as_str())
            .any(is_summary_label)
    };
    let mut others = without.rows.iter().peekable();
    let are_same = with
        .rows
        .iter()
        .all(|row| others.next_if_eq(&row).is_some() || is_labelled(row));
    !are_same || (others.next().is_some() && !with.has_more)
}

fn advice(column: &Column) -> Option<String> {
    let name = &column.name;
    (has_leftovers(column) && column.flaw.is_none()).then(|| {
        format!("Those cells of \"{name}\" are NULL, and their text is in \"{name} (text)\".")
    })
}
