//! Replacing in a paragraph whose text lies in pieces, each with a look of its own.
//!
//! A format joins a paragraph's pieces into one text, asks for the [`places`] of a quote and the
//! [`changes`] there, and gets each piece's new text from [`spread`].

use std::{collections::BTreeSet, ops::Range};

use deskhand_documents::child::Failure;
pub(crate) use deskhand_tool::marks::{added, removed};
use deskhand_tool::{alike, shortened};
use similar::{Algorithm, DiffTag, capture_diff_slices};

/// Places are bytes of the paragraph's text.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Change {
    pub range: Range<usize>,
    pub new: String,
    /// The letter whose look the new text takes.
    pub like: usize,
}

/// Where `text` looks like `quote`. The places are in order, and do not overlap.
pub(crate) fn places(text: &str, quote: &str) -> Vec<Range<usize>> {
    if !alike::plain(text).contains(&*alike::plain(quote)) {
        return Vec::new();
    }
    let cuts = |it: &Range<usize>| is_in_number(text, it.start) || is_in_number(text, it.end);
    let mut all: Vec<_> = alike::places(text, quote).filter(|it| !cuts(it)).collect();
    all.dedup_by(|next, last| next.start < last.end);
    all
}

/// "30" is no part of "2030" or "1.30", nor "300" of "1,300". It is one of "30.00" and "30.06.2026".
fn is_in_number(text: &str, at: usize) -> bool {
    const MARKS: [char; 2] = ['.', ','];
    let is_part = |it: char| it.is_ascii_digit() || MARKS.contains(&it);
    let start = text[..at].trim_end_matches(is_part).len();
    let end = text.len() - text[at..].trim_start_matches(is_part).len();
    let head = text[start..at].trim_start_matches(MARKS);
    let tail = text[at..end].trim_end_matches(MARKS);
    let parts = Vec::from_iter(text[start..end].trim_matches(MARKS).split(MARKS));
    let is_date = parts.len() > 2 && parts[1].len() != 3;
    let is_at_mark = head.ends_with(MARKS) || tail.starts_with(MARKS);
    let is_whole = is_at_mark && is_date || [".00", ",00"].contains(&tail);
    !(head.is_empty() || tail.is_empty() || is_whole)
}

/// The word of which `found` is only a part, as "Ann" is of "Annual". A plural is the same word.
pub(crate) fn longer_word(text: &str, found: Range<usize>) -> Option<&str> {
    // Korean joins its particles to the word.
    let goes_on = |it: char| is_letter(it) && it.is_alphabetic() && it < '\u{AC00}';
    let (mut start, mut end) = (found.start, found.end);
    if text[found.clone()].starts_with(goes_on) {
        start = text[..start].trim_end_matches(goes_on).len();
    }
    if text[found.clone()].ends_with(goes_on) {
        end = text.len() - text[end..].trim_start_matches(goes_on).len();
    }
    (start < found.start || !["", "s"].contains(&&text[found.end..end])).then(|| &text[start..end])
}

/// For the longer words that keep `quote`, since it also stands as a word of its own.
pub(crate) fn stays_within(quote: &str, words: BTreeSet<&str>) -> Option<String> {
    let words = Vec::from_iter(words).join("”, “");
    (!words.is_empty()).then(|| {
        format!(
            "“{}” stays where it is only a part of a word: “{}”.",
            shortened(quote, 60),
            shortened(&words, 300)
        )
    })
}

/// Whether the edit only says that a spelling stays, of which one of the call's `quotes` is another.
pub(crate) fn is_kept(quote: &str, new: &str, quotes: &[&str]) -> bool {
    let is_other = |it: &&str| *it != quote && it.to_lowercase() == quote.to_lowercase();
    quote == new && quotes.iter().any(is_other)
}

