//! What a number format means: a date, a share, a currency, a code. Its rounding and colours do not matter.

use std::sync::Arc;

use calamine::{ExcelDateTime, ExcelDateTimeType};
use jiff::civil::{DateTime, Time};

use super::cell::{Address, Cell, Value, is_currency_sign, rounded};
use crate::notation;

/// Up to three sections, of which each number picks one.
#[derive(Debug, Clone, Default)]
pub struct NumberFormat {
    /// As Excel writes it. "General" stands for a date that each computer shows in its own way.
    pub(super) code: Arc<str>,
    sections: Vec<Section>,
    /// What all sections agree on.
    unit: Option<String>,
    hides_text: bool,
}

#[derive(Debug, Clone, Default)]
struct Section {
    /// The signs of a comparison, and its bound.
    condition: Option<(String, f64)>,
    /// The digits' places, `0` or `#`, each with the text in front of it.
    places: Vec<(String, char)>,
    after: String,
    is_date: bool,
    is_duration: bool,
    is_percent: bool,
    /// It has a point, a comma, a fraction or an exponent, so it is no code.
    is_amount: bool,
    /// How often it divides by a thousand.
    thousands: i32,
}

impl NumberFormat {
    /// One that files give by its number alone.
    pub fn built_in(id: u32) -> Self {
        let code = match id {
            1 => "0",
            2 => "0.00",
            3 | 37 | 38 | 41 => "#,##0",
            4 | 39 | 40 | 43 => "#,##0.00",
            5 | 6 | 42 => "$#,##0",
            7 | 8 | 44 => "$#,##0.00",
            9 | 67 => "0%",
            10 | 68 => "0.00%",
            15 => "d-mmm-yy",
            16 => "d-mmm",
            17 => "mmm-yy",
            18 => "h:mm AM/PM",
            19 => "h:mm:ss AM/PM",
            20 => "h:mm",
            46 | 79 => "[h]:mm:ss",
            14 | 22 | 27..=36 | 50..=58 | 71..=81 => "General",
            _ => "",
        };
        let meaning = Self::of(match id {
            5..=8 | 42 | 44 => "$0",
            9 | 10 | 67 | 68 => "0%",
            46 | 79 => "[h]",
            14..=22 | 27..=36 | 45 | 47 | 50..=58 | 71..=81 => "y",
            _ => "",
        });
        Self {
            code: code.into(),
            ..meaning
        }
    }

    pub fn of(code: &str) -> Self {
        if code.trim().is_empty() {
            return Self::default();
        }
        let (mut sections, mut rest) = (Vec::new(), Some(code));
        while let Some(code) = rest {
            let (section, more) = Section::read(code);
            sections.push(section);
            rest = more;
        }
        let hides_text = sections.get(3).is_some_and(Section::is_blank);
        sections.truncate(3);
        let counting = sections.iter().filter(|it| !it.places.is_empty());
        let units: Vec<String> = counting.map(Section::unit).collect();
        // "1.2 M" is not 1,200,000 M, and "CR" beside one sign only is no unit.
        let is_scaled = sections.iter().any(|it| it.thousands > 0);
        let unit = match units.first() {
            Some(first) if !is_scaled && units.iter().take(2).all(|it| it == first) => {
                Some(first.clone())
            }
            Some(first) => currency_in(first),
            None => None,
        };
        Self {
            code: code.into(),
            sections,
            unit: unit.filter(|it| !it.is_empty()),
            hides_text,
        }
    }

    /// Gives the cell what its format means. Returns a marker if a person sees another value.
    pub fn apply(&self, cell: &mut Cell, is_1904: bool) -> Option<String> {
        let hidden = || notation::marker("Hidden by its format", "");
        let number = match cell.value {
            Value::Number(number) => number,
            Value::Text(_) => return self.hides_text.then(hidden),
            _ => return None,
        };
        let (first, section) = (self.sections.first()?, self.section(number)?);
        if section.is_date || section.is_duration {
            cell.value = moment(number, section.is_duration, is_1904);
            return None;
        }
        cell.is_percent = section.is_percent || section.places.is_empty() && first.is_percent;
        if section.is_code() && number >= 0.0 && number.fract() == 0.0 && cell.formula.is_none() {
            cell.value = Value::Text(section.code(number));
            return None;
        }
        cell.unit.clone_from(&self.unit);
        if section.is_blank() {
            return (number != 0.0).then(hidden);
        }
        let words = section.unit();
        let shown = match section.places.is_empty() {
            true if number == 0.0 && !words.contains(char::is_alphabetic) => return None,
            true => section.after.clone(),
            false if section.thousands > 0 => {
                format!(
                    "{} {words}",
                    rounded(number / 1000f64.powi(section.thousands))
                )
            }
            false if words.is_empty() || Some(&words) == self.unit.as_ref() => return None,
            false if number < 0.0 && section.has_minus() => format!("{} {words}", rounded(number)),
            false => format!("{} {words}", rounded(number.abs())),
        };
        Some(notation::marker("Shown as", &shown))
    }

