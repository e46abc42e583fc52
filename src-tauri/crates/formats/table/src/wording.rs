//! Figures and truth values in words or with marks, which only their column makes sure of.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use crate::amounts::{has_word, names_an_amount};

const CHARGES: &str = "shipping delivery postage fare fees prices costs versand porto";
const MEASURES: &str =
    "days hours hrs qty quantity cups weight length leave holiday tage menge anzahl";
const FREE: &str = "free|free of charge|no charge|gratis|gratuit|kostenlos|kostenfrei";
const TRUTHS: [&str; 2] = [
    "false no n falsch nein faux non falso nee onwaar não ☐ ✗ ✘",
    "true yes y wahr ja vrai oui verdadero sí si vero waar sim ☑ ☒ ✓ ✔",
];

/// What a column's name allows.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct Wording {
    is_money: bool,
    is_measure: bool,
}

impl Wording {
    pub fn under(name: &str) -> Self {
        Self {
            is_money: names_an_amount(name) || has_word(name, CHARGES),
            is_measure: has_word(name, MEASURES),
        }
    }

    /// "Free", "30.00 OD", "1 1/2" or "1,200*" as an ordinary figure, and whether that is sure to
    /// have a decimal point.
    pub fn figure(self, text: &str) -> Option<(Cow<'_, str>, bool)> {
        if self.is_money && FREE.split('|').any(|it| it.eq_ignore_ascii_case(text)) {
            return Some(("0".into(), true));
        }
        if self.is_money
            && let Some(debt) = text.strip_suffix("OD").or(text.strip_suffix("O/D"))
        {
            return Some((format!("-{}", debt.trim_end()).into(), false));
        }
        if self.is_measure
            && let Some(value) = fraction(text)
        {
            return Some((value.to_string().into(), true));
        }
        // More stars hide digits.
        text.strip_suffix(['*', '†', '‡'])
            .map(|it| (it.trim_end().into(), false))
    }
}

fn fraction(text: &str) -> Option<f64> {
    let signs = [('½', " 1/2"), ('¼', " 1/4"), ('¾', " 3/4")];
    let spelt = signs
        .iter()
        .find_map(|it| Some([text.strip_suffix(it.0)?, it.1].concat()));
    let (rest, below) = spelt.as_deref().unwrap_or(text).split_once('/')?;
    let (whole, above) = rest.rsplit_once(' ').unwrap_or(("", rest));
    let whole = if whole.is_empty() {
        0
    } else {
        whole.trim().parse::<u32>().ok()?
    };
    let is_usual = [
        "1/2", "1/3", "2/3", "1/4", "3/4", "1/8", "3/8", "5/8", "7/8",
    ];
    is_usual
        .contains(&&*format!("{above}/{below}"))
        .then_some(())?;
    Some(f64::from(whole) + above.parse::<f64>().ok()? / below.parse::<f64>().ok()?)
}

/// "1h 30m" in hours, and how many parts it has.
pub(crate) fn length(text: &str) -> Option<(f64, usize)> {
    const UNITS: [(&str, f64); 3] = [
        ("h hr hrs hour hours std", 3600.0),
        ("m min mins minute minutes", 60.0),
        ("s sec secs second seconds", 1.0),
    ];
    let (mut rest, mut seconds, mut parts, mut units) = (text, 0.0, 0, UNITS.iter());
    while !rest.is_empty() {
        let (count, after) =
            rest.split_at(rest.find(|it: char| !it.is_ascii_digit() && it != '.')?);
        let after = after.trim_start();
        let (word, after) = after.split_at(
            after
                .find(|it: char| !it.is_alphabetic())
                .unwrap_or(after.len()),
        );
        let unit = units.find(|unit| unit.0.split(' ').any(|it| it.eq_ignore_ascii_case(word)))?;
        seconds += count.parse::<f64>().ok()? * unit.1;
        (rest, parts) = (after.trim_start_matches([' ', ',']), parts + 1);
    }
    (parts > 0).then_some((seconds / 3600.0, parts))
}

/// Of "Yes", "FALSE" and their like.
pub fn truth(text: &str) -> Option<bool> {
    let text = text.trim().to_lowercase();
    let found = TRUTHS
        .iter()
        .position(|words| words.split(' ').any(|it| it == text));
    found.map(|at| at == 1)
}

pub(crate) fn is_ditto(text: &str) -> bool {
    const MARKS: [&str; 11] = [
        "\"", "''", "〃", "”", "“", "„", "-\"-", "ditto", "dito", "do.", "dto.",
    ];
    text.len() <= 5 && MARKS.iter().any(|it| it.eq_ignore_ascii_case(text))
}
