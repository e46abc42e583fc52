//! The correlation of each pair of columns, over the rows that have both.

use deskhand_table::Table;
use deskhand_tool::CancellationToken;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{Finding, go_on, maths};
use crate::{
    Result,
    show::{Grid, figure, figures},
};

const LISTED_PAIRS: usize = 45;

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Method {
    #[default]
    Pearson,
    Spearman,
}

#[derive(Serialize)]
pub(crate) struct Matrix {
    method: Method,
    columns: Vec<String>,
    matrix: Vec<Vec<f64>>,
    p_values: Vec<Vec<f64>>,
    /// How many rows each pair has.
    counts: Vec<Vec<usize>>,
}

impl Matrix {
    pub fn of(
        table: &Table,
        columns: &[usize],
        values: &[Vec<f64>],
        method: Method,
        stop: &CancellationToken,
    ) -> Result<Self> {
        let size = columns.len();
        let mut all = Self {
            method,
            columns: columns
                .iter()
                .map(|at| table.columns[*at].name.clone())
                .collect(),
            matrix: vec![vec![f64::NAN; size]; size],
            p_values: vec![vec![f64::NAN; size]; size],
            counts: vec![vec![0; size]; size],
        };
        let prepared = |values: Vec<f64>| {
            centred(if method == Method::Spearman {
                ranks(&values)
            } else {
                values
            })
        };
        let is_whole = |values: &&Vec<f64>| !values.iter().any(|value| value.is_nan());
        let whole: Vec<Option<Vec<f64>>> = values
            .iter()
            .map(|it| Some(it).filter(is_whole).cloned().map(prepared))
            .collect();
        for (a, b) in (0..size).flat_map(|a| (a..size).map(move |b| (a, b))) {
            go_on(stop)?;
            let (r, count) = match (&whole[a], &whole[b]) {
                (Some(x), Some(y)) => (pearson(x, y), x.len()),
                _ => {
                    let both = values[a]
                        .iter()
                        .zip(&values[b])
                        .filter(|(x, y)| !x.is_nan() && !y.is_nan());
                    let (x, y): (Vec<f64>, Vec<f64>) = both.map(|(x, y)| (*x, *y)).unzip();
                    let count = x.len();
                    (pearson(&prepared(x), &prepared(y)), count)
                }
            };
            let freedom = count as f64 - 2.0;
            let p = maths::p_value(r * (freedom / ((1.0 - r) * (1.0 + r))).sqrt(), freedom);
            for (row, column) in [(a, b), (b, a)] {
                (
                    all.matrix[row][column],
                    all.p_values[row][column],
                    all.counts[row][column],
                ) = (r, p, count);
            }
        }
        Ok(all)
    }

    /// The strongest first, and those without a value last.
    pub fn pairs(&self) -> Vec<(usize, usize)> {
        let size = self.columns.len();
        let mut pairs: Vec<_> = (0..size)
            .flat_map(|a| (a + 1..size).map(move |b| (a, b)))
            .collect();
        let strength = |(a, b): &(usize, usize)| self.matrix[*a][*b].abs().max(-1.0);
        pairs.sort_by(|x, y| strength(y).total_cmp(&strength(x)));
        pairs
    }

    pub fn finding(&self) -> Finding {
        let mut matrix = Grid::new(
            [""].into_iter()
                .chain(self.columns.iter().map(String::as_str)),
        );
        for (name, row) in self.columns.iter().zip(&self.matrix) {
            matrix.row(name, figures(row.iter().copied()));
        }
        let mut grid = Grid::new(["column", "with", "correlation", "p-value", "rows"]);
        for (a, b) in self.pairs() {
            let cells = [
                self.columns[b].clone(),
                figure(self.matrix[a][b]),
                figure(self.p_values[a][b]),
                self.counts[a][b].to_string(),
            ];
            grid.row(&self.columns[a], cells);
        }
        let listed = Grid {
            headers: grid.headers.clone(),
            rows: grid.rows.iter().take(LISTED_PAIRS).cloned().collect(),
        };
        let name = if self.method == Method::Pearson {
            "Pearson"
        } else {
            "Spearman"
        };
        let mut text =
            format!("{name}'s correlation, for each pair over the rows that have both values:\n");
        text += &match grid.rows.len() > LISTED_PAIRS {
            true => format!(
                "The strongest {LISTED_PAIRS} of {} pairs.\n{}",
                grid.rows.len(),
                listed.text()
            ),
            false => format!("{}\n\n{}", matrix.text(), listed.text()),
        };
        if self.matrix.iter().flatten().any(|r| r.is_nan()) {
            text += "\nn/a: a column does not vary, or there are too few rows.";
        }
        Finding {
            text,
            data: json!(self),
            grid,
        }
    }
}

fn centred(mut values: Vec<f64>) -> Vec<f64> {
    let mean = maths::mean(&values);
    values.iter_mut().for_each(|value| *value -= mean);
    values
}

/// Of centred values.
fn pearson(x: &[f64], y: &[f64]) -> f64 {
    let product = maths::sum(x.iter().zip(y).map(|(x, y)| x * y));
    match product / (maths::squares(x, 0.0).sqrt() * maths::squares(y, 0.0).sqrt()) {
        // Rounding must not keep a perfect line from 1, nor take it past.
        r if r.abs() > 1.0 - 4.0 * f64::EPSILON => r.signum(),
        r => r,
    }
}

/// Equal values share the mean of their ranks.
fn ranks(values: &[f64]) -> Vec<f64> {
    let mut order: Vec<(f64, usize)> = values.iter().copied().zip(0..).collect();
    order.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    let (mut ranks, mut below) = (vec![0.0; values.len()], 0);
    for equals in order.chunk_by(|a, b| a.0 == b.0) {
        for (_, at) in equals {
            ranks[*at] = below as f64 + (equals.len() + 1) as f64 / 2.0;
        }
        below += equals.len();
    }
    ranks
}