    /// It shows each number as no more and no less than that number.
    pub fn is_plain(&self) -> bool {
        let is_plain = |it: &Section| {
            !it.places.is_empty() && it.unit().is_empty() && !it.is_percent && it.thousands == 0
        };
        self.sections.iter().all(|it| is_plain(it) || it.is_date)
    }

    pub fn is_date(&self) -> bool {
        self.sections.first().is_some_and(|it| it.is_date)
    }

    pub fn shown(&self, number: f64, is_1904: bool) -> String {
        let mut cell = Cell::new(Address::default(), Value::Number(number));
        self.apply(&mut cell, is_1904);
        cell.marked()
    }

    fn section(&self, number: f64) -> Option<&Section> {
        let count = self.sections.len();
        let has_conditions = self.sections.iter().any(|it| it.condition.is_some());
        let fits = |(at, section): &(usize, &Section)| match &section.condition {
            Some((signs, bound)) => signs.chars().any(|sign| match sign {
                '<' => number < *bound,
                '>' => number > *bound,
                _ => number == *bound,
            }),
            None if *at + 1 == count => true,
            None if *at == 1 => number < 0.0,
            None => number > 0.0 || number == 0.0 && (count == 2 || has_conditions),
        };
        let found = self.sections.iter().enumerate().find(fits);
        match found?.1 {
            // "0.00;@" has a section for text, and none for numbers below zero.
            text if text.places.iter().any(|it| it.1 == '@') => self.sections.first(),
            section => Some(section),
        }
    }
}

impl Section {
    /// And the sections that follow.
    fn read(code: &str) -> (Self, Option<&str>) {
        let (mut this, mut rest) = (Self::default(), code);
        while let Some(sign) = take(&mut rest) {
            match sign {
                ';' => return (this, Some(rest)),
                '"' => this.after += take_until(&mut rest, '"'),
                '\\' | '!' => this.after.extend(take(&mut rest)),
                '_' | '*' => drop(take(&mut rest)),
                '[' => this.bracket(take_until(&mut rest, ']')),
                '0' | '#' | '?' | '@' => this.place(sign),
                '%' => this.is_percent = true,
                ',' if !this.places.is_empty() => {
                    this.is_amount = true;
                    this.thousands += i32::from(this.after.is_empty());
                }
                '.' | '/'
                    if rest.starts_with(|it: char| it.is_ascii_digit() || "#?".contains(it)) =>
                {
                    this.is_amount = true;
                    rest = rest.trim_start_matches(|it| sign == '/' && char::is_ascii_digit(&it));
                }
                'E' | 'e' if rest.starts_with(['+', '-']) && !this.places.is_empty() => {
                    this.is_amount = true;
                    take(&mut rest);
                }
                'G' | 'g'
                    if rest
                        .get(..6)
                        .is_some_and(|it| it.eq_ignore_ascii_case("eneral")) =>
                {
                    rest = &rest[6..];
                    this.place('#');
                }
                sign if sign.is_ascii_alphabetic() => {
                    // Some programs leave out the quotes around "USD" or "kWh".
                    let more = rest.len()
                        - rest
                            .trim_start_matches(|it: char| it.is_ascii_alphabetic())
                            .len();
                    let word = format!("{sign}{}", &rest[..more]);
                    rest = &rest[more..];
                    let lower = word.to_ascii_lowercase();
                    let is_date = lower.chars().all(|it| "ymdhsegabt".contains(it))
                        && (lower.contains(['y', 'm', 'd', 'h', 's']) || lower.starts_with("aaa"));
                    match is_date {
                        true => this.is_date = true,
                        false => this.after += &word,
                    }
                }
                sign => this.after.push(sign),
            }
        }
        (this, None)
    }

    fn place(&mut self, sign: char) {
        // A comma between digits only groups them. One in front of the point divides.
        self.thousands = 0;
        self.is_amount |= sign == '?';
        self.places.push((std::mem::take(&mut self.after), sign));
    }