/// Refuses to replace `quote` everywhere while it also stands in other capitals, of which none of the call's
/// `quotes` speaks. A name that is also a plain word, as "May" is, only gets a warning.
pub(crate) fn other_capitals<'t>(
    (quote, new): (&str, &str),
    quotes: &[&str],
    texts: impl Iterator<Item = &'t str>,
) -> Result<Option<String>, Failure> {
    // Each letter keeps its place.
    let small = |text: &str| {
        let small = |it: char| {
            it.to_lowercase()
                .next()
                .filter(|own| own.len_utf8() == it.len_utf8())
        };
        String::from_iter(text.chars().map(|it| small(it).unwrap_or(it)))
    };
    let (wanted, mut others) = (small(quote), BTreeSet::new());
    for text in texts {
        let found = places(&small(text), &wanted).into_iter();
        let found = found.filter(|it| longer_word(text, it.clone()).is_none());
        others.extend(found.map(|it| &text[it]));
    }
    others.retain(|it| {
        quotes
            .iter()
            .chain([&new])
            .all(|said| places(said, it).is_empty())
    });
    let is_word = others
        .iter()
        .all(|it| *it == small(it) && !it.contains(' '));
    let (quote, others) = (shortened(quote, 60), Vec::from_iter(others).join("”, “"));
    match () {
        () if others.is_empty() => Ok(None),
        () if is_word => Ok(Some(format!("“{others}” stays where it has no capital."))),
        () => Err(Failure::Invalid(format!(
            "also has “{quote}” as “{others}”. Add an edit for each spelling, whose `new_string` is the same if it should stay."
        ))),
    }
}

/// Scripts without spaces have no words that could be told apart here.
fn is_letter(sign: char) -> bool {
    sign.is_alphanumeric() && !matches!(sign, '\u{E00}'..='\u{EFF}' | '\u{2E80}'..='\u{9FFF}')
}

/// As [`places`], with any run of spaces, tabs and line ends taken for any other.
pub(crate) fn loose_places(text: &str, quote: &str) -> Vec<Range<usize>> {
    // With where each of its bytes came from.
    let squeezed = |text: &str| {
        let (mut all, mut from) = (String::new(), Vec::new());
        for (at, sign) in text.char_indices() {
            match sign.is_whitespace() {
                true if all.ends_with(' ') => {}
                true => all.push(' '),
                false => all.push(sign),
            }
            from.resize(all.len(), at);
        }
        from.push(text.len());
        (all, from)
    };
    let (text, from) = squeezed(text);
    let found = places(&text, &squeezed(quote).0).into_iter();
    found.map(|it| from[it.start]..from[it.end]).collect()
}

/// The fewest whole words to change, so that `new` stands where `quote` was `found`.
/// A sign that only looks like the quoted one stays as the file has it.
pub(crate) fn changes(text: &str, found: Range<usize>, quote: &str, new: &str) -> Vec<Change> {
    let old = &text[found.clone()];
    let is_exact = old == quote || alike::plain(quote) == alike::plain(new);
    let is_loose = alike::plain(old) != alike::plain(quote);
    let (old_words, new_words) = (words(old), words(new));
    let keys = |text: &str, starts: &[usize]| -> Vec<String> {
        let words = starts.windows(2).map(|it| &text[it[0]..it[1]]);
        let key = |word: &str| match is_exact {
            _ if is_loose && word.trim().is_empty() && !word.contains('\u{2029}') => " ".into(),
            true => word.into(),
            false => alike::plain(word).into(),
        };
        words.map(key).collect()
    };
    let (before, after) = (keys(old, &old_words), keys(new, &new_words));
    let mut all: Vec<Change> = Vec::new();
    let mut pairs = Vec::new();
    let whole = (0..before.len(), 0..after.len());
    pair(&before, &after, whole, 0, &mut pairs);
    for (from, to) in pairs {
        let range = found.start + old_words[from.start]..found.start + old_words[from.end];
        let added = &new[new_words[to.start]..new_words[to.end]];
        match all.last_mut() {
            _ if before[from] == after[to] => {}
            Some(last) if last.range.end == range.start => {
                last.range.end = range.end;
                last.new += added;
            }
            _ => all.push(Change {
                like: match range.is_empty() && range.start > found.start {
                    true => text.floor_char_boundary(range.start - 1),
                    false => range.start,
                },
                range,
                new: added.into(),
            }),
        }
    }
    all
}

/// Stretches of the old words and of the new.
type Pair = (Range<usize>, Range<usize>);

