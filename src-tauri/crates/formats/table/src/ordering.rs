//! The order of texts that a script or a template compares, outside any column.

use std::cmp::Ordering;

use crate::{
    Column, DateOrder, Decimal, Kind, Moment, Number, Options, Record, RowName, Scale, Source,
    Table, Value, date, number,
};

/// By value if both are figures, and otherwise as [`by_time`].
pub fn by_meaning(one: &str, other: &str) -> Result<Option<Ordering>, String> {
    let [one, other] = [one, other].map(str::trim);
    let is_code =
        |text: &str| number::is_code(text) || (number::is_identifier(text) && text.len() > 15);
    // A table's rows are written so, whatever the file's marks were.
    if let [Some(a), Some(b)] = [one, other].map(|it| number::plain(it, Decimal::Point)) {
        return Ok(a
            .value
            .partial_cmp(&b.value)
            .filter(|_| !is_code(one) && !is_code(other)));
    }
    if let Some(order) = by_time(one, other)? {
        return Ok(Some(order));
    }
    let is_figure =
        |text: &str| !is_code(text) && (number::is_scaled(text) || number::read(text).is_some());
    if !(is_figure(one) && is_figure(other)) {
        return Ok(None);
    }
    let order = match number::read(one).zip(number::read(other)) {
        Some((a, b)) => by_value(&a, &b),
        None => Err("K or M shortens a figure"),
    };
    order.map_err(|why| format!(
        "“{one}” and “{other}” cannot be compared as they are written, since {why}. Compare numbers that you work out from them, or put a word before both for the alphabet's order"
    ))
}

fn by_value(one: &Number, other: &Number) -> Result<Option<Ordering>, &'static str> {
    let [a, b] = [one, other].map(|it| number::usual_unit(&it.unit));
    // In "12 Oak" and the seat "14A", it is no unit.
    let is_name = |it: &Number| {
        !it.is_currency && it.unit.len() != 2 && it.unit.starts_with(char::is_uppercase)
    };
    let is_bare = (a.is_empty() || b.is_empty()) && a != "%" && b != "%";
    if a != b && is_name(one) && is_name(other) {
        return Ok(None);
    } else if (a != b && !is_bare) || one.is_credit != other.is_credit {
        return Err("their units differ");
    }
    // Few prices have three places, so the comma in $1,200 marks thousands.
    let is_grouped = |it: &Number| {
        let digits = it.digits(Decimal::Point);
        it.is_currency
            && digits.is_some_and(|it| !it.contains('.'))
            && it.digits(Decimal::Comma).is_some_and(|it| it.contains('.'))
    };
    let order = |mark| {
        let is_ruled_out = mark == Decimal::Comma && (is_grouped(one) || is_grouped(other));
        let (a, b) = (one.value(mark)?, other.value(mark)?);
        a.partial_cmp(&b).filter(|_| !is_ruled_out)
    };
    match [Decimal::Point, Decimal::Comma].map(order) {
        [Some(point), Some(comma)] if point == comma => Ok(Some(point)),
        [Some(only), None] | [None, Some(only)] => Ok(Some(only)),
        _ => Err("it is not known which mark is the decimal one"),
    }
}

/// By time, if both are times, dates or periods. Nothing if their order is the alphabet's.
/// It fails if they have an order of their own that cannot be told.
pub fn by_time(one: &str, other: &str) -> Result<Option<Ordering>, String> {
    let unclear = |why: &str| {
        Err(format!(
            "“{one}” and “{other}” would be compared as text, and {why}. Compare numbers or ISO dates that you work out from them"
        ))
    };
    if let Some((a, b)) = dates(one).zip(dates(other)) {
        let pairs = a.into_iter().zip(b).filter_map(|(a, b)| a.zip(b));
        let mut orders = pairs.map(|(a, b)| a.compare(&b));
        let first = orders.next();
        return match first.is_some() && orders.all(|it| Some(it) == first) {
            true => Ok(first),
            false => unclear("it is not known whether the day or the month comes first"),
        };
    }
    let Some((a, b)) = Scale::of(one).zip(Scale::of(other)) else {
        return Ok(None);
    };
    let order = a.1.total_cmp(&b.1);
    let word = |text: &str| text.replace(|it: char| !it.is_alphabetic(), "");
    match a.0 {
        _ if a.0 != b.0 => Ok(None),
        Scale::Clock => Ok(Some(order)),
        Scale::Period if word(one) == word(other) => Ok(Some(order)),
        Scale::Day if (a.1 - b.1).abs() <= 6.0 * 32.0 => Ok(Some(order)),
        Scale::Day => unclear("without years either may come first"),
        Scale::Month if order != one.cmp(other) && order.is_ne() => {
            unclear("months have another order. For the alphabet's, put a word before both")
        }
        _ => Ok(None),
    }
}

fn dates(text: &str) -> Option<date::Readings> {
    let (mut all, has_short_year) = date::read_from(text, crate::this_year() - 89)?;
    let day = text.split(' ').next().unwrap_or_default();
    let is_dotted = day.matches('.').count() > 1;
    // 10.11.12 may be a version.
    (!(is_dotted && has_short_year)).then_some(())?;
    if all[0].is_some() && is_dotted {
        all[DateOrder::Mdy as usize] = None;
    }
    if all[0].is_some() || all[1].is_some() {
        all[DateOrder::Ymd as usize] = None;
    }
    Some(all)
}

/// The order that these texts have as a column of a table.
pub struct Ranking(Column);

impl Ranking {
    /// Nothing if that is the alphabet's. It fails if it is in doubt.
    pub fn of(texts: &[&str]) -> Result<Option<Self>, String> {
        let record = |(text, line): (&&str, u64)| {
            let mut record = Record::new(line);
            record.push(text, false);
            record
        };
        let records = ["item"].iter().chain(texts).zip(1..).map(record);
        let options = Options {
            header_row: Some(1),
            table: Some(0),
            keep_rows: Some((2..).take(texts.len()).map(RowName::Line).collect()),
            ..Options::default()
        };
        let table = Table::open(Source::records("The list", records.collect()), &options);
        let Some(column) = table.ok().and_then(|it| it.columns.first().cloned()) else {
            return Ok(None);
        };
        let mixed = column.mixed.as_ref().map(|it| &it.message);
        let doubts = [&column.doubt, &column.unranked, &column.flaw];
        // Its advice is for a table.
        if let Some(doubt) = doubts.into_iter().flatten().next().or(mixed) {
            let why = doubt.split(". ").next().unwrap_or_default();
            return Err(why.replace("Column \"item\"", "The list"));
        }
        let is_ranked = matches!(column.kind, Kind::Number | Kind::Date) || column.scale.is_some();
        Ok(is_ranked.then_some(Self(column)))
    }

    /// What is no number or date comes first, as empty text does in the alphabet.
    pub fn key(&self, text: &str) -> f64 {
        let seconds = |it: Moment| it.since_1970().as_secs_f64();
        match self.0.value(crate::Cell::of(text)) {
            Value::Number(number) => number,
            Value::Date(moment) => seconds(moment),
            Value::Text(text) => Scale::of(text).map_or(f64::MIN, |it| it.1),
            Value::Missing | Value::Unreadable(_) => f64::MIN,
        }
    }
}
