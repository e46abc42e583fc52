//! Keys by the names that people and models give them.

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

/// Each with its other names, its key code and WebDriver's character.
const NAMED: &[(&str, &str, u8, char)] = &[
    ("Backspace", "", 8, '\u{E003}'),
    ("Tab", "", 9, '\u{E004}'),
    ("Enter", "return", 13, '\u{E006}'),
    ("Shift", "", 16, '\u{E008}'),
    ("Control", "ctrl", 17, '\u{E009}'),
    ("Alt", "option", 18, '\u{E00A}'),
    ("Escape", "esc", 27, '\u{E00C}'),
    ("PageUp", "pgup", 33, '\u{E00E}'),
    ("PageDown", "pgdn", 34, '\u{E00F}'),
    ("End", "", 35, '\u{E010}'),
    ("Home", "", 36, '\u{E011}'),
    ("ArrowLeft", "left", 37, '\u{E012}'),
    ("ArrowUp", "up", 38, '\u{E013}'),
    ("ArrowRight", "right", 39, '\u{E014}'),
    ("ArrowDown", "down", 40, '\u{E015}'),
    ("Insert", "ins", 45, '\u{E016}'),
    ("Delete", "del", 46, '\u{E017}'),
    ("Meta", "cmd command super win", 91, '\u{E03D}'),
];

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

    pub fn named(name: &str) -> Option<Self> {
        let mut letters = name.chars();
        if let (Some(only), None) = (letters.next(), letters.next()) {
            return Some(Self::of(only));
        }
        let plain = name.to_ascii_lowercase().replace(['_', '-'], "");
        let key = |name: String, number: u8, letter| Self {
            code: match number {
                16..=18 | 91 => format!("{name}Left"),
                _ => name.clone(),
            },
            name,
            number,
            letter,
        };
        if let Some(Ok(row @ 1..=12)) = plain.strip_prefix('f').map(str::parse::<u8>) {
            let letter = char::from_u32(0xE030 + u32::from(row))?;
            return Some(key(format!("F{row}"), 111 + row, letter));
        }
        let known = NAMED.iter().find(|(name, others, ..)| {
            name.eq_ignore_ascii_case(&plain) || others.split_whitespace().any(|one| one == plain)
        });
        match (known, plain.as_str()) {
            (Some((name, _, number, letter)), _) => Some(key((*name).into(), *number, *letter)),
            (None, "space") => Some(Self::of(' ')),
            (None, "plus") => Some(Self::of('+')),
            (None, _) => None,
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
        for chord in keys.split_whitespace() {
            let chord = match chord.strip_suffix('+') {
                Some(rest) if rest.is_empty() || rest.ends_with('+') => format!("{rest}plus"),
                _ => chord.to_owned(),
            };
            let mut held: Vec<Self> = Vec::new();
            for name in chord.split('+') {
                let mut key = Self::named(name).ok_or_else(|| unknown(name))?;
                // `Ctrl+A` means the A key; only Shift makes it a capital.
                if !held.is_empty() && key.letter.is_ascii_alphabetic() {
                    key = Self::of(match held.iter().any(|key| key.name == "Shift") {
                        true => key.letter.to_ascii_uppercase(),
                        false => key.letter.to_ascii_lowercase(),
                    });
                }
                held.push(key);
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
