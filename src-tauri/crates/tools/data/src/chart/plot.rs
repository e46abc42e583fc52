//! What a chart shows, taken from a table.

use std::collections::HashMap;

use deskhand_table::{Kind, Sum, Table, Value};
use deskhand_tool::{ToolError, counted};

use super::axis::round_step;
use crate::{
    Result,
    analysis::{
        lacking, maths,
        timeline::{self, Aggregate},
    },
    limits,
};

pub(crate) struct Plot {
    pub title: String,
    pub x_name: String,
    pub y_name: String,
    pub marks: Marks,
    pub x: Scale,
    /// Each with its name. A point whose value is NaN is a gap.
    pub series: Vec<(String, Vec<(f64, f64)>)>,
}

#[derive(PartialEq)]
pub(crate) enum Marks {
    Lines,
    Dots,
    Bars,
    /// The bins' edges.
    Bins(Vec<f64>),
}

pub(crate) enum Scale {
    Numbers,
    /// In seconds since 1970.
    Time,
    /// By index.
    Labels(Vec<String>),
}

impl Plot {
    pub fn histogram(table: &mut Table, at: usize, bins: Option<usize>) -> Result<Self> {
        let mut values = table.numbers(&[at])?.concat();
        values.retain(|value| !value.is_nan());
        note_left_out(table, values.len(), at)?;
        let (low, high) = maths::extent(values.iter().copied());
        let (low, high) = if low == high {
            (low - 0.5, high + 0.5)
        } else {
            (low, high)
        };
        let edges: Vec<f64> = match bins {
            Some(bins @ 1..=limits::CHART_BINS) => (0..bins)
                .map(|at| low + (high - low) / bins as f64 * at as f64)
                .chain([high])
                .collect(),
            Some(_) => {
                return Err(ToolError::invalid(format!(
                    "`bins` is from 1 to {}.",
                    limits::CHART_BINS
                )));
            }
            None => {
                let least = if table.columns[at].is_whole { 1.0 } else { 0.0 };
                let step = round_step((high - low) / (values.len() as f64).sqrt().clamp(5.0, 40.0))
                    .max(least);
                // By way of their digits, or 3 × 0.1 would lie above 0.3.
                let edge = |at: f64| {
                    format!("{:.12e}", ((low / step).floor() + at) * step)
                        .parse()
                        .unwrap_or(low)
                };
                let mut edges: Vec<f64> = (0..100)
                    .map(|at| edge(f64::from(at)))
                    .take_while(|edge| *edge <= high)
                    .collect();
                edges.push(edge(edges.len() as f64).max(high));
                edges[0] = edges[0].min(low);
                edges
            }
        };
        let mut points: Vec<(f64, f64)> = edges[1..]
            .iter()
            .zip(&edges)
            .map(|(_, from)| (*from, 0.0))
            .collect();
        if points.is_empty() {
            return Err(ToolError::invalid(
                "The values lie too close together for their size. Give `bins`.",
            ));
        }
        for value in values {
            let bin = edges
                .partition_point(|edge| *edge <= value)
                .clamp(1, points.len())
                - 1;
            points[bin].1 += 1.0;
        }
        let name = axis_name(table, at);
        let title = format!(
            "Distribution of {}",
            given(&table.columns[at].name).unwrap_or("values")
        );
        Ok(Self {
            title,
            x_name: name,
            y_name: "rows".into(),
            marks: Marks::Bins(edges),
            x: Scale::Numbers,
            series: vec![("rows".into(), points)],
        })
    }

