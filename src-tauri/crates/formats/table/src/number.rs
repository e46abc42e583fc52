//! A number as people write it, read both ways: with a decimal point, and with a decimal comma.

use std::borrow::Cow;

use crate::{Decimal, eight};

const CURRENCY_SIGNS: &str = "$€£¥₹₩₽₺₪₫฿₴₦₱¢￥";
const CURRENCY_CODES: &str = "USD EUR GBP JPY CHF CAD AUD NZD CNY INR BRL MXN SEK NOK DKK PLN CZK HUF ZAR SGD HKD KRW TRY RUB UAH RON BGN ILS AED SAR THB IDR MYR PHP VND TWD ARS CLP COP NGN KES EGP PKR ISK Fr. kr kr. zł Kč Rs Rs. US$ R$ A$ AU$ C$ CA$ S$ MX$ NZ$ HK$";
/// Letters that scale a number, or make it a rank or a time, are no unit.
const NOT_UNITS: &str = "k K M B T bn mn Mio Mrd st nd rd th am pm AM PM";

#[derive(Debug, Clone, PartialEq)]
pub struct Number {
    /// Bare digits with a point, such as "-1234.50", by [`Decimal`].
    readings: [Option<String>; 2],
    pub unit: String,
    pub is_currency: bool,
    /// A statement's mark: true for a credit, and false for a debit.
    pub is_credit: Option<bool>,
}

impl Number {
    pub fn digits(&self, decimal: Decimal) -> Option<&str> {
        self.readings[decimal as usize].as_deref()
    }

    pub fn value(&self, decimal: Decimal) -> Option<f64> {
        self.digits(decimal)?
            .parse()
            .ok()
            .filter(|value: &f64| value.is_finite())
    }
}

/// What most cells hold: an optional minus, digits, and at most one decimal mark.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Plain {
    pub value: f64,
    pub has_mark: bool,
    /// As in 1.234, where the mark could mark thousands.
    pub is_ambiguous: bool,
}

#[inline(always)]
pub(crate) fn plain(text: &str, decimal: Decimal) -> Option<Plain> {
    const TENS: [f64; 16] = [
        1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
    ];
    let digits = text.strip_prefix('-').unwrap_or(text).as_bytes();
    let mark = b".,"[decimal as usize];
    let (whole, point) = match digits.len() {
        0 => return None,
        1..=8 => eight::digits(digits, mark)?,
        _ => long_digits(digits, mark)?,
    };
    if point == Some(digits.len() - 1) {
        return None;
    }
    let before = point.unwrap_or(digits.len());
    let places = point.map_or(0, |at| digits.len() - at - 1);
    let value = match before + places {
        0 => return None,
        // Both are exact, so that the one division rounds correctly.
        1..=15 if digits.len() < text.len() => -(whole as f64) / TENS[places],
        1..=15 => whole as f64 / TENS[places],
        _ if decimal == Decimal::Comma => return None,
        _ => text.parse().ok().filter(|value: &f64| value.is_finite())?,
    };
    let is_ambiguous = places == 3 && (1..=3).contains(&before) && digits[0] != b'0';
    Some(Plain {
        value,
        has_mark: point.is_some(),
        is_ambiguous,
    })
}

/// The value is right up to 19 digits.
fn long_digits(digits: &[u8], mark: u8) -> Option<(u64, Option<usize>)> {
    let (mut whole, mut point) = (0u64, None);
    for (at, byte) in digits.iter().enumerate() {
        match byte {
            b'0'..=b'9' => whole = whole.wrapping_mul(10).wrapping_add(u64::from(byte - b'0')),
            _ if *byte == mark && point.is_none() => point = Some(at),
            _ => return None,
        }
    }
    Some((whole, point))
}

/// Digits that a number would not keep: a leading zero, a phone's plus, or more than it can hold.
pub(crate) fn is_identifier(text: &str) -> bool {
    let digits = |bytes: &[u8]| bytes.iter().all(u8::is_ascii_digit);
    match text.as_bytes() {
        [b'0', rest @ ..] if !rest.is_empty() => digits(rest),
        [b'+', rest @ ..] => rest.len() >= 10 && digits(rest),
        all => all.len() > 15 && digits(all),
    }
}

