//! Keys as a desktop gets them. A key is an X keysym on every system.

use std::fmt;

use deskhand_outline::keys;
use deskhand_tool::{ToolError, shortened};
pub use xkeysym::Keysym as Key;

use crate::Result;

/// The key that most shortcuts start with.
pub const PRIMARY: Key = if cfg!(target_os = "macos") {
    Key::Super_L
} else {
    Key::Control_L
};

/// Keys that are down together, in the order in which they go down.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Chord {
    pub keys: Vec<Key>,
    written: String,
}

impl fmt::Display for Chord {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.written)
    }
}

impl Chord {
    /// `ctrl+a Delete` is two chords.
    pub fn parse_all(text: &str) -> Result<Vec<Self>> {
        let chords = keys::Chord::parse_all(text).into_iter().map(Self::of);
        let chords: Vec<Self> = chords.collect::<Result<_>>()?;
        match chords.len() {
            1..=100 => Ok(chords),
            _ => Err(ToolError::invalid(
                "Give from 1 to 100 keys, such as `ctrl+s` or `Tab Return`.",
            )),
        }
    }

    fn of(chord: keys::Chord) -> Result<Self> {
        let mut keys = Vec::new();
        for (key, name) in &chord.keys {
            let key = keysym(key).ok_or_else(|| {
                ToolError::invalid(format!(
                    "`{}` is not a key. Use names such as ctrl, shift, alt, super, Return, Tab, Escape, BackSpace, Delete, Up, Page_Down, F5, or one character. For text, call `type`.",
                    shortened(name, 40)
                ))
            })?;
            if !keys.contains(&key) {
                keys.push(key);
            }
        }
        Ok(Self {
            keys,
            written: chord.written,
        })
    }

    fn has(&self, any_of: &[Key]) -> bool {
        self.keys.iter().any(|key| any_of.contains(key))
    }

    fn control(&self) -> bool {
        self.has(&[Key::Control_L, Key::Control_R])
    }

    /// The desktop keeps these for itself, and most of them open a terminal or a launcher.
    pub fn belongs_to_the_desktop(&self) -> bool {
        let alt = self.has(&[Key::Alt_L, Key::Alt_R, Key::Meta_L, Key::Meta_R]);
        let logo = self.has(&[Key::Super_L, Key::Super_R, Key::Hyper_L, Key::Hyper_R]);
        if cfg!(target_os = "macos") {
            return (logo || alt) && self.has(&[Key::space]);
        }
        let special = self.keys.iter().any(|key| key.raw() >> 16 == 0x1008);
        logo || special
            || (self.control() && (alt || self.has(&[Key::Escape])))
            || (alt && self.has(&[Key::F1, Key::F2, Key::space, Key::Sys_Req, Key::Print]))
    }

    pub fn switches_windows(&self) -> bool {
        let holding = [
            Key::Alt_L,
            Key::Alt_R,
            Key::Meta_L,
            Key::Meta_R,
            Key::Super_L,
        ];
        self.has(&holding) && self.has(&[Key::Tab, Key::ISO_Left_Tab, Key::grave, Key::Escape])
    }

    /// Whether a terminal may paste on it.
    pub fn pastes(&self) -> bool {
        let logo = self.has(&[Key::Super_L, Key::Super_R]);
        self.has(&[Key::Insert, Key::KP_Insert, Key::XF86_Paste])
            || ((self.control() || logo) && self.has(&[Key::v]))
    }
}

fn keysym(key: &keys::Key) -> Option<Key> {
    match key {
        keys::Key::Character(only) => (!only.is_control()).then(|| Key::from_char(*only)),
        keys::Key::Named(named) => Some(Key::new(named.keysym)),
        keys::Key::Other(wanted) => {
            let squeezed = |name: &str| name.replace("XK_", "").replace('_', "").to_lowercase();
            // Backwards, so that `eacute` is the small letter.
            let all = (0x20..0x100)
                .rev()
                .chain(0xff00..0x1_0000)
                .chain(0x1008_ff00..0x1009_0000);
            all.map(Key::new)
                .find(|key| key.name().is_some_and(|name| squeezed(name) == *wanted))
        }
    }
}

/// Text as it will be typed: every line ends in one newline, and no other control character is in it.
pub fn typable(text: &str) -> Result<String> {
    let most = crate::limits::TYPED_CHARACTERS;
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    if text.chars().count() > most {
        return Err(ToolError::over_limit(format!(
            "At most {most} characters can be typed in one call. Put the text on the clipboard and paste it."
        )));
    }
    match text
        .chars()
        .find(|c| c.is_control() && !matches!(c, '\n' | '\t'))
    {
        Some(control) => Err(ToolError::invalid(format!(
            "The text holds the control character U+{:04X}, which cannot be typed. For keys such as Escape, call `key`.",
            u32::from(control)
        ))),
        None => Ok(text),
    }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    fn one(text: &str) -> Chord {
        Chord::parse_all(text).unwrap().remove(0)
    }

    #[test]
    fn keys_are_read_in_the_usual_spellings() {
        for text in ["ctrl+s", "Ctrl+S", "Control + s", "CONTROL_L+s"] {
            assert_eq!(one(text).keys, [Key::Control_L, Key::s], "{text}");
        }
        assert_eq!(one("ctrl++").keys, [Key::Control_L, Key::plus]);
        assert_eq!(Chord::parse_all("1 + 2 ctrl + shift + s").unwrap().len(), 4);
        assert_eq!(one("+").keys, [Key::plus]);
        assert_eq!(one("S").keys, [Key::S]);
        assert_eq!(one("Page_Down").keys, one("PgDn").keys);
        assert_eq!(one("backspace").keys, [Key::BackSpace]);
        assert_eq!(one("KP_Enter").keys, [Key::KP_Enter]);
        assert_eq!(one("f12").keys, [Key::F12]);
        for bad in ["", "ctrl+", "hello", "ctrl+\u{7}"] {
            assert!(Chord::parse_all(bad).is_err(), "{bad}");
        }
    }

    #[test]
    #[cfg(not(target_os = "macos"))]
    fn keys_that_open_a_terminal_are_known_in_any_order_or_spelling() {
        for text in [
            "ctrl+alt+t",
            "T+Alt_R+Control_R",
            "super",
            "Super_R",
            "alt+F2",
            "win+r",
            "XF86Terminal",
        ] {
            assert!(one(text).belongs_to_the_desktop(), "{text}");
        }
        for text in ["ctrl+t", "alt+f", "alt+F4", "F2", "ctrl+shift+s"] {
            assert!(!one(text).belongs_to_the_desktop(), "{text}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(5), cases: 64, ..Default::default() })]

        #[test]
        fn no_text_gives_a_chord_without_keys(text in "[+ a-cİßé_\\-\t]{0,8}") {
            for chord in Chord::parse_all(&text).unwrap_or_default() {
                prop_assert!(!chord.keys.is_empty() && !chord.keys.contains(&Key::NoSymbol));
            }
        }
    }
}
