//! Sums that refuse text and carry no noise, and the guards that [`super::guarding`] puts in.

use std::{collections::HashMap, sync::Mutex};

use deskhand_table::{Scale, Sum, hours, truth};
use deskhand_tool::shortened;
use rusqlite::{
    Connection, Error, Result,
    functions::{Aggregate, Context, FunctionFlags, WindowAggregate},
    types::{Value, ValueRef},
};

/// `(value, column's name)`: text that is all a number becomes one, and other text stops.
pub(super) const AS_NUMBER: &str = "deskhand_as_number";
/// `(value, message)`: any text stops.
pub(super) const ONLY_NUMBER: &str = "deskhand_only_number";
/// `(value, unit, message, place)`: a second unit at the same place stops. A place is a text.
pub(super) const ONE_UNIT: &str = "deskhand_one_unit";
/// `(value, least unit, greatest unit, message)`: stops if they differ.
pub(super) const SAME_UNIT: &str = "deskhand_same_unit";
/// `(value, column's name)`: a time of day as SQLite reads it, which takes 7:30 for none.
pub(super) const AS_TIME: &str = "deskhand_as_time";
/// `(value, message, name, other, …)`: NULL stops if one of the other columns has a figure.
pub(super) const FILLED: &str = "deskhand_filled";
/// `(value, column's name)`: "Yes" is 1 and "No" is 0, and other text that is no number stops.
pub(super) const AS_TRUTH: &str = "deskhand_as_truth";
/// `(value)`: NULL for text that is on no [`Scale`], such as "absent" among times.
pub(super) const ON_SCALE: &str = "deskhand_on_scale";
/// The collation of such a column.
pub(super) const BY_SCALE: &str = "deskhand_scale";
/// As `sum`, but 0 where there is nothing to add.
pub(super) const SUM_OR_ZERO: &str = "deskhand_sum";

const FLAGS: FunctionFlags = FunctionFlags::SQLITE_UTF8.union(FunctionFlags::SQLITE_INNOCUOUS);
pub(super) const PURE: FunctionFlags = FLAGS.union(FunctionFlags::SQLITE_DETERMINISTIC);

pub(super) fn add_collation(database: &Connection) -> Result<()> {
    super::offsets::add(database)?;
    database.create_collation(BY_SCALE, Scale::compare)
}

pub(super) fn add(database: &Connection, skips_text: bool) -> Result<()> {
    for (name, gives) in [
        ("sum", Gives::Sum),
        (SUM_OR_ZERO, Gives::SumOrZero),
        ("total", Gives::Total),
        ("avg", Gives::Mean),
    ] {
        database.create_window_function(name, 1, PURE, Summing { gives, skips_text })?;
    }
    database.create_scalar_function(AS_NUMBER, 2, PURE, move |call| {
        number(call.get_raw(0), skips_text, || {
            call.get(1).unwrap_or_default()
        })
    })?;
    database.create_scalar_function(ONLY_NUMBER, 2, PURE, |call| match call.get_raw(0) {
        ValueRef::Text(_) => Err(stop(call.get(1)?)),
        _ => Ok(call.get_arg(0)),
    })?;
    database.create_scalar_function(ON_SCALE, 1, PURE, |call| {
        let text: Option<String> = call.get(0)?;
        Ok(text.filter(|it| Scale::of(it).is_some()))
    })?;
    database.create_scalar_function(AS_TRUTH, 2, PURE, |call| {
        let Ok(text) = call.get_raw(0).as_str() else {
            return call.get::<Value>(0);
        };
        match truth(text) {
            Some(truth) => Ok(truth.into()),
            None => number(call.get_raw(0), false, String::new).map_err(|_| {
                stop(format!(
                    "\"{}\" in \"{}\" is text, and neither true, false nor a number. Compare the column with a text in single quotes",
                    shortened(text, 40),
                    call.get::<String>(1).unwrap_or_default()
                ))
            }),
        }
    })?;
    database.create_scalar_function(FILLED, -1, PURE, |call| {
        if call.len() < 2 {
            return Ok(Value::Null);
        }
        let mut others = (3..call.len()).step_by(2).filter_map(|at| {
            let figure = match call.get_raw(at) {
                ValueRef::Text(text) => String::from_utf8_lossy(text).into(),
                _ => call
                    .get::<f64>(at)
                    .ok()
                    .filter(|it| *it != 0.0)?
                    .to_string(),
            };
            Some(format!(
                "\"{}\" is {figure}",
                call.get::<String>(at - 1).ok()?
            ))
        });
        match (call.get_raw(0) == ValueRef::Null)
            .then(|| others.next())
            .flatten()
        {
            Some(other) => Err(stop(format!(
                "{}. In one of them, {other}",
                call.get::<String>(1)?
            ))),
            None => call.get::<Value>(0),
        }
    })?;
    let units = Mutex::new(HashMap::<String, Value>::new());
    database.create_scalar_function(ONE_UNIT, 4, FLAGS, move |call| {
        let (unit, place): (Value, _) = (call.get(1)?, call.get(3)?);
        let is_other = |mut units: std::sync::MutexGuard<HashMap<_, _>>| {
            *units.entry(place).or_insert(unit.clone()) != unit
        };
        match unit != Value::Null
            && call.get_raw(0) != ValueRef::Null
            && units.lock().is_ok_and(is_other)
        {
            true => Err(stop(call.get(2)?)),
            false => Ok(call.get_arg(0)),
        }
    })?;
    database.create_scalar_function(SAME_UNIT, 4, FLAGS, |call| {
        match call.get_raw(1) == call.get_raw(2) {
            true => Ok(call.get_arg(0)),
            false => Err(stop(call.get(3)?)),
        }
    })?;
    database.create_scalar_function(AS_TIME, 2, PURE, |call| {
        let text = call.get_raw(0).as_str().unwrap_or_default();
        match hours(text).map(|hours| (hours * 3600.0).round() as i64) {
            None => call.get(0),
            Some(seconds @ 0..=86_400) => {
                let (hour, minute) = (seconds / 3600, seconds / 60 % 60);
                Ok(Value::Text(format!(
                    "{hour:02}:{minute:02}:{:02}",
                    seconds % 60
                )))
            }
            Some(_) => Err(stop(as_hours(text, &[&call.get::<String>(1)?]))),
        }
    })
}

