//! What expressions can do with a table: any value that has `headers` and `rows`.

use std::ops::ControlFlow;

use deskhand_table::{Kind, Options, Record, Source, Table};
use minijinja::{
    Environment, Error, ErrorKind,
    value::{Rest, Serde},
};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::template::words;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Grid {
    pub headers: Vec<String>,
    pub rows: Vec<Vec<Value>>,
}

impl From<deskhand_outline::Table> for Grid {
    /// A row of one cell across a wider table is a remark, such as "No results".
    fn from(table: deskhand_outline::Table) -> Self {
        let least = table.headers.len().min(2);
        let rows = table.rows.into_iter().filter(|row| row.len() >= least);
        Self {
            rows: rows
                .map(|row| row.into_iter().map(Value::from).collect())
                .collect(),
            headers: table.headers,
        }
    }
}

impl Grid {
    fn column(&self, name: &str) -> Result<usize, String> {
        let is_it = |header: &String| header.trim().to_lowercase() == name.trim().to_lowercase();
        let exact = self.headers.iter().position(|header| header == name);
        exact
            .or_else(|| self.headers.iter().position(is_it))
            .ok_or_else(|| {
                format!(
                    "the table has no column “{name}”, only {}",
                    self.headers.join(", ")
                )
            })
    }

    /// All of the columns, if none is named.
    pub fn cells(&self, names: &[String]) -> Result<Vec<Vec<Value>>, String> {
        if names.is_empty() {
            return Ok(self.rows.clone());
        }
        let columns = names.iter().map(|name| self.column(name));
        let columns = columns.collect::<Result<Vec<_>, _>>()?;
        let cell = |row: &Vec<Value>, at: usize| row.get(at).cloned().unwrap_or("".into());
        let row = |row| columns.iter().map(|at| cell(row, *at)).collect();
        Ok(self.rows.iter().map(row).collect())
    }

    /// Without its totals, and with these columns as bare digits or ISO dates, by the one reader
    /// for tables.
    pub fn plain(&self, names: &[String], as_numbers: bool) -> Result<Self, String> {
        let wanted = names.iter().map(|name| self.column(name));
        let wanted = wanted.collect::<Result<Vec<_>, _>>()?;
        if self.rows.is_empty() {
            return Ok(self.clone());
        }
        // Named by number, as the reader would drop or rename a column without a header.
        let numbered: Vec<Value> = (0..self.headers.len())
            .map(|at| format!("c{at}").into())
            .collect();
        let records = [&numbered]
            .into_iter()
            .chain(&self.rows)
            .zip(1..)
            .map(|(row, line)| {
                let mut record = Record::new(line);
                for cell in row.iter().take(numbered.len()) {
                    record.push(&words(cell), cell.is_number());
                }
                record
            });
        let options = Options {
            header_row: Some(1),
            ..Options::default()
        };
        let source = Source::records("The table", records.collect());
        let mut table = Table::open(source, &options).map_err(|error| error.message)?;
        let (mut rows, mut problem) = (Vec::new(), None);
        let reading = table.each_row(|columns, row| {
            let cell = |at: usize| {
                let Some(column) = columns.iter().find(|column| numbered[at] == column.name) else {
                    return Ok("".into());
                };
                let cell = row.cell(column);
                if !wanted.contains(&at) {
                    return Ok(cell.text.into());
                }
                let (plain, header) = (column.plain(cell), &self.headers[at]);
                match (&column.doubt, row.value(column)) {
                    (Some(_), _) => Err(format!(
                        "“{}” under {header} can be read in two ways",
                        cell.text
                    )),
                    _ if !as_numbers => Ok(plain.as_ref().into()),
                    (_, deskhand_table::Value::Missing) => Ok(Value::Null),
                    _ => (column.kind != Kind::Date)
                        .then(|| number(&plain))
                        .flatten()
                        .ok_or_else(|| format!("“{}” under {header} is not a number", cell.text)),
                }
            };
            match (0..numbered.len()).map(cell).collect() {
                Ok(row) => rows.push(row),
                Err(why) => problem = Some(why),
            }
            ControlFlow::Continue(())
        });
        reading.map_err(|error| error.message)?;
        let headers = self.headers.clone();
        problem.map_or(Ok(Self { headers, rows }), Err)
    }

