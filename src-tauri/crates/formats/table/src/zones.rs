//! Time zones that a cell names, as in `9:05 AM PST`.
//!
//! While all of a table's times are on one clock, they need no offset. Beside PDT, or beside another
//! zone, a difference would be wrong without one.

use jiff::{civil::DateTime, tz::TimeZone};
use serde::{Deserialize, Serialize};

/// Each with its offset in minutes. North America's come first.
#[rustfmt::skip]
const NAMES: [(&str, i16); 42] = [
    ("pt", -480), ("mt", -420), ("ct", -360), ("et", -300),
    ("pst", -480), ("pdt", -420), ("mst", -420), ("mdt", -360), ("cdt", -300), ("est", -300),
    ("edt", -240), ("akst", -540), ("akdt", -480), ("hst", -600), ("adt", -180),
    ("cst", -360), ("ast", -240), ("ist", 330),
    ("bst", 60), ("wet", 0), ("west", 60), ("cet", 60), ("cest", 120), ("mez", 60), ("mesz", 120),
    ("eet", 120), ("eest", 180), ("msk", 180), ("sgt", 480), ("hkt", 480), ("jst", 540),
    ("kst", 540), ("awst", 480), ("acst", 570), ("acdt", 630), ("aest", 600), ("aedt", 660),
    ("nzst", 720), ("nzdt", 780), ("sast", 120), ("brt", -180), ("utc", 0),
];
/// These stand for winter and summer time alike.
const ALL_YEAR: u64 = 0b1111;
const AMERICAN: u64 = (1 << 15) - 1;
/// China has a CST too, and Arabia an AST.
const AMERICAN_OR_NOT: u64 = 0b11 << 15;
/// India's, Ireland's or Israel's.
const IST: u64 = 1 << 17;

/// A bit for each name.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Zones(u64);

/// What comes before the name of a time zone, and which name that is.
pub(crate) fn named(text: &str) -> Option<(&str, usize)> {
    let is_named = text.ends_with(['t', 'T', 'z', 'Z', 'k', 'K']);
    let (rest, name) = Some(text).filter(|_| is_named)?.rsplit_once(' ')?;
    let at = NAMES.iter().position(|it| it.0.eq_ignore_ascii_case(name));
    Some((rest, at?))
}

impl Zones {
    pub fn add(&mut self, text: &str) {
        self.0 |= named(text).map_or(0, |it| 1 << it.1);
    }

    /// For a time that gives its offset itself, or says GMT.
    pub fn add_offset(&mut self) {
        self.0 |= 1 << (NAMES.len() - 1);
    }

    pub fn with(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn has_names(self) -> bool {
        self.0.trailing_zeros() < NAMES.len() as u32 - 1
    }

    pub fn differ(self) -> bool {
        self.0.count_ones() > 1 || self.0 & ALL_YEAR != 0
    }

    /// One of its names that several countries use, and that the rest of the table does not settle.
    pub fn unclear(self, table: Self) -> Option<String> {
        let open = match table.0 & AMERICAN {
            0 => IST | AMERICAN_OR_NOT,
            _ => IST,
        };
        let name = NAMES.get((self.0 & open).trailing_zeros() as usize)?;
        Some(name.0.to_uppercase())
    }
}

/// In minutes east of UTC, of a text that names its zone.
pub(crate) fn offset(text: &str, clock: DateTime) -> Option<i16> {
    let at = named(text)?.1;
    let usual = NAMES[at].1;
    if ALL_YEAR & (1 << at) == 0 {
        return Some(usual);
    }
    let days = match clock.year() {
        2007.. => "M3.2.0,M11.1.0",
        _ => "M4.1.0,M10.5.0",
    };
    let zone = TimeZone::posix(&format!("STD{}DST,{days}", -usual / 60)).ok()?;
    Some((zone.to_zoned_datetime(clock).ok()?.offset().seconds() / 60) as i16)
}
