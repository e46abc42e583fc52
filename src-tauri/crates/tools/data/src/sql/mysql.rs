//! MySQL and MariaDB. A read-only call is a read-only transaction in a read-only session.

use deskhand_tool::{CancellationToken, ToolError};
use mysql_async::{
    Column, Conn, Error, Opts, OptsBuilder, SslOpts, Value as Cell,
    consts::{ColumnType, StatusFlags},
    prelude::Queryable,
};
use serde_json::Value;

use super::{
    batch::{self, Answer, Batch, READ_ONLY},
    server::{Server, Tls},
    values,
};
use crate::{Result, limits, show};

const IN_READ_ONLY_TRANSACTION: u16 = 1792;
const BINARY: u16 = 63;

pub(super) async fn run(
    server: &Server,
    password: Option<String>,
    batch: Batch,
    stop: &CancellationToken,
) -> Result<Vec<Answer>> {
    let tls = SslOpts::default()
        .with_danger_accept_invalid_certs(server.tls == Tls::Unverified)
        .with_danger_skip_domain_validation(server.tls == Tls::Unverified)
        .with_root_certs(
            server
                .authority
                .iter()
                .map(|file| file.clone().into())
                .collect(),
        );
    let options: Opts = OptsBuilder::default()
        .ip_or_hostname(&server.host)
        .tcp_port(server.port)
        .socket(server.socket.as_ref())
        .prefer_socket(false)
        .user(Some(&server.user))
        .pass(password)
        .db_name(Some(&server.database).filter(|name| !name.is_empty()))
        .ssl_opts((server.tls != Tls::Off).then_some(tls))
        .into();
    let connecting = server.reach(async {
        Conn::new(options.clone())
            .await
            .map_err(|error| words(&error))
    });
    let mut connection = stop
        .run_until_cancelled(connecting)
        .await
        .ok_or_else(ToolError::stopped)??;

    let broken = |error: Error| ToolError::failed(format!("MySQL failed: {}.", words(&error)));
    // How many statements the server has committed of its own accord.
    let (mut committed, mut has_ended) = (0, false);
    let work = async {
        let setup = match batch.is_read_only {
            true => format!(
                "SET SESSION TRANSACTION READ ONLY; SET autocommit = 0, sql_select_limit = {}; START TRANSACTION READ ONLY",
                batch.limit + 1
            ),
            false => "SET autocommit = 0; START TRANSACTION".into(),
        };
        for step in setup.split("; ") {
            connection.query_drop(step).await.map_err(broken)?;
        }
        let (mut rest, mut answers) = (batch.clone(), Vec::new());
        for at in 0..batch.statements.len() {
            let mut answer = answer(&mut connection, &mut rest, at).await;
            if !is_in_transaction(&mut connection).await.map_err(broken)? {
                match &mut answer {
                    // Outside the transaction, a statement can make itself writable.
                    Ok(_) if batch.is_read_only => {
                        answer =
                            Err(batch.failed(at, format!("it ended the transaction. {READ_ONLY}")))
                    }
                    Ok(answer) => {
                        committed = at + 1;
                        answer.remark = Some("MySQL commits such a statement at once.");
                        connection
                            .query_drop("START TRANSACTION")
                            .await
                            .map_err(broken)?;
                    }
                    // A deadlock ends the transaction too, but by rolling it back.
                    Err(error) if !error.message.contains("Deadlock") => committed = at,
                    Err(_) => {}
                }
            }
            has_ended = answer.is_err();
            answers.push(answer?);
        }
        Ok(answers)
    };
    let mut error = match batch.watch(stop, work).await {
        Ok(answers) if batch.is_read_only => {
            let _ = connection.disconnect().await;
            return Ok(answers);
        }
        Ok(answers) => {
            let commit = connection.query_drop("COMMIT").await;
            let _ = connection.disconnect().await;
            return commit.map(|()| answers).map_err(|error| {
                ToolError::failed(format!(
                    "The commit failed ({}). Query to find out whether the change was made.",
                    words(&error)
                ))
            });
        }
        Err(error) => error,
    };
    let ending = async {
        if has_ended {
            connection.query_drop("ROLLBACK").await?;
            return Ok(connection.get_warnings() == 0);
        }
        // The server would go on with a statement whose client has left.
        let mut other = Conn::new(options).await?;
        other
            .query_drop(format!("KILL {}", connection.id()))
            .await?;
        other.disconnect().await.map(|()| false)
    };
    let is_undone = tokio::time::timeout(limits::STOP_GRACE / 2, ending).await;
    error.message += &match (committed, is_undone) {
        _ if batch.is_read_only => String::new(),
        (0, Ok(Ok::<_, Error>(true))) => " Nothing was changed.".into(),
        (0, _) => " It was rolled back, but for what MySQL cannot take back: definitions, and changes to tables without transactions.".into(),
        (count, _) => format!(" MySQL had already committed up to statement {count}, as it does around a definition; the rest was rolled back."),
    };
    Err(error)
}

async fn is_in_transaction(connection: &mut Conn) -> std::result::Result<bool, Error> {
    connection.ping().await?;
    let status = connection
        .last_ok_packet()
        .map(|packet| packet.status_flags());
    Ok(status.is_some_and(|status| status.contains(StatusFlags::SERVER_STATUS_IN_TRANS)))
}

