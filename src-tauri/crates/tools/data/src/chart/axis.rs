//! An axis: its ends, and labels at round values.

use jiff::civil::Date;

use super::svg::width;
use crate::analysis::timeline::civil;

const DAY: f64 = 86_400.0;

pub(super) struct Axis {
    pub low: f64,
    pub high: f64,
    pub ticks: Vec<(f64, String)>,
}

/// The next of 1, 2, 5, 10, 20 and so on.
pub(super) fn round_step(rough: f64) -> f64 {
    let ten = 10f64.powf(rough.log10().floor());
    [1.0, 2.0, 5.0]
        .into_iter()
        .find(|it| it * ten >= rough * 0.999)
        .unwrap_or(10.0)
        * ten
}

fn multiples(low: f64, high: f64, step: f64) -> impl Iterator<Item = f64> {
    let first = (low / step - 1e-9).ceil();
    (0..100)
        .map(move |at| (first + f64::from(at)) * step + 0.0)
        .take_while(move |it| *it <= high + step * 1e-9)
}

impl Axis {
    /// With `is_widened`, it reaches out to the next round values.
    pub fn numbers((low, high): (f64, f64), is_whole: bool, is_widened: bool) -> Self {
        let room = if high - low > low.abs() * 1e-12 {
            0.0
        } else {
            (low.abs() / 10.0).max(1.0)
        };
        let (low, high) = (low - room, high + room);
        let step = round_step((high - low) / 7.0).max(if is_whole { 1.0 } else { 0.0 });
        let (low, high) = if is_widened {
            ((low / step).floor() * step, (high / step).ceil() * step)
        } else {
            (low, high)
        };
        let largest = low.abs().max(high.abs());
        let ticks = multiples(low, high, step)
            .map(|value| (value, label(value, step, largest)))
            .collect();
        Self { low, high, ticks }
    }

    pub fn time((low, high): (f64, f64)) -> Self {
        let (low, high) = if low == high {
            (low - DAY, high + DAY)
        } else {
            (low, high)
        };
        let (rough, spelled) = ((high - low) / 8.0, |at: f64, form: &str| {
            Some((at, civil(at)?.strftime(form).to_string()))
        });
        let lengths = [
            1.0,
            5.0,
            15.0,
            60.0,
            300.0,
            900.0,
            1800.0,
            3600.0,
            10_800.0,
            21_600.0,
            DAY / 2.0,
            DAY,
            2.0 * DAY,
            7.0 * DAY,
            14.0 * DAY,
        ];
        // Days have no hours to show.
        let least = if low % DAY == 0.0 && high % DAY == 0.0 && high - low > DAY {
            DAY
        } else {
            0.0
        };
        let ticks = match lengths
            .into_iter()
            .find(|length| *length >= rough.max(least))
        {
            Some(step) => {
                let form = match step {
                    DAY.. => "%Y-%m-%d",
                    _ if high - low >= DAY => "%m-%d %H:%M",
                    60.0.. => "%H:%M",
                    _ => "%H:%M:%S",
                };
                multiples(low, high, step)
                    .filter_map(|at| spelled(at, form))
                    .collect()
            }
            None => {
                let months = rough / (30.44 * DAY);
                let step = [1.0, 2.0, 3.0, 6.0]
                    .into_iter()
                    .find(|it| *it >= months)
                    .unwrap_or_else(|| 12.0 * round_step(months / 12.0).max(1.0));
                let month = |at: f64| {
                    civil(at).map_or(0.0, |it| {
                        f64::from(it.year()) * 12.0 + f64::from(it.month() - 1)
                    })
                };
                let start = |month: f64| {
                    let date =
                        Date::new((month / 12.0) as i16, (month % 12.0) as i8 + 1, 1).ok()?;
                    Some(
                        date.duration_since(Date::constant(1970, 1, 1))
                            .as_secs_f64(),
                    )
                };
                let starts = multiples(month(low), month(high), step)
                    .filter_map(start)
                    .filter(|at| *at >= low);
                starts
                    .filter_map(|at| spelled(at, if step >= 12.0 { "%Y" } else { "%Y-%m" }))
                    .collect()
            }
        };
        Self { low, high, ticks }
    }

    /// Each label has the middle of a slot. If they would collide in `room`, only some are shown.
    pub fn labels(labels: &[String], room: f64) -> Self {
        let short = |label: &String| deskhand_tool::shortened(label, 24);
        let widest = labels
            .iter()
            .map(|label| width(&short(label)))
            .fold(0.0, f64::max);
        let every = ((widest + 10.0) * labels.len() as f64 / room)
            .ceil()
            .max(1.0) as usize;
        let ticks = labels
            .iter()
            .enumerate()
            .step_by(every)
            .map(|(at, label)| (at as f64, short(label)))
            .collect();
        Self {
            low: -0.5,
            high: labels.len() as f64 - 0.5,
            ticks,
        }
    }

    /// From 0 at its low end to 1 at its high one.
    pub fn share(&self, value: f64) -> f64 {
        (value - self.low) / (self.high - self.low)
    }

    pub fn widest(&self) -> f64 {
        self.ticks
            .iter()
            .map(|(_, label)| width(label))
            .fold(0.0, f64::max)
    }
}

fn label(value: f64, step: f64, largest: f64) -> String {
    if value != 0.0 && !(1e-5..1e15).contains(&largest) {
        let places = (largest / step).log10().ceil().clamp(0.0, 14.0) as usize;
        return format!("{value:.places$e}");
    }
    let places = if value == 0.0 {
        0
    } else {
        (-step.log10().floor()).max(0.0) as usize
    };
    // A year has no comma.
    grouped(&format!("{value:.places$}"), largest >= 10_000.0)
}

pub(super) fn grouped(digits: &str, is_grouped: bool) -> String {
    let mut text = digits.to_owned();
    let (start, end) = (
        usize::from(text.starts_with('-')),
        text.find(['.', 'e']).unwrap_or(text.len()),
    );
    (start + 1..end)
        .rev()
        .filter(|at| is_grouped && (end - at) % 3 == 0)
        .for_each(|at| text.insert(at, ','));
    text
}
