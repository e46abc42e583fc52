//! Text that has an order of its own, such as times of day, which the alphabet would get wrong.

use std::cmp::Ordering;

use serde::{Deserialize, Serialize};

use crate::{Decimal, date, number, record::trimmed, tally::Tally};

const PERIODS: &str = "week wk w kw cw day month period year woche semaine semana";

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Scale {
    /// 9:05, 5:30 PM or 38:30.
    Clock,
    /// 5 Jan.
    Day,
    Month,
    /// Week 9.
    Period,
    /// 10-19, <5 or 65+.
    Band,
}

/// What a column of text says about its order.
pub(crate) enum Order<'a> {
    Alphabetical,
    By(Scale),
    /// It has one that cannot be told, as this cell shows.
    Unknown(&'a str),
}

impl Scale {
    /// With the text's place on it.
    pub fn of(text: &str) -> Option<(Self, f64)> {
        let text = Some(trimmed(text)).filter(|it| it.len() < 32)?;
        let text = number::narrowed(text).to_lowercase();
        let day = || {
            date::without_year(&text).map(|(month, day)| {
                let scale = if day == 0 { Self::Month } else { Self::Day };
                (scale, f64::from(month * 32 + day))
            })
        };
        (clock(&text).map(|it| (Self::Clock, it)))
            .or_else(day)
            .or_else(|| Some((Self::Period, period(&text)?)))
            .or_else(|| Some((Self::Band, band(&text)?)))
    }

    /// Other text comes last.
    pub fn compare(one: &str, other: &str) -> Ordering {
        // Most times need no reading, and a sort compares each of them often.
        let are_alike = |(a, b): (u8, u8)| a == b || (a.is_ascii_digit() && b.is_ascii_digit());
        let is_clock = one.contains(':') && one.bytes().all(|it| matches!(it, b'0'..=b':'));
        let is_same_shape =
            one.len() == other.len() && one.bytes().zip(other.bytes()).all(are_alike);
        if one == other || (is_clock && is_same_shape) {
            return one.cmp(other);
        }
        match (Self::of(one), Self::of(other)) {
            (Some(a), Some(b)) => match a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)) {
                Ordering::Equal if a.0 >= Self::Period => one.cmp(other),
                order => order,
            },
            (a, b) => (a.is_none(), one).cmp(&(b.is_none(), other)),
        }
    }

    pub fn example(self) -> &'static str {
        ["9:30", "5 Jan", "Jan", "Week 9", "10-19"][self as usize]
    }
}

fn clock(text: &str) -> Option<f64> {
    let bare = text.trim_end_matches("uhr").replace([' ', '.'], "");
    match bare.find(['a', 'p']) {
        Some(half @ 1..=2) => number::hours(&format!("{}:00{}", &bare[..half], &bare[half..])),
        Some(_) => number::hours(&bare),
        None => number::hours(text.trim_end_matches("uhr").trim_end()),
    }
}

fn period(text: &str) -> Option<f64> {
    let (word, count) = text.split_at(text.find(|it: char| it.is_ascii_digit())?);
    let is_period = PERIODS.split(' ').any(|it| it == word.trim_end());
    count
        .parse::<u16>()
        .ok()
        .filter(|_| is_period)
        .map(f64::from)
}

/// Where it starts. One that is open below comes just before its figure.
fn band(text: &str) -> Option<f64> {
    let figure = |text: &str| {
        let text = Some(text.trim()).filter(|it| !number::is_identifier(it))?;
        let number = number::read(text).filter(|it| it.is_currency || it.unit.is_empty())?;
        number.value(Decimal::Point)
    };
    let after = |starts: &[&str]| starts.iter().find_map(|it| figure(text.strip_prefix(it)?));
    let closed = || {
        let (from, to) = text.split_once('-')?;
        let (from, to) = (figure(from)?, figure(to)?);
        (from < to).then_some(from)
    };
    (after(&["<=", "<", "≤", "under "]).map(f64::next_down))
        .or_else(|| after(&[">=", ">", "≥", "over "]))
        .or_else(|| figure(text.strip_suffix('+')?))
        .or_else(closed)
}

