//! From RTF's bytes and signs to text, in the encoding of the font that is set.

use std::collections::HashMap;

use encoding_rs::{Encoding, MACINTOSH, WINDOWS_1252};

use super::tokens::{Token, destination, groups, number};

pub(super) struct Decoder {
    usual: &'static Encoding,
    /// By number: its name, and its own encoding.
    fonts: HashMap<i32, (String, Option<&'static Encoding>)>,
    /// Read and not yet decoded, since one character may come as several tokens.
    bytes: Vec<u8>,
    units: Vec<u16>,
    /// How many bytes still stand in for the Unicode character before them.
    skipped: usize,
}

#[derive(Clone, Copy)]
pub(super) struct Spelling {
    pub font: i32,
    /// How many bytes stand in for each Unicode character.
    pub stand_ins: usize,
}

impl Decoder {
    pub fn new(document: &[Token]) -> Self {
        let of_page = |page| codepage::to_encoding(u16::try_from(page).ok()?);
        let usual = number(document, "ansicpg").and_then(of_page);
        let mut decoder = Self {
            usual: usual
                .or(number(document, "mac").map(|_| MACINTOSH))
                .unwrap_or(WINDOWS_1252),
            fonts: HashMap::new(),
            bytes: Vec::new(),
            units: Vec::new(),
            skipped: 0,
        };
        for table in groups(document, "fonttbl") {
            // Each font is a group, or all stand in a row.
            let grouped = table.iter().filter_map(|token| match token {
                Token::Group(font) => Some(&font[..]),
                _ => None,
            });
            let in_a_row = table.chunk_by(|_, next| !matches!(next, Token::Word("f", _)));
            for font in grouped.chain(in_a_row) {
                let page = number(font, "fcharset")
                    .and_then(code_page)
                    .or(number(font, "cpg"));
                let name = decoder.plain(font).trim_end_matches(';').trim().into();
                decoder
                    .fonts
                    .extend(number(font, "f").map(|id| (id, (name, page.and_then(of_page)))));
            }
        }
        decoder
    }

    pub fn font_name(&self, font: i32) -> &str {
        self.fonts.get(&font).map_or("", |(name, _)| name)
    }

    /// Takes the token if it is text, or says how text is spelled.
    pub fn take(&mut self, token: &Token, spelling: &mut Spelling) -> bool {
        let sign = match *token {
            Token::Byte(byte) => return self.add(&[byte]),
            Token::Bytes(bytes) => return self.add(bytes),
            Token::Word("uc", Some(count)) => {
                spelling.stand_ins = count.clamp(0, 8) as usize;
                return true;
            }
            Token::Word("u", Some(unit)) => {
                self.decode(spelling.font);
                self.units.push(unit as u16);
                self.skipped = spelling.stand_ins;
                return true;
            }
            Token::Word("~", _) => '\u{A0}',
            Token::Word("_", _) => '-',
            Token::Word("tab", _) => '\t',
            Token::Word("line", _) => '\n',
            Token::Word("emdash", _) => '—',
            Token::Word("endash", _) => '–',
            Token::Word("emspace" | "enspace" | "qmspace", _) => ' ',
            Token::Word("bullet", _) => '•',
            Token::Word("lquote", _) => '‘',
            Token::Word("rquote", _) => '’',
            Token::Word("ldblquote", _) => '“',
            Token::Word("rdblquote", _) => '”',
            _ => return false,
        };
        self.decode(spelling.font);
        match self.skipped {
            0 => self.units.push(sign as u16),
            _ => self.skipped -= 1,
        }
        true
    }

    fn add(&mut self, bytes: &[u8]) -> bool {
        let skipped = self.skipped.min(bytes.len());
        self.skipped -= skipped;
        self.bytes.extend(&bytes[skipped..]);
        true
    }

    fn decode(&mut self, font: i32) {
        let (name, own) = self
            .fonts
            .get(&font)
            .map_or(("", None), |(name, own)| (name, *own));
        match crate::prose::symbols::is_symbol_font(name) {
            true => self
                .units
                .extend(self.bytes.iter().map(|it| u16::from(*it))),
            false => {
                let (text, _) = own
                    .unwrap_or(self.usual)
                    .decode_without_bom_handling(&self.bytes);
                self.units.extend(text.encode_utf16());
            }
        }
        self.bytes.clear();
    }

    /// What was taken since the last time.
    pub fn text(&mut self, font: i32) -> String {
        self.skipped = 0;
        if self.bytes.is_empty() && self.units.is_empty() {
            return String::new();
        }
        self.decode(font);
        String::from_utf16_lossy(&std::mem::take(&mut self.units))
    }

    /// With the groups in it, except those that are not for every reader.
    pub fn text_of(&mut self, group: &[Token], mut spelling: Spelling) -> String {
        let mut text = String::new();
        for token in group {
            if self.take(token, &mut spelling) {
                continue;
            }
            text += &self.text(spelling.font);
            match token {
                Token::Word("f", Some(font)) => spelling.font = *font,
                Token::Group(inner) if !destination(inner).1 => {
                    text += &self.text_of(inner, spelling)
                }
                _ => {}
            }
        }
        text + &self.text(spelling.font)
    }

    /// The text of a group, such as a name, without the groups in it.
    pub fn plain(&mut self, group: &[Token]) -> String {
        let mut spelling = Spelling {
            font: -1,
            stand_ins: 1,
        };
        for token in group {
            self.take(token, &mut spelling);
        }
        self.text(spelling.font)
    }
}

fn code_page(charset: i32) -> Option<i32> {
    Some(match charset {
        0 => 1252,
        77 => 10000,
        128 => 932,
        129 => 949,
        134 => 936,
        136 => 950,
        161 => 1253,
        162 => 1254,
        163 => 1258,
        177 => 1255,
        178 => 1256,
        186 => 1257,
        204 => 1251,
        222 => 874,
        238 => 1250,
        _ => return None,
    })
}