    pub fn numbers(&self, name: &str) -> Result<Vec<Value>, String> {
        let names = [name.to_owned()];
        let cells = self.plain(&names, true)?.cells(&names)?;
        Ok(cells
            .concat()
            .into_iter()
            .filter(Value::is_number)
            .collect())
    }

    pub fn total(&self, name: &str) -> Result<f64, String> {
        let sum: f64 = self.numbers(name)?.iter().filter_map(Value::as_f64).sum();
        // 0.1 + 0.2 is 0.3 to whoever reads it, and an empty sum has no minus sign.
        Ok(format!("{sum:.14e}").parse().unwrap_or(sum) + 0.0)
    }

    pub fn only(&self, name: &str, value: &str) -> Result<Self, String> {
        let (at, mut only) = (self.column(name)?, self.clone());
        only.rows
            .retain(|row| row.get(at).is_some_and(|cell| words(cell) == value));
        Ok(only)
    }
}

pub fn number(text: &str) -> Option<Value> {
    let whole = text.trim().parse::<i64>().ok().map(Value::from);
    let real = || {
        text.trim()
            .parse::<f64>()
            .ok()
            .filter(|it| it.is_finite())
            .map(Value::from)
    };
    whole.or_else(real)
}

pub fn fixed(value: f64, places: usize, thousands: &str, point: &str) -> String {
    let digits = format!("{:.*}", places.min(20), value.abs());
    let (whole, fraction) = digits.split_once('.').unwrap_or((&digits, ""));
    let mut text = String::from(if value < 0.0 { "-" } else { "" });
    for (at, digit) in whole.chars().enumerate() {
        if at > 0 && (whole.len() - at).is_multiple_of(3) {
            text += thousands;
        }
        text.push(digit);
    }
    if fraction.is_empty() {
        text
    } else {
        text + point + fraction
    }
}

pub fn csv(rows: &[Vec<Value>], separator: &str) -> String {
    let line = |row: &Vec<Value>| {
        let cells: Vec<String> = row.iter().map(words).collect();
        deskhand_table::csv_line(&cells, separator, deskhand_table::Quoting::Minimal)
    };
    rows.iter().map(line).collect::<Vec<_>>().join("\n")
}

pub fn markdown(rows: &[Vec<Value>]) -> String {
    let cell = |cell: &Value| words(cell).replace('|', "\\|").replace('\n', " ");
    let line = |row: &Vec<Value>| {
        format!(
            "| {} |",
            row.iter().map(cell).collect::<Vec<_>>().join(" | ")
        )
    };
    rows.iter().map(line).collect::<Vec<_>>().join("\n")
}

/// The cells of a line of a Markdown table.
pub fn markdown_cells(line: &str) -> Option<Vec<String>> {
    let inside = line
        .trim()
        .strip_prefix('|')?
        .strip_suffix('|')?
        .replace("\\|", "\0");
    Some(
        inside
            .split('|')
            .map(|cell| cell.trim().replace('\0', "|"))
            .collect(),
    )
}

pub fn markdown_tables(text: &str) -> Vec<Grid> {
    let lines: Vec<_> = text.lines().map(markdown_cells).collect();
    let table = |lines: &[Option<Vec<String>>]| {
        let mut rows = lines.iter().flatten().cloned();
        let (headers, rule) = (rows.next()?, rows.next()?);
        let is_rule = rule
            .iter()
            .all(|cell| cell.contains('-') && cell.trim_matches(['-', ':']).is_empty());
        is_rule.then(|| {
            deskhand_outline::Table {
                headers,
                rows: rows.collect(),
            }
            .into()
        })
    };
    lines.split(Option::is_none).filter_map(table).collect()
}

