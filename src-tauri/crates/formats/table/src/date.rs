//! A date as people write it, read in every order that it allows.

use std::{cmp::Ordering, fmt};

use jiff::{
    SignedDuration,
    civil::{Date, DateTime, Time},
};

use crate::{DateOrder, number::narrowed, zones};

/// English, German, French, Spanish, Italian, Dutch and Portuguese. Any start of three letters or
/// more will do, if it fits one month only.
const MONTHS: [&str; 12] = [
    "january januar jänner janvier enero gennaio januari janeiro",
    "february februar février fevrier febrero febbraio februari fevereiro",
    "march märz mrz mars marzo maart mrt março",
    "april avril abril aprile",
    "may mai mayo maggio mei maio",
    "june juni juin junio giugno junho",
    "july juli juillet julio luglio julho",
    "august août aout agosto augustus",
    "september septembre septiembre settembre setembro",
    "october oktober octobre octubre ottobre outubro",
    "november novembre noviembre novembro",
    "december dezember décembre diciembre dicembre dezembro",
];
const WEEKDAYS: &str = "monday tuesday wednesday thursday friday saturday sunday";
const FILLERS: &str = "st nd rd th er of de at t 年 月 日 년 월 일";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Moment {
    /// As on the writer's clock.
    pub civil: DateTime,
    /// In minutes east of UTC.
    pub offset: Option<i16>,
    pub has_time: bool,
    /// A month or a quarter, which `civil` is the start of.
    pub is_period: bool,
}

/// By [`DateOrder`].
pub(crate) type Readings = [Option<Moment>; 3];

impl fmt::Display for Moment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.has_time {
            true => write!(f, "{}", self.civil)?,
            false => write!(f, "{}", self.civil.date())?,
        }
        match self.offset {
            None => Ok(()),
            Some(0) => f.write_str("Z"),
            Some(minutes) => {
                let sign = if minutes < 0 { '-' } else { '+' };
                write!(
                    f,
                    "{sign}{:02}:{:02}",
                    minutes.abs() / 60,
                    minutes.abs() % 60
                )
            }
        }
    }
}

impl Moment {
    /// From text that can be read in one way only.
    pub fn certain(text: &str) -> Option<Self> {
        let [first, second, third] = read(text)?;
        first.filter(|_| first == second && second == third)
    }

    /// In UTC if it has an offset.
    pub fn since_1970(&self) -> SignedDuration {
        let offset = SignedDuration::from_mins(self.offset.unwrap_or(0).into());
        self.civil
            .duration_since(jiff::civil::date(1970, 1, 1).into())
            - offset
    }

    /// Unless both have an offset, each counts by its own clock.
    pub fn compare(&self, other: &Self) -> Ordering {
        match self.offset.zip(other.offset) {
            Some(_) => self.since_1970().cmp(&other.since_1970()),
            None => self.civil.cmp(&other.civil),
        }
    }

    fn day(date: Date) -> Self {
        Self {
            civil: date.into(),
            offset: None,
            has_time: false,
            is_period: false,
        }
    }
}

/// A month as 2026-03, and a quarter as 2026-Q1, which sort by time.
pub(crate) fn period(start: &Moment, written: &str) -> String {
    let (year, month) = (start.civil.year(), start.civil.month());
    match written.contains(['q', 'Q']) {
        true => format!("{year}-Q{}", (month + 2) / 3),
        false => format!("{year}-{month:02}"),
    }
}

/// What programs write, read without any allocation: 2026-03-04, with or without 10:30:00 and Z.
#[inline]
pub(crate) fn usual(text: &str) -> Option<Moment> {
    let number = |digits: &[u8]| {
        let add = |sum: i16, digit: &u8| {
            digit
                .is_ascii_digit()
                .then(|| sum * 10 + i16::from(digit - b'0'))
        };
        digits.iter().try_fold(0, add)
    };
    let [a, b, c, d, b'-', e, f, b'-', g, h, ref clock @ ..] = *text.as_bytes() else {
        return None;
    };
    let date = date(number(&[a, b, c, d])?, number(&[e, f])?, number(&[g, h])?)?;
    let [b'T' | b' ', a, b, b':', c, d, b':', e, f, ref zone @ ..] = *clock else {
        return clock.is_empty().then(|| Moment::day(date));
    };
    let [hour, minute, second] =
        [number(&[a, b])?, number(&[c, d])?, number(&[e, f])?].map(|it| it as i8);
    let civil = date.to_datetime(Time::new(hour, minute, second, 0).ok()?);
    matches!(zone, [] | [b'Z']).then(|| Moment {
        civil,
        offset: zone.first().map(|_| 0),
        has_time: true,
        is_period: false,
    })
}

