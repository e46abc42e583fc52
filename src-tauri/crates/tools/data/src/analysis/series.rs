//! Trend, season and forecast: a straight line, plus one level for each place in the season.

use deskhand_tool::ToolError;
use serde_json::{Value, json};
use statrs::distribution::{ContinuousCDF, FisherSnedecor};

use super::{Finding, forecast::Forecast, maths, timeline::Timeline};
use crate::{
    Result, limits,
    show::{Grid, figure, figures},
};

/// Beyond 60 steps only these are tried: half-hours and quarters of a day, a week's hours, a year's days.
const LONG_SEASONS: [usize; 5] = [96, 144, 168, 288, 365];

/// Least squares with one slope, and an intercept for each place in a season.
struct Fit {
    slope: f64,
    /// For each place: how many points, and their mean time and mean value.
    places: Vec<(f64, f64, f64)>,
    /// The squared distances of the times from their places' means.
    spread: f64,
    error: f64,
    freedom: f64,
}

impl Fit {
    fn of(points: &[(f64, f64)], season: usize) -> Self {
        // From the first value, so that a constant has no slope at all.
        let (mut places, base) = (vec![(0.0, 0.0, 0.0); season], points[0].1);
        for (time, value) in points {
            let place = &mut places[*time as usize % season];
            *place = (place.0 + 1.0, place.1 + time, place.2 + (value - base));
        }
        for (count, time, value) in places.iter_mut().filter(|place| place.0 > 0.0) {
            (*time, *value) = (*time / *count, *value / *count + base);
        }
        let centred = || {
            points.iter().map(|(time, value)| {
                let (_, mean_time, mean_value) = places[*time as usize % season];
                (time - mean_time, value - mean_value)
            })
        };
        let spread = maths::sum(centred().map(|(time, _)| time * time));
        let slope = maths::sum(centred().map(|(time, value)| time * value)) / spread;
        let error = maths::sum(centred().map(|(time, value)| (value - slope * time).powi(2)));
        let freedom =
            points.len() as f64 - 1.0 - places.iter().filter(|place| place.0 > 0.0).count() as f64;
        Self {
            slope,
            places,
            spread,
            error,
            freedom,
        }
    }

    /// The value and its standard error. A place that never had a value, such as Sunday, has none.
    fn at(&self, time: f64) -> Option<(f64, f64)> {
        let (count, mean_time, mean_value) = self.places[time as usize % self.places.len()];
        let leverage = 1.0 / count + (time - mean_time).powi(2) / self.spread;
        (count > 0.0).then(|| {
            (
                mean_value + self.slope * (time - mean_time),
                (self.error / self.freedom * (1.0 + leverage)).sqrt(),
            )
        })
    }

    /// Each place's distance from the line.
    fn effects(&self) -> Vec<f64> {
        let level = |(count, time, value): &(f64, f64, f64)| {
            if *count > 0.0 {
                value - self.slope * time
            } else {
                f64::NAN
            }
        };
        let levels: Vec<f64> = self.places.iter().map(level).collect();
        let mean = maths::mean(
            &levels
                .iter()
                .copied()
                .filter(|it| !it.is_nan())
                .collect::<Vec<_>>(),
        );
        levels.iter().map(|level| level - mean).collect()
    }
}

/// The season with the best information criterion, if it is seen twice and is beyond chance.
fn season(points: &[(f64, f64)], line: &Fit, total: f64) -> Option<Fit> {
    let count = points.len() as f64;
    let lengths: Vec<usize> = (2..=60)
        .chain(LONG_SEASONS)
        .filter(|it| it * 2 <= points.len())
        .collect();
    // Below this, an error is only rounding.
    let error = |fit: &Fit| fit.error.max(total * 1e-20);
    let cost = |fit: &Fit| count * error(fit).ln() - fit.freedom * count.ln();
    let is_real = |fit: &Fit| {
        let added = line.freedom - fit.freedom;
        let ratio = (error(line) - error(fit)) / added / (error(fit) / fit.freedom);
        let chance = FisherSnedecor::new(added, fit.freedom)
            .ok()
            .filter(|_| ratio.is_finite() && ratio > 0.0);
        // With next to no freedom left, round figures fit exactly by luck.
        fit.freedom >= 3.0
            && chance.is_some_and(|chance| chance.sf(ratio) < 0.01 / lengths.len() as f64)
    };
    lengths
        .iter()
        .map(|length| Fit::of(points, *length))
        .filter(is_real)
        .min_by(|a, b| cost(a).total_cmp(&cost(b)))
}

