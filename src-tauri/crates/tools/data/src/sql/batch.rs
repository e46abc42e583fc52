//! One call's statements and their answers, whatever the engine.

use std::{collections::VecDeque, fmt::Display, time::Duration};

use deskhand_tool::{CancellationToken, Description, Done, Output, ToolError, counted};
use serde_json::{Map, Value, json};

use crate::{
    Result, limits,
    show::{self, Grid},
};

pub(super) const READ_ONLY: &str =
    "This call is read-only. For a change, give read_only: false, and the user is asked.";

#[derive(Clone)]
pub(super) struct Batch {
    pub statements: Vec<String>,
    pub params: Params,
    pub is_read_only: bool,
    /// In SQLite, text that would count as a number is missing.
    pub skips_text: bool,
    pub limit: usize,
    pub timeout: Duration,
}

#[derive(Clone)]
pub(super) enum Params {
    /// Each statement takes as many as it has places for.
    InOrder(VecDeque<Value>),
    ByStatement(VecDeque<Vec<Value>>),
    Named(Map<String, Value>),
}

#[derive(Default)]
pub(super) struct Answer {
    pub headers: Vec<String>,
    pub rows: Vec<Vec<Value>>,
    pub has_more: bool,
    pub changed: u64,
    pub remark: Option<&'static str>,
    bytes: usize,
}

impl Params {
    pub fn new(given: Option<Value>, statements: usize) -> Result<Self> {
        match given.unwrap_or(json!([])) {
            Value::Object(named) => Ok(Self::Named(named)),
            Value::Array(lists)
                if lists.len() == statements && lists.iter().all(Value::is_array) =>
            {
                Ok(Self::ByStatement(
                    lists.iter().filter_map(Value::as_array).cloned().collect(),
                ))
            }
            Value::Array(values) if !values.iter().any(Value::is_array) => {
                Ok(Self::InOrder(values.into()))
            }
            _ => Err(ToolError::invalid(
                "`params` is a list of values, or one such list for each statement.",
            )),
        }
    }

    /// For a statement whose places have these names, if any. The last one must use up the rest.
    pub fn take(
        &mut self,
        places: &[Option<&str>],
        is_last: bool,
    ) -> std::result::Result<Vec<Value>, String> {
        let values = match self {
            Self::InOrder(rest) => rest
                .drain(
                    ..if is_last {
                        rest.len()
                    } else {
                        places.len().min(rest.len())
                    },
                )
                .collect(),
            Self::ByStatement(lists) => lists.pop_front().unwrap_or_default(),
            Self::Named(named) => {
                let value = |place: &Option<&str>| {
                    let name =
                        place.ok_or("only SQLite's :name takes `params` by name; give a list")?;
                    let found = named.get(name).or(named.get(&name[1..]));
                    found
                        .cloned()
                        .ok_or_else(|| format!("`params` has nothing for {name}"))
                };
                places
                    .iter()
                    .map(value)
                    .collect::<std::result::Result<_, String>>()?
            }
        };
        match values.len() == places.len() {
            true => Ok(values),
            false => Err(format!(
                "it has places for {}, but gets {}",
                counted(places.len(), "parameter"),
                values.len()
            )),
        }
    }
}

impl Answer {
    /// Whatever the order of their rows, and the case of their labels.
    pub fn agrees_with(&self, other: &Self) -> bool {
        let folded = |answer: &Self| {
            let cell = |cell: &Value| {
                // 7.0 is 7.
                let written = || cell.to_string().trim_end_matches(".0").into();
                (cell.as_str()).map_or_else(written, deskhand_table::Cases::folded)
            };
            let row = |row: &Vec<Value>| Vec::from_iter(row.iter().map(cell));
            let mut rows = Vec::from_iter(answer.rows.iter().map(row));
            rows.sort();
            rows
        };
        self.has_more == other.has_more && folded(self) == folded(other)
    }

    pub fn new(headers: Vec<String>) -> Self {
        Self {
            headers,
            ..Self::default()
        }
    }

    /// Whether a further row of this size is kept.
    pub fn admits(&mut self, bytes: usize, limit: usize) -> bool {
        self.has_more |= self.rows.len() >= limit || self.bytes > limits::ROW_BYTES_IN_A_RESULT;
        self.bytes = self.bytes.saturating_add(bytes);
        !self.has_more
    }

    fn grid(&self) -> Grid {
        let cell = |value: &Value| {
            if value.is_null() {
                "NULL".into()
            } else {
                show::plain(value)
            }
        };
        Grid {
            headers: self.headers.clone(),
            rows: self
                .rows
                .iter()
                .map(|row| row.iter().map(cell).collect())
                .collect(),
        }
    }

    fn extent(&self) -> String {
        match (self.headers.is_empty(), self.has_more) {
            (true, _) => format!("{} changed", counted(self.changed as usize, "row")),
            _ if self.changed > 0 => format!(
                "{} changed, {} shown",
                counted(self.changed as usize, "row"),
                self.rows.len()
            ),
            (_, true) => format!("the first {}", counted(self.rows.len(), "row")),
            _ => counted(self.rows.len(), "row"),
        }
    }

    fn text(&self) -> String {
        // A write must not be run again for the rest of its rows.
        let more = if self.has_more && self.changed == 0 {
            " There are more: raise `limit`, or narrow the query."
        } else {
            ""
        };
        let remark = self
            .remark
            .map(|remark| format!(" {remark}"))
            .unwrap_or_default();
        let text = format!(
            "{}.{more}{remark}\n{}",
            self.extent().replacen("the", "The", 1),
            self.grid().text()
        );
        text.trim_end().into()
    }