/// Pairs the words that are equal, between those the ones that are alike, and last the spaces.
/// So a new figure takes the place of the old one, and not of the word beside it.
fn pair(old: &[String], new: &[String], (from, to): Pair, round: u8, all: &mut Vec<Pair>) {
    if round > 2 || from.is_empty() || to.is_empty() {
        return all.push((from, to));
    }
    let keys = |words: &[String], range: &Range<usize>| -> (Vec<usize>, Vec<String>) {
        let counting = (range.clone()).filter(|at| round == 2 || !words[*at].trim().is_empty());
        let key = |word: &String| match round {
            1 if word.starts_with(char::is_numeric) => "0".into(),
            1 => word.to_lowercase(),
            _ => word.clone(),
        };
        counting.map(|at| (at, key(&words[at]))).unzip()
    };
    let ((old_at, old_keys), (new_at, new_keys)) = (keys(old, &from), keys(new, &to));
    let steps = capture_diff_slices(Algorithm::Myers, &old_keys, &new_keys);
    let equal = steps.iter().filter(|it| it.tag() == DiffTag::Equal);
    let mut done = (from.start, to.start);
    for (one, other) in equal.flat_map(|it| it.old_range().zip(it.new_range())) {
        let (one, other) = (old_at[one], new_at[other]);
        pair(old, new, (done.0..one, done.1..other), round + 1, all);
        done = (one + 1, other + 1);
        all.push((one..done.0, other..done.1));
    }
    pair(old, new, (done.0..from.end, done.1..to.end), round + 1, all);
}

/// Where each word, figure or other sign starts, and then the end.
fn words(text: &str) -> Vec<usize> {
    let (mut starts, mut in_word) = (Vec::new(), false);
    for (range, letter) in alike::letters(text) {
        let (before, after) = (&text[..range.start], &text[range.end..]);
        let is_between = |kind: fn(char) -> bool| before.ends_with(kind) && after.starts_with(kind);
        let goes_on = match letter {
            "." | "," => is_between(char::is_numeric),
            "'" | "’" | "\u{AD}" => is_between(char::is_alphanumeric),
            _ => letter.starts_with(is_letter),
        };
        let is_gap = |sign: char| sign.is_whitespace() && !matches!(sign, '\n' | '\u{2029}');
        if !(in_word && goes_on || letter.starts_with(is_gap) && before.ends_with(is_gap)) {
            starts.push(range.start);
        }
        in_word = goes_on;
    }
    starts.push(text.len());
    starts
}

/// With changes made one that only a space parts, where `may_join` allows it for all that they cover.
/// A phrase that was rewritten then reads as one.
pub(crate) fn joined(
    text: &str,
    changes: Vec<Change>,
    may_join: impl Fn(Range<usize>) -> bool,
) -> Vec<Change> {
    let mut all: Vec<Change> = Vec::new();
    for change in changes {
        match all.last_mut() {
            Some(last)
                if text[last.range.end..change.range.start] == *" "
                    && may_join(last.range.start..change.range.end) =>
            {
                last.range.end = change.range.end;
                last.new += &format!(" {}", change.new);
            }
            _ => all.push(change),
        }
    }
    all
}

impl Change {
    /// Without the letters at its ends that stay, so that each of them keeps its look.
    pub fn narrowed(&self, text: &str) -> Self {
        let old = &text[self.range.clone()];
        let letters = |text| Vec::from_iter(alike::letters(text).map(|it| it.1));
        let (before, after) = (letters(old), letters(&self.new));
        let pairs = before.iter().zip(&after);
        let start = pairs.take_while(|(one, other)| one == other).count();
        let pairs = (before[start..].iter().rev()).zip(after[start..].iter().rev());
        let end = pairs.take_while(|(one, other)| one == other);
        let end: usize = end.map(|it| it.0.len()).sum();
        let start: usize = before[..start].iter().map(|it| it.len()).sum();
        let range = self.range.start + start..self.range.end - end;
        Self {
            like: match (start, range.is_empty()) {
                (0, _) => self.like,
                (_, true) => text.floor_char_boundary(range.start - 1),
                (_, false) => range.start,
            },
            range,
            new: self.new[start..self.new.len() - end].into(),
        }
    }
}