/// The text is from the first of these columns.
pub(super) fn as_hours(text: &str, columns: &[&String]) -> String {
    format!(
        "\"{}\" holds times such as \"{text}\", and no numbers. In a file, `options`: {{\"number_columns\": {columns:?}}} reads 7:30 as 7.5 hours",
        columns[0]
    )
}

fn stop(message: String) -> Error {
    Error::UserFunctionError(message.into())
}

/// SQLite itself takes "1,200.00" for 1, and "none" for 0.
fn number(value: ValueRef, skips_text: bool, column: impl FnOnce() -> String) -> Result<Value> {
    let text = match value {
        ValueRef::Null => return Ok(Value::Null),
        ValueRef::Integer(whole) => return Ok(Value::Integer(whole)),
        ValueRef::Real(real) => return Ok(Value::Real(real)),
        ValueRef::Text(bytes) | ValueRef::Blob(bytes) => String::from_utf8_lossy(bytes),
    };
    match (text.trim().parse::<i64>(), text.trim().parse::<f64>()) {
        (Ok(whole), _) => Ok(Value::Integer(whole)),
        (_, Ok(real)) if real.is_finite() => Ok(Value::Real(real)),
        _ if skips_text || text.trim().is_empty() => Ok(Value::Null),
        _ => {
            let place = Some(column()).filter(|name| !name.is_empty());
            if let Some(name) = place.as_ref().filter(|_| hours(&text).is_some()) {
                return Err(stop(as_hours(&text, &[name])));
            }
            Err(stop(format!(
                "\"{}\"{} is text, and would count as a wrong number. Make it one first, as with replace(), or julianday() for a date, or leave its rows out. With `options`: {{\"unreadable\": \"skip\"}} such text counts as missing",
                shortened(&text, 40),
                place
                    .map(|name| format!(" in \"{name}\""))
                    .unwrap_or_default()
            )))
        }
    }
}

/// Noise shows as a long run of zeros or nines before the last few digits: 94.31000000000006.
pub(super) fn without_noise(number: f64) -> f64 {
    let rounded = |digits: usize| {
        format!("{number:.*e}", digits - 1)
            .parse()
            .unwrap_or(number)
    };
    let is_noisy = rounded(12) == rounded(9) && rounded(15) != number;
    match is_noisy && number.fract() != 0.0 && number.abs() < 1e7 {
        true => rounded(9),
        false if number.fract() != 0.0 && rounded(15) == rounded(13) => rounded(13),
        false => number,
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Gives {
    Sum,
    SumOrZero,
    Total,
    Mean,
}

struct Summing {
    gives: Gives,
    skips_text: bool,
}

#[derive(Default, Clone, Copy)]
struct Summed {
    count: i64,
    whole: i128,
    reals: Option<Sum>,
}

impl Summing {
    fn change(&self, call: &Context, summed: &mut Summed, by: i8) -> Result<()> {
        match number(call.get_raw(0), self.skips_text, String::new)? {
            Value::Integer(whole) => summed.whole += i128::from(whole) * i128::from(by),
            Value::Real(real) if by > 0 => summed.reals.get_or_insert_default().add(real),
            Value::Real(real) => summed.reals.get_or_insert_default().remove(real),
            _ => return Ok(()),
        }
        summed.count += i64::from(by);
        Ok(())
    }
}

impl Aggregate<Summed, Value> for Summing {
    fn init(&self, _: &mut Context) -> Result<Summed> {
        Ok(Summed::default())
    }

    fn step(&self, call: &mut Context, summed: &mut Summed) -> Result<()> {
        self.change(call, summed, 1)
    }

    fn finalize(&self, _: &mut Context, mut summed: Option<Summed>) -> Result<Value> {
        self.value(summed.as_mut())
    }
}

impl WindowAggregate<Summed, Value> for Summing {
    fn value(&self, summed: Option<&mut Summed>) -> Result<Value> {
        let Summed {
            count,
            whole,
            reals,
        } = summed.copied().unwrap_or_default();
        let mut all = reals.unwrap_or_default();
        all.add(whole as f64);
        Ok(match self.gives {
            Gives::Sum | Gives::Mean if count == 0 => Value::Null,
            Gives::Sum | Gives::SumOrZero if reals.is_none() => Value::Integer(
                whole
                    .try_into()
                    .map_err(|_| stop("integer overflow".into()))?,
            ),
            Gives::Sum | Gives::SumOrZero | Gives::Total => Value::Real(all.rounded()),
            Gives::Mean => Value::Real(all.rounded() / count as f64),
        })
    }

    fn inverse(&self, call: &mut Context, summed: &mut Summed) -> Result<()> {
        self.change(call, summed, -1)
    }
}
