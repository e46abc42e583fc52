//! Where a series may go next.
//!
//! A series may keep to its line, drift off it and return, or wander for good, and a few dozen values
//! cannot tell which. So each degree of that is fitted, and counts as much as the values support it.

use statrs::distribution::{ContinuousCDF, StudentsT};

/// How much of a step's distance from the line the next step keeps, and how likely that is at first.
const KINDS: [(f64, f64); 10] = [
    (0.0, 0.2),
    (0.25, 0.04),
    (0.45, 0.04),
    (0.6, 0.04),
    (0.72, 0.04),
    (0.82, 0.04),
    (0.9, 0.04),
    (0.95, 0.04),
    (0.98, 0.04),
    (1.0 - 1e-8, 0.48),
];

/// Generalised least squares, for a line with autoregressive errors.
struct Model {
    keeps: f64,
    /// The intercept and the slope, and the inverse of their information: aa, ab, bb.
    line: [f64; 2],
    inverse: [f64; 3],
    variance: f64,
    weight: f64,
}

pub(super) struct Forecast {
    models: Vec<Model>,
    last: (f64, f64),
    errors: StudentsT,
}

impl Model {
    fn of(points: &[(f64, f64)], (keeps, prior): (f64, f64), freedom: f64) -> Self {
        // Each point less what the one before explains, and the variance of that.
        let first = (
            [1.0, points[0].0, points[0].1],
            spread(keeps, f64::INFINITY),
        );
        let rest = points.windows(2).map(|pair| {
            let (gap, before, now) = (pair[1].0 - pair[0].0, pair[0], pair[1]);
            let kept = if gap == 1.0 { keeps } else { keeps.powf(gap) };
            (
                [1.0 - kept, now.0 - kept * before.0, now.1 - kept * before.1],
                spread(keeps, gap),
            )
        });
        let rows = || [first].into_iter().chain(rest.clone());
        let (mut sums, mut logs) = ([0.0; 5], 0.0);
        for ([one, time, value], spread) in rows() {
            let products = [
                one * one,
                one * time,
                time * time,
                one * value,
                time * value,
            ];
            (sums.iter_mut().zip(products)).for_each(|(sum, it)| *sum += it / spread);
            logs += spread.ln();
        }
        let [aa, ab, bb, ay, by] = sums;
        let size = aa * bb - ab * ab;
        let line = [(bb * ay - ab * by) / size, (aa * by - ab * ay) / size];
        let squared = |([one, time, value], spread): ([f64; 3], f64)| {
            (value - line[0] * one - line[1] * time).powi(2) / spread
        };
        let error: f64 = rows().map(squared).sum();
        Self {
            keeps,
            line,
            inverse: [bb / size, -ab / size, aa / size],
            variance: error / freedom,
            // The logarithm of the restricted likelihood.
            weight: prior.ln() - (logs + size.ln() + freedom * error.ln()) / 2.0,
        }
    }

    /// The value and its standard error.
    fn at(&self, time: f64, last: (f64, f64)) -> (f64, f64) {
        let kept = self.keeps.powf(time - last.0);
        let (one, moved, [aa, ab, bb]) = (1.0 - kept, time - kept * last.0, self.inverse);
        let leverage = aa * one * one + 2.0 * ab * one * moved + bb * moved * moved;
        let value = self.line[0] * one + self.line[1] * moved + kept * last.1;
        (
            value,
            (self.variance * (spread(self.keeps, time - last.0) + leverage)).sqrt(),
        )
    }
}

/// The variance that so many steps add, in units of one step's.
fn spread(keeps: f64, steps: f64) -> f64 {
    match steps == 1.0 {
        true => 1.0,
        false => (1.0 - keeps.powf(2.0 * steps)) / (1.0 - keeps * keeps),
    }
}

impl Forecast {
    /// `points` are without their season. Nothing if they lie exactly on a line.
    pub fn of(points: &[(f64, f64)], freedom: f64) -> Option<Self> {
        let mut models: Vec<Model> = KINDS
            .iter()
            .map(|kind| Model::of(points, *kind, freedom))
            .collect();
        let best = models
            .iter()
            .map(|it| it.weight)
            .fold(f64::NEG_INFINITY, f64::max);
        models
            .iter_mut()
            .for_each(|it| it.weight = (it.weight - best).exp());
        models.retain(|it| it.weight > 1e-4);
        let all: f64 = models.iter().map(|it| it.weight).sum();
        models.iter_mut().for_each(|it| it.weight /= all);
        let (last, errors) = (*points.last()?, StudentsT::new(0.0, 1.0, freedom).ok()?);
        (!models.is_empty()).then_some(Self {
            models,
            last,
            errors,
        })
    }

    /// Whether it is likelier than not that a step keeps most of the distance before it.
    pub fn wanders(&self) -> bool {
        let wandering = self.models.iter().filter(|it| it.keeps > 0.5);
        wandering.map(|it| it.weight).sum::<f64>() > 0.5
    }

    /// The expected value, and the ends of the interval. `widening` allows for the season's own error.
    pub fn at(&self, time: f64, level: f64, reach: f64, widening: f64) -> [f64; 3] {
        let each = |model: &Model| {
            let (value, error) = model.at(time, self.last);
            (model.weight, value, error * widening)
        };
        let all: Vec<(f64, f64, f64)> = self.models.iter().map(each).collect();
        let end = |side: f64| {
            let (mut low, mut high) =
                super::maths::extent(all.iter().map(|it| it.1 + side * reach * it.2));
            for _ in 0..30 {
                let middle = (low + high) / 2.0;
                let below = all
                    .iter()
                    .map(|it| it.0 * self.errors.cdf((middle - it.1) / it.2));
                match below.sum::<f64>() < (1.0 + side * level) / 2.0 {
                    true => low = middle,
                    false => high = middle,
                }
            }
            high
        };
        [all.iter().map(|it| it.0 * it.1).sum(), end(-1.0), end(1.0)]
    }
}
