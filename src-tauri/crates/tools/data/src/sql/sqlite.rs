//! SQLite, which reaches no file but the one that was approved.

use std::time::{Duration, Instant};

use deskhand_fs::disk::Slot;
use deskhand_tool::{CancellationToken, ToolError};
use rusqlite::{
    Connection, Error, ErrorCode, OpenFlags,
    config::DbConfig,
    hooks::{AuthAction, AuthContext, Authorization},
    limits::Limit,
    types::{self, ValueRef},
};
use serde_json::Value;

use super::{
    batch::{Answer, Batch, READ_ONLY},
    values,
};
use crate::{Result, limits, work::UserFile};

/// The pragmas that may be given an argument. Some others reach past this connection.
const PRAGMAS: [&str; 12] = [
    "table_info",
    "table_xinfo",
    "table_list",
    "index_list",
    "index_info",
    "index_xinfo",
    "foreign_key_list",
    "foreign_key_check",
    "integrity_check",
    "quick_check",
    "user_version",
    "defer_foreign_keys",
];
const BUSY: Duration = Duration::from_secs(5);

pub(super) fn on_file(
    file: &UserFile,
    batch: Batch,
    stop: &CancellationToken,
) -> Result<Vec<Answer>> {
    let (flags, slot) = match batch.is_read_only {
        true => (OpenFlags::SQLITE_OPEN_READ_ONLY, Slot::open(&file.path)),
        false => (
            OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_CREATE,
            Slot::create(&file.path),
        ),
    };
    let slot = slot.map_err(file.failure("open"))?;
    let is_new = slot.metadata().map_err(file.failure("open"))?.is_none();
    let unusable = |error: Error| {
        ToolError::invalid(format!(
            "{} cannot be opened: {error}. It may be damaged, encrypted, or in use.",
            file.name
        ))
    };
    let database = Connection::open_with_flags(&file.path, flags | OpenFlags::SQLITE_OPEN_NOFOLLOW)
        .map_err(unusable)?;
    database.busy_timeout(BUSY).map_err(unusable)?;
    database
        .query_row("SELECT count(*) FROM sqlite_schema", [], |_| Ok(()))
        .map_err(unusable)?;
    let answers = run(database, batch, stop);
    if is_new && answers.is_err() {
        slot.remove().map_err(file.failure("remove"))?;
    }
    answers
}

