//! Labels that look the same are one label.

use std::{
    borrow::Cow,
    collections::{BTreeMap, BTreeSet},
};

use deskhand_tool::{alike, shortened};
use serde::{Deserialize, Serialize};

use crate::{
    Decimal,
    labels::{self, Label},
    number,
    record::trimmed,
    tally::is_missing_mark,
    wording::is_ditto,
};

/// A column with more different values than this holds no categories, and the rest are not compared.
const COMPARED: usize = 2000;

/// Without what cannot be seen: spaces at its ends, unusual ones inside, and decomposed accents.
#[inline]
pub fn label(text: &str) -> Cow<'_, str> {
    let text = trimmed(text);
    if text.is_ascii() {
        return text.into();
    }
    // These look a little different, so they stay as the writer has them.
    let shows =
        |sign: char| sign == '\u{3000}' || alike::TWINS[1..].iter().any(|it| it.1.contains(sign));
    let mut label = String::new();
    for part in text.split_inclusive(shows) {
        let unseen = part.trim_end_matches(shows);
        label += &alike::plain(unseen);
        label += &part[unseen.len()..];
    }
    label.trim().to_owned().into()
}

/// Equal for names that look the same, whatever their case.
pub fn key(name: &str) -> String {
    alike::plain(name)
        .split_whitespace()
        .collect::<Vec<_>>()
        .join(" ")
        .to_lowercase()
}

/// Equal for one label, which a word processor may have given a longer dash.
fn plain(text: &str) -> String {
    alike::plain(text).trim().replace(['–', '—', '−'], "-")
}

/// Whether a cell of a clean file is one that a person means by this text: the same label, a
/// moment of that day, or that percentage as a fraction.
pub fn is_meant_by(cell: &str, text: &str) -> bool {
    let is_on_day = || {
        let day = crate::date::usual(text).filter(|it| !it.has_time);
        day.is_some() && cell.starts_with(text) && crate::Moment::certain(cell).is_some()
    };
    let share = || {
        let number = number::read(text).filter(|it| it.unit == "%")?;
        let digits = number
            .digits(Decimal::Point)
            .or(number.digits(Decimal::Comma))?;
        Some(number::shifted(digits, -2))
    };
    plain(cell) == plain(text) || is_on_day() || share().is_some_and(|it| it == cell)
}

/// How a column writes those of its labels that have typographic quotes or the like.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Respelt(BTreeMap<String, String>);

impl Respelt {
    #[inline]
    pub fn of(&self, text: &str) -> Option<&str> {
        self.0.first_key_value()?;
        self.0.get(&plain(text)).map(String::as_str)
    }

    /// Whether some label has a twin of this plain sign in its place.
    pub fn replaces(&self, sign: char) -> bool {
        let has = |(plain, label): (&String, &String)| {
            plain.matches(sign).count() > label.matches(sign).count()
        };
        self.0.iter().any(has)
    }
}

/// A column's different texts, each with what it would make of its row.
#[derive(Default)]
pub(crate) struct Spellings {
    /// Also with how many came before it.
    texts: BTreeMap<String, (Option<Label>, usize)>,
    pub has_dittos: bool,
    lacks_some: bool,
}

impl Spellings {
    #[inline]
    pub fn add(&mut self, text: &str) -> Option<Label> {
        let has_room = self.texts.len() < COMPARED && text.len() <= 200;
        if has_room && let Some(known) = self.texts.get(text) {
            return known.0;
        }
        self.lacks_some |= !has_room;
        let label = labels::of(trimmed(text));
        self.has_dittos |= is_ditto(trimmed(text));
        let known = (label, self.texts.len());
        self.texts.extend(has_room.then(|| (text.into(), known)));
        label
    }

    /// As they first appear.
    pub fn in_order(&self) -> Vec<&str> {
        let mut texts = Vec::from_iter(&self.texts);
        texts.sort_by_key(|it| it.1.1);
        texts.into_iter().map(|it| trimmed(it.0)).collect()
    }

    pub fn respelt(&self) -> Respelt {
        let pairs = self
            .texts
            .keys()
            .map(|text| (plain(text), label(text).into_owned()));
        Respelt(pairs.filter(|(plain, label)| plain != label).collect())
    }

    /// As a clean file would have them.
    pub fn all(&self, respelt: &Respelt) -> Option<Vec<String>> {
        let clean = |text: &String| {
            respelt
                .of(text)
                .map_or_else(|| label(text), Cow::from)
                .into()
        };
        (!self.lacks_some).then(|| self.texts.keys().map(clean).collect())
    }

    /// In words that follow the column's name.
    pub fn note(&self) -> Option<String> {
        let mut seen = BTreeMap::new();
        self.texts.keys().find_map(|text| {
            let plain = plain(text);
            let other = seen
                .entry(key(number::narrowed(&plain).trim_end_matches('.')))
                .or_insert(plain.clone());
            (*other != plain).then(|| {
                let [one, other] = [other.as_str(), &plain].map(|it| shortened(it, 40));
                format!("has both \"{one}\" and \"{other}\", which count as different")
            })
        })
    }

    /// In capitals and with one name for each currency, if they are few.
    pub fn codes(&self) -> Option<BTreeSet<String>> {
        let codes = self.texts.keys().map(|text| trimmed(text));
        let codes = codes.filter(|text| !is_missing_mark(text));
        (self.texts.len() <= 200).then(|| {
            codes
                .map(|code| number::usual_unit(&code.to_uppercase()).into())
                .collect()
        })
    }
}
