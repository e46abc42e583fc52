//! Logistic regression on z-scores, with the usual penalty on large weights, by Newton's method.

use std::collections::BTreeSet;

use deskhand_table::{Table, Value};
use deskhand_tool::{CancellationToken, ToolError};
use nalgebra::{DMatrix, DVector};
use serde_json::json;

use super::{
    Finding,
    features::{Features, Split},
    go_on,
};
use crate::{
    Result, limits,
    show::{Grid, figure, figures},
};

struct Model<'a> {
    points: &'a Features,
    classes: usize,
}

pub(super) fn of(
    table: &mut Table,
    target: usize,
    columns: &[usize],
    split: Split,
    stop: &CancellationToken,
) -> Result<Finding> {
    let name = table.columns[target].name.clone();
    let mut labels = table.collect(target, |value| match value {
        Value::Missing => None,
        Value::Number(number) => Some(number.to_string()),
        Value::Date(moment) => Some(moment.to_string()),
        Value::Text(text) | Value::Unreadable(text) => {
            Some(deskhand_table::label(text).into_owned())
        }
    })?;
    table.settle_case(target, labels.iter_mut().flatten())?;
    let features = Features::of(table, columns, |row| labels[row].is_some())?;
    let (fitted, tested) = split.of(&features, 2)?;
    let label = |at: usize| labels[features.rows[at]].as_deref().unwrap_or_default();
    let classes: Vec<&str> = fitted
        .iter()
        .map(|at| label(*at))
        .collect::<BTreeSet<_>>()
        .into_iter()
        .collect();
    if !(2..=limits::CLASSES).contains(&classes.len()) {
        return Err(ToolError::invalid(format!(
            "Classification needs from 2 to {} different values of \"{name}\" in the rows that it fits on, and there are {}. For a quantity, use linear_regression.",
            limits::CLASSES,
            classes.len()
        )));
    }
    let class = |at: usize| classes.binary_search(&label(at)).ok();
    let points = features.standardised(&features.scales(&fitted));
    let model = Model {
        points: &points,
        classes: classes.len(),
    };
    let examples: Vec<(usize, usize)> = fitted
        .iter()
        .filter_map(|at| Some((*at, class(*at)?)))
        .collect();
    let weights = model.fit(&examples, stop)?;

    let guess = |at: usize| DVector::from_vec(model.chances(&weights, at)).imax();
    let share = |points: &[usize], guess: &dyn Fn(usize) -> usize| {
        points
            .iter()
            .filter(|at| class(**at) == Some(guess(**at)))
            .count() as f64
            / points.len() as f64
    };
    let (judged, which) = if tested.is_empty() {
        (&fitted, "training")
    } else {
        (&tested, "validation")
    };
    let commonest = (0..classes.len())
        .max_by_key(|it| examples.iter().filter(|example| example.1 == *it).count());
    let (accuracy, training) = (share(judged, &guess), share(&fitted, &guess));
    let baseline = share(judged, &|_| commonest.unwrap_or(0));
    let mut confusion = vec![vec![0usize; classes.len()]; classes.len()];
    judged
        .iter()
        .filter_map(|at| Some((class(*at)?, guess(*at))))
        .for_each(|(truth, guess)| confusion[truth][guess] += 1);

    let mut grid = Grid::new(
        ["is".to_owned()]
            .into_iter()
            .chain(classes.iter().map(|it| format!("taken for {it}"))),
    );
    classes
        .iter()
        .zip(&confusion)
        .for_each(|(class, row)| grid.row(class, row.iter().map(usize::to_string)));
    let mut terms = Grid::new(
        ["class", "(intercept)"]
            .into_iter()
            .chain(features.names.iter().map(String::as_str)),
    );
    let rows: Vec<&[f64]> = weights.as_slice().chunks(columns.len() + 1).collect();
    classes[model.first()..]
        .iter()
        .zip(&rows)
        .for_each(|(class, row)| terms.row(class, figures(row.iter().copied())));
    let text = format!(
        "Logistic regression of {name}. {}\nAccuracy on the {which} rows: {}. Always guessing the commonest class gives {}. On the training rows: {}.\n{}\n\nCoefficients, for one standard deviation of each feature:\n{}",
        split.words(fitted.len(), tested.len()),
        figure(accuracy),
        figure(baseline),
        figure(training),
        grid.text(),
        terms.text()
    );
    let data = json!({
        "model_type": "classification",
        "target_column": name,
        "columns": features.names,
        "classes": classes,
        "accuracy": accuracy,
        "training_accuracy": training,
        "baseline_accuracy": baseline,
        "confusion": confusion,
        "intercepts": rows.iter().map(|row| row[0]).collect::<Vec<_>>(),
        "coefficients": rows.iter().map(|row| &row[1..]).collect::<Vec<_>>(),
        "validation_rows": tested.iter().map(|at| features.rows[*at]).collect::<Vec<_>>(),
    });
    Ok(Finding { text, data, grid })
}

