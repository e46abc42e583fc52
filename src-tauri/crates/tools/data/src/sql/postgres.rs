//! PostgreSQL. A read-only call is a read-only transaction that is always rolled back.

use std::{error::Error, pin::pin};

use bytes::BytesMut;
use deskhand_tool::{CancellationToken, ToolError};
use futures::TryStreamExt;
use native_tls::{Certificate, TlsConnector};
use postgres_native_tls::MakeTlsConnector;
use serde_json::Value;
use tokio_postgres::{
    Config, IsolationLevel, Transaction,
    config::SslMode,
    error::SqlState,
    types::{Format, FromSql, IsNull, ToSql, Type, to_sql_checked},
};

use super::{
    batch::{self, Answer, Batch, READ_ONLY},
    server::{Server, Tls},
    values,
};
use crate::{Result, limits, show};

type Failure = Box<dyn Error + Send + Sync>;

pub(super) async fn run(
    server: &Server,
    password: Option<String>,
    batch: Batch,
    stop: &CancellationToken,
) -> Result<Vec<Answer>> {
    // Comments nest here, so the first word may be another than it seems: COMMIT, say.
    let hides_its_start = |it: &String| {
        let is_nested = |part: &str| part.ends_with("*/") && part.matches("/*").count() > 1;
        it.split_inclusive("*/").any(is_nested) || batch::first_word(it).is_empty()
    };
    if let Some(at) = batch
        .statements
        .iter()
        .position(hides_its_start)
        .filter(|_| !batch.is_read_only)
    {
        return Err(batch.rolled_back(batch.failed(
            at,
            "a write must start with its keyword, and hold no nested comment",
        )));
    }
    let tls = connector(server).map_err(|why| server.unreachable(why))?;
    let mut config = Config::new();
    config
        .host(server.socket.as_ref().unwrap_or(&server.host))
        .port(server.port)
        .user(&server.user)
        .dbname(&server.database)
        .application_name("deskhand")
        .ssl_mode(if server.tls == Tls::Off {
            SslMode::Disable
        } else {
            SslMode::Require
        });
    if let Some(password) = password {
        config.password(password);
    }
    let connecting = server.reach(async {
        config
            .connect(tls.clone())
            .await
            .map_err(|error| words(&error))
    });
    let (mut client, connection) = stop
        .run_until_cancelled(connecting)
        .await
        .ok_or_else(ToolError::stopped)??;
    // It ends with the client, and the server then rolls back what is not committed.
    tokio::spawn(connection);
    let canceller = client.cancel_token();

    let broken = |error: tokio_postgres::Error| {
        ToolError::failed(format!("PostgreSQL failed: {}.", words(&error)))
    };
    let work = async {
        let builder = client.build_transaction().read_only(batch.is_read_only);
        let builder = if batch.is_read_only {
            builder.isolation_level(IsolationLevel::RepeatableRead)
        } else {
            builder
        };
        let transaction = builder.start().await.map_err(broken)?;
        // After a first query, a transaction can no longer be made writable. The server's own limit
        // is for when Deskhand is gone.
        let setup = format!(
            "SET LOCAL statement_timeout = {}; SELECT 1",
            batch.timeout.as_millis() + 2000
        );
        transaction.batch_execute(&setup).await.map_err(broken)?;
        let (mut rest, mut answers) = (batch.clone(), Vec::new());
        for at in 0..batch.statements.len() {
            answers.push(answer(&transaction, &mut rest, at).await?);
        }
        Ok((transaction, answers))
    };
    match batch.watch(stop, work).await {
        Ok((_, answers)) if batch.is_read_only => Ok(answers),
        Ok((transaction, answers)) => match transaction.commit().await {
            Ok(()) => Ok(answers),
            Err(error) if error.as_db_error().is_some() => Err(batch.rolled_back(broken(error))),
            Err(error) => Err(ToolError::failed(format!(
                "The connection broke during the commit ({}), so it is unknown whether the change was made. Query to find out.",
                words(&error)
            ))),
        },
        Err(error) => {
            let _ = tokio::time::timeout(limits::STOP_GRACE / 2, canceller.cancel_query(tls)).await;
            Err(batch.rolled_back(error))
        }
    }
}

fn connector(server: &Server) -> std::result::Result<MakeTlsConnector, Failure> {
    let mut builder = TlsConnector::builder();
    builder.danger_accept_invalid_certs(server.tls == Tls::Unverified);
    if let Some(file) = &server.authority {
        let text = std::fs::read(file).map_err(|error| format!("{}: {error}", file.display()))?;
        for certificate in Certificate::stack_from_pem(&text)? {
            builder.add_root_certificate(certificate);
        }
    }
    Ok(MakeTlsConnector::new(builder.build()?))
}

fn words(error: &tokio_postgres::Error) -> String {
    match (error.as_db_error(), error.source()) {
        (Some(error), _) => [Some(error.message()), error.detail(), error.hint()]
            .into_iter()
            .flatten()
            .collect::<Vec<_>>()
            .join(". "),
        (_, Some(cause)) => format!("{error}: {cause}"),
        _ => error.to_string(),
    }
}

