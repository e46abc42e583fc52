//! Keys as a page gets them.

use deskhand_outline::keys::{self, Chord};
use deskhand_tool::{ToolError, shortened};

use super::Input;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Key {
    /// `KeyboardEvent.key`.
    pub name: String,
    /// `KeyboardEvent.code`, as on a US keyboard.
    pub code: String,
    /// `KeyboardEvent.keyCode`.
    pub number: u8,
    /// How WebDriver spells it.
    pub letter: char,
}

const PUNCTUATION: &[(&str, &str, u8)] = &[
    (" ", "Space", 32),
    (";:", "Semicolon", 186),
    ("=+", "Equal", 187),
    (",<", "Comma", 188),
    ("-_", "Minus", 189),
    (".>", "Period", 190),
    ("/?", "Slash", 191),
    ("`~", "Backquote", 192),
    ("[{", "BracketLeft", 219),
    ("\\|", "Backslash", 220),
    ("]}", "BracketRight", 221),
    ("'\"", "Quote", 222),
];

impl Key {
    pub fn of(letter: char) -> Self {
        let upper = letter.to_ascii_uppercase();
        let shifted_digit = ")!@#$%^&*(".find(letter).map(|digit| b'0' + digit as u8);
        let (code, number) = match (upper, shifted_digit) {
            ('A'..='Z', _) => (format!("Key{upper}"), upper as u8),
            ('0'..='9', _) => (format!("Digit{upper}"), upper as u8),
            (_, Some(digit)) => (format!("Digit{}", digit as char), digit),
            _ => PUNCTUATION
                .iter()
                .find(|(letters, ..)| letters.contains(letter))
                .map_or_else(Default::default, |(_, code, number)| {
                    ((*code).into(), *number)
                }),
        };
        Self {
            name: letter.into(),
            code,
            number,
            letter,
        }
    }

    pub fn named(key: &keys::Key) -> Option<Self> {
        let with = |name: String, number: u8, letter| Self {
            code: match number {
                16..=18 | 91 => format!("{name}Left"),
                _ => name.clone(),
            },
            name,
            number,
            letter,
        };
        match key {
            keys::Key::Character(letter) => Some(Self::of(*letter)),
            keys::Key::Named(key) => Some(with(key.name.into(), key.key_code, key.webdriver?)),
            keys::Key::Other(name) => {
                let row: u8 = name.strip_prefix('f')?.parse().ok()?;
                let letter = char::from_u32(0xE030 + u32::from(row))?;
                (1..=12)
                    .contains(&row)
                    .then(|| with(format!("F{row}"), 111 + row, letter))
            }
        }
    }

    /// What it types.
    pub fn text(&self) -> Option<&str> {
        match self.name.as_str() {
            "Enter" => Some("\r"),
            name => (name.chars().count() == 1).then_some(name),
        }
    }

    pub fn press(self) -> [Input; 2] {
        [Input::KeyDown(self.clone()), Input::KeyUp(self)]
    }

    /// Reads `ctrl+a Delete`: chords, one after another.
    pub fn presses(keys: &str) -> Result<Vec<Input>, ToolError> {
        let unknown = |name: &str| {
            ToolError::invalid(format!(
                "`{}` is not a key. Write keys as in `Enter`, `ctrl+a` or `ArrowDown ArrowDown Tab`, and type text with browser_type.",
                shortened(name, 40)
            ))
        };
        let mut inputs = Vec::new();
        for chord in Chord::parse_all(keys) {
            let mut held: Vec<Self> = Vec::new();
            for (key, name) in &chord.keys {
                let key = Self::named(key).ok_or_else(|| unknown(name))?;
                let is_shifted = held.iter().any(|key| key.name == "Shift");
                held.push(match is_shifted && key.letter.is_ascii_alphabetic() {
                    true => Self::of(key.letter.to_ascii_uppercase()),
                    false => key,
                });
            }
            inputs.extend(held.iter().cloned().map(Input::KeyDown));
            inputs.extend(held.into_iter().rev().map(Input::KeyUp));
        }
        match inputs.is_empty() {
            true => Err(unknown(keys)),
            false => Ok(inputs),
        }
    }
}
