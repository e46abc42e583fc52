//! The text that a PDF keeps outside its pages.

use hayro::hayro_syntax::object::{Dict, Object};

/// From code 128 on, until PDF's own encoding meets Latin-1.
const UPPER: &str = "•†‡…—–ƒ⁄‹›−‰„“”‘’‚™ﬁﬂŁŒŠŸŽıłœšž\u{FFFD}€";

pub(super) fn get(dict: &Dict, key: &str) -> Option<String> {
    of(&dict.get(key)?)
}

/// Nothing if it is empty.
pub(super) fn words(dict: &Dict, key: &str) -> Option<String> {
    get(dict, key).filter(|text| !text.trim().is_empty())
}

pub(super) fn of(object: &Object) -> Option<String> {
    match object {
        Object::String(text) => Some(decoded(text)),
        Object::Name(name) => {
            Some(str::from_utf8(name).map_or_else(|_| decoded(name), String::from))
        }
        Object::Stream(stream) => Some(decoded(&stream.decoded_data().ok()?)),
        Object::Number(number) => Some(number.as_f64().to_string()),
        _ => None,
    }
}

pub fn decoded(text: &[u8]) -> String {
    let wide = |rest: &[u8], unit: fn([u8; 2]) -> u16| {
        let units: Vec<u16> = rest.as_chunks().0.iter().copied().map(unit).collect();
        String::from_utf16_lossy(&units)
    };
    let letter = |byte: &u8| {
        let upper = byte
            .checked_sub(128)
            .and_then(|at| UPPER.chars().nth(at.into()));
        upper.unwrap_or(char::from(*byte))
    };
    match text {
        [0xFE, 0xFF, rest @ ..] => wide(rest, u16::from_be_bytes),
        [0xFF, 0xFE, rest @ ..] => wide(rest, u16::from_le_bytes),
        [0xEF, 0xBB, 0xBF, rest @ ..] => String::from_utf8_lossy(rest).into_owned(),
        _ => text.iter().map(letter).collect(),
    }
}