/// `text[range]` after those of the `changes` that lie in it.
pub(crate) fn applied(text: &str, range: Range<usize>, changes: &[Change]) -> String {
    let (mut all, mut done) = (String::new(), range.start);
    for change in changes {
        if done <= change.range.start && change.range.end <= range.end {
            all.extend([&text[done..change.range.start], &change.new]);
            done = change.range.end;
        }
    }
    all + &text[done..range.end]
}

/// The text of each piece after `changes`, which are in order.
pub(crate) fn spread(pieces: &[&str], changes: &[Change]) -> Vec<String> {
    let text = pieces.concat();
    let changes: Vec<Change> = changes.iter().map(|it| it.narrowed(&text)).collect();
    let (mut all, mut end) = (Vec::new(), 0);
    for piece in pieces {
        let (start, mut new) = (end, String::new());
        end += piece.len();
        let mut done = start;
        for change in &changes {
            new += &text[done..change.range.start.clamp(done, end)];
            done = change.range.end.clamp(done, end);
            if (start..end).contains(&change.like) {
                new += &change.new;
            }
        }
        all.push(new + &text[done..end]);
    }
    all
}

/// Where a link leads once its words have changed, if they show its address.
pub(crate) fn readdressed(address: &str, old: &str, new: &str) -> Option<String> {
    let (old, new) = (old.trim(), new.trim());
    let is_shown = old.contains(['.', '@']) && address.contains(old);
    let is_address = new.contains(['.', '@']) && !new.contains(' ') && new != old;
    (is_shown && is_address).then(|| match new.contains("://") {
        true => new.into(),
        false => address.replacen(old, new, 1),
    })
}

/// For the dialog: the sentences that change, as in "Pay within [removed: 30] [added: 45] days."
pub(crate) fn marked(text: &str, changes: &[Change]) -> String {
    let changes = joined(text, changes.to_vec(), |_| true);
    let (Some(first), Some(last)) = (changes.first(), changes.last()) else {
        return String::new();
    };
    let whole = sentences(text, first.range.start..last.range.end);
    let (mut all, mut done) = (String::new(), whole.start);
    for Change { range, new, .. } in &changes {
        let old = &text[range.clone()];
        let marks = [(old, removed as fn(&str) -> _), (new, added)];
        let marks = marks.into_iter().filter(|it| !it.0.is_empty());
        let marks = marks.map(|(words, mark)| match words.trim() {
            "" if words.contains('\u{2029}') => mark("a paragraph break"),
            "" if words.contains('\n') => mark("a line break"),
            "" => mark("a space"),
            words => mark(&words.replace('\u{2029}', "\n\n")),
        });
        // The spaces around its words stay outside of the marks.
        let spaced = if new.is_empty() { old } else { new };
        let space = |is_there: bool| if is_there { " " } else { "" };
        all += &text[done..range.start];
        all += space(spaced.starts_with(' '));
        all += &Vec::from_iter(marks).join(" ");
        all += space(spaced.ends_with(' '));
        done = range.end;
    }
    (all + &text[done..whole.end]).trim().into()
}

/// `range`, widened to whole sentences.
pub(crate) fn sentences(text: &str, range: Range<usize>) -> Range<usize> {
    // What ends sooner is more likely a number or an abbreviation.
    const LEAST: usize = 20;
    let marks = [". ", "! ", "? ", "。", "\n"];
    let before = &text[..text.floor_char_boundary(range.start.saturating_sub(LEAST))];
    let start = (marks.iter()).filter_map(|it| Some(before.rfind(it)? + it.len()));
    let end = (marks.iter()).filter_map(|it| Some(text[range.end..].find(it)? + it.len()));
    start.max().unwrap_or(0)..end.min().map_or(text.len(), |it| range.end + it)
}

/// `range` with some words on either side, for an error.
pub(crate) fn around(text: &str, range: Range<usize>) -> String {
    let start = text.floor_char_boundary(range.start.saturating_sub(40));
    let end = text.ceil_char_boundary(range.end.min(range.start + 200) + 40);
    let more = |is_cut: bool| if is_cut { "…" } else { "" };
    let (before, after) = (more(start > 0), more(end < text.len()));
    format!("“{before}{}{after}”", text[start..end].trim())
}

