//! What expressions can do with a table: any value that has `headers` and `rows`.

use std::{ops::ControlFlow, slice::from_ref, sync::LazyLock};

use deskhand_table::{
    Case, Cases, Decimal, Kind, Options, Record, RowName, Source, Sum, Table, Units, is_meant_by,
    key, label,
};
use minijinja::{
    Environment, Error, ErrorKind, State,
    value::{Rest, Serde},
};
use regex::Regex;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::{new_reading, template::words};

const SETTLING: &str = "In an expression, options go after the table, as in `table | options({…})`";

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Grid {
    pub headers: Vec<String>,
    pub rows: Vec<Vec<Value>>,
    /// From a tool that has read the table already, and so has settled all but these.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub doubts: Option<Vec<Doubt>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub options: Option<Options>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Doubt {
    columns: Vec<usize>,
    about: About,
    message: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum About {
    Rows,
    Cells,
    /// `where` may have left only one of them.
    Units,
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
            ..Self::default()
        }
    }
}

impl Grid {
    fn column(&self, name: &str) -> Result<usize, String> {
        let is_it = |header: &String| key(header) == key(name);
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

    /// Fails if it is in doubt which of its rows count.
    pub fn require_rows(&self) -> Result<(), String> {
        let doubt = self
            .doubts
            .iter()
            .flatten()
            .find(|it| it.about == About::Rows);
        doubt.map_or(Ok(()), |doubt| Err(doubt.message.clone()))
    }

    fn places(&self, names: &[String]) -> Result<Vec<usize>, String> {
        names.iter().map(|name| self.column(name)).collect()
    }

    /// By the one reader for tables.
    fn table(&self) -> Result<Table, String> {
        // The reader would drop an empty column without a header.
        let named = |(at, name): (usize, &String)| match name.trim() {
            "" => format!("column_{}", at + 1).into(),
            name => name.into(),
        };
        let headers: Vec<Value> = self.headers.iter().enumerate().map(named).collect();
        let records = [&headers]
            .into_iter()
            .chain(&self.rows)
            .zip(1..)
            .map(|(row, line)| {
                let mut record = Record::new(line);
                for cell in row.iter().take(headers.len()) {
                    record.push(&words(cell), cell.is_number());
                }
                record
            });
        let mut options = self.options.clone().unwrap_or_default();
        (options.header_row, options.table) = (Some(1), options.table.or(Some(0)));
        if let Some(doubts) = &self.doubts {
            options.keep_rows = Some((2..).take(self.rows.len()).map(RowName::Line).collect());
            if doubts.iter().all(|it| it.about != About::Cells) {
                options.decimal = options.decimal.or(Some(Decimal::Point));
            }
            let is_settled = doubts.iter().all(|it| it.about != About::Units);
            options.units = options.units.or(is_settled.then_some(Units::Ignore));
        }
        let source = Source::records("The table", records.collect());
        Table::open(source, &options).map_err(|error| error.message)
    }

    /// Without its totals, and with these columns as bare digits or ISO dates.
    pub fn plain(&self, names: &[String], as_numbers: bool) -> Result<Self, String> {
        let wanted = self.places(names)?;
        if self.rows.is_empty() {
            return Ok(self.clone());
        }
        let mut table = self.table()?;
        if as_numbers {
            let mut given = self
                .doubts
                .iter()
                .flatten()
                .filter(|it| it.about != About::Units);
            if let Some(doubt) = given.find(|it| it.columns.iter().any(|at| wanted.contains(at))) {
                return Err(doubt.message.clone());
            }
            for (at, column) in table.columns.iter().enumerate() {
                if wanted.contains(&column.place)
                    && column.kind == Kind::Number
                    && column.doubt.is_none()
                    && column.flaw.is_none()
                {
                    let checked = table.require(at, Kind::Number);
                    checked.map_err(|error| format!("{} {SETTLING}", error.message))?;
                }
            }
        }
        let skips_text = self
            .options
            .as_ref()
            .is_some_and(|it| it.unreadable.is_some());
        let (mut rows, mut problem) = (Vec::new(), None);
        let reading = table.each_row(|columns, row| {
            let cell = |at: usize| {
                let Some(column) = columns.iter().find(|column| column.place == at) else {
                    return Ok("".into());
                };
                let cell = row.cell(column);
                if !wanted.contains(&at) {
                    return Ok(cell.text.into());
                }
                let (plain, header) = (column.plain(cell), &self.headers[at]);
                match (&column.doubt, row.value(column)) {
                    (Some(doubt), _) => Err(format!(
                        "“{}” under {header} can be read in two ways. {doubt} {SETTLING}",
                        cell.text
                    )),
                    _ if !as_numbers => Ok(plain.as_ref().into()),
                    (_, deskhand_table::Value::Missing) => Ok(Value::Null),
                    (_, deskhand_table::Value::Unreadable(_)) if skips_text => Ok(Value::Null),
                    (_, value @ deskhand_table::Value::Number(_)) => {
                        Ok(number(&column.plain_value(cell, value)).into())
                    }
                    _ => (column.kind != Kind::Date)
                        .then(|| number(&plain))
                        .flatten()
                        .ok_or_else(|| format!("“{}” under {header} is not a number", cell.text)),
                }
            };
            match (0..self.headers.len()).map(cell).collect() {
                Ok(row) => rows.push(row),
                Err(why) => problem = Some(why),
            }
            ControlFlow::Continue(())
        });
        reading.map_err(|error| error.message)?;
        let plain = Self {
            headers: self.headers.clone(),
            rows,
            doubts: self.doubts.clone(),
            options: self.options.clone(),
        };
        problem.map_or(Ok(plain), Err)
    }

    /// How version 0.1.0 read one of these columns otherwise.
    pub fn new_reading(&self, names: &[String]) -> Option<String> {
        let (wanted, table) = (self.places(names).ok()?, self.table().ok()?);
        let columns = table.columns.iter().filter(|it| wanted.contains(&it.place));
        columns.filter_map(|it| it.new_reading.clone()).next()
    }

    /// Itself, unless a routine for version 0.1.0 would get other values from it.
    fn as_before(&self, state: &State, names: &[String]) -> Result<&Self, String> {
        let is_old = state
            .lookup(new_reading::UNCONFIRMED)
            .is_some_and(|it| it.is_true());
        match is_old.then(|| self.new_reading(names)).flatten() {
            Some(change) => Err(format!("{} {SETTLING}", new_reading::stop(&change))),
            None => Ok(self),
        }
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
        Ok(Sum::of(self.numbers(name)?.iter().filter_map(Value::as_f64)).rounded())
    }

    pub fn only(&self, name: &str, value: &str) -> Result<Self, String> {
        let (at, mut only) = (self.column(name)?, self.clone());
        let mut doubts = self.doubts.iter().flatten();
        if let Some(doubt) = doubts.find(|it| it.about == About::Cells && it.columns == [at]) {
            return Err(doubt.message.clone());
        }
        let (value, case) = (label(value), self.options.as_ref().and_then(|it| it.case));
        let (folded, mut twin) = (Cases::folded(&value), None);
        only.rows.retain(|row| {
            let Some(own) = row.get(at).map(|cell| label(&words(cell)).into_owned()) else {
                return false;
            };
            let is_twin = own != value && Cases::folded(&own) == folded;
            twin = is_twin.then(|| own.clone()).or(twin.take());
            is_meant_by(&own, &value) || (is_twin && case == Some(Case::Ignore))
        });
        if let Some(twin) = twin.filter(|_| case.is_none()) {
            return Err(format!("{} {SETTLING}", Cases::doubt(name, &twin, &value)));
        }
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
    let cell = |cell: &Value| {
        let text = words(cell);
        // Only a pair is taken for emphasis.
        let pairs = ['*', '_', '`']
            .into_iter()
            .filter(|it| text.matches(*it).count() > 1);
        let marks = pairs.chain(['|']);
        marks.fold(text.replace('\n', " "), |text, it| {
            text.replace(it, &format!("\\{it}"))
        })
    };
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

/// As the reader for tables gives a coloured cell.
fn without_colours(cell: String) -> String {
    static MARK: LazyLock<Option<Regex>> = LazyLock::new(|| {
        Regex::new(r" ?\[Filled \w+\]|\[(?:Highlighted \w+|In red): ([^\]]*)\]").ok()
    });
    (MARK.as_ref()).map_or(cell.clone(), |it| it.replace_all(&cell, "$1").into())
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
                rows: rows
                    .filter(|row| row.iter().any(|it| !it.is_empty()))
                    .map(|row| row.into_iter().map(without_colours).collect())
                    .collect(),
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

/// Also as a cell has it, as in "1,300.00" or "12 €".
fn as_number(value: &Value) -> Result<Value, String> {
    let text = words(value);
    let as_a_cell = || {
        let grid = Grid {
            headers: vec!["Figure".into()],
            rows: vec![vec![value.clone()]],
            ..Grid::default()
        };
        grid.numbers("Figure").ok()?.pop()
    };
    (number(&text).or_else(as_a_cell))
        .ok_or(format!("“{text}” is not a number, or not clearly one"))
}

pub fn add_filters(language: &mut Environment<'static>) {
    type Rows = Serde<Vec<Vec<Value>>>;
    fn given(result: Result<impl Serialize, String>) -> Result<minijinja::Value, Error> {
        let value = result.map_err(|why| Error::new(ErrorKind::InvalidOperation, why))?;
        Ok(Serde(value).into())
    }
    language.add_filter("rows", |grid: Serde<Grid>, names: Rest<String>| {
        given(grid.require_rows().and_then(|()| grid.cells(&names)))
    });
    language.add_filter("table", |text: String, headers: Rest<String>| {
        given(table_with(markdown_tables(&text), &headers))
    });
    language.add_filter("column", |grid: Serde<Grid>, name: String| {
        given(grid.cells(&[name]).map(|rows| rows.concat()))
    });
    language.add_filter(
        "as_numbers",
        |state: &State, grid: Serde<Grid>, names: Rest<String>| {
            given(
                grid.as_before(state, &names)
                    .and_then(|it| it.plain(&names, true)),
            )
        },
    );
    language.add_filter(
        "as_plain",
        |state: &State, grid: Serde<Grid>, names: Rest<String>| {
            given(
                grid.as_before(state, &names)
                    .and_then(|it| it.plain(&names, false)),
            )
        },
    );
    language.add_filter("options", |grid: Serde<Grid>, options: Serde<Options>| {
        let options = Some(options.0);
        given(Ok(Grid { options, ..grid.0 }))
    });
    language.add_filter(
        "where",
        |grid: Serde<Grid>, name: String, value: Serde<Value>| {
            given(grid.only(&name, &words(&value)))
        },
    );
    language.add_filter("total", |state: &State, grid: Serde<Grid>, name: String| {
        given(
            grid.as_before(state, from_ref(&name))
                .and_then(|it| it.total(&name)),
        )
    });
    language.add_filter(
        "numbers",
        |state: &State, grid: Serde<Grid>, name: String, between: Option<String>| {
            let numbers = grid
                .as_before(state, from_ref(&name))
                .and_then(|it| it.numbers(&name));
            given(numbers.map(|all| match between {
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

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use crate::template::{Values, evaluate};

    fn of(rows: &[[&str; 2]], filters: &str) -> Result<Value, String> {
        let table = json!({ "headers": ["Item", "Cost"], "rows": rows });
        let values = Values::from_iter([("table".into(), table)]);
        evaluate(&format!("table | {filters}"), &values)
    }

    #[test]
    fn a_pages_total_is_right_or_stops() {
        let thirds = [
            ["A", "33.33"],
            ["B", "33.33"],
            ["C", "33.33"],
            ["Total", "100.00"],
        ];
        assert_eq!(of(&thirds, "total('Cost')"), Ok(json!(99.99)));
        let euros = [["A", "1.234 €"], ["B", "2.500 €"], ["C", "800 €"]];
        assert!(
            of(&euros, "total('Cost')")
                .unwrap_err()
                .contains("two ways")
        );
        let settled = "options({'decimal': 'comma'}) | total('Cost')";
        assert_eq!(of(&euros, settled), Ok(json!(4534.0)));
        let page =
            "| Item | Cost |\n| --- | --- |\n| A | 10 [Filled green] |\n| B | [In red: 25] |";
        let values = Values::from_iter([("page".into(), page.into())]);
        assert_eq!(
            evaluate("page | table('Cost') | total('Cost')", &values),
            Ok(json!(35.0))
        );
        let unsure = [["A", "10"], ["B", "20 [Maybe struck]"], ["C", "35"]];
        assert!(
            of(&unsure, "total('Cost')")
                .unwrap_err()
                .contains("Maybe struck")
        );
    }

    #[test]
    fn a_cell_is_a_number_as_a_person_reads_it_unless_that_is_in_doubt() {
        let number = |text: &str| evaluate(&format!("'{text}' | number"), &Values::new());
        assert_eq!(number("1,300.50"), Ok(json!(1300.5)));
        assert_eq!(number("1.300,50 €"), Ok(json!(1300.5)));
        assert!(
            ["", "ask Pat", "1.234 €"]
                .map(number)
                .iter()
                .all(Result::is_err)
        );
    }

    #[test]
    fn where_finds_what_a_person_would() {
        let sum = |rows: &[[&str; 2]], value: &str| {
            of(rows, &format!("where('Item', '{value}') | total('Cost')"))
        };
        let days = [
            ["2026-03-31T09:00:00", "1"],
            ["2026-03-31", "20"],
            ["2026-04-01", "300"],
        ];
        assert_eq!(sum(&days, "2026-03-31"), Ok(json!(21.0)));
        let labels = [["Café ", "1"], ["Cafe\u{301}", "20"], ["Tea", "300"]];
        assert_eq!(sum(&labels, "Café"), Ok(json!(21.0)));
        assert_eq!(sum(&[["0.2", "1"], ["0.07", "20"]], "20%"), Ok(json!(1.0)));
        let cases = [["North", "1"], ["north", "20"], ["South", "300"]];
        assert!(sum(&cases, "North").unwrap_err().contains("case"));
        let settled = "options({'case': 'ignore'}) | where('Item', 'North') | total('Cost')";
        assert_eq!(of(&cases, settled), Ok(json!(21.0)));
    }
}
