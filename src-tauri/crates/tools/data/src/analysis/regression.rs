//! Ordinary least squares.

use deskhand_table::{Kind, Table};
use deskhand_tool::ToolError;
use nalgebra::{DMatrix, DVector};
use serde::Serialize;
use serde_json::{Map, Value, json};

use super::{
    Finding,
    features::{Features, Split},
    maths,
};
use crate::{
    Result,
    show::{Grid, figure, figures},
};

#[derive(Serialize)]
struct Errors {
    rows: usize,
    r_squared: f64,
    rmse: f64,
    mae: f64,
}

pub(super) fn of(
    table: &mut Table,
    target: usize,
    columns: &[usize],
    split: Split,
) -> Result<Finding> {
    let name = table.columns[target].name.clone();
    if table.columns[target].kind == Kind::Text {
        return Err(ToolError::invalid(format!(
            "\"{name}\" holds text. To predict it, give `model_type` \"classification\"."
        )));
    }
    let targets = table.numbers(&[target])?.concat();
    let features = Features::of(table, columns, |row| !targets[row].is_nan())?;
    let (fitted, tested) = split.of(&features, columns.len() + 1)?;
    let truths = |points: &[usize]| -> Vec<f64> {
        points
            .iter()
            .map(|at| targets[features.rows[*at]])
            .collect()
    };
    let (scales, mean) = (features.scales(&fitted), maths::mean(&truths(&fitted)));
    let centred = DVector::from_iterator(
        fitted.len(),
        truths(&fitted).iter().map(|truth| truth - mean),
    );

    // On columns of one scale, so that a small unit is not taken for a dependence.
    let units: Vec<f64> = scales
        .iter()
        .map(|scale| if scale.1 > 0.0 { scale.1 } else { 1.0 })
        .collect();
    let solve = |units: &[f64]| {
        let cell = |row: usize, column: usize| {
            (features.point(fitted[row])[column] - scales[column].0) / units[column]
        };
        let matrix = DMatrix::from_fn(fitted.len(), units.len(), cell);
        let parts = matrix
            .iter()
            .all(|it| it.is_finite())
            .then(|| matrix.try_svd(true, true, f64::EPSILON, 10_000))??;
        let least = parts.singular_values.max() * 1e-10;
        let weights = parts.solve(&centred, least).ok()?;
        let turned = parts.v_t.as_ref()?;
        let looseness = |column: usize| {
            turned
                .column(column)
                .component_div(&parts.singular_values)
                .norm()
                / units[column]
        };
        let each = |value: &dyn Fn(usize) -> f64| (0..units.len()).map(value).collect::<Vec<f64>>();
        Some((
            each(&|column| weights[column] / units[column]),
            each(&looseness),
            parts.rank(least) == units.len(),
        ))
    };
    let unsolved =
        || ToolError::failed("The least squares could not be solved: the values are too large.");
    let (mut weights, mut looseness, is_unique) = solve(&units).ok_or_else(unsolved)?;
    if !is_unique {
        table.notes.push("A feature is constant or follows from the others, so other coefficients fit just as well. These are the smallest.".into());
        (weights, ..) = solve(&vec![1.0; units.len()]).ok_or_else(unsolved)?;
        looseness.fill(f64::NAN);
    }
    let intercept = mean
        - maths::sum(
            weights
                .iter()
                .zip(&scales)
                .map(|(weight, scale)| weight * scale.0),
        );

    let errors = |points: &[usize]| {
        let guess = |at: usize| {
            mean + maths::sum(
                (features.point(at).iter().zip(&scales).zip(&weights))
                    .map(|((x, scale), weight)| (x - scale.0) * weight),
            )
        };
        let (truths, count) = (truths(points), points.len() as f64);
        let misses: Vec<f64> = points
            .iter()
            .zip(&truths)
            .map(|(at, truth)| truth - guess(*at))
            .collect();
        let (missed, total) = (
            maths::squares(&misses, 0.0),
            maths::squares(&truths, maths::mean(&truths)),
        );
        let r_squared = if total > 0.0 {
            1.0 - missed / total
        } else {
            f64::NAN
        };
        Errors {
            rows: points.len(),
            r_squared,
            rmse: (missed / count).sqrt(),
            mae: maths::sum(misses.iter().map(|it| it.abs())) / count,
        }
    };
    let (training, validation) = (
        errors(&fitted),
        (!tested.is_empty()).then(|| errors(&tested)),
    );
    let freedom = (fitted.len() - columns.len() - 1) as f64;
    let noise = training.rmse * (fitted.len() as f64 / freedom).sqrt();
    let standard_errors: Vec<f64> = looseness.iter().map(|it| it * noise).collect();
    let p_values: Vec<f64> = weights
        .iter()
        .zip(&standard_errors)
        .map(|(weight, error)| maths::p_value(weight / error, freedom))
        .collect();

    let mut grid = Grid::new(["term", "coefficient", "standard error", "p-value"]);
    grid.row(
        "(intercept)",
        [figure(intercept), String::new(), String::new()],
    );
    for (at, name) in features.names.iter().enumerate() {
        grid.row(
            name,
            figures([weights[at], standard_errors[at], p_values[at]]),
        );
    }
    let words = |label: &str, it: &Errors| {
        format!(
            "\n{label}: R² {}, RMSE {}, MAE {}.",
            figure(it.r_squared),
            figure(it.rmse),
            figure(it.mae)
        )
    };
    let mut text = format!(
        "Linear regression of {name}. {}\n{}",
        split.words(fitted.len(), tested.len()),
        grid.text()
    );
    text += &words("Training", &training);
    text.extend(validation.iter().map(|errors| words("Validation", errors)));
    let named = |values: &[f64]| -> Map<String, Value> {
        features
            .names
            .iter()
            .cloned()
            .zip(values.iter().map(|it| json!(it)))
            .collect()
    };
    let data = json!({
        "model_type": "linear_regression",
        "target_column": name,
        "intercept": intercept,
        "coefficients": named(&weights),
        "standard_errors": named(&standard_errors),
        "p_values": named(&p_values),
        "training": training,
        "validation": validation,
        "validation_rows": tested.iter().map(|at| features.rows[*at]).collect::<Vec<_>>(),
    });
    Ok(Finding { text, data, grid })
}
