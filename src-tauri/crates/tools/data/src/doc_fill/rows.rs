//! The values and the name of each file that is filled in.

use std::{collections::BTreeSet, ops::ControlFlow};

use deskhand_office::fill::{Value, Values, expanded, position};
use deskhand_table::{self as table, Column, Moment, Options, Row, Scope, Table};
use deskhand_tool::{PlanCx, ToolError, alike, blocking};

use crate::{
    Result,
    input::{self, Pick},
    limits, show,
    work::UserFile,
};

pub(super) fn given((name, value): (String, serde_json::Value)) -> Result<(String, Option<Value>)> {
    if value.is_array() || value.is_object() {
        return Err(ToolError::invalid(format!(
            "The value for \"{name}\" must be text, a number, true, false or null."
        )));
    }
    let text = show::plain(&value);
    let value = (!value.is_null()).then(|| Value {
        number: text.parse().ok().filter(|it: &f64| it.is_finite()),
        date: Moment::certain(&text).map(|it| it.to_string()),
        format: None,
        text,
    });
    Ok((name, value))
}

/// With the notes on how it was read.
pub(super) async fn read(
    file: UserFile,
    pick: Pick,
    options: Options,
    cx: &PlanCx,
) -> Result<(Vec<Values>, Vec<String>)> {
    let options = Options {
        keeps_formats: true,
        ..options
    };
    let mut sheets = input::of_file(file, pick, options, cx.places()).await?;
    let (has_others, unread) = (sheets.len() > 1, sheets.swap_remove(0));
    let sheet = unread.sheet.clone().filter(|_| has_others);
    blocking(move || {
        let mut table = unread.read(Table::open)?;
        let (name, most) = (table.name().to_owned(), limits::FILLED_FILES);
        let doubts = table.doubts.iter().filter(|it| it.scope != Scope::Cells);
        let doubts = Vec::from_iter(doubts.map(|it| &*it.message));
        match table.rows {
            _ if !doubts.is_empty() => return Err(ToolError::invalid(doubts.join("\n"))),
            0 => {
                return Err(ToolError::invalid(format!(
                    "{name} has no rows under its header."
                )));
            }
            rows if rows > most => {
                return Err(ToolError::over_limit(format!(
                    "{name} has {rows} rows, and the limit is {most} files a call. Split the table."
                )));
            }
            _ => {}
        }
        // What a column holds does not matter here, as its cells are only copied.
        table.notes.retain(|it| !it.starts_with('"'));
        let mut all = Vec::new();
        table.each_row(|columns, row| {
            let cells = columns.iter().map(|it| (it.name.clone(), value(it, &row)));
            all.push(Values {
                cells: cells.collect(),
                row: Some(row.line()),
                given: Vec::new(),
            });
            ControlFlow::Continue(())
        })?;
        table.notes.extend(
            sheet.map(|it| format!("The rows are those of sheet \"{it}\"; `sheet` picks another.")),
        );
        Ok((all, table.notes.clone()))
    })
    .await
}

fn value(column: &Column, row: &Row) -> Option<Value> {
    const ERRORS: [&str; 7] = [
        "#N/A", "#REF!", "#VALUE!", "#DIV/0!", "#NAME?", "#NUM!", "#SPILL!",
    ];
    let cell = row.cell(column);
    let (text, format) = (cell.text.trim(), cell.format());
    let (number, date) = match row.value(column) {
        _ if text.is_empty() || ERRORS.contains(&text) => return None,
        _ if cell.is_number => (text.parse().ok(), None),
        table::Value::Number(number) => (Some(number), None),
        table::Value::Date(moment) => (None, Some(moment)),
        _ => (None, Moment::certain(text)),
    };
    // A sheet gives its own dates and times in ISO 8601. Any other text was typed, and stays so.
    let is_moment = !["", "@"].contains(&format)
        && (text.parse::<jiff::civil::DateTime>().is_ok() && text.contains('-')
            || text.parse::<jiff::civil::Time>().is_ok() && text.contains(':'));
    Some(Value {
        text: text.into(),
        number,
        date: date.map(|it| it.to_string()),
        format: (cell.is_number || is_moment).then(|| format.into()),
    })
}

/// One for each, and no two alike.
pub(super) fn paths(pattern: &str, all: &[Values]) -> Result<Vec<String>> {
    let (mut paths, mut taken) = (Vec::new(), BTreeSet::new());
    for values in all {
        let (mut has_column, mut problem) = (false, None);
        let path = expanded(pattern, |name| {
            let row = values.row?;
            let Some(at) = position(&values.cells, name) else {
                problem = Some(format!("`destination` has {{{name}}}, which is no column."));
                return None;
            };
            let text = values.cells[at]
                .1
                .as_ref()
                .map(|it| safe(&it.text))
                .unwrap_or_default();
            if text.is_empty() {
                problem = Some(format!(
                    "Row {row} has nothing in \"{name}\" to name its file by."
                ));
            }
            has_column = true;
            Some(text)
        });
        if !has_column && all.len() > 1 {
            problem.get_or_insert(format!("The table has {} rows, so `destination` needs a column in braces that names each file.", all.len()));
        }
        if let Some(problem) = problem {
            let columns = Vec::from_iter(values.cells.iter().map(|it| format!("{{{}}}", it.0)));
            return Err(ToolError::invalid(format!(
                "{problem} It can have {}.",
                columns.join(", ")
            )));
        }
        let (stem, ending) = path.rsplit_once('.').unwrap_or((&path, ""));
        let numbered = (2..).map(|number| format!("{stem} ({number}).{ending}"));
        let mut names = [path.clone()].into_iter().chain(numbered);
        // Most systems heed neither case nor how an accent is written.
        paths.extend(names.find(|it| taken.insert(alike::plain(it).to_lowercase())));
    }
    Ok(paths)
}

/// A cell's text as a part of a file's name on any system.
fn safe(text: &str) -> String {
    let text = alike::plain(text).replace(['/', '\\', ':'], "-");
    let words =
        text.split(|it: char| it.is_whitespace() || it.is_control() || "*?\"<>|".contains(it));
    let text = Vec::from_iter(words.filter(|it| !it.is_empty())).join(" ");
    let text = text[..text.floor_char_boundary(80)].trim_matches([' ', '.', '~', '-']);
    let stem = text.split('.').next().unwrap_or_default().to_uppercase();
    let is_port = stem.len() == 4
        && ["COM", "LPT"].contains(&stem.trim_end_matches(|it: char| it.is_ascii_digit()));
    match is_port || ["CON", "PRN", "AUX", "NUL"].contains(&&*stem) {
        true => format!("_{text}"),
        false => text.into(),
    }
}