async fn answer(transaction: &Transaction<'_>, batch: &mut Batch, at: usize) -> Result<Answer> {
    let shown = batch.clone();
    let failed = |error: tokio_postgres::Error| {
        let advice = match error.code() {
            Some(&SqlState::READ_ONLY_SQL_TRANSACTION) if shown.is_read_only => READ_ONLY,
            Some(&SqlState::SYNTAX_ERROR) if shown.statements[at].contains('?') => {
                "PostgreSQL writes parameters as $1, $2"
            }
            _ => return shown.failed(at, words(&error)),
        };
        shown.failed(at, format!("{}. {advice}", words(&error)))
    };
    let statement = transaction
        .prepare(&batch.statements[at])
        .await
        .map_err(failed)?;
    // A read-only transaction still allows COPY to a file, SET and COMMIT. None of them gives rows.
    if batch.is_read_only && statement.columns().is_empty() {
        return Err(batch.failed(
            at,
            format!("it is no query, since it gives no rows. {READ_ONLY}"),
        ));
    }
    let values = batch.values(at, &vec![None; statement.params().len()])?;
    let values = values.iter().map(|value| {
        Wire(
            (!value.is_null()).then(|| show::plain(value).into_bytes()),
            Format::Text,
        )
    });
    let portal = transaction
        .bind_raw(&statement, values)
        .await
        .map_err(failed)?;
    // A write runs to its end, however many rows it gives.
    let most = if batch.is_read_only {
        batch.limit as i32 + 1
    } else {
        0
    };
    let mut rows = pin!(
        transaction
            .query_portal_raw(&portal, most)
            .await
            .map_err(failed)?
    );
    let mut answer = Answer::new(
        statement
            .columns()
            .iter()
            .map(|column| column.name().into())
            .collect(),
    );
    let mut undecoded = Vec::new();
    while let Some(row) = rows.try_next().await.map_err(failed)? {
        if !answer.admits(row.raw_size_bytes(), batch.limit) {
            continue;
        }
        let mut cells = Vec::new();
        for (place, column) in statement.columns().iter().enumerate() {
            let wire: Wire = row.try_get(place).map_err(failed)?;
            cells.push(wire.decoded(column.type_()).unwrap_or_else(|| {
                undecoded.push(((answer.rows.len(), place), column.type_().clone(), wire));
                Value::Null
            }));
        }
        answer.rows.push(cells);
    }
    if !batch.is_read_only && batch::first_word(&batch.statements[at]) != "SELECT" {
        answer.changed = rows.rows_affected().unwrap_or(0);
    }
    // Results come in binary. The server knows how to spell every type, an extension's too.
    for chunk in undecoded.chunks(1000) {
        let spell = |(number, (_, kind, _)): (usize, &(_, Type, _))| match *kind {
            Type::NUMERIC => format!("${number}::text"),
            _ => format!("to_jsonb(${number})::text"),
        };
        let query = format!(
            "SELECT {}",
            (1..).zip(chunk).map(spell).collect::<Vec<_>>().join(", ")
        );
        let wires: Vec<(&(dyn ToSql + Sync), Type)> = chunk
            .iter()
            .map(|(_, kind, wire)| (wire as _, kind.clone()))
            .collect();
        let spelled = transaction.query_typed_one(&query, &wires).await;
        let spelled = spelled.map_err(|error| {
            batch.failed(
                at,
                format!(
                    "a column cannot be shown ({}). Cast it to text",
                    words(&error)
                ),
            )
        })?;
        for (index, ((row, place), kind, _)) in chunk.iter().enumerate() {
            let text: &str = spelled.try_get(index).map_err(failed)?;
            answer.rows[*row][*place] = match *kind {
                Type::NUMERIC => values::exact(text),
                _ => serde_json::from_str(text).unwrap_or_else(|_| text.into()),
            };
        }
    }
    Ok(answer)
}

/// A value of any type, as it travels. The server parses one that is sent as text.
#[derive(Debug)]
struct Wire(Option<Vec<u8>>, Format);

impl Wire {
    fn decoded(&self, kind: &Type) -> Option<Value> {
        let Some(bytes) = &self.0 else {
            return Some(Value::Null);
        };
        Some(match *kind {
            Type::VOID => Value::Null,
            Type::BOOL => bool::from_sql(kind, bytes).ok()?.into(),
            Type::INT2 => i16::from_sql(kind, bytes).ok()?.into(),
            Type::INT4 => i32::from_sql(kind, bytes).ok()?.into(),
            Type::INT8 => i64::from_sql(kind, bytes).ok()?.into(),
            Type::FLOAT8 => values::float(f64::from_sql(kind, bytes).ok()?),
            Type::BYTEA => values::binary(bytes),
            _ if <&str as FromSql>::accepts(kind) => <&str>::from_sql(kind, bytes).ok()?.into(),
            _ => return None,
        })
    }
}

impl FromSql<'_> for Wire {
    fn from_sql(_: &Type, bytes: &[u8]) -> std::result::Result<Self, Failure> {
        Ok(Self(Some(bytes.into()), Format::Binary))
    }

    fn from_sql_null(_: &Type) -> std::result::Result<Self, Failure> {
        Ok(Self(None, Format::Binary))
    }

    fn accepts(_: &Type) -> bool {
        true
    }
}

impl ToSql for Wire {
    fn to_sql(&self, _: &Type, out: &mut BytesMut) -> std::result::Result<IsNull, Failure> {
        out.extend(self.0.iter().flatten());
        Ok(if self.0.is_some() {
            IsNull::No
        } else {
            IsNull::Yes
        })
    }

    fn accepts(_: &Type) -> bool {
        true
    }

    fn encode_format(&self, _: &Type) -> Format {
        self.1
    }

    to_sql_checked!();
}
