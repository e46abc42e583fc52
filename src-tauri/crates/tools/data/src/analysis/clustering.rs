//! Groups of rows that lie close together.

use deskhand_table::Table;
use deskhand_tool::{CancellationToken, ToolError, counted};
use fastrand::Rng;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{Finding, features::Features, go_on, maths};
use crate::{
    Result, limits,
    show::{Grid, figure, figures},
};

const ROUNDS: usize = 300;

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(super) enum Algorithm {
    #[default]
    Kmeans,
    Hierarchical,
}

pub(super) struct How {
    pub count: usize,
    pub algorithm: Algorithm,
    pub is_standardised: bool,
    pub seed: u64,
}

pub(super) fn of(
    table: &mut Table,
    features: &Features,
    how: How,
    stop: &CancellationToken,
) -> Result<Finding> {
    let How {
        count,
        algorithm,
        is_standardised,
        seed,
    } = how;
    let all: Vec<usize> = (0..features.rows.len()).collect();
    let mut distinct: Vec<&[f64]> = Vec::new();
    for point in all.iter().map(|at| features.point(*at)) {
        if distinct.len() < count.clamp(1, limits::CLUSTERS) && !distinct.contains(&point) {
            distinct.push(point);
        }
    }
    if count == 0 || distinct.len() < count {
        return Err(ToolError::invalid(format!(
            "`n_clusters` is {count}, but must be from 1 to the number of different rows, and at most {}.",
            limits::CLUSTERS
        )));
    }
    let scales = features.scales(&all);
    let (narrowest, widest) =
        maths::extent(scales.iter().map(|scale| scale.1).filter(|it| *it > 0.0));
    if let Some(at) = scales
        .iter()
        .position(|scale| scale.1 == widest)
        .filter(|_| !is_standardised && widest > 10.0 * narrowest)
    {
        table.notes.push(format!("\"{}\" spreads far more than another column, and so weighs more. `standardize` evens that out.", features.names[at]));
    }
    let scores = is_standardised.then(|| features.standardised(&scales));
    let space = scores.as_ref().unwrap_or(features);
    let mut labels = match algorithm {
        Algorithm::Kmeans => kmeans(space, count, seed, stop)?,
        Algorithm::Hierarchical => ward(space, count)?,
    };

    // The largest first, so that the numbering does not depend on the seed.
    let mut order: Vec<usize> = (0..count).collect();
    let (_, sizes) = centres(space, &labels, count);
    order.sort_by_cached_key(|cluster| {
        (
            usize::MAX - sizes[*cluster],
            labels.iter().position(|it| it == cluster),
        )
    });
    labels
        .iter_mut()
        .for_each(|label| *label = order.iter().position(|it| it == label).unwrap_or(0));
    let (inertia, (centres, sizes)) = (
        inertia(space, &labels, count),
        centres(features, &labels, count),
    );
    let mut grid = Grid::new(
        ["cluster", "size"]
            .into_iter()
            .chain(features.names.iter().map(String::as_str)),
    );
    for (cluster, (centre, size)) in centres.iter().zip(&sizes).enumerate() {
        grid.row(
            cluster,
            [size.to_string()]
                .into_iter()
                .chain(figures(centre.iter().copied())),
        );
    }
    let mut by_row = vec![None; table.rows];
    features
        .rows
        .iter()
        .zip(labels)
        .for_each(|(row, label)| by_row[*row] = Some(label));
    let method = if algorithm == Algorithm::Kmeans {
        format!("k-means (seed {seed})")
    } else {
        "Ward's linkage".into()
    };
    let units = if is_standardised {
        "z-scores"
    } else {
        "the columns' own units"
    };
    let text = format!(
        "{} by {method}, in {units}. Their centres:\n{}\nInertia: {}.",
        counted(count, "cluster"),
        grid.text(),
        figure(inertia)
    );
    let labels = (table.rows <= limits::ROWS_IN_A_RESULT).then_some(by_row);
    let data = json!({ "algorithm": algorithm, "columns": features.names, "sizes": sizes, "centers": centres, "inertia": inertia, "labels": labels });
    Ok(Finding { text, data, grid })
}

/// Squared.
fn distance(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| (a - b) * (a - b)).sum()
}

/// And sizes.
fn centres(points: &Features, labels: &[usize], count: usize) -> (Vec<Vec<f64>>, Vec<usize>) {
    let (mut centres, mut sizes) = (vec![vec![0.0; points.names.len()]; count], vec![0; count]);
    for (at, label) in labels.iter().enumerate() {
        sizes[*label] += 1;
        centres[*label]
            .iter_mut()
            .zip(points.point(at))
            .for_each(|(sum, value)| *sum += value);
    }
    for (centre, size) in centres.iter_mut().zip(&sizes) {
        centre.iter_mut().for_each(|sum| *sum /= *size as f64);
    }
    (centres, sizes)
}

