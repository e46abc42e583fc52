//! Each numeric column's centre, spread and outliers.

use deskhand_table::{Column, Sum, Table};
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, json};

use super::{Finding, maths};
use crate::show::{Grid, figure, figures};

const LISTED_OUTLIERS: usize = 10;

#[derive(Clone, Copy, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Outliers {
    #[default]
    Iqr,
    Zscore,
}

#[derive(Serialize)]
struct Summary {
    count: usize,
    missing: usize,
    unreadable: usize,
    sum: f64,
    min: f64,
    max: f64,
    mean: f64,
    median: f64,
    std_dev: f64,
    q1: f64,
    q3: f64,
    confidence_interval: [f64; 2],
    outlier_count: usize,
    outlier_bounds: [f64; 2],
    /// The farthest.
    outliers: Vec<f64>,
}

impl Summary {
    fn of(mut values: Vec<f64>, unreadable: usize, method: Outliers, level: f64) -> Self {
        let rows = values.len();
        values.retain(|value| !value.is_nan());
        let (count, mean) = (values.len() as f64, maths::mean(&values));
        let squares = maths::squares(&values, mean);
        let std_dev = if values.len() > 1 {
            (squares / (count - 1.0)).sqrt()
        } else {
            f64::NAN
        };
        let margin = maths::critical(level, count - 1.0) * std_dev / count.sqrt();
        let (min, max) = maths::extent(values.iter().copied());
        let [q1, median, q3] = maths::quartiles(&mut values);
        let (from, to, reach) = match method {
            Outliers::Iqr => (q1, q3, 1.5 * (q3 - q1)),
            Outliers::Zscore => (mean, mean, 3.0 * (squares / count).sqrt()),
        };
        let (low, high) = (from - reach, to + reach);
        let mut outliers: Vec<f64> = values
            .iter()
            .copied()
            .filter(|it| *it < low || *it > high)
            .collect();
        let outlier_count = outliers.len();
        outliers.sort_unstable_by(|a, b| {
            (b - median)
                .abs()
                .total_cmp(&(a - median).abs())
                .then(a.total_cmp(b))
        });
        outliers.truncate(LISTED_OUTLIERS);
        Self {
            count: values.len(),
            missing: (rows - values.len()).saturating_sub(unreadable),
            unreadable,
            sum: Sum::of(values.iter().copied()).rounded(),
            min,
            max,
            mean,
            median,
            std_dev,
            q1,
            q3,
            confidence_interval: [mean - margin, mean + margin],
            outlier_count,
            outlier_bounds: [low, high],
            outliers,
        }
    }
}

pub(crate) fn of(
    table: &Table,
    columns: &[usize],
    values: Vec<Vec<f64>>,
    method: Outliers,
    level: f64,
) -> Finding {
    let interval = format!("{}% interval of the mean", figure(level * 100.0));
    let headers = [
        "column", "count", "missing", "min", "q1", "median", "q3", "max", "mean", "std dev", "sum",
        &interval, "outliers",
    ];
    let (mut grid, mut data, mut lines) = (Grid::new(headers), Map::new(), Vec::new());
    let columns: Vec<&Column> = columns.iter().map(|at| &table.columns[*at]).collect();
    let summary =
        |(column, values): (&&Column, _)| Summary::of(values, column.unreadable, method, level);
    let summaries: Vec<Summary> = columns.par_iter().zip(values).map(summary).collect();
    for (column, it) in columns.into_iter().zip(summaries) {
        let missing = match it.unreadable {
            0 => it.missing.to_string(),
            unreadable => format!("{} (+{unreadable} unreadable)", it.missing),
        };
        let middle = figures([
            it.min, it.q1, it.median, it.q3, it.max, it.mean, it.std_dev, it.sum,
        ]);
        let ends = [
            it.confidence_interval.map(figure).join(" to "),
            it.outlier_count.to_string(),
        ];
        grid.row(
            &column.name,
            [it.count.to_string(), missing]
                .into_iter()
                .chain(middle)
                .chain(ends),
        );
        if it.outlier_count > 0 {
            let which = if it.outlier_count > it.outliers.len() {
                "The farthest outliers"
            } else {
                "Outliers"
            };
            let listed: Vec<String> = figures(it.outliers.iter().copied()).collect();
            lines.push(format!(
                "{which} of {}: {}.",
                column.name,
                listed.join(", ")
            ));
        }
        data.insert(column.name.clone(), json!(it));
    }
    lines.push(match method {
        Outliers::Iqr => "The deviation is the sample's. An outlier lies more than 1.5 interquartile ranges outside the quartiles.".into(),
        Outliers::Zscore => "The deviation is the sample's. An outlier has a z-score beyond 3.".into(),
    });
    let others = table
        .columns
        .iter()
        .filter(|column| !data.contains_key(&column.name));
    let (mut words, mut rest) = (Vec::new(), Map::new());
    for column in others {
        words.push(format!(
            "{} ({}, {} missing)",
            column.name,
            column.kind.name(),
            column.missing
        ));
        rest.insert(
            column.name.clone(),
            json!({ "type": column.kind.name(), "missing": column.missing }),
        );
    }
    if !words.is_empty() {
        lines.push(format!("Not summarised: {}.", words.join(", ")));
    }
    let data = json!({ "columns": data, "other_columns": rest, "outlier_method": method, "confidence_level": level });
    Finding {
        text: format!("{}\n{}", grid.text(), lines.join("\n")),
        data,
        grid,
    }
}
