//! The names that people give to secrets: of variables, headers, options and fields.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Label {
    /// Its value may be any word.
    Password,
    Token,
    /// It has harmless meanings too, as in `sort_key`, so the value must decide.
    Doubtful,
}

const PASSWORDS: [&str; 3] = ["password", "passwd", "passphrase"];
const TOKENS: [&str; 6] = [
    "token",
    "secret",
    "apikey",
    "accesskey",
    "secretkey",
    "authorization",
];
const DOUBTFUL: &str = "key pass pwd pw pat auth cookie credential credentials sig signature";
/// What makes a `key` a secret one.
const KINDS_OF_KEY: &str = "api access secret private auth license subscription app admin master";
/// What makes a `token` a place in a list, or something else that opens nothing.
const HARMLESS_TOKENS: &str = "page next continuation pagination sync cancellation pad eos bos";

pub(crate) fn label(name: &str) -> Option<Label> {
    let (rest, last) = last_word(name);
    let is = |word: &str, list: &str| list.split(' ').any(|it| it.eq_ignore_ascii_case(word));
    // These are long enough to end another word, as in PGPASSWORD.
    let ends_with = |word: &&str| {
        let end = last.get(last.len().saturating_sub(word.len())..);
        end.is_some_and(|end| end.eq_ignore_ascii_case(word))
    };
    let before = || last_word(rest).1;
    if PASSWORDS.iter().any(ends_with) {
        Some(Label::Password)
    } else if TOKENS.iter().any(ends_with) {
        (!is(before(), HARMLESS_TOKENS)).then_some(Label::Token)
    } else if is(last, "key") && is(before(), KINDS_OF_KEY) {
        Some(Label::Token)
    } else {
        is(last, DOUBTFUL).then_some(Label::Doubtful)
    }
}

/// Splits `X-Api-Key`, `API_KEY` and `apiKey` alike.
fn last_word(name: &str) -> (&str, &str) {
    let name = name.trim_end_matches(|it: char| !it.is_ascii_alphabetic());
    let bytes = name.as_bytes();
    let starts_a_word = |at: &usize| {
        !bytes[at - 1].is_ascii_alphabetic()
            || bytes[at - 1].is_ascii_lowercase() && bytes[*at].is_ascii_uppercase()
    };
    name.split_at((1..bytes.len()).rev().find(starts_a_word).unwrap_or(0))
}

/// Whether a variable or header of this name is there to carry a secret.
pub fn is_secret_name(name: &str) -> bool {
    label(name).is_some()
}

/// Whether a field's name or selector speaks of a password anywhere.
pub fn names_a_password(text: &str) -> bool {
    let mut words = text.split(|it: char| !it.is_ascii_alphabetic());
    words.any(|word| label(word) == Some(Label::Password))
}
