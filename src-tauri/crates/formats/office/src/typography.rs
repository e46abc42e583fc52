//! The signs in new text: curly quotation marks where the file has those, and the marks for bold.

use deskhand_documents::child::Failure;
use deskhand_tool::{alike, shortened};

/// Whether replacing `quote` by `new` is meant to leave straight marks: the text that was `found` has
/// them, or they are all that changes.
pub(crate) fn keeps_straight<'t>(
    quote: &str,
    new: &str,
    mut found: impl Iterator<Item = &'t str>,
) -> bool {
    alike::plain(new) == alike::plain(quote) || found.any(|it| it.contains(['\'', '"']))
}

/// With curly apostrophes and quotation marks, if `texts` mostly have those.
pub(crate) fn typeset<'t>(new: &str, texts: impl Iterator<Item = &'t str> + Clone) -> String {
    let count = |sign| {
        texts
            .clone()
            .map(|it| it.matches(sign).count())
            .sum::<usize>()
    };
    // Other languages open a quotation with another mark, and so have no such pairs.
    let pairs = count('”').min(count('“'));
    if count('’') + pairs <= count('\'') + count('"') / 2 {
        return new.into();
    }
    let (mut all, mut open) = (String::new(), Vec::new());
    for word in new.split_inclusive(char::is_whitespace) {
        let is_code = word.contains(['@', '\\', '=']) || word.contains("://");
        for (at, sign) in word.char_indices() {
            let (before, rest) = (&word[..at], &word[at + sign.len_utf8()..]);
            let opens = before.chars().all(|it| "([\"".contains(it))
                && rest.starts_with(|it: char| !it.is_whitespace())
                && new.matches(sign).count() > 1;
            let is_inside =
                before.ends_with(char::is_alphanumeric) && rest.starts_with(char::is_alphabetic);
            all.push(match sign {
                _ if is_code || sign != '\'' && (sign != '"' || pairs == 0) => sign,
                '\'' if is_inside => '’',
                _ if open.pop_if(|it| *it == sign).is_some() => {
                    if sign == '"' {
                        '”'
                    } else {
                        '’'
                    }
                }
                _ if opens => {
                    open.push(sign);
                    if sign == '"' { '“' } else { '‘' }
                }
                '\'' if before.ends_with(char::is_alphabetic) => '’',
                // Feet and inches.
                _ => sign,
            });
        }
    }
    all
}

/// Its pieces, each with whether `**` marks it as bold.
pub(crate) fn emphases(mut text: &str) -> Vec<(&str, bool)> {
    let mut all = Vec::new();
    while let Some((plain, rest)) = text.split_once("**")
        && let Some((bold, rest)) = rest.split_once("**")
        && bold.contains(char::is_alphanumeric)
        && bold.trim_matches([' ', '*']) == bold
    {
        all.extend([(plain, false), (bold, true)]);
        text = rest;
    }
    all.push((text, false));
    all
}

/// Refuses marks for bold, which would stand in the text. They are text if `old` has them too.
pub(crate) fn require_plain(new: &str, old: &str) -> Result<(), Failure> {
    match emphases(new).get(1).filter(|_| !old.contains("**")) {
        Some((bold, _)) => Err(Failure::Invalid(format!(
            "cannot have “{}” made bold there. Leave out the ** marks: new words look like those that they replace.",
            shortened(bold, 60)
        ))),
        None => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn new_marks_are_curly_only_where_the_files_are() {
        let new = r#"The buyer's ("Buyer") 12" pipe, the sellers' 'net' price, o'neil@example.org"#;
        assert_eq!(
            typeset(new, ["The “Seller’s” goods"].into_iter()),
            r#"The buyer’s (“Buyer”) 12" pipe, the sellers’ ‘net’ price, o'neil@example.org"#
        );
        assert_eq!(typeset(new, ["The seller's goods"].into_iter()), new);
    }
}
