//! The scripts that Acrobat itself writes for a field's format, range and calculation.
//!
//! They are recognised, not run: a form's own code could do anything.

use super::fields::{Checked, Setting};
use crate::fill::{Language, Value};

/// The name and the arguments of a script that is one call and nothing else. Lists are flattened.
fn call(script: &str) -> Option<(&str, Vec<String>)> {
    let (name, rest) = script
        .trim()
        .trim_end_matches(';')
        .strip_suffix(')')?
        .split_once('(')?;
    let (mut all, mut letters) = (vec![String::new()], rest.chars());
    while let Some(letter) = letters.next() {
        match letter {
            '"' | '\'' => {
                let own = all.last_mut()?;
                own.clear();
                loop {
                    match letters.next()? {
                        end if end == letter => break,
                        '\\' => own.push(match letters.next()? {
                            'u' => char::from_u32(
                                u32::from_str_radix(
                                    &String::from_iter(letters.by_ref().take(4)),
                                    16,
                                )
                                .ok()?,
                            )?,
                            other => other,
                        }),
                        other => own.push(other),
                    }
                }
            }
            ',' => all.push(String::new()),
            ';' => return None,
            _ if letter.is_whitespace() || "()[]".contains(letter) => {}
            _ => all.last_mut()?.push(letter),
        }
    }
    Some((name.trim(), all))
}

/// As a script takes a field's text: a comma may be its point.
pub(super) fn number(text: &str) -> Option<f64> {
    text.trim()
        .replace(',', ".")
        .parse()
        .ok()
        .filter(|it: &f64| it.is_finite())
}

/// Without the noise of binary fractions.
pub(super) fn written(number: f64) -> String {
    (format!("{number:.14e}").parse().unwrap_or(number) + 0.0).to_string()
}

/// `style` is Acrobat's number for the separators.
fn grouped(number: f64, places: usize, style: usize) -> String {
    let (group, point) = [(",", "."), ("", "."), (".", ","), ("", ","), ("'", ".")][style.min(4)];
    let scale = 10f64.powi(places as i32);
    let scaled: f64 = written(number.abs() * scale).parse().unwrap_or_default();
    let digits = format!("{:.places$}", scaled.round() / scale);
    let (whole, fraction) = digits.split_once('.').unwrap_or((&digits, ""));
    let groups = whole
        .as_bytes()
        .rchunks(3)
        .rev()
        .map(String::from_utf8_lossy);
    let point = if fraction.is_empty() { "" } else { point };
    format!("{}{point}{fraction}", Vec::from_iter(groups).join(group))
}

/// What a field with this `format` script holds and shows for `value`, which reads as `text`.
pub(super) fn formatted(format: &str, value: &Value, text: &str) -> Checked<Setting> {
    const DATES: &str = "m/d|m/d/yy|mm/dd/yy|mm/yy|d-mmm|d-mmm-yy|dd-mmm-yy|yy-mm-dd|mmm-yy|mmmm-yy|mmm d, yyyy|mmmm d, yyyy|m/d/yy h:MM tt|m/d/yy HH:MM";
    let Some((name, arguments)) = call(format).filter(|_| !text.trim().is_empty()) else {
        return Ok(Setting::plain(text.into()));
    };
    let argument = |at: usize| arguments.get(at).map_or("", |it| it);
    let count = |at| argument(at).parse::<usize>().unwrap_or(0).min(15);
    let percent = || Some(text.trim().strip_suffix('%')?.trim().parse::<f64>().ok()? / 100.0);
    let needs = || format!("takes a plain number such as 1234.5, not \"{text}\"");
    let (number, shown) = match name {
        "AFNumber_Format" => {
            let number = value.number.ok_or_else(needs)?;
            let (digits, sign) = (grouped(number, count(0), count(1)), argument(4));
            let amount = match argument(5) {
                "true" | "1" => format!("{sign}{digits}"),
                _ => format!("{digits}{sign}"),
            };
            (
                number,
                match count(2) {
                    _ if number >= 0.0 => amount,
                    2 | 3 => format!("({amount})"),
                    _ => format!("-{amount}"),
                },
            )
        }
        "AFPercent_Format" => {
            let number = value.number.or_else(percent).ok_or_else(needs)?;
            let sign = if number < 0.0 { "-" } else { "" };
            (
                number,
                format!("{sign}{}%", grouped(number * 100.0, count(0), count(1))),
            )
        }
        "AFDate_FormatEx" | "AFDate_Format" => {
            let listed = DATES
                .split('|')
                .nth(count(0))
                .filter(|_| name == "AFDate_Format");
            let pattern = listed.unwrap_or(argument(0));
            let date = Language::default().date(value, &pattern.replace("tt", "AM/PM"));
            return match date {
                Some(date) => Ok(Setting::plain(date)),
                // Such as 03/04/2026, which is as the form wants it if it has the form's shape.
                None if shape(text) == shape(pattern) => Ok(Setting::plain(text.into())),
                None => Err(format!(
                    "takes a date as {pattern} or as 2026-03-31, not \"{text}\""
                )),
            };
        }
        _ => return Ok(Setting::plain(text.into())),
    };
    Ok(Setting::Text {
        stored: written(number),
        shown,
    })
}

/// What stands between the parts of a date.
fn shape(text: &str) -> String {
    text.trim().replace(char::is_alphanumeric, "")
}