/// `quote` is in none of these texts. Shows the one that has the most of its words.
pub(crate) fn missing<'t>(quote: &str, texts: impl Iterator<Item = &'t str>) -> Failure {
    let wanted = alike::plain(quote).to_lowercase();
    let wanted = wanted.split(|it: char| !it.is_alphanumeric());
    let wanted: Vec<&str> = wanted.filter(|it| it.len() > 2).take(40).collect();
    let scored = texts.map(|text| {
        let words = alike::plain(text).to_lowercase();
        let shared = wanted.iter().filter(|it| words.contains(**it)).count();
        (shared, usize::MAX - text.len(), text)
    });
    let nearest = scored
        .max()
        .filter(|it| it.0 > 0 && it.0 * 2 >= wanted.len());
    let hint = match nearest {
        Some((.., text)) => format!("The nearest text is “{}”.", shortened(text, 600)),
        None => "Read it with doc_read, and quote it exactly.".into(),
    };
    Failure::Invalid(format!("does not have “{}”. {hint}", shortened(quote, 200)))
}

/// `quote` is at all these places, which are in words. `advice` is a sentence.
pub(crate) fn ambiguous(quote: &str, places: &[String], advice: &str) -> Failure {
    let mut text = format!(
        "has “{}” {} times. {advice}",
        shortened(quote, 200),
        places.len()
    );
    (places.iter().take(8)).for_each(|place| text += &format!("\n- {place}"));
    Failure::Invalid(text)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn replaced(pieces: &[&str], quote: &str, new: &str) -> Vec<String> {
        let text = pieces.concat();
        let found = places(&text, quote).remove(0);
        spread(pieces, &changes(&text, found, quote, new))
    }

    #[test]
    fn each_word_keeps_the_look_of_its_piece() {
        let pieces = ["Pay ", "30", " days’ rent, H", "2", "O"];
        assert_eq!(
            replaced(
                &pieces,
                "Pay 30 days' rent, H2O",
                "Now pay 130 days' fee, H2S"
            ),
            ["Now pay ", "130", " days’ fee, H", "2", "S"]
        );
        assert_eq!(replaced(&["a \"b\""], "\"b\"", "“b”"), ["a “b”"]);
    }

    #[test]
    fn a_figure_is_not_found_inside_another() {
        for text in ["2030", "1.30", "30.50", "30,000", "1,130", "30.000,00"] {
            assert!(places(text, "30").is_empty(), "{text}");
        }
        for text in ["€30.", "30.00", "30.06.2026", "10,20,30", "A30, 5", "p.30"] {
            assert_eq!(places(text, "30").len(), 1, "{text}");
        }
    }

    #[test]
    fn the_dialog_marks_whole_words_in_their_sentence() {
        let text =
            "This sentence is not shown. The fee of 1,200.50 is due in thirty days. Nor this.";
        let (quote, new) = (
            "1,200.50 is due in thirty days",
            "1,300.50 is now due in six weeks",
        );
        let found = places(text, quote).remove(0);
        assert_eq!(
            marked(text, &changes(text, found, quote, new)),
            "This sentence is not shown. The fee of [removed: 1,200.50] [added: 1,300.50] is [added: now] due in [removed: thirty days] [added: six weeks]."
        );
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(19), ..Default::default() })]

        #[test]
        fn the_pieces_add_up_to_the_replaced_text(
            pieces in prop::collection::vec("[abé1., ]{1,5}", 1..5),
            quote in "[ab ]{1,2}",
            new in "[abé1., ]{0,8}",
        ) {
            let (text, pieces) = (pieces.concat(), Vec::from_iter(pieces.iter().map(|it| &**it)));
            let found = places(&text, &quote).into_iter();
            let all: Vec<_> = found.flat_map(|it| changes(&text, it, &quote, &new)).collect();
            prop_assert_eq!(spread(&pieces, &all).concat(), text.replace(&quote, &new));
        }
    }
}
