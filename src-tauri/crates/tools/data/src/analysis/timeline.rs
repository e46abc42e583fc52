//! A column's values in the order of time, counted in steps of the data's own length.

use std::ops::Range;

use deskhand_table::{Kind, Moment, Sum, Table, Value};
use deskhand_tool::{ToolError, counted};
use jiff::{
    SignedDuration, Span,
    civil::{Date, DateTime},
};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{lacking, maths};
use crate::{Result, show::figure};

const DAY: f64 = 86_400.0;
const EPOCH: DateTime = DateTime::constant(1970, 1, 1, 0, 0, 0, 0);
/// Dates as programs count them: the likely range, the seconds in one, and the count at 1970.
const COUNTS: [(Range<f64>, f64, f64, &str); 3] = [
    (
        25_569.0..73_000.0,
        DAY,
        25_569.0,
        "a spreadsheet's day numbers",
    ),
    (6e8..4e9, 1.0, 0.0, "seconds since 1970"),
    (6e11..4e12, 0.001, 0.0, "milliseconds since 1970"),
];

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Aggregate {
    Sum,
    Mean,
}

pub(crate) struct Timeline {
    pub name: String,
    /// Steps since the first value, and the value.
    pub points: Vec<(f64, f64)>,
    /// Every point lies on a whole step, and most steps have one.
    pub is_regular: bool,
    clock: Clock,
    start: f64,
    step: f64,
}

/// What `start` and `step` are measured in.
#[derive(Clone, Copy, PartialEq)]
enum Clock {
    Rows,
    Numbers,
    Seconds {
        is_utc: bool,
    },
    /// On this day of each, or its last.
    Months(i8),
}

/// Since 1970, in UTC if it has an offset.
pub(crate) fn seconds(moment: &Moment) -> f64 {
    moment.since_1970().as_secs_f64()
}

pub(crate) fn civil(seconds: f64) -> Option<DateTime> {
    EPOCH
        .checked_add(SignedDuration::try_from_secs_f64((seconds * 1000.0).round() / 1000.0).ok()?)
        .ok()
}

pub(crate) fn moments(table: &mut Table, at: usize) -> Result<Vec<Option<Moment>>> {
    table.require(at, Kind::Date)?;
    table.collect(at, |value| {
        if let Value::Date(moment) = value {
            Some(moment)
        } else {
            None
        }
    })
}

impl Timeline {
    pub fn of(
        table: &mut Table,
        dates: Option<&str>,
        values: Option<&str>,
        aggregate: Option<Aggregate>,
    ) -> Result<Self> {
        let is_about_time = |at: &usize| {
            let name = table.columns[*at].name.to_lowercase();
            [
                "year",
                "date",
                "time",
                "day",
                "week",
                "month",
                "period",
                "timestamp",
            ]
            .contains(&name.as_str())
        };
        let (numeric, values) = (
            table.of_kind(Kind::Number),
            values.map(|name| table.find(name)).transpose()?,
        );
        let guessed = table
            .of_kind(Kind::Date)
            .into_iter()
            .chain(numeric.iter().copied().filter(is_about_time))
            .find(|at| Some(*at) != values);
        let dates = dates.map(|name| table.find(name)).transpose()?.or(guessed);
        let values = values.or(numeric.into_iter().find(|at| Some(*at) != dates));
        let values = values.ok_or_else(|| lacking(table, "a numeric column"))?;
        let (name, numbers) = (
            table.columns[values].name.clone(),
            table.numbers(&[values])?.concat(),
        );
        let (clock, times) = match dates.filter(|at| table.columns[*at].kind != Kind::Text) {
            None => {
                table.notes.push("There is no column of dates, so the rows were taken as equal steps, in their order.".into());
                (
                    Clock::Rows,
                    (1..=numbers.len()).map(|row| row as f64).collect(),
                )
            }
            Some(at) if table.columns[at].kind == Kind::Number => of_numbers(table, at)?,
            Some(at) => of_moments(moments(table, at)?),
        };
        let mut all: Vec<(f64, f64)> = times
            .into_iter()
            .zip(numbers)
            .filter(|(time, value)| !time.is_nan() && !value.is_nan())
            .collect();
        if all.len() < table.rows {
            let rows = counted(table.rows - all.len(), "row");
            table
                .notes
                .push(format!("Left out {rows} without a date or a value."));
        }
        all.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut timeline = Self {
            name,
            points: Vec::new(),
            is_regular: true,
            clock,
            start: 0.0,
            step: 1.0,
        };
        for alike in all.chunk_by(|a, b| a.0 == b.0) {
            let (time, sum) = (
                alike[0].0,
                Sum::of(alike.iter().map(|point| point.1)).rounded(),
            );
            timeline.points.push((
                time,
                match aggregate {
                    Some(Aggregate::Mean) => sum / alike.len() as f64,
                    None if alike.len() > 1 => {
                        return Err(ToolError::invalid(format!(
                            "{} rows have the date {}. Give `aggregate`: \"sum\" or \"mean\".",
                            alike.len(),
                            timeline.label(time)
                        )));
                    }
                    _ => sum,
                },
            ));
        }
        if timeline.points.len() < 3 {
            return Err(lacking(table, "values at three or more different times"));
        }
        table.notes.extend(timeline.count_in_steps());
        Ok(timeline)
    }