    fn bracket(&mut self, inner: &str) {
        let bound = inner.trim_start_matches(['<', '>', '=']);
        if let Some(currency) = inner.strip_prefix('$') {
            // Only the locale says whose dollar it is.
            let (sign, locale) = currency.split_once('-').unwrap_or((currency, ""));
            self.after += match (sign, &*locale.trim_start_matches('0').to_uppercase()) {
                ("$", "1009" | "C0C" | "EN-CA" | "FR-CA") => "C$",
                ("$", "C09" | "EN-AU") => "A$",
                ("$", "1409" | "EN-NZ") => "NZ$",
                ("$", "1004" | "4809" | "EN-SG") => "S$",
                ("$", "C04" | "ZH-HK") => "HK$",
                ("$", "80A" | "ES-MX") => "MX$",
                _ => sign,
            };
        } else if bound.len() < inner.len() {
            let signs = &inner[..inner.len() - bound.len()];
            self.condition = bound.trim().parse().ok().map(|it| (signs.into(), it));
        } else if !inner.is_empty() && inner.chars().all(|it| "hmsHMS".contains(it)) {
            self.is_duration = true;
        }
    }

    fn is_blank(&self) -> bool {
        self.places.is_empty() && self.after.trim().is_empty() && !self.is_date && !self.is_duration
    }

    fn has_minus(&self) -> bool {
        let first = self.places.first().map_or("", |(before, _)| before);
        [first, &self.after]
            .iter()
            .any(|it| it.contains(['-', '(', '−']))
    }

    /// The words in front of the digits and after them, without what only gives the sign.
    fn unit(&self) -> String {
        let before = self.places.first().map_or("", |(before, _)| before);
        let is_meant =
            |it: char| it.is_alphanumeric() || is_currency_sign(it) || "%‰°".contains(it);
        let sides = [before, &self.after].map(|side| {
            let side = side.trim_start_matches(|it| !is_meant(it) && it != '/');
            side.trim_end_matches(|it| !is_meant(it))
        });
        sides.join(" ").trim().into()
    }

    /// A postcode, a phone number, an invoice's number.
    fn is_code(&self) -> bool {
        let [(_, first), rest @ ..] = self.places.as_slice() else {
            return false;
        };
        let is_padded = *first == '0' && !rest.is_empty();
        (is_padded || rest.iter().any(|(before, _)| before.contains(['-', ')'])))
            && !(self.is_amount || self.is_percent)
            && !self.after.contains(char::is_alphabetic)
            && !self.unit().contains(is_currency_sign)
    }

    fn code(&self, number: f64) -> String {
        let (mut digits, mut text) = (format!("{number:.0}"), self.after.clone());
        for (at, (before, place)) in self.places.iter().enumerate().rev() {
            if let Some(digit) = digits.pop().or((*place == '0').then_some('0')) {
                text.insert(0, digit);
            }
            if at == 0 {
                text.insert_str(0, &digits);
            }
            text.insert_str(0, before);
        }
        text.trim().into()
    }
}

fn take(rest: &mut &str) -> Option<char> {
    let first = rest.chars().next()?;
    *rest = &rest[first.len_utf8()..];
    Some(first)
}

fn take_until<'a>(rest: &mut &'a str, end: char) -> &'a str {
    let (taken, after) = rest.split_once(end).unwrap_or((rest, ""));
    *rest = after;
    taken
}

/// The "$" of "$ M", and the "EUR" of "EUR CR".
fn currency_in(words: &str) -> Option<String> {
    words
        .split(' ')
        .find_map(|word| match word.rfind(is_currency_sign) {
            Some(_) => Some(word.trim_matches(|it| "kKmMT".contains(it)).into()),
            None => (word.len() == 3 && word.bytes().all(|it| it.is_ascii_uppercase()))
                .then(|| word.into()),
        })
}

fn moment(days: f64, is_duration: bool, is_1904: bool) -> Value {
    const LAST_DAY: f64 = 2_958_466.0;
    if is_duration || (0.0..1.0).contains(&days) {
        return Value::Text(clock(days * 86_400.0));
    }
    if !(0.0..LAST_DAY).contains(&days) {
        return Value::Number(days);
    }
    let moment = ExcelDateTime::new(days, ExcelDateTimeType::DateTime, is_1904);
    let (year, month, day, hour, minute, second, milli) = moment.to_ymd_hms_milli();
    let seconds = f64::from(hour) * 3600.0 + f64::from(minute) * 60.0 + f64::from(second);
    let date = format!("{year:04}-{month:02}-{day:02}");
    Value::Text(dated(date, seconds + f64::from(milli) / 1000.0))
}

/// A date or a time in ISO 8601, as the numbers that stand for one are given.
pub(super) fn iso_moment(text: &str) -> Value {
    let text = text.trim_end_matches('Z');
    let seconds = |time: Time| time.duration_since(Time::midnight()).as_secs_f64();
    Value::Text(match (text.parse::<DateTime>(), text.parse::<Time>()) {
        // A time alone falls on the day before the first.
        (Ok(moment), _) if (moment.year(), moment.month()) == (1899, 12) && moment.day() >= 30 => {
            clock(seconds(moment.time()))
        }
        (Ok(moment), _) => dated(moment.date().to_string(), seconds(moment.time())),
        (_, Ok(time)) => clock(seconds(time)),
        _ => text.into(),
    })
}

