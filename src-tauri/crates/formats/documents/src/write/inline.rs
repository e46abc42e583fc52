//! Styles inside a line that Markdown's own rules leave as marks in the text.

use super::draft::Span;
use crate::notation::Place;

/// Markdown takes it for a letter, and no document keeps it.
pub(super) const FILLER: char = '\u{FFFF}';
/// How far a tag's end is looked for, in bytes.
const REACH: usize = 10_000;

/// Markdown wants a space between a word and emphasis that ends in punctuation. Chinese, Japanese
/// and Korean put none there, so a filler parts the punctuation from the marks.
pub(super) fn with_cjk_emphasis(markdown: &str) -> String {
    let is_mark = |it: char| it == '*' || it == '~';
    let is_punctuation = |it: char| !(it.is_alphanumeric() || it.is_whitespace() || it == '\\');
    let (mut all, mut rest) = (String::new(), markdown);
    while let Some(start) = rest.find(is_mark) {
        all += &rest[..start];
        let after = rest[start..].trim_start_matches(is_mark);
        let marks = &rest[start..rest.len() - after.len()];
        let sides = all.chars().next_back().zip(after.chars().next());
        let sides = sides.filter(|(left, right)| is_cjk(*left) || is_cjk(*right));
        let fill = |(near, far): (char, char)| {
            (is_punctuation(near) && far.is_alphanumeric()).then_some(FILLER)
        };
        all.extend(sides.and_then(fill));
        all += marks;
        all.extend(sides.and_then(|(left, right)| fill((right, left))));
        rest = after;
    }
    all + rest
}

fn is_cjk(letter: char) -> bool {
    matches!(
        letter,
        '\u{1100}'..='\u{11FF}'
            | '\u{2E80}'..='\u{D7FF}'
            | '\u{F900}'..='\u{FAFF}'
            | '\u{FE30}'..='\u{FE6F}'
            | '\u{FF00}'..='\u{FFEF}'
            | '\u{20000}'..='\u{3FFFF}'
    )
}

type Change = fn(&mut Span);

/// The tag that closes this one, if `rest` has it in the same paragraph, and what the pair does.
pub(super) fn opened(tag: &str, rest: &str) -> Option<(String, Change)> {
    let name = tag.strip_prefix('<')?.strip_suffix('>')?;
    let change: Change = match name {
        "sup" => |style| style.place = Place::Raised,
        "sub" => |style| style.place = Place::Lowered,
        "b" | "strong" => |style| style.is_bold = true,
        "i" | "em" => |style| style.is_italic = true,
        "s" | "del" | "strike" => |style| style.is_struck = true,
        "u" | "ins" => |style| style.is_underlined = true,
        "code" | "kbd" => |style| style.is_code = true,
        _ => return None,
    };
    let closing = format!("</{name}>");
    let near = &rest[..rest.floor_char_boundary(REACH)];
    let closes = |at: &usize| {
        near.get(*at..at + closing.len())
            .is_some_and(|it| it.eq_ignore_ascii_case(&closing))
    };
    let end = near.match_indices('<').map(|(at, _)| at).find(closes)?;
    (!near[..end].contains("\n\n")).then_some((closing, change))
}
