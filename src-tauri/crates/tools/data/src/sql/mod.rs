//! `sql`. What may be changed is left to each engine to enforce; nothing here judges a statement
//! harmless by its words.

mod batch;
mod bearing;
mod blanks;
mod cases;
mod comparisons;
mod days;
mod divisions;
mod files;
mod functions;
mod guarding;
mod import;
mod mysql;
mod nulls;
mod offsets;
mod origins;
mod postgres;
mod ranking;
mod repeats;
mod rewriting;
mod server;
mod slips;
mod sought;
mod sqlite;
mod tokens;
mod tracing;
mod truths;
mod units;
mod values;

use std::{sync::Arc, time::Duration};

use batch::{Batch, Params};
use deskhand_table::Options;
use deskhand_tool::{Access, Undoable, blocking, prelude::*};
use deskhand_undo::{Coverage, Undo};
use server::Engine;

use crate::limits;
pub use server::{Databases, Server};

use crate::{
    Result,
    csv_read::row_limit,
    entries::Scalar,
    work::{Plan, UserFile, look},
};

pub(crate) struct Sql {
    pub undo: Undo,
    pub databases: Arc<dyn Databases>,
}

/// Run SQL on a SQLite file, a configured PostgreSQL or MySQL connection, or a CSV or spreadsheet
/// file (SQLite's dialect; the table is `data`, or a sheet's name).
#[derive(Deserialize, JsonSchema, Arguments)]
#[kinds(database = Path, statements = Sql, params = Plain, limit = RowLimit)]
#[kinds(timeout = Setting)]
pub(crate) struct Args {
    /// A path, or a connection's name.
    database: String,
    /// One statement each. Writes run in one transaction.
    statements: Vec<String>,
    /// For `?` (PostgreSQL: `$1`), in order.
    #[schemars(with = "Option<Vec<Scalar>>")]
    params: Option<Value>,
    /// Default: true.
    read_only: Option<bool>,
    /// Rows. Default: 100.
    limit: Option<usize>,
    /// Seconds. Default: 30.
    timeout: Option<f64>,
    options: Option<Options>,
}

pub(crate) struct Querying {
    name: String,
    target: Target,
    batch: Batch,
}

enum Target {
    Server(Server),
    /// With what undo covers, if it is written to and can be undone.
    Sqlite(UserFile, Option<Coverage>),
    Table(UserFile, Box<Options>),
}

impl Tool for Sql {
    const NAME: &'static str = "sql";
    const GROUP: Group = Group::Data;
    const ROLE: Role = Role::Runs;
    const ICON: Icon = Icon::Database;
    const TITLES: &[&str] = &["Query {database}", "Run a query"];
    type Args = Args;
    type Plan = Plan<Querying>;

    async fn plan(&self, mut args: Args, cx: &PlanCx) -> Result<Self::Plan> {
        let seconds = args.timeout.unwrap_or(limits::QUERY_TIMEOUT.as_secs_f64());
        let timeout = Duration::try_from_secs_f64(seconds)
            .ok()
            .filter(|it| !it.is_zero() && *it <= limits::LONGEST_QUERY_TIMEOUT);
        let batch = Batch {
            params: Params::new(args.params.take(), args.statements.len())?,
            statements: std::mem::take(&mut args.statements),
            is_read_only: args.read_only.unwrap_or(true),
            skips_text: args
                .options
                .as_ref()
                .is_some_and(|it| it.unreadable.is_some()),
            limit: row_limit(args.limit)?,
            timeout: timeout.ok_or_else(|| {
                ToolError::over_limit(format!(
                    "`timeout` is above 0 and at most {} s.",
                    limits::LONGEST_QUERY_TIMEOUT.as_secs()
                ))
            })?,
        };
        batch.check()?;
        let names = self.databases.names()?;
        let (name, target, description) = if names.contains(&args.database) {
            let server = self.databases.server(&args.database)?;
            let description = on_server(&args.database, &server, &batch);
            (args.database, Target::Server(server), description)
        } else {
            self.on_file(args, &names, &batch, cx).await?
        };
        Ok(Plan {
            description: batch.shown_in(description),
            work: Querying {
                name,
                target,
                batch,
            },
        })
    }