impl Model<'_> {
    /// The first class that has weights. Of two, one needs none.
    fn first(&self) -> usize {
        usize::from(self.classes == 2)
    }

    /// A class's weights: its intercept, and one for each feature.
    fn width(&self) -> usize {
        self.points.names.len() + 1
    }

    fn inputs(&self, at: usize) -> impl Iterator<Item = f64> {
        [1.0]
            .into_iter()
            .chain(self.points.point(at).iter().copied())
    }

    fn chances(&self, weights: &DVector<f64>, at: usize) -> Vec<f64> {
        let score = |own: &[f64]| {
            own.iter()
                .zip(self.inputs(at))
                .map(|(weight, input)| weight * input)
                .sum::<f64>()
        };
        let mut scores = vec![0.0; self.first()];
        scores.extend(weights.as_slice().chunks(self.width()).map(score));
        let top = scores.iter().copied().fold(f64::MIN, f64::max);
        let sum: f64 = scores.iter().map(|score| (score - top).exp()).sum();
        scores
            .iter()
            .map(|score| (score - top).exp() / sum)
            .collect()
    }

    fn fit(&self, examples: &[(usize, usize)], stop: &CancellationToken) -> Result<DVector<f64>> {
        let (width, first) = (self.width(), self.first());
        let size = (self.classes - first) * width;
        if size > limits::CLASSIFIER_WEIGHTS {
            return Err(ToolError::over_limit(format!(
                "The model would have more than {} weights. Give fewer `feature_columns`.",
                limits::CLASSIFIER_WEIGHTS
            )));
        }
        let penalised = DVector::from_fn(size, |at, _| f64::from(u8::from(at % width > 0)));
        let loss = |weights: &DVector<f64>| {
            let surprise: f64 = examples
                .iter()
                .map(|(at, class)| -self.chances(weights, *at)[*class].ln())
                .sum();
            surprise + weights.component_mul(&penalised).norm_squared() / 2.0
        };
        let mut weights = DVector::zeros(size);
        for _ in 0..100 {
            go_on(stop)?;
            let mut slope = weights.component_mul(&penalised);
            // The intercepts may all shift together, which the small addition pins down.
            let mut curvature = DMatrix::from_diagonal(&penalised.add_scalar(1e-6))
                .as_slice()
                .to_vec();
            for (at, class) in examples {
                let (chances, inputs): (_, Vec<f64>) =
                    (self.chances(&weights, *at), self.inputs(*at).collect());
                for a in 0..size {
                    let (own, input) = (a / width + first, inputs[a % width]);
                    slope[a] += (chances[own] - f64::from(u8::from(own == *class))) * input;
                    for (other, cells) in
                        (first..).zip(curvature[a * size..][..size].chunks_mut(width))
                    {
                        let bend = input
                            * chances[own]
                            * (f64::from(u8::from(own == other)) - chances[other]);
                        cells
                            .iter_mut()
                            .zip(&inputs)
                            .for_each(|(cell, input)| *cell += bend * input);
                    }
                }
            }
            let Some(step) = DMatrix::from_vec(size, size, curvature)
                .cholesky()
                .map(|it| it.solve(&slope))
            else {
                break;
            };
            let before = loss(&weights);
            if step.dot(&slope) < 1e-12 * before.max(1.0) {
                return Ok(weights - step);
            }
            let shortened = |halvings| &weights - &step * 0.5f64.powi(halvings);
            match (0..40).map(shortened).find(|next| loss(next) <= before) {
                Some(next) => weights = next,
                None => break,
            }
        }
        Err(ToolError::failed(
            "The model did not settle. Try fewer `feature_columns`.",
        ))
    }
}