pub fn read(text: &str) -> Option<Number> {
    let starts_as_name = matches!(text.as_bytes(), [a, b, c, d, ..] if [a, b, c, d].iter().all(|it| it.is_ascii_alphabetic()));
    if text.len() > 64 || starts_as_name {
        return None;
    }
    // Exports put an apostrophe before a sign, so that no spreadsheet takes it for a formula.
    let text = (text.strip_prefix('\'').filter(|it| it.starts_with('-'))).unwrap_or(text);
    let text = without_accounting(narrowed(text));
    let (text, is_credit) = without_side(&text);
    let bracketed = text
        .strip_prefix('(')
        .and_then(|rest| rest.strip_suffix(')'));
    let mut minuses = usize::from(bracketed.is_some());
    let text = bracketed.unwrap_or(text);
    let first = text.find(|it: char| it.is_ascii_digit())?;
    let is_mark_first = text[..first].ends_with(['.', ','])
        && !text[..first].ends_with("r.")
        && !text[..first].ends_with("s.");
    let first = first - usize::from(is_mark_first);
    let last = text.rfind(|it: char| it.is_ascii_digit())? + 1;
    let mut unit = "";
    for (side, is_before) in [(&text[..first], true), (&text[last..], false)] {
        // "12,-" is a round price.
        let side = (side.strip_prefix(",-").or(side.strip_prefix(".-")))
            .filter(|_| !is_before)
            .map_or(side, |rest| rest.trim_start_matches('-'));
        // As in 14-Nov.
        let is_hyphened = side.starts_with('-');
        minuses += side.matches('-').count();
        let side = side.trim_matches([' ', '-']);
        let side = if is_before {
            side.trim_start_matches(['+', ' '])
        } else {
            side
        };
        let is_word = !is_before && !is_hyphened && is_unit(side);
        match side {
            "" => {}
            _ if unit.is_empty() && (is_currency(side) || side == "%" || is_word) => unit = side,
            _ => return None,
        }
    }
    let (body, exponent) = match text[first..last].split_once(['e', 'E']) {
        Some((body, exponent)) => (body, format!("e{}", exponent.parse::<i16>().ok()?)),
        None => (&text[first..last], String::new()),
    };
    let sign = ["", "-"].get(minuses)?;
    let reading = |mark| Some([sign, digits(body, mark)?.as_str(), &exponent].concat());
    let readings = [reading('.'), reading(',')];
    (readings != [None, None]).then(|| Number {
        readings,
        is_currency: is_currency(unit),
        unit: unit.into(),
        is_credit,
    })
}

/// "-.50" without its dash, which beside "12.-" stands for no francs.
pub(crate) fn after_dash(text: &str) -> Option<&str> {
    (text.strip_prefix(['-', '–', '—'])).filter(|rest| rest.starts_with(['.', ',']))
}

/// "25.00 CR", or "25,00 S" for Soll. A single letter after a whole number is more likely a unit.
fn without_side(text: &str) -> (&str, Option<bool>) {
    let amount = text.trim_end_matches(|it: char| it.is_ascii_alphabetic());
    let (mark, amount) = (&text[amount.len()..], amount.trim_end());
    let has_cents = matches!(amount.as_bytes(), [.., b'.' | b',', _, _]);
    match mark {
        "CR" | "Cr" | "cr" => (amount, Some(true)),
        "DR" | "Dr" | "dr" | "DB" => (amount, Some(false)),
        "H" | "C" if has_cents => (amount, Some(true)),
        "S" | "D" if has_cents => (amount, Some(false)),
        _ => (text, None),
    }
}

/// Bare digits times ten to this power, without the noise that multiplying would add.
pub(crate) fn shifted(digits: &str, power: i32) -> String {
    let (body, exponent) = digits.split_once('e').unwrap_or((digits, "0"));
    let exponent = exponent.parse().unwrap_or(0) + power;
    let value = format!("{body}e{exponent}").parse::<f64>();
    value.map_or(digits.into(), |value| value.to_string())
}

/// Whether it is a quantity, struck through or not, and no date or identifier.
pub fn is_figure(text: &str) -> bool {
    let last = text
        .split("~~")
        .filter(|part| !part.trim().is_empty())
        .last();
    let text = last.unwrap_or_default().trim();
    !is_identifier(text) && crate::layout::sort(text) == crate::layout::Sort::Number
}

/// 7:30 as 7.5, whether it is a length of time or a time of day.
pub fn hours(text: &str) -> Option<f64> {
    let clock = text.strip_prefix('-').unwrap_or(text);
    let sign = if clock.len() < text.len() { -1.0 } else { 1.0 };
    let (whole, rest) = clock.split_once(':')?;
    let (whole, (time, zone)) = match clock.ends_with(['m', 'M']) {
        true => (0, crate::date::time(&clock.to_lowercase())?),
        false => (
            whole.parse::<u32>().ok()?,
            crate::date::time(&format!("0:{rest}"))?,
        ),
    };
    let seconds = time
        .duration_since(jiff::civil::Time::midnight())
        .as_secs_f64();
    zone.is_none()
        .then(|| sign * (f64::from(whole) * 3600.0 + seconds) / 3600.0)
}

/// "12E3" is a part's number. A program would write 1.2E+04.
pub(crate) fn is_code(text: &str) -> bool {
    let is_digits = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
    (text.split_once(['e', 'E'])).is_some_and(|(body, power)| is_digits(body) && is_digits(power))
}

