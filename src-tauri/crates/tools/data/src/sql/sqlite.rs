//! SQLite, which reaches no file but the one that was approved.

use std::{
    collections::{BTreeSet, HashMap},
    time::{Duration, Instant},
};

use deskhand_fs::disk::Slot;
use deskhand_table::key;
use deskhand_tool::{CancellationToken, ToolError};
use rusqlite::{
    Connection, Error, ErrorCode, OpenFlags, Statement,
    config::DbConfig,
    hooks::{AuthAction, AuthContext, Authorization},
    limits::Limit,
    types::{self, ValueRef},
};
use serde_json::Value;

use super::{
    batch::{Answer, Batch, READ_ONLY},
    functions,
    guarding::{self, Guarded},
    ranking, values,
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
    let mut database =
        Connection::open_with_flags(&file.path, flags | OpenFlags::SQLITE_OPEN_NOFOLLOW)
            .map_err(unusable)?;
    database.busy_timeout(BUSY).map_err(unusable)?;
    database
        .query_row("SELECT count(*) FROM sqlite_schema", [], |_| Ok(()))
        .map_err(unusable)?;
    let known = Known::of(&database);
    let statements = guarding::guard_all(&batch, &known, false, |_| None)?;
    (statements.iter()).try_for_each(|it| ranking::check(&database, &known, it))?;
    functions::add(&database, batch.skips_text).map_err(broken)?;
    let answers = run(&mut database, batch, &statements, stop);
    drop(database);
    if is_new && answers.is_err() {
        slot.remove().map_err(file.failure("remove"))?;
    }
    answers
}

pub(super) fn broken(error: Error) -> ToolError {
    ToolError::failed(format!("SQLite failed: {error}."))
}

pub(super) struct Known {
    /// Of all its tables and columns.
    pub names: Vec<String>,
    /// Without the views, which may take any time to read.
    pub tables: Vec<String>,
    /// The keys of the columns that are declared as numbers, in each table that has them.
    pub numeric: BTreeSet<String>,
    /// By the key of a table, or of a view that is another name for one: that table, and the keys of its columns.
    pub stored: HashMap<String, (String, BTreeSet<String>)>,
}

impl Known {
    pub fn of(database: &Connection) -> Self {
        let query = "SELECT name, 0 FROM sqlite_schema WHERE type IN ('table', 'view')
            UNION SELECT c.name, min(c.type LIKE '%int%' OR c.type LIKE 'real%' OR c.type LIKE 'floa%'
                OR c.type LIKE 'doub%' OR c.type LIKE 'num%' OR c.type LIKE 'dec%')
            FROM sqlite_schema s, pragma_table_info(s.name) c WHERE s.type = 'table' GROUP BY lower(c.name)";
        let all = database
            .prepare(query)
            .and_then(|mut it| it.query_map([], |row| row.try_into())?.collect());
        let all: Vec<(String, bool)> = all.unwrap_or_default();
        let numeric = all.iter().filter(|it| it.1).map(|it| key(&it.0));
        let tables = database
            .prepare("SELECT name FROM sqlite_schema WHERE type = 'table'")
            .and_then(|mut it| it.query_map([], |row| row.get(0))?.collect());
        let query = r#"SELECT v.name, t.name, c.name FROM sqlite_schema t, pragma_table_info(t.name) c
            JOIN sqlite_schema v ON v.name = t.name
                OR v.sql = printf('CREATE VIEW "%w" AS SELECT * FROM "%w"', v.name, t.name)
            WHERE t.type = 'table'"#;
        let columns = database
            .prepare(query)
            .and_then(|mut it| it.query_map([], |row| row.try_into())?.collect());
        let columns: Vec<(String, String, String)> = columns.unwrap_or_default();
        let mut stored = HashMap::new();
        for (name, table, column) in columns {
            let own = stored.entry(key(&name)).or_insert((table, BTreeSet::new()));
            own.1.insert(key(&column));
        }
        Self {
            stored,
            tables: tables.unwrap_or_default(),
            numeric: numeric
                .chain(["rowid", "_rowid_", "oid"].map(String::from))
                .collect(),
            names: all.into_iter().map(|it| it.0).collect(),
        }
    }
}

