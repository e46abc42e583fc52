//! Words that a line's end divides.

/// After these, a hyphen stands for a part that two words share: "pre- and post-war".
const CONJUNCTIONS: [&str; 7] = ["and", "or", "und", "oder", "bzw.", "sowie", "och"];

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
    let is_address = [start, ending].iter().any(|it| it.contains(['@', '/']));
    let runs_on = start.ends_with(char::is_lowercase) && ending.starts_with(char::is_lowercase)
        || is_address
            && start.contains(char::is_alphabetic)
            && ending.starts_with(char::is_alphanumeric);
    if is_open || !runs_on || ending.contains('\t') {
        return line;
    }
    let is_letters = |part: &str| {
        let word = part.trim_matches(|it: char| !it.is_alphanumeric() && !"@/_".contains(it));
        (word.chars()).all(|it| !it.is_ascii_digit() && !"@/_.-=:".contains(it))
    };
    // In an address, a code or a compound, the hyphen is a part of it.
    if is_soft || is_letters(start) && is_letters(ending) {
        text.truncate(stem.len());
    }
    *text += ending;
    rest
}