pub(super) fn run(
    mut database: Connection,
    mut batch: Batch,
    stop: &CancellationToken,
) -> Result<Vec<Answer>> {
    let broken = |error: Error| ToolError::failed(format!("SQLite failed: {error}."));
    confine(&database, batch.is_read_only).map_err(broken)?;
    let (deadline, stopped) = (Instant::now() + batch.timeout, stop.clone());
    database
        .progress_handler(
            1000,
            Some(move || stopped.is_cancelled() || Instant::now() > deadline),
        )
        .map_err(broken)?;
    let authorizer = |context: AuthContext<'_>| match context.action {
        AuthAction::Transaction { .. } | AuthAction::Attach { .. } => Authorization::Deny,
        AuthAction::Pragma {
            pragma_name,
            pragma_value: Some(_),
        } if !PRAGMAS.contains(&pragma_name.to_lowercase().as_str()) => Authorization::Deny,
        _ => Authorization::Allow,
    };
    database.authorizer(Some(authorizer)).map_err(broken)?;
    let answers: Result<Vec<Answer>> = (0..batch.statements.len())
        .map(|at| answer(&database, &mut batch, at))
        .collect();
    database
        .authorizer(None::<fn(AuthContext<'_>) -> Authorization>)
        .map_err(broken)?;
    database
        .progress_handler(0, None::<fn() -> bool>)
        .map_err(broken)?;
    // Closing the connection rolls back what is not committed.
    let committed = |answers| {
        database
            .execute_batch("COMMIT")
            .map(|()| answers)
            .map_err(broken)
    };
    let ended = |error| {
        if stop.is_cancelled() {
            ToolError::stopped()
        } else {
            error
        }
    };
    answers
        .and_then(committed)
        .map_err(|error| batch.rolled_back(ended(error)))
}

fn confine(database: &Connection, is_read_only: bool) -> rusqlite::Result<()> {
    // This also rules out VACUUM INTO.
    database.set_limit(Limit::SQLITE_LIMIT_ATTACHED, 0)?;
    database.set_limit(
        Limit::SQLITE_LIMIT_LENGTH,
        limits::ROW_BYTES_IN_A_RESULT as i32,
    )?;
    database.set_db_config(DbConfig::SQLITE_DBCONFIG_DEFENSIVE, true)?;
    // Otherwise a misspelt "column" is taken for text, and its sum is 0.
    database.set_db_config(DbConfig::SQLITE_DBCONFIG_DQS_DML, false)?;
    database.execute_batch(match is_read_only {
        true => "PRAGMA query_only = ON; BEGIN",
        false => "PRAGMA foreign_keys = ON; BEGIN IMMEDIATE",
    })
}

fn answer(database: &Connection, batch: &mut Batch, at: usize) -> Result<Answer> {
    let prepared = database.prepare(&batch.statements[at]);
    let mut statement = prepared.map_err(|error| explained(database, batch, at, error))?;
    let places: Vec<_> = (1..=statement.parameter_count())
        .map(|place| statement.parameter_name(place))
        .collect();
    let values = batch.values(at, &places)?;
    let before = database.total_changes();
    let mut fetch = || {
        for (place, value) in (1usize..).zip(&values) {
            statement.raw_bind_parameter(place, bound(value))?;
        }
        let mut answer = Answer::new(statement.column_names().map(String::from).collect());
        let (is_query, mut rows) = (statement.readonly(), statement.raw_query());
        while let Some(row) = rows.next()? {
            let cells: Vec<ValueRef> = (0..answer.headers.len())
                .map(|at| row.get_ref(at))
                .collect::<rusqlite::Result<_>>()?;
            let bytes = cells
                .iter()
                .map(|cell| cell.as_bytes().map_or(8, <[u8]>::len))
                .sum();
            if answer.admits(bytes, batch.limit) {
                answer.rows.push(cells.into_iter().map(value).collect());
            } else if is_query {
                break;
            }
        }
        Ok(answer)
    };
    let mut answer = fetch().map_err(|error| explained(database, batch, at, error))?;
    answer.changed = database.total_changes() - before;
    Ok(answer)
}

fn explained(database: &Connection, batch: &Batch, at: usize, error: Error) -> ToolError {
    let why = match &error {
        Error::SqlInputError { msg, .. } => msg.clone(),
        other => other.to_string(),
    };
    let advice = match error.sqlite_error_code() {
        Some(ErrorCode::OperationInterrupted) => return batch.timed_out(),
        Some(ErrorCode::ReadOnly) if batch.is_read_only => READ_ONLY.into(),
        Some(ErrorCode::DatabaseBusy) => "Another program is writing to it; try again".into(),
        _ if why.contains("not authorized") => {
            "ATTACH, transactions and most pragmas that set something are not allowed".into()
        }
        _ if error == Error::MultipleStatement => {
            "Give each as its own item of `statements`".into()
        }
        _ if why.starts_with("no such table") || why.starts_with("no such column") => {
            tables(database).unwrap_or_default()
        }
        _ => return batch.failed(at, why),
    };
    batch.failed(at, format!("{why}. {advice}"))
}

/// "The tables are: people(id, name)".
fn tables(database: &Connection) -> rusqlite::Result<String> {
    let query = "SELECT coalesce(group_concat(name || '(' || (SELECT group_concat(name, ', ') FROM pragma_table_info(s.name)) || ')', '; '), 'none')
        FROM sqlite_schema s WHERE type IN ('table', 'view') AND name NOT LIKE 'sqlite%'";
    let tables: String = database.query_row(query, [], |row| row.get(0))?;
    Ok(format!(
        "The tables are: {}",
        deskhand_tool::shortened(&tables, 3000)
    ))
}

fn bound(value: &Value) -> types::Value {
    match value {
        Value::Null => types::Value::Null,
        Value::Bool(truth) => (*truth).into(),
        Value::Number(number) if number.is_f64() => number.as_f64().into(),
        other => other
            .as_i64()
            .map_or_else(|| crate::show::plain(other).into(), Into::into),
    }
}

fn value(cell: ValueRef) -> Value {
    match cell {
        ValueRef::Null => Value::Null,
        ValueRef::Integer(number) => number.into(),
        ValueRef::Real(number) => values::float(number),
        ValueRef::Text(text) => String::from_utf8_lossy(text).into(),
        ValueRef::Blob(bytes) => values::binary(bytes),
    }
}
