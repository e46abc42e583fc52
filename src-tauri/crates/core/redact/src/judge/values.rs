//! Whether the value under a label is a secret, or a name, a path or a placeholder.

use crate::names::{Label, is_among, label};

pub const SHORTEST: usize = 6;
const SCHEMES: [&str; 4] = ["bearer ", "basic ", "token ", "bot "];
/// What examples and schemas have where a secret would be.
const PLACEHOLDERS: &str = "your here example placeholder changeme replace redacted hidden \
    required optional string undefined";
/// A text with one of these is about a password, as a form's caption is.
const CAPTIONS: &str = "passw passe kennwort contrase senha wachtwoord пароль パスワード 密码";

/// Whether a word is too long and too mixed for a person to have made it up.
pub fn looks_random(word: &str) -> bool {
    let is_uuid = word.split('-').map(str::len).eq([8, 4, 4, 4, 12]);
    let is_plain = |it: char| it.is_ascii_alphanumeric() || "_-+=".contains(it);
    word.chars().all(is_plain) && (is_uuid || has_mixed_run(word, 16))
}

pub fn has_mixed_run(text: &str, length: usize) -> bool {
    let mut runs = text.split(|it: char| !it.is_ascii_alphanumeric());
    runs.any(|run| {
        let has = |kind: fn(&u8) -> bool| run.as_bytes().iter().any(kind);
        let capitals = run.bytes().filter(u8::is_ascii_uppercase).count();
        let both_cases = capitals * 3 > run.len() && has(u8::is_ascii_lowercase);
        run.len() >= length
            && (both_cases || has(u8::is_ascii_digit) && has(u8::is_ascii_alphabetic))
    })
}

pub fn has_digit(value: &str) -> bool {
    value.contains(|it: char| it.is_ascii_digit())
}

/// The length of a leading `Bearer `.
pub fn scheme_of(value: &str) -> Option<usize> {
    let leads = |scheme: &&str| {
        value
            .get(..scheme.len())
            .is_some_and(|it| it.eq_ignore_ascii_case(scheme))
    };
    SCHEMES.into_iter().find(leads).map(str::len)
}

/// For a variable or a header that the user set up, where no code or prose can be meant.
pub fn is_secret_setting(name: &str, value: &str) -> bool {
    let fits = match label(name) {
        Some(Label::Password | Label::Token) => !is_among(value, "true false none 0 1"),
        Some(Label::Doubtful) => value.len() >= SHORTEST,
        Some(Label::Unlikely) => is_setting(Label::Unlikely, value),
        None => false,
    };
    fits && !value.is_empty() && !is_path(value)
}

/// For the value of an option, a variable or a part of an address.
pub fn is_setting(label: Label, value: &str) -> bool {
    let is_snake_case = value.contains('_')
        && value
            .bytes()
            .all(|it| it == b'_' || it.is_ascii_lowercase());
    let fits = match label {
        Label::Password => value.len() >= SHORTEST,
        _ if is_snake_case || value.contains(' ') => false,
        Label::Token => value.len() >= SHORTEST,
        Label::Doubtful => value.len() >= 8 && !value.contains('.'),
        Label::Unlikely => looks_random(value) || has_mixed_run(value, 16),
    };
    fits && !is_path(value) && !is_reference(value) && !is_placeholder(value)
}

/// For the value of a field, where a `key` is mostly a name.
pub fn is_field(label: Label, value: &str) -> bool {
    let is_clear = matches!(label, Label::Password | Label::Token);
    is_setting(label, value) && (is_clear || looks_random(value))
}

/// For a text in quotes that is given as a password, which may be a word or several.
pub fn is_quoted_password(value: &str) -> bool {
    let lower = value.to_lowercase();
    let is_caption = CAPTIONS.split(' ').any(|it| lower.contains(it))
        && (value.contains(' ') || !has_digit(value) && !value.ends_with(['!', '$', '#']));
    let is_sentence = value.split_once(' ').is_some_and(|(first, rest)| {
        first.starts_with(char::is_uppercase)
            && first.chars().all(char::is_alphabetic)
            && rest.starts_with(char::is_lowercase)
    });
    is_setting(Label::Password, value) && !is_caption && !is_sentence && !is_name(value)
}

/// A name in code that itself speaks of a secret: `new_password`, `args.token`, `apiKey`.
pub fn is_name(value: &str) -> bool {
    let stem = value.strip_suffix(['1', '2']).unwrap_or(value);
    let is_camel_case = stem.starts_with(char::is_lowercase) && stem.contains(char::is_uppercase);
    is_identifier(stem) && (stem.contains(['_', '.']) || is_camel_case) && label(stem).is_some()
}

pub fn is_identifier(value: &str) -> bool {
    value
        .bytes()
        .all(|it| it.is_ascii_alphabetic() || b"_.".contains(&it))
}

/// A key in Base64 may begin with a slash too.
fn is_path(value: &str) -> bool {
    value.starts_with(['/', '~', '.'])
        && value.contains('/')
        && (value.contains('.') || !has_mixed_run(value, 16))
}

/// As in `postgres://user:password@host` and `--token …`.
pub fn is_example(value: &str) -> bool {
    is_among(value, "password pass … ...")
}

fn is_placeholder(value: &str) -> bool {
    let mut words = value.split(|it: char| !it.is_alphabetic());
    !has_digit(value)
        && (is_example(value)
            || words.any(|word| is_among(word, PLACEHOLDERS))
            || value.to_lowercase().contains("xxxx"))
}

/// It says where the secret is, or was.
pub fn is_reference(value: &str) -> bool {
    let is_variable = value.strip_prefix('$').is_some_and(|name| {
        // Unlike `$ummer2026`.
        let is_usual =
            !has_digit(name) || !name.contains(char::is_lowercase) || label(name).is_some();
        is_usual && (name.bytes()).all(|it| it.is_ascii_alphanumeric() || b"_:".contains(&it))
    });
    value.is_empty()
        || is_variable
        || value.starts_with(['{', '<', '[', '*', '•']) && !value.ends_with(char::is_alphanumeric)
        || ["${", "$(", "{{", "{secret", "[hidden", "[key"]
            .iter()
            .any(|it| value.contains(it))
}
