//! Matching what a page says. `*` stands for any text, and `\*` for a star.

/// The pattern that matches only this text.
pub fn exactly(text: &str) -> String {
    text.replace('\\', r"\\").replace('*', r"\*")
}

/// The texts between the wildcards.
fn parts(pattern: &str) -> Vec<String> {
    let (mut parts, mut part, mut letters) = (Vec::new(), String::new(), pattern.chars());
    while let Some(letter) = letters.next() {
        match letter {
            '*' => parts.push(std::mem::take(&mut part)),
            '\\' => part.push(letters.next().unwrap_or('\\')),
            _ => part.push(letter),
        }
    }
    parts.push(part);
    parts
}

/// The one text that it matches, if it has no wildcard.
pub fn only_text(pattern: &str) -> Option<String> {
    let mut parts = parts(pattern);
    parts.pop().filter(|_| parts.is_empty())
}

pub fn is_exactly(pattern: &str, text: &str) -> bool {
    between(&parts(pattern), text).is_some()
}

/// Whatever the case, the spacing, and marks at the ends such as a label's colon.
/// A pattern may leave out the signs for struck, raised and lowered text.
pub fn matches(pattern: &str, text: &str) -> bool {
    fits(pattern, text) || text.contains(['~', '^', '_']) && fits(pattern, &without_notation(text))
}

/// Or it matches a part that punctuation sets off, as "Ticket 7" is of "Ticket 7: no toner".
pub(crate) fn matches_a_part(pattern: &str, text: &str) -> bool {
    let mut parts = vec![text];
    for mark in [": ", " - ", " – ", " — ", " · ", " • ", " (", ") "] {
        parts = parts.into_iter().flat_map(|it| it.split(mark)).collect();
    }
    matches(pattern, text) || parts.len() > 1 && parts.iter().any(|it| matches(pattern, it))
}

/// `~~$40~~ $19^99 H_(2)O CO_2` as `$40 $1999 H2O CO2`. A name such as `report_2` stays.
pub(crate) fn without_notation(text: &str) -> String {
    let text = text.replace("~~", "");
    let (mut plain, mut rest) = (String::new(), text.as_str());
    while let Some(at) = rest.find(['^', '_']) {
        plain += &rest[..at];
        let is_raised = rest[at..].starts_with('^');
        rest = &rest[at + 1..];
        let word = rest
            .split(|it: char| !it.is_alphanumeric() && it != '.')
            .next();
        let is_formula = plain.ends_with(char::is_uppercase)
            && word.is_some_and(|word| word.trim_end_matches('.').chars().count() == 1);
        match rest.strip_prefix('(').and_then(|it| it.split_once(')')) {
            Some((inner, after)) => {
                plain += inner;
                rest = after;
            }
            None if is_raised || is_formula => {}
            None => plain.push('_'),
        }
    }
    plain + rest
}

fn fits(pattern: &str, text: &str) -> bool {
    let mut parts: Vec<String> = parts(pattern).iter().map(|part| squeezed(part)).collect();
    let is_mark = |letter: char| ":*•….!".contains(letter);
    let last = parts.len() - 1;
    parts[0] = parts[0].trim_start_matches(['*', '•']).into();
    parts[last] = parts[last].trim_end_matches(is_mark).into();
    let text = squeezed(text);
    let bare = text
        .trim_start_matches(['*', '•'])
        .trim_end_matches(is_mark);
    // A name that is only marks, such as "…", is not the same as none.
    match bare.is_empty() && !text.is_empty() || parts.concat().is_empty() {
        true => is_exactly(&squeezed(pattern), &text),
        false => between(&parts, bare).is_some(),
    }
}

/// What the first `*` stands for.
pub fn capture<'a>(pattern: &str, text: &'a str) -> Option<&'a str> {
    between(&parts(pattern), text)?.first().copied()
}

/// In lower case, and without any spaces.
pub fn squeezed(text: &str) -> String {
    let letters = text.chars().filter(|letter| !letter.is_whitespace());
    letters.flat_map(char::to_lowercase).collect()
}

/// What stands between the parts, if the text has them all in order.
fn between<'a>(parts: &[String], text: &'a str) -> Option<Vec<&'a str>> {
    let (first, rest) = parts.split_first()?;
    let text = text.strip_prefix(first.as_str())?;
    let Some((last, middle)) = rest.split_last() else {
        return text.is_empty().then(Vec::new);
    };
    let (mut text, mut found) = (text.strip_suffix(last.as_str())?, Vec::new());
    for part in middle {
        let (before, after) = text.split_once(part.as_str())?;
        found.push(before);
        text = after;
    }
    found.push(text);
    Some(found)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pattern_may_leave_out_the_signs_for_struck_and_raised_text() {
        assert!(matches("$40 $1999 H2O CO2", "~~$40~~ $19^99 H_(2)O CO_2"));
        assert!(!matches("report2", "report_2") && !matches("~~$40~~", "$40"));
    }
}
