//! The rows that have every chosen column, as points.

use deskhand_table::Table;
use deskhand_tool::{ToolError, counted};

use super::{lacking, maths};
use crate::Result;

pub(super) struct Features {
    pub names: Vec<String>,
    /// Each point's row in the table, from 0.
    pub rows: Vec<usize>,
    /// Point by point.
    values: Vec<f64>,
}

impl Features {
    /// `is_kept` can rule out further rows.
    pub fn of(
        table: &mut Table,
        columns: &[usize],
        is_kept: impl Fn(usize) -> bool,
    ) -> Result<Self> {
        let all = table.numbers(columns)?;
        let is_whole =
            |row: &usize| is_kept(*row) && all.iter().all(|column| !column[*row].is_nan());
        let rows: Vec<usize> = (0..table.rows).filter(is_whole).collect();
        if rows.len() < table.rows {
            let left_out = counted(table.rows - rows.len(), "row");
            table.notes.push(format!(
                "Left out {left_out} in which a value is missing or unreadable."
            ));
        }
        if rows.len() < 2 {
            return Err(lacking(table, "two or more rows that have every value"));
        }
        let values = rows
            .iter()
            .flat_map(|row| all.iter().map(|column| column[*row]))
            .collect();
        Ok(Self {
            names: columns
                .iter()
                .map(|at| table.columns[*at].name.clone())
                .collect(),
            rows,
            values,
        })
    }

    pub fn point(&self, at: usize) -> &[f64] {
        &self.values[at * self.names.len()..][..self.names.len()]
    }

    /// Each column's mean and population deviation over these points.
    pub fn scales(&self, points: &[usize]) -> Vec<(f64, f64)> {
        let scale = |column: usize| {
            let values: Vec<f64> = points.iter().map(|at| self.point(*at)[column]).collect();
            let mean = maths::mean(&values);
            (
                mean,
                (maths::squares(&values, mean) / values.len() as f64).sqrt(),
            )
        };
        (0..self.names.len()).map(scale).collect()
    }

    /// A column that does not vary becomes 0.
    pub fn standardised(&self, scales: &[(f64, f64)]) -> Self {
        let score = |(value, (mean, deviation)): (&f64, &(f64, f64))| {
            if *deviation > 0.0 {
                (value - mean) / deviation
            } else {
                0.0
            }
        };
        let values = self
            .values
            .iter()
            .zip(scales.iter().cycle())
            .map(score)
            .collect();
        Self {
            names: self.names.clone(),
            rows: self.rows.clone(),
            values,
        }
    }
}

/// How many points are held back to test a model on.
#[derive(Clone, Copy)]
pub(super) struct Split {
    share: f64,
    seed: u64,
}

impl Split {
    pub fn new(share: f64, seed: u64) -> Result<Self> {
        match (0.0..1.0).contains(&share) {
            true => Ok(Self { share, seed }),
            false => Err(ToolError::invalid(
                "`validation_split` is at least 0 and below 1, such as 0.2.",
            )),
        }
    }

    /// The points to fit on, of which there are `least` or more, and those to test on.
    pub fn of(self, features: &Features, least: usize) -> Result<(Vec<usize>, Vec<usize>)> {
        let mut fitted: Vec<usize> = (0..features.rows.len()).collect();
        fastrand::Rng::with_seed(self.seed).shuffle(&mut fitted);
        let held = (fitted.len() as f64 * self.share - 1e-9).ceil() as usize;
        let mut tested = fitted.split_off(fitted.len() - held);
        if fitted.len() < least {
            return Err(ToolError::invalid(format!(
                "Only {} are left to fit on, and this model needs {least}. Give more rows, fewer `feature_columns` or a smaller `validation_split`.",
                counted(fitted.len(), "row")
            )));
        }
        fitted.sort_unstable();
        tested.sort_unstable();
        Ok((fitted, tested))
    }

    pub fn words(self, fitted: usize, tested: usize) -> String {
        match tested {
            0 => format!(
                "Fitted on all {fitted} rows, so the figures flatter it: none was held back."
            ),
            _ => format!(
                "Fitted on {fitted} rows, and validated on {tested} others, drawn with seed {}.",
                self.seed
            ),
        }
    }
}