fn inertia(points: &Features, labels: &[usize], count: usize) -> f64 {
    let (centres, _) = centres(points, labels, count);
    maths::sum(
        labels
            .iter()
            .enumerate()
            .map(|(at, label)| distance(points.point(at), &centres[*label])),
    )
}

/// The best of many starts, since each finds only a local optimum.
fn kmeans(
    points: &Features,
    count: usize,
    seed: u64,
    stop: &CancellationToken,
) -> Result<Vec<usize>> {
    let (size, mut random) = (points.rows.len(), Rng::with_seed(seed));
    let mut best = (f64::INFINITY, vec![0; size]);
    for _ in 0..(100_000 / size).clamp(3, 50) {
        let (mut middles, mut labels) = (
            first_centres(points, count, &mut random),
            vec![usize::MAX; size],
        );
        for _ in 0..ROUNDS {
            go_on(stop)?;
            let (mut moved, mut farthest) = (0, (0.0, 0));
            for (at, label) in labels.iter_mut().enumerate() {
                let distances = middles
                    .iter()
                    .map(|middle| distance(points.point(at), middle))
                    .zip(0..);
                let (far, nearest) = distances
                    .min_by(|a, b| a.0.total_cmp(&b.0))
                    .unwrap_or_default();
                farthest = if far > farthest.0 {
                    (far, at)
                } else {
                    farthest
                };
                moved += usize::from(std::mem::replace(label, nearest) != nearest);
            }
            let sizes;
            (middles, sizes) = centres(points, &labels, count);
            // A cluster that has lost all its points starts again at the one that fits worst.
            let emptied = middles
                .iter_mut()
                .zip(&sizes)
                .filter(|(_, size)| **size == 0);
            emptied.for_each(|(middle, _)| *middle = points.point(farthest.1).to_vec());
            if moved <= size / 10_000 && !sizes.contains(&0) {
                break;
            }
        }
        let inertia = inertia(points, &labels, count);
        if inertia < best.0 {
            best = (inertia, labels);
        }
    }
    Ok(best.1)
}

/// k-means++: each is drawn with a chance that grows with its distance from those before.
fn first_centres(points: &Features, count: usize, random: &mut Rng) -> Vec<Vec<f64>> {
    let size = points.rows.len();
    let (mut chosen, mut nearest) = (
        vec![points.point(random.usize(..size)).to_vec()],
        vec![f64::INFINITY; size],
    );
    while chosen.len() < count {
        for (at, nearest) in nearest.iter_mut().enumerate() {
            *nearest = nearest.min(distance(points.point(at), &chosen[chosen.len() - 1]));
        }
        let mut rest = random.f64() * nearest.iter().sum::<f64>();
        let drawn = nearest.iter().position(|distance| {
            rest -= distance;
            rest < 0.0
        });
        chosen.push(points.point(drawn.unwrap_or(size - 1)).to_vec());
    }
    chosen
}

fn ward(points: &Features, count: usize) -> Result<Vec<usize>> {
    let size = points.rows.len();
    if size > limits::HIERARCHICAL_ROWS {
        return Err(ToolError::over_limit(format!(
            "Hierarchical clustering takes at most {} rows, and there are {size}. Use kmeans.",
            limits::HIERARCHICAL_ROWS
        )));
    }
    let mut distances = Vec::with_capacity(size * (size - 1) / 2);
    for a in 0..size {
        distances.extend((a + 1..size).map(|b| distance(points.point(a), points.point(b)).sqrt()));
    }
    if !distances.iter().all(|distance| *distance < 1e100) {
        return Err(ToolError::invalid(
            "The values are too large to cluster. Give `standardize`.",
        ));
    }
    let tree = kodama::linkage(&mut distances, size, kodama::Method::Ward);
    // Step i makes the cluster size + i. From the top down, each hands its label to its two parts.
    let (steps, mut next) = (&tree.steps()[..size - count], 0..);
    let mut labels = vec![None; size + steps.len()];
    for node in (0..labels.len()).rev() {
        let label = labels[node].or_else(|| next.next());
        labels[node] = label;
        if let Some(step) = node.checked_sub(size).map(|at| &steps[at]) {
            (labels[step.cluster1], labels[step.cluster2]) = (label, label);
        }
    }
    Ok(labels.into_iter().take(size).flatten().collect())
}
