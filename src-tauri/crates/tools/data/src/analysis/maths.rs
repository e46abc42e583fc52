//! Sums and distributions. What is undefined is NaN, which is shown as n/a and stored as null.

use statrs::distribution::{ContinuousCDF, StudentsT};

pub(crate) fn sum(values: impl IntoIterator<Item = f64>) -> f64 {
    deskhand_table::Sum::of(values).unrounded()
}

pub(crate) fn mean(values: &[f64]) -> f64 {
    match values {
        // Exactly, so that a constant has no deviation.
        [first, rest @ ..] if rest.iter().all(|value| value == first) => *first,
        _ => sum(values.iter().copied()) / values.len() as f64,
    }
}

/// The sum of the squared distances from `centre`.
pub(crate) fn squares(values: &[f64], centre: f64) -> f64 {
    sum(values
        .iter()
        .map(|value| (value - centre) * (value - centre)))
}

/// The least and the greatest, passing over NaN.
pub(crate) fn extent(values: impl IntoIterator<Item = f64>) -> (f64, f64) {
    values
        .into_iter()
        .fold((f64::NAN, f64::NAN), |(low, high), value| {
            (low.min(value), high.max(value))
        })
}

/// Interpolated between neighbours. It reorders `values`, in linear time.
pub(crate) fn quartiles(values: &mut [f64]) -> [f64; 3] {
    let count = values.len();
    if count == 0 {
        return [f64::NAN; 3];
    }
    let mut placed = 0;
    [0.25, 0.5, 0.75].map(|share| {
        let position = share * (count - 1) as f64;
        let (_, low, above) =
            values[placed..].select_nth_unstable_by(position as usize - placed, f64::total_cmp);
        placed = position as usize;
        match position.fract() {
            0.0 => *low,
            part => *low + (above.iter().copied().fold(f64::INFINITY, f64::min) - *low) * part,
        }
    })
}

/// Two-sided.
pub(crate) fn p_value(t: f64, freedom: f64) -> f64 {
    match StudentsT::new(0.0, 1.0, freedom) {
        Ok(_) if t.is_infinite() => 0.0,
        Ok(distribution) if !t.is_nan() => 2.0 * distribution.sf(t.abs()),
        _ => f64::NAN,
    }
}

/// How many standard errors an interval at this level reaches to each side.
pub(crate) fn critical(level: f64, freedom: f64) -> f64 {
    if freedom < 1.0 {
        return f64::NAN;
    }
    // By halving: the library's own inverse is slow and inexact with many degrees of freedom.
    let (mut low, mut high) = (0.0, 1e12);
    for _ in 0..100 {
        let middle = (low + high) / 2.0;
        if p_value(middle, freedom) > 1.0 - level {
            low = middle
        } else {
            high = middle
        }
    }
    high
}
