//! A virtual keyboard brings its own layout, so each symbol is simply given a key.

use std::{collections::BTreeMap, fmt::Write};

use crate::keys::Key;

/// Some apps go by the key and not by its symbol, so these have their usual places.
const FIXED: [(u32, Key); 8] = [
    (1, Key::Escape),
    (14, Key::BackSpace),
    (15, Key::Tab),
    (28, Key::Return),
    (29, Key::Control_L),
    (42, Key::Shift_L),
    (56, Key::Alt_L),
    (125, Key::Super_L),
];

pub struct Keymap {
    keys: BTreeMap<u32, Key>,
    /// The keys of the letters and digits, the one that was given out longest ago first.
    spare: Vec<u32>,
}

impl Keymap {
    pub fn new() -> Self {
        Self {
            keys: FIXED.into(),
            spare: (2..=13)
                .chain(16..=27)
                .chain(30..=40)
                .chain(44..=53)
                .collect(),
        }
    }

    pub fn find(&self, key: Key) -> Option<u32> {
        self.keys
            .iter()
            .find(|(_, own)| **own == key)
            .map(|(code, _)| *code)
    }

    pub fn add(&mut self, key: Key) -> u32 {
        let code = self.spare[0];
        self.spare.rotate_left(1);
        self.keys.insert(code, key);
        code
    }

    pub fn text(&self) -> String {
        let (mut codes, mut symbols) = (String::new(), String::new());
        for (code, key) in &self.keys {
            let shifted = match key.key_char() {
                _ if *key == Key::Tab => Key::ISO_Left_Tab,
                Some(letter) if letter.is_ascii_lowercase() => {
                    Key::from_char(letter.to_ascii_uppercase())
                }
                _ => *key,
            };
            let _ = write!(codes, "<K{code}> = {};", code + 8);
            let _ = write!(
                symbols,
                "key <K{code}> {{ [ {:#x}, {:#x} ] }};",
                key.raw(),
                shifted.raw()
            );
        }
        format!(
            "xkb_keymap {{ xkb_keycodes {{ minimum = 8; maximum = 255; {codes} }}; xkb_types {{ include \"complete\" }}; xkb_compat {{ include \"complete\" }}; \
             xkb_symbols {{ {symbols} modifier_map Shift {{ <K42> }}; modifier_map Control {{ <K29> }}; modifier_map Mod1 {{ <K56> }}; modifier_map Mod4 {{ <K125> }}; }}; }};\n\0"
        )
    }
}

pub fn modifier(key: Key) -> u32 {
    match key {
        Key::Shift_L | Key::Shift_R => 1,
        Key::Control_L | Key::Control_R => 4,
        Key::Alt_L | Key::Alt_R => 8,
        Key::Super_L | Key::Super_R => 64,
        _ => 0,
    }
}