/// A date, with its time if that is not midnight.
fn dated(date: String, seconds: f64) -> String {
    match seconds {
        0.0 => date,
        seconds => format!("{date}T{}", clock(seconds)),
    }
}

/// The hours go past 24 for a length of time.
pub(super) fn clock(seconds: f64) -> String {
    let sign = if seconds < 0.0 { "-" } else { "" };
    let millis = (seconds.abs() * 1000.0).round() as u64;
    let (hours, minutes, seconds) = (millis / 3_600_000, millis / 60_000 % 60, millis / 1000 % 60);
    let text = format!(
        "{sign}{hours:02}:{minutes:02}:{seconds:02}.{:03}",
        millis % 1000
    );
    text.trim_end_matches(".000").into()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn seen(code: &str, number: f64) -> String {
        let mut cell = Cell::new(Address::default(), Value::Number(number));
        let marker = NumberFormat::of(code).apply(&mut cell, false);
        format!("{} {}", cell.marked(), marker.unwrap_or_default())
            .trim()
            .into()
    }

    #[test]
    fn a_format_gives_what_it_means() {
        let accounting = r#"_("$"* #,##0.00_);_("$"* \(#,##0.00\);_("$"* "-"??_);_(@_)"#;
        let steps = r#"[>=1000000]$0.0,,"M";[>=1000]$0.0,"K";$0"#;
        for (code, number, expected) in [
            ("General", 1.5, "1.5"),
            ("@", 1.5, "1.5"),
            ("0.00;@", -1.5, "-1.5"),
            ("0.00E+00", 1500.0, "1500"),
            ("# ?/16", 1.5, "1.5"),
            ("#\\ ##0", 1500.0, "1500"),
            ("#,##0;[Red](#,##0)", -5.0, "-5"),
            (accounting, -5.0, "-$5"),
            (accounting, 0.0, "$0"),
            ("#,##0.00\\ [$€-407];[RED]\\-#,##0.00\\ [$€-407]", 5.0, "€5"),
            ("[$CHF] #,##0.00", 5.0, "5 CHF"),
            ("[$$-1009]#,##0.00", 5.0, "C$5"),
            ("#,##0.00 USD", 5.0, "5 USD"),
            ("[$-409]0.0\" m²\"", 5.0, "5 m²"),
            ("General\" kg\"", 5.0, "5 kg"),
            ("0.0%;-0.0%;\"-\"", 0.125, "12.5%"),
            ("0\\%", 7.0, "7 %"),
            ("00000", 501.0, "00501"),
            ("00000", 123456.0, "123456"),
            ("\"INV-\"0000", 42.0, "INV-0042"),
            (
                "[<=9999999]###\\-####;\\(###\\)\\ ###\\-####",
                2125550100.0,
                "(212) 555-0100",
            ),
            ("#,##0,", 1500.0, "1500 [Shown as: 1.5]"),
            (steps, 2500000.0, "$2500000 [Shown as: 2.5 $ M]"),
            (steps, 25.0, "$25"),
            ("0.00\" DR\";0.00\" CR\"", -25.0, "-25 [Shown as: 25 CR]"),
            ("\"Yes\";;\"No\"", 0.0, "0 [Shown as: No]"),
            (";;;", 5.0, "5 [Hidden by its format]"),
            ("0;-0;;@", 0.0, "0"),
            (
                "[$-F800]dddd\\,\\ mmmm\\ dd\\,\\ yyyy",
                46023.0,
                "2026-01-01",
            ),
            ("d/m/yy h:mm AM/PM;@", 46023.5, "2026-01-01T12:00:00"),
            ("[h]:mm", 1.5, "36:00:00"),
        ] {
            assert_eq!(seen(code, number), expected, "{code}");
        }
    }

    #[test]
    fn no_format_changes_an_amount() {
        let signs: Vec<char> = "0#?,.;%\"\\_*[]$€-<=E+/ kG@".chars().collect();
        let mut random = fastrand::Rng::with_seed(18);
        for _ in 0..20_000 {
            let code: String = (0..random.usize(..12))
                .map(|_| signs[random.usize(..signs.len())])
                .collect();
            let mut cell = Cell::new(Address::default(), Value::Number(-12.5));
            NumberFormat::of(&code).apply(&mut cell, false);
            assert_eq!(cell.value, Value::Number(-12.5), "{code}");
        }
    }
}