fn words(error: &Error) -> String {
    match error {
        Error::Server(error) => error.message.clone(),
        other => other.to_string(),
    }
}

async fn answer(connection: &mut Conn, batch: &mut Batch, at: usize) -> Result<Answer> {
    let shown = batch.clone();
    let failed = |error: Error| match &error {
        Error::Server(its) if its.code == IN_READ_ONLY_TRANSACTION => {
            shown.failed(at, format!("{}. {READ_ONLY}", its.message))
        }
        _ => shown.failed(at, words(&error)),
    };
    let statement = connection
        .prep(batch.statements[at].as_str())
        .await
        .map_err(failed)?;
    // After SET STATEMENT, MariaDB runs REPAIR and its like as if the session were writable.
    let is_bracketed = batch.statements[at].trim_start().starts_with('(');
    if batch.is_read_only
        && !is_bracketed
        && ["SET", ""].contains(&batch::first_word(&batch.statements[at]).as_str())
    {
        return Err(batch.failed(
            at,
            format!("it does not start as a query does. {READ_ONLY}"),
        ));
    }
    // A read-only transaction still allows INTO OUTFILE, SET and COMMIT. None of them gives rows;
    // the few that tell their columns only once they run are named.
    let describes = ["SHOW", "EXPLAIN", "DESCRIBE", "DESC"]
        .contains(&batch::first_word(&batch.statements[at]).as_str());
    if batch.is_read_only && statement.num_columns() == 0 && !describes {
        return Err(batch.failed(
            at,
            format!("it is no query, since it gives no rows. {READ_ONLY}"),
        ));
    }
    let values: Vec<Cell> = batch
        .values(at, &vec![None; statement.num_params().into()])?
        .iter()
        .map(bound)
        .collect();
    let mut result = connection
        .exec_iter(&statement, values)
        .await
        .map_err(failed)?;
    let columns = result.columns_ref().to_vec();
    let mut answer = Answer::new(
        columns
            .iter()
            .map(|column| column.name_str().into())
            .collect(),
    );
    answer.changed = if columns.is_empty() {
        result.affected_rows()
    } else {
        0
    };
    while let Some(mut row) = result.next().await.map_err(failed)? {
        let cells: Vec<Cell> = (0..row.len()).filter_map(|at| row.take(at)).collect();
        let bytes = cells
            .iter()
            .map(|cell| {
                if let Cell::Bytes(bytes) = cell {
                    bytes.len()
                } else {
                    8
                }
            })
            .sum();
        if answer.admits(bytes, batch.limit) {
            answer
                .rows
                .push(cells.into_iter().zip(&columns).map(value).collect());
        }
    }
    result.drop_result().await.map_err(failed)?;
    Ok(answer)
}

fn bound(value: &Value) -> Cell {
    match value {
        Value::Null => Cell::NULL,
        Value::Bool(truth) => (*truth).into(),
        Value::Number(number) if number.is_f64() => number.as_f64().into(),
        other => other
            .as_i64()
            .map_or_else(|| show::plain(other).into(), Into::into),
    }
}

fn value((cell, column): (Cell, &Column)) -> Value {
    let clock = |hours: u32, minutes: u8, seconds: u8, micros: u32| {
        format!("{hours:02}:{minutes:02}:{seconds:02}.{micros:06}")
            .trim_end_matches('0')
            .trim_end_matches('.')
            .to_owned()
    };
    match (cell, column.column_type()) {
        (Cell::NULL, _) => Value::Null,
        (Cell::Int(number), _) => number.into(),
        (Cell::UInt(number), _) => number.into(),
        // By way of its digits, or 0.1 would become 0.10000000149.
        (Cell::Float(number), _) => values::exact(&number.to_string()),
        (Cell::Double(number), _) => values::float(number),
        (Cell::Date(year, month, day, ..), ColumnType::MYSQL_TYPE_DATE) => {
            format!("{year:04}-{month:02}-{day:02}").into()
        }
        (Cell::Date(year, month, day, hour, minute, second, micros), _) => format!(
            "{year:04}-{month:02}-{day:02}T{}",
            clock(hour.into(), minute, second, micros)
        )
        .into(),
        (Cell::Time(is_negative, days, hours, minutes, seconds, micros), _) => {
            let sign = if is_negative { "-" } else { "" };
            format!(
                "{sign}{}",
                clock(days * 24 + u32::from(hours), minutes, seconds, micros)
            )
            .into()
        }
        (Cell::Bytes(digits), ColumnType::MYSQL_TYPE_NEWDECIMAL) => {
            values::exact(&String::from_utf8_lossy(&digits))
        }
        (Cell::Bytes(bits), ColumnType::MYSQL_TYPE_BIT) => bits
            .iter()
            .fold(0u64, |all, byte| all << 8 | u64::from(*byte))
            .into(),
        (Cell::Bytes(bytes), kind)
            if column.character_set() == BINARY && kind != ColumnType::MYSQL_TYPE_JSON =>
        {
            values::binary(&bytes)
        }
        (Cell::Bytes(text), _) => String::from_utf8_lossy(&text).into(),
    }
}