    /// Without `y`, it counts the rows.
    pub fn bars(
        table: &mut Table,
        x: Option<usize>,
        y: &[usize],
        aggregate: Option<Aggregate>,
    ) -> Result<Self> {
        let (mut labels, places) = labels(table, x)?;
        let mut plot = Self::of(table, x, y, &places, Marks::Bars, Scale::Numbers)?;
        if y.is_empty() {
            table.require_count()?;
            plot.series = vec![(
                "rows".into(),
                places.iter().map(|place| (*place, 1.0)).collect(),
            )];
            (plot.title, plot.y_name) = (titled("Rows", &plot.x_name), "rows".into());
        }
        let is_merged = plot.merge(
            aggregate
                .filter(|_| !y.is_empty())
                .unwrap_or(Aggregate::Sum),
            table,
            !y.is_empty(),
        );
        let mut order: Vec<usize> = (0..labels.len()).collect();
        let size = |at: &usize| plot.series[0].1[*at].1.abs().max(0.0);
        let is_named = x.is_some_and(|at| table.columns[at].kind == Kind::Text);
        let most = limits::CHART_BARS / plot.series.len();
        if labels.len() > most || (is_merged && is_named && y.is_empty()) {
            order.sort_by(|a, b| size(b).total_cmp(&size(a)));
        }
        if labels.len() > most {
            table.notes.push(format!(
                "Only the largest {most} of {} values of \"{}\" are drawn.",
                labels.len(),
                plot.x_name
            ));
            plot.title += &format!(": the largest {most} of {}", labels.len());
            order.truncate(most);
        }
        match x.map(|at| table.columns[at].kind) {
            Some(Kind::Number) => order.sort_by(|a, b| {
                let number = |at: &usize| labels[*at].parse().unwrap_or(f64::INFINITY);
                number(a).total_cmp(&number(b))
            }),
            Some(Kind::Date)
                if labels
                    .iter()
                    .all(|it| it.starts_with('(') || it.get(4..5) == Some("-")) =>
            {
                order.sort_by_key(|at| &labels[*at])
            }
            _ if is_merged && x.is_some_and(|at| table.columns[at].scale.is_some()) => {
                order.sort_by(|a, b| deskhand_table::Scale::compare(&labels[*a], &labels[*b]));
            }
            _ => {}
        }
        for (_, points) in &mut plot.series {
            *points = (0..)
                .zip(&order)
                .map(|(place, at)| (f64::from(place), points[*at].1))
                .collect();
        }
        plot.x = Scale::Labels(
            order
                .iter()
                .map(|at| std::mem::take(&mut labels[*at]))
                .collect(),
        );
        Ok(plot)
    }

    pub fn points(
        table: &mut Table,
        x: Option<usize>,
        y: &[usize],
        is_line: bool,
        aggregate: Option<Aggregate>,
    ) -> Result<Self> {
        let (scale, places) = match x.map(|at| (at, table.columns[at].kind)) {
            None => (
                Scale::Numbers,
                (1..=table.rows).map(|row| row as f64).collect(),
            ),
            Some((at, Kind::Number)) => (Scale::Numbers, table.numbers(&[at])?.concat()),
            Some((at, Kind::Date)) => {
                let moments = timeline::moments(table, at)?.into_iter();
                (
                    Scale::Time,
                    moments
                        .map(|it| it.as_ref().map_or(f64::NAN, timeline::seconds))
                        .collect(),
                )
            }
            Some(_) => labels(table, x).map(|(labels, places)| (Scale::Labels(labels), places))?,
        };
        let mut plot = Self::of(
            table,
            x,
            y,
            &places,
            if is_line { Marks::Lines } else { Marks::Dots },
            scale,
        )?;
        if is_line || aggregate.is_some() {
            plot.merge(aggregate.unwrap_or(Aggregate::Sum), table, true);
        }
        Ok(plot)
    }

    fn of(
        table: &mut Table,
        x: Option<usize>,
        y: &[usize],
        places: &[f64],
        marks: Marks,
        scale: Scale,
    ) -> Result<Self> {
        if y.len() > limits::CHART_SERIES {
            return Err(ToolError::over_limit(format!(
                "`y` names at most {} columns.",
                limits::CHART_SERIES
            )));
        }
        let mut series = Vec::new();
        for (at, values) in y.iter().zip(table.numbers(y)?) {
            let points: Vec<(f64, f64)> = places
                .iter()
                .copied()
                .zip(values)
                .filter(|(place, _)| !place.is_nan())
                .collect();
            note_left_out(
                table,
                points.iter().filter(|point| !point.1.is_nan()).count(),
                *at,
            )?;
            series.push((table.columns[*at].name.clone(), points));
        }
        let names: Vec<&str> = series.iter().filter_map(|(name, _)| given(name)).collect();
        let title = titled(
            &if names.len() < series.len() {
                "Values".into()
            } else {
                names.join(", ")
            },
            x.map_or("row", |at| &table.columns[at].name),
        );
        let y_name = if let [only] = y {
            axis_name(table, *only)
        } else {
            String::new()
        };
        Ok(Self {
            title,
            x_name: x.map_or("row".into(), |at| axis_name(table, at)),
            y_name,
            marks,
            x: scale,
            series,
        })
    }