pub(crate) fn of(timeline: &Timeline, periods: usize, level: f64) -> Result<Finding> {
    if periods > limits::FORECAST_PERIODS {
        return Err(ToolError::over_limit(format!(
            "`forecast_periods` is at most {}.",
            limits::FORECAST_PERIODS
        )));
    }
    let (points, step) = (&timeline.points, timeline.step_words());
    let line = Fit::of(points, 1);
    let (_, mean_time, mean_value) = line.places[0];
    let total = maths::sum(points.iter().map(|(_, value)| (value - mean_value).powi(2)));
    let (intercept, r_squared) = (
        mean_value - line.slope * mean_time,
        1.0 - line.error / total,
    );
    let p_value = maths::p_value(
        line.slope / (line.error / line.freedom / line.spread).sqrt(),
        line.freedom,
    );
    let direction = match line.slope {
        _ if p_value.is_nan() || p_value >= 1.0 - level => "no clear direction",
        ..0.0 => "decreasing",
        _ => "increasing",
    };
    let last = points[points.len() - 1].0;
    let (from, to) = (timeline.label(0.0), timeline.label(last));
    let mut lines = vec![
        format!(
            "{}: {} values from {from} to {to}. One step: {step}.",
            timeline.name,
            points.len()
        ),
        format!(
            "Trend: {direction}; {} a step from {} (R² {}, p-value {}).",
            figure(line.slope),
            figure(intercept),
            figure(r_squared),
            figure(p_value)
        ),
    ];
    let seasonal = timeline
        .is_regular
        .then(|| season(points, &line, total))
        .flatten();
    let seasonality = seasonal.as_ref().map_or(Value::Null, |fit| {
        let (effects, strength) = (fit.effects(), 1.0 - fit.error / line.error);
        let (low, high) = maths::extent(effects.iter().copied());
        let place = |effect: f64| timeline.label(effects.iter().position(|it| *it == effect).unwrap_or(0) as f64);
        lines.push(format!(
            "Season: {} steps, which explain {}% of what the trend leaves. It peaks as at {} (+{}) and is lowest as at {} ({}). Allowing for it, the trend is {} a step.",
            effects.len(), figure((strength * 1000.0).round() / 10.0), place(high), figure(high), place(low), figure(low), figure(fit.slope)
        ));
        json!({ "period": effects.len(), "strength": strength, "effects": effects, "slope": fit.slope })
    });
    if seasonal.is_none() && timeline.is_regular {
        lines.push("Season: none that repeats at least twice and stands out from chance.".into());
    }

    let (fit, mut forecast) = (seasonal.as_ref().unwrap_or(&line), Vec::new());
    let (reach, percent) = (maths::critical(level, fit.freedom), figure(level * 100.0));
    let mut grid = Grid::new([
        "date".into(),
        "forecast".into(),
        format!("{percent}% low"),
        format!("{percent}% high"),
    ]);
    let ahead = (1..)
        .map(|steps| last + f64::from(steps))
        .filter_map(|time| Some((time, fit.at(time)?)));
    // Only the distances from the line are left, which keeps their digits however large it is.
    let distance = |(time, value): &(f64, f64)| Some((*time, value - fit.at(*time)?.0));
    let is_exact = fit.error <= total * 1e-20;
    let distances =
        (periods > 0 && !is_exact).then(|| points.iter().filter_map(distance).collect::<Vec<_>>());
    let outlook = distances.and_then(|all| Forecast::of(&all, fit.freedom));
    let wanders = outlook.as_ref().is_some_and(Forecast::wanders);
    let places = fit.places.iter().filter(|place| place.0 > 0.0).count() as f64;
    let widening = (1.0 + (places - 1.0) / points.len() as f64).sqrt();
    for (time, (on_line, error)) in ahead.take(periods) {
        let [off, below, above] = match &outlook {
            Some(outlook) => outlook.at(time, level, reach, widening),
            None => [0.0, -reach * error, reach * error],
        };
        let value = on_line + if wanders { off } else { 0.0 };
        let (low, high) = (value.min(on_line + below), value.max(on_line + above));
        let date = timeline.label(time);
        grid.row(&date, figures([value, low, high]));
        forecast.push(json!({ "date": date, "value": value, "low": low, "high": high }));
    }
    if periods > 0 {
        lines.push(format!(
            "The forecast carries this on{}, and assumes that nothing changes:\n{}",
            if wanders {
                " from the latest values, since the series wanders off its line"
            } else {
                ""
            },
            grid.text()
        ));
    }
    let data = json!({
        "value_column": timeline.name,
        "count": points.len(),
        "start": from,
        "end": to,
        "step": step,
        "trend": { "direction": direction, "slope": line.slope, "intercept": intercept, "r_squared": r_squared, "p_value": p_value },
        "seasonality": seasonality,
        "forecast": forecast,
        "wanders": wanders,
    });
    Ok(Finding {
        text: lines.join("\n"),
        data,
        grid,
    })
}
