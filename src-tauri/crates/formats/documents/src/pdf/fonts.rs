//! What each code of a font stands for. The library works that out slowly, so it is asked once.

use std::{
    cell::{LazyCell, RefCell},
    rc::Rc,
};

use hayro::{
    hayro_interpret::{
        InterpreterSettings,
        hayro_cmap::{BfString, CMap, CMapName},
    },
    hayro_syntax::object::{Array, Dict, Name},
};
use hayro_font::{CMapResolverFn, FontCache, FontGlyph, StandardFont};
use rustc_hash::FxHashMap;

use super::{
    glyphs::{Glyph, Kind},
    strings,
};
use crate::{notation, prose::symbols};

/// LibreOffice draws a symbol font that it lacks with this one, and keeps the codes.
const STAND_IN: &str = "opensymbol";
/// Its codes that are common both as Greek letters and as bullets.
const IN_BOTH: [char; 5] = ['\u{F06C}', '\u{F06E}', '\u{F071}', '\u{F076}', '\u{F078}'];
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
    collection: LazyCell<Option<Collection>, Box<dyn FnOnce() -> Option<Collection> + 'a>>,
}

/// A Chinese, Japanese or Korean font may number its glyphs by a public list, and give no letters.
struct Collection {
    numbers: CMap,
    letters: CMap,
}

impl Collection {
    fn of(font: &Dict, maps: &CMapResolverFn) -> Option<Self> {
        let inner = font
            .get::<Array>("DescendantFonts")?
            .iter::<Dict>()
            .next()?;
        let list = strings::get(&inner.get("CIDSystemInfo")?, "Ordering")?;
        let load = |name: &[u8]| match CMapName::from_bytes(name) {
            CMapName::IdentityH | CMapName::IdentityV => Some(CMap::identity_h()),
            name => CMap::parse(maps(name)?, |name| maps(name)),
        };
        Some(Self {
            letters: load(format!("Adobe-{list}-UCS2").as_bytes())?,
            numbers: load(&font.get::<Name>("Encoding")?)?,
        })
    }

    fn letter(&self, code: u32) -> Option<BfString> {
        let number = (1..=4).find_map(|bytes| self.numbers.lookup_cid_code(code, bytes))?;
        self.letters.lookup_bf_string(number).filter(|_| number > 0)
    }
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
            let (font, resolver) = (dict.clone(), maps.clone());
            Some(Rc::new(Font {
                collection: LazyCell::new(Box::new(move || Collection::of(&font?, &resolver))),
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
        let unicode = unicode.or_else(|| self.collection.as_ref()?.letter(code));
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
            (STAND_IN, _) if IN_BOTH.contains(&letter) => return Some(letter.into()),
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

/// Where it stands apart at the start of a line of words, a symbol that is not known is a bullet,
/// and a code from the private area is one of Wingdings.
pub(super) fn settle_symbols(glyphs: &mut [Glyph]) {
    for at in 0..glyphs.len() {
        let glyph = &glyphs[at];
        let is_private = matches!(glyph.text.as_bytes(), [0xEF, 0x80..=0x83, _]);
        if !is_private && glyph.kind != Kind::Symbol {
            continue;
        }
        let is_letter = |it: &&Glyph| it.kind != Kind::Space;
        let is_level = |it: &&Glyph| (it.baseline - glyph.baseline).abs() < 0.5 * glyph.size;
        let before = glyphs[..at].iter().rfind(is_letter).filter(is_level);
        let next = glyphs[at + 1..].iter().find(is_letter).filter(is_level);
        let is_bullet = before.is_none()
            && next.is_some_and(|it| (0.2..4.0).contains(&((it.left - glyph.right) / it.size)));
        let unknown = notation::marker("Symbol", "");
        let text = match is_private {
            true if is_bullet => symbols::shown("wingdings", &glyph.text),
            true if glyph.kind == Kind::Symbol => unknown.clone(),
            _ => glyph.text.to_string(),
        };
        glyphs[at].text = if is_bullet && text == unknown {
            "•"
        } else {
            &text
        }
        .into();
    }
}

/// From Hebrew and Arabic to the scripts of India and South-East Asia.
fn is_joined(letter: char) -> bool {
    ('\u{590}'..'\u{1E00}').contains(&letter)
}
