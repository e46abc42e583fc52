//! Accents that are drawn apart from their letter, as TeX and some typesetters do.

use super::glyphs::{Glyph, Kind};

/// Each sign, and the mark that it is on a letter.
const ACCENTS: [(&str, char); 13] = [
    ("`", '\u{300}'),
    ("´", '\u{301}'),
    ("ˆ", '\u{302}'),
    ("˜", '\u{303}'),
    ("¯", '\u{304}'),
    ("˘", '\u{306}'),
    ("˙", '\u{307}'),
    ("¨", '\u{308}'),
    ("˚", '\u{30A}'),
    ("˝", '\u{30B}'),
    ("ˇ", '\u{30C}'),
    ("¸", '\u{327}'),
    ("˛", '\u{328}'),
];

/// Makes one glyph of an accent and the letter before or after it that it lies over.
pub(super) fn join(glyphs: &mut Vec<Glyph>) {
    let mark = |glyph: &Glyph| match glyph.text.as_bytes() {
        [b'`' | 0xC2 | 0xCB, ..] => Some(ACCENTS.iter().find(|it| *it.0 == *glyph.text)?.1),
        _ => None,
    };
    let joined = |accent: &Glyph, letter: &Glyph| {
        let (mark, middle) = (mark(accent)?, (accent.left + accent.right) / 2.0);
        let is_over = (letter.left..letter.right).contains(&middle)
            && (letter.baseline - accent.baseline).abs() < letter.size / 2.0;
        let is_letter = letter.kind == Kind::Letter && letter.text.starts_with(char::is_alphabetic);
        (is_over && is_letter).then(|| Glyph {
            text: format!("{}{mark}", letter.text.replace('ı', "i")).into(),
            ..letter.clone()
        })
    };
    glyphs.dedup_by(|next, before| {
        let whole = joined(next, before).or_else(|| joined(before, next));
        whole.map(|whole| *before = whole).is_some()
    });
}
