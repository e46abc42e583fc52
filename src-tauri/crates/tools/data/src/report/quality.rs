//! What each column holds, and what is missing or repeated.

use std::{
    collections::{HashMap, HashSet},
    hash::{DefaultHasher, Hash, Hasher},
    ops::ControlFlow,
};

use deskhand_table::{Kind, Table, Value};
use deskhand_tool::{counted, shortened};
use serde_json::json;

use crate::{
    Result,
    analysis::Finding,
    show::{Grid, figure},
};

/// Past this many different values, a column's are no longer counted.
const COUNTED: usize = 10_000;

pub(super) struct Quality {
    /// For each column, how often each value comes.
    counts: Vec<HashMap<String, usize>>,
    /// For each column of dates, the first and the last.
    spans: Vec<Option<(jiff::civil::DateTime, jiff::civil::DateTime)>>,
    repeated_rows: usize,
}

impl Quality {
    pub fn of(table: &mut Table) -> Result<Self> {
        let width = table.columns.len();
        let (mut counts, mut spans, mut rows) = (
            vec![HashMap::<String, usize>::new(); width],
            vec![None; width],
            HashSet::new(),
        );
        table.each_row(|columns, row| {
            let mut hasher = DefaultHasher::new();
            for ((column, counts), span) in columns.iter().zip(&mut counts).zip(&mut spans) {
                row.cell(column).text.hash(&mut hasher);
                let value = row.value(column);
                if let Value::Date(moment) = value {
                    let (first, last) = span.unwrap_or((moment.civil, moment.civil));
                    *span = Some((first.min(moment.civil), last.max(moment.civil)));
                }
                if counts.len() <= COUNTED && value != Value::Missing {
                    let text = match value {
                        Value::Number(number) => number.to_string(),
                        _ => column.plain(row.cell(column)).into_owned(),
                    };
                    *counts.entry(text).or_default() += 1;
                }
            }
            rows.insert(hasher.finish());
            ControlFlow::Continue(())
        })?;
        for at in table.of_kind(Kind::Text) {
            let mut labels = Vec::from_iter(counts[at].drain());
            labels.sort();
            // Without the option, they are among the faults that the report is there to name.
            let _ = table.settle_case(at, labels.iter_mut().map(|it| &mut it.0));
            for (label, count) in labels {
                *counts[at].entry(label).or_default() += count;
            }
        }
        Ok(Self {
            counts,
            spans,
            repeated_rows: table.rows - rows.len(),
        })
    }

    pub fn distinct(&self, at: usize) -> usize {
        self.counts[at].len()
    }

    pub fn finding(&self, table: &Table) -> Finding {
        let mut grid = Grid::new([
            "column",
            "holds",
            "missing",
            "unreadable",
            "different",
            "range or commonest",
        ]);
        let (mut data, mut lines) = (Vec::new(), Vec::new());
        for ((column, counts), span) in table.columns.iter().zip(&self.counts).zip(&self.spans) {
            let distinct = Some(counts.len()).filter(|count| *count <= COUNTED);
            let mut commonest: Vec<(&String, &usize)> = counts
                .iter()
                .filter(|(_, count)| **count > 1 && distinct.is_some())
                .collect();
            commonest.sort_by_key(|(value, count)| (usize::MAX - **count, *value));
            commonest.truncate(if column.kind == Kind::Text { 3 } else { 0 });
            let mostly = match span {
                Some((first, last)) => format!("{} to {}", first.date(), last.date()),
                None => commonest
                    .iter()
                    .map(|(value, count)| format!("{} ({count})", shortened(value, 30)))
                    .collect::<Vec<_>>()
                    .join(", "),
            };
            let missing = match column.missing {
                0 => "0".into(),
                count => format!(
                    "{count} ({}%)",
                    figure((count as f64 * 1000.0 / table.rows as f64).round() / 10.0)
                ),
            };
            let different = distinct.map_or(format!("over {COUNTED}"), |count| count.to_string());
            grid.row(
                &column.name,
                [
                    column.kind.name().into(),
                    missing,
                    column.unreadable.to_string(),
                    different,
                    mostly,
                ],
            );
            if distinct == Some(1) && table.rows > 1 {
                lines.push(format!("\"{}\" has only one value.", column.name));
            }
            data.push(json!({
                "name": column.name,
                "type": column.kind.name(),
                "missing": column.missing,
                "unreadable": column.unreadable,
                "distinct": distinct,
                "commonest": commonest,
            }));
        }
        lines.insert(
            0,
            format!(
                "Repeats of an earlier row: {}.",
                counted(self.repeated_rows, "row")
            ),
        );
        let data = json!({ "columns": data, "duplicate_rows": self.repeated_rows });
        Finding {
            text: format!("{}\n{}", grid.text(), lines.join("\n")),
            data,
            grid,
        }
    }
}
