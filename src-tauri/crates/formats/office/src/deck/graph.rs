//! A fenced `chart` block, as a native chart and the workbook that holds its values.

use deskhand_documents::{
    Address,
    child::Failure,
    write::{
        Draft, Entry, NewSheet,
        draft::{Block, words},
        xlsx,
    },
};
use deskhand_table::{Decimal, Number, read_number};
use deskhand_tool::shortened;

use crate::chart::{Chart, Kind, Source};

const SHEET: &str = "Sheet1";
const SPELLING: &str = "Write ```chart and its kind (column, bar, line, area, pie or scatter, perhaps with stacked), an optional line with its title, and a Markdown table with the labels in its first column.";

pub(super) struct Graph {
    kind: Kind,
    is_stacked: bool,
    pub title: String,
    /// The labels, and then each series.
    columns: Vec<Column>,
}

struct Column {
    name: String,
    /// Absent for texts.
    format: Option<String>,
    values: Vec<String>,
}

impl Graph {
    /// `fence` has the words after "chart". The error is a whole sentence.
    pub fn parse(fence: &[&str], text: &str) -> Result<Self, String> {
        let (mut kind, mut is_stacked) = (Kind::Column, false);
        for word in fence {
            match *word {
                "column" => kind = Kind::Column,
                "bar" => kind = Kind::Bar,
                "line" => kind = Kind::Line,
                "area" => kind = Kind::Area,
                "pie" => kind = Kind::Pie,
                "scatter" => kind = Kind::Scatter,
                "stacked" => is_stacked = true,
                _ => {
                    return Err(format!(
                        "“{}” is no kind of chart. {SPELLING}",
                        shortened(word, 40)
                    ));
                }
            }
        }
        let unread = || format!("The chart cannot be read. {SPELLING}");
        let blocks = match text.trim() {
            "" => Vec::new(),
            text => Draft::parse(text).map_err(|it| it.to_string())?.blocks,
        };
        let (title, rows) = match &blocks[..] {
            [Block::Table(_, rows)] => (String::new(), rows),
            [
                Block::Paragraph(_, title) | Block::Heading(_, title),
                Block::Table(_, rows),
            ] => (words(title), rows),
            _ => return Err(unread()),
        };
        let is_setting = ["type:", "kind:"]
            .iter()
            .any(|it| title.to_lowercase().starts_with(it));
        if rows.len() < 2 || rows[0].len() < 2 || title.contains('\n') || is_setting {
            return Err(unread());
        }
        let cell = |row: &Vec<Vec<_>>, at: usize| {
            row.get(at)
                .map(|it| words(it).trim().into())
                .unwrap_or_default()
        };
        let column = |at| Column {
            name: cell(&rows[0], at),
            format: None,
            values: rows[1..].iter().map(|row| cell(row, at)).collect(),
        };
        let mut columns: Vec<Column> = (0..rows[0].len()).map(column).collect();
        read_numbers(&mut columns[usize::from(kind != Kind::Scatter)..])?;
        let is_negative = columns[1].values.iter().any(|it| it.starts_with('-'));
        if kind == Kind::Pie && (columns.len() > 2 || is_negative) {
            return Err(
                "A pie shows one column of values, none of them below zero. Use a column chart."
                    .into(),
            );
        }
        let sum: f64 = columns[1]
            .values
            .iter()
            .filter_map(|it| it.parse::<f64>().ok())
            .sum();
        let is_percent = columns[1]
            .format
            .as_ref()
            .is_some_and(|it| it.contains('%'));
        if kind == Kind::Pie && is_percent && (sum - 100.0).abs() > 2.0 {
            return Err(format!(
                "The pie's shares add up to {sum:.0}%, so it would show other figures than these. Add the rest, or use a bar chart."
            ));
        }
        // A single series has no legend to name it.
        let title = match title.strip_prefix("title:").unwrap_or(&title).trim() {
            "" if columns.len() == 2 => columns[1].name.clone(),
            title => title.into(),
        };
        Ok(Self {
            kind,
            is_stacked,
            title,
            columns,
        })
    }

    pub fn labels(&self) -> usize {
        self.columns[0].values.len()
    }