pub(super) fn validate(script: &str, stored: &str) -> Checked<()> {
    let Some((("AFRange_Validate", limits), value)) = call(script).zip(number(stored)) else {
        return Ok(());
    };
    let limit =
        |at: usize| number(limits.get(at + 1)?).filter(|_| ["true", "1"].contains(&&*limits[at]));
    match (limit(0), limit(2)) {
        (Some(least), _) if value < least => Err(format!("takes at least {least}")),
        (_, Some(most)) if value > most => Err(format!("takes at most {most}")),
        _ => Ok(()),
    }
}

/// The numbers in the fields that a name stands for, or nothing if there is no such field.
pub(super) type Lookup<'a> = &'a mut dyn FnMut(&str) -> Option<Vec<f64>>;

/// Nothing if the script is the form's own code.
pub(super) fn calculated(script: &str, lookup: Lookup) -> Option<f64> {
    if let Some((_, rest)) = script.split_once("BVCALC") {
        let mut formula = Formula {
            rest: rest.split_once("EVCALC")?.0,
            lookup,
        };
        return formula.sum().filter(|_| formula.rest.trim().is_empty());
    }
    let (_, arguments) = call(script).filter(|it| it.0 == "AFSimple_Calculate")?;
    let (how, names) = arguments.split_first()?;
    let names = names.iter().flat_map(|it| it.split(','));
    let all = Vec::from_iter(names.flat_map(|it| lookup(it.trim()).unwrap_or_default()));
    let (count, all) = (all.len() as f64, all.into_iter());
    match &**how {
        "SUM" => Some(all.sum()),
        "PRD" => Some(all.product()),
        "AVG" => Some(all.sum::<f64>() / count),
        "MIN" => all.reduce(f64::min),
        "MAX" => all.reduce(f64::max),
        _ => None,
    }
}

/// Acrobat's "simplified field notation", such as `Price * (1 + Tax\ rate)`.
struct Formula<'a> {
    rest: &'a str,
    lookup: Lookup<'a>,
}

impl Formula<'_> {
    fn sign(&mut self, signs: &str) -> Option<char> {
        let rest = self.rest.trim_start();
        self.rest = rest.strip_prefix(|it| signs.contains(it))?;
        rest.chars().next()
    }

    fn sum(&mut self) -> Option<f64> {
        let mut all = self.product()?;
        while let Some(sign) = self.sign("+-") {
            all += self.product()? * if sign == '+' { 1.0 } else { -1.0 };
        }
        Some(all)
    }

    fn product(&mut self) -> Option<f64> {
        let mut all = self.term()?;
        while let Some(sign) = self.sign("*/") {
            let term = self.term()?;
            all = if sign == '*' { all * term } else { all / term };
        }
        Some(all)
    }

    fn term(&mut self) -> Option<f64> {
        match self.sign("-(") {
            Some('-') => return Some(-self.term()?),
            Some(_) => return self.sum().filter(|_| self.sign(")").is_some()),
            None => self.rest = self.rest.trim_start(),
        }
        let (mut name, mut letters) = (String::new(), self.rest.chars());
        while let Some(letter) = letters
            .next()
            .filter(|it| !it.is_whitespace() && !"+-*/()".contains(*it))
        {
            name.push(if letter == '\\' {
                letters.next()?
            } else {
                letter
            });
            self.rest = letters.as_str();
        }
        match (self.lookup)(&name) {
            Some(numbers) => numbers.first().copied(),
            None => number(&name),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_shown_as_acrobat_shows_them() {
        let cases = [
            (
                r#"AFNumber_Format(2, 0, 0, 0, "$", true);"#,
                1234567.005,
                "$1,234,567.01",
            ),
            (
                r#"AFNumber_Format(2, 2, 0, 0, " \u20ac", false);"#,
                -1234.5,
                "-1.234,50 €",
            ),
            (
                r#"AFNumber_Format(0, 1, 2, 0, "", true)"#,
                -1234.5,
                "(1235)",
            ),
            ("AFPercent_Format(1, 0);", 0.075, "7.5%"),
        ];
        for (script, number, wanted) in cases {
            let value = Value {
                number: Some(number),
                ..Value::default()
            };
            let found = formatted(script, &value, "1");
            assert!(
                matches!(found, Ok(Setting::Text { shown, .. }) if shown == wanted),
                "{wanted}"
            );
        }
    }

    #[test]
    fn only_acrobats_own_calculations_are_made() {
        let cases = [
            (
                r#"AFSimple_Calculate("SUM", new Array ("a b", "c"));"#,
                Some(7.0),
            ),
            (r#"AFSimple_Calculate("PRD", "a b, c");"#, Some(12.0)),
            (
                r"/** BVCALC a\ b * (1 + c) - 6 / -2 EVCALC **/ event.value = 1",
                Some(18.0),
            ),
            ("/** BVCALC c * d EVCALC **/", None),
            (r#"AFSimple_Calculate("SUM", "c"); round(event);"#, None),
            ("event.value = 1;", None),
        ];
        for (script, wanted) in cases {
            let mut lookup = |name: &str| {
                Some(vec![
                    [("a b", 3.0), ("c", 4.0)].iter().find(|it| it.0 == name)?.1,
                ])
            };
            assert_eq!(calculated(script, &mut lookup), wanted, "{script}");
        }
    }
}
