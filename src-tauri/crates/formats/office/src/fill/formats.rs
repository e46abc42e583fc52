//! Numbers and dates as a sheet or a field shows them, in the language of the template.

use jiff::civil::{DateTime, date};
use pure_rust_locales::{Locale, locale_match};
use ssfmt::FormatOptions;

use super::Value;

const DAY: f64 = 86_400.0;

#[derive(Clone)]
pub(crate) struct Language {
    options: FormatOptions,
    /// For a date whose look the sheet leaves to the computer.
    date: String,
}

impl Default for Language {
    fn default() -> Self {
        Self {
            options: FormatOptions::default(),
            date: "mmmm d, yyyy".into(),
        }
    }
}

impl Language {
    /// From a tag such as "de-CH".
    pub fn of(tag: &str) -> Self {
        let (mut this, first) = (Self::default(), tag.split('-').next().unwrap_or_default());
        let names = [
            tag.replace('-', "_"),
            format!("{first}_{}", first.to_uppercase()),
        ];
        let locale = names.iter().find_map(|it| Locale::try_from(&**it).ok());
        let Some(locale) = locale.filter(|it| *it != Locale::en_US) else {
            return this;
        };
        let words = &mut this.options.locale;
        let sign = |text: &str| text.chars().next();
        words.decimal_separator =
            sign(locale_match!(locale => LC_NUMERIC::DECIMAL_POINT)).unwrap_or('.');
        words.thousands_separator =
            sign(locale_match!(locale => LC_MONETARY::MON_THOUSANDS_SEP)).unwrap_or('\u{A0}');
        let copy = |to: &mut [&'static str], from: &[&'static str]| {
            to.iter_mut()
                .zip(from)
                .for_each(|(to, from)| *to = from.trim())
        };
        copy(
            &mut words.month_names_full,
            locale_match!(locale => LC_TIME::MON),
        );
        copy(
            &mut words.month_names_short,
            locale_match!(locale => LC_TIME::ABMON),
        );
        copy(
            &mut words.day_names_full,
            locale_match!(locale => LC_TIME::DAY),
        );
        copy(
            &mut words.day_names_short,
            locale_match!(locale => LC_TIME::ABDAY),
        );
        let pieces = [
            ("%d", "dd"),
            ("%e", "d"),
            ("%-d", "d"),
            ("%m", "mm"),
            ("%-m", "m"),
            ("%Y", "yyyy"),
            ("%y", "yyyy"),
        ];
        let usual = locale_match!(locale => LC_TIME::D_FMT).to_owned();
        this.date = match pieces.iter().fold(usual, |all, it| all.replace(it.0, it.1)) {
            // English readers differ on what 03/04 is.
            _ if first == "en" => "d mmmm yyyy".into(),
            usual if usual.contains('%') => "yyyy-mm-dd".into(),
            usual => date_code(&usual),
        };
        this
    }

    /// As its sheet shows it, or else as it was written.
    pub fn shown(&self, value: &Value) -> String {
        let Some(code) = value.format.as_deref() else {
            return value.text.clone();
        };
        let is_general = ["", "general", "@"].contains(&&*code.to_lowercase());
        let is_date = ssfmt::NumberFormat::parse(code).is_ok_and(|it| it.is_date_format());
        let shown = match (value.days(), value.number) {
            (Some(days), _)
                if !is_date
                    || code.starts_with("[$-F800]")
                    || code.starts_with("[$-x-sysdate]") =>
            {
                let time = if days.fract() == 0.0 { "" } else { " hh:mm" };
                self.formatted(days, &format!("{}{time}", self.date))
            }
            (Some(days), _) => self.formatted(days, code),
            (_, Some(number)) if is_general => {
                // The sheet's own General would shorten a long number.
                let exact: f64 = format!("{number:.14e}").parse().unwrap_or(number);
                Some(
                    exact
                        .to_string()
                        .replace('.', &self.options.locale.decimal_separator.to_string()),
                )
            }
            (_, Some(number)) => self.formatted(number, code),
            _ => None,
        };
        shown.unwrap_or_else(|| value.text.clone())
    }

    /// By one of Word's patterns, such as "d MMMM yyyy", if it is a date.
    pub fn date(&self, value: &Value, pattern: &str) -> Option<String> {
        self.formatted(value.days()?, &date_code(pattern))
    }

    /// By one of Word's patterns, such as "#,##0.00 'kg'", if it is a number.
    pub fn number(&self, value: &Value, pattern: &str) -> Option<String> {
        // It has the marks of its author's computer.
        let last = pattern.rfind(['.', ',']).map_or("", |at| &pattern[at..]);
        let places = last
            .chars()
            .skip(1)
            .take_while(|it| "#0".contains(*it))
            .count();
        let is_swapped = last.starts_with(".##0") || last.starts_with(',') && places != 3;
        let (mut code, mut is_quoted) = (String::new(), false);
        for sign in pattern.chars() {
            match sign {
                '\'' => is_quoted = !is_quoted,
                _ if is_quoted => code.extend(['\\', sign]),
                '.' | ',' if is_swapped => code.push(if sign == '.' { ',' } else { '.' }),
                '#' | '0' | '.' | ',' | ';' => code.push(sign),
                _ => code.extend(['\\', sign]),
            }
        }
        self.formatted(value.number?, &code)
    }

    fn formatted(&self, number: f64, code: &str) -> Option<String> {
        let text = ssfmt::format(number, code, &self.options).ok()?;
        // A sheet pads with spaces to line its figures up.
        Some(Vec::from_iter(text.split(' ').filter(|it| !it.is_empty())).join(" "))
    }
}

/// A sheet's code for one of Word's patterns.
fn date_code(pattern: &str) -> String {
    let (mut code, mut is_quoted) = (String::new(), false);
    for sign in pattern
        .replace("am/pm", "\0")
        .replace("AM/PM", "\0")
        .chars()
    {
        match sign {
            '\'' => is_quoted = !is_quoted,
            '\0' => code += "AM/PM",
            _ if !is_quoted && "dDMyYhHms".contains(sign) => code.push(sign.to_ascii_lowercase()),
            _ => code.extend(['\\', sign]),
        }
    }
    code
}

impl Value {
    /// Without its zone.
    pub(crate) fn moment(&self) -> Option<DateTime> {
        self.date.as_ref()?.trim_end_matches('Z').parse().ok()
    }

    /// A date, or a sheet's time of day, as a sheet counts it.
    fn days(&self) -> Option<f64> {
        let first = date(1899, 12, 30);
        let time =
            || Some(first.to_datetime(self.text.parse().ok().filter(|_| self.text.contains(':'))?));
        let moment = self.moment().or_else(|| {
            time().filter(|_| self.format.as_ref().is_some_and(|it| it.contains('h')))
        })?;
        Some(moment.duration_since(first.into()).as_secs_f64() / DAY)
    }
}
