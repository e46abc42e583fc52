//! What each code of a font stands for. The library works that out slowly, so it is asked once.

use std::{cell::RefCell, rc::Rc};

use hayro::{
    hayro_interpret::{InterpreterSettings, hayro_cmap::BfString},
    hayro_syntax::object::{Dict, Name},
};
use hayro_font::{FontCache, FontGlyph, StandardFont};
use rustc_hash::FxHashMap;

use super::glyphs::Kind;
use crate::prose::symbols;

/// LibreOffice draws a symbol font that it lacks with this one, and keeps the codes.
const STAND_IN: &str = "opensymbol";
const SYMBOL_FONTS: [&str; 6] = [
    STAND_IN,
    "wingdings 2",
    "wingdings 3",
    "wingdings",
    "webdings",
    "symbol",
];

#[derive(Default)]
pub(super) struct Fonts<'a> {
    library: FontCache<'a>,
    settings: InterpreterSettings,
    /// By where each one's dictionary lies in memory.
    known: FxHashMap<usize, Option<Rc<Font<'a>>>>,
}

pub(super) struct Font<'a> {
    inner: hayro_font::Font<'a>,
    /// If it is a symbol font, which has its signs where others have letters.
    symbols: Option<&'static str>,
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
                inner: own
                    .or_else(|| self.library.standard_font(StandardFont::Helvetica, files))?,
                symbols: (SYMBOL_FONTS.into_iter()).find(|it| name.contains(&it.replace(' ', ""))),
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
        let (kind, text) = match (self.symbol(letter, code), text) {
            (Some(symbol), _) => (Kind::Symbol, symbol),
            (None, Some(text)) => (Kind::of(&text), text),
            (None, None) => (Kind::Unknown, "\u{FFFD}".into()),
        };
        let advance = self.inner.code_advance(code) / 1000.0;
        Sign {
            kind,
            text: text.into(),
            advance: if self.is_horizontal() {
                advance.x
            } else {
                -advance.y
            },
            is_cluster,
        }
    }

    fn symbol(&self, letter: Option<char>, code: u32) -> Option<String> {
        let font = self.symbols?;
        let letter = letter.or(u8::try_from(code).ok().map(char::from))?;
        let font = match (font, letter) {
            // The boxes, ticks and bullets that are common, and rare in the other font.
            (
                STAND_IN,
                '\u{F06F}' | '\u{F0A7}' | '\u{F0A8}' | '\u{F0D8}' | '\u{F0FB}'..='\u{F0FE}',
            ) => "wingdings",
            // These are common in both, so they stay unknown.
            (STAND_IN, '\u{F06C}' | '\u{F06E}' | '\u{F071}' | '\u{F076}' | '\u{F078}') => STAND_IN,
            (STAND_IN, '\u{F021}'..='\u{F0FF}') => "symbol",
            (_, '\u{F021}'..='\u{F0FF}') => font,
            // The names of these fonts' glyphs give their true letters.
            (STAND_IN | "symbol", _) => return None,
            (_, '!'..='\u{9F}' | '¡'..='ÿ') => font,
            _ => return None,
        };
        Some(symbols::shown(font, &letter.to_string()))
    }
}

/// From Hebrew and Arabic to the scripts of India and South-East Asia.
fn is_joined(letter: char) -> bool {
    ('\u{590}'..'\u{1E00}').contains(&letter)
}
