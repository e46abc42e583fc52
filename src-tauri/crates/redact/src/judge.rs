//! Finding secrets that nobody has declared: by the label before them, or by their own shape.
//!
//! Most of what it reads is code and prose, where `token = next(lexer)` is common. So the less a
//! text looks like a setting, the more its value must look like a secret.

use std::ops::Range;

use percent_encoding::percent_decode_str;
use serde_json::Value;

use crate::names::{Label, label};

/// How the tokens of well-known services begin.
const PREFIXES: &str = "sk- sk_live_ sk_test_ rk_live_ ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- \
    xoxb- xoxp- xoxa- xapp- AKIA AIza hf_ npm_ pypi- tvly- ntn_";
/// Addresses whose rest is the secret.
const WEBHOOKS: [&str; 3] = [
    "hooks.slack.com/services/",
    "discord.com/api/webhooks/",
    "api.telegram.org/bot",
];
const SCHEMES: [&str; 4] = ["bearer ", "basic ", "token ", "bot "];
const SHORTEST: usize = 6;
const LONGEST: usize = 8192;
const QUOTES: [char; 3] = ['"', '\'', '`'];

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Found {
    /// Where it is written.
    pub range: Range<usize>,
    /// Decoded, if it stands in an address.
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
        let secret = by_shape(text, word.clone())
            .or_else(|| in_a_login(text, word.clone()))
            .or_else(|| by_label(text, word));
        if let Some(secret) = secret {
            at = secret.range.end;
            found.push(secret);
        }
    }
    found
}

/// The secrets in a program's arguments, each with the argument that holds it.
pub fn find_in_list(arguments: &[impl AsRef<str>]) -> Vec<(usize, Found)> {
    let mut found = Vec::new();
    let mut option = "";
    for (at, argument) in arguments.iter().map(AsRef::as_ref).enumerate() {
        // An option's value is read as if it stood on one line with it.
        let lead = match option.starts_with('-') && !option.contains('=') {
            true => format!("{option} "),
            false => String::new(),
        };
        let whole = Some(argument).filter(|it| !it.starts_with('-') && !lead.is_empty());
        let whole = whole.and_then(|value| named(option, value, is_setting));
        let within = || {
            let all = find(&format!("{lead}{argument}")).into_iter();
            all.filter_map(|Found { range, value }| {
                let range = range.start.checked_sub(lead.len())?..range.end - lead.len();
                Some(Found { range, value })
            })
            .collect()
        };
        let all = whole.map_or_else(within, |one| vec![one]);
        found.extend(all.into_iter().map(|one| (at, one)));
        option = argument;
    }
    found
}

/// The values of the secrets anywhere in a call's arguments.
pub fn find_in_json(value: &Value) -> Vec<String> {
    let values = |found: Vec<Found>| found.into_iter().map(|it| it.value).collect();
    match value {
        Value::String(text) => values(find(text)),
        Value::Array(items) => match items.iter().map(Value::as_str).collect() {
            Some::<Vec<_>>(list) => find_in_list(&list)
                .into_iter()
                .map(|it| it.1.value)
                .collect(),
            None => items.iter().flat_map(find_in_json).collect(),
        },
        Value::Object(fields) => {
            let of_field = |(key, field): (&String, &Value)| {
                let name = match key.as_str() {
                    "value" => value["name"].as_str().unwrap_or(key),
                    key => key,
                };
                let whole = field.as_str().and_then(|text| named(name, text, is_field));
                whole.map_or_else(|| find_in_json(field), |one| vec![one.value])
            };
            fields.iter().flat_map(of_field).collect()
        }
        _ => Vec::new(),
    }
}

/// Whether a word is too long and too mixed for a person to have made it up.
pub fn looks_random(word: &str) -> bool {
    let is_uuid = word.split('-').map(str::len).eq([8, 4, 4, 4, 12]);
    let is_plain = |it: char| it.is_ascii_alphanumeric() || "_-+=".contains(it);
    word.chars().all(is_plain) && (is_uuid || has_mixed_run(word, 16))
}

fn has_mixed_run(text: &str, length: usize) -> bool {
    let mut runs = text.split(|it: char| !it.is_ascii_alphanumeric());
    runs.any(|run| {
        let has = |kind: fn(&u8) -> bool| run.as_bytes().iter().any(kind);
        let capitals = run.bytes().filter(u8::is_ascii_uppercase).count();
        let both_cases = capitals * 3 > run.len() && has(u8::is_ascii_lowercase);
        run.len() >= length
            && (both_cases || has(u8::is_ascii_digit) && has(u8::is_ascii_alphabetic))
    })
}

fn as_written(text: &str, range: Range<usize>) -> Found {
    let value = text[range.clone()].to_owned();
    Found { range, value }
}

