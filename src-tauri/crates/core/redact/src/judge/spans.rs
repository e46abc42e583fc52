//! Where a value ends, and what it stands for.

use std::ops::Range;

use percent_encoding::percent_decode_str;

use super::Found;
use crate::secret::is_spelling_of;

pub const LONGEST: usize = 8192;
pub const QUOTES: [char; 3] = ['"', '\'', '`'];

pub fn as_written(text: &str, range: Range<usize>) -> Found {
    let value = text[range.clone()].to_owned();
    Found { range, value }
}

pub fn in_an_address(text: &str, range: Range<usize>) -> Found {
    let written = &text[range.clone()];
    let decoded = percent_decode_str(written).decode_utf8();
    let value = decoded.unwrap_or(written.into()).into_owned();
    Found { range, value }
}

/// From `start` to the next space, quote or one of `stops`.
pub fn up_to(text: &str, start: usize, stops: &str) -> Range<usize> {
    let rest = &text[start..text.floor_char_boundary(start + LONGEST)];
    let ends = |it: char| it.is_whitespace() || QUOTES.contains(&it) || stops.contains(it);
    start..start + rest.find(ends).unwrap_or(rest.len())
}

/// Without the full stop of a sentence that ends with it.
pub fn unquoted(text: &str, start: usize) -> Found {
    let range = up_to(text, start, "\\,;&|()[]{}<>");
    let length = text[range].trim_end_matches(['.', '?', ':']).len();
    as_written(text, start..start + length)
}

/// A password has punctuation in it, so it runs on to a space, one of `stops` or the next setting.
pub fn unquoted_password(text: &str, start: usize, stops: &str) -> Found {
    let whole = &text[up_to(text, start, stops)];
    let starts_a_setting = |at: &usize| {
        let (next, is_in_name) = (&whole[at + 1..], |it: char| {
            it.is_alphanumeric() || it == '_'
        });
        next.starts_with('&') || next.trim_start_matches(is_in_name).starts_with(['=', ':'])
    };
    let mut joints = whole.match_indices(['&', ',', ';']).map(|(at, _)| at);
    let own = &whole[..joints.find(starts_a_setting).unwrap_or(whole.len())];
    let length = own.trim_end_matches(|it| ".?:,;&|)]}".contains(it)).len();
    as_written(text, start..start + length)
}

/// The quote that `text` begins with, which has a backslash if it stands inside other quotes.
pub fn opening(text: &str) -> Option<&str> {
    let escape = usize::from(text.starts_with('\\'));
    text[escape..].starts_with(QUOTES).then(|| &text[..=escape])
}

/// From `start` to the quote on that line that closes `opening`.
pub fn quoted(text: &str, start: usize, opening: &str) -> Option<Found> {
    let line = &text[start..text.floor_char_boundary(start + LONGEST)];
    // Each level of quoting doubles the backslashes.
    let depth = opening.len();
    let closes = |at: &usize| {
        let backslashes = at - line[..*at].trim_end_matches('\\').len();
        backslashes.is_multiple_of(2 * depth)
    };
    let mut ends = line.match_indices(opening).map(|(at, _)| at);
    let written = &line[..ends.find(closes)?];
    // That quote ended a text, as in `"password: " + typed + "!"`.
    if written.contains('\n') || written.starts_with([' ', ',', ')', '+', ';']) {
        return None;
    }
    let unescaped = |text: String, _| serde_json::from_str(&format!("\"{text}\"")).ok();
    let value = (0..depth).try_fold(written.to_owned(), unescaped);
    let value = value.filter(|it: &String| written.contains('\\') && is_spelling_of(written, it));
    Some(Found {
        range: start..start + written.len(),
        value: value.unwrap_or_else(|| written.into()),
    })
}

/// The value in quotes that begins at `start`.
pub fn in_quotes(text: &str, start: usize) -> Option<Found> {
    let opening = opening(&text[start..])?;
    quoted(text, start + opening.len(), opening)
}
