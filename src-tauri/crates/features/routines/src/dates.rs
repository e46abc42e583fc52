//! Dates in words, such as "end of last month", and the forms that dates are written in.

use jiff::{
    Span, ToSpan,
    civil::{Date, Weekday},
    fmt::strtime,
};

/// Those that [`form_of`] knows. Where day and month could be either way round, it knows none.
const FORMS: &[&str] = &[
    "%Y-%m-%d",
    "%Y-%m",
    "%Y/%m/%d",
    "%d.%m.%Y",
    "%-d.%-m.%Y",
    "%d/%m/%Y",
    "%m/%d/%Y",
    "%m/%Y",
    "%B %Y",
    "%b %Y",
    "%B %-d, %Y",
    "%b %-d, %Y",
    "%-d %B %Y",
    "%-d %b %Y",
];
const EXAMPLES: &str = "2026-03-31, today, yesterday, 3 days ago, in 2 weeks, last friday, last month or end of last month";

pub fn form_of(example: &str) -> Option<&'static str> {
    let fits = |form: &&&str| {
        read_as(example, form).is_some_and(|date| write(date, form).as_deref() == Ok(example))
    };
    let fitting: Vec<&str> = FORMS.iter().filter(fits).copied().collect();
    let is_unsure = fitting.contains(&"%d/%m/%Y") && fitting.contains(&"%m/%d/%Y");
    fitting.first().copied().filter(|_| !is_unsure)
}

pub fn check_form(form: &str) -> Result<(), String> {
    write(Date::ZERO, form).map(drop)
}

/// `given` as `form` writes it.
pub fn resolve(given: &str, form: &str, today: Date) -> Result<String, String> {
    let given = given.trim();
    let written = [form, "%Y-%m-%d", "%Y-%m"]
        .into_iter()
        .find_map(|form| read_as(given, form));
    let date = written.or_else(|| relative(&given.to_lowercase(), today));
    write(
        date.ok_or_else(|| format!("“{given}” is not a date. Give one such as {EXAMPLES}."))?,
        form,
    )
}

fn write(date: Date, form: &str) -> Result<String, String> {
    strtime::format(form, date)
        .map_err(|_| format!("“{form}” is no form of a date. Give one such as %Y-%m-%d."))
}

pub fn read_as(text: &str, form: &str) -> Option<Date> {
    let parts = strtime::parse(form, text).ok()?;
    let year = parts.year().filter(|year| *year >= 1000)?;
    Date::new(year, parts.month()?, parts.day().unwrap_or(1)).ok()
}

fn relative(words: &str, today: Date) -> Option<Date> {
    let words = words.replace('_', " ");
    let words: Vec<&str> = words
        .split_whitespace()
        .filter(|word| *word != "the")
        .collect();
    match words.as_slice() {
        ["today"] => Some(today),
        ["yesterday"] => today.yesterday().ok(),
        ["tomorrow"] => today.tomorrow().ok(),
        ["start" | "beginning", "of", rest @ ..] | ["first", "day", "of", rest @ ..] => {
            Some(period(rest, today)?.0)
        }
        ["end", "of", rest @ ..] | ["last", "day", "of", rest @ ..] => Some(period(rest, today)?.1),
        [which, day] if weekday(day).is_some() => match step(which)? {
            0 => period(&["week"], today)?
                .0
                .checked_add(i64::from(weekday(day)?.to_monday_zero_offset()).days())
                .ok(),
            step => today.nth_weekday(step, weekday(day)?).ok(),
        },
        [which, _] if step(which).is_some() => Some(period(&words, today)?.0),
        ["in", rest @ ..] => shifted(today, &rest.join(" ")),
        _ => shifted(
            today,
            words
                .join("")
                .trim_start_matches("today")
                .replace("ago", " ago")
                .as_str(),
        ),
    }
}

fn shifted(today: Date, span: &str) -> Option<Date> {
    let span: Span = span.parse().ok()?;
    // "3m" would be minutes, and so today.
    let in_days = span.get_hours() == 0 && span.get_minutes() == 0 && span.get_seconds() == 0;
    today
        .checked_add(span)
        .ok()
        .filter(|date| in_days && date.year() >= 1000)
}

fn step(word: &str) -> Option<i32> {
    match word {
        "last" | "previous" => Some(-1),
        "this" | "current" => Some(0),
        "next" => Some(1),
        _ => None,
    }
}

fn weekday(word: &str) -> Option<Weekday> {
    let days = [
        "monday",
        "tuesday",
        "wednesday",
        "thursday",
        "friday",
        "saturday",
        "sunday",
    ];
    let at = days.iter().position(|day| *day == word)?;
    Weekday::from_monday_zero_offset(at as i8).ok()
}

/// Its first and its last day. A week starts on Monday.
fn period(words: &[&str], today: Date) -> Option<(Date, Date)> {
    let (step, unit) = match words {
        [unit] => (0, *unit),
        [which, unit] => (step(which)?, *unit),
        _ => return None,
    };
    let (start, length) = match unit {
        "week" => {
            let since = i64::from(today.weekday().to_monday_zero_offset());
            (today.checked_sub(since.days()).ok()?, 7.days())
        }
        "month" => (today.first_of_month(), 1.month()),
        "quarter" => (
            Date::new(today.year(), (today.month() - 1) / 3 * 3 + 1, 1).ok()?,
            3.months(),
        ),
        "year" => (today.first_of_year(), 1.year()),
        _ => return None,
    };
    let start = start
        .checked_add(length.checked_mul(step.into()).ok()?)
        .ok()?;
    Some((start, start.checked_add(length).ok()?.yesterday().ok()?))
}