fn in_an_address(text: &str, range: Range<usize>) -> Found {
    let written = &text[range.clone()];
    let decoded = percent_decode_str(written).decode_utf8();
    let value = decoded.unwrap_or(written.into()).into_owned();
    Found { range, value }
}

/// From `start` to the next space, quote or one of `stops`.
fn up_to(text: &str, start: usize, stops: &str) -> Range<usize> {
    let rest = &text[start..text.floor_char_boundary(start + LONGEST)];
    let ends = |it: char| it.is_whitespace() || QUOTES.contains(&it) || stops.contains(it);
    start..start + rest.find(ends).unwrap_or(rest.len())
}

fn by_shape(text: &str, word: Range<usize>) -> Option<Found> {
    let (from_here, written) = (
        &text[word.start..],
        text[word.clone()].trim_end_matches('.'),
    );
    if written == "-----BEGIN" {
        let block = &from_here[..from_here.floor_char_boundary(LONGEST)];
        let (kind, _) = block[written.len()..].split_once("PRIVATE KEY-----")?;
        let body = word.end + kind.len() + "PRIVATE KEY-----".len();
        let end = word.start + block.find("-----END").filter(|_| kind.len() < 20)?;
        return (end > body + 32).then(|| as_written(text, body..end));
    }
    if let Some(hook) = WEBHOOKS.iter().find(|hook| from_here.starts_with(**hook)) {
        let stops = if hook.ends_with('/') { "?#\\)" } else { "/" };
        let rest = as_written(text, up_to(text, word.start + hook.len(), stops));
        return has_mixed_run(&rest.value, 12).then_some(rest);
    }
    let is_jwt = written.starts_with("eyJ") && written.matches('.').count() == 2;
    let is_token = written.len() >= 20 && {
        let mut rests = PREFIXES
            .split(' ')
            .filter_map(|it| written.strip_prefix(it));
        is_jwt || rests.any(|rest| has_mixed_run(rest, 12))
    };
    is_token.then(|| as_written(text, word.start..word.start + written.len()))
}

/// `postgres://me:password@host`, and curl's `-u me:password`.
fn in_a_login(text: &str, word: Range<usize>) -> Option<Found> {
    let rest = &text[word.end..];
    let found = if rest.starts_with("://") {
        let authority = up_to(text, word.end + 3, "/?#");
        let (login, _) = text[authority.clone()].rsplit_once('@')?;
        let user = match login.find(':') {
            Some(colon) => colon + 1,
            None => has_mixed_run(login, 16).then_some(0)?,
        };
        in_an_address(text, authority.start + user..authority.start + login.len())
    } else if matches!(&text[word], "-u" | "--user") && rest.starts_with(' ') {
        let start = text.len() - rest.trim_start_matches([' ', '"', '\'']).len();
        let login = up_to(text, start, "");
        let colon = text[login.clone()].find(':')?;
        let found = as_written(text, start + colon + 1..login.end);
        // Docker's `-u 1000:1000` and `-u www-data:www-data`.
        let is_group = found.value == text[start..start + colon]
            || found.value.bytes().all(|it| it.is_ascii_digit());
        Some(found).filter(|it| !is_group && it.value.len() >= SHORTEST)?
    } else {
        return None;
    };
    Some(found).filter(|it| !is_reference(&it.value))
}

