//! Text that looks the same, and so is taken as the same: in names, labels, searches and edits.

use std::{borrow::Cow, ops::Range};

use unicode_normalization::{UnicodeNormalization, char::is_combining_mark};

/// Each plain sign, and those that pass for it.
pub const TWINS: [(char, &str); 4] = [
    (
        ' ',
        "\u{A0}\u{2000}\u{2001}\u{2002}\u{2003}\u{2004}\u{2005}\u{2006}\u{2007}\u{2008}\u{2009}\u{200A}\u{202F}\u{205F}\u{3000}",
    ),
    ('\'', "‘’ʼ"),
    ('"', "“”„"),
    ('-', "\u{2010}\u{2011}"),
];
/// The two joiners are not among them, as they change the shapes of letters and of emoji.
pub const INVISIBLE: &str = "\u{AD}\u{200B}\u{200E}\u{200F}\u{202A}\u{202B}\u{202C}\u{2060}\u{2066}\u{2067}\u{2068}\u{2069}\u{FEFF}";

/// Equal for texts that look the same: with composed accents, ordinary spaces, straight quotes and
/// no invisible marks. Case, and spaces at the ends, are kept.
pub fn plain(text: &str) -> Cow<'_, str> {
    if text.is_ascii() {
        return text.into();
    }
    let plain = |sign: char| match sign {
        _ if sign.is_ascii() => Some(sign),
        _ if INVISIBLE.contains(sign) => None,
        _ => Some((TWINS.iter().find(|it| it.1.contains(sign))).map_or(sign, |it| it.0)),
    };
    text.chars().filter_map(plain).nfc().collect()
}

/// The usual ways to write one of the [`letters`].
pub fn spellings(letter: &str) -> Vec<String> {
    let plain = plain(letter);
    let twins = TWINS.iter().filter(|it| plain.chars().eq([it.0]));
    let mut all: Vec<String> = twins
        .flat_map(|it| it.1.chars())
        .map(String::from)
        .collect();
    all.extend([letter.into(), plain.nfd().collect(), plain.into()]);
    all.sort();
    all.dedup();
    all
}

/// Each letter with its accents, and where it is.
pub fn letters(text: &str) -> impl Iterator<Item = (Range<usize>, &str)> {
    // The vowels and last consonants of Korean syllables compose as accents do.
    let joins = |sign: char| {
        !sign.is_ascii() && (is_combining_mark(sign) || ('\u{1160}'..='\u{11FF}').contains(&sign))
    };
    let starts = text.char_indices().skip(1).filter(move |it| !joins(it.1));
    let ends = starts
        .map(|(at, _)| at)
        .chain((!text.is_empty()).then_some(text.len()));
    ends.scan(0, |start, end| {
        let range = std::mem::replace(start, end)..end;
        Some((range.clone(), &text[range]))
    })
}

/// Where `text` looks like `wanted`, in order. The places may overlap.
pub fn places<'a>(text: &'a str, wanted: &str) -> impl Iterator<Item = Range<usize>> + use<'a> {
    let wanted = plain(wanted).into_owned();
    // Each letter that is not plain: where it is in the plain text, and where in `text`.
    let (mut all, mut odd) = (String::new(), Vec::new());
    for (range, letter) in letters(text) {
        let start = all.len();
        all += &plain(letter);
        if all[start..] != *letter {
            odd.push((start..all.len(), range));
        }
    }
    let mut from = 0;
    std::iter::from_fn(move || {
        let start = from + all[from..].find(&wanted).filter(|_| !wanted.is_empty())?;
        from = all.ceil_char_boundary(start + 1);
        let end = start + wanted.len();
        let in_text = |at: usize, passed: usize| match passed.checked_sub(1) {
            Some(last) => odd[last].1.end + at.saturating_sub(odd[last].0.end),
            None => at,
        };
        // An invisible mark at either end stays outside.
        let start = in_text(start, odd.partition_point(|it| it.0.end <= start));
        Some(start..in_text(end, odd.partition_point(|it| it.0.start < end)))
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn what_looks_the_same_is_equal_and_nothing_else() {
        assert_eq!(
            plain("\u{200E}Zoe\u{308}’s 9.41\u{202F}AM"),
            "Zoë's 9.41 AM"
        );
        for kept in ["m²", "A – B", "ﬁ", "می\u{200C}روم", " É\t"] {
            assert_eq!(plain(kept), kept);
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(18), ..Default::default() })]

        #[test]
        fn each_place_looks_like_what_was_wanted(
            text in "(a|é|e\u{301}|e| |\u{A0}|\u{200B}|’|가|\u{1100}\u{1161}){0,12}",
            wanted in "(a|é|e| |'|가){1,2}",
        ) {
            let found: Vec<_> = places(&text, &wanted).collect();
            prop_assert_eq!(found.is_empty(), !plain(&text).contains(&wanted));
            for place in found {
                prop_assert_eq!(plain(&text[place]), wanted.as_str());
            }
        }
    }
}