    fn data(&self) -> Value {
        json!({ "headers": self.headers, "rows": self.rows, "has_more": self.has_more, "changed": self.changed })
    }
}

impl Batch {
    /// The call begins and ends its own transaction.
    pub fn check(&self) -> Result<()> {
        if self.statements.is_empty() || self.statements.iter().any(|it| it.trim().is_empty()) {
            return Err(ToolError::invalid(
                "`statements` is empty, or holds an empty one. Give the SQL.",
            ));
        }
        let controls = [
            "BEGIN", "START", "COMMIT", "END", "ROLLBACK", "ABORT", "PREPARE", "XA",
        ];
        match self
            .statements
            .iter()
            .map(|it| first_word(it))
            .find(|word| controls.contains(&word.as_str()))
        {
            Some(word) => Err(ToolError::invalid(format!(
                "Leave out {word}: the statements of one call already run in one transaction."
            ))),
            None => Ok(()),
        }
    }

    pub fn shown_in(&self, mut description: Description) -> Description {
        for (number, statement) in (1..).zip(&self.statements) {
            let label = if self.statements.len() > 1 {
                format!("Statement {number}")
            } else {
                "Statement".into()
            };
            description = description.text(label, statement);
        }
        match &self.params {
            Params::InOrder(values) if values.is_empty() => description,
            Params::InOrder(values) => description.text("Parameters", json!(values).to_string()),
            Params::ByStatement(lists) => description.text("Parameters", json!(lists).to_string()),
            Params::Named(named) => description.text("Parameters", json!(named).to_string()),
        }
    }

    pub fn values(&mut self, at: usize, places: &[Option<&str>]) -> Result<Vec<Value>> {
        let values = self.params.take(places, at + 1 == self.statements.len());
        values.map_err(|why| self.failed(at, why))
    }

    pub fn failed(&self, at: usize, why: impl Display) -> ToolError {
        let which = if self.statements.len() > 1 {
            format!("Statement {}", at + 1)
        } else {
            "The statement".into()
        };
        ToolError::invalid(format!(
            "{which} failed: {}.",
            why.to_string().trim_end_matches('.')
        ))
    }

    pub fn timed_out(&self) -> ToolError {
        ToolError::timed_out(format!(
            "The SQL was ended at the limit of {} s. Narrow it, or raise `timeout`.",
            self.timeout.as_secs_f64()
        ))
    }

    /// For work whose transaction the caller then ends.
    pub async fn watch<T>(
        &self,
        stop: &CancellationToken,
        work: impl Future<Output = Result<T>>,
    ) -> Result<T> {
        match stop
            .run_until_cancelled(tokio::time::timeout(self.timeout, work))
            .await
        {
            Some(Ok(result)) => result,
            Some(Err(_)) => Err(self.timed_out()),
            None => Err(ToolError::stopped()),
        }
    }

    pub fn rolled_back(&self, mut error: ToolError) -> ToolError {
        if !self.is_read_only {
            error.message += " Nothing was changed.";
        }
        error
    }

    pub fn output(&self, name: &str, answers: Vec<Answer>, notes: Vec<String>) -> Output {
        let numbered = |(number, answer): (usize, &Answer)| match answers.len() {
            1 => answer.text(),
            _ => format!("Statement {number}: {}", answer.text()),
        };
        let mut parts: Vec<String> = (1..).zip(&answers).map(numbered).collect();
        if !notes.is_empty() {
            parts.insert(0, show::notes(&notes).trim_start().into());
        }
        let changed: u64 = answers.iter().map(|answer| answer.changed).sum();
        let mut with_rows = answers.iter().filter(|answer| !answer.headers.is_empty());
        let last = with_rows.next_back();
        let summary = match self.is_read_only {
            true => format!(
                "Queried {name}, {}",
                last.map_or("no rows".into(), Answer::extent)
            ),
            false => {
                parts.push("Committed.".into());
                format!("Changed {name}, {}", counted(changed as usize, "row"))
            }
        };
        let mut data = last.map_or(
            json!({ "headers": [], "rows": [], "has_more": false }),
            Answer::data,
        );
        (data["changed"], data["notes"]) = (changed.into(), notes.into());
        if answers.len() > 1 {
            data["results"] = answers.iter().map(Answer::data).collect();
        }
        let mut output = Output::new(summary, parts.join("\n\n")).data(data);
        output.done = Done::part_if(last.is_some_and(|it| it.has_more));
        output.view = last
            .filter(|_| with_rows.next().is_none())
            .map(|answer| answer.grid().view());
        output
    }
}

/// In capitals, past comments. MySQL runs what is in `/*!`, so that is none.
pub(super) fn first_word(statement: &str) -> String {
    let mut rest = statement.trim_start();
    loop {
        let end = match rest.get(..2) {
            Some("--")
                if rest
                    .split('\n')
                    .next()
                    .is_some_and(|line| line.contains('\r')) =>
            {
                "\r"
            }
            Some("--") => "\n",
            Some("/*") if !rest[2..].starts_with(['!', 'M']) => "*/",
            _ => {
                return rest
                    .chars()
                    .take_while(char::is_ascii_alphabetic)
                    .collect::<String>()
                    .to_uppercase();
            }
        };
        rest = rest[2..]
            .split_once(end)
            .map_or("", |(_, after)| after)
            .trim_start();
    }
}