    pub fn chart(&self, text_size: u32) -> Chart {
        let cells = |at: usize, from: usize, to: usize| {
            let [from, to] = [from, to].map(|row| Address {
                row: row as u32,
                column: at as u32,
            });
            Source::formula(SHEET, from, to)
        };
        let values = |at: usize| Source {
            formula: cells(at, 1, self.labels()),
            format: self.columns[at].format.clone(),
            values: self.columns[at].values.clone(),
        };
        let name = |at: usize| Source {
            formula: cells(at, 0, 0),
            format: None,
            values: vec![self.columns[at].name.clone()],
        };
        Chart {
            kind: self.kind,
            title: self.title.clone(),
            is_stacked: self.is_stacked,
            labels: values(0),
            series: (1..self.columns.len())
                .map(|at| (name(at), values(at)))
                .collect(),
            text_size,
        }
    }

    pub fn workbook(&self) -> crate::Result<Vec<u8>> {
        let entry = |column: &Column, at: usize| {
            let entry = match (&column.values[at], &column.format) {
                (text, None) => Entry::Text(text.clone()),
                (digits, _) => digits.parse().map_or(Entry::Empty, Entry::Number),
            };
            (entry, column.format.clone())
        };
        let row = |at| {
            self.columns
                .iter()
                .map(|column| entry(column, at))
                .collect()
        };
        let sheet = NewSheet {
            name: SHEET.into(),
            headers: self.columns.iter().map(|it| it.name.clone()).collect(),
            rows: (0..self.labels()).map(row).collect(),
        };
        xlsx(&[sheet]).map_err(|why| Failure::Invalid(format!("cannot hold the chart. {why}")))
    }
}

/// Makes bare digits of the cells, and a number format of their unit.
fn read_numbers(columns: &mut [Column]) -> Result<(), String> {
    let given = || {
        columns
            .iter()
            .flat_map(|it| &it.values)
            .filter(|it| !it.is_empty())
    };
    let unread =
        |decimal| given().find(|it| read_number(it).and_then(|it| it.value(decimal)).is_none());
    let decimal = match (unread(Decimal::Point), unread(Decimal::Comma)) {
        (None, _) => Decimal::Point,
        (_, None) => Decimal::Comma,
        (Some(cell), _) => {
            return Err(format!(
                "The chart's value “{}” is not a number. Write it as 1234.5, or leave the cell empty.",
                shortened(cell, 40)
            ));
        }
    };
    let is_large = given()
        .filter_map(|it| read_number(it)?.value(decimal))
        .any(|it| it.abs() >= 1000.0);
    for column in columns {
        let numbers: Vec<Option<Number>> = column.values.iter().map(|it| read_number(it)).collect();
        let mut units = numbers
            .iter()
            .flatten()
            .map(|it| it.unit.as_str())
            .filter(|it| !it.is_empty());
        let unit = units.next().unwrap_or_default();
        if let Some(other) = units.find(|it| *it != unit) {
            return Err(format!(
                "The chart's column “{}” mixes {unit} and {other}. Give it in one unit.",
                column.name
            ));
        }
        let values: Vec<Option<f64>> = numbers
            .iter()
            .map(|it| it.as_ref()?.value(decimal))
            .collect();
        let is_whole = values.iter().flatten().all(|it| it.fract() == 0.0);
        let is_years = column.values.iter().all(|it| {
            it.parse()
                .is_ok_and(|year: u32| (1900..2200).contains(&year))
        });

        // Along an axis of small values, the steps are fractions.
        let is_small = values.iter().flatten().all(|it| it.abs() < 10.0);
        let digits = if is_whole && is_large && !is_years && !is_small {
            "#,##0"
        } else {
            "General"
        };
        let is_before = column
            .values
            .iter()
            .any(|it| it.trim_start_matches(['-', '(']).starts_with(unit));
        column.format = Some(match unit.replace('"', "") {
            unit if unit.is_empty() => digits.into(),
            unit if is_before => format!("\"{unit}\"{digits}"),
            unit if unit == "%" => format!("{digits}\"%\""),
            unit => format!("{digits}\" {unit}\""),
        });
        column.values = values
            .iter()
            .map(|it| it.map(|it| it.to_string()).unwrap_or_default())
            .collect();
    }
    Ok(())
}