    async fn run(&self, plan: Approved<Self::Plan>, cx: &RunCx) -> Result<Output> {
        let Querying {
            name,
            target,
            batch,
        } = plan.into_plan().work;
        let (shown, stop) = (batch.clone(), cx.cancel().clone());
        let answers = match target {
            Target::Server(server) => {
                let password = cx.unless_stopped(self.databases.password(&name)).await??;
                match server.engine {
                    Engine::Postgres => postgres::run(&server, password, batch, &stop).await?,
                    Engine::Mysql => mysql::run(&server, password, batch, &stop).await?,
                }
            }
            Target::Sqlite(file, coverage) => {
                let (undo, origin) = (self.undo.clone(), cx.origin());
                blocking(move || {
                    let checkpoint = coverage
                        .map(|it| undo.checkpoint(&origin, &it, &stop))
                        .transpose()?;
                    let answers = sqlite::on_file(&file, batch, &stop);
                    // An unfinished checkpoint is finished at the next use.
                    let _ = checkpoint.map(|it| it.finish());
                    answers
                })
                .await?
            }
            Target::Table(file, options) => {
                let answered = files::run(file, *options, batch, cx).await?;
                let mut output = shown.output(&name, answered.answers, answered.notes);
                if !answered.doubts.is_empty() {
                    output.data["rows_as_written"] = output.data["rows"].clone();
                    output.data["doubts"] = answered.doubts.into();
                }
                return Ok(crate::show::with_remarks(output, answered.remarks));
            }
        };
        Ok(shown.output(&name, answers, Vec::new()))
    }
}

fn on_server(name: &str, server: &Server, batch: &Batch) -> Description {
    let (verb, access) = if batch.is_read_only {
        ("Query", Access::Look)
    } else {
        ("Change", Access::Act)
    };
    let description = Description::new(format!("{verb} the database {name}"))
        .effect(Effect::Sql {
            database: name.into(),
            access,
        })
        .fact("Server", server);
    match server.engine == Engine::Mysql && !batch.is_read_only && batch.statements.len() > 1 {
        true => description.warning("MySQL cannot take back a statement that defines a table, nor those before it, if a later one fails."),
        false => description,
    }
}

impl Sql {
    async fn on_file(
        &self,
        args: Args,
        connections: &[String],
        batch: &Batch,
        cx: &PlanCx,
    ) -> Result<(String, Target, Description)> {
        let known = match connections {
            [] => "The user sets up a connection with `deskhand databases add`.".to_owned(),
            names => format!("The connections are: {}.", names.join(", ")),
        };
        if args.database.contains("://") {
            return Err(ToolError::invalid(format!(
                "`database` takes a path or a connection's name, not an address. {known}"
            )));
        }
        let file = UserFile::named(&args.database, cx)?;
        let read = Effect::Read(file.path.clone());
        let write = Effect::Sql {
            database: file.path.to_string_lossy().into(),
            access: Access::Act,
        };
        let found = look(
            &file.path,
            if batch.is_read_only {
                read
            } else {
                write.clone()
            },
            cx,
        )?;
        // A misspelt connection must not become a new file.
        let is_named_so = ["db", "sqlite", "sqlite3", "db3"].contains(&file.extension().as_str());
        if found.is_none() && (batch.is_read_only || !is_named_so) {
            return Err(ToolError::not_found(format!(
                "{} does not exist, and no connection is called \"{}\". {known} A write makes a new SQLite file if its name ends in .db.",
                file.path.display(),
                args.database
            )));
        }
        let file = file.with_styles(cx);
        let (name, start) = (
            file.name.clone(),
            if found.is_some() {
                file.start()?
            } else {
                Vec::new()
            },
        );
        let is_sqlite = start.starts_with(b"SQLite format 3\0") || is_named_so;
        if batch.is_read_only {
            let description = file.reading("Query");
            let target = if is_sqlite {
                Target::Sqlite(file, None)
            } else {
                Target::Table(file, args.options.unwrap_or_default().into())
            };
            return Ok((name, target, description));
        }
        if !is_sqlite {
            return Err(ToolError::invalid(format!(
                "{name} is no SQLite database, so sql can only query it. Write the rows that you want with csv_write or sheet_write."
            )));
        }
        let summary = format!(
            "{} the database {name}",
            if found.is_some() { "Change" } else { "Create" }
        );
        let description = Description::new(summary)
            .effect(write)
            .path("File", &file.path);
        // Another program may have it open, and changes then stay in the log beside it.
        let log = file.path.with_file_name(format!(
            "{}-wal",
            file.path.file_name().unwrap_or_default().display()
        ));
        if log.exists() {
            return Ok((
                name,
                Target::Sqlite(file, None),
                description.undo(Undoable::NotOffered),
            ));
        }
        let (undo, places, path) = (self.undo.clone(), cx.places().clone(), file.path.clone());
        let coverage = blocking(move || Ok(undo.coverage_of_entries(&[path], &places))).await?;
        let description = description.undo(coverage.undoable.clone());
        Ok((name, Target::Sqlite(file, Some(coverage)), description))
    }
}