/// The one table that has all of these columns, in whatever order.
pub fn table_with(tables: Vec<Grid>, headers: &[String]) -> Result<Grid, String> {
    let mut fitting = tables
        .into_iter()
        .filter(|table| headers.iter().all(|name| table.column(name).is_ok()));
    match (fitting.next(), fitting.next()) {
        (Some(only), None) => Ok(only),
        (None, _) => Err(format!(
            "There is no table with the columns {}.",
            headers.join(", ")
        )),
        _ => Err(format!(
            "Several tables have the columns {}, so it is not clear which is meant.",
            headers.join(", ")
        )),
    }
}

pub fn add_filters(language: &mut Environment<'static>) {
    type Rows = Serde<Vec<Vec<Value>>>;
    fn given(result: Result<impl Serialize, String>) -> Result<minijinja::Value, Error> {
        let value = result.map_err(|why| Error::new(ErrorKind::InvalidOperation, why))?;
        Ok(Serde(value).into())
    }
    let as_number =
        |value: &Value| number(&words(value)).ok_or(format!("“{}” is not a number", words(value)));
    language.add_filter("rows", |grid: Serde<Grid>, names: Rest<String>| {
        given(grid.cells(&names))
    });
    language.add_filter("table", |text: String, headers: Rest<String>| {
        given(table_with(markdown_tables(&text), &headers))
    });
    language.add_filter("column", |grid: Serde<Grid>, name: String| {
        given(grid.cells(&[name]).map(|rows| rows.concat()))
    });
    language.add_filter("as_numbers", |grid: Serde<Grid>, names: Rest<String>| {
        given(grid.plain(&names, true))
    });
    language.add_filter("as_plain", |grid: Serde<Grid>, names: Rest<String>| {
        given(grid.plain(&names, false))
    });
    language.add_filter(
        "where",
        |grid: Serde<Grid>, name: String, value: Serde<Value>| {
            given(grid.only(&name, &words(&value)))
        },
    );
    language.add_filter("total", |grid: Serde<Grid>, name: String| {
        given(grid.total(&name))
    });
    language.add_filter(
        "numbers",
        |grid: Serde<Grid>, name: String, between: Option<String>| {
            given(grid.numbers(&name).map(|all| match between {
                // No numbers must still make a sum.
                Some(plus) if all.is_empty() && plus.trim() == "+" => json!("0"),
                Some(between) => json!(all.iter().map(words).collect::<Vec<_>>().join(&between)),
                None => json!(all),
            }))
        },
    );
    language.add_filter("csv", |rows: Rows, separator: Option<String>| {
        csv(&rows, separator.as_deref().unwrap_or(","))
    });
    language.add_filter("round_of", |rounds: Serde<Vec<Value>>, key: String| {
        let is_it = |round: &&Value| {
            let mut parts = round["cells"]
                .as_array()
                .into_iter()
                .flatten()
                .chain([*round, &round["control"]]);
            parts.any(|part| words(part) == key)
        };
        given(
            rounds
                .iter()
                .find(is_it)
                .ok_or(format!("no row was “{key}” this time")),
        )
    });
    language.add_filter("markdown", |rows: Rows| markdown(&rows));
    language.add_filter("number", move |value: Serde<Value>| {
        given(as_number(&value))
    });
    language.add_filter(
        "fixed",
        move |value: Serde<Value>,
              places: usize,
              thousands: Option<String>,
              point: Option<String>| {
            let marks = (thousands.unwrap_or_default(), point.unwrap_or(".".into()));
            given(
                as_number(&value)
                    .map(|it| fixed(it.as_f64().unwrap_or_default(), places, &marks.0, &marks.1)),
            )
        },
    );
}