/// 20260302, which only its column can tell from a number.
pub(crate) fn compact(text: &str) -> Option<Moment> {
    let digits: u32 = Some(text).filter(|it| it.len() == 8)?.parse().ok()?;
    let [year, month, day] = [digits / 10_000, digits / 100 % 100, digits % 100];
    is_year(year.into()).then_some(())?;
    date(year as i16, month as i16, day as i16).map(Moment::day)
}

/// Whether a bare number is likely to be one.
pub fn is_year(number: u64) -> bool {
    (1900..2100).contains(&number)
}

/// Whether some date starts with this word.
pub(crate) fn may_start_with(word: &str) -> bool {
    parts(&word.to_lowercase()).is_some()
}

/// A month, and its day or else 0, from text in lower case.
pub(crate) fn without_year(text: &str) -> Option<(i16, i16)> {
    use Part::{Month, Number};
    match *parts(text)?.as_slice() {
        [Month(month)] => Some((month, 0)),
        [Number(day @ 1..=31, ..=2), Month(month)] | [Month(month), Number(day @ 1..=31, ..=2)] => {
            Some((month, day))
        }
        _ => None,
    }
}

pub(crate) fn read(text: &str) -> Option<Readings> {
    read_from(text, 2000).map(|it| it.0)
}

/// With a year of two digits in the hundred from `first_year`, and whether it has such a year.
pub(crate) fn read_from(text: &str, first_year: i16) -> Option<(Readings, bool)> {
    if let Some(moment) = usual(text) {
        return Some(([Some(moment); 3], false));
    }
    if !(6..=64).contains(&text.len()) {
        return None;
    }
    let text = narrowed(text).to_lowercase();
    let clock_at = text.find(':').map(|colon| {
        text[..colon]
            .trim_end_matches(|it: char| it.is_ascii_digit())
            .len()
    });
    let (day, clock) = text.split_at(clock_at.unwrap_or(text.len()));
    let is_short = std::cell::Cell::new(false);
    let full = |year: i16, digits| {
        is_short.set(digits == 2 || is_short.get());
        match digits {
            2 => first_year + (year - first_year).rem_euclid(100),
            _ => year,
        }
    };
    let mut readings = days(day, full)?;
    if !clock.is_empty() {
        let (time, offset) = time(zones::named(clock).map_or(clock, |it| it.0))?;
        for moment in readings.iter_mut().flatten() {
            *moment = Moment {
                civil: moment.civil.date().to_datetime(time),
                offset,
                has_time: true,
                is_period: false,
            };
        }
    }
    readings
        .iter()
        .any(Option::is_some)
        .then_some((readings, is_short.get()))
}

#[derive(Clone, Copy)]
enum Part {
    /// And how many digits it has.
    Number(i16, usize),
    Month(i16),
    Quarter,
}

fn starts(word: &str, names: &str) -> bool {
    word.len() >= 3 && names.split(' ').any(|name| name.starts_with(word))
}

/// From 1, by its name or the start of that, in lower case.
pub fn month_named(word: &str) -> Option<u8> {
    let mut months = (1..).zip(MONTHS).filter(|(_, names)| starts(word, names));
    Some(months.next().filter(|_| months.next().is_none())?.0)
}

fn parts(mut text: &str) -> Option<Vec<Part>> {
    let mut parts = Vec::new();
    loop {
        text = text.trim_start_matches([' ', '-', '/', '.', ',']);
        let end = |is: fn(char) -> bool| text.find(|it| !is(it)).unwrap_or(text.len());
        let (digits, letters) = (end(|it| it.is_ascii_digit()), end(char::is_alphabetic));
        let word = &text[..digits.max(letters)];
        match word {
            "" => return text.is_empty().then_some(parts),
            "q" => parts.push(Part::Quarter),
            _ if digits > 0 => parts.push(Part::Number(word.parse().ok()?, digits)),
            _ if FILLERS.split(' ').any(|filler| filler == word) || starts(word, WEEKDAYS) => {}
            _ => parts.push(Part::Month(month_named(word)?.into())),
        }
        text = &text[word.len()..];
    }
}