/// "$1.2M" or "850k". A bare "14B" is a seat or a flat.
pub(crate) fn is_scaled(text: &str) -> bool {
    const SCALES: &str = "k m b t mm bn mn tsd mio mrd thousand million billion";
    let Some(end) = text.rfind(|it: char| it.is_ascii_digit()) else {
        return false;
    };
    let (figure, rest) = text.split_at(end + 1);
    let rest = rest.trim_start();
    let after = rest.trim_start_matches(char::is_alphabetic);
    let word = rest[..rest.len() - after.len()].to_lowercase();
    SCALES.split(' ').any(|it| it == word)
        && read(&[figure, after.trim_start_matches('.')].concat()).is_some_and(|number| {
            number.is_currency || figure.contains(['.', ',']) || !matches!(&*word, "b" | "t")
        })
}

/// One name for a currency's sign and its code.
pub(crate) fn usual_unit(unit: &str) -> &str {
    match unit {
        "€" => "EUR",
        "£" => "GBP",
        "$" | "US$" => "USD",
        "₹" => "INR",
        "Fr." => "CHF",
        "zł" => "PLN",
        "Kč" => "CZK",
        "R$" => "BRL",
        "C$" | "CA$" => "CAD",
        "A$" | "AU$" => "AUD",
        "kr." => "kr",
        "￥" => "¥",
        other => other,
    }
}

/// A spreadsheet's Accounting format writes "$(4.00)" for a loss, and "$ -" for zero.
fn without_accounting(text: Cow<'_, str>) -> Cow<'_, str> {
    match text.find(['(', '-']).map(|at| text.split_at(at)) {
        Some((sign, "-")) if is_currency(sign.trim()) => format!("{sign}0").into(),
        Some((sign, rest)) if rest.starts_with('(') && is_currency(sign.trim()) => {
            format!("({sign}{}", &rest[1..]).into()
        }
        _ => text,
    }
}

pub(crate) fn narrowed(text: &str) -> Cow<'_, str> {
    match text.bytes().all(|byte| matches!(byte, b' '..=b'~')) {
        true => text.into(),
        false => text.chars().map(narrow).collect(),
    }
}

/// The ASCII character that this one stands for.
fn narrow(character: char) -> char {
    let shifted = |by: u32| char::from_u32(u32::from(character) - by).unwrap_or(character);
    match character {
        '\u{FF01}'..='\u{FF5E}' => shifted(0xFEE0),
        '\u{660}'..='\u{669}' => shifted(0x630),
        '−' | '–' | '—' => '-',
        '’' => '\'',
        _ if character.is_whitespace() => ' ',
        _ => character,
    }
}

/// Whether some number starts with this word and the sign after it.
pub(crate) fn may_start_with(word: &str, with_sign: &str) -> bool {
    is_currency(word) || is_currency(with_sign)
}

pub(crate) fn is_currency(text: &str) -> bool {
    (text.chars().count() == 1 && CURRENCY_SIGNS.contains(text))
        || CURRENCY_CODES.split(' ').any(|code| code == text)
}

fn is_unit(text: &str) -> bool {
    text.chars().count() <= 5
        && text
            .chars()
            .all(|it| it.is_alphabetic() || "°/²³".contains(it))
        && !(text.len() > 2 && crate::date::may_start_with(text))
        && !NOT_UNITS.split(' ').any(|word| word == text)
}

fn digits(body: &str, mark: char) -> Option<String> {
    let all_digits = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
    let (whole, fraction) = body.split_once(mark).unwrap_or((body, ""));
    let mut digits = whole.to_owned();
    if let Some(grouper) = whole.chars().find(|it| !it.is_ascii_digit()) {
        let groups: Vec<&str> = whole.split(grouper).collect();
        let [first, middle @ .., last] = groups.as_slice() else {
            return None;
        };
        let are = |length| middle.iter().all(|group| group.len() == length);
        // India groups by two, but for the last three.
        let is_grouped = are(3) || (grouper == ',' && are(2) && first.len() < 3);
        let is_address = grouper == '.'
            && fraction.is_empty()
            && groups.len() == 4
            && groups.iter().all(|group| group.parse::<u8>().is_ok())
            && !groups.iter().any(|group| group.starts_with('0'));
        let starts_well = (1..=3).contains(&first.len()) && !first.starts_with('0');
        if !(".,' ".contains(grouper) && starts_well && is_grouped && last.len() == 3) || is_address
        {
            return None;
        }
        digits = groups.concat();
    }
    (all_digits(&digits) && all_digits(fraction)).then(|| match (digits.as_str(), fraction) {
        (_, "") => digits,
        ("", _) => format!("0.{fraction}"),
        _ => digits + "." + fraction,
    })
}