    fn count_in_steps(&mut self) -> Option<String> {
        let mut gaps: Vec<f64> = self
            .points
            .windows(2)
            .map(|pair| pair[1].0 - pair[0].0)
            .collect();
        let (least, (start, _)) = (maths::extent(gaps.iter().copied()).0, self.points[0]);
        let is_whole = |steps: f64| (steps - steps.round()).abs() < 1e-6;
        let slots = (self.points[gaps.len()].0 - start) / least + 1.0;
        self.is_regular =
            gaps.iter().all(|gap| is_whole(gap / least)) && slots <= 2.0 * self.points.len() as f64;
        let is_days = matches!(self.clock, Clock::Seconds { .. })
            && gaps.iter().all(|gap| is_whole(gap / DAY));
        self.step = match self.clock {
            _ if self.is_regular => least,
            Clock::Months(_) | Clock::Rows => 1.0,
            _ if is_days => DAY,
            _ => maths::quartiles(&mut gaps)[1],
        };
        self.start = start;
        for (time, _) in &mut self.points {
            *time = (*time - start) / self.step;
            *time = if self.is_regular { time.round() } else { *time };
        }
        match (
            self.is_regular,
            (slots.round() as usize).saturating_sub(self.points.len()),
        ) {
            (false, _) => {
                Some("The times are unevenly spaced, so no season was looked for.".into())
            }
            (_, 0) => None,
            (_, empty) => Some(format!(
                "There is no value for {}, and none was filled in.",
                counted(empty, "step")
            )),
        }
    }

    /// "month", "2 weeks".
    pub fn step_words(&self) -> String {
        let units: &[(f64, &str)] = match self.clock {
            Clock::Rows => &[(1.0, "row")],
            Clock::Numbers => &[(1.0, "unit")],
            Clock::Months(_) => &[(12.0, "year"), (3.0, "quarter"), (1.0, "month")],
            Clock::Seconds { .. } => &[
                (7.0 * DAY, "week"),
                (DAY, "day"),
                (3600.0, "hour"),
                (60.0, "minute"),
                (1.0, "second"),
            ],
        };
        let (length, unit) = units
            .iter()
            .find(|(length, _)| self.step % length == 0.0)
            .unwrap_or(&units[units.len() - 1]);
        if self.step == *length {
            (*unit).into()
        } else {
            format!("{} {unit}s", figure(self.step / length))
        }
    }