fn days(text: &str, full: impl Fn(i16, usize) -> i16) -> Option<Readings> {
    use Part::{Month, Number, Quarter};
    let day = |year, month, day| date(year, month, day).map(Moment::day);
    let period = |year, month| {
        let first = day(year, month, 1).filter(|_| (1800..2200).contains(&year));
        first.map(|first| Moment {
            is_period: true,
            ..first
        })
    };
    let has = |mark| text.trim().matches(mark).count() >= 2;
    let is_marked = has('/') || has('-') || has('.') || text.contains(['年', '년']);
    let certain = match *parts(text)?.as_slice() {
        [Number(y, 4), Number(m, ..=2), Number(d, ..=2)] if is_marked => day(y, m, d),
        [
            Number(a, first @ ..=2),
            Number(b, second @ ..=2),
            Number(c, digits @ (2 | 4)),
        ] if is_marked => {
            let (year, is_padded) = (full(c, digits), first == 2 && second == 2);
            let mut readings = [None; 3];
            // 1.2.10 is a version.
            if has('.') && digits == 2 && !is_padded {
                return None;
            }
            readings[DateOrder::Dmy as usize] = day(year, b, a);
            readings[DateOrder::Mdy as usize] = day(year, a, b);
            if digits == 2 && is_padded {
                readings[DateOrder::Ymd as usize] = day(full(a, 2), b, c);
            }
            return Some(readings);
        }
        [Number(d, ..=2), Month(m), Number(y, digits @ (2 | 4))]
        | [Month(m), Number(d, ..=2), Number(y, digits @ (2 | 4))] => day(full(y, digits), m, d),
        [Number(y, 4), Month(m), Number(d, ..=2)] => day(y, m, d),
        // Excel's way with a month.
        [Month(m), Number(y, 2)] if text.contains('-') => period(full(y, 2), m),
        [Month(m), Number(y, 4)] | [Number(y, 4), Month(m)] => period(y, m),
        [Number(y, 4), Number(m, 2)] | [Number(m, ..=2), Number(y, 4)]
            if text.contains(['-', '/', '年']) && !text.contains(['.', ',']) =>
        {
            period(y, m)
        }
        [Number(y, 4), Quarter, Number(q @ 1..=4, 1)]
        | [Quarter, Number(q @ 1..=4, 1), Number(y, 4)] => period(y, q * 3 - 2),
        _ => None,
    };
    Some([certain; 3])
}

fn date(year: i16, month: i16, day: i16) -> Option<Date> {
    Date::new(year, month.try_into().ok()?, day.try_into().ok()?).ok()
}

pub(crate) fn time(text: &str) -> Option<(Time, Option<i16>)> {
    let end = text.find(|it: char| !it.is_ascii_digit() && !":.,".contains(it));
    let (clock, rest) = text.split_at(end.unwrap_or(text.len()));
    let (clock, fraction) = clock.split_once(['.', ',']).unwrap_or((clock, "0"));
    let numbers: Vec<i8> = clock
        .split(':')
        .map(|it| it.parse().ok())
        .collect::<Option<_>>()?;
    let (mut hour, minute, second) = match numbers[..] {
        [hour, minute] => (hour, minute, 0),
        [hour, minute, second] => (hour, minute, second),
        _ => return None,
    };
    let mut zone = rest.replace([' ', '.', ':'], "");
    for (half, hours) in [("am", 0), ("pm", 12)] {
        if let Some(rest) = zone.strip_prefix(half).filter(|_| hour <= 12) {
            (hour, zone) = (hour % 12 + hours, rest.into());
        }
    }
    let shift = zone.trim_start_matches("utc").trim_start_matches("gmt");
    let offset = match shift.split_at_checked(1) {
        _ if zone.is_empty() => None,
        None | Some(("z", "")) => Some(0),
        Some((sign @ ("+" | "-"), digits)) => {
            let number = digits.parse::<u16>().ok().filter(|number| *number < 2400)? as i16;
            let minutes = if digits.len() <= 2 {
                number * 60
            } else {
                number / 100 * 60 + number % 100
            };
            Some(if sign == "-" { -minutes } else { minutes })
        }
        _ => return None,
    };
    let fraction = fraction.get(..9).unwrap_or(fraction);
    let nanoseconds = fraction.parse::<i32>().ok()? * 10i32.pow(9 - fraction.len() as u32);
    Some((Time::new(hour, minute, second, nanoseconds).ok()?, offset))
}