/// A date, a time or a figure in a form that is not read.
fn looks_ranked(text: &str) -> bool {
    let text = text.to_lowercase();
    let words = || {
        text.split(|it: char| !it.is_alphabetic())
            .filter(|it| !it.is_empty())
    };
    let shape = shape(&text);
    let is_month = |word: &str| date::without_year(word).is_some();
    let is_short_date = [
        "0/0", "0/00", "00/0", "00/00", "00-00", "00.00.", "0.0.", "00.0.", "0.00.",
    ];
    let has_date = [
        "0:00",
        "0/0/00",
        "0/00/00",
        "0.00.0000",
        "0000-00-00",
        "00-00-0000",
    ];
    let first = text.split([' ', '/']).find(|it| !it.is_empty());
    let is_price = first
        .and_then(number::read)
        .is_some_and(|it| it.is_currency);
    let is_rough = ["~", "≈", "about ", "approx", "ca. "]
        .iter()
        .any(|it| text.starts_with(it));
    let starts_so = text.starts_with(|it: char| it.is_ascii_digit())
        || words().next().is_some_and(date::may_start_with);
    let is_dated = is_short_date.contains(&&*shape)
        || (has_date.iter().any(|it| shape.contains(it)) && !shape.starts_with("000-"))
        || words().any(is_month);
    shape.contains('0') && words().count() <= 5 && (is_price || is_rough || (starts_so && is_dated))
}

fn shape(text: &str) -> String {
    text.replace(|it: char| it.is_ascii_digit(), "0")
}

/// Without years, December may come before January. The order of the rows shows that it does not.
fn is_in_one_year(places: impl Iterator<Item = f64>) -> bool {
    let mut months = Vec::new();
    for month in places.map(|it| it as u16 / 32) {
        months.extend((!months.contains(&month)).then_some(month));
    }
    let span = months.iter().max().zip(months.iter().min());
    months.is_sorted()
        || months.iter().rev().is_sorted() && months.len() > 2
        || span.is_some_and(|(last, first)| last - first <= 6)
}

pub(crate) fn order(tally: &Tally) -> Order<'_> {
    let texts = tally.spellings.in_order();
    let ranks = Vec::from_iter(texts.iter().map(|it| Scale::of(it)));
    let on = |scale: Scale| ranks.iter().flatten().filter(move |it| it.0 == scale);
    let scales = [
        Scale::Clock,
        Scale::Day,
        Scale::Month,
        Scale::Period,
        Scale::Band,
    ];
    let scale = (scales.into_iter().max_by_key(|it| on(*it).count())).unwrap_or(Scale::Clock);
    let (count, typed) = (on(scale).count(), tally.numbers + tally.dates);
    let figures = texts.iter().filter(|it| it.contains(char::is_numeric));
    let is_scaled = match scale {
        // April and June are names too.
        Scale::Month => count * 5 >= texts.len() * 4,
        _ => count * 3 >= texts.len() && count == figures.count(),
    };
    if count > 0 && is_scaled && typed == 0 {
        let is_yearless = matches!(scale, Scale::Day | Scale::Month);
        return match !is_yearless || is_in_one_year(on(scale).map(|it| it.1)) {
            true => Order::By(scale),
            false => Order::Unknown(texts[0]),
        };
    }
    let is_odd = |(text, rank): &(&&str, &Option<(Scale, f64)>)| {
        rank.is_some_and(|it| it.0 < Scale::Month) || looks_ranked(text)
    };
    let odd = Vec::from_iter(texts.iter().zip(&ranks).filter(is_odd).map(|it| *it.0));
    // These have their largest part first, and at one width.
    let sorts_as_text = |start: &&str| odd.iter().all(|it| shape(it).starts_with(start));
    let is_safe = typed == 0
        && ["0000-00", "00:00"].iter().any(sorts_as_text)
        && !odd.iter().any(|it| it.ends_with(['m', 'M']));
    match odd.first() {
        Some(text) if !is_safe && (odd.len() + typed) * 2 > texts.len() + typed => {
            Order::Unknown(text)
        }
        _ => Order::Alphabetical,
    }
}
