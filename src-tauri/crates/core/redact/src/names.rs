//! The names that people give to secrets: of variables, headers, options and fields.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Label {
    /// Its value may be any word.
    Password,
    Token,
    /// It has harmless meanings too, as `key` and `pass` do, so the value must decide.
    Doubtful,
    /// Some other kind of key, as in `group_key` or `STRIPE_KEY`. Only a random value is a secret.
    Unlikely,
}

const PASSWORDS: [&str; 6] = [
    "password",
    "passwd",
    "passphrase",
    "passwort",
    "kennwort",
    "wachtwoord",
];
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
/// What makes a `key` an id, however random it is.
const HARMLESS_KEYS: &str = "sort primary foreign partition cache idempotency project public";
/// What makes a `password` a caption or a switch.
const HARMLESS_PASSWORDS: &str = "forgot show hide change has";

pub(crate) fn is_among(word: &str, list: &str) -> bool {
    list.split(' ').any(|it| it.eq_ignore_ascii_case(word))
}

pub(crate) fn label(name: &str) -> Option<Label> {
    let (rest, last) = last_word(name);
    // These are long enough to end another word, as in PGPASSWORD.
    let ends_with = |word: &&str| {
        let end = last.get(last.len().saturating_sub(word.len())..);
        end.is_some_and(|end| end.eq_ignore_ascii_case(word))
    };
    let before = || last_word(rest).1;
    if PASSWORDS.iter().any(ends_with) {
        (!is_among(before(), HARMLESS_PASSWORDS)).then_some(Label::Password)
    } else if TOKENS.iter().any(ends_with) {
        (!is_among(before(), HARMLESS_TOKENS)).then_some(Label::Token)
    } else if is_among(last, "key") && is_among(before(), KINDS_OF_KEY) {
        Some(Label::Token)
    } else if is_among(last, "key") && !before().is_empty() {
        (!is_among(before(), HARMLESS_KEYS)).then_some(Label::Unlikely)
    } else {
        is_among(last, DOUBTFUL).then_some(Label::Doubtful)
    }
}

/// Splits `X-Api-Key`, `API_KEY` and `apiKey` alike.
pub(crate) fn last_word(name: &str) -> (&str, &str) {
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
