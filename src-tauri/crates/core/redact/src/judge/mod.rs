//! Finding secrets that nobody has declared: by the label before them, or by their own shape.
//!
//! Most of what it reads is code and prose, where `token = next(lexer)` is common. So the less a
//! text looks like a setting, the more its value must look like a secret.

mod arguments;
mod labels;
mod logins;
mod shapes;
mod spans;
mod values;

use std::ops::Range;

pub use arguments::{find_in_json, find_in_list};
pub use values::{is_secret_setting, looks_random};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Found {
    /// Where it is written.
    pub range: Range<usize>,
    /// Decoded, if it stands in an address or has escapes.
    pub value: String,
}

/// The secrets in a text, in order and apart from each other.
pub fn find(text: &str) -> Vec<Found> {
    let is_in_word = |byte: &u8| byte.is_ascii_alphanumeric() || b"_-.".contains(byte);
    let (bytes, mut found, mut at) = (text.as_bytes(), Vec::new(), 0);
    while let Some(gap) = bytes[at..].iter().position(is_in_word) {
        let start = at + gap;
        at = start
            + bytes[start..]
                .iter()
                .take_while(|it| is_in_word(it))
                .count();
        let word = start..at;
        let secret = shapes::by_shape(text, word.clone())
            .or_else(|| logins::in_a_login(text, word.clone()))
            .or_else(|| labels::by_label(text, word));
        if let Some(secret) = secret {
            at = secret.range.end;
            found.push(secret);
        }
    }
    found
}
