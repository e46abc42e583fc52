//! A file's times that have an offset, such as `2026-03-31T23:05:00-07:00`.
//!
//! SQLite takes their differences rightly. But it would sort them by their clocks, and put that one in April.

use std::cmp::Ordering;

use deskhand_table::Moment;
use rusqlite::{Connection, Result, types::Value};

use super::{functions::PURE, rewriting::Rewriting};

/// The collation of such a column.
pub(super) const BY_MOMENT: &str = "deskhand_moment";
/// `(value)`: a time without its offset.
const OWN_CLOCK: &str = "deskhand_own_clock";

pub(super) fn add(database: &Connection) -> Result<()> {
    database.create_collation(BY_MOMENT, compare)?;
    database.create_scalar_function(OWN_CLOCK, 1, PURE, |call| match call.get_raw(0).as_str() {
        Ok(text) => Ok(Value::Text(parted(text).0.into())),
        Err(_) => call.get(0),
    })
}

/// The clock, and the offset if it has one.
fn parted(text: &str) -> (&str, &str) {
    let day = "2026-03-31".len();
    let start = text.get(day..).and_then(|it| it.find(['+', '-', 'Z']));
    text.split_at(start.map_or(text.len(), |at| day + at))
}

/// Beside a time without an offset, as a query gives one, each counts by its own clock.
fn compare(one: &str, other: &str) -> Ordering {
    let (a, b) = (parted(one), parted(other));
    let moments = || Some(Moment::certain(one)?.compare(&Moment::certain(other)?));
    let differ = a.1 != b.1 && !a.1.is_empty() && !b.1.is_empty();
    (differ.then(moments).flatten()).unwrap_or_else(|| a.0.cmp(b.0))
}

/// Has the functions that give a day or an hour go by the time's own clock.
pub(super) fn keep_clocks(it: &mut Rewriting) {
    let is_elapsed = |it: &Rewriting, call: usize| {
        let format = it.given(call + 2).filter(|_| it.is(call, "strftime"));
        it.is(call, "julianday unixepoch timediff")
            || format.is_some_and(|it| ["%s", "%J"].contains(&it.as_str().unwrap_or_default()))
    };
    for call in 0..it.tokens.len() {
        let end = it.end_of(call);
        let Some(end) = end.filter(|_| it.is_call(call, &["date time datetime strftime"])) else {
            continue;
        };
        let converts = (call..end).any(|at| it.is(at, "'utc' 'localtime'"));
        let is_passed_on =
            it.is(call, "datetime") && it.around(call).any(|outer| is_elapsed(it, outer));
        if converts || is_passed_on || is_elapsed(it, call) {
            continue;
        }
        let commas =
            (call..end).filter(|at| it.is(*at, ",") && it.tokens[*at].within == Some(call + 1));
        let bounds = Vec::from_iter([call + 1].into_iter().chain(commas).chain([end - 1]));
        let time = bounds.windows(2).nth(usize::from(it.is(call, "strftime")));
        if let Some(&[before, after]) = time.filter(|it| it[0] + 1 < it[1]) {
            it.wrap(&(before + 1..after), OWN_CLOCK, "");
        }
    }
}
