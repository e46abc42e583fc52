//! What headings and labels say about the lines that they stand for.

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|it: char| !it.is_alphanumeric())
        .filter(|it| !it.is_empty())
}

fn month(word: &str) -> Option<deskhand_table::Moment> {
    deskhand_table::Moment::certain(&format!("1 {word} 2026"))
        .filter(|_| word.starts_with(char::is_alphabetic))
}

/// Whether a heading is one of a run: a month, a quarter, a year or a date.
pub(super) fn is_period(heading: &str) -> bool {
    let is_number = |word: &str| {
        let letters = ['Q', 'W', 'H', 'K', 'F', 'Y', 'C'];
        word.to_uppercase()
            .trim_start_matches(letters)
            .parse::<u32>()
            .is_ok()
    };
    words(heading).any(|it| is_number(it) || month(it).is_some())
}

/// Whether a new column is one more of the kind before it, and not a note or the like.
pub(super) fn is_like_column(before: &str, heading: &str, is_summed: bool) -> bool {
    match is_period(before) {
        // Without a heading it gets that of the column before, such as the next month's.
        true => heading.is_empty() || is_period(heading),
        false => is_summed,
    }
}

/// How many months a label such as "Q1 total" stands for.
pub(super) fn months_of(label: &str) -> Option<u32> {
    words(label).find_map(|word| match word.as_bytes() {
        [b'Q', b'1'..=b'4'] => Some(3),
        [b'H', b'1' | b'2'] => Some(6),
        _ => None,
    })
}

/// Whether a label such as "Q1" or "Jan–Mar" leaves no room for more than `count` lines.
pub(super) fn is_complete(label: &str, count: u32) -> bool {
    months_of(label) == Some(count) || words(label).filter_map(month).count() == 2
}

/// Whether a label such as "Balance in March" names the line that has this heading.
pub(super) fn names(label: &str, heading: &str) -> bool {
    let is_there = |word: &str| {
        words(label).any(|it| {
            super::formula::is_same_name(it, word)
                || month(it).is_some() && month(it) == month(word)
        })
    };
    words(heading).next().is_some() && words(heading).all(is_there)
}