pub(super) fn run(
    database: &mut Connection,
    mut batch: Batch,
    statements: &[Guarded],
    stop: &CancellationToken,
) -> Result<Vec<Answer>> {
    confine(database, batch.is_read_only).map_err(broken)?;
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
    let answers: Result<Vec<Answer>> = (statements.iter().enumerate())
        .map(|(at, statement)| answer(database, &mut batch, at, statement))
        .collect();
    database
        .authorizer(None::<fn(AuthContext<'_>) -> Authorization>)
        .map_err(broken)?;
    database
        .progress_handler(0, None::<fn() -> bool>)
        .map_err(broken)?;
    if answers.is_err() {
        // SQLite has done so by itself after some errors.
        let _ = database.execute_batch("ROLLBACK");
    }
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

fn answer(database: &Connection, batch: &mut Batch, at: usize, sql: &Guarded) -> Result<Answer> {
    let prepared = database.prepare(&sql.plain);
    let mut statement = prepared.map_err(|error| explained(database, batch, at, error))?;
    let headers: Vec<String> = statement.column_names().map(String::from).collect();
    let places: Vec<_> = (1..=statement.parameter_count())
        .map(|place| statement.parameter_name(place))
        .collect();
    let values = batch.values(at, &places)?;
    let unguarded = |_| ToolError::invalid(sql.doubt.clone().unwrap_or_default());
    let mut probe = sql
        .probe
        .as_ref()
        .map(|probe| database.prepare(probe))
        .transpose()
        .map_err(unguarded)?;
    if sql.guarded != sql.plain {
        match database.prepare(&sql.guarded) {
            Ok(guarded) => statement = guarded,
            Err(error) if sql.doubt.is_some() => return Err(unguarded(error)),
            // A word was taken for a column that is none. Sums still refuse text.
            Err(_) => {}
        }
    }
    let are_computed: Vec<bool> = headers
        .iter()
        .map(|name| sql.computes && !sql.listed.contains(&key(name)))
        .collect();
    let before = database.total_changes();
    let bind = |statement: &mut Statement| {
        let mut places = (1usize..).zip(&values);
        places.try_for_each(|(place, value)| statement.raw_bind_parameter(place, bound(value)))
    };
    let fetch = |statement: &mut Statement| {
        bind(statement)?;
        let mut answer = Answer::new(headers.clone());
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
                answer.rows.push(
                    cells
                        .into_iter()
                        .zip(&are_computed)
                        .map(|(cell, is_computed)| value(cell, *is_computed))
                        .collect(),
                );
            } else if is_query {
                break;
            }
        }
        Ok(answer)
    };
    let failed = |error| explained(database, batch, at, error);
    if let Some(probe) = &mut probe {
        bind(probe).map_err(failed)?;
        let mut rows = probe.raw_query();
        while rows.next().map_err(failed)?.is_some() {}
    }
    let mut answer = fetch(&mut statement).map_err(failed)?;
    for twin in sql.twins.iter().filter(|_| statement.readonly()) {
        if let Ok(mut other) = database.prepare(&twin.sql)
            && !fetch(&mut other).map_err(failed)?.agrees_with(&answer)
            && let Some(doubt) = &twin.doubt
        {
            return Err(batch.failed(at, doubt));
        }
    }
    answer.changed = database.total_changes() - before;
    Ok(answer)
}

fn explained(database: &Connection, batch: &Batch, at: usize, error: Error) -> ToolError {
    let why = match &error {
        // It is far more often a misspelt column.
        Error::SqlInputError { msg, .. } => {
            msg.replace(" - should this be a string literal in single-quotes?", "")
        }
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

fn value(cell: ValueRef, is_computed: bool) -> Value {
    match cell {
        ValueRef::Null => Value::Null,
        ValueRef::Integer(number) => number.into(),
        ValueRef::Real(number) if is_computed => values::float(functions::without_noise(number)),
        ValueRef::Real(number) => values::float(number),
        ValueRef::Text(text) => String::from_utf8_lossy(text).into(),
        ValueRef::Blob(bytes) => values::binary(bytes),
    }
}