fn by_label(text: &str, word: Range<usize>) -> Option<Found> {
    let (before, name, rest) = (&text[..word.start], &text[word.clone()], &text[word.end..]);
    let start_of = |rest: &str| text.len() - rest.len();
    if name == "Bearer" && rest.starts_with(' ') {
        let found = unquoted(text, word.end + 1);
        let is_word =
            found.value.len() < 16 && found.value.bytes().all(|it| it.is_ascii_lowercase());
        return Some(found).filter(|it| !is_word && is_setting(Label::Token, &it.value));
    }
    // Deskhand's own `{secret:NAME}`, and a shell's `${TOKEN:-default}`, name a secret.
    let label = label(name)
        .filter(|_| !(before.ends_with('{') && rest.starts_with(':') && !rest.starts_with(": ")))?;
    if before.ends_with(['?', '&']) && rest.starts_with('=') {
        let found = in_an_address(text, up_to(text, word.end + 1, "&#\\<>)"));
        return Some(found).filter(|it| is_setting(label, &it.value));
    }
    let is_option = name.starts_with("--");
    let after_name = rest.trim_start_matches(['\\', '"', '\'', ']', ' ']);
    let signs = [
        "=>",
        ":=",
        "==",
        "=",
        ":",
        "is ",
        if is_option { "," } else { "=" },
    ];
    let sign = signs.into_iter().find(|it| after_name.starts_with(it));
    let value = match sign {
        Some("==") => return None,
        Some(sign) => after_name[sign.len()..].trim_start_matches(' '),
        None if is_option || label == Label::Password => rest.strip_prefix(' ')?,
        None => return None,
    };
    let opened = value.strip_prefix('\\').unwrap_or(value);
    let quote = opened.chars().next().filter(|it| QUOTES.contains(it));
    let inside = quote.map_or(value, |_| &opened[1..]);
    let scheme = scheme_of(inside).filter(|_| quote.is_some() || sign == Some(":"));
    let start = start_of(inside) + scheme.unwrap_or(0);
    // An argument in code, as in `connect(host, password=password)`, is no setting.
    let is_in_a_call = before.trim_end().ends_with(['(', ',']) && !is_option;
    let is_tight =
        is_option || start_of(value) == word.end + 1 && sign == Some("=") && !is_in_a_call;
    let found = match quote {
        Some(quote) => {
            let line = &text[start..text.floor_char_boundary(start + LONGEST)];
            let length = line.find([quote, '\n'])?;
            as_written(
                text,
                start..start + line[..length].trim_end_matches('\\').len(),
            )
        }
        None => unquoted(text, start),
    };
    let value = found.value.as_str();
    let has_digit = value.contains(|it: char| it.is_ascii_digit());
    let is_secret = if quote.is_none() && text[found.range.end..].starts_with(['(', '[']) {
        false
    } else if scheme.is_some() {
        is_field(Label::Token, value)
    } else if is_tight {
        !value.starts_with('-') && is_setting(label, value) && (is_option || is_field(label, value))
    } else if !is_field(label, value) || !is_setting(label, value) || value.contains(' ') {
        false
    } else if quote.is_some() {
        has_digit || value.len() >= 11 && !value.contains('.') && !is_name(value)
    } else {
        let is_likely = match sign {
            Some(":") => {
                has_digit && !value.contains('.') || before.ends_with(QUOTES) && value.contains('-')
            }
            Some("is ") | None => has_digit && value.contains(char::is_alphabetic),
            _ => false,
        };
        is_likely || has_mixed_run(value, 16)
    };
    is_secret.then_some(found)
}

/// Without the full stop of a sentence that ends with it.
fn unquoted(text: &str, start: usize) -> Found {
    let range = up_to(text, start, "\\,;&|()[]{}<>");
    let length = text[range].trim_end_matches(['.', '?', ':']).len();
    as_written(text, start..start + length)
}

/// The length of a leading `Bearer `.
fn scheme_of(value: &str) -> Option<usize> {
    let leads = |scheme: &&str| {
        value
            .get(..scheme.len())
            .is_some_and(|it| it.eq_ignore_ascii_case(scheme))
    };
    SCHEMES.into_iter().find(leads).map(str::len)
}

/// A value that stands alone under its name.
fn named(name: &str, value: &str, fits: fn(Label, &str) -> bool) -> Option<Found> {
    let (label, start) = match (label(name)?, scheme_of(value)) {
        (Label::Password, _) => (Label::Password, 0),
        (_, Some(start)) => (Label::Token, start),
        (_, None) if name.eq_ignore_ascii_case("cookie") && value.contains('=') => {
            (Label::Password, 0)
        }
        (label, None) => (label, 0),
    };
    let found = as_written(value, start..value.len());
    let is_secret = label == Label::Password && !is_reference(value) || fits(label, &found.value);
    is_secret.then_some(found)
}

/// For the value of an option, a variable or a part of an address.
fn is_setting(label: Label, value: &str) -> bool {
    let is_file = value.starts_with(['/', '~', '.']) && value.contains('/');
    let fits = match label {
        Label::Password => value.len() >= SHORTEST,
        Label::Token => value.len() >= SHORTEST && !value.contains(' '),
        Label::Doubtful => value.len() >= 8 && !value.contains([' ', '.']),
    };
    fits && !is_file && !is_reference(value)
}

/// For the value of a field, where a `key` is mostly a name.
fn is_field(label: Label, value: &str) -> bool {
    is_setting(label, value) && (label != Label::Doubtful || looks_random(value))
}

/// As in `"password": "current_password"`.
fn is_name(value: &str) -> bool {
    !value.contains('-') && label(value).is_some() && value.contains('_')
}

/// It says where the secret is, or was.
fn is_reference(value: &str) -> bool {
    let is_variable = value.strip_prefix('$').is_some_and(|name| {
        name.bytes()
            .all(|it| it.is_ascii_alphanumeric() || b"_:".contains(&it))
    });
    value.is_empty()
        || is_variable
        || value.starts_with(['{', '<', '[', '*', '•']) && !value.ends_with(char::is_alphanumeric)
        || ["${", "$(", "{{", "{secret", "[hidden", "[key"]
            .iter()
            .any(|it| value.contains(it))
}
