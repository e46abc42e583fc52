//! What each code of a font stands for. The library works that out slowly, so it is asked once.

use std::{cell::RefCell, rc::Rc};

use hayro::{
    hayro_interpret::{InterpreterSettings, hayro_cmap::BfString},
    hayro_syntax::object::{Dict, Name},
};
use hayro_font::{FontCache, FontGlyph, StandardFont};
use rustc_hash::FxHashMap;

use super::glyphs::Kind;
use crate::notation;

#[derive(Default)]
pub(super) struct Fonts<'a> {
    library: FontCache<'a>,
    settings: InterpreterSettings,
    /// By where each one's dictionary lies in memory.
    known: FxHashMap<usize, Option<Rc<Font<'a>>>>,
}

pub(super) struct Font<'a> {
    inner: hayro_font::Font<'a>,
    /// In lower case, and only its letters and digits.
    name: String,
    signs: RefCell<FxHashMap<u32, Sign>>,
}

pub(super) struct Sign {
    pub text: Rc<str>,
    pub kind: Kind,
    /// In ems, along the line.
    pub advance: f64,
    /// In joined scripts one glyph may stand for a whole cluster, and the others for nothing.
    pub is_cluster: bool,
}

impl<'a> Fonts<'a> {
    /// Like viewers, it takes Helvetica for a font that is missing.
    pub fn get(&mut self, dict: Option<Dict<'a>>) -> Option<Rc<Font<'a>>> {
        let key = dict.as_ref().map_or(0, |dict| dict.data().as_ptr().addr());
        let (files, maps) = (&self.settings.font_resolver, &self.settings.cmap_resolver);
        let load = || {
            let own = (dict.as_ref()).and_then(|dict| self.library.font(dict, files, maps));
            let name = (dict.as_ref()).and_then(|dict| dict.get::<Name>("BaseFont"));
            let mut name = name.map_or(String::new(), |name| name.as_str().to_lowercase());
            name.retain(char::is_alphanumeric);
            Some(Rc::new(Font {
                inner: own.or_else(|| self.library.standard_font(StandardFont::Helvetica, files))?,
                name,
                signs: RefCell::default(),
            }))
        };
        self.known.entry(key).or_insert_with(load).clone()
    }
}

impl Font<'_> {
    pub fn is_horizontal(&self) -> bool {
        self.inner.is_horizontal()
    }

    /// Gives each sign of a string, and whether word spacing follows it.
    pub fn read(&self, mut bytes: &[u8], mut take: impl FnMut(&Sign, bool)) {
        let mut signs = self.signs.borrow_mut();
        while !bytes.is_empty() {
            let (code, length) = self.inner.read_code(bytes, 0);
            let sign = signs.entry(code).or_insert_with(|| self.sign(code));
            take(sign, code == 32 && length == 1);
            bytes = bytes.get(length.max(1)..).unwrap_or_default();
        }
    }

    fn sign(&self, code: u32) -> Sign {
        let unicode = match self.inner.glyph(self.inner.map_code(code), code) {
            FontGlyph::Outline(glyph) => glyph.as_unicode(),
            FontGlyph::Type3(glyph) => glyph.as_unicode(),
        };
        let (text, is_cluster) = match unicode {
            Some(BfString::Char('\0')) | None => (None, false),
            Some(BfString::Char(letter)) => (Some(letter.to_string()), false),
            Some(BfString::String(letters)) => {
                let is_cluster = letters.contains(is_joined);
                (Some(letters), is_cluster)
            }
        };
        let letter = text.as_ref().and_then(|text| text.chars().next());
        let symbol = text.as_deref().and_then(tick).or_else(|| self.symbol(letter, code));
        let text = text.filter(|it| !(self.name.contains("dings") && it.starts_with(char::is_control)));
        let text = symbol.map(String::from).or(text);
        let advance = self.inner.code_advance(code) / 1000.0;
        Sign {
            kind: text.as_deref().map_or(Kind::Unknown, Kind::of),
            text: text.as_deref().unwrap_or("\u{FFFD}").into(),
            advance: if self.is_horizontal() { advance.x } else { -advance.y },
            is_cluster,
        }
    }

    /// A symbol font keeps its ticks where others have letters, or in the private use area.
    fn symbol(&self, letter: Option<char>, code: u32) -> Option<&'static str> {
        let (ticked, empty) = (notation::tick(true), notation::tick(false));
        let place = match letter.map_or(code, u32::from) {
            private @ 0xF020..=0xF0FF => private - 0xF000,
            place => place,
        };
        let family = ["wingdings2", "wingdings3", "wingdings", "symbol"];
        let family = family.into_iter().find(|it| self.name.contains(it))?;
        Some(match (family, place) {
            ("wingdings", 0x78 | 0xFD | 0xFE) | ("wingdings2", 0x51..=0x54) => ticked,
            ("wingdings", 0x6F..=0x72 | 0xA8) | ("wingdings2", 0x2A | 0xA3) => empty,
            ("wingdings", 0xFC) | ("wingdings2", 0x50) => "✓",
            ("wingdings", 0xFB) | ("wingdings2", 0x4F) => "✗",
            ("wingdings", 0x6C | 0x9F | 0xA7) => "•",
            ("symbol", _) if letter == Some('\u{F0B7}') => "•",
            _ => return None,
        })
    }
}

pub(super) fn tick(text: &str) -> Option<&'static str> {
    matches!(text, "☐" | "☑" | "☒").then(|| notation::tick(text != "☐"))
}

pub(super) fn is_symbol(text: &str) -> bool {
    ["✓", "✗", "•", notation::tick(true), notation::tick(false)].contains(&text)
}

/// From Hebrew and Arabic to the scripts of India and South-East Asia.
fn is_joined(letter: char) -> bool {
    ('\u{590}'..'\u{1E00}').contains(&letter)
}