    /// The date, in ISO 8601, this many steps after the first.
    pub fn label(&self, steps: f64) -> String {
        let time = self.start + steps * self.step;
        let label = match self.clock {
            Clock::Rows | Clock::Numbers => Some(figure(time)),
            Clock::Seconds { is_utc: true } => civil(time).map(|moment| format!("{moment}Z")),
            Clock::Seconds { .. }
                if time % DAY == 0.0
                    && (self.step % DAY == 0.0 || self.step == 1.0 && self.start == 0.0) =>
            {
                civil(time).map(|it| it.date().to_string())
            }
            Clock::Seconds { .. } => civil(time).map(|moment| moment.to_string()),
            Clock::Months(day) => {
                let months = Span::new().try_months(time as i64).ok();
                months
                    .and_then(|months| Date::new(0, 1, day).ok()?.checked_add(months).ok())
                    .map(|date| date.to_string())
            }
        };
        label.unwrap_or_else(|| format!("step {steps}"))
    }
}

fn of_moments(moments: Vec<Option<Moment>>) -> (Clock, Vec<f64>) {
    let all = || moments.iter().flatten();
    let times = |time: &dyn Fn(&Moment) -> f64| {
        moments
            .iter()
            .map(|it| it.as_ref().map_or(f64::NAN, time))
            .collect()
    };
    // Noon on each day is daily, also across a change to summer time.
    let is_daily = all()
        .zip(all().skip(1))
        .all(|(a, b)| a.civil.time() == b.civil.time());
    let day = all().map(|it| it.civil.day()).max().unwrap_or(1);
    let is_on = |day: i8| all().all(|it| it.civil.day() == day.min(it.civil.days_in_month()));
    match [31, day].into_iter().find(|day| is_daily && is_on(*day)) {
        Some(day) => (
            Clock::Months(day),
            times(&|it| f64::from(it.civil.year()) * 12.0 + f64::from(it.civil.month() - 1)),
        ),
        None if is_daily => (
            Clock::Seconds { is_utc: false },
            times(&|it| {
                seconds(&Moment {
                    offset: None,
                    ..*it
                })
            }),
        ),
        None => (
            Clock::Seconds {
                is_utc: all().any(|it| it.offset.is_some()),
            },
            times(&seconds),
        ),
    }
}

/// Years and dates such as 20260131 are known by their looks. Any other number is its own clock.
fn of_numbers(table: &mut Table, at: usize) -> Result<(Clock, Vec<f64>)> {
    let numbers = table.numbers(&[at])?.concat();
    let date = |number: f64| {
        let digits = Some(number as i64).filter(|_| number.fract() == 0.0)?;
        let (year, month, day) = match digits {
            1500..=2200 => (digits, 1, 1),
            190_001..=220_012 => (digits / 100, digits % 100, 1),
            19_000_101..=22_001_231 => (digits / 10_000, digits / 100 % 100, digits % 100),
            _ => return None,
        };
        Moment::certain(&format!("{year}-{month:02}-{day:02}"))
    };
    if numbers
        .iter()
        .all(|number| number.is_nan() || date(*number).is_some())
    {
        return Ok(of_moments(numbers.into_iter().map(date).collect()));
    }
    let (name, (low, high)) = (
        table.columns[at].name.clone(),
        maths::extent(numbers.iter().copied()),
    );
    let is_named_so = ["date", "time", "day"]
        .iter()
        .any(|word| name.to_lowercase().contains(word));
    for (range, unit, start, words) in COUNTS.into_iter().filter(|_| is_named_so) {
        if range.contains(&low) && range.contains(&high) {
            table.notes.push(format!("\"{name}\" was read as {words}."));
            let moment = |number: f64| {
                let civil = civil((number - start) * unit).filter(|_| !number.is_nan())?;
                Some(Moment {
                    civil,
                    offset: (start == 0.0).then_some(0),
                    has_time: true,
                    is_period: false,
                })
            };
            return Ok(of_moments(numbers.into_iter().map(moment).collect()));
        }
    }
    table.notes.push(format!(
        "\"{name}\" holds plain numbers, so times are in its own units."
    ));
    Ok((Clock::Numbers, numbers))
}
