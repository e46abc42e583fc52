//! Words that a line's end divides.

/// After these, a hyphen stands for a part that two words share: "pre- and post-war".
const CONJUNCTIONS: [&str; 7] = ["and", "or", "und", "oder", "bzw.", "sowie", "och"];

/// Inside a compound, these are whole words: "state-of-the-art".
const LINKS: [&str; 7] = ["of", "the", "to", "and", "in", "by", "a"];

/// Moves the rest of a divided word from `line` to the end of `text`. Gives what is left of the line.
pub(super) fn join<'l>(text: &mut String, line: &'l str) -> &'l str {
    let Some(stem) = text.strip_suffix(['-', '\u{AD}', '\u{2010}']) else {
        return line;
    };
    let start = stem.rsplit(char::is_whitespace).next().unwrap_or(stem);
    let (ending, rest) = line.split_once(' ').unwrap_or((line, ""));
    let is_soft = text.ends_with('\u{AD}');
    // Only the sense tells "re-sign" from "resign".
    let is_open = !is_soft && (CONJUNCTIONS.contains(&ending) || start.eq_ignore_ascii_case("re"));
    let has_dot = |part: &str| {
        part.trim_matches(|it: char| !it.is_alphanumeric())
            .contains('.')
    };
    let is_address = [start, ending]
        .iter()
        .any(|it| it.contains('@') || has_dot(it) && it.contains('/'));
    let runs_on = start.ends_with(char::is_lowercase) && ending.starts_with(char::is_lowercase)
        || is_address
            && start.contains(char::is_alphabetic)
            && ending.starts_with(char::is_alphanumeric);
    if is_open || !runs_on || ending.contains('\t') {
        return line;
    }
    let is_code =
        |part: &str| has_dot(part) || part.contains(|it: char| it.is_ascii_digit() || it == '_');
    let inner = [
        start.rsplit_once('-').map(|it| it.1),
        ending.split_once('-').map(|it| it.0),
    ];
    let is_compound = inner.iter().flatten().any(|it| LINKS.contains(it));
    // In an address, a code or a compound, the hyphen is a part of it.
    if is_soft || !(is_address || is_compound || is_code(start) || is_code(ending)) {
        text.truncate(stem.len());
    }
    *text += ending;
    rest
}