    /// Sorts the points, and makes one of those in the same place. Says whether there were any.
    fn merge(&mut self, aggregate: Aggregate, table: &mut Table, is_told: bool) -> bool {
        let mut is_merged = false;
        for (_, points) in &mut self.series {
            points.sort_by(|a, b| a.0.total_cmp(&b.0));
            let merged = |alike: &[(f64, f64)]| {
                let values: Vec<f64> = alike
                    .iter()
                    .map(|point| point.1)
                    .filter(|value| !value.is_nan())
                    .collect();
                is_merged |= values.len() > 1;
                (
                    alike[0].0,
                    match aggregate {
                        Aggregate::Sum if !values.is_empty() => Sum::of(values).rounded(),
                        _ => maths::mean(&values),
                    },
                )
            };
            *points = points.chunk_by(|a, b| a.0 == b.0).map(merged).collect();
        }
        if is_merged && is_told {
            let word = if matches!(aggregate, Aggregate::Sum) {
                "Sum"
            } else {
                "Mean"
            };
            table.notes.push(format!(
                "Rows with the same \"{}\" are drawn as their {}; `aggregate` chooses.",
                self.x_name,
                word.to_lowercase()
            ));
            self.title = format!("{word} of {}", self.title);
        }
        is_merged
    }
}

/// Nothing for a name such as `column_1`, which tells a chart's reader nothing.
pub(super) fn given(name: &str) -> Option<&str> {
    (!deskhand_table::is_stand_in(name)).then_some(name)
}

fn titled(what: &str, by: &str) -> String {
    given(by).map_or(what.into(), |by| format!("{what} by {by}"))
}

fn axis_name(table: &Table, at: usize) -> String {
    let column = &table.columns[at];
    column.unit.as_ref().map_or(column.name.clone(), |unit| {
        format!("{} ({unit})", column.name)
    })
}

fn note_left_out(table: &mut Table, drawn: usize, at: usize) -> Result<()> {
    if drawn == 0 {
        return Err(lacking(table, "a row with both values"));
    }
    let (rows, name) = (counted(table.rows - drawn, "row"), &table.columns[at].name);
    let note = (drawn < table.rows)
        .then(|| format!("\"{name}\" is not drawn for {rows} in which a value is missing."));
    table.notes.extend(note);
    Ok(())
}

/// The different values in their first order, and each row's index among them.
fn labels(table: &mut Table, at: Option<usize>) -> Result<(Vec<String>, Vec<f64>)> {
    let Some(at) = at else {
        return Ok((0..table.rows)
            .map(|row| ((row + 1).to_string(), row as f64))
            .unzip());
    };
    let (mut spellings, mut known, mut rows) = (Vec::new(), HashMap::new(), Vec::new());
    table.each_row(|columns, row| {
        let label = match row.value(&columns[at]) {
            Value::Missing => "(missing)".into(),
            _ => columns[at].plain(row.cell(&columns[at])).trim().to_owned(),
        };
        rows.push(index_of(label, &mut spellings, &mut known));
        std::ops::ControlFlow::Continue(())
    })?;
    table.settle_case(at, spellings.iter_mut())?;
    let (mut labels, mut known) = (Vec::new(), HashMap::new());
    let places = (spellings.into_iter()).map(|it| index_of(it, &mut labels, &mut known) as f64);
    let places = Vec::from_iter(places);
    Ok((labels, rows.into_iter().map(|it| places[it]).collect()))
}

fn index_of(label: String, labels: &mut Vec<String>, known: &mut HashMap<String, usize>) -> usize {
    *known.entry(label).or_insert_with_key(|label| {
        labels.push(label.clone());
        labels.len() - 1
    })
}
